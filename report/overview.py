"""The sessions of all branches as a table, a line each, and as JSON."""

import functools
import json
import time
import unicodedata
from collections.abc import Iterator, Sequence

from ..judge.branches import Branch
from ..judge.holds import Hold
from ..judge.overview import Listed
from ..rules import lifecycle
from ..sessions.summaries import Summary
from . import listing, terminal

# What each rule's refusal comes to. One that is not here goes by its name.
WORDS = {
    "session-required": "work that no session's review covers",
    "lessons-rewritten": "lessons rewritten",
    "secret-in-ledger": "a secret in the ledger",
    "field-invalid": "ledger can't be read",
    "decision-invalid": "a decision is incomplete",
    "plan-missing": "no plan",
    "index-stale": "plan index out of date",
    "plan-inconsistent": "plan inconsistent",
    "plan-incomplete": "plan has open tasks",
    "workflow-gate-failed": "workflow's own gate failed",
    "verification-failed": "verification failed",
    "check-required": "a check has not passed",
    "security-required": "no security check",
    "model-separation": "reviewed by its builder",
    "evidence-missing": "no evidence",
    "review-blocked": "review said block",
    "review-pending": "review pending",
    "review-not-run": "no listed reviewer shipped it",
    "review-unpinned": "review only typed",
    "review-stale": "changed since its review",
    "review-left-out": "a reviewed file is left out",
    "lessons-pending": "lessons pending",
    "session-open": "not completed",
}
_MOST_REASONS = 3
_WIDEST = 48  # A longer cell pushes its own line's rest aside, and not every line's.
_AGES = (("y", 365 * 86400), ("mo", 30 * 86400), ("d", 86400), ("h", 3600), ("min", 60))


def in_words(hold: Hold, status: str | None) -> str:
    if hold.is_over:
        return "superseded" if status == "superseded" else "landed"
    # That it is open goes without saying while there is more to do.
    rules = [rule for rule in hold.rules if rule != lifecycle.SESSION_OPEN.name] or hold.rules
    reasons = [*filter(None, [hold.trouble]), *(WORDS.get(rule, rule) for rule in rules)]
    reasons += (f"waits for {name}" for name in hold.waits_for)
    if len(reasons) > _MOST_REASONS + 1:
        reasons[_MOST_REASONS:] = [f"and {len(reasons) - _MOST_REASONS} more"]
    return ", ".join(reasons) or "ready to merge"


def age(seconds: float) -> str:
    return next((f"{int(seconds // length)}{unit}" for unit, length in _AGES if seconds >= length), "now")


@functools.cache
def _branch_cell(branches: tuple[Branch, ...]) -> str:
    """A branch stands for its copies on the remotes."""
    first = {branch.name: branch for branch in reversed(branches)}
    return ",".join(branch.shown for branch in branches if first[branch.name] == branch) or "-"


def _width(cell: str) -> int:
    """On a terminal, where a character of Chinese or Japanese takes two columns."""
    return len(cell) if cell.isascii() else sum(1 + (unicodedata.east_asian_width(one) in "WF") for one in cell)


def _padded(cell: str, width: int) -> str:
    return cell + " " * (width - _width(cell))


def as_text(rows: Sequence[Listed], current: Listed | None, now: float, paint: terminal.Paint) -> str:
    safe = functools.cache(terminal.printable)
    table = [("SESSION", "STATUS", "BRANCH", "AUTHOR", "AGE", "BLOCKED BY")]
    for row, name in zip(rows, listing.printable([row.id for row in rows]), strict=True):
        status = (row.summary.status or "unreadable") if row.summary else "unknown"
        when = "-" if row.time is None else age(now - row.time)
        who, why = safe(row.author or "-"), safe(in_words(row.hold, status))
        table.append((name, status, safe(_branch_cell(row.branches)), who, when, why))
    columns = enumerate(zip(*table, strict=True))
    widths = [min(max(map(_width, column)), _WIDEST + 12 * (not at)) for at, column in columns]
    header, *lines = ("  ".join(map(_padded, cells, [*widths[:-1], 0])) for cells in table)
    marked = (f"{'*' if row is current else ' '} {line}" for row, line in zip(rows, lines, strict=True))
    painted = (paint("dim", line) if row.hold.is_over else line for row, line in zip(rows, marked, strict=True))
    return "\n".join([paint("bold", f"  {header}"), *painted])


def as_json(rows: Sequence[Listed], current: Listed | None) -> str:
    @functools.cache
    def shared(summary: Summary | None, hold: Hold, branches: tuple[Branch, ...], is_current: bool) -> str:
        summary = summary or Summary()
        return listing.members(
            {
                **listing.fields(summary, not hold.is_over and summary.status != "superseded", is_current),
                "branch": branches[0].shown if branches else None,
                "branches": [branch.shown for branch in branches],
                "ready": hold.is_ready,
                "blockers": hold.rules,
                "waits_for": hold.waits_for,
                "standing": in_words(hold, summary.status),
            }
        )

    def objects() -> Iterator[str]:
        for row in rows:
            updated = None if row.time is None else time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(row.time))
            rest = shared(row.summary, row.hold, row.branches, row is current)
            head = f'    "id": {json.dumps(row.id)},\n    "path": {json.dumps(row.path)}'
            yield f"{head},\n{rest},\n{listing.members({'author': row.author, 'updated': updated})}"

    return listing.array(objects())
