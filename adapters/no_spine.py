"""No spine: the session's own `plan.md` is the plan."""

from ledgergate.adapters.document import RISKS, Document, stem
from ledgergate.adapters.model import NativePlan, Project

LABEL = "no spine"
READS_FOLDERS = False


def find(project: Project) -> list[str]:
    return []


def read(project: Project, path: str) -> NativePlan:
    document = Document.open(project, path)
    goal, acceptance, risks = (
        "(?:user-visible )?goal",
        "acceptance(?: evidence| criteria)?|success criteria",
        "(?:highest-cost )?failure modes|risks",
    )

    def recorded(items: list[str]) -> list[str]:
        return [item for item in items if item != "None recorded."]

    return NativePlan(
        document.title or stem(path),
        document.paragraph(goal) or document.labelled(goal) or document.lead(),
        recorded(document.items(acceptance) or document.listed_after(acceptance)),
        recorded(document.items(RISKS) or document.listed_after(risks)),
        document.checklist(r"\d+"),
        *document.boxes,
    )
