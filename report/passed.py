"""A report in one line, in which `check --range` says what it passed."""

from ..rules.rule import count
from .formats import Json
from .terminal import printable

_MOST_SESSIONS = 3


def line(report: Json) -> str:
    sessions = [session for session in report["sessions"] if not session["removed"]]
    parts = list(map(_reviewed, sessions[:_MOST_SESSIONS]))
    if more := sessions[_MOST_SESSIONS:]:
        parts.append(count(len(more), "more session"))
    if unseen := report["without_ledger"] + report["removed"]:
        parts.append(f"{count(len(unseen), 'session')} with no ledger at the tip")
    if unowned := {one["commit"] for one in report["unreviewed"] if not one["session"] and one["reason"] != "path"}:
        parts.append(f"{count(len(unowned), 'commit')} of work without a session")
    passed = f"Passed {count(report['commits'], 'commit')}: {'; '.join(parts) or 'no work to review'}."
    words = [passed if report["commits"] else "The range has no new commit to judge."]
    if report["landed_on"]:
        words.append(f"What is on {', '.join(report['landed_on'])} already is not judged again.")
    return printable(" ".join(words))


def _reviewed(session: Json) -> str:
    review = session["review"]
    if not review["how"]:
        return f"{session['id']}, not reviewed"
    by = f" by {review['by']}" if review["by"] else ""
    return (
        f"{session['id']}, {review['verdict']}{by} ({review['how']}{', of older content' if review['stale'] else ''})"
    )
