"""Changing a field's value where it stands, in whichever form it is written."""

import json
import re

from ..repo import text as texts
from ..repo.errors import LedgergateError
from . import fields
from .fields import Field

_BULLET = r"[ \t]*(?:(?:[-+*]|\d+[.)])[ \t]+)?"
_MARK = rf"(?:(?:\[[ xX]\]|[{fields.TICKS}{fields.CROSSES}]\ufe0f?)[ \t]*)?"
_QUOTED = r"\"(?:[^\"\\]|\\.)*\"|'(?:[^']|'')*'"


def replace(text: str, field: Field, value: str) -> str:
    if field.form in (fields.LINE, fields.UNTICKED):
        return fields.replace_value(text, field, value)
    if field.form not in (fields.CELL, fields.KEY, fields.BELOW, fields.UNTICKED_BELOW):
        raise refusal(field, "its value is not one plain line")
    lines = texts.split_lines(text)
    line = lines[field.line - 1].rstrip("\r\n")
    if field.form == fields.CELL:
        changed = _with_cell(line, field.column, fields.marked_like(field.value, value))
    elif field.form == fields.KEY:
        changed = _with_scalar(line, value)
    else:
        start = len(re.findall(f"^{_BULLET}{_MARK}", line)[0])
        changed = line[:start] + _in_place_of(line[start:], fields.marked_like(field.value, value), "<!--")
    lines[field.line - 1] = changed + lines[field.line - 1][len(line) :]
    return "".join(lines)


def refusal(field: Field, cause: str) -> LedgergateError:
    message = f"the {field.label} field can't be changed safely: {cause}"
    return LedgergateError(message, line=field.line, fix="change it by hand, or write it as a `- Label: value` line")


def tick(text: str, number: int) -> str:
    """Tick the box that begins a line, if it has an empty one."""
    boxed = fields.replace_line(text, number, rf"^{_BULLET}\[(?P<value> )\]", "x")
    return fields.replace_line(boxed, number, rf"^{_BULLET}(?P<value>[{fields.CROSSES}]\ufe0f?)", "✅")


def add_key(text: str, after: int, key: str, value: str) -> str:
    """Add a YAML key below line `after`, indented as that line is."""
    line = texts.split_lines(text)[after - 1]
    indent = line[: len(line) - len(line.lstrip())]
    return texts.insert_lines(text, after, f"{indent}{key}: {_scalar(value)}\n")


def add_row(text: str, after: int, label: str, value: str) -> str:
    """Add a table row below line `after`, shaped as that row is."""
    row = texts.split_lines(text)[after - 1].rstrip("\r\n")
    for column in range(len(re.findall(r"(?<!\\)\|", row.strip().strip("|"))) + 1):
        row = _with_cell(row, column, (label, value, "")[min(column, 2)])
    return texts.insert_lines(text, after, f"{row}\n")


def _in_place_of(old: str, value: str, comment: str) -> str:
    """`value`, with the spaces and the comment that were around the old one."""
    words, opener, remark = old.partition(comment)
    if not words.strip():
        return f" {value} {opener}{remark}" if value else old
    return words[: len(words) - len(words.lstrip())] + value + words[len(words.rstrip()) :] + opener + remark


def _with_cell(line: str, column: int, value: str) -> str:
    cells = re.split(r"(?<!\\)\|", line)
    position = column + (not cells[0].strip())
    cells[position] = _in_place_of(cells[position], value.replace("|", "\\|"), "<!--")
    return "|".join(cells)


def _with_scalar(line: str, value: str) -> str:
    key, _, old = line.partition(":")
    if quoted := re.match(rf"([ \t]*)({_QUOTED})", old):
        return f"{key}:{quoted[1]}{_scalar(value, quoted[2][0])}{old[quoted.end() :]}"
    return f"{key}:{_in_place_of(old, _scalar(value), ' #') if old.strip() else ' ' + _scalar(value)}"


def _scalar(value: str, quote: str = "") -> str:
    if quote == "'":
        return "'" + value.replace("'", "''") + "'"
    is_plain = value[:1].isalnum() and ": " not in f"{value} " and " #" not in value
    return value if is_plain and not quote else json.dumps(value, ensure_ascii=False)
