"""Superpowers: specs and plans, with progress from ticked steps and from its `progress.md`."""

import posixpath
import re
from itertools import pairwise

from ..ledger import inline, layout, markdown
from ..ledger.markdown import HEADING
from ..repo.errors import LedgergateError
from ..repo.snapshot import join
from . import compound_engineering, fences, places, progress, vocabulary
from .document import Document, stem
from .model import NativePlan, Project, Task

LABEL = "Superpowers"
SKILL_MODE = 2
READS_FOLDERS = False
_SHARED = "docs/plans"  # Compound Engineering writes here too
_FOLDERS = ("docs/superpowers/plans", "docs/superpowers/specs", _SHARED)
_OWN_FOLDER = r"superpowers/(?!(?:.*/)?docs/plans/)"
_NUMBERED = rf"(?:\[[ xX]\])?[\W_]*(?i:{vocabulary.TASK_WORD})(?:\s+|(?=\d))#?({progress.TASK_ID})[*_]*"
_TASK = rf"{_NUMBERED}\s*(?:[:：.、—–·)(（\[✅]|-\s|$)"
_BARE_TASK = rf"{_NUMBERED}\s+[^a-z\s]"  # with no mark between the number and the name
_CHUNK = rf"(?i)\W*(?:{vocabulary.PHASE_WORD}|chunk)(?![a-z])"
_BANNER = r"superpowers:[a-z]|REQUIRED SUB-SKILL"
_HEADER_FIELD = r"(?m)^\*\*(?:Goal|Architecture|Tech Stack)\b"
_ANY_MARK = rf"{_BANNER}|\*\*Goal|#[^\w\n]{{1,9}}(?i:x\] )?(?i:{vocabulary.TASK_WORD})"
_FOREIGN_KEYS = r"(?m)^(?:artifact_contract|type|topic|origin):"
_FOREIGN_NAME = r"-(?:feat|fix|refactor|chore)-.*-plan\.md|-(?:brainstorm|requirements)\.md"
_SPEC_LINE = (
    r"(?mi)^[^\w\n]*(?:\w+ )?(?:spec|design|.{0,4}(?:规格|设计|設計|仕様)|спек|дизайн)[\w /]{0,12}\W{0,4}[:：].*"
)
_ACCEPTANCE = ("success criteria", "acceptance criteria")


def is_planning(project: Project, path: str) -> bool:
    for folder in ("docs/superpowers", ".superpowers", _SHARED):
        subproject = places.owner(path, folder)
        if subproject is not None and not layout.is_sample(subproject):
            # A website may have pages and data about its price plans.
            return folder != _SHARED or places.is_dated(path) or _has_marks(project.peek(path), path)
    return False


def plan_of(project: Project, path: str) -> str | None:
    if not path.endswith(".md") or places.is_furniture(path):
        return None
    owners = (places.owner(path, folder) for folder in _FOLDERS)
    is_own = any(subproject is not None and not layout.is_sample(subproject) for subproject in owners)
    return path if is_own or places.is_below(path, project.plan_dirs) else None


def find(project: Project) -> list[str]:
    paths = (path for folder in (*_FOLDERS, *project.plan_dirs) for path in project.walk(folder))
    return [path for path in paths if plan_of(project, path)]


def current(project: Project) -> str | None:
    """The one plan that has a progress folder and open tasks."""
    names = {posixpath.basename(folder) for folder in project.children(progress.FOLDER) if project.is_dir(folder)}
    paths = dict.fromkeys(find(project) if names else ())
    under_way = [path for path in paths if stem(path) in names and _is_under_way(project, path)]
    return under_way[0] if len(under_way) == 1 else None


def _is_under_way(project: Project, path: str) -> bool:
    try:
        return progress.done(project, path) is not None and read(project, path).next_task is not None
    except LedgergateError:
        return False


def claims(project: Project, path: str) -> bool:
    if not project.is_file(path) or compound_engineering.is_among_brainstorms(project, path):
        return False
    return bool(re.search(_OWN_FOLDER, path)) or _has_marks(project.peek(path), path)


def _has_marks(text: str, path: str) -> bool:
    """Whether a document's name or content is that of a plan or a spec. Nothing in a code fence counts."""
    # Parsing is slow, and most other documents have none of these words.
    if not path.endswith("-design.md") and (path.endswith((".html", ".htm")) or not re.search(_ANY_MARK, text)):
        return False
    document = _document(text, path)
    opening = [block for block in document.blocks[:12] if block.kind != HEADING]
    if any(re.search(_BANNER, b.text) for b in opening if b.kind == markdown.QUOTE or b.text.startswith("**For ")):
        return True
    if re.search(_FOREIGN_KEYS, markdown.split_front_matter(text)[0] or ""):
        return False
    fields = {field for block in opening for field in re.findall(_HEADER_FIELD, block.text)}
    has_units = any(document.sections("goal capsule|implementation units"))
    if has_units or re.search(_FOREIGN_NAME, path):
        return bool("**Goal" in fields and _task_headings(document))
    return path.endswith("-design.md") or len(fields) == 3 or bool(_task_headings(document))


def read(project: Project, path: str) -> NativePlan:
    document = _document(project.text(path), path).planned()
    headings = _task_headings(document)
    positions = [position for _, position in headings]
    recorded = progress.done(project, path) if headings else frozenset()
    finished = project.remembered if recorded is None else recorded
    tasks = _tasks(document, headings, finished)
    remember = list(dict.fromkeys(task.id.lower() for task in tasks if task.id.lower() in finished))
    outside = document.without_sections_at(set(positions).__contains__)
    head = Document(document.blocks[: positions[0]]) if tasks else document
    spec = _read_spec(project, path) if tasks else Document([])
    return NativePlan(
        document.title or stem(path),
        (head.overall.labelled("goal") if tasks else "") or head.goal() or spec.goal(),
        _acceptance(outside) or _acceptance(spec),
        outside.risks() or spec.risks(),
        tasks,
        *document.boxes,
        phase_name=_current_chunk(document, tasks, positions),
        preliminary=not tasks and bool(re.search(r"/specs/|-(?:design|spec)\.md$", path)),
        remember=remember,
        is_recalled=recorded is None and bool(remember),
    )


def _tasks(document: Document, headings: list[tuple[str, int]], finished: frozenset[str]) -> list[Task]:
    """Where each phase numbers its tasks anew, a line of progress finishes only the first task of that number."""
    tasks, unused = [], set(finished)
    for name, position in headings:
        task = document.task_under(position, name)
        tasks.append(task._replace(done=task.done or name.lower() in unused))
        unused.discard(name.lower())
    return tasks


def _acceptance(document: Document) -> list[str]:
    return (
        document.acceptance(*_ACCEPTANCE)
        or document.overall.items("goals(?: ?(?:and|&|/) ?non-goals)?")
        or document.measures()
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
    return _headings_like(document, _TASK) or _headings_like(document, _BARE_TASK)


def _headings_like(document: Document, pattern: str) -> list[tuple[str, int]]:
    """The id and position of each. One under another is a part of that task, and the title is none."""
    found, inside = [], 0
    for position, block in enumerate(document.blocks):
        if block.kind != HEADING or (inside and block.level > inside):
            continue
        task = re.match(pattern, block.text[:200]) if position != document.title_position else None
        inside = block.level if task else 0
        if task:
            found.append((task[1], position))
    return found


def _current_chunk(document: Document, tasks: list[Task], positions: list[int]) -> str:
    """The heading of the phase or chunk that holds the first open task. Empty if there is none."""
    for task, position in zip(tasks, positions, strict=True):
        if not task.done:
            return _chunk(document, position)
    return ""


def _chunk(document: Document, position: int) -> str:
    level = document.blocks[position].level
    parent = next((b for b in reversed(document.blocks[:position]) if b.kind == HEADING and b.level < level), None)
    return inline.plain(parent.text) if parent and re.match(_CHUNK, parent.text) else ""


def _read_spec(project: Project, path: str) -> Document:
    spec = _spec_path(project, path)
    return _document(project.text(spec), spec) if spec else Document([])


def _spec_path(project: Project, path: str) -> str | None:
    """The spec that the plan's opening names, else the design that has the plan's slug."""
    head = project.text(path)[:4000]
    named = re.findall(r"(?<![\w./-])[\w./-]+\.md", "\n".join(re.findall(_SPEC_LINE, head)))
    here = posixpath.dirname(path)
    base = re.sub(r"-(?:implementation(?:-plan)?|plan)$", "", stem(path))
    beside = [join(here, folder, f"{base}-design.md") for folder in ("../specs", "")]
    linked = [join(folder, name) for folder in (progress.subproject(path), "", here) for name in named]
    choices = (posixpath.normpath(choice) for choice in (*linked, *beside))
    return next((choice for choice in choices if choice != path and project.is_file(choice)), None)
