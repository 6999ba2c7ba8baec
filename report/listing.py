"""`list` and `list --all`: the sessions as a table, a line each, and as JSON."""

import time
import unicodedata
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..ledger import reader
from ..repo.bases import Branch
from ..sessions import plans
from ..sessions.archive import Summary
from ..sessions.inventory import Inventory
from ..sessions.workspace import Workspace
from . import symbols, terminal

if TYPE_CHECKING:
    from ..judge.doors.branches import Listed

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
    "fix-unproven": "no test fails without the fix",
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
_WIDEST = 60  # A longer cell pushes its own line's rest aside, and not every line's.
_AGES = (("y", 365 * 86400), ("mo", 30 * 86400), ("d", 86400), ("h", 3600), ("min", 60))


def as_text(workspace: Workspace, found: Inventory, current: str | None, paint: terminal.Paint) -> str:
    names = {name: terminal.printable(name) for name in found.summaries}
    width = max(map(len, names.values()))
    lines = [paint("bold", f"  {'SESSION':<{width}}  {'STATUS':<11} {'REVIEW':<8} PROGRESS")]
    for name, summary in found.summaries.items():
        mark, status = "*" if name == current else " ", summary.status or "unreadable"
        line = f"{mark} {names[name]:<{width}}  {status:<11} {summary.verdict or '-'}"
        if name in found.live:
            plan = plans.in_workspace(workspace, reader.read(found.live[name])).plan
            lines.append(f"{line:<{width + 24}} {symbols.bar(plan, 10)}".rstrip())
        else:
            lines.append(paint("dim", line))
    return "\n".join(lines)


def as_json(found: Inventory, current: str | None) -> list[dict[str, object]]:
    rows = found.summaries.items()
    return [_record(name, found.paths[name], summary, name in found.live, name == current) for name, summary in rows]


def all_as_text(rows: "Sequence[Listed]", current: "Listed | None", paint: terminal.Paint) -> str:
    table = [["SESSION", "STATUS", "BRANCH", "AUTHOR", "AGE", "BLOCKED BY"]]
    for row in rows:
        status = (row.summary.status or "unreadable") if row.summary else "unknown"
        when = "-" if row.time is None else age(time.time() - row.time)
        cells = (row.id, status, _branch_cell(row.branches), row.author or "-", when, _standing(row))
        table.append([terminal.printable(cell) for cell in cells])
    widths = [min(max(map(_width, column)), _WIDEST) for column in zip(*table, strict=True)]
    header, *lines = ("  ".join(map(_padded, cells, [*widths[:-1], 0])) for cells in table)
    marked = (f"{'*' if row is current else ' '} {line}" for row, line in zip(rows, lines, strict=True))
    painted = (paint("dim", line) if row.is_over else line for row, line in zip(rows, marked, strict=True))
    return "\n".join([paint("bold", f"  {header}"), *painted])


def all_as_json(rows: "Sequence[Listed]", current: "Listed | None") -> list[dict[str, object]]:
    records = []
    for row in rows:
        summary, branches = row.summary or Summary(), [_shown(branch) for branch in row.branches]
        is_live = not row.is_over and summary.status != "superseded"
        records.append(
            {
                **_record(row.id, row.path, summary, is_live, row is current),
                "branch": next(iter(branches), None),
                "branches": branches,
                "ready": not (row.blockers or row.waits_for or row.trouble or row.is_over),
                "blockers": row.blockers,
                "waits_for": row.waits_for,
                "standing": _standing(row),
                "author": row.author,
                "updated": None if row.time is None else time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(row.time)),
            }
        )
    return records


def age(seconds: float) -> str:
    return next((f"{int(seconds // length)}{unit}" for unit, length in _AGES if seconds >= length), "now")


def _record(name: str, path: str, summary: Summary, is_live: bool, is_current: bool) -> dict[str, object]:
    fields = {key: value for key, value in summary._asdict().items() if key != "is_closed"}
    return {"id": name, "path": path, **fields, "live": is_live, "current": is_current}


def _standing(row: "Listed") -> str:
    if row.is_over:
        return "superseded" if row.summary and row.summary.status == "superseded" else "landed"
    # That it is open goes without saying while there is more to do.
    rules = [rule for rule in row.blockers if rule != "session-open"] or row.blockers
    reasons = [*filter(None, [row.trouble]), *(WORDS.get(rule, rule) for rule in rules)]
    reasons += (f"waits for {name}" for name in row.waits_for)
    if len(reasons) > _MOST_REASONS + 1:
        reasons[_MOST_REASONS:] = [f"and {len(reasons) - _MOST_REASONS} more"]
    return ", ".join(reasons) or "ready to merge"


def _shown(branch: Branch) -> str:
    return f"{branch.remote}/{branch.name}" if branch.remote else branch.name


def _branch_cell(branches: tuple[Branch, ...]) -> str:
    """Return the branches' names, without the copies on remotes of one that is there already."""
    first = {branch.name: branch for branch in reversed(branches)}
    return ",".join(_shown(branch) for branch in branches if first[branch.name] == branch) or "-"


def _width(cell: str) -> int:
    """Return a cell's width on a terminal, where a character of Chinese or Japanese takes two columns."""
    return len(cell) if cell.isascii() else sum(1 + (unicodedata.east_asian_width(one) in "WF") for one in cell)


def _padded(cell: str, width: int) -> str:
    return cell + " " * (width - _width(cell))
