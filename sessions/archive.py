"""One value for each ledger of a commit. Thousands that have not changed are not opened again."""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

from ..adapters import registry
from ..ledger import reader, session
from ..ledger.reader import LedgerLocation
from ..repo import cache
from ..repo.repository import Repository
from .paths import location_in

_T = TypeVar("_T")
_BATCH = 100  # Ids begin with a date, so a new session mostly changes only the last batch.


class Summary(NamedTuple):
    """The few fields that a listing shows."""

    status: str | None = None
    phase: str | None = None
    spine: str | None = None
    verdict: str | None = None
    lessons: str | None = None
    is_closed: bool = False  # plainly completed or superseded


def summary_of(location: LedgerLocation) -> Summary:
    fields = reader.read_session(location)
    status, phase, verdict, lessons = map(
        fields.shown, (session.STATUS, session.PHASE, session.VERDICT, session.LESSONS)
    )
    is_closed = fields.status in ("completed", "superseded")
    return Summary(status, phase, registry.canonical(fields.spine), verdict, lessons, is_closed)


def summaries(repo: Repository, commit: str | None, folder: str) -> dict[str, Summary]:
    rows = each(repo, commit, folder, "summary", lambda location: tuple(summary_of(location)))
    return {name: Summary._make(row) for name, row in rows.items()}


def each(
    repo: Repository, commit: str | None, folder: str, kind: str, read: Callable[[LedgerLocation], _T]
) -> dict[str, _T]:
    """Return what `read` gives for each ledger, by id. `kind` names `read` in the cache."""
    tree, found = repo.tree(commit), dict[str, _T]()
    rows = list(tree.rows(folder).items())
    for start in range(0, len(rows), _BATCH):
        batch = dict(rows[start : start + _BATCH])

        def compute(names: dict[str, str] = batch) -> dict[str, _T]:
            return {name: read(location) for name in names if (location := location_in(tree, folder, name))}

        found |= cache.remember(f"{kind}\0{folder}\0{repo.has_filters}\0{batch}", compute)
    return found
