"""What the text of a Superpowers plan or spec says."""

import re
from itertools import pairwise

from ...ledger import inline, markdown
from ...ledger.markdown import HEADING
from .. import vocabulary
from ..document import Document
from ..model import NativePlan, Task
from ..places import stem
from . import fences, progress

_NUMBERED = rf"(?:\[[ xX]\])?[\W_]*(?i:{vocabulary.TASK_WORD})(?:\s+|(?=\d))#?({progress.TASK_ID})[*_]*"
_TASK = rf"{_NUMBERED}\s*(?:[:：.、—–·)(（\[✅]|-\s|$)"
_BARE_TASK = rf"{_NUMBERED}\s+[^a-z\s]"  # with no mark between the number and the name
_CHUNK = rf"(?i)\W*(?:{vocabulary.PHASE_WORD}|chunk)(?![a-z])"
_BANNER = r"superpowers:[a-z]|REQUIRED SUB-SKILL"
_HEADER_FIELD = r"(?m)^\*\*(?:Goal|Architecture|Tech Stack)\b"
_ANY_MARK = rf"{_BANNER}|\*\*Goal|#[^\w\n]{{1,9}}(?i:x\] )?(?i:{vocabulary.TASK_WORD})"
_FOREIGN_KEYS = r"(?m)^(?:artifact_contract|type|topic|origin):"
_FOREIGN_NAME = r"-(?:feat|fix|refactor|chore)-.*-plan\.md|-(?:brainstorm|requirements)\.md"


def read(text: str, path: str, spec_text: str, spec_path: str, finished: frozenset[str]) -> NativePlan:
    """Return the plan. `finished` has the tasks that a record outside the plan calls done."""
    document = _document(text, path).planned()
    headings = _task_headings(document)
    positions = [position for _, position in headings]
    tasks = _tasks(document, headings, finished)
    outside = document.without_sections_at(set(positions))
    head = Document(document.blocks[: positions[0]]) if tasks else document
    spec = _document(spec_text, spec_path) if tasks and spec_text else Document([])
    is_spec = not tasks and bool(re.search(r"/specs/|-(?:design|spec)\.md$", path))
    unread = outside.unread_tasks(task.id for task in tasks) if tasks else ["no heading such as `Task 1:` was found"]
    first_open = next((n for task, n in zip(tasks, positions, strict=True) if not task.done), 0)
    return NativePlan(
        document.title or stem(path),
        (head.overall.labelled("goal") if tasks else "") or head.goal() or spec.goal(),
        _acceptance(outside) or _acceptance(spec),
        outside.risks() or spec.risks(),
        tasks,
        *document.boxes,
        phase_name=_chunk(document, first_open) if first_open else "",
        preliminary=is_spec,
        remember=list(dict.fromkeys(task.id.lower() for task in tasks if task.id.lower() in finished)),
        unread=[] if is_spec else unread,
        review_focus=document.items("review focus"),
    )


def has_marks(text: str, path: str) -> bool:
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


def _tasks(document: Document, headings: list[tuple[str, int]], finished: frozenset[str]) -> list[Task]:
    """Return the tasks. If each phase counts from 1, a finished number is that of the first such task only."""
    tasks, unused = [], set(finished)
    for name, position in headings:
        task = document.task_under(position, name)
        tasks.append(task._replace(done=task.done or name.lower() in unused))
        unused.discard(name.lower())
    return tasks


def _acceptance(document: Document) -> list[str]:
    return (
        document.acceptance("success criteria", "acceptance criteria")
        or document.overall.items("goals(?: ?(?:and|&|/) ?non-goals)?")
        or document.measures()
    )


def _document(text: str, path: str) -> Document:
    """Parse a plan. If its fences are nested wrongly, take the reading whose task numbers run best."""
    repaired = fences.repair(text)
    readings = [Document.parse(source, path) for source in dict.fromkeys((repaired, text))]
    return max(readings, key=_order) if len(readings) > 1 else readings[0]


def _order(document: Document) -> int:
    """Count the task numbers that rise, less those that fall or repeat."""
    numbers = [[int(part[:9]) for part in re.findall(r"\d+", name)] for name, _ in _task_headings(document)]
    steps = pairwise([[-1], *numbers])
    return sum(1 if after > before or not (after or before) else -1 for before, after in steps)


def _task_headings(document: Document) -> list[tuple[str, int]]:
    return _headings_like(document, _TASK) or _headings_like(document, _BARE_TASK)


def _headings_like(document: Document, pattern: str) -> list[tuple[str, int]]:
    """Return the id and position of each task. A heading under a task is a part of that task."""
    found, inside = [], 0
    for position, block in enumerate(document.blocks):
        if block.kind != HEADING or (inside and block.level > inside):
            continue
        task = re.match(pattern, block.text[:200]) if position != document.title_position else None
        inside = block.level if task else 0
        if task:
            found.append((task[1], position))
    return found


def _chunk(document: Document, position: int) -> str:
    """Return the heading of the phase or chunk that holds a task. Empty if there is none."""
    level = document.blocks[position].level
    parent = next((b for b in reversed(document.blocks[:position]) if b.kind == HEADING and b.level < level), None)
    return inline.plain(parent.text) if parent and re.match(_CHUNK, parent.text) else ""
