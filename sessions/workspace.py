"""A repository together with its config and the place of its ledgers."""

import os
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from ..ledger import layout, reader, session
from ..ledger.reader import LedgerLocation
from ..repo import bases
from ..repo import config as configs
from ..repo import policy as policies
from ..repo import state as states
from ..repo.errors import LedgergateError
from ..repo.repository import Repository
from ..repo.snapshot import Change, Folder, Layered, OutsideRepository, Snapshot, Untracked, join
from ..rules.catalog import RULES
from .paths import Paths, UnderWay, sessions_folder

if TYPE_CHECKING:
    from ..repo.edits import Edits


class Workspace:
    """A worktree's config, base and ledgers. Hooks see the index, and commands see the working tree."""

    def __init__(self, repo: Repository, staged: bool, directory: str | None = None):
        self.repo = repo
        self.staged = staged
        self._directory = directory or os.environ.get("LEDGERGATE_DIR")

    def look_again(self) -> None:
        """Forget what was read, after a command of the user's that may have changed anything."""
        self.repo.forget_head()
        for name in ("edits", "own_config", "config", "paths", "state"):
            self.__dict__.pop(name, None)

    @cached_property
    def edits(self) -> "Edits":
        """How the working tree differs from HEAD, outside the folder of ledgers."""
        from ..repo import edits

        return edits.outside(self.repo, self.paths.folder)

    def working_copy(self) -> list[Change]:
        """Return how the work on disk differs from HEAD, untracked files included."""
        from ..repo import edits

        untracked = list(filter(self.paths.is_work, self.edits.untracked))
        return self.paths.work(edits.changes(self.repo, self.edits, untracked))

    @property
    def files(self) -> Snapshot:
        return Layered(self.repo.index, self.repo.working) if self.staged else self.repo.working

    @property
    def files_with_main(self) -> Snapshot:
        """The `files`, with the main worktree's untracked ones behind them. An ignored plan is only there."""
        if not self.main:
            return self.files
        return Layered(self.files, Untracked(self.main.repo.working, self.main.repo.index))

    def files_for(self, plan: str) -> Snapshot:
        """Return where a plan is read from: here alone if git tracks it."""
        return self.files if self.repo.index.mode(plan) else self.files_with_main

    @cached_property
    def own_config(self) -> configs.Config:
        """The config as the file here has it. `config` is what is in force."""
        return configs.load(self._with_index, RULES)

    @cached_property
    def policy(self) -> policies.Policy | None:
        return policies.find(self.repo, bases.of(self.repo, self._named_by_base).commits, RULES)

    @cached_property
    def config(self) -> configs.Config:
        return policies.in_clone(self.own_config, self.repo.index if self.staged else self.repo.working, self.policy)

    @property
    def _with_index(self) -> Snapshot:
        return self.files if self.staged else Layered(self.repo.working, self.repo.index)

    @cached_property
    def base(self) -> bases.Base:
        """The base. Work on a protected branch is bound for that branch."""
        return bases.of(self.repo, self._named_by_base, target=self.repo.working_branch)

    @cached_property
    def _named_by_base(self) -> tuple[str, ...] | None:
        return policies.protected_by_base(self.repo, self.own_config, RULES)

    def require_base(self) -> None:
        bases.require_base(self.repo, self.base, [self.repo.head])

    @cached_property
    def main(self) -> "Workspace | None":
        """The main worktree, if this is a linked one."""
        repo = self.repo.main_worktree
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
        return self.state.folder or (self.repo.load_main_state().folder if self.repo.is_linked else None)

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
        names = filter(None, {*self.own_ids(), self.selected_on_branch, self.selected})
        return UnderWay(filter(None, map(self.locate, names)), [*map(self.repo.tree, self.base.branch_commits)])

    def _possible_ledgers(self) -> list[str]:
        from ..repo import search

        working = self.repo.working
        usual = [join(top, "sessions") for top in ("", *working.names("")) if top != ".git"]
        untracked = [join(folder, name, layout.SESSION) for folder in usual for name in working.names(folder)]
        return [*dict.fromkeys([*search.staged_files_named(self.repo, layout.SESSION), *untracked])]

    def on_disk(self, name: str) -> LedgerLocation | None:
        """Return where a ledger is edited: outside the repository, in this worktree, or in the main one."""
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
        """Return the linked worktree that a ledger followed its session into."""
        return states.load(self.repo.common_dir).moved.get(name)

    def spare_of(self, name: str) -> str:
        """Return where a copy of a ledger that moved is kept, until its session is closed."""
        return os.path.join(self.repo.common_dir, "ledgergate", "moved", name)

    def is_in_sibling(self, location: LedgerLocation) -> bool:
        """Whether the ledger is another linked worktree's, where an edit from here would be left uncommitted."""
        root = location.files.root if isinstance(location.files, Folder) else self.repo.root
        is_linked = root not in (self.repo.root, self.main and self.main.repo.root)
        return is_linked and root == self.moved_to(location.id)

    def untracked_ids(self) -> list[str]:
        names = sorted(
            set(self.repo.working.names(self.paths.folder)).difference(self.repo.index.names(self.paths.folder))
        )
        return [*(Folder(self.outside).names("") if self.outside else ()), *names]

    def ids_unlike(self, commits: Iterable[str | None]) -> set[str]:
        """Return the ids of HEAD's ledgers that none of the commits has just so."""
        own = self.repo.tree(self.repo.head).rows(self.paths.folder).items()
        others = (self.repo.tree(commit).rows(self.paths.folder).items() for commit in commits)
        return {name for name, _ in set(own).difference(*others)}

    def own_ids(self) -> set[str]:
        """Return the ids of the ledgers that this branch has written: committed, staged or untracked."""
        repo, base = self.repo, self.base.commits
        names = self.ids_unlike(base)
        if names and self.base.branches:
            names &= self.ids_unlike([repo.merge_base(filter(None, [repo.head]), base)])
        return {*names, *self.paths.touched(repo.staged), *self.untracked_ids()}

    def began(self, location: LedgerLocation) -> float:
        """Return when a session began. `start` records that, or else its oldest file stands in."""
        if start := reader.read_pins(location).start:
            return start.time
        times = [self.state.seen.get(location.id, 2.0**32)]
        if disk := location if isinstance(location.files, Folder) else self.on_disk(location.id):
            folder = disk_path(disk)
            times += [os.lstat(os.path.join(folder, name)).st_mtime for name in ("", *os.listdir(folder))]
        return min(times)

    def locations(self, containing: str = "") -> list[LedgerLocation]:
        """Return the ledgers whose id contains a text."""
        return [found for name in self.possible_ids() if containing in name and (found := self.locate(name))]

    def possible_ids(self) -> list[str]:
        """Return the names of the folders that may be ledgers, sorted."""
        return sorted({*self.repo.index.names(self.paths.folder), *self.untracked_ids(), self.selected or ""})

    @property
    def selected(self) -> str | None:
        """The last session selected. A linked worktree with no selection of its own inherits the main worktree's."""
        if self.state.selected and self.locate(self.state.selected):
            return self.state.selected
        return self.inherited if self.repo.is_linked and self.inherited not in self.state.aside else None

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
        """Return the main worktree's one new and open session. Nothing has selected it until its first commit."""
        if not (main := self.main):
            return None
        committed = main.repo.tree(main.repo.head).rows(main.paths.folder)
        new = filter(None, map(main.locate, main.own_ids().difference(committed, main.state.aside)))
        waiting = [one for one in new if reader.read_session(one).status in session.OPEN]
        return waiting[0].id if len(waiting) == 1 else None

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
