"""Plain Markdown: the session's own `plan.md`, or the document of a spine that has no adapter."""

from .document import Document, stem
from .model import NativePlan, Project

LABEL = "no spine"
READS_FOLDERS = False
_GOAL = "(?:user-visible )?goal"


def find(project: Project) -> list[str]:
    return []


def read(project: Project, path: str) -> NativePlan:
    document = Document.open(project, path)
    planned = document.planned()
    return NativePlan(
        document.title or stem(path),
        _goal(document),
        _recorded(document.acceptance() or document.measures()),
        _recorded(document.risks()),
        planned.checklist(r"\d+"),
        *planned.boxes,
    )


def _goal(document: Document) -> str:
    """What the ledger has under its own heading is the goal, even where it looks like metadata."""
    own = (document.under(n) for n in document.positions(_GOAL) if document.blocks[n].level == document.top_level)
    section = next(own, Document([]))
    return section.lead() or "; ".join(section.entries()) or document.goal(_GOAL)


def _recorded(items: list[str]) -> list[str]:
    return [item for item in items if item != "None recorded."]
