"""GSD's code review, and whether its fixer settled the critical findings."""

import re
from collections.abc import Iterator
from datetime import datetime, time

from ...ledger.markdown import TEXT
from ..document import Document
from ..model import Project, Record
from .reports import GsdReport

_CRITICAL_KEYS = ("critical", "blocker", "blockers")
_CRITICAL_ID = r"\W{0,9}((?:CR|BL)-\d+)"
_SETTLED = r"clean|skipped|passed|(?:all_|issues_|findings_)?(?:resolved|fixed|addressed)(?:_.*)?"
_LEFT = r"(?:skipped|deferred|unfixed|not fixed|remaining)\b.*"
_REMEDY = "fix them with GSD's code-review --fix, or fix them yourself and review again"


def records(project: Project, review: GsdReport) -> Iterator[Record]:
    """Yield a failure if critical findings are open. A clean review is no evidence, and yields nothing."""
    status, line = review.status()
    if not status or re.fullmatch(_SETTLED, status) or not (count := _critical_count(review)):
        return
    path = f"{review.path.removesuffix('.md')}-FIX.md"
    if not _settles(GsdReport(path, project.text(path)), review):
        summary = f"the code review has {count} critical {'findings' if count > 1 else 'finding'}"
        yield Record(review.path, "failed", summary, _REMEDY, line)


def _critical_count(review: GsdReport) -> int:
    findings = review.entry("findings")
    entries = [entry for key in _CRITICAL_KEYS for entry in (findings.child(key), review.entry(key)) if entry.line]
    return max(entry.number or 0 for entry in entries) if entries else len(_critical_ids(review.document))


def _critical_ids(document: Document) -> set[str]:
    """Return the ids of critical findings that open a heading, an item, a row or a bold line."""
    openings = (block.body for block in document.blocks if block.kind != TEXT or block.text.startswith("**"))
    return {found[1] for opening in openings if (found := re.match(_CRITICAL_ID, opening))}


def _settles(fix: GsdReport, review: GsdReport) -> bool:
    """Whether the fixer's report is later than the review, and leaves no critical finding."""
    status = fix.status()[0]
    if status not in ("all_fixed", "partial") or _is_before(fix.entry("fixed_at").text, review.entry("reviewed").text):
        return False
    if status == "all_fixed":
        return True
    if left := list(fix.document.sections(_LEFT)):
        return not any(map(_critical_ids, left))
    fixed = {name for section in fix.document.sections(r"fixed\b.*") for name in _critical_ids(section)}
    return bool(fixed) and fixed >= _critical_ids(review.document)


def _is_before(one: str, other: str) -> bool:
    try:
        first, second = (datetime.fromisoformat(text.replace("Z", "+00:00")) for text in (one, other))
    except ValueError:
        return False
    # A model that does not know the time writes midnight.
    if time() in (first.time(), second.time()) or (first.tzinfo is None) != (second.tzinfo is None):
        return first.date() < second.date()
    return first < second
