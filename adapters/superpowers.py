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
READS_FOLDERS = False
_FOLDERS = ("docs/superpowers/plans", "docs/superpowers/specs", "docs/plans")
_ID = r"[A-Z]{0,2}-?\d+(?:[.-]\d+)*[A-Za-z]?|[A-Z]"
_TASK = rf"[\W_]*(?i:task)\s+({_ID})[*_]*\s*(?:[:：.—–)(\[]|-\s|$)"
_ACCEPTANCE = ("success criteria", "acceptance criteria", "goals")
_GOAL = ("goal", "overview", "summary", "purpose", "goals", "problem.*", "motivation", "background|context")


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
    headings = _task_headings(document)
    positions = [position for _, position in headings]
    recorded = _progress(project, path)
    tasks = [_task(document, name, position, recorded) for name, position in headings]
    outside = _outside_tasks(document, positions)
    head = Document(document.blocks[: positions[0]]) if tasks else document
    spec = _read_spec(project, path) if tasks else Document([])
    return NativePlan(
        document.title or stem(path),
        _goal(head),
        _acceptance(outside, head, spec),
        outside.items(RISKS) or spec.items(RISKS),
        tasks,
        *document.boxes,
        phase_name=_current_chunk(document, tasks, positions),
        preliminary=not tasks and bool(re.search(r"/specs/|-(?:design|spec)\.md$", path)),
        remember=[task.id.lower() for task in tasks if task.id.lower() in recorded],
    )


def _task(document: Document, name: str, position: int, recorded: frozenset[str]) -> Task:
    """The task under a heading. It is done if `progress.md` records it, or if all its steps are ticked."""
    all_ticked, started = document.under(position).step_progress()
    return Task(name, task_title(document.blocks[position].text), name.lower() in recorded or all_ticked, started)


def _goal(head: Document) -> str:
    """`head` is what stands above the first task."""
    return head.labelled("goal") or head.paragraph(*_GOAL) or head.labelled("purpose|problem|summary") or head.lead()


def _acceptance(outside: Document, head: Document, spec: Document) -> list[str]:
    """A section outside the tasks; else a labelled list above them; else a section of the spec."""
    labels = "success criteria|acceptance criteria"
    return outside.items(*_ACCEPTANCE) or head.listed_after(labels) or spec.items(*_ACCEPTANCE)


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


def _current_chunk(document: Document, tasks: list[Task], positions: list[int]) -> str:
    """The heading of the phase or chunk that holds the first open task. Empty if there is none."""
    for task, position in zip(tasks, positions, strict=True):
        if not task.done:
            return _chunk(document, position)
    return ""


def _chunk(document: Document, position: int) -> str:
    level = document.blocks[position].level
    parent = next((b for b in reversed(document.blocks[:position]) if b.kind == HEADING and b.level < level), None)
    return inline.plain(parent.text) if parent and re.match(r"(?i)\W*(?:phase|chunk)\b", parent.text) else ""


def _read_spec(project: Project, path: str) -> Document:
    spec = _spec_path(project, path)
    return _document(project.text(spec), spec) if spec else Document([])


def _spec_path(project: Project, path: str) -> str | None:
    """The spec that the plan's opening names, else the design that has the plan's slug."""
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
