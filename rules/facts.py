"""All that the rules may know about a change, and about each session in it."""

from collections.abc import Collection, Mapping
from types import MappingProxyType
from typing import NamedTuple

from ..adapters.model import NativePlan, Record
from ..ledger import layout
from ..ledger.reader import Ledger
from ..ledger.rounds import Round
from ..repo.config import Config
from ..repo.errors import LedgergateError

# Why no ledger answers for some work.
NO_SESSION, LEDGER_REMOVED, LEDGER_UNKNOWN = "no session", "ledger removed", "ledger unknown"

UNSCANNED = "unscanned"  # the kind of `Secret` for a file that is too large to search


class Coverage(NamedTuple):
    """How a session's work compares with what its review, a waiver or a run saw."""

    stale: tuple[str, ...] = ()
    left_out: tuple[str, ...] = ()  # reviewed changes that the tip lacks
    unstaged: tuple[str, ...] = ()  # those of the above whose working copy is another one


class PlanFacts(NamedTuple):
    plan: NativePlan | None = None
    candidates: tuple[str, ...] = ()  # equally likely plans, none of them picked
    error: LedgergateError | None = None
    expected: bool = False  # the session has a spine
    open_in_index: int = 0  # the open tasks that the index last had, of a plan that is not there to be read
    missing_parts: tuple[str, ...] = ()  # of plan.md, where that is the plan
    stale_index: str | None = None  # the file that a refresh would change
    index_error: LedgergateError | None = None  # why it can't be refreshed
    index_blocked_by: tuple[str, ...] = ()  # files in which a refresh would lose an unstaged edit


class Secret(NamedTuple):
    path: str
    line: int
    kind: str
    commit: str | None = None  # that added it; None while it is in no commit
    is_in_first_commit: bool = False
    is_new: bool = True  # no branch of the remote has it yet


class RewrittenLessons(NamedTuple):
    line: int
    commit: str | None = None  # that first changed them; None while that change is in no commit
    is_deleted: bool = False
    is_new: bool = True
    is_clash: bool = False  # a merge is under way, and each side has a session of its own under this id


class Landed(NamedTuple):
    """A session as the base has it, completed."""

    ledger: Ledger
    written_evidence: bool


class SessionFacts(NamedTuple):
    ledger: Ledger
    config: Config
    work: tuple[str, ...] = ()  # the files at the tip that it answers for
    review: Coverage = Coverage()
    lost_blocks: tuple[Round, ...] = ()  # of its work, which nobody has lifted and its ledger lacks
    waiver: Coverage | None = None  # None where no waiver pinned content
    runs: Mapping[str, Coverage] = MappingProxyType({})  # by gate; a run that is left out is not stale
    written_evidence: bool = False
    plan: PlanFacts = PlanFacts()
    criteria: tuple[str, ...] = ()  # that its review must have been asked about
    secrets: tuple[Secret, ...] = ()
    rewritten_lessons: RewrittenLessons | None = None
    has_new_work: bool = False  # in a commit that no branch of the remote has yet
    changes_ledger: bool = False  # somewhere since the base
    newly_changes_ledger: bool = False  # in a commit that no branch of the remote has yet
    ends_in_checkpoint: bool = False  # none of its work comes after its last checkpoint
    changes_ledger_since_checkpoint: bool = True
    landed: Landed | None = None
    records: tuple[Record, ...] = ()  # the workflow's own verdicts on its work
    workflow_evidence: bool = False  # the workflow's own verification passed, and the base did not have it so
    workflow_lesson: bool = False  # the branch has a lessons document of the workflow's, which closing would link

    def waives(self, rule: str) -> bool:
        return bool(self.ledger.waiver(rule, self.config))

    def field(self, label: str) -> tuple[str, int]:
        """Return the file and line of a field."""
        return self.ledger.shown(layout.SESSION), self.ledger.session.line(label)


class LooseWork(NamedTuple):
    """Work at the tip that no review covers, and for which no ledger answers."""

    reason: str
    session: str | None
    paths: tuple[str, ...]
    is_new: bool = True
    ends_in_checkpoint: bool = False


class ChangeFacts(NamedTuple):
    config: Config
    sessions: tuple[SessionFacts, ...] = ()
    loose_work: tuple[LooseWork, ...] = ()
    secrets: tuple[Secret, ...] = ()  # in files of no session above
    unseen_sessions: tuple[str, ...] = ()  # named by new commits, with a ledger that is nowhere to be found
    # The rest is about a change that is not committed yet.
    candidates: tuple[str, ...] = ()  # sessions that could own its work, none of them picked
    misnamed: str | None = None  # the session that it names, which does not exist
    vanished: str | None = None  # the selected session, whose ledger is gone
    has_vanished_from_its_branch: bool = False  # and was not only left behind by a switch
    folds_into: str | None = None  # the commit without a session that it is a `fixup!` of
    untracked: tuple[str, ...] = ()  # new files that it leaves out, since no review saw them

    def with_unstaged(self, paths: Collection[str]) -> "ChangeFacts":
        """Return the facts with the files noted that `git add` would bring up to date."""

        def noted(coverage: Coverage) -> Coverage:
            return coverage._replace(unstaged=tuple(paths))

        sessions = []
        for facts in self.sessions:
            runs = {gate: noted(coverage) for gate, coverage in facts.runs.items()}
            sessions.append(
                facts._replace(review=noted(facts.review), waiver=facts.waiver and noted(facts.waiver), runs=runs)
            )
        return self._replace(sessions=tuple(sessions))

    def session(self, name: str) -> SessionFacts | None:
        return next((facts for facts in self.sessions if facts.ledger.id == name), None)
