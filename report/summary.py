"""All that a report tells of a range. The fields of these tuples are the keys of its JSON."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ..judge.survey import Survey, Uncovered
from ..judge.verdict import Verdict
from ..ledger import secrets
from ..rules import facts
from . import formats, summary_policy, summary_session
from .summary_policy import KeyChange, ScriptChange
from .summary_session import Session

PASS, REFUSE = "pass", "refuse"


class Unreviewed(NamedTuple):
    """The files of one commit that no session's review covers."""

    commit: str
    subject: str
    author: str
    email: str
    files: tuple[str, ...]
    reason: str
    exempt: bool  # it needs no session
    session: str | None


class Summary(NamedTuple):
    verdict: str
    to: str | None
    protected: bool
    tip: str | None
    uncommitted: bool  # the working tree has changes, which are left out
    commits: int = 0
    findings: Sequence[Mapping[str, Any]] = ()  # as `check` gives them
    policy: Sequence[KeyChange] = ()
    scripts: Sequence[ScriptChange] = ()
    unreviewed: Sequence[Unreviewed] = ()
    sessions: Sequence[Session] = ()
    touched: Sequence[str] = ()
    removed: Sequence[str] = ()
    without_ledger: Sequence[str] = ()
    stacked_on: Sequence[str] = ()
    planning_documents: Sequence[str] = ()
    landed_on: Sequence[str] = ()


def of(verdict: Verdict | None, to: str | None, tip: str | None, is_protected: bool, has_edits: bool) -> Summary:
    """`verdict` is None for a range with nothing to judge."""
    told = Summary(REFUSE if verdict and verdict.refuses else PASS, to, is_protected, tip, has_edits)
    if verdict:
        survey = Survey(verdict)
        told = told._replace(
            commits=len(survey.commits),
            findings=formats.records(None, verdict.findings),
            policy=summary_policy.keys(survey),
            scripts=list(summary_policy.scripts(survey)),
            unreviewed=list(map(_unreviewed, survey.uncovered())),
            sessions=list(map(summary_session.of, survey.sessions())),
            touched=survey.touched,
            removed=survey.removed,
            without_ledger=survey.without_ledger,
            stacked_on=survey.below,
            planning_documents=survey.planning_documents,
        )
    return secrets.throughout(told)


def as_json(value: Any) -> Any:
    if hasattr(value, "_asdict"):
        return {key: as_json(item) for key, item in value._asdict().items()}
    return list(map(as_json, value)) if isinstance(value, list | tuple) else value


def _unreviewed(work: Uncovered) -> Unreviewed:
    commit = work.commit
    is_exempt = work.reason not in (facts.NO_SESSION, facts.LEDGER_REMOVED, facts.LEDGER_UNKNOWN)
    author = (commit.author_name, commit.author)
    return Unreviewed(commit.oid, commit.message.subject, *author, work.files, work.reason, is_exempt, work.session)
