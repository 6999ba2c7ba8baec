"""The generated block of `plan.md`: the same bytes for the same facts, and short however long the plan.

It is written as Markdown formatters would leave it, and compared by what it says, whatever one did to it.
"""

import posixpath
import re
from collections.abc import Iterable, Sequence

from ..ledger import inline, secrets
from . import registry
from .model import NativePlan

_CRITERIA, _RISKS = 10, 4
# Prettier may be set to wrap prose, and would then rewrite every new index.
_HANDS_OFF, _HANDS_ON = "<!-- prettier-ignore-start -->", "<!-- prettier-ignore-end -->"
_MEMORY = r"(?m)^[ \t]*<!-- done in (\S+): (.*) -->\n?"
_COUNT = r"(?:at least )?(\d+) of (\d+) (tasks done|boxes ticked)"
_PROGRESS_LINE = r"(?m)^([-*+] +\*\*Progress:\*\* ).*\n(?:  .*\n)*"
_NEXT_TASK_LINE = r"(?m)^[-*+] +\*\*Next task:\*\* .*\n(?:  .*\n)*"


def _text(words: str, width: int = 240) -> str:
    return inline.as_steady_text(inline.shorten(inline.one_line(secrets.mask(words)), width))


def _list(items: Sequence[str], most: int) -> list[str]:
    shown = items if len(items) <= most else items[: most - 1]
    more = [f"- …and {len(items) - len(shown)} more in the plan"] if len(items) > most else []
    return [*(f"- {text}" for text in map(_text, shown) if text), *more]


def progress(plan: NativePlan) -> str:
    """Return how far a plan is, in words."""
    parts = []
    if plan.tasks:
        parts.append(f"{plan.tasks_done} of {len(plan.tasks)} tasks done")
    if plan.checkboxes_total and (plan.checkboxes_total, plan.checkboxes_done) != (len(plan.tasks), plan.tasks_done):
        parts.append(f"{plan.checkboxes_done} of {plan.checkboxes_total} boxes ticked")
    return "; ".join(parts) or "the plan lists no tasks"


def _progress_lines(plan: NativePlan, is_closed: bool) -> list[str]:
    """Return the lines on progress. A closed session's index is final, so it names no task that may be done."""
    if is_closed and plan.may_be_finished:
        count = f"{plan.tasks_done} of {len(plan.tasks)} tasks done"
        return [f"- **Progress:** at least {count}; the workflow's record of the last one is gone"]
    if is_closed and (plan.tasks or plan.checkboxes_total) and not plan.has_begun:
        return [f"- **Progress:** the workflow recorded none ({progress(plan)})"]
    lines = [f"- **Progress:** {progress(plan)}"]
    if task := plan.next_task:
        lines.append(f"- **Next task:** {_text(task.title, 160) or _text(task.id)}".rstrip())
    return lines


def render(plan: NativePlan, target: str, session_phase: str, is_closed: bool = False) -> str:
    """Return the index. `target` is the plan's path as seen from `plan.md`."""
    phase = plan.phase_name or (f"Phase {plan.phase}" if plan.phase else session_phase)
    spine = _text(registry.reader(plan.spine).label)
    title = inline.shorten(inline.one_line(secrets.mask(plan.title)), 120)
    lines = [
        "## Plan index",
        "",
        f"- **Authoritative plan:** {inline.link(title, target)} ({spine})",
        f"- **Goal:** {_text(plan.goal, 600) or 'the plan states none'}",
        f"- **Current phase:** {_text(phase) or 'not recorded'}",
        *_progress_lines(plan, is_closed),
    ]
    none = ["The plan states none, so the session's own criteria stand."]
    lines += ["", "### Acceptance criteria", "", *(_list(plan.acceptance, _CRITERIA) or none)]
    if risks := _list(plan.risks, _RISKS):
        lines += ["", "### Highest risks", "", *risks]
    return "\n".join(["", _HANDS_OFF, "", *lines, "", _HANDS_ON, "", ""]) + _memory(_key(plan.path), plan.remember)


def _key(path: str) -> str:
    return re.sub(r"-{2,}", "-", inline.url(posixpath.basename(path)))


def _memory(key: str, done: Iterable[str]) -> str:
    """Return the comment that keeps which tasks are done, for clones that lack the workflow's own record."""
    kept = [name for name in dict.fromkeys(done) if re.fullmatch(r"\w+(?:[.-]\w+)*", name)]
    return f"<!-- done in {key}: {' '.join(kept)} -->\n\n" if kept else ""


def remembered(block: str, path: str) -> frozenset[str]:
    """Return the tasks that an index of the same plan has as done."""
    return frozenset(name for key, names in re.findall(_MEMORY, block) if key == _key(path) for name in names.split())


def left_open(block: str) -> int:
    """Return the open tasks of a plan that keeps its progress, as its index last had them."""
    count = re.search(rf"\*\*Progress:\*\* (?!at least){_COUNT}", block)
    return int(count[2]) - int(count[1]) if count and int(count[1]) else 0


def says_the_same(one: str, other: str) -> bool:
    return one == other or _facts(one) == _facts(other)


def _facts(block: str) -> str:
    """Return an index without what a formatter may change: bullets, emphasis, escapes, spaces and a link's spelling."""
    import html
    from urllib.parse import unquote

    unmarked = re.sub(r"(?m)^[ \t]*(?:[-*+] |#+ |[-=]{3,}$)", "", block.replace(_HANDS_OFF, "").replace(_HANDS_ON, ""))
    linked = re.sub(r"\]\(<?([^()<>]*)>?\)", lambda found: f"]({unquote(found[1])})", unmarked)
    return re.sub(r"[\s\\`*_]", "", html.unescape(linked))


def merged(base: str, ours: str, theirs: str) -> str:
    """Merge two indexes. If both have changed, the result says "at least" the greater progress."""
    if says_the_same(base, theirs) or says_the_same(ours, theirs):
        return ours
    if says_the_same(base, ours):
        return theirs
    ahead, behind = sorted((ours, theirs), key=_share_done, reverse=True)
    count = re.search(_COUNT, ahead)
    if count and count[1] != count[2]:
        ahead = re.sub(_NEXT_TASK_LINE, "", ahead)
        ahead = re.sub(_PROGRESS_LINE, rf"\1at least {count[1]} of {count[2]} {count[3]}\n", ahead)
    memories = [*re.findall(_MEMORY, ahead), *re.findall(_MEMORY, behind)]
    if not memories:
        return ahead
    done = (name for key, names in memories if key == memories[0][0] for name in names.split())
    return re.sub(_MEMORY + "\n?", "", ahead) + _memory(memories[0][0], done)


def _share_done(block: str) -> float:
    count = re.search(_COUNT, block)
    return int(count[1]) / max(int(count[2]), 1) if count else 0
