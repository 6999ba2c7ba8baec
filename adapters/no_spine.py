"""Plain Markdown: the session's own `plan.md`, or the document of a spine that has no adapter."""

import contextlib

from ..ledger import plan_file
from ..repo.errors import LedgergateError
from .model import NativePlan, Project, remember
from .places import stem

LABEL = "no spine"
READS_FOLDERS = False
_GOAL = "(?:user-visible )?goal"


def find(project: Project) -> list[str]:
    return []


def read(project: Project, path: str) -> NativePlan:
    text = project.text(path)
    with contextlib.suppress(LedgergateError):  # Damaged markers are told of where the index is refreshed.
        text = plan_file.without_block(text)  # What the index says is another plan's.
    return remember((__name__, path, text), lambda: _parse(text, path))


def _parse(text: str, path: str) -> NativePlan:
    from .document import Document

    document = Document.parse(text, path)
    planned = document.planned()
    # What stands under the ledger's own heading is the goal, even where it looks like metadata.
    goals = (document.under(n) for n in document.positions(_GOAL) if document.blocks[n].level == document.top_level)
    goal = next(goals, Document([]))
    tasks = planned.checklist(r"\d+")
    with_boxes = [name for name, position in planned.task_headings() if planned.under(position).boxes[0]]
    return NativePlan(
        document.title or stem(path),
        goal.lead() or "; ".join(goal.entries()) or document.goal(_GOAL),
        _recorded(document.acceptance() or document.measures()),
        _recorded(document.risks()),
        tasks,
        *planned.boxes,
        unread=planned.unread_tasks(with_boxes) if tasks else [],
    )


def _recorded(items: list[str]) -> list[str]:
    return [item for item in items if item != plan_file.NONE_RECORDED]
