"""Rule 3, coverage: following each file from the base to the tip, and looking for a review of every version.

A version is covered if the base has it, if a step that needs no review made it from one that is, or if a review leads
to it from one that is. A review leads there if it saw that very version, or the same change to another version, or if
it and other reviews add up to the change. Whose commit it was matters only for saying who must answer for the rest.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

from ..ledger.pins import Pin
from ..repo.commits import DELTA_RANGE, Edit, Pair, Version
from .likeness import Likeness, may_be_carried_over, reviewed_from
from .owners import Owners
from .proposal import Proposal
from .reviews import Review

_MOST_STARTS = 8
_MOST_COMBINED = 10  # Up to this many reviews of one file are tried in every combination; more only all together.


class Step(NamedTuple):
    """What one commit did to one work file."""

    edit: Edit
    owners: Owners
    needs_review: bool  # false for work that has no owner and needs none, and for what a typed `ship` covers
    typed_by: str | None = None


class StartingPoint(NamedTuple):
    """An earlier version from which a review may lead to a later one."""

    version: Version
    passed_over: tuple[Pair, ...] = ()  # changes since then that need no review


class Account(NamedTuple):
    """What is known of one version of a file."""

    uncovered: frozenset[Owners] = frozenset()  # whose work in it no review has seen
    reviewers: frozenset[str] = frozenset()  # the sessions whose reviews cover the rest
    owners: frozenset[Owners] = frozenset()  # whose work is in it, covered or not
    starts: tuple[StartingPoint, ...] = ()
    last_owners: Owners | None = None  # of the step that made it, if that needs a review


class _Seen(NamedTuple):
    """One file of one review."""

    session: str
    began_with: Version
    pin: Pin


def accounts(
    proposal: Proposal,
    steps: Sequence[Step],
    tries: Iterable[list[Review]],
    likeness: Likeness,
    versions: Collection[Version],
) -> dict[Version, Account]:
    """Return the account of each version, by the first list of reviews that leaves the least uncovered."""
    found: dict[Version, Account] = {}
    for reviews in tries:
        index = _Index(proposal, reviews)
        # Most files are just as a review saw them. Changes are compared only for the others.
        for comparing in (None, likeness):
            doubtful = [version for version in versions if version not in found or found[version].uncovered]
            walk = _Walk(proposal, index, comparing)
            for step in _leading_to(doubtful, steps):
                walk.take(step)
            for version in doubtful:
                account = walk.examined(version)
                if version not in found or len(account.uncovered) < len(found[version].uncovered):
                    found[version] = account
            if not any(account.uncovered for account in found.values()):
                return found
    return found


def _leading_to(versions: Iterable[Version], steps: Sequence[Step]) -> list[Step]:
    """Return the steps of these files, under their earlier names too."""
    paths = {path for path, _ in versions}
    for step in reversed(steps):
        if step.edit.path in paths:
            paths.update(path for path, _ in step.edit.before)
    return [step for step in steps if step.edit.path in paths]


class _Index:
    """The files that some reviews saw, by each of the ways to recognise them."""

    def __init__(self, proposal: Proposal, reviews: list[Review]):
        self._proposal = proposal
        self.by_result: dict[Version, list[_Seen]] = {}
        self.by_path: dict[str, list[_Seen]] = {}
        self._by_digest: dict[str, dict[str, list[_Seen]]] = {}
        for session, pins in reviews:
            for path, pin in pins.items():
                seen = _Seen(session, reviewed_from(path, pins), pin)
                self.by_result.setdefault((path, pin.entry), []).append(seen)
                self.by_path.setdefault(path, []).append(seen)

    def by_digest(self, path: str) -> dict[str, list[_Seen]]:
        if path not in self._by_digest:
            self._by_digest[path] = {}
            for seen in (*self.by_path.get(path, ()), *self._moved):
                if seen.pin.digest:
                    self._by_digest[path].setdefault(seen.pin.digest, []).append(seen)
        return self._by_digest[path]

    @cached_property
    def _moved(self) -> list[_Seen]:
        """The pins whose file is gone. If the base renamed it, it may be any file now."""
        gone = (path for path in self.by_path if not self._proposal.tip[path])
        return [seen._replace(began_with=(path, None)) for path in gone for seen in self.by_path[path]]


class _Walk:
    def __init__(self, proposal: Proposal, index: _Index, likeness: Likeness | None):
        self._in_base, self._index, self._likeness = proposal.base, index, likeness
        self._accounts: dict[Version, Account] = {}
        self._from_outside: set[Version] = set()  # versions that steps began with, and that no step made
        self._examined: set[Version] = set()

    def take(self, step: Step) -> None:
        version = (step.edit.path, step.edit.new)
        if step.edit.new in self._in_base[step.edit.path]:
            return  # Work that is taken back needs nothing.
        account = self._after(step)
        if account.uncovered and version in self._index.by_result:
            account = self._best(account, self._by_exact_review(version))
        known = self._accounts.get(version)
        # A version is the same whoever makes it again.
        if not known or (len(account.uncovered), len(account.owners)) <= (len(known.uncovered), len(known.owners)):
            self._accounts[version] = account
            self._examined.discard(version)

    def examined(self, version: Version) -> Account:
        """Return a version's account, once the costly ways in which a review may cover it have been tried."""
        account = self._accounts.get(version, Account())
        if account.uncovered and self._likeness and version not in self._examined:
            self._examined.add(version)
            for search in (self._by_same_change, self._by_sum):
                if account.uncovered:
                    account = self._best(account, search(version, account, self._likeness))
            self._accounts[version] = account
        return account

    def _after(self, step: Step) -> Account:
        """Return the account of a step's result, before any pinned review is asked about it."""
        edit, account = step.edit, Account()
        if len(edit.before) == 1 and (last := self._accounts.get(edit.before[0])) and _goes_on(last, step):
            return last
        is_fresh = not edit.new or not any(entry for _, entry in edit.before)
        for before in edit.before if step.needs_review or not is_fresh else ():
            earlier, starts = self._leaving(before, step)
            account = Account(
                account.uncovered | earlier.uncovered,
                account.reviewers | earlier.reviewers,
                account.owners | earlier.owners,
                (*account.starts, *starts)[:_MOST_STARTS],
            )
        if step.typed_by:
            return account._replace(
                reviewers=account.reviewers | {step.typed_by}, owners=account.owners | {step.owners}
            )
        if not step.needs_review:
            return account
        own = {step.owners}
        return account._replace(uncovered=account.uncovered | own, owners=account.owners | own, last_owners=step.owners)

    def _leaving(self, version: Version, step: Step) -> tuple[Account, tuple[StartingPoint, ...]]:
        """Return the account of a version that a step builds on, and the starts that it hands on.

        A review is of a session's work as a whole, so versions in the middle of a session's run are not examined.
        """
        if version not in self._accounts:
            self._from_outside.add(version)
        account = self._accounts.get(version, Account())
        if _goes_on(account, step):
            return account, account.starts
        account = self.examined(version)
        if not account.uncovered:
            return account, (StartingPoint(version),)
        if step.needs_review or len(step.edit.before) > 1:
            return account, (StartingPoint(version), *account.starts[-_MOST_STARTS + 1 :])
        change = (version[1], step.edit.new)
        return account, tuple(StartingPoint(start.version, (*start.passed_over, change)) for start in account.starts)

    def _best(self, account: Account, explanations: Iterable[Account]) -> Account:
        for other in explanations:
            if len(other.uncovered) < len(account.uncovered):
                account = account._replace(uncovered=other.uncovered, reviewers=other.reviewers)
            if not account.uncovered:
                break
        return account

    def _by_exact_review(self, version: Version) -> Iterator[Account]:
        """Yield an account for each review of this very version. A stacked one covers only its own step."""
        waiting = [(seen, frozenset([seen.session])) for seen in self._index.by_result.get(version, ())]
        visited = {version}
        for seen, sessions in waiting:
            path, entry = began_with = seen.began_with
            is_settled = not (seen.pin.stacked and seen.pin.entry and entry) or entry in self._in_base[path]
            if is_settled or (began_with in self._from_outside and began_with not in self._accounts):
                yield Account(reviewers=sessions)
            elif began_with in self._accounts:
                yield _reviewed(self.examined(began_with), sessions)
            elif began_with not in visited:  # A squash has dropped that version, but the review below it tells.
                visited.add(began_with)
                waiting += [(lower, sessions | {lower.session}) for lower in self._index.by_result.get(began_with, ())]

    def _starts(self, version: Version, account: Account) -> Iterator[tuple[StartingPoint, Account]]:
        """Yield the earlier versions in which less is uncovered, each with its account."""
        path = version[0]
        old_names = {path, *(seen.began_with[0] for seen in self._index.by_path.get(path, ()))}
        from_base = [StartingPoint((name, entry)) for name in sorted(old_names) for entry in self._in_base[name]]
        for start in dict.fromkeys([*account.starts, *from_base]):
            earlier = self._accounts.get(start.version, Account())
            if len(earlier.uncovered) < len(account.uncovered):
                yield start, earlier

    def _by_same_change(self, version: Version, account: Account, likeness: Likeness) -> Iterator[Account]:
        """Yield an account for each review of the same changed lines, as after a rebase. None counts twice."""
        path, after = version
        by_digest = self._index.by_digest(path)
        for start, earlier in self._starts(version, account) if by_digest and after else ():
            before = start.version[1]
            began_elsewhere = any(seen.began_with[1] != before for same in by_digest.values() for seen in same)
            if not (before and after and began_elsewhere):
                continue
            for seen in (one for digest in likeness.digests(before, after) for one in by_digest.get(digest, ())):
                is_carried_over = may_be_carried_over(seen.pin, seen.began_with[1], before, after)
                if is_carried_over and seen.session not in earlier.reviewers:
                    yield _reviewed(earlier, [seen.session])

    def _by_sum(self, version: Version, account: Account, likeness: Likeness) -> Iterator[Account]:
        """Yield an account for each group of reviews whose changes add up to this one, as after a squash."""
        if likeness.missing_digests:  # It will be judged again with those, and one may explain it.
            return
        for start, earlier in self._starts(version, account):
            known = self._index.by_path.get(version[0], ())
            unused = [seen for seen in known if seen.pin.delta is not None and seen.session not in earlier.reviewers]
            if not start.passed_over and len(unused) < 2:
                continue
            wanted = _left_to_explain(start, version, likeness.delta)
            for group in _groups(unused, account) if wanted is not None else ():
                total = sum(seen.pin.delta or 0 for seen in group) % DELTA_RANGE
                if total == wanted and _may_add_up(group, start, version):
                    yield _reviewed(earlier, [seen.session for seen in group])


def _goes_on(account: Account, step: Step) -> bool:
    """Whether a step adds to uncovered work of its own session's."""
    return step.needs_review and account.last_owners == step.owners and step.owners in account.uncovered


def _reviewed(earlier: Account, sessions: Iterable[str]) -> Account:
    return Account(earlier.uncovered, earlier.reviewers.union(sessions))


def _left_to_explain(start: StartingPoint, version: Version, delta: Callable[..., int | None]) -> int | None:
    """Return the delta from a start to a version, less the changes that need no review. None if one is no text."""
    deltas = [delta(start.version[1], version[1]), *(delta(new, old) for old, new in start.passed_over)]
    return None if None in deltas else sum(filter(None, deltas)) % DELTA_RANGE


def _groups(reviews: list[_Seen], account: Account) -> Iterator[Sequence[_Seen]]:
    if len(reviews) > _MOST_COMBINED:
        sessions = {name for owners in account.uncovered for name in owners}
        reviews = [seen for seen in reviews if seen.session in sessions]
    if len(reviews) > _MOST_COMBINED:
        yield reviews
        return
    for size in range(len(reviews) + 1):
        yield from combinations(reviews, size)


def _may_add_up(group: Sequence[_Seen], start: StartingPoint, version: Version) -> bool:
    """Whether a sum may decide. It can't tell the order of paragraphs, so it never does where a blob could."""
    entries = [start.version[1], *(seen.pin.entry for seen in group), *(new for _, new in start.passed_over)]
    if not version[1] or version[1].mode not in {entry.mode for entry in entries if entry}:
        return False
    if start.passed_over:
        return True
    leads_on = {seen.began_with[1]: seen.pin.entry for seen in group}
    reached = start.version[1]
    for _ in group:
        if reached not in leads_on:
            return len(group) > 1
        reached = leads_on.pop(reached)
    return False
