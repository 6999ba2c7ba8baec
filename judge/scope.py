"""What a review or a check of the working tree takes in, and the pins that record it.

A review's base is the nearest of a protected branch, a remote branch that the work forked from, and a completed session
below it. Work below that base is taken in too where no review covers it and nobody else will have it reviewed.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property

from ..ledger import rounds
from ..ledger.pins import Pin, PinSet, short_id
from ..ledger.reader import Ledger
from ..repo import content, digests, edits, history, upstream
from ..repo.declared import Check
from ..repo.digests import Pair
from ..repo.message import Message
from ..repo.repository import Repository
from ..repo.snapshot import SUBMODULE, Change, Entry, Patched, Tree
from ..sessions import branch_point
from ..sessions.paths import Paths
from ..sessions.workspace import Workspace
from . import commit
from .blocks import Blocks
from .gating import Gating, Owners
from .ledgers import Ledgers
from .likeness import Likeness
from .proposal import Uncommitted
from .work import Work


def working_copy(workspace: Workspace) -> list[Change]:
    """Return how the work on disk differs from HEAD, untracked files included."""
    with edits.looking_once(workspace.repo):
        untracked = [path for path in content.untracked(workspace.repo) if workspace.paths.is_work(path)]
        return workspace.paths.work(content.working_changes(workspace.repo, untracked))


def tree_of(repo: Repository, paths: Paths, check: Check, head: str | None, edits: Iterable[Change] = ()) -> str:
    """Return a fingerprint of all the work that a check is of, in a commit with these edits."""
    committed = repo.diff(None, head, f":(top,exclude,literal){paths.folder}")
    entries = {path: new for path, _, new in (*committed, *edits) if not path.startswith(f"{paths.folder}/")}
    work = [path for path in check.among(sorted(entries)) if entries[path] and paths.is_work(path)]
    return rounds.content_of({path: entries[path] for path in work})


class Scope:
    def __init__(self, workspace: Workspace, ledger: Ledger):
        self._workspace, self._repo, self._ledger = workspace, workspace.repo, ledger
        records = [change for change in self._repo.staged if workspace.paths.is_record(change.path)]
        stated = Message(sessions=(ledger.id,))
        # Before a first push there is no base, and all of the history is still to be judged.
        self._is_before_first_push = workspace.upstream.has_remote and not workspace.upstream.landing
        if self._is_before_first_push:
            self._proposal = Uncommitted(workspace, records, stated, tuple, only_pending=False)
        else:
            self._proposal = commit.propose(workspace, records, stated, ledger, only_pending=False)
        self._ledgers = Ledgers(self._proposal)
        self._gating = Gating(self._proposal, self._ledgers)

    def changes(self, edits: Sequence[Change]) -> list[Change]:
        """The work to look at, each file with the version that it began with. `edits` are the changes to HEAD."""
        tip = Patched(self._repo.tree(self._repo.head), edits)
        floors, own = self._floors_and_own_work(tip, edits)
        found = own or self._above(floors, tip, edits)
        for path in self._loose_ends(floors, has_own_work=bool(own)):
            found[path] = Change(path, self._proposal.forks[0].entry(path), tip.entry(path))
        return [change for _, change in sorted(found.items()) if change.old != change.new]

    def below(self, check: Check, edits: Sequence[Change]) -> dict[str, str]:
        """Return the rest of the work in the tree that has not landed, as `Run.below` has it."""
        fork, tip = self._proposal.forks[0], Patched(self._repo.tree(self._repo.head), edits)
        changes = self._workspace.paths.work(self._repo.diff(fork.commit, self._repo.head)) if fork.commit else []
        own = {change.path for change in self.changes(edits)} if changes else set()
        others = check.among(change.path for change in changes if change.path not in own)
        unlanded = (
            path for path in others if short_id(tip.entry(path)) not in map(short_id, self._proposal.in_base(path))
        )
        return {path: short_id(fork.entry(path)) for path in unlanded}

    @cached_property
    def blocks(self) -> Blocks:
        return Blocks(self._proposal, self._ledgers)

    @cached_property
    def commits(self) -> set[str]:
        """The ids of the branch's commits, and of those at which it left the base."""
        return history.ancestry(self._proposal.history, self._proposal.pending.parents)

    def base_commit(self, edits: Sequence[Change]) -> str | None:
        """The nearest commit that the work builds on."""
        return self._floors_and_own_work(Patched(self._repo.tree(self._repo.head), edits), edits)[0][0].commit

    def commits_without_session(self) -> list[str]:
        """The marks of those whose work is among what is looked at."""
        commits = list(filter(self._gating.is_for_the_taking, self._proposal.history))
        if not commits:
            return []
        edits = working_copy(self._workspace)
        floors = self._floors_and_own_work(Patched(self._repo.tree(self._repo.head), edits), edits)[0]
        below = history.ancestry(self._proposal.history, filter(None, (floor.commit for floor in floors)))
        return [c.mark for c in commits if c.oid not in below]

    def _floors_and_own_work(self, tip: Patched, edits: Sequence[Change]) -> tuple[list[Tree], dict[str, Change]]:
        below = [*self._on_other_branches, *self._on_targets, *self._on_own_branch, *self._completed_sessions]
        floors = self._floors(below)
        if own := self._above(floors, tip, edits):
            return floors, own
        # A session with no work of its own is there to review what the branch has.
        return self._floors([*self._on_other_branches, *self._completed_sessions]), {}

    def pins(self, changes: Sequence[Change]) -> dict[str, Pin]:
        renames = digests.renames(self._repo, changes)
        origins = {change.path: renames.get(change.path, change) for change in changes}
        forms = self._digests_and_deltas([(origins[change.path].old, change.new) for change in changes])
        pins = {}
        for path, old, new in changes:
            origin = origins[path]
            digest, delta = forms[origin.old, new]
            source = origin.path if path in renames else None
            pins[path] = Pin(new, old, digest, source, delta, self._is_stacked(origin.path, origin.old))
        return pins

    def _digests_and_deltas(self, pairs: list[Pair]) -> dict[Pair, tuple[str | None, int | None]]:
        """The review and the checks mostly see the same changes, so what the ledger has already is used again."""
        stored = (pin for pins in self._ledger.pins.sets.values() for pin in pins.values())
        known = {(pin.base, pin.entry): (pin.digest, pin.delta) for pin in stored if pin.delta and not pin.source}
        missing = [pair for pair in dict.fromkeys(pairs) if pair not in known]
        deltas = {(old, new): digests.delta(self._repo, old, new) if new else None for old, new in missing}
        texts = {pair for pair, delta in deltas.items() if delta is not None}
        found = zip(missing, digests.digests(self._repo, missing, texts), strict=True)
        return {**known, **{pair: (digest, deltas[pair]) for pair, digest in found}}

    def unfinished_sessions_in(self, changes: Iterable[Change]) -> tuple[str, ...]:
        """Other sessions, still open, whose commits changed these files."""
        paths = {change.path for change in changes}
        commits = (c for c in self._proposal.history if any(change.path in paths for change in c.changes))
        names = {name for c in commits for name in self._gating.owners(c)} - {self._ledger.id}
        return tuple(sorted(name for name in names if self._is_unfinished(name)))

    def since(self, pins: PinSet, edits: Sequence[Change]) -> list[Change]:
        """Each file that is not as a review or a run saw it, from that version on. With no pins, all of the work."""
        tip = Patched(self._repo.tree(self._repo.head), edits)
        work = {change.path: change for change in self.changes(edits)}
        renames = digests.renames(self._repo, list(work.values()))
        readings = {path: [(renames.get(path, change).old, change.new)] for path, change in work.items()}
        found = {}
        for path in Likeness(self._repo).unlike(pins, readings):
            found[path] = work[path]._replace(old=pins[path].entry) if path in pins else work[path]
        for path, pin in pins.items():
            if path not in work and pin.base == tip.entry(path):  # It was taken back.
                found[path] = Change(path, pin.entry, pin.base)
            elif path in work and pin.base != work[path].old:
                # What lies below the reviewed change is another now, and may be part of what is to be reviewed.
                is_unseen = pin.entry == work[path].new or (pin.stacked and path in found)
                if is_unseen:
                    found[path] = work[path]
        return [found[path] for path in sorted(found)]

    def showable(self, changes: Sequence[Change], edits: Sequence[Change]) -> tuple[list[Change], list[str]]:
        """With the whole of its change for each file whose pinned version this clone lacks; and those files."""
        objects = self._repo.objects
        lost = [c.path for c in changes if c.old and c.old.mode != SUBMODULE and objects.beginning(c.old.oid) is None]
        began_with = {change.path: change.old for change in self.changes(edits)} if lost else {}
        shown = (Change(path, began_with.get(path, new) if path in lost else old, new) for path, old, new in changes)
        return [change for change in shown if change.old != change.new], lost

    def _is_stacked(self, path: str, began_with: Entry | None) -> bool:
        """Whether no protected branch has the version that the work began with."""
        return began_with not in (self._proposal.in_base(path) if self._workspace.upstream.tips else [None])

    def _is_unfinished(self, name: str) -> bool:
        ledger = self._ledgers.present(name)
        return bool(ledger and ledger.session.status not in ("completed", "superseded"))

    @cached_property
    def _below_own_work(self) -> set[str]:
        """The commits that have none of the session's work in their history."""
        commits, paths = self._proposal.history, self._workspace.paths
        own = {c.oid for c in commits if self._ledger.id in self._gating.owners(c) and paths.work(c.changes)}
        return {c.oid for c in commits} - self._with_descendants(own)

    def _with_descendants(self, oids: set[str]) -> set[str]:
        found = set(oids)
        for c in self._proposal.history:
            if found.intersection(c.parents):
                found.add(c.oid)
        return found

    def _on_remote(self, is_own_branch: bool) -> set[str]:
        name = (self._repo.working_branch or "").removeprefix("refs/heads/")
        pushed = upstream.own_branches(self._repo)
        return self._reached_by([branch.commit for branch in pushed if (branch.name == name) == is_own_branch])

    @cached_property
    def _on_targets(self) -> set[str]:
        """What a branch such as `release/1` has. It is not base, but a fix on top of it is most likely bound for it."""
        matching = upstream.matching(self._repo, self._workspace.config.protected)
        return self._reached_by([branch.commit for branch in matching if branch.commit not in self._proposal.base])

    def _reached_by(self, tips: list[str]) -> set[str]:
        if not tips or not self._below_own_work:
            return set()
        known = [*self._proposal.base, *tips]
        return self._below_own_work - history.unreached(self._repo, self._proposal.pending.parents, known)

    @cached_property
    def _on_other_branches(self) -> set[str]:
        return self._on_remote(is_own_branch=False) - self._reviewed_though_pushed

    @cached_property
    def _reviewed_though_pushed(self) -> set[str]:
        """Under a policy, pushing one's own commits does not get them out of the review.

        With `require_session` nobody's are left out, since the gates refuse this branch for them.
        Exempt commits are looked at too, since a squash would make them part of the session's.
        """
        config, commits = self._workspace.config, self._proposal.history
        exempt = {c.oid for c in commits if config.exempt and self._gating.exemption(c)}
        loose = filter(self._gating.is_for_the_taking, commits if config.has_gates else ())
        return exempt | {c.oid for c in loose if config.require_session or c.author == self._repo.own_email}

    @cached_property
    def _on_own_branch(self) -> set[str]:
        """What was there before the session: on its remote branch, or before a first push, where it began."""
        if self._is_before_first_push:
            return self._below_own_work.intersection([branch_point.base_commit(self._workspace, self._ledger)])
        return self._on_remote(is_own_branch=True) - self._with_descendants(self._reviewed_though_pushed)

    @cached_property
    def _completed_sessions(self) -> set[str]:
        """The commits of other sessions that are completed, checkpoints aside."""
        found = set()
        for c in self._proposal.history:
            names = [name for name in self._gating.owners(c) if name != self._ledger.id]
            if names and c.oid in self._below_own_work and not c.message.checkpoint:
                ledgers = [self._ledgers.find(name) for name in names]
                if all(known and known.ledger.session.claims_completion for known in ledgers):
                    found.add(c.oid)
        return found

    def _floors(self, candidates: Iterable[str]) -> list[Tree]:
        """The nearest of the candidates and the protected forks. After a merge there may be several."""
        chosen = set(candidates)
        commits = [c for c in reversed(self._proposal.history) if c.oid in chosen]
        further = history.ancestry(self._proposal.history, (parent for c in commits for parent in c.parents))
        nearest = [self._repo.tree(c.oid) for c in commits if c.oid not in further]
        forks = [fork for fork in self._proposal.forks if fork.commit and fork.commit not in further]
        return [*nearest, *forks] or self._proposal.forks

    def _above(self, floors: list[Tree], tip: Patched, edits: Sequence[Change]) -> dict[str, Change]:
        """The work files that differ from every floor, each from the floor that changed it.

        Of several floors, one that has only an older base's version of a file has no say in it.
        """
        diffs = (self._workspace.paths.work(self._repo.diff(floor.commit, self._repo.head)) for floor in floors)
        forks, found = {fork.commit for fork in self._proposal.forks}, {}
        for path in {change.path for changes in (*diffs, edits) for change in changes}:
            having = (
                one for one in floors if len(floors) == 1 or one.commit in forks or path in self._changed_below(one)
            )
            versions = [floor.entry(path) for floor in list(having) or floors[::-1]]
            if tip.entry(path) not in versions:
                found[path] = Change(path, versions[0], tip.entry(path))
        return found

    def _changed_below(self, floor: Tree) -> set[str]:
        if floor.commit not in self._paths_below:
            below = history.ancestry(self._proposal.history, filter(None, [floor.commit]))
            commits = [c for c in self._proposal.history if c.oid in below]
            changed = [*(e.path for c in commits for e in c.edits), *(one.path for c in commits for one in c.changes)]
            self._paths_below[floor.commit] = set(filter(self._workspace.paths.is_work, changed))
        return self._paths_below[floor.commit]

    @cached_property
    def _paths_below(self) -> dict[str | None, set[str]]:
        return {}

    def _loose_ends(self, floors: list[Tree], has_own_work: bool) -> set[str]:
        """Files that the floors have uncovered, and that no open session will answer for.

        What came so from another branch is left to that branch, unless its session was ended on this one.
        """
        versions = [(path, floor.entry(path)) for floor in floors for path in self._changed_below(floor)]
        work = Work(self._proposal, self._gating, self._ledgers, without_review_of=self._ledger.id)
        foreign = self._on_other_branches | self._on_targets if has_own_work else set()
        own_commits = [c for c in self._proposal.commits if c.oid not in foreign]
        ours: set[Owners] = {self._gating.owners(c) for c in own_commits if self._workspace.paths.work(c.changes)}
        ours |= {(name,) for c in own_commits for name in self._gating.touched(c)}
        return {
            path
            for (path, _), account in work.accounts(versions).items()
            for owners in account.uncovered
            if owners in ours and not any(map(self._is_unfinished, owners))
        }
