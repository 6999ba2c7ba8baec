"""Whether a commit exactly undoes commits that the base has: one, or in a squash several."""

from collections.abc import Iterable, Iterator, Sequence

from ...ledger import layout
from ...repo import history, search
from ...repo.commits import DELTA_RANGE, Commit
from ...repo.repository import Repository
from ...repo.snapshot import Change
from .source import Source

_MOST_UNDONE = 20  # Each costs a search of the history, and a commit that removes more ledgers is tidying up.


def undoes_base(origin: Source, commit: Commit, base: Sequence[str]) -> bool:
    """Whether a commit exactly undoes commits of the base.

    Only a commit that says it is a revert, or takes a session's ledger or lessons away, is looked into.
    """
    repo, stated, ends = origin.repo, commit.message, (f"/{layout.SESSION}", f"/{layout.LESSONS}")
    if stated.sessions or len(commit.parents) != 1 or not base:
        return False
    removed = (path for path, _, new in commit.changes if not new and path.endswith(ends))
    records = {name: path for path in removed if (name := origin.paths.session_of(path))}
    if not (records or stated.reverts or (origin.config.exempt.reverts and stated.is_called_revert)):
        return False
    own = _by_path(origin, commit.changes)
    for suspects in _suspects(origin, commit, base, list(own), list(records.values())) if own else ():
        undone = _done_by(origin, suspects)
        if origin.config.exempt.reverts:
            # Of several commits that are reverted in one, the message and the ledgers may point to only some.
            if undone and 0 < len(rest := own.keys() - undone.keys()) <= _MOST_UNDONE:
                others = filter(None, (search.newest_changing(repo, path, base) for path in rest))
                undone = _done_by(origin, suspects.union(others))
            # The ledger and the plan may stay, as the record of what was tried.
            undone = {path: found for path, found in undone.items() if path in own or origin.paths.is_work(path)}
        if undone.keys() == own.keys() and all(_is_inverse(repo, own[path][0], undone[path]) for path in own):
            return True
    return False


def _done_by(origin: Source, commits: Iterable[str]) -> dict[str, list[Change]]:
    repo = origin.repo
    diffs = (repo.diff(next(iter(repo.parents(commit)), None), commit) for commit in commits)
    return _by_path(origin, (change for diff in diffs for change in diff))


def _by_path(origin: Source, changes: Iterable[Change]) -> dict[str, list[Change]]:
    """Group changes by path, leaving out two kinds that a revert may change anew.

    The sync hook may refresh a ledger's plan.md in that very commit, and an exempt changelog gets a new line.
    """
    found: dict[str, list[Change]] = {}
    for change in changes:
        name = origin.paths.session_of(change.path)
        is_index = name and change.path == origin.paths.in_ledger(name, layout.PLAN)
        if not (is_index or origin.paths.is_exempt(change.path)):
            found.setdefault(change.path, []).append(change)
    return found


def _suspects(
    origin: Source, commit: Commit, base: Sequence[str], paths: list[str], removed_records: list[str]
) -> Iterator[set[str]]:
    """Yield sets of commits that it may undo: those that it names, then those that wrote what it takes away."""
    repo = origin.repo
    named = set(filter(None, map(repo.commit, commit.message.reverts)))
    if named and not history.unreached(repo, named, base):
        yield named
    if origin.config.exempt.reverts and commit.message.is_called_revert:
        yield from _last_to_change(repo, paths[:_MOST_UNDONE], base)
    if not 0 < len(removed_records) <= _MOST_UNDONE:
        return
    if all(any(repo.tree(tip).entry(path) for tip in base) for path in removed_records):
        for first_parent in (True, False):
            yield set(
                filter(None, (search.newest_changing(repo, path, base, first_parent) for path in removed_records))
            )


def _last_to_change(repo: Repository, paths: list[str], base: Sequence[str]) -> Iterator[set[str]]:
    """Yield the last commits to change these files. A forge's squash drops the id from a revert's message."""
    for first_parent in (True, False):
        found = set(filter(None, (search.newest_changing(repo, path, base, first_parent) for path in paths)))
        yield found
        if len(found) > 1:  # It undoes only one of them, where later commits changed some of its files.
            yield from ({suspect} for suspect in found)


def _is_inverse(repo: Repository, change: Change, undone: list[Change]) -> bool:
    """Whether a change takes back the others: exactly, or so that the lines which they add and remove cancel out."""
    from ...repo import digests

    if [(change.new, change.old)] == [(other.old, other.new) for other in undone]:
        return True
    modes = {entry.mode for entry in (change.old, *(other.old for other in undone)) if entry}
    if change.new and change.new.mode not in modes:
        return False
    deltas = [digests.delta(repo, one.old, one.new) for one in (change, *undone)]
    return None not in deltas and sum(filter(None, deltas)) % DELTA_RANGE == 0
