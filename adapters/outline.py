"""A document's sections, found by their headings, and the checkboxes in them."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property, lru_cache
from typing import TypeVar

from ..ledger import fields, inline, markdown
from ..ledger.markdown import HEADING, ITEM, TEXT, Block
from . import metadata, vocabulary
from .model import Task

COLONS = (":", "：")
HEADING_BOX = r"(?:- |\*\*)?\[([ xX])\]\s*"
_Self = TypeVar("_Self", bound="Outline")
_TAG = r"^(?:- )?\[\w{0,2} ?\d{0,2}\] "  # a checkbox, or a number such as `[S1]`
_NUMBERING = (
    r"^\W*(?:\d+(?:\.\d+)*(?:[.)]?\s+|[.、．)）])|(?:[ivx]+|[a-h])[.)]\s+|[一二三四五六七八九十]+[、.．)）]\s*)?"
)
_NOTE = r"\s*[(（]([^()（）]*)[)）]\W*$"
_SUBTITLE = r"[:：]| [—–-] "
_TWO_LANGUAGES = r"([^a-z]+) ([a-z][a-z ']+)"
_ODD_BOX = r"\[[^\w\s\]]{0,2}\] "
_A_TASK = rf"(?:{vocabulary.TASK_WORD}|unit|i?u|t)[ -]?\d"
_TASK_NUMBER = rf"(?i)(?:\[.\])?[\W_]*(?:{vocabulary.TASK_WORD}|unit)s? ?#?u?(\d+)"
_DONE = "Done|DONE|Completed?|COMPLETED?|Shipped|SHIPPED|已完成|完了"
_TICK = r"(?:[✅✓✔☑]|\[[xX]\])"
_DONE_HEADING = (
    rf"^(?:\D{{0,9}}[\d.]+\W{{1,3}})?{_TICK}|{_TICK}\W*$"
    rf"|(?:✅|[(\[（]|[—–] )\W{{0,3}}(?:{_DONE}|done|completed?)(?: 20[\d-]+)?[)\]）*✅ ]*$"
)
_DONE_STATUS = rf"(?i)\W*(?:{_DONE})\W*(?:\(.*)?"


def heading_words(block: Block) -> str:
    """Return a heading in lower case, without numbering, marks or a note in brackets."""
    words = fields.bare(re.sub(_TAG, "", block.text[:200]).replace("’", "'")).lower()
    return re.sub(rf"{_NUMBERING}|{_NOTE}|\W+$", "", words)


def task_title(source: str) -> str:
    """Return a task's first line. Its marks are dropped and not parsed, since a plan may have thousands."""
    return inline.one_line(source.partition("\n")[0][:300].replace("**", ""))


def with_plain_box(block: Block) -> Block:
    """Return an item with `[x]` for a check mark in its box, and `[ ]` for any other mark, such as `[~]`."""
    found = re.match(_ODD_BOX, block.text) if block.kind == ITEM else None
    if not found:
        return block
    return block._replace(text=f"[{'x' if found[0][1] in '✅✓✔☑' else ' '}] {block.text[found.end() :]}")


@lru_cache(maxsize=4096)
def _names(text: str, is_title: bool) -> tuple[str, ...]:
    """Return the names of a heading: its words, those before a subtitle, and each half if it has two languages."""
    name = heading_words(Block(HEADING, text, 0, 0))
    if is_title:
        return (name,)
    names = [name, re.split(_SUBTITLE, name)[0].strip()]
    if not name.isascii():
        halves = re.fullmatch(_TWO_LANGUAGES, name)
        names += [*re.findall(_NOTE, text.lower()), *(halves.groups() if halves else ())]
    return tuple(dict.fromkeys(filter(None, names)))


class Outline:
    def __init__(self, blocks: list[Block]):
        self.blocks = blocks

    @property
    def title(self) -> str:
        return next((inline.plain(b.text) for b in self.blocks if b.kind == HEADING and b.level == 1), "")

    @cached_property
    def title_position(self) -> int | None:
        first = next((n for n, block in enumerate(self.blocks) if block.kind == HEADING), None)
        return first if first is not None and self.blocks[first].level == 1 else None

    @cached_property
    def top_level(self) -> int:
        """The level of the highest headings below the title."""
        levels = (b.level for n, b in enumerate(self.blocks) if b.kind == HEADING and n != self.title_position)
        return min(levels, default=0)

    @cached_property
    def top_positions(self) -> list[int]:
        return [n for n, _ in self._headings if self.blocks[n].level == self.top_level and n != self.title_position]

    @cached_property
    def header_size(self) -> int:
        """The number of blocks above the first section."""
        headings = (n for n, block in enumerate(self.blocks) if block.kind == HEADING and n != self.title_position)
        return next(headings, len(self.blocks))

    @cached_property
    def _headings(self) -> list[tuple[int, tuple[str, ...]]]:
        found = sorted((block.level, n) for n, block in enumerate(self.blocks) if block.kind == HEADING)
        return [(n, _names(self.blocks[n].text[:200], n == self.title_position)) for _, n in found]

    def positions(self, pattern: str) -> list[int]:
        """Return the positions of the headings that match, the higher heading first."""
        if not self._headings:  # The patterns are slow to compile.
            return []
        matches = re.compile(pattern).fullmatch
        return [position for position, names in self._headings if any(map(matches, names))]

    def under(self: _Self, position: int) -> _Self:
        return type(self)(markdown.section(self.blocks, position))

    def sections(self: _Self, *patterns: str) -> Iterator[_Self]:
        """Yield the sections whose heading matches, in the order of the patterns."""
        for pattern in patterns:
            yield from map(self.under, self.positions(pattern))

    def without(self: _Self, *patterns: str) -> _Self:
        """Return the document without the sections whose heading matches. The title is no section."""
        positions = {position for pattern in patterns for position in self.positions(pattern)} - {self.title_position}
        return self.without_sections_at(positions) if positions else self

    def without_sections_at(self: _Self, dropped: Collection[int]) -> _Self:
        kept, level = [], 0
        for position, block in enumerate(self.blocks):
            if block.kind == HEADING and not (level and block.level > level):
                level = block.level if position in dropped else 0
            if not level:
                kept.append(block)
        return type(self)(kept)

    def planned(self: _Self) -> _Self:
        """Return the document without what a heading or label calls out of scope, or put off."""
        kept: list[Block] = []
        label: Block | None = None
        rest = self.without(vocabulary.NOT_PLANNED)
        put_off = {n for n, _ in rest._headings if n != rest.title_position and _is_put_off(rest.blocks[n])}
        for block in rest.without_sections_at(put_off).blocks:
            if label and block.kind != HEADING and block.level > label.level:
                continue
            label = block if _is_label(block) and _is_not_planned(block) else None
            if not label:
                kept.append(with_plain_box(block))
        return type(self)(kept)

    @property
    def boxes(self) -> tuple[int, int]:
        """How many checkboxes there are, and how many are ticked."""
        boxes = [block.box for block in self.blocks]
        return len(boxes) - boxes.count(None), boxes.count(True)

    def task_under(self, position: int, name: str) -> Task:
        """Return the task that a heading opens. It is done by its own box, else by its steps, else by a mark."""
        text, body = self.blocks[position].text[:300], self.under(position)
        total, ticked = body.boxes
        if box := re.match(HEADING_BOX, text):
            return Task(name, task_title(text[box.end() :]), box[1] != " ", ticked > 0)
        if total:
            return Task(name, task_title(text), ticked == total, ticked > 0)
        field = metadata.field(body.blocks[0].text.partition("\n")[0]) if body.blocks else None
        has_done_status = field and field[0] == "status" and re.fullmatch(_DONE_STATUS, field[1])
        return Task(name, task_title(text), bool(has_done_status or re.search(_DONE_HEADING, text)))

    def task_headings(self) -> list[tuple[str, int]]:
        """Return the number and position of each heading that opens like `Task 3` or `Units 3-4`."""
        found = ((re.match(_TASK_NUMBER, self.blocks[n].text[:80]), n) for n, _ in self._headings)
        return [(task[1], n) for task, n in found if task and n != self.title_position]

    def unread_tasks(self, ids: Iterable[str]) -> list[str]:
        """Describe the first heading that has a task's number, where no task with that number was read."""
        known = {digits.lstrip("0") for name in ids for digits in re.findall(r"\d+", name)}
        lines = (self.blocks[n].line for number, n in self.task_headings() if number.lstrip("0") not in known)
        return [f"the progress of the task on line {line} can't be read" for line in sorted(lines)[:1]]

    def unread_items(self, tasks: list[Task], id_pattern: str) -> list[str]:
        """Describe what a file of tasks has beside those that were read: an item with another id, or just text."""
        if not tasks and any(block.kind != HEADING for block in self.blocks):
            return ["the file of tasks has no checkbox"]
        known = {task.id for task in tasks}
        for block in self.blocks:
            found = re.match(rf"(?:\[\w+\] )?[*_`]*({id_pattern})[*_`:]* ", block.text[:80])
            if found and block.kind == ITEM and block.level == 1 and block.box is None and found[1] not in known:
                return [f"the task {found[1]} has no checkbox"]
        return []

    def checklist(self, id_pattern: str) -> list[Task]:
        """Return each checkbox as a task, with the id that opens it."""
        tasks: list[Task] = []
        for block in self.blocks:
            if block.box is not None:
                found = re.match(rf"(?:\[P\] )?[*_`\[]*({id_pattern})\b", block.body)
                name = found[1] if found else str(len(tasks) + 1)
                tasks.append(Task(name, task_title(block.body), block.box))
        return tasks


def _is_put_off(block: Block) -> bool:
    """Whether a heading is like `Polish (deferred)`. A task with such a note stays in the plan, and is open."""
    note = re.search(_NOTE, block.text[:200].lower())
    return bool(note and re.fullmatch(vocabulary.PUT_OFF, note[1]) and not re.match(_A_TASK, heading_words(block)))


def _is_not_planned(label: Block) -> bool:
    return _is_put_off(label) or bool(re.fullmatch(vocabulary.NOT_PLANNED, heading_words(label)))


def _is_label(block: Block) -> bool:
    is_short = block.kind in (TEXT, ITEM) and len(block.text) < 80
    return is_short and block.box is None and block.text.endswith((*COLONS, "**"))
