"""The judge: a proposal in, a verdict out. It reads nothing, writes nothing and runs nothing.

1. Base. The proposal has only the commits that the base lacks.
2. Owner. `owners.py` says whose each commit is.
3. Coverage. `coverage.py` looks for a chain of reviews to each file at the tip, and `work.py` says who answers for it.
4. Cleared and completed. `rules/occasions.py` asks that of each session that answers for work.
5. Checkpoint. One that comes after a session's work puts 3 and 4 off, until the work is bound for a protected ref.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from ..ledger import layout, rounds
from ..ledger.pins import Pins, PinSet, saw_the_same, short_id
from ..ledger.reader import Ledger
from ..rules import facts, occasions
from ..rules.facts import ChangeFacts, Coverage, LooseWork, Secret, SessionFacts
from ..rules.rule import Finding, errors
from . import owners
from .blocks import Blocks
from .likeness import Likeness
from .owners import Ownership
from .proposal import Proposal, ledger_edits
from .reviews import Reviews
from .work import Work


class Verdict(NamedTuple):
    proposal: Proposal
    occasion: str
    ownership: Mapping[str, Ownership]  # by commit
    facts: ChangeFacts

    @property
    def findings(self) -> list[Finding]:
        return occasions.findings(self.facts, self.occasion)

    @property
    def refuses(self) -> bool:
        return bool(errors(self.findings))


def judge(proposal: Proposal, occasion: str, likeness: Likeness) -> Verdict:
    """Return the verdict. `likeness` compares changes, for files that are not exactly as a review saw them."""
    ownership = owners.of(proposal)
    return Verdict(proposal, occasion, ownership, _Weighing(proposal, ownership, likeness).facts())


class _Timeline(NamedTuple):
    """The positions of a session's commits among those that are judged."""

    own: list[int]
    with_work: list[int]
    checkpoints: list[int]
    changing_ledger: list[int]


class _Weighing:
    """Completes what is known of each session with its work, and with what covers that."""

    def __init__(self, proposal: Proposal, ownership: Mapping[str, Ownership], likeness: Likeness):
        self._proposal, self._ownership, self._judged = proposal, ownership, proposal.judged
        edits = ledger_edits(proposal.commits, proposal.folder)
        self._blocks = Blocks(proposal, edits)
        self._work = Work(proposal, ownership, Reviews(proposal, edits), likeness)
        self._shares = self._work.shares()
        self._uncovered = set().union(*self._shares.stale.values(), *self._shares.loose.values())
        self._timelines = self._timelines_of_sessions()
        # An empty checkpoint is put on top to say that all below it is unfinished, whoever's that is.
        empty = (at for at, commit in enumerate(self._judged) if commit.message.checkpoint and not commit.edits)
        self._last_empty_checkpoint = max(empty, default=-1)

    def facts(self) -> ChangeFacts:
        proposal = self._proposal
        involved = [*self._timelines, *(() if proposal.is_one_commit else self._shares.work)]
        names = dict.fromkeys(name for name in involved if name in proposal.sessions)
        secrets: dict[str | None, list[Secret]] = defaultdict(list)
        for secret in proposal.secrets:
            name = layout.session_of(secret.path, proposal.folder)
            secrets[name if name in names else None].append(secret)
        return ChangeFacts(
            proposal.config,
            tuple(self._of_session(proposal.sessions[name]._replace(secrets=tuple(secrets[name]))) for name in names),
            tuple(self._loose_work()),
            tuple(secrets[None]),
            tuple(self._unseen_sessions()),
        )

    def _timelines_of_sessions(self) -> dict[str, _Timeline]:
        found: dict[str, _Timeline] = defaultdict(lambda: _Timeline([], [], [], []))
        for at, commit in enumerate(self._judged):
            ownership = self._ownership[commit.oid]
            for name in ownership.owners:
                found[name].own.append(at)
                if self._proposal.work_of(commit):
                    found[name].with_work.append(at)
                if commit.message.checkpoint:
                    found[name].checkpoints.append(at)
            for name in ownership.ledgers:
                found[name].changing_ledger.append(at)
        return dict(found)

    def _of_session(self, known: SessionFacts) -> SessionFacts:
        _, with_work, checkpoints, changing = self._timelines.get(known.ledger.id, _Timeline([], [], [], []))
        known = self._with_coverage(known)
        last_checkpoint = max([*checkpoints, self._last_empty_checkpoint, self._last_checkpoint_taking_back(known)])
        return known._replace(
            has_new_work=self._any_is_new(with_work),
            changes_ledger=bool(changing),
            newly_changes_ledger=self._any_is_new(changing),
            ends_in_checkpoint=bool(with_work) and last_checkpoint >= with_work[-1],
            changes_ledger_since_checkpoint=bool(changing) and changing[-1] >= last_checkpoint,
        )

    def _last_checkpoint_taking_back(self, known: SessionFacts) -> int:
        """Return the position of the last checkpoint, of any session, that removed some of this one's work."""
        lacking = {path for seen in (known.review, *known.runs.values()) for path in seen.left_out}
        checkpoints = ((at, one) for at, one in enumerate(self._judged if lacking else ()) if one.message.checkpoint)
        return max((at for at, one in checkpoints if lacking.intersection(self._proposal.work_of(one))), default=-1)

    def _any_is_new(self, positions: list[int]) -> bool:
        return any(self._judged[at].oid not in self._proposal.pushed for at in reversed(positions))

    def _with_coverage(self, known: SessionFacts) -> SessionFacts:
        ledger, pins = known.ledger, known.ledger.pins
        work = tuple(sorted(self._shares.work.get(ledger.id, ())))
        stale = tuple(sorted(self._shares.stale.get(ledger.id, ())))
        left_out = self._left_out(ledger, pins.review or {}) if work else ()
        covered = set(work).difference(stale) if pins.review is not None else set()
        return known._replace(
            work=work,
            criteria=self._own_criteria(known),
            review=Coverage(stale, left_out),
            lost_blocks=tuple(self._blocks.lost(ledger, set(work), self._uncovered)) if work else (),
            waiver=None if pins.waiver is None else Coverage(self._work.unlike(ledger.id, pins.waiver, work)),
            runs={gate: self._of_run(ledger, gate, work, covered) for gate in pins.runs},
        )

    def _own_criteria(self, known: SessionFacts) -> tuple[str, ...]:
        """Leave out the criteria that a later session's ship was asked about. In a squash, both have the same plan."""
        own = rounds.last(known.ledger.pins.rounds)
        later = self._pins_of_later_sessions(known.ledger) if own and rounds.unasked(own, known.criteria, {}) else []
        ships = (given for pins in later if (given := rounds.last(pins.rounds)) and given.verdict == rounds.SHIP)
        asked = {question.text for given in ships for question in given.questions or ()}
        return tuple(text for text in known.criteria if text not in asked)

    def _of_run(self, ledger: Ledger, gate: str, work: Collection[str], covered: Collection[str]) -> Coverage:
        """Compare a run with the work. One that saw what the review saw holds wherever the review does."""
        if not work:
            return Coverage()
        review, seen = ledger.pins.review or {}, ledger.pins.runs[gate].files
        doubtful = [path for path in work if not (path in covered and saw_the_same(seen.get(path), review.get(path)))]
        if not (check := self._proposal.config.checks.get(gate)):
            left_out = self._left_out(ledger, seen)
            return Coverage(tuple(sorted({*self._work.unlike(ledger.id, seen, doubtful), *left_out})), left_out)
        own = {path: seen[path] for path in check.among(seen)}
        left_out = (*self._left_out(ledger, own, gate), *self._gone_from_below(ledger, gate))
        overwriting = (path for path, pin in own.items() if self._work.overwrites_the_base(path, pin))
        stale = {*self._work.unlike(ledger.id, seen, check.among(doubtful)), *left_out, *overwriting}
        return Coverage(tuple(sorted(stale)), left_out)

    def _left_out(self, ledger: Ledger, pins: PinSet, check: str | None = None) -> tuple[str, ...]:
        """Return the changes that a review or a run saw and the tip lacks. A commit may leave some for the next."""
        if self._proposal.is_one_commit or not self._work.lacking(ledger.id, pins, ()):
            return ()
        later = self._pins_of_later_sessions(ledger)
        if check:
            seen = [other.runs[check].files for other in later if check in other.runs and other.runs[check].passed]
        else:
            seen = [other.review or {} for other in later]
        return self._work.lacking(ledger.id, pins, seen)

    def _gone_from_below(self, ledger: Ledger, check: str) -> list[str]:
        """Return the files of others' work that a check saw and the tip lacks, unless a later session ran it again."""
        below = {} if self._proposal.is_one_commit else ledger.pins.runs[check].below
        gone = [path for path in below if below[path] == short_id(self._proposal.tip[path])]
        later = (other.runs.get(check) for other in self._pins_of_later_sessions(ledger)) if gone else ()
        return [] if any(run and run.passed for run in later) else gone

    def _pins_of_later_sessions(self, ledger: Ledger) -> list[Pins]:
        first = {name: min([*line.own, *line.changing_ledger]) for name, line in self._timelines.items()}
        names = (name for name in first if name != ledger.id and first[name] >= first.get(ledger.id, 0))
        return [other.pins for other in map(self._proposal.ledger, names) if other]

    def _loose_work(self) -> Iterator[LooseWork]:
        proposal, judged = self._proposal, self._judged
        for names, paths in self._shares.loose.items():
            own = [at for at, commit in enumerate(judged) if self._ownership[commit.oid].owners == names]
            own = [at for at in own if names or not owners.exemption(proposal, judged[at])]
            with_work = [at for at in own if proposal.work_of(judged[at])] or own
            if not with_work:
                continue  # It is an earlier commit's, and the commit gate judges only its own.
            reason = why_loose(proposal, names)
            later = judged[with_work[-1] :]
            is_saved = any(commit.message.checkpoint and self._ownership[commit.oid].owners for commit in later)
            is_saved |= reason == facts.LEDGER_UNKNOWN and not proposal.config.require_session
            yield LooseWork(
                reason, next(iter(names), None), tuple(sorted(paths)), self._any_is_new(with_work), is_saved
            )

    def _unseen_sessions(self) -> Iterator[str]:
        """Yield the sessions that new commits name, and whose ledgers are nowhere to be found."""
        named = {name for commit in self._judged for name in commit.message.sessions}
        for name, timeline in () if self._proposal.is_one_commit else self._timelines.items():
            if name in named and not self._proposal.knows(name) and self._any_is_new(timeline.with_work):
                yield name


def why_loose(proposal: Proposal, names: owners.Owners) -> str:
    """Return why no ledger answers for the work of these owners."""
    if not names:
        return facts.NO_SESSION
    return facts.LEDGER_REMOVED if proposal.knows(names[0]) else facts.LEDGER_UNKNOWN
