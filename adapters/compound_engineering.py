"""Compound Engineering: brainstorms, and plans of every generation, in Markdown or HTML."""

import posixpath
import re
from typing import Any

from ledgergate.adapters.document import RISKS, Document, stem, task_title
from ledgergate.adapters.model import NativePlan, Project, Task
from ledgergate.ledger import inline, markdown
from ledgergate.ledger.markdown import HEADING, ITEM, TEXT, Block
from ledgergate.repo import yaml
from ledgergate.repo.errors import LedgergateError

LABEL = "Compound Engineering"
SKILL_MODE = 1
READS_FOLDERS = False
_UNIT = r"(?i)[\W_]*(?:(?:implementation )?unit\s+U?|U)(\d+(?:\.\d+)?[a-z]?)(?:[*_]*\s*(?:[:.—–)(·-]|$)|\s)"
_PLAN_GOAL = (
    "overview",
    "summary",
    "problem frame",
    "what we're building",
    "goals?|objective",
    "problem.*",
    ".*summary",
)
_BRAINSTORM_GOAL = ("problem frame", "what we(?:'re| are) building", *_PLAN_GOAL)


def docs_root(project: Project) -> str:
    text = project.peek(".compound-engineering/config.yaml")
    try:
        settings = yaml.load(text)[0] if "docs_root" in text else {}
    except LedgergateError:
        return "docs"
    root = settings.get("docs_root") if isinstance(settings, dict) else None
    return posixpath.normpath(root) if isinstance(root, str) and root.strip() else "docs"


def folders(project: Project, *names: str) -> list[str]:
    root = docs_root(project)
    return [posixpath.normpath(f"{root}/{name}") for name in names]


def is_planning(project: Project, path: str) -> bool:
    return any(path.startswith(f"{folder}/") for folder in folders(project, "plans", "brainstorms", "solutions"))


def find(project: Project) -> list[str]:
    places = (*folders(project, "plans", "brainstorms"), *project.plan_dirs)
    return [path for folder in places for path in project.walk(folder) if path.endswith((".md", ".html"))]


def claims(project: Project, path: str) -> bool:
    text = project.peek(path)
    marks = r"(?mi)^(?:artifact_contract: *.?ce-|topic:|#{2,3} (?:goal capsule|implementation units|problem frame))"
    if re.search(marks, text) or 'id="goal-capsule"' in text:
        return True
    named = re.search(r"-(?:feat|fix|refactor|chore)-.*-plan\.|-(?:requirements|brainstorm)\.", path)
    return project.is_file(path) and bool(named or is_planning(project, path))


def read(project: Project, path: str) -> NativePlan:
    document, front = _parse(project.text(path), path)
    units = _units(document)
    is_brainstorm = not units and _looks_like_brainstorm(path, front)
    # The generation of plans that holds the requirements and the units in one file.
    is_unified = "artifact_contract" in front or any(document.sections("goal capsule"))
    remember: list[str] = []
    if units and not any(unit.done for unit in units):
        units = _done_by_commits(project, path, units)
        remember = [unit.id for unit in units if unit.done]
    return NativePlan(
        _title(document, front, path),
        _goal(document, is_brainstorm),
        document.items(*_acceptance_headings(is_brainstorm, is_unified, bool(units)), "success metrics"),
        document.items(RISKS),
        units,
        *document.boxes,
        preliminary=is_brainstorm and (not is_unified or "/brainstorms/" in path),
        remember=remember,
    )


def _parse(text: str, path: str) -> tuple[Document, dict[str, Any]]:
    """The document and its front matter, of which HTML has none."""
    if path.lower().endswith((".html", ".htm")):
        from ledgergate.adapters import html

        return Document(html.blocks(text)), {}
    return Document.parse(text, path), markdown.front_matter(text)


def _looks_like_brainstorm(path: str, front: dict[str, Any]) -> bool:
    return bool(re.search(r"/brainstorms/|-(?:requirements|brainstorm)\.\w+$", path)) or "topic" in front


def _title(document: Document, front: dict[str, Any], path: str) -> str:
    title = front.get("title")
    if isinstance(title, str) and title.strip():
        return inline.one_line(title)
    return document.title or stem(path)


def _goal(document: Document, is_brainstorm: bool) -> str:
    """From the goal capsule; else from the first section that states a goal; else the opening paragraph."""
    capsule = next(document.sections("goal capsule"), Document([]))
    goal = capsule.labelled("objective|goal") or capsule.paragraph("objective") or capsule.lead()
    return goal or document.paragraph(*(_BRAINSTORM_GOAL if is_brainstorm else _PLAN_GOAL)) or document.lead()


def _acceptance_headings(is_brainstorm: bool, is_unified: bool, has_units: bool) -> tuple[str, ...]:
    """Where this generation of document keeps its acceptance criteria, the likeliest heading first."""
    if is_brainstorm or (is_unified and not has_units):
        return "definition of done", "success criteria", "requirements", "acceptance criteria"
    if is_unified:
        return "definition of done", "success criteria", "requirements(?: trace)?", "acceptance criteria"
    if has_units:
        return "requirements trace", "requirements", "acceptance criteria", "definition of done", "success criteria"
    return "acceptance criteria", "requirements trace", "success criteria", "definition of done", "requirements"


def _done_by_commits(project: Project, path: str, units: list[Task]) -> list[Task]:
    """The units, each done if a commit's subject names it or the index had it as done."""
    worked = project.remembered.union(*map(_units_named, project.subjects(path)))
    return [unit._replace(done=unit.id in worked) for unit in units]


def _units_named(subject: str) -> set[str]:
    """`Add mute (U3)`, `(U1, U2)` or `(U1-U3)`, perhaps before a pull request's number."""
    found = re.search(r"\((U\d[^()]*)\)(?:\s*\(#\d+\))?\s*$", subject)
    if not found:
        return set()
    spans = re.findall(r"U(\d{1,3})\s*(?:-|–|\.\.)\s*U?(\d{1,3})", found[1])
    return {
        *re.findall(r"U\d+(?:\.\d+)?[a-z]?", found[1]),
        *(f"U{n}" for a, b in spans for n in range(int(a), int(b) + 1)),
    }


def _units(document: Document) -> list[Task]:
    """Headings or checkboxes. Outside their own section, plain text that opens with an id only refers to a unit."""
    found = _scan(document, loose=False)
    return found or _scan(next(document.sections("implementation units?"), Document([])), loose=True)


def _scan(document: Document, loose: bool) -> list[Task]:
    """Each unit once, under its first title. It is done or started if any of its mentions says so."""
    units: dict[str, Task] = {}
    for position, block in enumerate(document.blocks):
        if _may_open_unit(block, loose) and (unit := _unit_at(document, position)):
            first = units.get(unit.id, unit)
            units[unit.id] = first._replace(done=first.done or unit.done, started=first.started or unit.started)
    return list(units.values())


def _may_open_unit(block: Block, loose: bool) -> bool:
    """A heading or a top-level checkbox. If `loose`, also an item or a paragraph that opens in bold."""
    if block.kind == HEADING or (block.box is not None and block.level == 1):
        return True
    return loose and block.kind in (ITEM, TEXT) and block.level <= 1 and "**" in block.text[:12]


def _unit_at(document: Document, position: int) -> Task | None:
    """The unit that a block opens. Its checkbox says whether it is done; for a heading with none, its steps do."""
    block = document.blocks[position]
    source, box = _without_box(block)
    found = re.match(_UNIT, source)
    if not found:
        return None
    name, title = f"U{found[1].lower()}", task_title(source)
    if block.kind == HEADING and box is None:
        return Task(name, title, *document.under(position).step_progress())
    return Task(name, title, bool(box))


def _without_box(block: Block) -> tuple[str, bool | None]:
    """A block's text, and whether its checkbox is ticked. In these plans a heading can have one too."""
    if block.kind == HEADING and (box := re.match(r"\[([ xX])\]\s*", block.text)):
        return block.text[box.end() :], box[1] != " "
    return block.body, block.box
