"""Writing `session.md`. An edit changes only the lines concerned, and is refused unless it reads back as meant."""

import itertools
import re
import time
from collections.abc import Mapping

from ..repo import text as texts
from ..repo import yaml
from ..repo.errors import LedgergateError
from . import evidence, field_forms, fields, markdown, session, verification
from .fields import Field
from .markdown import HEADING

_PHASES = session.FIELDS[session.PHASE][1]
# For a new status, the values of other fields that it outdates, and what takes their place.
_FOLLOWING: dict[str | None, dict[str, tuple[tuple[str, ...], str]]] = {
    "completed": {session.PHASE: (_PHASES, "commit"), session.COMMIT: (("not-ready",), "offered")},
    "superseded": {session.PHASE: (_PHASES, "lessons"), session.COMMIT: (("not-ready", "offered"), "skipped")},
}
_REOPENED = {session.PHASE: (("lessons", "commit"), "build"), session.COMMIT: (("offered", "skipped"), "not-ready")}


def new(given: Mapping[str, str]) -> str:
    lines = [f"- {label}: {given.get(label, default)}\n" for label, (default, _) in session.FIELDS.items()]
    return "# Auto Mode Session\n\n" + "".join(lines) + "\n## Evidence\n"


def _read(text: str) -> session.Session:
    return session.parse(texts.normalize(text))


def set_field(text: str, label: str, value: str) -> str:
    new = _set_field(text, label, value)
    is_new_status = label == session.STATUS and _read(new).status != _read(text).status
    return _following_status(new, was_open=_read(text).status in session.OPEN) if is_new_status else new


def _following_status(text: str, was_open: bool) -> str:
    """Return the text with the fields brought along that a new status leaves false. One that says more is left."""
    now = _read(text)
    for label, (outdated, value) in _FOLLOWING.get(now.status, {} if was_open else _REOPENED).items():
        if _is_plain(now, label) and now.value(label) in outdated:
            text = _set_field(text, label, value)
    if now.status in _FOLLOWING and _is_plain(now, session.VERIFICATION):
        never_run = re.sub(r"=pending(?=;|$)", "=not run", now.value(session.VERIFICATION))
        text = _set_field(text, session.VERIFICATION, never_run)
    return text


def _is_plain(now: session.Session, label: str) -> bool:
    return [(field.form, field.is_unticked) for field in now.found.get(label, ())] == [(fields.LINE, False)]


def _set_field(text: str, label: str, value: str) -> str:
    found = _read(text).found.get(label)
    if not found:
        return _add_field(text, label, value)
    for field in sorted(found, key=lambda field: -field.line):  # An edit may move the lines below it.
        if field.value != value:
            text = _replace(text, field, value)
    rare = next((field for field in found if field.form != fields.LINE or field.is_unticked), None)
    if rare and {fields.bare(field.value) for field in _read(text).found.get(label, ())} != {fields.bare(value)}:
        raise _refusal(rare)
    return text


def set_gate(text: str, name: str, state: str) -> str:
    before = _read(text)
    if not before.gates:
        return set_field(text, session.VERIFICATION, f"{name}={state}")
    found = before.found[session.VERIFICATION]
    if not any(gate.name == name.lower() for gate in before.gates):
        first = found[0].value.strip("` ;")
        text = _replace(text, found[0], f"{first}; {name}={state}".removeprefix("; "))
    for field in sorted(found, key=lambda field: -field.line):
        for number, old in verification.lines(field):
            if (value := verification.with_state(old, name.lower(), state)) != old:
                form = fields.BELOW if field.form == fields.LINE and number != field.line else field.form
                text = _replace(text, field._replace(value=old, line=number, form=form), value)
    # A state such as "passed, lint: clean" is read as two gates.
    states = [fields.bare(gate.state) for gate in _read(text).gates if gate.name == name.lower()]
    if not states or not all(read and fields.bare(state).startswith(read) for read in states):
        raise _refusal(found[0])
    return text


def _refusal(field: Field) -> LedgergateError:
    message = f"the {field.label} field can't be changed safely in the form that it has"
    return LedgergateError(message, line=field.line, fix="write it as a plain `- Label: value` line, with no box")


def _replace(text: str, field: Field, value: str) -> str:
    """Return the text with a new value where the field's old one stands."""
    lines, at = texts.split_lines(text), field.line - 1
    if field.form == fields.LINE:
        lines[at] = fields.with_value(lines[at], value)
    elif field.form == fields.CELL:
        lines[at] = _with_cell(lines[at], field.column, value)
    elif field.form == fields.ROWS:
        lines[at] = _with_cell(lines[at], 1, value.partition(": ")[2])
    elif field.form == fields.BELOW and field.value and field.value in lines[at]:
        lines[at] = lines[at].replace(field.value, fields.marked_like(field.value, value), 1)
    elif field.form == fields.KEY:
        entry = field_forms.front_matter_entries(texts.normalize(text))[field.line]
        try:
            written = yaml.with_value(entry, value)
        except yaml.InvalidYaml:
            raise _refusal(field) from None
        lines[at : at + entry.count("\n")] = [written.replace("\n", texts.line_ending(text))]
    else:
        raise _refusal(field)
    return "".join(lines)


def _with_cell(row: str, column: int, value: str) -> str:
    cells = re.split(r"(?<!\\)\|", row)
    position = column if cells[0].strip() else column + 1  # The row may open with a bar.
    old, escaped = cells[position].partition("<!--")[0].strip(), value.replace("|", "\\|")
    cells[position] = cells[position].replace(old, fields.marked_like(old, escaped), 1)
    return "|".join(cells)


def _add_field(text: str, label: str, value: str) -> str:
    """Add a `- Label: value` line after the other such lines, or else below the title or the front matter."""
    normal, line = texts.normalize(text), f"- {label}: {value}\n"
    blocks = markdown.blocks(normal)
    firsts = {repeats[0].line for repeats in _read(text).found.values() if repeats[0].form == fields.LINE}
    firsts -= {block.line for block in evidence.section(blocks)}
    if holders := [at for at, block in enumerate(blocks) if block.line in firsts and block.kind != HEADING]:
        last, *later = blocks[holders[-1] :]
        nested = itertools.takewhile(lambda block: block.level > last.level > 0 and block.kind != HEADING, later)
        return texts.insert_lines(text, max(block.lines[-1][0] for block in (last, *nested)), line)
    if blocks and normal.split("\n")[blocks[0].line - 1].startswith("# "):
        return texts.insert_lines(text, blocks[0].line, f"\n{line}\n")
    front_matter = markdown.split_front_matter(normal)[0]
    return texts.insert_lines(text, front_matter.count("\n") + 1 if front_matter else 0, f"\n{line}\n")


def without_repeated_fields(text: str) -> str:
    """Return the text without the lines that only give a field's value once more."""
    repeated: set[int] = set()
    for found in _read(text).found.values():
        lines = [field for field in found if field.form == fields.LINE and not field.more]
        repeated.update(one.line for at, one in enumerate(lines) if one.value in (other.value for other in lines[:at]))
    return "".join(line for number, line in enumerate(texts.split_lines(text), 1) if number not in repeated)


def add_entry(text: str, title: str, entry: str) -> str:
    """Add a dated item to the section of that title, which is made if the file lacks it."""
    item = f"- {time.strftime('%Y-%m-%d %H:%M UTC', time.gmtime())} — {entry}\n"
    blocks, lines = markdown.blocks(texts.normalize(text)), texts.split_lines(text)
    headings = [block for block in blocks if block.kind == HEADING]
    if title == "Evidence":
        own = next(filter(evidence.is_heading, headings), None)
    else:
        own = next((block for block in headings if block.text.lower() == title.lower()), None)
    if own:
        end = next((block.line - 1 for block in headings if block.line > own.line), len(lines))
        while not lines[end - 1].strip():
            end -= 1
        changed = texts.insert_lines(text, end, item if lines[end - 1].startswith("- ") else f"\n{item}")
    else:
        changed = texts.insert_lines(text, None, f"\n## {title}\n\n{item}")
    if len(markdown.blocks(texts.normalize(changed))) == len(blocks):
        raise LedgergateError("the file ends inside a code fence or a comment", line=len(lines), fix="close it")
    return changed


def add_evidence(text: str, entry: str) -> str:
    return add_entry(text, "Evidence", entry)
