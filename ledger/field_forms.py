"""Finding what looks like a field in a table, in front matter, under a heading or behind a box."""

import itertools
import re
from collections.abc import Collection, Iterator
from typing import Any

from ..repo import yaml
from ..repo.errors import LedgergateError
from . import fields, markdown, values
from .fields import Field
from .markdown import HEAD, HEADING, ITEM, QUOTE, ROW, TEXT, Block

STATUS, VERDICT, LESSONS, VERIFICATION = "status", "review verdict", "lessons", "verification"
_MOST_BLOCKS = 50  # of one value
_TITLES = ("value", "values", "state", "result", "notes", "note", "meaning", "description", "details", "count")
_BROKEN_TABLE = "its table is not valid: it needs a header, a `|---|` line and the same number of cells in every row"


def _key(text: str) -> str:
    return fields.label_key(fields.bare(text[:80]).rstrip(":： "))


def with_lines_below(field: Field, blocks: list[Block], position: int, labels: Collection[str]) -> Field:
    """Return a field of the block at `position`, with the lines that it wraps onto and the list under it."""
    # A formatter that wraps prose puts a long path on the line below its label.
    may_be_wrapped = not field.value and field.label.endswith((" plan", " model"))
    if field.label != VERIFICATION and not may_be_wrapped:
        return field
    block, below = blocks[position], []
    for number, line in block.lines[field.line - block.line + 1 :]:
        other = fields.on_line(fields.split_mark(line)[1], number)
        if other and other.label in labels:
            break
        below.append((number, line))
    if field.label == VERIFICATION:
        later = blocks[position + 1 : position + _MOST_BLOCKS]
        nested = itertools.takewhile(lambda child: child.kind == ITEM and child.level > block.level > 0, later)
        return field._replace(more=(*below, *(child.lines[0] for child in nested)))
    if below and block.kind == ITEM and not re.match(r"[\w *]+:(?:\s|$)", below[0][1]):
        return Field(field.label, below[0][1].strip(), below[0][0], fields.BELOW)
    return field


def behind_boxes(blocks: list[Block], labels: Collection[str]) -> Iterator[Field]:
    for position, block in enumerate(blocks):
        for number, line in block.lines if block.kind in (ITEM, TEXT) else ():
            is_ticked, rest = fields.split_mark(line)
            if is_ticked is not None and (field := fields.on_line(rest, number)) and field.label in labels:
                yield with_lines_below(field, blocks, position, labels)._replace(is_unticked=not is_ticked)


def under_headings(blocks: list[Block], labels: Collection[str]) -> Iterator[Field]:
    """Yield each `## Status: active`, and each `## Status` with its value in the first block below."""
    for position, heading in enumerate(blocks):
        if heading.kind != HEADING:
            continue
        field = fields.on_line(heading.text, heading.line)
        if field and field.value and field.label in labels:
            yield field
        elif (label := _key(heading.text)) in labels:
            later = blocks[position + 1 : position + _MOST_BLOCKS]
            below = list(itertools.takewhile(lambda block: block.kind != HEADING, later))
            if below and not any(other.label in labels for other in fields.in_block(below[0])):
                yield from _in_section(label, below)


def _in_section(label: str, blocks: list[Block]) -> Iterator[Field]:
    first = blocks[0]
    rows = [(row.line, ": ".join(_cells(row)[:2])) for row in blocks if row.kind == ROW and "\t" in row.text]
    if first.kind == HEAD and label == VERIFICATION and rows:
        yield Field(label, rows[0][1], rows[0][0], fields.ROWS, more=tuple(rows[1:]))
    if first.kind in (HEAD, QUOTE):
        return
    listed = [first, *itertools.takewhile(lambda block: block.kind == ITEM, blocks[1:])]
    if label == VERIFICATION:
        (number, value), *more = (line for block in listed for line in block.lines)
        yield Field(label, value, number, fields.BELOW, more=tuple(more))
        return
    is_choice = sum(block.box is not None for block in listed) > 1
    for block in [block for block in listed if block.box] if is_choice else [first]:
        is_ticked, value = fields.split_mark(block.text.replace("\n", " "))
        yield Field(label, value, block.line, fields.BELOW, is_unticked=is_ticked is False)


def _cells(row: Block) -> list[str]:
    return [cell.replace("\\|", "|") for cell in row.text.split("\t")]


def in_tables(blocks: list[Block], labels: Collection[str]) -> Iterator[Field]:
    for position, block in enumerate(blocks):
        if block.kind == HEAD:
            later = (blocks[at] for at in range(position + 1, len(blocks)))
            yield from _in_table(block, list(itertools.takewhile(lambda row: row.kind == ROW, later)), labels)
        for number, line in block.lines if block.kind in (TEXT, ITEM) else ():
            name, *cells = line.strip().removeprefix("|").split("|")
            if cells and _key(name) in labels:
                yield Field(_key(name), _BROKEN_TABLE, number, fields.UNREADABLE, more=((number, cells[0]),))


def _in_table(head: Block, rows: list[Block], labels: Collection[str]) -> Iterator[Field]:
    """Yield the fields of a table whose labels are its header, or else its first column."""
    keys = [_key(cell) for cell in _cells(head)]
    columns = [(column, key) for column, key in enumerate(keys) if key in labels]
    if len(columns) > 1 or keys == [VERDICT] or VERDICT in keys[1:]:
        for column, label in columns:
            if len(rows) == 1:
                yield Field(label, _cells(rows[0])[column], rows[0].line, fields.CELL, column)
            else:
                yield Field(label, f"its table has {len(rows)} rows of values, not one", head.line, fields.UNREADABLE)
        return
    has_header = len(keys) > 2 or keys[-1] in _TITLES
    for row in rows if has_header else [head, *rows]:
        name, *cells = _cells(row)
        if cells and (label := _key(name)) in labels:
            notes = "; ".join(cells[1:])
            is_taken_back = values.named(cells[0], ["ship"]) and values.taking_back(notes)
            yield Field(label, f"{cells[0]} ({notes})" if is_taken_back else cells[0], row.line, fields.CELL, 1)


def front_matter_entries(text: str) -> dict[int, str]:
    """Return the YAML of each top-level key by its line. Read alone, a title that is not valid hides no field."""
    entries: dict[int, str] = {}
    start = 0
    for number, line in enumerate((markdown.split_front_matter(text)[0] or "").split("\n")[:-1], 1):
        if line[:1].strip() and line[0] not in "#-":
            start = number
        if start:
            entries[start] = f"{entries.get(start, '')}{line}\n"
    return entries


def in_front_matter(text: str, labels: Collection[str]) -> Iterator[Field]:
    for number, entry in front_matter_entries(text).items():
        key, _, typed = entry.partition(":")
        if (label := _key(key)) not in labels:
            continue
        try:
            yield Field(label, _flat(yaml.load(f"value: {typed}")[0]["value"]), number, fields.KEY)
        except LedgergateError as error:
            if re.search(r"\n\s*[^\s#]", typed):
                yield Field(label, f"it is {error.message}", number, fields.UNREADABLE)
            else:  # Models write `verification: tests: passed`, which is not YAML.
                yield Field(label, typed.partition("\n")[0].strip(), number, fields.KEY)


def _flat(value: Any) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{name}={_flat(inner)}" for name, inner in value.items())
    return "; ".join(map(_flat, value)) if isinstance(value, list) else " ".join(value.split())
