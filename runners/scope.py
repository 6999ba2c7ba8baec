"""What a review or a check of the working tree takes in, and the pins that record it.

A review starts at the nearest of the base, a remote branch that the work forked from, and a completed session below it.
Work below that is taken in too, where no review covers it and nobody else will have it reviewed.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property

from ..judge import owners
from ..judge.blocks import Blocks
from ..judge.doors import commit, contents, gather
from ..judge.likeness import Likeness
from ..judge.proposal import ledger_edits
from ..judge.reviews import Reviews
from ..judge.work import Work
from ..ledger import rounds
from ..ledger.pins import Pin, PinSet, short_id
from ..ledger.reader import Ledger
from ..repo import bases, digests, history
from ..repo.commits import Pair, ancestry, parents_outside
from ..repo.declared import Check
from ..repo.message import Message
from ..repo.repository import Repository
from ..repo.snapshot import SUBMODULE, Change, Entry
from ..sessions import branch_point
from ..sessions.paths import Paths
from ..sessions.workspace import Workspace


def tree_of(repo: Repository, paths: Paths, check: Check, head: str | None, edits: Iterable[Change] = ()) -> str:
    """Return a fingerprint of all the work that a check is of, in a commit with these edits."""
    committed = repo.diff(None, head, f":(top,exclude,literal){paths.folder}")
    entries = {path: new for path, _, new in (*committed, *edits) if not paths.is_in_folder(path)}
    work = [path for path in check.among(sorted(entries)) if entries[path] and paths.is_work(path)]
    return rounds.content_of({path: entries[path] for path in work})


class Scope:
    """The work of a session, as the working tree is when this is made."""

    def __init__(self, workspace: Workspace, ledger: Ledger):
        self._workspace, self._repo, self._ledger = workspace, workspace.repo, ledger
        self.edits = workspace.working_copy()
        records = [change for change in self._repo.staged if workspace.paths.is_record(change.path)]
        # Before a first push there is no base, and all of the history is still to be judged.
        self._is_before_first_push = workspace.base.has_remote and not workspace.base.commits
        self._base = [] if self._is_before_first_push else commit.base_commits(workspace, ledger)
        stated = Message(sessions=(ledger.id,))
        self._proposal = gather.uncommitted(workspace, records, stated, self._base, is_one_commit=True)
        *self._history, self._pending = self._proposal.commits
        self._ownership = owners.of(self._proposal)
        self._merge_bases: list[str | None] = [*self._repo.independent(parents_outside(self._proposal.commits))]
        self._merge_bases = self._merge_bases or [None]

    @cached_property
    def changes(self) -> list[Change]:
        """The work to look at, each file with the version that it began with."""
        starts, has_own_work = self._starts
        found = self._above(starts)
        for path in self._loose_ends(starts, has_own_work):
            found[path] = Change(path, self._proposal.base[path][0], self._now(path, self._proposal.tip[path]))
        return [change for _, change in sorted(found.items()) if change.old != change.new]

    @property
    def start(self) -> str | None:
        """The nearest commit that the work builds on."""
        return self._starts[0][0]

    @property
    def commits(self) -> set[str]:
        """The ids of the branch's commits, and of those at which it left the base."""
        return ancestry(self._history, self._pending.parents)

    @cached_property
    def blocks(self) -> Blocks:
        return Blocks(self._proposal, ledger_edits(self._proposal.commits, self._proposal.folder))

    def below(self, check: Check) -> dict[str, str]:
        """Return the rest of the work in the tree that has not landed, as `Run.below` has it."""
        proposal, own = self._proposal, {change.path for change in self.changes}
        changes = self._workspace.paths.work(self._repo.diff(self._merge_bases[0], self._repo.head))
        others = check.among(change.path for change in changes if self._merge_bases[0] and change.path not in own)
        now = {path: short_id(self._now(path, proposal.tip[path])) for path in others if path in proposal.tip}
        return {
            path: short_id(proposal.base[path][0])
            for path in now
            if now[path] not in map(short_id, proposal.base[path])
        }

    def commits_without_owner(self) -> list[str]:
        """Return the marks of the commits that have no owner, and whose work is among what is looked at."""
        loose = [one for one in self._history if one.oid in self._without_owner]
        below = ancestry(self._history, filter(None, self._starts[0])) if loose else set()
        return [one.mark for one in loose if one.oid not in below]

    def pins(self) -> dict[str, Pin]:
        renames = digests.renames(self._repo, self.changes)
        origins = {change.path: renames.get(change.path, change) for change in self.changes}
        forms = self._digests_and_deltas([(origins[change.path].old, change.new) for change in self.changes])
        pins = {}
        for path, old, new in self.changes:
            origin = origins[path]
            digest, delta = forms[origin.old, new]
            in_base = self._proposal.base.get(origin.path, [origin.old]) if self._workspace.base.branches else [None]
            pins[path] = Pin(
                new, old, digest, origin.path if path in renames else None, delta, origin.old not in in_base
            )
        return pins

    def unfinished_sessions(self) -> tuple[str, ...]:
        """Return the other sessions, still open, whose commits changed files of this work."""
        paths = {change.path for change in self.changes}
        commits = (one for one in self._history if any(change.path in paths for change in one.changes))
        names = {name for one in commits for name in self._ownership[one.oid].owners} - {self._ledger.id}
        return tuple(sorted(filter(self._is_unfinished, names)))

    def since(self, pins: PinSet) -> list[Change]:
        """Return each file that is not as a review or a run saw it, from that version on."""
        work = {change.path: change for change in self.changes}
        renames = digests.renames(self._repo, self.changes)

        def unlike(likeness: Likeness) -> list[str]:
            pairs = {path: [(renames.get(path, change).old, change.new)] for path, change in work.items()}
            return [path for path in work if not likeness.is_as_pinned(path, pins, pairs[path])]

        found = {}
        for path in contents.with_likeness(self._repo, unlike):
            found[path] = work[path]._replace(old=pins[path].entry) if path in pins else work[path]
        for path, pin in pins.items():
            if path not in work and pin.base == self._now(path, self._proposal.tip[path]):  # It was taken back.
                found[path] = Change(path, pin.entry, pin.base)
            elif path in work and pin.base != work[path].old:
                # What lies below the reviewed change is another now, and may be part of what is to be reviewed.
                is_unseen = pin.entry == work[path].new or (pin.stacked and path in found)
                if is_unseen:
                    found[path] = work[path]
        return [found[path] for path in sorted(found)]

    def showable(self, changes: Sequence[Change]) -> tuple[list[Change], list[str]]:
        """Return the changes, with the whole change where this clone lacks the pinned version, and those files."""
        objects = self._repo.objects
        lost = [c.path for c in changes if c.old and c.old.mode != SUBMODULE and objects.beginning(c.old.oid) is None]
        began_with = {change.path: change.old for change in self.changes}
        shown = (Change(path, began_with.get(path, new) if path in lost else old, new) for path, old, new in changes)
        return [change for change in shown if change.old != change.new], lost

    def _digests_and_deltas(self, pairs: list[Pair]) -> dict[Pair, tuple[str | None, int | None]]:
        # The review and the checks mostly see the same changes, so what the ledger has already is used again.
        stored = (pin for pins in self._ledger.pins.sets.values() for pin in pins.values())
        known = {(pin.base, pin.entry): (pin.digest, pin.delta) for pin in stored if pin.delta and not pin.source}
        missing = [pair for pair in dict.fromkeys(pairs) if pair not in known]
        deltas = {(old, new): digests.delta(self._repo, old, new) if new else None for old, new in missing}
        texts = {pair for pair, delta in deltas.items() if delta is not None}
        found = zip(missing, digests.digests(self._repo, missing, texts), strict=True)
        return {**known, **{pair: (digest, deltas[pair]) for pair, digest in found}}

    @cached_property
    def _edited(self) -> dict[str, Change]:
        return {change.path: change for change in self.edits}

    def _now(self, path: str, at_head: Entry | None) -> Entry | None:
        return self._edited[path].new if path in self._edited else at_head

    def _is_unfinished(self, name: str) -> bool:
        ledger = self._proposal.ledger(name)
        return bool(ledger and ledger.session.status not in ("completed", "superseded"))

    @cached_property
    def _starts(self) -> tuple[list[str | None], bool]:
        """The commits at which the review starts, nearest first, and whether the session has work above them."""
        others = {*self._on_other_branches, *self._of_completed_sessions}
        starts = self._nearest({*others, *self._on_protected_branches, *self._on_own_branch})
        # A session with no work of its own is there to review what the branch has.
        return (starts, True) if self._above(starts) else (self._nearest(others), False)

    def _nearest(self, chosen: set[str]) -> list[str | None]:
        """Return those of the chosen commits and the merge bases that no other one has. A merge can leave several."""
        commits = [one for one in reversed(self._history) if one.oid in chosen]
        further = ancestry(self._history, (parent for one in commits for parent in one.parents))
        found = [oid for oid in (*(one.oid for one in commits), *self._merge_bases) if oid and oid not in further]
        return [*found] or self._merge_bases

    @cached_property
    def _below_own_work(self) -> set[str]:
        """The commits that have none of the session's work in their history."""
        own = (one for one in self._history if self._ledger.id in self._ownership[one.oid].owners)
        return {one.oid for one in self._history} - self._with_descendants(
            one.oid for one in own if self._proposal.work_of(one)
        )

    def _with_descendants(self, oids: Iterable[str]) -> set[str]:
        found = set(oids)
        for one in self._history:
            if found.intersection(one.parents):
                found.add(one.oid)
        return found

    def _reached_by(self, branches: Iterable[bases.Branch]) -> set[str]:
        """Return the commits below the session's work that these branches have."""
        tips = [branch.commit for branch in branches if branch.commit not in self._base]
        if not tips or not self._below_own_work:
            return set()
        return self._below_own_work - history.unreached(self._repo, self._pending.parents, [*self._base, *tips])

    @cached_property
    def _without_owner(self) -> set[str]:
        loose = (one for one in self._history if not self._ownership[one.oid].owners)
        return {one.oid for one in loose if owners.may_be_taken_in(self._proposal, one)}

    @cached_property
    def _reviewed_though_pushed(self) -> set[str]:
        """Under a policy, the commits that have no owner. Exempt ones too, since a squash would make them its work."""
        config, loose = self._workspace.config, [one for one in self._history if not self._ownership[one.oid].owners]
        exempt = {one.oid for one in loose if config.exempt and owners.exemption(self._proposal, one)}
        return exempt | (self._without_owner if config.has_gates else set())

    @property
    def _own_name(self) -> str:
        return (self._repo.working_branch or "").removeprefix("refs/heads/")

    @cached_property
    def _on_other_branches(self) -> set[str]:
        others = (one for one in bases.own_branches(self._repo) if one.name != self._own_name)
        return self._reached_by(others) - self._reviewed_though_pushed

    @cached_property
    def _on_protected_branches(self) -> set[str]:
        """What a branch such as `release/1` has. It is not base, but a fix on top of it is most likely bound for it."""
        return self._reached_by(bases.matching(self._repo, self._workspace.config.protected))

    @cached_property
    def _on_own_branch(self) -> set[str]:
        """What was there before the session: on its remote branch, or before a first push, where it began."""
        if self._is_before_first_push:
            return self._below_own_work.intersection([branch_point.base_commit(self._workspace, self._ledger)])
        found = self._reached_by(one for one in bases.own_branches(self._repo) if one.name == self._own_name)
        return found - self._with_descendants(self._reviewed_though_pushed)

    @cached_property
    def _of_completed_sessions(self) -> set[str]:
        """The commits of other sessions that are completed, checkpoints aside."""
        every = {**self._proposal.removed, **self._proposal.sessions}
        completed = {name for name, facts in every.items() if facts.ledger.session.claims_completion}
        found = set()
        for one in self._history:
            names = set(self._ownership[one.oid].owners) - {self._ledger.id}
            if names and names <= completed and one.oid in self._below_own_work and not one.message.checkpoint:
                found.add(one.oid)
        return found

    def _above(self, starts: list[str | None]) -> dict[str, Change]:
        """Return the work files that differ from every start, each from the start that changed it."""
        repo, paths = self._repo, self._workspace.paths
        diffs = {start: {one.path: one for one in paths.work(repo.diff(start, repo.head))} for start in starts}
        at_head = {path: one.old for path, one in self._edited.items()}
        at_head |= {path: one.new for diff in diffs.values() for path, one in diff.items()}
        # Of several starts, one that has only an older base's version of a file has no say in it.
        below = {
            start: self._changed_below(start) for start in starts if len(starts) > 1 and start not in self._merge_bases
        }
        found = {}
        for path, entry in at_head.items():
            having = [start for start in starts if start not in below or path in below[start]] or starts[::-1]
            versions = [diffs[start][path].old if path in diffs[start] else entry for start in having]
            if self._now(path, entry) not in versions:
                found[path] = Change(path, versions[0], self._now(path, entry))
        return found

    def _changed_below(self, start: str | None) -> set[str]:
        below = ancestry(self._history, filter(None, [start]))
        return {edit.path for one in self._history if one.oid in below for edit in one.edits} & self._proposal.work

    def _loose_ends(self, starts: list[str | None], has_own_work: bool) -> set[str]:
        """Return the files that are uncovered at the starts, and that no open session will answer for.

        What came so from another branch is left to that branch, unless its session was ended on this one.
        """
        proposal, ownership = self._proposal, self._ownership
        versions = [
            (path, self._repo.tree(start).entry(path)) for start in starts for path in self._changed_below(start)
        ]
        if not versions:
            return set()
        reviews = Reviews(proposal, ledger_edits(proposal.commits, proposal.folder), leave_out=self._ledger.id)
        accounts = contents.with_likeness(
            self._repo, lambda like: Work(proposal, ownership, reviews, like).accounts(versions)
        )
        foreign = self._on_other_branches | self._on_protected_branches if has_own_work else set()
        own = [one for one in proposal.commits if one.oid not in foreign]
        ours = {ownership[one.oid].owners for one in own if proposal.work_of(one)}
        ours |= {(name,) for one in own for name in ownership[one.oid].ledgers}
        return {
            path
            for (path, _), account in accounts.items()
            for names in account.uncovered
            if names in ours and not any(map(self._is_unfinished, names))
        }
