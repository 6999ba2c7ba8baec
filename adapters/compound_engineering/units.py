"""The implementation units of a Compound Engineering plan."""

import re

from ...ledger.markdown import HEADING, ITEM, ROW, TEXT, Block
from .. import vocabulary
from ..document import Document
from ..model import Task
from ..outline import HEADING_BOX, heading_words, task_title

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


def read(document: Document) -> list[Task]:
    """Return the headings or checkboxes with a unit's id; else what the units' own section numbers or lists."""
    section = next(document.sections(SECTION), Document([]))
    return (
        _with_ids(document, (_UNIT,), loose=False)
        or _with_ids(section, (_UNIT, _LETTERED), loose=True)
        or _without_ids(section)
        or _in_table(section)
    )


def unread(document: Document, units: list[Task]) -> list[str]:
    if units:
        return document.unread_tasks(unit.id for unit in units)
    has_section = any(section.blocks for section in document.sections(SECTION))
    return ["no unit was found under Implementation Units"] if has_section else []


def is_put_off(unit: Task) -> bool:
    return bool(re.search(_PUT_OFF, unit.title))


def _in_table(section: Document) -> list[Task]:
    """Return the rows with a unit's id, or else the numbered rows."""
    rows = [block.text for block in section.blocks if block.kind == ROW]
    pattern = _UNIT if any(re.match(_UNIT, row[:200]) for row in rows) else _NUMBERED
    rows = [row for row in rows if re.match(pattern, row[:200])]
    return [
        Task(f"U{number.lower()}", task_title(" ".join(cells[:2])), any(re.fullmatch(_DONE_CELL, c) for c in cells))
        for number, cells in zip(_numbers(pattern, rows), (row.split("\t") for row in rows), strict=True)
    ]


def _numbers(pattern: str, texts: list[str]) -> list[str]:
    """Return the texts' own numbers if each has a different one, or else count them from 1."""
    numbers = [found[1] for text in texts if (found := re.match(pattern, text[:200]))]
    return numbers if len(set(numbers)) == len(texts) else [str(count + 1) for count in range(len(texts))]


def _with_ids(document: Document, patterns: tuple[str, ...], loose: bool) -> list[Task]:
    """Return each unit once, under its first title. It is done or started if any of its mentions says so."""
    units: dict[str, Task] = {}
    for position, block in enumerate(document.blocks):
        matches = (re.match(pattern, block.text[:200]) for pattern in patterns if _may_open_unit(block, loose))
        if found := next(filter(None, matches), None):
            unit = _unit_at(document, position, found[1])
            first = units.get(unit.id, unit)
            units[unit.id] = first._replace(done=first.done or unit.done, started=first.started or unit.started)
    return list(units.values())


def _may_open_unit(block: Block, loose: bool) -> bool:
    """Whether a block is a heading or a top checkbox. If `loose`, one that opens in bold or with `U1:` will do."""
    if block.kind == HEADING or (block.box is not None and block.level == 1):
        return True
    is_marked = "**" in block.text[:12] or (block.kind != ROW and re.match(_PLAIN_ID, block.text))
    return loose and block.kind in (ITEM, ROW, TEXT) and block.level <= 1 and bool(is_marked)


def _without_ids(section: Document) -> list[Task]:
    positions = _unit_positions(section)
    numbers = _numbers(_NUMBERED, [section.blocks[position].text for position in positions])
    return [_unit_at(section, position, number) for position, number in zip(positions, numbers, strict=True)]


def _unit_positions(section: Document) -> list[int]:
    """Return the numbered headings; else those with a unit's fields; else numbered paragraphs, or a list's items."""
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
    """Return the items of the section's first list. A later one, or one below a table, holds remarks."""
    found: list[int] = []
    for position, block in enumerate(section.blocks):
        if block.kind == ITEM and block.level == 1:
            found.append(position)
        elif not block.level and (found or block.kind == ROW):
            break
    return found


def _unit_at(document: Document, position: int, number: str) -> Task:
    """Return the unit that a block opens. An item is done by its checkbox."""
    block, name = document.blocks[position], f"U{number.lower()}"
    if block.kind == HEADING:
        return document.task_under(position, name)
    return Task(name, task_title(block.body), bool(block.box))


def have_open_boxes(document: Document, units: list[Task]) -> bool:
    """Whether any unit has a checkbox of its own that is not ticked."""
    boxes = (re.match(HEADING_BOX, block.text) for block in document.blocks)
    titles = {task_title(box.string[box.end() :]) for box in boxes if box and box[1] == " "}
    return any(unit.title in titles for unit in units)
