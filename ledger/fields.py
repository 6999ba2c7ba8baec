"""`Label: value` lines, as people and agents write them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..repo import text as texts
from .markdown import ITEM, TEXT, Block

_LABELLED = r"[*_`]{0,3}(?P<label>[A-Za-z][\w /-]{0,40}?)[*_`]{0,3}[ \t]*[:：](?:[*_]{1,3}(?=\s|$))?[ \t]*"
_MARKS = frozenset("`\"“”*_'‘’")
TICKS, CROSSES = "✅✓✔☑", "❌✗✘☐⬜⏳🚫⛔⚠"
EMPTY_BOX = "[ ] "  # Before a value, it keeps the value from being read as a pass.

# The forms that a field is written in.
LINE = "line"
UNTICKED = "unticked"  # a line behind an empty box or a cross
BELOW, UNTICKED_BELOW = "below", "unticked below"  # the line below a heading
CELL, ROWS = "cell", "rows"  # in a table: one cell, or a row for each gate
KEY, KEYS = "key", "keys"  # in front matter: one key, or a key for each gate
SPREAD = "spread"  # over several lines, or in a list
UNREADABLE = "unreadable"  # its value is the cause


class Field(NamedTuple):
    label: str  # lower case, single spaces
    value: str
    line: int
    form: str = LINE
    column: int = 0  # of a cell
    more: tuple[tuple[int, str], ...] = ()  # further text that belongs to it, by line


def label_key(label: str) -> str:
    return " ".join(re.split(r"[\s_-]+", label.strip().lower()))


def in_block(block: Block) -> Iterator[Field]:
    if block.kind in (ITEM, TEXT):
        for number, line in enumerate(block.text.split("\n"), block.line):
            if field := on_line(line, number):
                yield field


def on_line(line: str, number: int) -> Field | None:
    found = re.match(_LABELLED, line.strip())
    return Field(label_key(found["label"]), line.strip()[found.end() :], number) if found else None


def split_mark(line: str) -> tuple[bool | None, str]:
    """Whether the box or mark that begins a line is a tick, and the rest of the line. None without one."""
    line = line.strip()
    if line[:4].lower() in ("[x] ", EMPTY_BOX):
        return line[1] != " ", line[4:].lstrip()
    if line and line[0] in TICKS + CROSSES:
        return line[0] in TICKS, line[1:].lstrip("\ufe0f \t")
    return None, line


def bare(value: str) -> str:
    """A value without the backticks, emphasis or quotes around its words."""
    if _MARKS.isdisjoint(value):  # As it is in most values, and the pattern is slow to compile.
        return value.strip()
    return re.sub(r"[`\"“”]|(?<!\w)[*_'‘]+|(?<![*_'’])[*_'’]+(?!\w)", "", value).strip()


def line_at(text: str, number: int) -> str:
    return texts.split_lines(text)[number - 1]


def replace_line(text: str, number: int, pattern: str, value: str) -> str:
    """Put `value` in place of group `value` of `pattern` on one line. The rest of the file keeps its bytes."""
    lines = texts.split_lines(text)
    line = lines[number - 1]
    if found := re.search(pattern, line):
        start, end = found.span("value")
        lines[number - 1] = line[:start] + (" " if line[:start].endswith(":") else "") + value + line[end:]
    return "".join(lines)


def marked_like(old: str, value: str) -> str:
    """`value` in the backticks or the bold that the old one had."""
    if re.fullmatch(r"`[^`]+`", old) and "`" not in value:
        return f"`{value}`"
    if re.fullmatch(r"\*\*[^*]+\*\*", old) or re.fullmatch(r"[^*]+\*\*", old):
        return f"**{value}**" if old.startswith("*") else f"{value}**"
    return value


def replace_value(text: str, field: Field, value: str) -> str:
    value = marked_like(field.value.removeprefix(EMPTY_BOX), value)
    return replace_line(text, field.line, _LABELLED + r"(?P<value>(?:[^\S\r\n]*(?!<!--)\S)*)", value)
