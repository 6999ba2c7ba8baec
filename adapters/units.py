"""The implementation units of a Compound Engineering plan, and the commit subjects that name them."""

import re
from collections.abc import Iterable

from ..ledger.markdown import HEADING, ITEM, ROW, TEXT, Block
from . import vocabulary
from .document import Document, heading_words, task_title
from .model import Task
from .outline import HEADING_BOX

SECTION = (
    r"(?:implementation|work) units?\b.*|units(?: of work)?|实[施现]单元|實[作施]單元|実装(?:単位|ユニット)|구현 단위"
    "|unidades de implementa(?:ción|ção)|unités d'implémentation|implementierungseinheiten"
)
_BOX = r"(?:(?:- |\*\*)?\[[ xX]\])?[\W_]*"
_AFTER = r"(?:[*_]*\s*(?:[:：.、—–)\]（(·-]|$)|\s)"
_NUMBER = r"\d+(?:\.\d+)?[a-z]?"
_WORD = "(?:implementation )?unit|unidade?|单元|單元|ユニット"
_UNIT = rf"(?i){_BOX}(?:(?:{_WORD})\s*(?:I?U-?)?|I?U-?)({_NUMBER}){_AFTER}"
_LETTERED = rf"{_BOX}(?:(?i:{_WORD}) |I?U-)([A-Z]\d{{0,2}})[*_]*\s*[:：.—–-]"
_NUMBERED = rf"(?i){_BOX}(?:(?:step|{vocabulary.TASK_WORD}) ?|[a-z]{{1,2}}-?)?({_NUMBER}){_AFTER}"
_PLAIN_ID = rf"(?i)(?:(?:{_WORD}) |I?U-?){_NUMBER} ?[:：.—–] ?\D"
_GROUP = rf"(?:{vocabulary.PHASE_WORD}|stage|wave|milestone|track|part)\b.*"
_DONE_CELL = r"(?i)\[x\]|✅|(?:✅ )?(?:done|completed?)"
_PUT_OFF = r"(?i)(?:[(\[]|[—–] )(?:deferred|dropped|skipped|cancell?ed|postponed|out of scope)\b|~~"
_NAMED = r"\(((?:I?U-?)\d[^()]*)\)(?:\s*\(#\d+\))?\s*$"
_REVERT = r'Revert "(.*)"(?:\s*\(#\d+\))?'


def read(document: Document) -> list[Task]:
    """Headings or checkboxes with a unit's id. In the units' own section, also what is only numbered or listed."""
    section = next(document.sections(SECTION), Document([]))
    return (
        _with_ids(document, (_UNIT,), loose=False)
        or _with_ids(section, (_UNIT, _LETTERED), loose=True)
        or _without_ids(section)
        or _in_table(section)
    )


def is_put_off(unit: Task) -> bool:
    return bool(re.search(_PUT_OFF, unit.title))


def _in_table(section: Document) -> list[Task]:
    """The rows with a unit's id; else the numbered ones."""
    rows = [block.text for block in section.blocks if block.kind == ROW]
    pattern = _UNIT if any(re.match(_UNIT, row[:200]) for row in rows) else _NUMBERED
    rows = [row for row in rows if re.match(pattern, row[:200])]
    return [
        Task(f"U{number.lower()}", task_title(" ".join(cells[:2])), any(re.fullmatch(_DONE_CELL, c) for c in cells))
        for number, cells in zip(_numbers(pattern, rows), (row.split("\t") for row in rows), strict=True)
    ]


def _numbers(pattern: str, texts: list[str]) -> list[str]:
    """Their own, if each has one of its own. Otherwise they are counted."""
    numbers = [found[1] for text in texts if (found := re.match(pattern, text[:200]))]
    return numbers if len(set(numbers)) == len(texts) else [str(count + 1) for count in range(len(texts))]


def _with_ids(document: Document, patterns: tuple[str, ...], loose: bool) -> list[Task]:
    """Each unit once, under its first title. It is done or started if any of its mentions says so."""
    units: dict[str, Task] = {}
    for position, block in enumerate(document.blocks):
        matches = (re.match(pattern, block.text[:200]) for pattern in patterns if _may_open_unit(block, loose))
        if found := next(filter(None, matches), None):
            unit = _unit_at(document, position, found[1])
            first = units.get(unit.id, unit)
            units[unit.id] = first._replace(done=first.done or unit.done, started=first.started or unit.started)
    return list(units.values())


def _may_open_unit(block: Block, loose: bool) -> bool:
    """A heading or a top-level checkbox. If `loose`, also an item or a paragraph that opens in bold or with `U1:`."""
    if block.kind == HEADING or (block.box is not None and block.level == 1):
        return True
    is_marked = "**" in block.text[:12] or (block.kind != ROW and re.match(_PLAIN_ID, block.text))
    return loose and block.kind in (ITEM, ROW, TEXT) and block.level <= 1 and bool(is_marked)


def _without_ids(section: Document) -> list[Task]:
    positions = _unit_positions(section)
    numbers = _numbers(_NUMBERED, [section.blocks[position].text for position in positions])
    return [_unit_at(section, position, number) for position, number in zip(positions, numbers, strict=True)]


def _unit_positions(section: Document) -> list[int]:
    """Numbered headings; else headings with a unit's fields; else checkboxes, numbered paragraphs, or a bare list."""
    blocks = list(enumerate(section.blocks))
    headings = [(n, block) for n, block in blocks if block.kind == HEADING]
    own = [(n, block) for n, block in headings if not re.fullmatch(_GROUP, heading_words(block))]
    numbered = [(n, block) for n, block in own if re.match(rf"{_NUMBERED}|\[|[a-z][.)] ", block.text[:200])]
    if found := numbered or [(n, block) for n, block in own if section.under(n).labelled("goal|files?")]:
        top = min(block.level for _, block in found)
        return [n for n, block in found if block.level == top]
    bold = [n for n, b in blocks if b.kind == TEXT and b.text.startswith("**") and re.match(_NUMBERED, b.text[:200])]
    items = [(n, block) for n, block in blocks if block.kind == ITEM and block.level == 1]
    if found_at := bold or [n for n, block in items if block.box is not None]:
        return found_at
    # Phases with nothing smaller in them are the units. Other headings are remarks, and so are their lists.
    return [] if own else [n for n, _ in headings] or _first_list(section)


def _first_list(section: Document) -> list[int]:
    """A list below a table or below the units is of remarks on them."""
    found: list[int] = []
    for position, block in enumerate(section.blocks):
        if block.kind == ITEM and block.level == 1:
            found.append(position)
        elif not block.level and (found or block.kind == ROW):
            break
    return found


def _unit_at(document: Document, position: int, number: str) -> Task:
    """Its checkbox says whether a unit is done; for a heading with none, its steps do."""
    block, name = document.blocks[position], f"U{number.lower()}"
    if block.kind == HEADING:
        return document.task_under(position, name)
    return Task(name, task_title(block.body), bool(block.box))


def have_open_boxes(document: Document, units: list[Task]) -> bool:
    """Whether any unit has a checkbox of its own that is not ticked."""
    boxes = (re.match(HEADING_BOX, block.text) for block in document.blocks)
    titles = {task_title(box.string[box.end() :]) for box in boxes if box and box[1] == " "}
    return any(unit.title in titles for unit in units)


def named_by(subjects: Iterable[str]) -> tuple[set[str], set[str]]:
    """The units that standing commits name, and those that only undone commits do."""
    standing: set[str] = set()
    undone: set[str] = set()
    for subject in subjects:
        if found := re.fullmatch(_REVERT, subject.strip()):
            undone |= _named(found[1])
        else:
            standing |= _named(subject)
    return standing, undone - standing


def _named(subject: str) -> set[str]:
    """`Add mute (U3)`, `(U1, U2)` or `(U1-U3)`, perhaps before a pull request's number."""
    found = re.search(_NAMED, subject)
    if not found:
        return set()
    ids = re.sub(r"I?U-?", "U", found[1])
    spans = re.findall(r"U(\d{1,3})\s*(?:-|–|\.\.)\s*U?(\d{1,3})", ids)
    return {*re.findall(f"U{_NUMBER}", ids), *(f"U{n}" for a, b in spans for n in range(int(a), int(b) + 1))}
