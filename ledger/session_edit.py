"""Writing `session.md`. Each edit changes only the line concerned."""

import time
from collections.abc import Callable, Mapping

from ledgergate.ledger import fields, markdown, session, verification
from ledgergate.ledger.markdown import HEADING, Block
from ledgergate.repo import text as texts
from ledgergate.repo.errors import LedgergateError


def new(values: Mapping[str, str]) -> str:
    lines = [f"- {label}: {values.get(label, default)}\n" for label, (default, _) in session.FIELDS.items()]
    return "# Auto Mode Session\n\n" + "".join(lines) + "\n## Evidence\n"


def _read(text: str) -> session.Session:
    return session.parse(texts.normalize(text))


def _last_line(block: Block) -> int:
    return block.line + block.text.count("\n")


def set_field(text: str, label: str, value: str) -> str:
    found = _read(text).found
    for field in found.get(label, ()):
        if field.value != value:
            text = fields.replace_value(text, field, value)
    if label in found:
        return text
    blocks = markdown.blocks(texts.normalize(text))
    lines = {field.line for repeats in found.values() for field in repeats[:1]}
    holders = [block for block, under in session.split_evidence(blocks) if block.line in lines and not under]
    if holders:
        return texts.insert_lines(text, _last_line(holders[-1]), f"- {label}: {value}\n")
    titled = blocks and blocks[0].kind == HEADING and blocks[0].line == 1 and text.startswith("# ")
    return texts.insert_lines(text, 1 if titled else 0, f"\n- {label}: {value}\n\n")


def set_gate(text: str, name: str, state: str) -> str:
    read = _read(text)
    for gate in read.gates:
        if gate.name == name.lower():
            text = verification.replace_state(text, gate, state)
    states = {fields.bare(gate.state) for gate in _read(text).gates if gate.name == name.lower()}
    if states == {state}:
        return text
    # The gate is not there yet, or the field is a bare state with no gate's name.
    before = read.value(session.VERIFICATION).strip("` ;")
    kept = f"{before}; " if "=" in before or ":" in before else f"tests={before}; " if before and not states else ""
    return set_field(text, session.VERIFICATION, f"{kept}{name}={state}")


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
