"""The work that gated commits leave at the tip, and the session that answers for each file of it."""

from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from ..ledger.pins import Pin, PinSet
from ..ledger.reader import Ledger
from ..repo import content, digests, search
from ..repo.digests import Pair
from ..repo.history import Commit, Edit, Version
from ..repo.snapshot import Entry, Tree
from . import coverage
from .coverage import Account, Step
from .gating import Gating, Owners
from .ledgers import Ledgers
from .likeness import Likeness
from .proposal import Proposal
from .reviews import Reviews


class Shares(NamedTuple):
    work: dict[str, set[str]]  # by session, the files that it answers for
    stale: dict[str, set[str]]  # those of them that no review covers
    loose: dict[Owners, set[str]]  # uncovered files for which no ledger answers


class Work:
    def __init__(self, proposal: Proposal, gating: Gating, ledgers: Ledgers, without_review_of: str | None = None):
        self._proposal, self._gating, self._ledgers = proposal, gating, ledgers
        self._without = without_review_of

    @cached_property
    def shares(self) -> Shares:
        proposal, shares = self._proposal, Shares({}, {}, {})
        at_tip = [(path, proposal.files.entry(path)) for path in self._paths_in_question()]
        changed = [(path, entry) for path, entry in at_tip if entry not in proposal.in_base(path)]
        for (path, entry), account in self.accounts(changed).items():
            if account.uncovered and any(tree.entry(path) == entry for tree in self._base_ahead):
                continue  # As when a release squashes a protected branch into another.
            for name in self._contributors(account):
                shares.work.setdefault(name, set()).add(path)
            for name in self._overwriting_upstream(path, account):
                shares.stale.setdefault(name, set()).add(path)
            for owners in account.uncovered:
                answering = self.answering(owners, path)
                for ledger in answering:
                    shares.work.setdefault(ledger.id, set()).add(path)
                    shares.stale.setdefault(ledger.id, set()).add(path)
                if not answering:
                    shares.loose.setdefault(owners, set()).add(path)
        return shares

    @cached_property
    def _base_ahead(self) -> list[Tree]:
        """The protected branches that have gone on from where the tip forked."""
        repo, forks = self._proposal.repo, [fork.commit for fork in self._proposal.forks if fork.commit]
        others = (tip for tip in self._proposal.base if tip not in forks)
        return [repo.tree(tip) for tip in others if forks and all(repo.contains(tip, fork) for fork in forks)]

    def accounts(self, versions: list[Version]) -> dict[Version, Account]:
        return coverage.accounts(self._proposal, self.steps, self._reviews.pinned(), versions) if versions else {}

    @cached_property
    def steps(self) -> list[Step]:
        steps = [step for commit in self._proposal.commits for step in self._steps_of(commit, commit.edits)]
        return [*steps, *self._dropped_by_merges(steps)]

    def answering(self, owners: Owners, path: str) -> list[Ledger]:
        """Who must have an uncovered file reviewed. In a squash: any unfinished session, and one that pinned it."""
        present = list(filter(None, map(self._ledgers.present, owners)))
        going_on = [ledger for ledger in present if ledger.session.status != "superseded"]
        unfinished = [ledger for ledger in going_on if not ledger.session.claims_completion]
        pinning = [ledger for ledger in going_on if path in (ledger.pins.review or {})]
        return [*unfinished, *pinning[-1:]] or (going_on or present)[-1:]

    def lacking(self, name: str, pins: PinSet, later: Collection[PinSet]) -> tuple[str, ...]:
        """Return the files whose pinned change the tip lacks: it was taken back, or never committed.

        `later` is what later sessions saw. What one of them took back was seen by that one.
        """
        found = (path for path, pin in pins.items() if self._lacks(path, pin) and self._proposal.paths.is_work(path))
        return tuple(path for path in found if not self._was_rightly_taken_back(name, path, pins[path], later))

    def _lacks(self, path: str, pin: Pin) -> bool:
        proposal, now = self._proposal, self._proposal.files.entry(path)
        if now in (pin.entry, pin.base):
            return now != pin.entry
        if not now or now not in proposal.in_base(path):
            return False
        # The base has changed the file since, perhaps after it took in this very change.
        forks = (fork.commit for fork in proposal.forks if fork.commit)
        return not any(pin.entry and search.once_had(proposal.repo, fork, path, pin.entry.oid) for fork in forks)

    def _was_rightly_taken_back(self, name: str, path: str, pin: Pin, later: Collection[PinSet]) -> bool:
        steps = self._steps_by_path.get(path, [])
        was_committed = any(name in step.owners or step.edit.new == pin.entry for step in steps[:-1])
        if was_committed and name not in steps[-1].owners and not steps[-1].needs_review:
            return True
        return any(path in seen and seen[path].entry in (pin.base, self._proposal.files.entry(path)) for seen in later)

    def unlike(self, name: str, pins: PinSet, paths: Iterable[str]) -> list[str]:
        """The files that a session has left other than a run or a waiver of its own saw them."""
        return Likeness(self._proposal.repo).unlike(pins, {path: self._readings(name, path, pins) for path in paths})

    def _readings(self, name: str, path: str, pins: PinSet) -> list[Pair]:
        """A session's change to a file: from the base or where it took over, to the tip or where it left off."""
        source = pins[path].source if path in pins else None
        befores = list(self._proposal.in_base(source or path))
        afters = [self._proposal.files.entry(path)]
        if own := [step.edit for step in self._steps_by_path.get(path, ()) if name in step.owners]:
            befores.append(own[0].before[0][1])
            afters.append(own[-1].new)
        return [(before, after) for before in befores for after in afters]

    @cached_property
    def _steps_by_path(self) -> dict[str, list[Step]]:
        found: dict[str, list[Step]] = {}
        for step in self.steps:
            if not step.edit.is_automatic:
                found.setdefault(step.edit.path, []).append(step)
        return found

    def _paths_in_question(self) -> Iterable[str]:
        proposal = self._proposal
        if proposal.pending and proposal.only_pending:
            return [change.path for change in proposal.paths.work(proposal.pending.changes)]
        paths: set[str] = set()
        for edit, _, needs_review, typed_by in self.steps:
            # A rename takes a session's work along, whoever makes it.
            if needs_review or typed_by or any(path in paths for path, _ in edit.before):
                paths.add(edit.path)
        return sorted(paths)

    def overwrites_upstream(self, path: str, pin: Pin) -> bool:
        """Whether the pinned file was put in whole over a change of upstream's, as `git checkout --ours` does.

        A review or a run saw that text, but not that it takes back the other change.
        """
        proposal, repo = self._proposal, self._proposal.repo
        ours = proposal.files.entry(path)
        if pin.stacked or not ours or ours != pin.entry or {pin.base, ours}.intersection(proposal.in_base(path)):
            return False
        if pin.base and any(step.edit.new == pin.base for step in self._steps_by_path.get(path, ())):
            return False  # The base is behind the one that the pin had.

        def loses(theirs: Entry | None) -> bool:
            is_kept = digests.is_part(repo, pin.base, theirs, ours)
            return not is_kept or bool(pin.base and theirs and content.loses_merged_lines(repo, pin.base, ours, theirs))

        return any(
            loses(fork.entry(path)) and (not pin.base or search.once_had(repo, fork.commit, path, pin.base.oid))
            for fork in proposal.forks
            if fork.commit
        )

    def _overwriting_upstream(self, path: str, account: Account) -> list[str]:
        """The sessions that reviewed this very file, if it overwrites upstream for every one of them."""
        now, ledgers = self._proposal.files.entry(path), filter(None, map(self._ledgers.present, account.reviewers))
        pins = {one.id: pin for one in ledgers if (pin := (one.pins.review or {}).get(path)) and pin.entry == now}
        return list(pins) if all(self.overwrites_upstream(path, pin) for pin in pins.values()) else []

    def _contributors(self, account: Account) -> Iterator[str]:
        """The sessions that have work in a file, or whose review it rests on.

        A squash does not say which of its sessions wrote what. A review there tells whose work it took in.
        """
        yield from account.reviewers
        for owners in account.authors if account.uncovered or account.reviewers else ():
            if len(owners) == 1:
                yield owners[0]
                continue
            for ledger in filter(None, map(self._ledgers.present, account.reviewers.intersection(owners))):
                yield from (name for name in ledger.pins.includes if name in owners)

    @cached_property
    def _reviews(self) -> Reviews:
        gating = self._gating
        names = [name for c in self._proposal.commits for name in (*gating.owners(c), *gating.touched(c))]
        if gating.local_session:
            names.append(gating.local_session.id)
        return Reviews(self._proposal, self._ledgers, [name for name in dict.fromkeys(names) if name != self._without])

    def _steps_of(self, commit: Commit, edits: Iterable[Edit]) -> Iterator[Step]:
        proposal, owners = self._proposal, self._gating.owners(commit)
        if proposal.config.require_session:
            is_upstreams = bool(self._gating.exemption(commit))
        else:
            is_upstreams = all(map(self._was_judged_elsewhere, owners))
        # A ledger's file that is moved to an archive is no new work.
        archived = {old for path, old, new in commit.changes if not new and proposal.paths.session_of(path)}
        for edit in edits:
            if not proposal.paths.is_work(edit.path):
                continue
            is_spared = is_upstreams or (
                proposal.config.require_session and self._gating.spares_file(commit, edit.path)
            )
            if is_spared or edit.is_automatic or (edit.new in archived and not edit.old):
                yield Step(edit, owners, needs_review=False)
            else:
                typed_by = self._reviews.typed_cover(commit, owners, edit.path)
                yield Step(edit, owners, needs_review=not typed_by, typed_by=typed_by)

    def _was_judged_elsewhere(self, name: str) -> bool:
        """A ledger that is in no commit is known only to its clone, whose commit gate passed any but a checkpoint."""
        return not self._ledgers.find(name) and name not in self._ending_in_checkpoints

    @cached_property
    def _ending_in_checkpoints(self) -> set[str]:
        """Sessions whose last commit is one. A commit of only planning documents passes anyway, and says nothing."""
        last: dict[str, bool] = {}
        for commit in self._proposal.commits:
            if not commit.edits or self._proposal.paths.work(commit.changes):
                is_clean_merge = len(commit.parents) > 1 and not commit.changes
                last.update(dict.fromkeys(() if is_clean_merge else commit.message.sessions, commit.message.checkpoint))
        return {name for name, is_checkpoint in last.items() if is_checkpoint}

    def _dropped_by_merges(self, steps: list[Step]) -> Iterator[Step]:
        """A merge that takes one side's file whole drops the other's change, with no trace in its own diff."""
        proposal, repo = self._proposal, self._proposal.repo
        merges = [commit for commit in reversed(proposal.history) if len(commit.parents) > 1]
        if not merges:
            return
        made = {(step.edit.path, step.edit.new) for step in steps}
        for path, old, new in proposal.paths.work(repo.diff(proposal.forks[0].commit, proposal.head)):
            if (path, new) in made or new in proposal.in_base(path):
                continue
            for merge in merges:
                sides = {repo.tree(parent).entry(path) for parent in merge.parents}
                if len(sides) > 1 and repo.tree(merge.oid).entry(path) == new:
                    yield from self._steps_of(merge, [Edit(path, new, ((path, old),))])
                    break
