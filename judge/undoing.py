"""Whether a commit exactly undoes commits that the base has: one, or in a squash several."""

from collections.abc import Iterable, Iterator, Sequence

from ..ledger import layout
from ..repo import digests, history, search
from ..repo.history import Commit
from ..repo.repository import Repository
from ..repo.snapshot import Change
from .proposal import Proposal

_MOST_UNDONE = 20  # Each costs a search of the history, and a commit that removes more ledgers is tidying up.


def undoes_base(proposal: Proposal, commit: Commit, removed_records: list[str]) -> bool:
    """`removed_records` has a file of each ledger that it deletes from, by which an undone commit can be found."""
    own = _by_path(proposal, commit.changes)
    if len(commit.parents) != 1 or not proposal.landing or not own:
        return False
    repo = proposal.repo
    for suspects in _suspects(proposal, commit, list(own), removed_records):
        undone = _done_by(proposal, suspects)
        if proposal.config.exempt.reverts:
            # Of several commits that are reverted in one, the message and the ledgers may point to only some.
            if undone and 0 < len(rest := own.keys() - undone.keys()) <= _MOST_UNDONE:
                others = filter(None, (search.newest_changing(repo, path, proposal.landing) for path in rest))
                undone = _done_by(proposal, suspects.union(others))
            # The ledger and the plan may stay, as the record of what was tried.
            undone = {path: found for path, found in undone.items() if path in own or proposal.paths.is_work(path)}
        if undone.keys() == own.keys() and all(_is_inverse(repo, own[path][0], undone[path]) for path in own):
            return True
    return False


def _done_by(proposal: Proposal, commits: Iterable[str]) -> dict[str, list[Change]]:
    repo = proposal.repo
    diffs = (repo.diff(next(iter(repo.parents(commit)), None), commit) for commit in commits)
    return _by_path(proposal, (change for diff in diffs for change in diff))


def _by_path(proposal: Proposal, changes: Iterable[Change]) -> dict[str, list[Change]]:
    """Without a ledger's plan.md, whose index the sync hook may refresh in the very commit that reverts.

    And without exempt paths, since a changelog tells of a revert in a new line.
    """
    found: dict[str, list[Change]] = {}
    for change in changes:
        name = proposal.paths.session_of(change.path)
        is_index = name and change.path == proposal.paths.in_ledger(name, layout.PLAN)
        if not (is_index or proposal.paths.is_exempt(change.path)):
            found.setdefault(change.path, []).append(change)
    return found


def _suspects(proposal: Proposal, commit: Commit, paths: list[str], removed_records: list[str]) -> Iterator[set[str]]:
    """The commits that the message names. A squash may lose those, so then whatever wrote the records."""
    repo, base = proposal.repo, proposal.landing
    named = set(filter(None, map(repo.commit, commit.message.reverts)))
    if named and not history.unreached(repo, named, base):
        yield named
    if proposal.config.exempt.reverts and commit.message.is_called_revert:
        yield from _last_to_change(repo, paths[:_MOST_UNDONE], base)
    if not 0 < len(removed_records) <= _MOST_UNDONE:
        return
    if all(any(repo.tree(tip).entry(path) for tip in base) for path in removed_records):
        for first_parent in (True, False):
            yield set(
                filter(None, (search.newest_changing(repo, path, base, first_parent) for path in removed_records))
            )


def _last_to_change(repo: Repository, paths: list[str], base: Sequence[str]) -> Iterator[set[str]]:
    """For a revert whose message has lost the commit's id, as a forge's squash or a conventional commit does."""
    for first_parent in (True, False):
        found = set(filter(None, (search.newest_changing(repo, path, base, first_parent) for path in paths)))
        yield found
        if len(found) > 1:  # It undoes only one of them, where later commits changed some of its files.
            yield from ({suspect} for suspect in found)


def _is_inverse(repo: Repository, change: Change, undone: list[Change]) -> bool:
    """Where other commits changed the file too, the lines that these add and remove must cancel out."""
    if [(change.new, change.old)] == [(other.old, other.new) for other in undone]:
        return True
    modes = {entry.mode for entry in (change.old, *(other.old for other in undone)) if entry}
    if change.new and change.new.mode not in modes:
        return False
    deltas = [digests.delta(repo, one.old, one.new) for one in (change, *undone)]
    return None not in deltas and sum(filter(None, deltas)) % digests.DELTA_RANGE == 0
