"""`Label: value` lines, as people and agents write them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from .markdown import ITEM, TEXT, Block

_LABELLED = r"[*_`]{0,3}(?P<label>[A-Za-z][\w /-]{0,40}?)[*_`]{0,3}[ \t]*[:：](?:[*_]{1,3}(?=\s|$))?[ \t]*"
_MARKS = frozenset("`\"“”*_'‘’")
TICKS, CROSSES = "✅✓✔☑", "❌✗✘☐⬜⏳🚫⛔⚠"
EMPTY_BOX = "[ ] "  # Before a value, it keeps the value from being read as a pass.

# The forms that a field is written in.
LINE = "line"
BELOW = "below"  # its value is below its label
CELL, ROWS = "cell", "rows"  # in a table: one cell, or a row for each gate
KEY = "key"  # in front matter
UNREADABLE = "unreadable"  # its value is the cause


class Field(NamedTuple):
    label: str  # lower case, single spaces
    value: str
    line: int
    form: str = LINE
    column: int = 0  # of a cell
    more: tuple[tuple[int, str], ...] = ()  # further lines of its value, each with its number
    is_unticked: bool = False  # it stands behind an empty box or a cross


def label_key(label: str) -> str:
    return " ".join(label.lower().replace("_", " ").replace("-", " ").split())


def in_block(block: Block) -> Iterator[Field]:
    for number, line in block.lines if block.kind in (ITEM, TEXT) else ():
        if field := on_line(line, number):
            yield field


def on_line(line: str, number: int) -> Field | None:
    found = re.match(_LABELLED, line.strip())
    return Field(label_key(found["label"]), line.strip()[found.end() :], number) if found else None


def split_mark(line: str) -> tuple[bool | None, str]:
    """Return whether the box or mark that begins a line is a tick (None without one), and the rest of the line."""
    line = line.strip()
    if line[:4].lower() in ("[x] ", EMPTY_BOX):
        return line[1] != " ", line[4:].lstrip()
    if line and line[0] in TICKS + CROSSES:
        return line[0] in TICKS, line[1:].lstrip("\ufe0f \t")
    return None, line


def bare(value: str) -> str:
    """Return a value without the backticks, emphasis or quotes around its words."""
    if _MARKS.isdisjoint(value):  # As it is in most values, and the pattern is slow to compile.
        return value.strip()
    return re.sub(r"[`\"“”]|(?<!\w)[*_'‘]+|(?<![*_'’])[*_'’]+(?!\w)", "", value).strip()


def with_value(line: str, value: str) -> str:
    """Return a `Label: value` line with a new value. Its bullet, label and comment stay."""
    found = re.search(_LABELLED + r"(?P<value>(?:[^\S\r\n]*(?!<!--)\S)*)", line)
    if not found:
        return line
    start, end = found.span("value")
    gap = " " if line[:start].endswith(":") else ""
    return line[:start] + gap + marked_like(found["value"], value) + line[end:]


def marked_like(old: str, value: str) -> str:
    """Return `value` in the backticks or the bold that the old value had."""
    if re.fullmatch(r"`[^`]+`", old) and "`" not in value:
        return f"`{value}`"
    if re.fullmatch(r"(?:\*\*)?[^*]+\*\*", old) and "*" not in value:
        return f"**{value}**" if old.startswith("*") else f"{value}**"
    return value
