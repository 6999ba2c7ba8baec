"""A repository together with its config and the place of its ledgers."""

import contextlib
import os
from collections.abc import Callable, Iterable
from functools import cached_property

from ledgergate.adapters.model import Project
from ledgergate.ledger import layout, reader
from ledgergate.ledger.reader import Home
from ledgergate.repo import config as configs
from ledgergate.repo import state as states
from ledgergate.repo import upstream
from ledgergate.repo.errors import LedgergateError
from ledgergate.repo.git import split_z
from ledgergate.repo.repository import Repository
from ledgergate.repo.snapshot import Change, Folder, Layered, OutsideRepository, Snapshot, join
from ledgergate.rules.catalog import RULES


def sessions_folder(config: configs.Config, files: Snapshot, paths: Callable[[], Iterable[str]]) -> str:
    """`paths` lists the files that may be ledgers kept elsewhere."""
    chosen = config.sessions_dir or layout.DEFAULT_FOLDER
    if not config.sessions_dir and not files.names(chosen):
        return layout.follow_convention(files, paths())
    try:
        return files.resolve(chosen)
    except OutsideRepository:
        return chosen


class Paths:
    """Sorts a repository's paths into ledgers, planning documents and work."""

    def __init__(self, config: configs.Config, folder: str, files: Snapshot):
        self.folder = folder
        self._project = Project(files, config.plan_dirs)
        self._evidence = (f"{config.evidence_dir}/",) if config.evidence_dir else ()
        self._known: dict[str, bool] = {}

    def session_of(self, path: str) -> str | None:
        return layout.session_of(path, self.folder)

    def touched(self, changes: Iterable[Change]) -> list[str]:
        return list(dict.fromkeys(filter(None, (self.session_of(change.path) for change in changes))))

    def is_record(self, path: str) -> bool:
        return path.startswith(self._evidence) or bool(self.session_of(path))

    def is_work(self, path: str) -> bool:
        if path not in self._known:
            from ledgergate.adapters import registry

            self._known[path] = not self.is_record(path) and not registry.is_planning(self._project, path)
        return self._known[path]

    def work(self, changes: Iterable[Change]) -> list[Change]:
        return [change for change in changes if self.is_work(change.path)]


class Workspace:
    """Hooks see the index, as it will be committed. Commands see the working tree."""

    def __init__(self, repo: Repository, staged: bool, directory: str | None = None):
        self.repo = repo
        self.staged = staged
        self._directory = directory or os.environ.get("LEDGERGATE_DIR")

    @property
    def files(self) -> Snapshot:
        return Layered(self.repo.index, self.repo.working) if self.staged else self.repo.working

    @cached_property
    def config(self) -> configs.Config:
        return configs.load(self.files if self.staged else Layered(self.repo.working, self.repo.index), RULES)

    @cached_property
    def upstream(self) -> upstream.Upstream:
        return upstream.of_clone(self.repo, self.config.protected)

    @cached_property
    def main(self) -> "Workspace | None":
        """The main worktree, if this is a linked one."""
        repo = self.repo.main_worktree()
        return Workspace(repo, staged=False) if repo else None

    @cached_property
    def state(self) -> states.State:
        return states.load(self.repo.git_dir)

    def save(self, state: states.State) -> None:
        if state != self.state:
            states.save(self.repo.git_dir, state)
            self.state = state

    def note(self, state: states.State) -> None:
        """For hooks, to whom the selection is a convenience that must not stop a commit."""
        with contextlib.suppress(LedgergateError):
            self.save(state)

    @cached_property
    def _named_folder(self) -> str | None:
        if self._directory:
            return os.path.realpath(os.path.expanduser(self._directory))
        inherited = states.load(self.repo.common_dir).folder if self.repo.git_dir != self.repo.common_dir else None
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
        return Paths(self.config, inside or sessions_folder(self.config, self.files, self._elsewhere), self.files)

    def _elsewhere(self) -> list[str]:
        working = self.repo.working
        usual = [join(top, "sessions") for top in ("", *working.names("")) if top != ".git"]
        untracked = [join(folder, name, layout.SESSION) for folder in usual for name in working.names(folder)]
        return [*dict.fromkeys([*split_z(self.repo.git.run("ls-files", "-z", "--", "*/session.md")), *untracked])]

    def on_disk(self, name: str) -> Home | None:
        """Where the ledger is edited: outside the repository, in this worktree, or in the main one."""
        if not layout.is_id(name):
            return None
        if self.outside and reader.has_session(Folder(self.outside), name):
            return Home(name, Folder(self.outside), name, join(self.outside, name), tracked=False)
        prefix = join(self.paths.folder, name)
        if reader.has_session(self.repo.working, prefix):
            return Home(name, self.repo.working, prefix, prefix, reader.has_session(self.repo.index, prefix))
        return None

    def home(self, name: str) -> Home | None:
        prefix = join(self.paths.folder, name)
        found = None if self.staged and not self.outside else self.on_disk(name)
        if not found and layout.is_id(name) and reader.has_session(self.repo.index, prefix):
            # A command can't edit a ledger that is only in the index, unless a sparse checkout is why.
            is_deleted = not self.staged and self.repo.settings.get("core.sparsecheckout") != "true"
            found = None if is_deleted else Home(name, self.repo.index, prefix, prefix, tracked=True)
        if found := found or self.on_disk(name):
            return found
        if self.main and (there := self.main.on_disk(name)):
            return there._replace(shown=join(self.main.repo.root, there.prefix), tracked=False)
        return None

    def untracked_ids(self) -> list[str]:
        tracked = set(self.repo.index.names(self.paths.folder))
        names = [name for name in self.repo.working.names(self.paths.folder) if name not in tracked]
        return [*(Folder(self.outside).names("") if self.outside else ()), *names]

    def homes(self) -> list[Home]:
        names = {*self.repo.index.names(self.paths.folder), *self.untracked_ids(), self.selected or ""}
        return [home for home in map(self.home, sorted(names)) if home]

    @property
    def selected(self) -> str | None:
        """A linked worktree with no selection of its own inherits the main worktree's."""
        if self.state.selected and self.home(self.state.selected):
            return self.state.selected
        if self.repo.git_dir == self.repo.common_dir:
            return None
        inherited = states.load(self.repo.common_dir).selected
        return None if inherited in self.state.aside else inherited

    def selecting(self, name: str) -> states.State:
        return self.state._replace(
            selected=name, aside={key: at for key, at in self.state.aside.items() if key != name}
        )


def disk_path(home: Home, name: str = "") -> str:
    if not isinstance(home.files, Folder):
        raise LedgergateError("the ledger is outside the sparse checkout", fix=f"git sparse-checkout add {home.prefix}")
    try:
        return os.path.join(home.files.root, home.files.resolve(home.path(name)))
    except OutsideRepository as error:
        error.path = f"{home.shown}/{name}"
        raise
