"""Compound Engineering: brainstorms, and plans of every generation, in Markdown or HTML."""

import posixpath
import re

from ledgergate.adapters.document import RISKS, Document, stem, task_title
from ledgergate.adapters.model import NativePlan, Project, Task
from ledgergate.ledger import inline, markdown
from ledgergate.ledger.markdown import HEADING, ITEM, TEXT
from ledgergate.repo import yaml
from ledgergate.repo.errors import LedgergateError

LABEL = "Compound Engineering"
SKILL_MODE = 1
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
    text = project.text(path)
    if path.lower().endswith((".html", ".htm")):
        from ledgergate.adapters import html

        document, front = Document(html.blocks(text)), {}
    else:
        document, front = Document.parse(text, path), markdown.front_matter(text)
    units = _units(document)
    is_brainstorm = not units and bool(
        re.search(r"/brainstorms/|-(?:requirements|brainstorm)\.\w+$", path) or "topic" in front
    )
    unified = "artifact_contract" in front or any(document.sections("goal capsule"))
    remember: list[str] = []
    if units and not any(unit.done for unit in units):
        worked = project.remembered.union(*map(_units_named, project.subjects(path)))
        units = [unit._replace(done=unit.id in worked) for unit in units]
        remember = [unit.id for unit in units if unit.done]
    capsule = next(document.sections("goal capsule"), Document([]))
    goal = capsule.labelled("objective|goal") or capsule.paragraph("objective") or capsule.lead()
    acceptance: tuple[str, ...]
    if is_brainstorm or (unified and not units):
        acceptance = ("definition of done", "success criteria", "requirements", "acceptance criteria")
    elif unified:
        acceptance = ("definition of done", "success criteria", "requirements(?: trace)?", "acceptance criteria")
    elif units:
        acceptance = (
            "requirements trace",
            "requirements",
            "acceptance criteria",
            "definition of done",
            "success criteria",
        )
    else:
        acceptance = (
            "acceptance criteria",
            "requirements trace",
            "success criteria",
            "definition of done",
            "requirements",
        )
    title = front.get("title")
    return NativePlan(
        inline.one_line(title) if isinstance(title, str) and title.strip() else document.title or stem(path),
        goal or document.paragraph(*(_BRAINSTORM_GOAL if is_brainstorm else _PLAN_GOAL)) or document.lead(),
        document.items(*acceptance, "success metrics"),
        document.items(RISKS),
        units,
        *document.boxes,
        preliminary=is_brainstorm and not (unified and "/brainstorms/" not in path),
        remember=remember,
    )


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
    units: dict[str, Task] = {}
    for position, block in enumerate(document.blocks):
        bold = loose and block.kind in (ITEM, TEXT) and block.level <= 1 and "**" in block.text[:12]
        if not (block.kind == HEADING or (block.box is not None and block.level == 1) or bold):
            continue
        marked = re.match(r"\[([ xX])\]\s*", block.text) if block.kind == HEADING else None
        source = block.text[marked.end() :] if marked else block.body
        if not (unit := re.match(_UNIT, source)):
            continue
        name = f"U{unit[1].lower()}"
        if block.kind == HEADING and not marked:
            steps = [step.box for step in document.under(position).blocks if step.box is not None]
            done, started = bool(steps) and all(steps), any(steps)
        else:
            done, started = bool(block.box or (marked and marked[1] != " ")), False
        before = units.get(name, Task(name, task_title(source)))
        units[name] = before._replace(done=before.done or done, started=before.started or started)
    return list(units.values())
