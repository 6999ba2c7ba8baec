"""Where a repository keeps its ledgers, and which of its paths are work."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from ..adapters.model import Project
from ..ledger import layout, reader
from ..ledger.reader import LedgerLocation
from ..repo import config as configs
from ..repo.config import Config
from ..repo.snapshot import Change, OutsideRepository, Snapshot, join


def is_export(path: str) -> bool:
    """Whether a file is the beads tracker's. Its hook exports the issues at each commit, which is after any review."""
    return path.startswith(".beads/") and not path.startswith(".beads/hooks/")


def location_in(files: Snapshot, folder: str, name: str) -> LedgerLocation | None:
    """Return where a commit or the index has a session's ledger, if it does."""
    prefix = join(folder, name)
    if layout.is_id(name) and reader.has_session(files, prefix):
        return LedgerLocation(name, files, prefix, prefix, tracked=True)
    return None


def sessions_folder(config: Config, files: Snapshot, paths: Callable[[], Iterable[str]]) -> str:
    """Return the folder of ledgers. `paths` lists the files that may be ledgers kept elsewhere."""
    chosen = config.sessions_dir or layout.DEFAULT_FOLDER
    if not config.sessions_dir and not files.is_filled(chosen):
        return layout.follow_convention(files, paths())
    try:
        return files.resolve(chosen)
    except OutsideRepository:
        return chosen


class UnderWay(NamedTuple):
    ledgers: Iterable[LedgerLocation]  # of the sessions that have not landed
    base: Sequence[Snapshot]


class Paths:
    """Sorts a repository's paths into ledgers, planning documents, exempt files and work."""

    def __init__(self, config: Config, folder: str, files: Snapshot, under_way: Callable[[], UnderWay]):
        self.folder, self._under_way = folder, under_way
        self._project = Project(files, config.plan_dirs)
        self._evidence = (f"{config.evidence_dir}/",) if config.evidence_dir else ()
        self._exempt = config.exempt
        self._known: dict[str, bool] = {}

    def session_of(self, path: str) -> str | None:
        return layout.session_of(path, self.folder)

    def touched(self, changes: Iterable[Change]) -> list[str]:
        return list(dict.fromkeys(filter(None, (self.session_of(change.path) for change in changes))))

    def in_ledger(self, session: str, name: str) -> str:
        return f"{self.folder}/{session}/{name}"

    def is_in_folder(self, path: str) -> bool:
        return path.startswith(f"{self.folder}/")

    def is_record(self, path: str) -> bool:
        return path.startswith(self._evidence) or bool(self.session_of(path))

    def is_work(self, path: str) -> bool:
        return self._is_of_product(path) and not self.is_exempt(path)

    def is_planning(self, path: str) -> bool:
        return not self._is_of_product(path) and not self.is_record(path)

    def is_exempt(self, path: str) -> bool:
        """Whether it would be work but for `exempt.paths`. The config always is, or `*.yaml` would end all policy."""
        exempt = self._exempt
        return not exempt.is_proposed and exempt.has_path(path) and path != configs.NAME and self._is_of_product(path)

    def _is_of_product(self, path: str) -> bool:
        if path not in self._known:
            self._known[path] = not (self.is_record(path) or is_export(path) or self._is_of_workflow(path))
        return self._known[path]

    def _is_of_workflow(self, path: str) -> bool:
        from ..adapters import registry

        return registry.is_planning(self._project, path) or (path.endswith(".md") and path in self._named_plans)

    @cached_property
    def _named_plans(self) -> set[str]:
        """The plans that sessions name and the base lacks. One that has landed may be the product."""
        ledgers, base = self._under_way()
        sessions = (fields for fields in map(reader.read_session, ledgers) if fields.status != "superseded")
        named = filter(None, (fields.plan for fields in sessions if fields.spine != "none"))
        return {path for path in named if not any(tree.mode(path) for tree in base)}

    def work(self, changes: Iterable[Change]) -> list[Change]:
        return [change for change in changes if self.is_work(change.path)]
