"""What the text of a Compound Engineering plan or brainstorm says."""

import re
from typing import Any

from ...ledger import inline, markdown
from ...ledger.markdown import ROW, TEXT
from .. import vocabulary
from ..document import Document
from ..model import NativePlan
from ..places import stem
from . import units

_COMPLETED = r"\W*(?:completed?|done|shipped|implemented)(?: on)?(?:\W*$| ?[(（,;.]| [—–-] | 20\d\d)"
_IN_PART = r"\b(?:part|except|but\b|only|not\b|pending|remain|defer|await|open|todo|\d+ ?(?:of|/) ?\d|phase \w\b|u\d)"
_BRAINSTORM = r"(?:^|/)brainstorms/|-(?:requirements|brainstorm)\.\w+$"
_PLAN_GOAL = ("overview", "summary", "problem frame", "what we're building")
_BRAINSTORM_GOAL = ("problem frame", "what we(?:'re| are) building", "overview", "summary")


def read(text: str, path: str) -> NativePlan:
    document, front = _parse(text, path)
    planned = document.planned()
    listed = units.read(planned)
    is_brainstorm = not listed and ("topic" in front or bool(re.search(_BRAINSTORM, path)))
    # The generation of plans that holds the requirements and the units in one file.
    is_unified = "artifact_contract" in front or any(document.sections("goal capsule"))
    whole = document.without(units.SECTION)
    headings = _acceptance_headings(is_brainstorm, is_unified, bool(listed))
    title = front.get("title")
    plan = NativePlan(
        inline.one_line(title) if isinstance(title, str) and title.strip() else document.title or stem(path),
        _goal(whole, is_brainstorm),
        whole.acceptance(*headings)
        or _done_among_units(document)
        or whole.overall.items(vocabulary.REQUIREMENTS)
        or whole.measures(),
        whole.risks(),
        listed,
        *planned.boxes,
        preliminary=is_brainstorm and (not is_unified or "/brainstorms/" in f"/{path}"),
        unread=units.unread(planned, listed),
    )
    status = str(front.get("status") or document.status)[:200].lower()
    if not plan.next_task or not re.match(_COMPLETED, status) or re.search(_IN_PART, status):
        return plan
    if plan.has_begun or units.have_open_boxes(planned, listed):
        ticked = f"{plan.tasks_done} of {len(listed)} units are ticked"
        warning = f"the plan has two readings: its status is completed, but {ticked}; the ticks are used"
        return plan._replace(warnings=[warning])
    return plan._replace(tasks=[unit._replace(done=not units.is_put_off(unit)) for unit in listed])


def _done_among_units(document: Document) -> list[str]:
    """Return the plan's criteria where they close the list of units. Of several such sections, each is one unit's."""
    sections = list(document.overall.sections(f"definition of done|(?=overall|final){vocabulary.ACCEPTANCE}"))
    return sections[0].entries() if len(sections) == 1 else []


def _parse(text: str, path: str) -> tuple[Document, dict[str, Any]]:
    """Return the document and its front matter, of which HTML has none."""
    if path.lower().endswith((".html", ".htm")):
        from . import html

        return Document(html.blocks(text)), {}
    return Document.parse(text, path), markdown.front_matter(text)


def _goal(document: Document, is_brainstorm: bool) -> str:
    """Return the goal from the goal capsule, or else from the section where such a document states it."""
    blocks = next(document.sections("goal capsule"), Document([])).blocks
    capsule = Document([block._replace(kind=TEXT) if block.kind == ROW else block for block in blocks])
    goal = capsule.labelled(vocabulary.AIM) or capsule.paragraph("objective") or capsule.lead()
    return goal or document.goal(*(_BRAINSTORM_GOAL if is_brainstorm else _PLAN_GOAL))


def _acceptance_headings(is_brainstorm: bool, is_unified: bool, has_units: bool) -> tuple[str, ...]:
    """Return the headings of this generation's acceptance criteria, the likeliest first."""
    if is_brainstorm or (is_unified and not has_units):
        return "definition of done", "success criteria", "requirements", "acceptance criteria"
    if is_unified:
        return "definition of done", "success criteria", "requirements(?: trace)?", "acceptance criteria"
    if has_units:
        return "requirements trace", "requirements", "acceptance criteria", "definition of done", "success criteria"
    return "acceptance criteria", "requirements trace", "success criteria", "definition of done"
