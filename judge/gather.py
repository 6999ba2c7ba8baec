"""The facts of a change, gathered once for the rules."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from ..ledger import reader, session
from ..ledger.pins import Pins, PinSet, saw_the_same, short_id
from ..ledger.reader import Ledger
from ..repo.history import Commit
from ..repo.snapshot import Entry, Layered, Snapshot
from ..rules import facts
from ..rules.facts import ChangeFacts, Coverage, Landed, LooseWork, Secret, SessionFacts
from ..sessions import liveness
from . import records
from .gating import Gating, Owners
from .ledgers import Ledgers
from .proposal import Proposal

if TYPE_CHECKING:
    from .blocks import Blocks
    from .work import Work


class _Timeline(NamedTuple):
    """Where a session's commits stand among those that are judged."""

    working: list[int]
    checkpoints: list[int]
    changing_ledger: list[int]
    own: list[int]


class Gatherer:
    def __init__(self, proposal: Proposal, assumed: Iterable[Ledger] = ()):
        self.proposal = proposal
        self.ledgers = Ledgers(proposal, assumed)
        self.gating = Gating(proposal, self.ledgers)

    def facts(self) -> ChangeFacts:
        names = [*self._timelines, *(self._work.shares.work if not self.proposal.only_pending else ())]
        ledgers = {name: ledger for name in dict.fromkeys(names) if (ledger := self._judged_ledger(name))}
        secrets: dict[str | None, list[Secret]] = {}
        for secret in records.added_secrets(self.proposal):
            name = self.proposal.paths.session_of(secret.path)
            secrets.setdefault(name if name in ledgers else None, []).append(secret)
        return ChangeFacts(
            self.proposal.config,
            tuple(self._of_session(ledger, secrets.get(name, [])) for name, ledger in ledgers.items()),
            tuple(self._loose_work()),
            tuple(secrets.get(None, ())),
            tuple(self._unseen_sessions()),
        )

    @cached_property
    def _work(self) -> "Work":
        from .work import Work

        return Work(self.proposal, self.gating, self.ledgers)

    @cached_property
    def _blocks(self) -> "Blocks":
        from .blocks import Blocks

        return Blocks(self.proposal, self.ledgers)

    @cached_property
    def _uncovered(self) -> set[str]:
        shares = self._work.shares
        return set().union(*shares.stale.values(), *shares.loose.values())

    @cached_property
    def _work_of(self) -> dict[str, list[str]]:
        """The work files that each judged commit changes."""
        return {c.oid: [change.path for change in self.proposal.paths.work(c.changes)] for c in self.proposal.judged}

    @cached_property
    def _timelines(self) -> dict[str, _Timeline]:
        found: dict[str, _Timeline] = defaultdict(lambda: _Timeline([], [], [], []))
        for position, commit in enumerate(self.proposal.judged):
            for name in self.gating.owners(commit):
                timeline = found[name]
                timeline.own.append(position)
                if self._work_of[commit.oid]:
                    timeline.working.append(position)
                if commit.message.checkpoint:
                    timeline.checkpoints.append(position)
            for name in self.gating.touched(commit):
                found[name].changing_ledger.append(position)
        return dict(found)

    @cached_property
    def _last_empty_checkpoint(self) -> int:
        """An empty checkpoint is put on top to say that all below it is unfinished, whoever's that is."""
        judged = enumerate(self.proposal.judged)
        return max((at for at, commit in judged if commit.message.checkpoint and not commit.edits), default=-1)

    def _judged_ledger(self, name: str) -> Ledger | None:
        """A ledger that a commit without work removes need not be looked for."""
        timeline = self._timelines.get(name)
        if timeline and timeline.changing_ledger and not timeline.working and not self.ledgers.at_tip(name):
            return None
        return self.ledgers.present(name)

    def _of_session(self, ledger: Ledger, secrets: list[Secret]) -> SessionFacts:
        proposal, name = self.proposal, ledger.id
        working, checkpoints, changing, own = self._timelines.get(name, _Timeline([], [], [], []))
        claims_completion = ledger.session.claims_completion
        last_commit = proposal.judged[max([*working, *changing], default=-1)]
        known = self._with_coverage(
            SessionFacts(
                ledger,
                proposal.config,
                written_evidence=self._has_written_evidence(ledger, last_commit),
                secrets=tuple(secrets),
                rewritten_lessons=records.rewritten_lessons(proposal, self.gating, self.ledgers, name),
                has_new_work=self._any_is_new(working),
                changes_ledger=bool(changing),
                newly_changes_ledger=self._any_is_new(changing),
                landed=self._landed(name) if claims_completion else None,
            )
        )
        last_checkpoint = max([*checkpoints, self._last_empty_checkpoint, self._last_checkpoint_taking_back(known)])
        known = known._replace(
            ends_in_checkpoint=bool(working) and last_checkpoint >= working[-1],
            changes_ledger_since_checkpoint=bool(changing) and changing[-1] >= last_checkpoint,
        )
        return self._with_plan(known, [proposal.judged[at] for at in sorted({*own, *changing})] or proposal.judged[-1:])

    def _last_checkpoint_taking_back(self, known: SessionFacts) -> int:
        """Another session may have removed some of this one's work, and not have been reviewed yet."""
        lacking = {path for seen in (known.review, *known.runs.values()) for path in seen.left_out}
        judged = enumerate(self.proposal.judged if lacking else ())
        checkpoints = ((at, commit.oid) for at, commit in judged if commit.message.checkpoint)
        return max((at for at, oid in checkpoints if lacking.intersection(self._work_of[oid])), default=-1)

    def _any_is_new(self, positions: list[int]) -> bool:
        return any(self.proposal.is_new(self.proposal.judged[at]) for at in reversed(positions))

    def _with_coverage(self, known: SessionFacts) -> SessionFacts:
        ledger, pins = known.ledger, known.ledger.pins
        work, stale = self._share(known)
        left_out = self._left_out(ledger, pins.review or {}) if work else ()
        has_history = work and not self._is_plain_commit
        covered = set(work).difference(stale) if pins.review is not None else set()
        unstaged = (*self._waiting_to_be_added(left_out), *self._as_seen_on_disk(pins.review or {}, stale))
        return known._replace(
            work=work,
            review=Coverage(stale, left_out, unstaged),
            lost_blocks=tuple(self._blocks.lost(ledger, set(work), self._uncovered)) if has_history else (),
            waiver=None if pins.waiver is None else Coverage(self._unlike(ledger.id, pins.waiver, work)),
            runs={gate: self._of_run(ledger, gate, work, covered) for gate in pins.runs},
        )

    def _share(self, known: SessionFacts) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """The files that a session answers for, and those of them that no review covers."""
        name = known.ledger.id
        if self._is_plain_commit:
            return tuple(sorted(self._work_of[""])) if known.has_new_work and self._pending_is_reviewed else (), ()
        shares = self._work.shares
        return tuple(sorted(shares.work.get(name, ()))), tuple(sorted(shares.stale.get(name, ())))

    @cached_property
    def _is_plain_commit(self) -> bool:
        """Whether the commit gate can answer without reading history, as it can for nearly every commit that passes."""
        proposal, pending = self.proposal, self.proposal.pending
        if not (pending and proposal.only_pending):
            return False
        owners = self.gating.owners(pending) if self._work_of[pending.oid] else None
        if not owners:
            return owners is None or not proposal.config.require_session
        changed = filter(None, map(self.ledgers.at_tip, self.gating.touched(pending)))
        if pending.message.checkpoint and proposal.config.checkpoints != "never":
            return not any(reader.read_session(location).claims_completion for location in changed)
        return self._pending_is_reviewed

    @cached_property
    def _pending_is_reviewed(self) -> bool:
        """Whether the commit's one session has a `ship` that saw each of its files just as it is."""
        assert self.proposal.pending
        owners = self.gating.owners(self.proposal.pending)
        ledger = self.ledgers.present(owners[0]) if len(owners) == 1 else None
        if not ledger or ledger.session.choice(session.VERDICT) != "ship":
            return False
        pins = ((path, (ledger.pins.review or {}).get(path)) for path in self._work_of[""])
        return all(pin and not pin.stacked and pin.entry == self.proposal.files.entry(path) for path, pin in pins)

    def _left_out(self, ledger: Ledger, pins: PinSet, check: str | None = None) -> tuple[str, ...]:
        """Return the changes that a review or a run saw and the tip lacks. A commit may leave some for the next."""
        if self.proposal.only_pending or not self._work.lacking(ledger.id, pins, ()):
            return ()
        later = self._pins_of_later_sessions(ledger)
        if check:
            seen = [other.runs[check].files for other in later if check in other.runs and other.runs[check].passed]
        else:
            seen = [other.review or {} for other in later]
        return self._work.lacking(ledger.id, pins, seen)

    def _pins_of_later_sessions(self, ledger: Ledger) -> list[Pins]:
        first = {name: min([*line.own, *line.changing_ledger]) for name, line in self._timelines.items()}
        names = (name for name in first if name != ledger.id and first[name] >= first.get(ledger.id, 0))
        return [other.pins for other in map(self.ledgers.present, names) if other]

    def _gone_from_below(self, ledger: Ledger, check: str) -> list[str]:
        """Return the files of others' work that a check saw and the tip lacks, unless a later session ran it again."""
        if self.proposal.only_pending:
            return []
        below, tip = ledger.pins.runs[check].below, self.proposal.files
        gone = [path for path in below if below[path] == short_id(tip.entry(path))]
        later = (other.runs.get(check) for other in self._pins_of_later_sessions(ledger))
        return [] if any(run and run.passed for run in later) else gone

    def _waiting_to_be_added(self, left_out: tuple[str, ...]) -> tuple[str, ...]:
        """Those that the working tree has. Away from the clone, they are all taken to be forgotten there."""
        if not left_out or not self.proposal.here:
            return left_out
        from ..repo import content

        return () if self.proposal.pending else tuple(content.edited_paths(self.proposal.repo).intersection(left_out))

    def _as_seen_on_disk(self, pins: PinSet, stale: Collection[str]) -> list[str]:
        """At a push, the stale files whose pinned version is in the working tree, as a formatter leaves it."""
        edited = (path for path in stale if path in pins and path in self._edits_beside_push)
        return [path for path in edited if self._edits_beside_push[path] == pins[path].entry]

    @cached_property
    def _edits_beside_push(self) -> dict[str, Entry | None]:
        """How the working tree differs from the pushed commit, where that is checked out."""
        proposal = self.proposal
        if not proposal.here or proposal.pending or proposal.head != proposal.repo.head:
            return {}
        from ..repo import content

        return {change.path: change.new for change in content.working_changes(proposal.repo)}

    def _of_run(self, ledger: Ledger, gate: str, work: Collection[str], covered: Collection[str]) -> Coverage:
        """A run that saw what the review saw holds wherever the review does. Any other is compared for itself."""
        review, seen = ledger.pins.review or {}, ledger.pins.runs[gate].files
        check = self.proposal.config.checks.get(gate)
        doubtful = [path for path in work if not (path in covered and saw_the_same(seen.get(path), review.get(path)))]
        own = {path: seen[path] for path in check.among(seen)} if check else seen
        left_out = self._left_out(ledger, own, gate if check else None) if work else ()
        stale = {*self._unlike(ledger.id, seen, check.among(doubtful) if check else doubtful), *left_out}
        unstaged = (*self._waiting_to_be_added(left_out), *self._as_seen_on_disk(seen, sorted(stale)))
        if check and work and not self._is_plain_commit:
            left_out += tuple(self._gone_from_below(ledger, gate))
            stale.update(left_out, (path for path in own if self._work.overwrites_upstream(path, own[path])))
        return Coverage(tuple(sorted(stale)), left_out, unstaged)

    def _unlike(self, name: str, pins: PinSet, paths: Iterable[str]) -> tuple[str, ...]:
        differing = [path for path in paths if path not in pins or pins[path].entry != self.proposal.files.entry(path)]
        return tuple(sorted(self._work.unlike(name, pins, differing))) if differing else ()

    def _files_beside(self, ledger: Ledger, commit: Commit) -> Snapshot:
        """The project as the session left it. Later sessions may have moved its plan, or a file that it links to."""
        proposal = self.proposal
        if proposal.here and not commit.oid:
            return proposal.here.files
        tree = proposal.repo.tree(commit.oid)
        return tree if ledger.location.tracked or not proposal.here else Layered(tree, proposal.repo.working)

    def _has_written_evidence(self, ledger: Ledger, last_commit: Commit) -> bool:
        commits = {commit.oid: commit for commit in (self.proposal.judged[-1], last_commit)}.values()
        return any(has_written_evidence(self.proposal, ledger, self._files_beside(ledger, c)) for c in commits)

    def _with_plan(self, known: SessionFacts, commits: list[Commit]) -> SessionFacts:
        """The gates read a plan only where a completion is claimed. `commits` are the session's."""
        proposal, ledger, here = self.proposal, known.ledger, self.proposal.here
        is_current = bool(here and proposal.pending and ledger.id == proposal.pending.message.session)
        is_asked = ledger.session.claims_completion or (is_current and not proposal.only_pending)
        if not is_asked or (proposal.only_pending and ledger.session.spine == "none" and not known.changes_ledger):
            return known
        from ..sessions import plans
        from . import workflow

        files = self._files_beside(ledger, commits[-1])
        written = {change.path for commit in commits for change in commit.changes if change.new}
        written = set(filter(proposal.paths.is_planning, written))
        if here and (unseen := plans.ignored_files_of(here, ledger)) is not None:
            files, written = here.files_with_main, written.union(unseen)
        if here and is_current:
            plan = plans.in_workspace(here, ledger)
        else:
            plan = plans.in_commit(proposal.repo, proposal.config, ledger, files)
        plan, found = workflow.with_records(plan, files, written)
        is_verified = any(workflow.is_evidence(proposal, ledger, record) for record in found)
        return known._replace(plan=plan, records=found, workflow_evidence=is_verified)

    def _landed(self, name: str) -> Landed | None:
        proposal = self.proposal
        location = liveness.landed_copy(proposal.repo, proposal.landing, proposal.paths.folder, name)
        if not location:
            return None
        ledger = reader.read(location)
        return Landed(ledger, has_written_evidence(proposal, ledger, location.files))

    def _loose_work(self) -> Iterator[LooseWork]:
        if self._is_plain_commit:
            return
        judged, config = self.proposal.judged, self.proposal.config
        for owners, paths in self._work.shares.loose.items():
            own = [at for at, commit in enumerate(judged) if self.gating.owners(commit) == owners]
            own = [at for at in own if not self.gating.exemption(judged[at])]
            working = [at for at in own if self._work_of[judged[at].oid]] or own
            if not working:
                continue  # It is an earlier commit's, and the commit gate judges only its own.
            reason = self._why_loose(owners)
            later = judged[working[-1] :]
            is_saved = any(commit.message.checkpoint and self.gating.owners(commit) for commit in later)
            is_saved |= reason == facts.LEDGER_UNKNOWN and not config.require_session
            name = owners[0] if owners else None
            yield LooseWork(reason, name, tuple(sorted(paths)), self._any_is_new(working), is_saved)

    def _why_loose(self, owners: Owners) -> str:
        if not owners:
            return facts.NO_SESSION
        return facts.LEDGER_REMOVED if self.ledgers.find(owners[0]) else facts.LEDGER_UNKNOWN

    def _unseen_sessions(self) -> Iterator[str]:
        if not self.proposal.only_pending:
            named = {name for commit in self.proposal.judged for name in commit.message.sessions}
            for name, timeline in self._timelines.items():
                if name in named and self._any_is_new(timeline.working) and not self.ledgers.find(name):
                    yield name


def without_work(proposal: Proposal, ledger: Ledger, files: Snapshot) -> SessionFacts:
    """The facts of a ledger taken by itself."""
    return SessionFacts(ledger, proposal.config, written_evidence=has_written_evidence(proposal, ledger, files))


def has_written_evidence(proposal: Proposal, ledger: Ledger, files: Snapshot) -> bool:
    """In the repository's own evidence folder, a file is this session's if it has its id or is new."""
    if reader.has_written_evidence(ledger, files):
        return True
    if not (folder := proposal.config.evidence_dir):
        return False
    landed = [proposal.repo.tree(tip) for tip in proposal.base]

    def is_new(path: str) -> bool:
        return not any(tree.entry(path) and tree.content(path) == files.content(path) for tree in landed)

    return reader.any_evidence_file(files, (path for path in files.files(folder) if ledger.id in path or is_new(path)))
