"""Superpowers: specs and plans, with progress from ticked steps and from its `progress.md`."""

import posixpath
import re
from itertools import pairwise

from ledgergate.adapters import fences
from ledgergate.adapters.document import RISKS, Document, stem, task_title
from ledgergate.adapters.model import NativePlan, Project, Task
from ledgergate.ledger import inline
from ledgergate.ledger.markdown import HEADING

LABEL = "Superpowers"
SKILL_MODE = 2
_FOLDERS = ("docs/superpowers/plans", "docs/superpowers/specs", "docs/plans")
_ID = r"[A-Z]{0,2}-?\d+(?:[.-]\d+)*[A-Za-z]?|[A-Z]"
_TASK = rf"[\W_]*(?i:task)\s+({_ID})[*_]*\s*(?:[:：.—–)(\[]|-\s|$)"
_ACCEPTANCE = ("success criteria", "acceptance criteria", "goals")


def is_planning(project: Project, path: str) -> bool:
    return path.startswith(("docs/superpowers/", "docs/plans/", ".superpowers/"))


def find(project: Project) -> list[str]:
    return [path for folder in (*_FOLDERS, *project.plan_dirs) for path in project.walk(folder) if path.endswith(".md")]


def claims(project: Project, path: str) -> bool:
    text = project.peek(path)
    if "superpowers/" in path or re.search(r"(?m)^>.*(?:superpowers:|REQUIRED SUB-SKILL)", text[:3000]):
        return project.is_file(path)
    if re.match(r"\s*---\n(?:.*\n){0,12}?(?:artifact_contract|type|topic|origin):", text):
        return False
    has_tasks = re.search(r"(?m)^#{2,4} +Task +\w", text)
    is_foreign = re.search(r"(?mi)^## (?:goal capsule|implementation units)", text) or re.search(
        r"-(?:feat|fix|refactor|chore)-.*-plan\.md", path
    )
    return path.endswith("-design.md") or bool(has_tasks and ("**Goal" in text or not is_foreign))


def read(project: Project, path: str) -> NativePlan:
    document = _document(project.text(path), path)
    positions = _task_headings(document)
    recorded = _progress(project, path)
    tasks: list[Task] = []
    chunk = ""
    for name, position in positions:
        steps = [block.box for block in document.under(position).blocks if block.box is not None]
        done = name.lower() in recorded or (bool(steps) and all(steps))
        if not done and all(task.done for task in tasks):
            chunk = _chunk(document, position)
        tasks.append(Task(name, task_title(document.blocks[position].text), done, any(steps)))
    outside = _outside_tasks(document, [position for _, position in positions])
    head = Document(document.blocks[: positions[0][1]] if positions else document.blocks)
    spec_path = _spec(project, path) if tasks else None
    spec = _document(project.text(spec_path), spec_path) if spec_path else Document([])
    goal = ("goal", "overview", "summary", "purpose", "goals", "problem.*", "motivation", "background|context")
    return NativePlan(
        document.title or stem(path),
        head.labelled("goal") or head.paragraph(*goal) or head.labelled("purpose|problem|summary") or head.lead(),
        outside.items(*_ACCEPTANCE) or head.listed_after("|".join(_ACCEPTANCE[:2])) or spec.items(*_ACCEPTANCE),
        outside.items(RISKS) or spec.items(RISKS),
        tasks,
        *document.boxes,
        phase_name=chunk,
        preliminary=not tasks and bool(re.search(r"/specs/|-(?:design|spec)\.md$", path)),
        remember=[task.id.lower() for task in tasks if task.id.lower() in recorded],
    )


def _document(text: str, path: str) -> Document:
    """Where the fences are nested wrongly, the reading whose task numbers run best is the one that was meant."""
    repaired = fences.repair(text)
    readings = [Document.parse(source, path) for source in dict.fromkeys((repaired, text))]
    return max(readings, key=_order) if len(readings) > 1 else readings[0]


def _order(document: Document) -> int:
    numbers = [[int(part[:9]) for part in re.findall(r"\d+", name)] for name, _ in _task_headings(document)]
    return sum(
        1 if after >= before and (after != before or not after) else -1 for before, after in pairwise([[-1], *numbers])
    )


def _task_headings(document: Document) -> list[tuple[str, int]]:
    found, inside = [], 0
    for position, block in enumerate(document.blocks):
        if block.kind != HEADING or (inside and block.level > inside):
            continue
        task = re.match(_TASK, block.text) if block.level > 1 else None
        inside = block.level if task else 0
        if task:
            found.append((task[1], position))
    return found


def _outside_tasks(document: Document, positions: list[int]) -> Document:
    """A task's own acceptance criteria are not the plan's."""
    kept, start = [], 0
    for position in positions:
        kept += document.blocks[start:position]
        start = position + 1 + len(document.under(position).blocks)
    return Document(kept + document.blocks[start:])


def _chunk(document: Document, position: int) -> str:
    level = document.blocks[position].level
    parent = next((b for b in reversed(document.blocks[:position]) if b.kind == HEADING and b.level < level), None)
    return inline.plain(parent.text) if parent and re.match(r"(?i)\W*(?:phase|chunk)\b", parent.text) else ""


def _spec(project: Project, path: str) -> str | None:
    head = project.text(path)[:4000]
    named = re.findall(
        r"[\w./-]+\.md", "\n".join(re.findall(r"(?mi)^\W*(?:design |source )?(?:spec|design)[\w ]{0,12}\W*:.*", head))
    )
    here = posixpath.dirname(path)
    base = re.sub(r"-(?:implementation(?:-plan)?|plan)$", "", stem(path))
    beside = [f"{folder}/{base}-design.md" for folder in (f"{here}/../specs", here)]
    choices = (posixpath.normpath(choice) for choice in (*named, *(f"{here}/{name}" for name in named), *beside))
    return next((choice for choice in choices if choice != path and project.is_file(choice)), None)


def _progress(project: Project, path: str) -> frozenset[str]:
    """The file is seldom committed and is deleted at the end. Without it, what the index knew stands."""
    for place in (f".superpowers/sdd/{stem(path)}/progress.md", ".superpowers/sdd/progress.md"):
        text = project.text(place) if project.is_file(place) else ""
        named = re.search(r"(?i)\bplan:\s*(.+)", text.lstrip().partition("\n")[0])
        if text and (not named or posixpath.basename(path) in re.split(r"[/\\`\"']| \(", named[1].strip())):
            done = re.findall(rf"(?m)^[-*+ ]*(?i:task) +({_ID})\**:\** +(?i:completed?)(?![\w-])", text)
            return frozenset(name.lower() for name in done)
    return project.remembered
