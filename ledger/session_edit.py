"""Writing `session.md`. Each edit changes only the line concerned."""

import time
from collections.abc import Callable, Mapping

from ..repo import text as texts
from ..repo.errors import LedgergateError
from . import field_edit, fields, markdown, session, values, verification
from .fields import Field
from .markdown import HEADING, Block


def new(given: Mapping[str, str]) -> str:
    lines = [f"- {label}: {given.get(label, default)}\n" for label, (default, _) in session.FIELDS.items()]
    return "# Auto Mode Session\n\n" + "".join(lines) + "\n## Evidence\n"


def _read(text: str) -> session.Session:
    return session.parse(texts.normalize(text))


def _last_line(block: Block) -> int:
    return block.line + block.text.count("\n")


def set_field(text: str, label: str, value: str) -> str:
    found = _read(text).found
    if label not in found:
        return _add_field(text, found, label, value)
    for field in found[label]:
        if field.value != value:
            text = field_edit.replace(text, field, value)
            if field.form != fields.LINE:
                text = _confirmed(text, label, field, value)
    return text


def _confirmed(text: str, label: str, field: Field, value: str) -> str:
    """The text with a claim's box ticked, once it is sure that the new value is what a reader gets."""
    is_unticked = field.form in (fields.UNTICKED, fields.UNTICKED_BELOW)
    if is_unticked and values.read(value, session.FIELDS[label][1]) in session.CLAIMS:
        text = field_edit.tick(text, field.line)
    found = _read(text).found.get(label, ())
    if fields.bare(value) not in (fields.bare(other.value) for other in found):
        raise field_edit.refusal(field, "the new value would not be read as its value there")
    return text


def _add_field(text: str, found: Mapping[str, list[Field]], label: str, value: str) -> str:
    """It goes where the others are, in their form if that is a table's row or a key of the front matter."""
    firsts = [repeats[0] for repeats in found.values()]
    status = found[session.STATUS][0] if session.STATUS in found else None
    if status and status.form == fields.KEY:
        last = max(field.line for field in firsts if field.form == fields.KEY)
        return field_edit.add_key(text, last, label.lower().replace(" ", "_"), value)
    if status and status.form == fields.CELL and _is_row(text, status):
        last = max(field.line for field in firsts if field.form == fields.CELL and _is_row(text, field))
        return field_edit.add_row(text, last, label, value)
    normal = texts.normalize(text)
    blocks = markdown.blocks(normal)
    lines = {field.line for field in firsts if field.form in (fields.LINE, fields.UNTICKED)}
    holders = [
        block
        for block, under in session.split_evidence(blocks)
        if block.line in lines and block.kind != HEADING and not under
    ]
    if holders:
        return texts.insert_lines(text, _last_line(holders[-1]), f"- {label}: {value}\n")
    if blocks and blocks[0].kind == HEADING and fields.line_at(text, blocks[0].line).startswith("# "):
        return texts.insert_lines(text, blocks[0].line, f"\n- {label}: {value}\n\n")
    front_matter = markdown.split_front_matter(normal)[0]
    return texts.insert_lines(text, front_matter.count("\n") + 1 if front_matter else 0, f"\n- {label}: {value}\n\n")


def _is_row(text: str, field: Field) -> bool:
    """Whether its label is in its own row, as opposed to the table's header."""
    return field.label in fields.label_key(fields.line_at(text, field.line))


def without_repeated_fields(text: str) -> str:
    """Return the text without the lines that only give a field's value once more."""
    repeated: set[int] = set()
    for found in _read(text).found.values():
        lines = [field for field in found if field.form == fields.LINE and not field.more]
        repeated.update(one.line for at, one in enumerate(lines) if one.value in (other.value for other in lines[:at]))
    return "".join(line for number, line in enumerate(texts.split_lines(text), 1) if number not in repeated)


def set_gate(text: str, name: str, state: str) -> str:
    before = _read(text)
    if session.VERIFICATION not in before.found:
        return set_field(text, session.VERIFICATION, f"{name}={state}")
    first = before.found[session.VERIFICATION][0]
    if not any(gate.name == name.lower() for gate in before.gates):
        text = _add_gate(text, first, name, state)
    for field in before.found[session.VERIFICATION]:
        for gate in verification.read(field):
            if gate.name == name.lower():
                text = _replace_state(text, field, gate, state)
    for gate in _read(text).gates:
        if gate.name == name.lower() and gate.state == fields.EMPTY_BOX + state:
            text = field_edit.tick(text, gate.line)
            text = field_edit.tick(text, first.line) if first.form == fields.UNTICKED else text
    after = _read(text).gates
    if _withheld_besides(before.gates, name) != _withheld_besides(after, name):
        raise field_edit.refusal(first, "ticking its box would pass another gate too")
    # A state such as "passed, lint: clean" is read as two gates.
    states = [fields.bare(gate.state) for gate in after if gate.name == name.lower()]
    if not states or not all(read and fields.bare(state).startswith(read) for read in states):
        raise field_edit.refusal(first, f"the new state of {name} would not be read there")
    return text


def _withheld_besides(gates: tuple[verification.Gate, ...], name: str) -> set[str]:
    return {gate.name for gate in gates if gate.name != name.lower() and gate.state.startswith(fields.EMPTY_BOX)}


def _replace_state(text: str, field: Field, gate: verification.Gate, state: str) -> str:
    if field.form in (fields.KEYS, fields.ROWS):
        form = fields.KEY if field.form == fields.KEYS else fields.CELL
        return field_edit.replace(text, Field(field.label, gate.state, gate.line, form, 1), state)
    # The old state is not in the line as it was read where it is escaped, or has a comment or a colour code inside.
    is_respelled = gate.line == field.line and gate.state.removeprefix(fields.EMPTY_BOX) not in fields.line_at(
        text, gate.line
    )
    if is_respelled or field.form in (fields.CELL, fields.KEY, fields.SPREAD):
        return field_edit.replace(text, field, verification.replace_state(field.value, gate._replace(line=1), state))
    return verification.replace_state(text, gate, state)


def _add_gate(text: str, field: Field, name: str, state: str) -> str:
    if field.form == fields.KEYS:
        return field_edit.add_key(text, field.more[-1][0], name, state)
    if field.form == fields.ROWS:
        return field_edit.add_row(text, field.more[-1][0], name, state)
    before = field.value.strip("` ;")
    kept = f"{before}; " if "=" in before or ":" in before else f"tests={before}; " if before else ""
    return field_edit.replace(text, field, f"{kept}{name}={state}")


def _append(text: str, title: str, is_heading: Callable[[Block], bool], entry: str) -> str:
    item = f"- {time.strftime('%Y-%m-%d %H:%M UTC', time.gmtime())} — {entry}\n"
    blocks = markdown.blocks(texts.normalize(text))
    start = next((n for n, block in enumerate(blocks) if block.kind == HEADING and is_heading(block)), None)
    if start is None:
        changed = texts.insert_lines(text, None, f"\n## {title}\n\n{item}")
    else:
        lines = texts.split_lines(text)
        end = next((block.line - 1 for block in blocks[start + 1 :] if block.kind == HEADING), len(lines))
        while not lines[end - 1].strip():
            end -= 1
        changed = texts.insert_lines(text, end, item if lines[end - 1].startswith("- ") else f"\n{item}")
    if len(markdown.blocks(texts.normalize(changed))) == len(blocks):
        raise LedgergateError(
            "the file ends inside a code fence or a comment", line=len(texts.split_lines(text)), fix="close it"
        )
    return changed


def add_evidence(text: str, entry: str) -> str:
    return _append(text, "Evidence", session.is_evidence_heading, entry)


def add_review(text: str, entry: str) -> str:
    return _append(text, "Reviews", lambda block: block.text.lower() == "reviews", entry)


def add_later_lesson(text: str, entry: str) -> str:
    return _append(text, "Later lessons", lambda block: block.text.lower() == "later lessons", entry)
