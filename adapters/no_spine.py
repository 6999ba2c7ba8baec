"""Plain Markdown: the session's own `plan.md`, or the document of a spine that has no adapter."""

from ledgergate.adapters.document import Document, stem
from ledgergate.adapters.model import NativePlan, Project

LABEL = "no spine"
READS_FOLDERS = False


def find(project: Project) -> list[str]:
    return []


def read(project: Project, path: str) -> NativePlan:
    document = Document.open(project, path)
    planned = document.planned()
    return NativePlan(
        document.title or stem(path),
        document.goal("(?:user-visible )?goal"),
        _recorded(document.acceptance()),
        _recorded(document.risks()),
        planned.checklist(r"\d+"),
        *planned.boxes,
    )


def _recorded(items: list[str]) -> list[str]:
    return [item for item in items if item != "None recorded."]
