"""The work that owned commits leave at the tip, and the session that answers for each file of it."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from ..ledger import layout
from ..ledger.pins import Pin, PinSet
from ..ledger.reader import Ledger
from ..repo.commits import Commit, Version
from . import coverage, owners
from .coverage import Account, Step
from .likeness import Likeness
from .owners import Owners, Ownership
from .proposal import Proposal
from .reviews import Reviews


class Shares(NamedTuple):
    work: dict[str, set[str]]  # by session, the files that it answers for
    stale: dict[str, set[str]]  # those of them that no review covers
    loose: dict[Owners, set[str]]  # uncovered files for which no ledger answers


class Work:
    def __init__(
        self,
        proposal: Proposal,
        ownership: Mapping[str, Ownership],
        reviews: Reviews,
        likeness: Likeness,
        spares_nothing: bool = False,
    ):
        """With `spares_nothing`, commits that have no owner need a review too, whatever the config says."""
        self._proposal, self._ownership, self._reviews, self._likeness = proposal, ownership, reviews, likeness
        self._spares_nothing = spares_nothing
        self._unfinished = _ending_in_checkpoints(proposal)
        self._steps = [step for commit in proposal.commits for step in self._steps_of(commit)]
        self._by_path: dict[str, list[Step]] = {}
        for step in self._steps:
            if not step.edit.is_automatic:
                self._by_path.setdefault(step.edit.path, []).append(step)

    def shares(self) -> Shares:
        proposal, shares = self._proposal, Shares({}, {}, {})
        at_tip = [(path, proposal.tip[path]) for path in self._paths_in_question()]
        changed = [(path, entry) for path, entry in at_tip if entry not in proposal.base[path]]
        for (path, entry), account in self.accounts(changed).items():
            if account.uncovered and (path, entry) in proposal.in_base_since:
                continue  # As when a release squashes a protected branch into another.
            for name in self._contributors(account):
                shares.work.setdefault(name, set()).add(path)
            for name in self._overwriting_the_base(path, account):
                shares.stale.setdefault(name, set()).add(path)
            for names in account.uncovered:
                answering = self._answering(names, path)
                for ledger in answering:
                    shares.work.setdefault(ledger.id, set()).add(path)
                    shares.stale.setdefault(ledger.id, set()).add(path)
                if not answering:
                    shares.loose.setdefault(names, set()).add(path)
        return shares

    def accounts(self, versions: list[Version]) -> dict[Version, Account]:
        if not versions:
            return {}
        return coverage.accounts(self._proposal, self._steps, self._reviews.pinned(), self._likeness, versions)

    def lacking(self, name: str, pins: PinSet, later: Collection[PinSet]) -> tuple[str, ...]:
        """Return the files whose pinned change the tip lacks: it was taken back, or never committed.

        `later` is what later sessions saw. What one of them took back was seen by that one.
        """
        found = (path for path, pin in pins.items() if path in self._proposal.work and self._lacks(path, pin))
        return tuple(path for path in found if not self._was_rightly_taken_back(name, path, pins[path], later))

    def unlike(self, name: str, pins: PinSet, paths: Iterable[str]) -> tuple[str, ...]:
        """Return the files that a session has left other than a run or a waiver of its own saw them."""
        found = []
        for path in paths:
            # Its change is from the base or from where it took over, to the tip or to where it left off.
            source = pins[path].source if path in pins else None
            befores, afters = list(self._proposal.base[source or path]), [self._proposal.tip[path]]
            if own := [step.edit for step in self._by_path.get(path, ()) if name in step.owners]:
                befores.append(own[0].before[0][1])
                afters.append(own[-1].new)
            if not self._likeness.is_as_pinned(path, pins, ((old, new) for old in befores for new in afters)):
                found.append(path)
        return tuple(sorted(found))

    def overwrites_the_base(self, path: str, pin: Pin) -> bool:
        """Whether the pinned file was put in whole over a change of the base, as `git checkout --ours` does.

        A review or a run saw that text, but not that it takes back the other change.
        """
        if (path, pin) not in self._proposal.overwriting:
            return False
        # Where a commit here made the version that the pin began with, the base is only behind.
        return not (pin.base and any(step.edit.new == pin.base for step in self._by_path.get(path, ())))

    def _steps_of(self, commit: Commit) -> Iterator[Step]:
        proposal, names = self._proposal, self._ownership[commit.oid].owners
        needs_review, spared = self._needs_review(commit, names), self._spared_files(commit, names)
        # A ledger's file that is moved to an archive is no new work.
        archived = {old for path, old, new in commit.changes if not new and layout.session_of(path, proposal.folder)}
        for edit in commit.edits:
            if edit.path not in proposal.work:
                continue
            if not needs_review or edit.path in spared or edit.is_automatic or (edit.new in archived and not edit.old):
                yield Step(edit, names, needs_review=False)
            else:
                typed_by = self._reviews.typed_cover(commit, names, edit.path)
                yield Step(edit, names, needs_review=not typed_by, typed_by=typed_by)

    def _needs_review(self, commit: Commit, names: Owners) -> bool:
        proposal = self._proposal
        if self._spares_nothing:
            return True
        if proposal.config.require_session:
            return bool(names) or not owners.exemption(proposal, commit)
        # A ledger that is in no commit is known only to its clone, whose commit gate passed any but a checkpoint.
        return any(proposal.knows(name) or name in self._unfinished for name in names)

    def _spared_files(self, commit: Commit, names: Owners) -> Collection[str]:
        adopting = self._proposal.adopting
        return adopting.get(commit.oid, ()) if adopting and not names and not self._spares_nothing else ()

    def _paths_in_question(self) -> Iterable[str]:
        if self._proposal.is_one_commit:
            return self._proposal.work_of(self._proposal.commits[-1])
        paths: set[str] = set()
        for edit, _, needs_review, typed_by in self._steps:
            # A rename takes a session's work along, whoever makes it.
            if needs_review or typed_by or any(path in paths for path, _ in edit.before):
                paths.add(edit.path)
        return sorted(paths)

    def _answering(self, names: Owners, path: str) -> list[Ledger]:
        """Return who must have an uncovered file reviewed. In a squash: each open session, and one that pinned it."""
        present = list(filter(None, map(self._proposal.ledger, names)))
        going_on = [ledger for ledger in present if ledger.session.status != "superseded"]
        unfinished = [ledger for ledger in going_on if not ledger.session.claims_completion]
        pinning = [ledger for ledger in going_on if path in (ledger.pins.review or {})]
        return [*unfinished, *pinning[-1:]] or (going_on or present)[-1:]

    def _contributors(self, account: Account) -> Iterator[str]:
        """Yield the sessions that have work in a file, or whose review it rests on."""
        yield from account.reviewers
        for names in account.owners if account.uncovered or account.reviewers else ():
            if len(names) == 1:
                yield names[0]
                continue
            # A squash does not say which of its sessions wrote what. A review there tells whose work it took in.
            for ledger in filter(None, map(self._proposal.ledger, account.reviewers.intersection(names))):
                yield from (name for name in ledger.pins.includes if name in names)

    def _overwriting_the_base(self, path: str, account: Account) -> list[str]:
        """Return the sessions that reviewed this very file, if it overwrites the base for every one of them."""
        now, ledgers = self._proposal.tip[path], filter(None, map(self._proposal.ledger, account.reviewers))
        pins = {one.id: pin for one in ledgers if (pin := (one.pins.review or {}).get(path)) and pin.entry == now}
        return list(pins) if all(self.overwrites_the_base(path, pin) for pin in pins.values()) else []

    def _lacks(self, path: str, pin: Pin) -> bool:
        proposal, now = self._proposal, self._proposal.tip[path]
        if now in (pin.entry, pin.base):
            return now != pin.entry
        # Where the tip has the base's version, the base may have taken in this very change before.
        return bool(now) and now in proposal.base[path] and (path, pin.entry) not in proposal.once_in_base

    def _was_rightly_taken_back(self, name: str, path: str, pin: Pin, later: Collection[PinSet]) -> bool:
        steps = self._by_path.get(path, [])
        was_committed = any(name in step.owners or step.edit.new == pin.entry for step in steps[:-1])
        if was_committed and name not in steps[-1].owners and not steps[-1].needs_review:
            return True
        return any(path in seen and seen[path].entry in (pin.base, self._proposal.tip[path]) for seen in later)


def _ending_in_checkpoints(proposal: Proposal) -> set[str]:
    """Return the sessions whose last commit is a checkpoint. One of only planning documents does not count."""
    last: dict[str, bool] = {}
    for commit in proposal.commits:
        is_clean_merge = len(commit.parents) > 1 and not commit.changes
        if not is_clean_merge and (not commit.edits or proposal.work_of(commit)):
            last.update(dict.fromkeys(commit.message.sessions, commit.message.checkpoint))
    return {name for name, is_checkpoint in last.items() if is_checkpoint}
