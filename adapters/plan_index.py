"""The generated block of `plan.md`: the same bytes for the same facts, and short however long the plan."""

import os
import posixpath
import re
from collections.abc import Sequence

from ledgergate.adapters import registry
from ledgergate.adapters.model import NativePlan
from ledgergate.ledger import inline, secrets

_CRITERIA, _RISKS = 10, 4


def _text(words: str, width: int = 240) -> str:
    return inline.as_text(inline.shorten(inline.one_line(secrets.mask(words)), width))


def _list(items: Sequence[str], most: int) -> list[str]:
    if len(items) <= most:
        return [f"- {_text(item)}" for item in items]
    shown = items[: most - 1]
    return [*(f"- {_text(item)}" for item in shown), f"- …and {len(items) - len(shown)} more in the plan"]


def _url(path: str) -> str:
    return re.sub(r"[^A-Za-z0-9/._~-]", lambda m: "".join(f"%{byte:02X}" for byte in os.fsencode(m[0])), path)


def progress(plan: NativePlan) -> str:
    parts = []
    if plan.tasks:
        parts.append(f"{plan.tasks_done} of {len(plan.tasks)} tasks done")
    if plan.checkboxes_total and (plan.checkboxes_total, plan.checkboxes_done) != (len(plan.tasks), plan.tasks_done):
        parts.append(f"{plan.checkboxes_done} of {plan.checkboxes_total} boxes ticked")
    return "; ".join(parts) or "the plan lists no tasks"


def render(plan: NativePlan, target: str, session_phase: str) -> str:
    """`target` is the plan's path as seen from `plan.md`."""
    phase = plan.phase_name or (f"Phase {plan.phase}" if plan.phase else session_phase)
    spine = _text(registry.get(plan.spine).label)
    lines = [
        "## Plan index",
        "",
        f"- **Authoritative plan:** [{_text(plan.title, 120)}]({_url(target)}) ({spine})",
        f"- **Goal:** {_text(plan.goal, 600) or 'the plan states none'}",
        f"- **Current phase:** {_text(phase) or 'not recorded'}",
        f"- **Progress:** {progress(plan)}",
    ]
    if plan.next_task:
        lines.append(f"- **Next task:** {_text(plan.next_task.title or plan.next_task.id, 160)}")
    none = ["The plan states none, so the session's own criteria stand."]
    lines += ["", "### Acceptance criteria", "", *(_list(plan.acceptance, _CRITERIA) or none)]
    if plan.risks:
        lines += ["", "### Highest risks", "", *_list(plan.risks, _RISKS)]
    if kept := [name for name in plan.remember if re.fullmatch(r"\w+(?:[.-]\w+)*", name)]:
        lines.append(f"<!-- done in {_key(plan.path)}: {' '.join(kept)} -->")
    return "\n".join(lines) + "\n"


def _key(path: str) -> str:
    return re.sub(r"-{2,}", "-", _url(posixpath.basename(path)))


def remembered(block: str, path: str) -> frozenset[str]:
    """Tasks that an earlier index of the same plan had as done."""
    found = re.search(rf"(?m)^<!-- done in {re.escape(_key(path))}: (.*) -->", block)
    return frozenset(found[1].split() if found else ())
