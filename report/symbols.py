"""Check marks and progress bars, in ASCII where the terminal has no more."""

import sys
from typing import TextIO

from ..adapters.model import NativePlan
from . import terminal

_MARKS = {
    "done": ("green", "✓", "+"),
    "todo": ("dim", "·", "-"),
    "running": ("cyan", "▸", ">"),
    "warning": ("yellow", "!", "!"),
    "error": ("red", "✗", "x"),
}


def _is_unicode(stream: TextIO) -> bool:
    return (stream.encoding or "").lower().startswith("utf")


def mark(kind: str, stream: TextIO | None = None) -> str:
    colour, fancy, plain = _MARKS[kind]
    stream = stream or sys.stdout
    return terminal.painter(stream)(colour, fancy if _is_unicode(stream) else plain)


def bar(plan: NativePlan | None, width: int) -> str:
    """Return a plan's progress as a bar and a count, or nothing if it has no task and no box."""
    if not plan or not (plan.tasks or plan.checkboxes_total):
        return ""
    done, total = (plan.tasks_done, len(plan.tasks)) if plan.tasks else (plan.checkboxes_done, plan.checkboxes_total)
    filled, (full, empty) = width * done // total, "█░" if _is_unicode(sys.stdout) else "#."
    paint = terminal.painter(sys.stdout)
    return f"{paint('green', full * filled)}{paint('dim', empty * (width - filled))} {done}/{total}"
