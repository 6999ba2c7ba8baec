"""A document's sections, found by their headings, and the checkboxes in them."""

import re
from collections.abc import Callable, Iterator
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
_DONE = "Done|DONE|Completed?|COMPLETED?|Shipped|SHIPPED|已完成|完了"
_TICK = r"(?:[✅✓✔☑]|\[[xX]\])"
_DONE_HEADING = (
    rf"^(?:\D{{0,9}}[\d.]+\W{{1,3}})?{_TICK}|{_TICK}\W*$"
    rf"|(?:✅|[(\[（]|[—–] )\W{{0,3}}(?:{_DONE}|done|completed?)(?: 20[\d-]+)?[)\]）*✅ ]*$"
)
_DONE_STATUS = rf"(?i)\W*(?:{_DONE})\W*(?:\(.*)?"


def heading_words(block: Block) -> str:
    """Lower case, without numbering, marks or a note in brackets."""
    words = fields.bare(re.sub(_TAG, "", block.text[:200]).replace("’", "'")).lower()
    return re.sub(rf"{_NUMBERING}|{_NOTE}|\W+$", "", words)


def task_title(source: str) -> str:
    """Cheap, as a plan may have thousands of tasks: marks are dropped, not parsed."""
    return inline.one_line(source.partition("\n")[0][:300].replace("**", ""))


def with_plain_box(block: Block) -> Block:
    """A box with a check mark is ticked. One with another mark, such as `[~]`, is open."""
    found = re.match(_ODD_BOX, block.text) if block.kind == ITEM else None
    if not found:
        return block
    return block._replace(text=f"[{'x' if found[0][1] in '✅✓✔☑' else ' '}] {block.text[found.end() :]}")


@lru_cache(maxsize=4096)
def _names(text: str, is_title: bool) -> tuple[str, ...]:
    """What a heading is known by: its words, those before a subtitle, and each half where it has two languages."""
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
        """How many blocks stand above the first section."""
        headings = (n for n, block in enumerate(self.blocks) if block.kind == HEADING and n != self.title_position)
        return next(headings, len(self.blocks))

    @cached_property
    def _headings(self) -> list[tuple[int, tuple[str, ...]]]:
        found = sorted((block.level, n) for n, block in enumerate(self.blocks) if block.kind == HEADING)
        return [(n, _names(self.blocks[n].text[:200], n == self.title_position)) for _, n in found]

    def positions(self, pattern: str) -> list[int]:
        """Of the headings that match, the higher heading first."""
        if not self._headings:
            return []
        matches = re.compile(pattern).fullmatch
        return [position for position, names in self._headings if any(map(matches, names))]

    def under(self: _Self, position: int) -> _Self:
        return type(self)(markdown.section(self.blocks, position))

    def sections(self: _Self, *patterns: str) -> Iterator[_Self]:
        """Those whose heading matches, in the order of the patterns, and then the higher heading first."""
        for pattern in patterns:
            yield from map(self.under, self.positions(pattern))

    def without(self: _Self, *patterns: str) -> _Self:
        """Less the sections whose heading matches. The title is no section."""
        positions = {position for pattern in patterns for position in self.positions(pattern)} - {self.title_position}
        return self.without_sections_at(positions.__contains__) if positions else self

    def without_sections_at(self: _Self, is_dropped: Callable[[int], bool]) -> _Self:
        kept, level = [], 0
        for position, block in enumerate(self.blocks):
            if block.kind == HEADING and not (level and block.level > level):
                level = block.level if is_dropped(position) else 0
            if not level:
                kept.append(block)
        return type(self)(kept)

    def planned(self: _Self) -> _Self:
        """Less what is out of scope or put off, under a heading or a label."""
        kept: list[Block] = []
        label: Block | None = None
        rest = self.without(vocabulary.NOT_PLANNED)
        for block in rest.without_sections_at(
            lambda n: n != rest.title_position and _is_put_off(rest.blocks[n])
        ).blocks:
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

    def step_progress(self) -> tuple[bool, bool]:
        """Whether there are checkboxes and all are ticked, and whether any is."""
        total, ticked = self.boxes
        return 0 < total == ticked, ticked > 0

    def task_under(self, position: int, name: str) -> Task:
        """The task that a heading opens: done if all its steps are ticked, or if it has none and is marked so."""
        text, body = self.blocks[position].text[:300], self.under(position)
        all_ticked, started = body.step_progress()
        if box := re.match(HEADING_BOX, text):
            return Task(name, task_title(text[box.end() :]), box[1] != " ", started)
        status = metadata.field(body.blocks[0].text.partition("\n")[0]) if body.blocks else None
        is_marked = re.search(_DONE_HEADING, text) or (
            status and status[0] == "status" and re.fullmatch(_DONE_STATUS, status[1])
        )
        return Task(name, task_title(text), all_ticked or bool(is_marked and not body.boxes[0]), started)

    def checklist(self, id_pattern: str) -> list[Task]:
        """Each checkbox as a task, with the id that opens it."""
        tasks: list[Task] = []
        for block in self.blocks:
            if block.box is not None:
                found = re.match(rf"(?:\[P\] )?[*_`\[]*({id_pattern})\b", block.body)
                name = found[1] if found else str(len(tasks) + 1)
                tasks.append(Task(name, task_title(block.body), block.box))
        return tasks


def _is_put_off(block: Block) -> bool:
    """As `Polish (deferred)` is. A task with such a note stays in the plan, and is open."""
    note = re.search(_NOTE, block.text[:200].lower())
    return bool(note and re.fullmatch(vocabulary.PUT_OFF, note[1]) and not re.match(_A_TASK, heading_words(block)))


def _is_not_planned(label: Block) -> bool:
    return _is_put_off(label) or bool(re.fullmatch(vocabulary.NOT_PLANNED, heading_words(label)))


def _is_label(block: Block) -> bool:
    is_short = block.kind in (TEXT, ITEM) and len(block.text) < 80
    return is_short and block.box is None and block.text.endswith((*COLONS, "**"))
