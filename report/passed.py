"""The line in which `check --range` says what it passed."""

from ..judge.survey import Survey
from ..judge.verdict import Verdict
from ..rules.facts import SessionFacts
from ..rules.rule import count
from . import summary_review
from .terminal import printable

_MOST_SESSIONS = 3


def line(verdict: Verdict | None, landed_on: list[str]) -> str:
    trusted = f" What is on {', '.join(landed_on)} already is not judged again." if landed_on else ""
    return printable(_passed(verdict) + trusted)


def _passed(verdict: Verdict | None) -> str:
    survey = Survey(verdict) if verdict else None
    if not (survey and survey.commits):
        return "The range has no new commit to judge."
    parts = list(map(_reviewed, survey.own[:_MOST_SESSIONS]))
    if more := len(survey.own) - len(parts):
        parts.append(count(more, "more session"))
    if unseen := len(survey.without_ledger) + len(survey.removed):
        parts.append(f"{count(unseen, 'session')} with no ledger at the tip")
    if loose := len(survey.without_session):
        parts.append(f"{count(loose, 'commit')} of work without a session")
    return f"Passed {count(len(survey.commits), 'commit')}: {'; '.join(parts) or 'no work to review'}."


def _reviewed(facts: SessionFacts) -> str:
    review = summary_review.verdict(facts)
    if not review.how:
        return f"{facts.ledger.id}, not reviewed"
    by = f" by {review.by}" if review.by else ""
    return f"{facts.ledger.id}, {review.verdict}{by} ({review.how}{', of older content' if review.stale else ''})"
