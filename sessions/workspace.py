"""A repository together with its config and the place of its ledgers."""

import os
from functools import cached_property

from ..ledger import layout, reader, session
from ..ledger.reader import LedgerLocation
from ..repo import config as configs
from ..repo import policy as policies
from ..repo import state as states
from ..repo import upstream
from ..repo.errors import LedgergateError
from ..repo.repository import Repository
from ..repo.snapshot import Folder, Layered, OutsideRepository, Snapshot, Untracked, join
from ..rules.catalog import RULES
from .paths import Paths, UnderWay, sessions_folder

MANY = 200  # ledgers, from which on it pays a hook to keep a table of them


class Workspace:
    """Hooks see the index, as it will be committed. Commands see the working tree."""

    def __init__(self, repo: Repository, staged: bool, directory: str | None = None):
        self.repo = repo
        self.staged = staged
        self._directory = directory or os.environ.get("LEDGERGATE_DIR")

    def reopened(self) -> "Workspace":
        """With nothing remembered, for after a command has run that may have changed anything."""
        return Workspace(Repository(self.repo.root), self.staged, self._directory)

    @property
    def files(self) -> Snapshot:
        return Layered(self.repo.index, self.repo.working) if self.staged else self.repo.working

    @property
    def files_with_main(self) -> Snapshot:
        """A plan that git does not track is only in the worktree where it was written, which is mostly the main one."""
        if not self.main:
            return self.files
        return Layered(self.files, Untracked(self.main.repo.working, self.main.repo.index))

    def files_for(self, plan: str) -> Snapshot:
        """Where a plan is read from: here alone if git tracks it."""
        return self.files if self.repo.index.mode(plan) else self.files_with_main

    @cached_property
    def own_config(self) -> configs.Config:
        """As the file here has it. `config` is what is in force."""
        return configs.load(self._with_index, RULES)

    @cached_property
    def policy(self) -> policies.Policy | None:
        return policies.find(self.repo, upstream.of(self.repo, self._named_by_base).landing, RULES)

    @cached_property
    def config(self) -> configs.Config:
        return policies.in_clone(self.own_config, self.repo.index if self.staged else self.repo.working, self.policy)

    @property
    def _with_index(self) -> Snapshot:
        return self.files if self.staged else Layered(self.repo.working, self.repo.index)

    @cached_property
    def upstream(self) -> upstream.Upstream:
        """Work on a protected branch is bound for that branch."""
        return upstream.of(self.repo, self._named_by_base, target=self.repo.working_branch)

    @cached_property
    def _named_by_base(self) -> tuple[str, ...] | None:
        return policies.protected_by_base(self.repo, self.own_config, RULES)

    def require_base(self) -> None:
        upstream.require_base(self.repo, self.upstream, [self.repo.head])

    @cached_property
    def main(self) -> "Workspace | None":
        """The main worktree, if this is a linked one."""
        repo = self.repo.main_worktree()
        return Workspace(repo, staged=False) if repo else None

    @cached_property
    def state(self) -> states.State:
        return self.repo.load_state()

    def save(self, state: states.State) -> None:
        if state != self.state:
            self.repo.save_state(state)
            self.state = state

    @cached_property
    def _named_folder(self) -> str | None:
        if self._directory:
            return os.path.realpath(os.path.expanduser(self._directory))
        inherited = self.repo.load_main_state().folder if self.repo.git_dir != self.repo.common_dir else None
        return self.state.folder or inherited

    @cached_property
    def outside(self) -> str | None:
        """The folder of ledgers, where that is not in the working tree."""
        if self._named_folder:
            return None if self.repo.relative(self._named_folder) else self._named_folder
        real = os.path.realpath(os.path.join(self.repo.root, self.paths.folder))
        return None if self.repo.relative(real) else real

    @cached_property
    def paths(self) -> Paths:
        inside = self.repo.relative(self._named_folder) if self._named_folder else None
        folder = inside or sessions_folder(self.config, self.files, self._possible_ledgers)
        return Paths(self.config, folder, self.files, self._under_way)

    def _under_way(self) -> UnderWay:
        from . import liveness

        selected = filter(None, (self.locate(name) for name in (self.selected_on_branch, self.selected) if name))
        live = [*liveness.own_live(self), *(location for location in selected if liveness.is_live(self, location))]
        return UnderWay(live, [self.repo.tree(tip) for tip in self.upstream.tips])

    def _possible_ledgers(self) -> list[str]:
        from ..repo import search

        working = self.repo.working
        usual = [join(top, "sessions") for top in ("", *working.names("")) if top != ".git"]
        untracked = [join(folder, name, layout.SESSION) for folder in usual for name in working.names(folder)]
        return [*dict.fromkeys([*search.staged_files_named(self.repo, layout.SESSION), *untracked])]

    def on_disk(self, name: str) -> LedgerLocation | None:
        """Where the ledger is edited: outside the repository, in this worktree, or in the main one."""
        if not layout.is_id(name):
            return None
        if self.outside and reader.has_session(Folder(self.outside), name):
            return LedgerLocation(name, Folder(self.outside), name, join(self.outside, name), tracked=False)
        prefix = join(self.paths.folder, name)
        if reader.has_session(self.repo.working, prefix):
            return LedgerLocation(name, self.repo.working, prefix, prefix, reader.has_session(self.repo.index, prefix))
        return None

    def locate(self, name: str) -> LedgerLocation | None:
        prefix = join(self.paths.folder, name)
        found = None if self.staged and not self.outside else self.on_disk(name)
        if not found and layout.is_id(name) and reader.has_session(self.repo.index, prefix):
            # A command can't edit a ledger that is only in the index, unless a sparse checkout is why.
            is_deleted = not self.staged and self.repo.settings.get("core.sparsecheckout") != "true"
            found = None if is_deleted else LedgerLocation(name, self.repo.index, prefix, prefix, tracked=True)
        if found := found or self.on_disk(name):
            return found
        if self.main and (there := self.main.on_disk(name)):
            return there._replace(shown=join(self.main.repo.root, there.prefix), tracked=False)
        # Worktrees that were made side by side work for one session, whose ledger the first of them took.
        root = self.moved_to(name) if self.main else None
        if root and reader.has_session(Folder(root), prefix):
            return LedgerLocation(name, Folder(root), prefix, join(root, prefix), tracked=False)
        return None

    def moved_to(self, name: str) -> str | None:
        """The linked worktree that a ledger followed its session into."""
        return states.load(self.repo.common_dir).moved.get(name)

    def spare_of(self, name: str) -> str:
        """Where a copy of a ledger that moved is kept, until its session is closed."""
        return os.path.join(self.repo.common_dir, "ledgergate", "moved", name)

    def is_in_sibling(self, location: LedgerLocation) -> bool:
        """Whether the ledger is another linked worktree's, where an edit from here would be left uncommitted."""
        root = location.files.root if isinstance(location.files, Folder) else self.repo.root
        is_linked = root not in (self.repo.root, self.main and self.main.repo.root)
        return is_linked and root == self.moved_to(location.id)

    def untracked_ids(self) -> list[str]:
        on_disk = set(self.repo.working.unsorted_names(self.paths.folder))
        names = sorted(on_disk.difference(self.repo.index.unsorted_names(self.paths.folder)))
        return [*(Folder(self.outside).names("") if self.outside else ()), *names]

    def untracked_ids_with(self, text: str) -> list[str]:
        """Among hundreds, only those whose `session.md` has each word of a text."""
        names = self.untracked_ids()
        if len(names) < MANY:
            return names
        from . import shelf

        return sorted(shelf.with_words(Workspace(self.repo, False, self._directory), text, names))

    def locations(self, containing: str = "") -> list[LedgerLocation]:
        """Those whose id contains a text. For thousands of them, `inventory` is quicker."""
        return [found for name in self.possible_ids() if containing in name and (found := self.locate(name))]

    def possible_ids(self) -> list[str]:
        """Sorted. A folder that has no `session.md` is among them."""
        return sorted({*self.repo.index.names(self.paths.folder), *self.untracked_ids(), self.selected or ""})

    @property
    def selected(self) -> str | None:
        """The last one selected. A linked worktree with no selection of its own inherits the main worktree's."""
        if self.state.selected and self.locate(self.state.selected):
            return self.state.selected
        if self.repo.git_dir == self.repo.common_dir:
            return None
        return None if self.inherited in self.state.aside else self.inherited

    @cached_property
    def inherited(self) -> str | None:
        """The main worktree's session when this one was made, while that is open; else the one that it has now."""
        state = self.repo.load_main_state()
        then = next((name for name, moment in reversed([*state.earlier.items()]) if moment < self.repo.made_at), None)
        for name in dict.fromkeys([then, state.selected]):
            location = self.locate(name) if name and name not in state.aside else None
            if location and reader.read_session(location).status in session.OPEN:
                return name
        return self._written_by_hand_in_main() or state.selected

    def _written_by_hand_in_main(self) -> str | None:
        """Nothing has selected such a session until its first commit."""
        from . import liveness

        if not (main := self.main):
            return None
        new = (one for one in liveness.own_live(main) if not main.repo.tree(main.repo.head).mode(one.prefix))
        waiting = [one for one in new if reader.read_session(one).status in session.OPEN]
        return waiting[0].id if len(waiting) == 1 and liveness.began(main, waiting[0]) < self.repo.made_at else None

    @property
    def selected_on_branch(self) -> str | None:
        return self.state.branches.get(self.repo.working_branch or "")


def disk_path(location: LedgerLocation, name: str = "") -> str:
    if not isinstance(location.files, Folder):
        raise LedgergateError(
            "the ledger is outside the sparse checkout", fix=f"git sparse-checkout add {location.prefix}"
        )
    try:
        return os.path.join(location.files.root, location.files.resolve(location.path(name)))
    except OutsideRepository as error:
        error.path = f"{location.shown}/{name}"
        raise
