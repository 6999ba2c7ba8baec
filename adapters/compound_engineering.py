"""Compound Engineering: brainstorms, and plans of every generation, in Markdown or HTML."""

import posixpath
import re
from itertools import takewhile
from typing import Any

from ..ledger import inline, layout, markdown
from ..ledger.markdown import ROW, TEXT
from ..repo import yaml
from ..repo.errors import LedgergateError
from ..repo.snapshot import join
from . import places, units, vocabulary
from .document import Document, stem
from .model import NativePlan, Project

LABEL = "Compound Engineering"
SKILL_MODE = 1
READS_FOLDERS = False
_CONFIG = ".compound-engineering"
_PLAN_STEPS = ("plans", "brainstorms")
_MAIN_STEPS = (*_PLAN_STEPS, "solutions")
_OTHER_STEPS = ("ideation", "explainers", "dogfood-reports", "pulse-reports", "feedback-sweep", "personas")
_FORMATS = (".md", ".html")
_NAME = r"[-/](?:feat|fix|refactor|chore)-[^/]*-plan\.|-(?:requirements|brainstorm)\."
_KEYS = r"(?mi)^(?:artifact_contract: *.?ce-|topic:)"
_PLAN_KEYS = r"(?mi)^(?:type: *.?(?:feat|fix|refactor|chore)\b|origin:.*brainstorms/)"
_SOLUTION_KEYS = r"(?mi)^(?:problem_type|applies_when|root_cause|symptoms|module):"
_SECTIONS = "goal capsule|implementation units|problem frame"
_ANY_PLAN = r"(?mi)^ *[-*] \[[ x]\] |^#+ .{0,20}(?:acceptance|success criteria|implementation|what we.re building)"
_COMPLETED = r"\W*(?:completed?|done|shipped|implemented)(?: on)?(?:\W*$| ?[(（,;.]| [—–-] | 20\d\d)"
_IN_PART = r"\b(?:part|except|but\b|only|not\b|pending|remain|defer|await|open|todo|\d+ ?(?:of|/) ?\d|phase \w\b|u\d)"
_PLAN_GOAL = ("overview", "summary", "problem frame", "what we're building")
_BRAINSTORM_GOAL = ("problem frame", "what we(?:'re| are) building", "overview", "summary")


def docs_root(project: Project, subproject: str = "") -> str:
    """As seen from the subproject."""
    text = project.peek(join(subproject, _CONFIG, "config.yaml"))
    try:
        settings = yaml.load(text)[0] if "docs_root" in text else {}
    except LedgergateError:
        return "docs"
    root = settings.get("docs_root") if isinstance(settings, dict) else None
    return posixpath.normpath(root) if isinstance(root, str) and root.strip() else "docs"


def folders(project: Project, *names: str, subproject: str = "") -> list[str]:
    root = docs_root(project, subproject)
    return [posixpath.normpath(join(subproject, root, name)) for name in names]


def _owner(project: Project, path: str, steps: tuple[str, ...]) -> str | None:
    """The subproject, or the root, in whose folder for one of these steps a file is."""
    if not any(f"/{step}/" in f"/{path}" for step in steps):
        return None
    owners = reversed(places.ancestors(path))
    return next((sub for sub in owners if places.is_below(path, folders(project, *steps, subproject=sub))), None)


def is_planning(project: Project, path: str) -> bool:
    subproject = _owner(project, path, _MAIN_STEPS)
    if subproject is not None:
        # A website may have pages and data about its price plans and its solutions.
        if not subproject and path.lower().endswith((".md", ".markdown")):
            return True
        return not layout.is_sample(subproject) and (_is_configured(project, subproject) or _has_sign(project, path))
    folder, name = posixpath.split(path)
    subproject = folder if name == "CONCEPTS.md" else _owner(project, path, _OTHER_STEPS)
    if subproject is None or layout.is_sample(subproject):
        return False
    return places.is_dated(path) or _is_used(project, subproject)


def _is_configured(project: Project, subproject: str) -> bool:
    return project.is_dir(join(subproject, _CONFIG))


def _is_used(project: Project, subproject: str) -> bool:
    if _is_configured(project, subproject):
        return True
    main = folders(project, *_MAIN_STEPS, subproject=subproject)
    if not subproject:
        return any(map(project.is_dir, main))
    return any(_has_sign(project, path) for folder in main for path in project.walk(folder) if path.endswith(_FORMATS))


def _has_sign(project: Project, path: str) -> bool:
    """Whether a file's name or content shows that the workflow wrote it."""
    if places.is_dated(path) or (re.search(_NAME, path) and "/solutions/" not in path):
        return True
    text = project.peek(path)
    front = markdown.split_front_matter(text)[0] or ""
    return bool(re.search(_SOLUTION_KEYS if "/solutions/" in path else _PLAN_KEYS, front)) or _has_marks(text, path)


def _has_marks(text: str, path: str) -> bool:
    if re.search(_KEYS, markdown.split_front_matter(text)[0] or ""):
        return True
    if path.lower().endswith((".html", ".htm")):
        return 'id="goal-capsule"' in text
    # Only a text that has such a line is parsed, to see whether the line is in a code fence.
    return bool(re.search(rf"(?mi)^#{{2,3}} (?:{_SECTIONS})", text)) and any(
        Document.parse(text, path).sections(f"(?:{_SECTIONS}).*")
    )


def is_among_brainstorms(project: Project, path: str) -> bool:
    """No other workflow writes there."""
    return _owner(project, path, ("brainstorms",)) is not None


def plan_of(project: Project, path: str) -> str | None:
    if not path.endswith(_FORMATS) or places.is_furniture(path):
        return None
    if places.is_below(path, project.plan_dirs):
        return path
    subproject = _owner(project, path, _PLAN_STEPS)
    return None if subproject is None or layout.is_sample(subproject) else path


def find(project: Project) -> list[str]:
    paths = (path for folder in (*folders(project, *_PLAN_STEPS), *project.plan_dirs) for path in project.walk(folder))
    return [path for path in paths if path.endswith(_FORMATS) and not places.is_furniture(path)]


def lessons(project: Project) -> list[str]:
    [folder] = folders(project, "solutions")
    paths = (path for path in project.walk(folder) if path.endswith(".md"))
    return [path for path in paths if not places.is_furniture(path)]


def claims(project: Project, path: str) -> bool:
    text = project.peek(path)
    if not project.is_file(path):
        return False
    if re.search(_NAME, path) or is_among_brainstorms(project, path) or _has_marks(text, path):
        return True
    if _owner(project, path, _PLAN_STEPS) is None or places.is_furniture(path):
        return False
    return is_planning(project, path) or _has_sign(project, path) or bool(re.search(_ANY_PLAN, text))


def read(project: Project, path: str) -> NativePlan:
    document, front = _parse(project.text(path), path)
    planned = document.planned()
    listed = units.read(planned)
    is_brainstorm = not listed and _looks_like_brainstorm(path, front)
    # The generation of plans that holds the requirements and the units in one file.
    is_unified = "artifact_contract" in front or any(document.sections("goal capsule"))
    whole = document.without(units.SECTION)
    headings = _acceptance_headings(is_brainstorm, is_unified, bool(listed))
    plan = NativePlan(
        _title(document, front, path),
        _goal(whole, is_brainstorm),
        whole.acceptance(*headings)
        or _done_among_units(document)
        or whole.overall.items(vocabulary.REQUIREMENTS)
        or whole.measures(),
        whole.risks(),
        listed,
        *planned.boxes,
        preliminary=is_brainstorm and (not is_unified or "/brainstorms/" in f"/{path}"),
    )
    status = str(front.get("status") or document.status)[:200].lower()
    is_completed = bool(re.match(_COMPLETED, status) and not re.search(_IN_PART, status))
    if plan.tasks_done or (is_completed and (plan.has_begun or units.have_open_boxes(planned, listed))):
        return plan._replace(warnings=[_two_readings(plan)] if is_completed and plan.next_task else [])
    return _with_progress(project, path, plan, is_completed) if listed else plan


def _done_among_units(document: Document) -> list[str]:
    """The plan's criteria, where they close the list of units. Of several such sections, each is one unit's."""
    sections = list(document.overall.sections(f"definition of done|(?=overall|final){vocabulary.ACCEPTANCE}"))
    return sections[0].entries() if len(sections) == 1 else []


def _two_readings(plan: NativePlan) -> str:
    ticked = f"{plan.tasks_done} of {len(plan.tasks)} units are ticked"
    return f"the plan has two readings: its status is completed, but {ticked}; the ticks are used"


def _with_progress(project: Project, path: str, plan: NativePlan, is_completed: bool) -> NativePlan:
    """For a plan with no ticks: its status says which units are done, or the commits that name a unit do."""
    standing, undone = units.named_by(project.subjects(path))
    # The commits of the first units may have been squashed. One that is missing among later ones was dropped.
    squashed = project.remembered.intersection(takewhile(lambda name: name not in standing, (u.id for u in plan.tasks)))
    worked = (squashed | standing) - undone
    closed = {unit.id for unit in plan.tasks if is_completed and not units.is_put_off(unit)} - undone
    tasks = [unit._replace(done=unit.id in worked or unit.id in closed) for unit in plan.tasks]
    return plan._replace(tasks=tasks, remember=[unit.id for unit in tasks if unit.id in worked])


def _parse(text: str, path: str) -> tuple[Document, dict[str, Any]]:
    """The document and its front matter, of which HTML has none."""
    if path.lower().endswith((".html", ".htm")):
        from . import html

        return Document(html.blocks(text)), {}
    return Document.parse(text, path), markdown.front_matter(text)


def _looks_like_brainstorm(path: str, front: dict[str, Any]) -> bool:
    return bool(re.search(r"(?:^|/)brainstorms/|-(?:requirements|brainstorm)\.\w+$", path)) or "topic" in front


def _title(document: Document, front: dict[str, Any], path: str) -> str:
    title = front.get("title")
    if isinstance(title, str) and title.strip():
        return inline.one_line(title)
    return document.title or stem(path)


def _goal(document: Document, is_brainstorm: bool) -> str:
    """From the goal capsule; else from the first section that states a goal; else the opening paragraph."""
    blocks = next(document.sections("goal capsule"), Document([])).blocks
    capsule = Document([block._replace(kind=TEXT) if block.kind == ROW else block for block in blocks])
    goal = capsule.labelled(vocabulary.AIM) or capsule.paragraph("objective") or capsule.lead()
    return goal or document.goal(*(_BRAINSTORM_GOAL if is_brainstorm else _PLAN_GOAL))


def _acceptance_headings(is_brainstorm: bool, is_unified: bool, has_units: bool) -> tuple[str, ...]:
    """Where this generation of document keeps its acceptance criteria, the likeliest heading first."""
    if is_brainstorm or (is_unified and not has_units):
        return "definition of done", "success criteria", "requirements", "acceptance criteria"
    if is_unified:
        return "definition of done", "success criteria", "requirements(?: trace)?", "acceptance criteria"
    if has_units:
        return "requirements trace", "requirements", "acceptance criteria", "definition of done", "success criteria"
    return "acceptance criteria", "requirements trace", "success criteria", "definition of done"
