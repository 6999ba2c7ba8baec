"""The facts for which the content of work files must be read. Only files that are not as pinned need any."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from ...ledger.pins import Pin
from ...repo import search
from ...repo.commits import Version
from ...repo.repository import Repository
from ...repo.snapshot import Entry
from ..likeness import Comparisons, Likeness
from ..proposal import Proposal

_T = TypeVar("_T")


def with_likeness(repo: Repository, compute: Callable[[Likeness], _T]) -> _T:
    """Return what a pure function gives. If it missed comparisons, make those and call it again."""
    known = Comparisons()
    while True:
        likeness = Likeness(known)
        result = compute(likeness)
        if not (likeness.missing_digests or likeness.missing_deltas):
            return result
        from ...repo import digests

        pairs = list(likeness.missing_digests)
        forms = zip(*(digests.digests(repo, pairs, algorithm=name) for name in digests.STORED_ALGORITHMS), strict=True)
        found = {pair: list(dict.fromkeys(filter(None, own))) for pair, own in zip(pairs, forms, strict=True)}
        deltas = {pair: digests.delta(repo, *pair) for pair in likeness.missing_deltas}
        known = Comparisons({**known.digests, **found}, {**known.deltas, **deltas})


def added_to(repo: Repository, proposal: Proposal, base: Sequence[str], merge_bases: list[str]) -> Proposal:
    """Add what the base's history says of the pinned files, and of those that no review saw."""
    sets = (pinned for facts in proposal.sessions.values() for pinned in facts.ledger.pins.sets.values())
    pins = {(path, pin) for pinned in sets for path, pin in pinned.items()}
    as_pinned = {(path, pin) for path, pin in pins if proposal.tip[path] == pin.entry}
    others = set() if proposal.is_one_commit else pins - as_pinned
    return proposal._replace(
        in_base_since=set(_gained_by_base(repo, proposal, base, merge_bases)),
        once_in_base={
            (path, pin.entry) for path, pin in others if _base_once_had(repo, proposal, merge_bases, path, pin)
        },
        overwriting={(path, pin) for path, pin in as_pinned if _overwrites(repo, proposal, merge_bases, path, pin)},
    )


def _gained_by_base(
    repo: Repository, proposal: Proposal, base: Sequence[str], merge_bases: list[str]
) -> Iterator[Version]:
    """Yield the work files at the tip that a branch of the base has come to have just so."""
    for commit in base if merge_bases and proposal.work else ():
        is_ahead = len(base) == 1 or all(repo.contains(commit, one) for one in merge_bases)
        if is_ahead and commit not in merge_bases:
            gained = ((path, new) for path, _, new in repo.diff(merge_bases[0], commit))
            yield from (version for version in gained if version[0] in proposal.work)


def _base_once_had(repo: Repository, proposal: Proposal, merge_bases: list[str], path: str, pin: Pin) -> bool:
    now = proposal.tip[path]
    if not (now and pin.entry) or now == pin.base or now not in proposal.base[path]:
        return False
    return any(search.once_had(repo, commit, path, pin.entry.oid) for commit in merge_bases)


def _overwrites(repo: Repository, proposal: Proposal, merge_bases: list[str], path: str, pin: Pin) -> bool:
    """Whether the base changed the file after it was pinned, and the pinned file lacks that change."""
    if pin.stacked or not pin.entry or {pin.base, pin.entry}.intersection(proposal.base[path]):
        return False
    return any(
        _loses(repo, pin.base, pin.entry, theirs)
        and (not pin.base or search.once_had(repo, commit, path, pin.base.oid))
        for commit, theirs in zip(merge_bases, proposal.base[path], strict=False)
    )


def _loses(repo: Repository, start: Entry | None, ours: Entry, theirs: Entry | None) -> bool:
    from ...repo import content, digests

    if not digests.is_part(repo, start, theirs, ours):
        return True
    return bool(start and theirs and content.loses_merged_lines(repo, start, ours, theirs))
