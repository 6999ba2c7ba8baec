"""Fields that are not `Label: value` lines: in a table, in front matter, under a heading, or behind a tick.

This module finds whatever looks like one. `session` decides which of them are only notes.
"""

import itertools
import re
from collections.abc import Collection, Iterator
from typing import Any

from ..repo import yaml
from ..repo.errors import LedgergateError
from . import fields, markdown
from .fields import Field
from .markdown import HEAD, HEADING, ITEM, ROW, TEXT, Block

_MOST_LINES = 50
_TITLES = ("value", "values", "state", "result", "notes", "note", "meaning", "description", "details", "count")


def _key(text: str) -> str:
    return fields.label_key(fields.bare(text[:80]).rstrip(":： "))


def lines_below(
    field: Field, blocks: list[Block], position: int, labels: Collection[str]
) -> tuple[tuple[int, str], ...]:
    """The lines that a field wraps onto, and a list under it."""
    block, lines = blocks[position], []
    for number, line in list(enumerate(block.text.split("\n"), block.line))[field.line - block.line + 1 :]:
        other = fields.on_line(fields.split_mark(line)[1], number)
        if other and other.label in labels:
            break
        lines.append((number, line))
    for child in blocks[position + 1 : position + _MOST_LINES]:
        if child.kind != ITEM or child.level <= block.level or not block.level:
            break
        lines.append((child.line, child.text.split("\n")[0]))
    return tuple(lines)


def unwrapped(field: Field, block: Block) -> Field:
    """A formatter that wraps prose puts a long path on the line below its label."""
    below = block.text.split("\n")[field.line - block.line + 1 :]
    if field.value or block.kind != ITEM or not below or re.match(r"[\w *]+:(?:\s|$)", below[0]):
        return field
    return field._replace(value=below[0].strip(), line=field.line + 1, form=fields.BELOW)


def behind_ticks(blocks: list[Block], labels: Collection[str]) -> Iterator[Field]:
    for position, block in enumerate(blocks):
        for number, line in enumerate(block.text.split("\n") if block.kind in (ITEM, TEXT) else (), block.line):
            is_ticked, rest = fields.split_mark(line)
            if is_ticked is not None and (field := fields.on_line(rest, number)) and field.label in labels:
                form = fields.LINE if is_ticked else fields.UNTICKED
                yield field._replace(form=form, more=lines_below(field, blocks, position, labels))


def under_headings(blocks: list[Block], labels: Collection[str]) -> Iterator[Field]:
    """`## Status: active`, or `## Status` with the value in the first block below it."""
    for position, heading in enumerate(blocks):
        if heading.kind != HEADING:
            continue
        field = fields.on_line(heading.text, heading.line)
        if field and field.value and field.label in labels:
            yield field
        elif (label := _key(heading.text)) in labels:
            below = blocks[position + 1 : position + _MOST_LINES]
            yield from _below(label, list(itertools.takewhile(lambda block: block.kind != HEADING, below)), labels)


def _below(label: str, blocks: list[Block], labels: Collection[str]) -> Iterator[Field]:
    if not blocks or blocks[0].kind == markdown.QUOTE:
        return
    if blocks[0].kind == HEAD:
        rows = [row for row in blocks if row.kind == ROW and "\t" in row.text]
        pairs = tuple((row.line, ": ".join(_cells(row)[:2])) for row in rows)
        if label == "verification" and pairs:
            yield Field(label, "", pairs[0][0], fields.ROWS, more=pairs)
        return
    if any(field.label in labels for field in fields.in_block(blocks[0])):
        return
    value_blocks = [blocks[0], *itertools.takewhile(lambda block: block.kind == ITEM, blocks[1:])]
    lines = [pair for block in value_blocks for pair in enumerate(block.text.split("\n"), block.line)]
    number, first = lines[0]
    if label == "verification":
        is_ticked, value = fields.split_mark(first)
        form = fields.UNTICKED_BELOW if is_ticked is False else fields.BELOW
        yield Field(label, value, number, form, more=tuple(lines[1:]))
    elif sum(block.box is not None for block in value_blocks) > 1:  # A list to choose from.
        yield from (Field(label, block.body, block.line, fields.SPREAD) for block in value_blocks if block.box)
    elif "\n" in blocks[0].text:
        yield Field(label, " ".join(blocks[0].text.split()), number, fields.SPREAD)
    else:
        is_ticked, value = fields.split_mark(first)
        yield Field(label, value, number, fields.UNTICKED_BELOW if is_ticked is False else fields.BELOW)


def _cells(row: Block) -> list[str]:
    return [cell.replace("\\|", "|") for cell in row.text.split("\t")]


def in_tables(blocks: list[Block], labels: Collection[str]) -> Iterator[Field]:
    for position, head in enumerate(blocks):
        if head.kind in (TEXT, ITEM):
            yield from _in_broken_table(head, labels)
        if head.kind != HEAD:
            continue
        rest = itertools.islice(blocks, position + 1, None)
        rows = list(itertools.takewhile(lambda block: block.kind == ROW, rest))
        keys = [_key(cell) for cell in _cells(head)]
        known = [key for key in keys if key in labels]
        if len(known) > 1 or (known and (len(keys) == 1 or keys[0] not in labels) and "review verdict" in known):
            yield from _in_columns(head, keys, rows, labels)
        else:
            # A table may begin with a field in place of a header.
            yield from _in_rows(rows if len(keys) > 2 or keys[-1] in _TITLES else [head, *rows], labels)


def _in_rows(rows: list[Block], labels: Collection[str]) -> Iterator[Field]:
    for row in rows:
        cells = _cells(row)
        if len(cells) > 1 and (label := _key(cells[0])) in labels:
            notes = tuple((row.line, cell) for cell in cells[2:] if cell)
            yield Field(label, cells[1], row.line, fields.CELL, 1, notes)


def _in_columns(head: Block, keys: list[str], rows: list[Block], labels: Collection[str]) -> Iterator[Field]:
    for column, label in enumerate(keys):
        if label in labels and len(rows) == 1:
            yield Field(label, _cells(rows[0])[column], rows[0].line, fields.CELL, column)
        elif label in labels:
            yield Field(label, f"its table has {len(rows)} rows of values, not one", head.line, fields.UNREADABLE)


def _in_broken_table(block: Block, labels: Collection[str]) -> Iterator[Field]:
    cause = "its table is not valid: it needs a header, a `|---|` line and the same number of cells in every row"
    for number, line in enumerate(block.text.split("\n") if "|" in block.text else (), block.line):
        cells = line.strip().removeprefix("|").split("|")
        if len(cells) > 1 and (label := _key(cells[0])) in labels:
            yield Field(label, cause, number, fields.UNREADABLE, more=((number, cells[1].strip()),))


def in_front_matter(text: str, labels: Collection[str]) -> Iterator[Field]:
    """Each key is read alone, so that a title which is not valid YAML hides no field."""
    source = markdown.split_front_matter(text)[0] if text.lstrip().startswith("---") else None
    entries: list[tuple[int, list[str]]] = []
    for number, line in enumerate((source or "").split("\n"), 1):
        if line[:1].strip() and line[0] not in "#-":
            entries.append((number, [line]))
        elif entries:
            entries[-1][1].append(line)
    for number, lines in entries:
        if (label := _key(lines[0].partition(":")[0])) in labels:
            yield _from_yaml(label, number, lines)


def _from_yaml(label: str, number: int, lines: list[str]) -> Field:
    typed = lines[0].partition(":")[2].strip()
    is_one_line = not any(line.strip() and not line.lstrip().startswith("#") for line in lines[1:])
    try:
        document, key_lines = yaml.load("\n".join([f"value: {typed}", *lines[1:]]))
    except LedgergateError as error:
        # Models write `verification: tests: passed`, which is not YAML.
        form = fields.KEY if is_one_line else fields.UNREADABLE
        return Field(label, typed if is_one_line else f"it is {error.message}", number, form)
    value: Any = document["value"]
    if isinstance(value, str):
        return Field(label, " ".join(value.split()), number, fields.KEY if is_one_line else fields.SPREAD)
    if isinstance(value, dict) and label == "verification" and all(isinstance(v, str) for v in value.values()):
        pairs = [(number + key_lines[f"value.{name}"] - 1, f"{name}: {state}") for name, state in value.items()]
        if not typed.startswith("{"):
            return Field(label, "", number, fields.KEYS, more=tuple(pairs))
    return Field(label, _flat(value), number, fields.SPREAD)


def _flat(value: Any) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{name}={_flat(inner)}" for name, inner in value.items())
    return "; ".join(map(_flat, value)) if isinstance(value, list) else re.sub(r"\s+", " ", value)
