"""The few fields that a listing shows, for thousands of ledgers at once. Each text is parsed only once."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from ..adapters import registry
from ..ledger import layout, reader, session
from ..ledger.reader import LedgerLocation
from ..repo import cache, tables
from ..repo.errors import LedgergateError
from ..repo.repository import Repository
from ..repo.snapshot import LINK, Tree
from ..repo.tables import Stamp
from . import liveness, shelf
from .workspace import Workspace

_MOST_TEXTS = 100_000
_BY_TEXT = "summaries by text"


class Summary(NamedTuple):
    status: str | None = None
    phase: str | None = None
    spine: str | None = None
    verdict: str | None = None
    lessons: str | None = None
    claims_completion: bool = False


def of(fields: session.Session) -> Summary:
    status, phase, verdict, lessons = map(
        fields.shown, (session.STATUS, session.PHASE, session.VERDICT, session.LESSONS)
    )
    return Summary(status, phase, registry.canonical(fields.spine), verdict, lessons, fields.claims_completion)


def in_workspace(workspace: Workspace, stamps: Mapping[str, Stamp]) -> dict[str, Summary]:
    """By id. `stamps` are those of each `session.md`."""
    return _each(shelf.table_name(workspace, "summaries"), stamps, workspace.locate)


def in_commit(repo: Repository, tree: Tree, folder: str, place: int = 0) -> dict[str, Summary]:
    """By id. `place` tells apart the commits that one run asks about, so that each keeps a table of its own."""
    name = f"summaries in a commit\0{place}\0{repo.has_filters}"
    return _each(name, tree.folder_ids(folder), lambda one: liveness.location_in(tree, folder, one))


def _each(
    table: str, stamps: Mapping[str, Stamp], locate: Callable[[str], LedgerLocation | None]
) -> dict[str, Summary]:
    texts, unkept = _Texts(), dict[str, Summary]()

    def compute(name: str) -> tuple[Any, ...] | None:
        if not (location := locate(name)):
            return None
        path = location.path(layout.SESSION)
        try:
            if location.files.mode(path) != LINK:
                return texts.summary(location.files.text(path) or "")
        except LedgergateError:
            pass
        # What a link leads to, and whether a file can be read, may change while its stamp does not.
        unkept[name] = of(reader.read_session(location))
        return None

    rows = tables.by_stamp(table, stamps, compute)
    texts.save()
    distinct = {row: Summary(*row) for row in set(rows.values()) if row}
    return {name: distinct[row] for name, row in rows.items() if row} | unkept


class _Texts:
    """Summaries by the text that they are of, for a file that is only touched, or is both on disk and in a commit."""

    def __init__(self) -> None:
        self._known: dict[bytes, tuple[Any, ...]] | None = None
        self._rows: dict[tuple[Any, ...], tuple[Any, ...]] = {}  # Equal rows are one object, and so stored once.
        self._is_changed = False

    def summary(self, text: str) -> tuple[Any, ...]:
        if self._known is None:
            self._known = tables.load(_BY_TEXT) or {}
        key = cache.fingerprint(text)[:16]
        if key not in self._known:
            with cache.paused():  # Or thousands of parses would push out those that the hooks need.
                try:
                    row = tuple(of(session.parse(text)))
                except LedgergateError:
                    row = tuple(Summary())
            self._known[key], self._is_changed = self._rows.setdefault(row, row), True
        return self._known[key]

    def save(self) -> None:
        if self._known and self._is_changed:
            tables.save(_BY_TEXT, dict(list(self._known.items())[-_MOST_TEXTS:]))
