"""Check marks and progress bars, in ASCII where the terminal has no more."""

import sys

from ledgergate.adapters.model import NativePlan
from ledgergate.report import terminal

_MARKS = {
    "done": ("green", "✓", "+"),
    "todo": ("dim", "·", "-"),
    "warning": ("yellow", "!", "!"),
    "error": ("red", "✗", "x"),
}


def _is_unicode() -> bool:
    return (sys.stdout.encoding or "").lower().startswith("utf")


def mark(kind: str) -> str:
    colour, fancy, plain = _MARKS[kind]
    return terminal.painter(sys.stdout)(colour, fancy if _is_unicode() else plain)


def bar(plan: NativePlan | None, width: int) -> str:
    if not plan:
        return ""
    done, total = (plan.tasks_done, len(plan.tasks)) if plan.tasks else (plan.checkboxes_done, plan.checkboxes_total)
    if not total:
        return ""
    filled, (full, empty) = width * done // total, "█░" if _is_unicode() else "#."
    paint = terminal.painter(sys.stdout)
    return f"{paint('green', full * filled)}{paint('dim', empty * (width - filled))} {done}/{total}"
