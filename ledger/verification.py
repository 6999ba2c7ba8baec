"""The `Verification` field: `tests=passed; UI=browser failed`, one state for each gate."""

import re
from typing import NamedTuple

from . import fields, values
from .fields import Field

TESTS = "tests"
NAMES = (TESTS, "dap", "ui", "security")
_START = r"(?:^|[;,])[\s`*]*(?!(?i:passed|failed|skipped)\b)([A-Za-z][\w-]*)[`*]*\s*[=:][`*]*"


class Gate(NamedTuple):
    name: str
    state: str
    line: int

    @property
    def passed(self) -> bool:
        return values.result(self.state) == values.PASSED

    @property
    def failed(self) -> bool:
        return values.result(self.state) == values.FAILED

    @property
    def is_unclear(self) -> bool:
        return values.result(self.state) is None


def read(field: Field) -> list[Gate]:
    """The gates on a field's lines. Text that names no gate is a state of the tests."""
    first = fields.EMPTY_BOX + field.value if field.form == fields.UNTICKED_BELOW else field.value
    gates: list[Gate] = []
    for number, line in [(field.line, first), *(() if field.form == fields.CELL else field.more)]:
        is_ticked, rest = fields.split_mark(line)
        if rest[:1] in ("", ";", ","):  # The mark is the state itself.
            is_ticked, rest = None, line.strip()
        for gate in _split(rest, number):
            is_withheld = (is_ticked is False or field.form == fields.UNTICKED) and gate.passed
            gates.append(gate._replace(state=fields.EMPTY_BOX + gate.state) if is_withheld else gate)
    return gates


def _split(value: str, line: int) -> list[Gate]:
    starts, depth, position = [], 0, 0
    for start in re.finditer(_START, value):
        passed_over, position = value[position : start.start()], start.start()
        depth += sum(map(passed_over.count, "([")) - sum(map(passed_over.count, ")]"))
        if depth <= 0:  # `passed (seed=1, workers=2)` is one state.
            starts.append(start)
    ends = [*(start.start() for start in starts), len(value)]
    lead = value[: ends[0]].strip(" ;,")
    named = [
        Gate(m[1].lower(), value[m.end() : end].strip(" ;,"), line) for m, end in zip(starts, ends[1:], strict=True)
    ]
    return [Gate(TESTS, lead, line), *named] if lead.strip("`*") else named


def replace_state(text: str, gate: Gate, state: str) -> str:
    old = re.escape(gate.state.removeprefix(fields.EMPTY_BOX).rstrip("`*"))
    name = rf"(?i:(?<![\w-]){re.escape(gate.name)})[`*]*\s*[=:][`*]*[ \t]*"
    if re.search(name + old, fields.line_at(text, gate.line)):
        return fields.replace_line(text, gate.line, rf"{name}(?P<value>{old})", state)
    if gate.name != TESTS:
        return text
    whole = re.escape(gate.state.removeprefix(fields.EMPTY_BOX))
    return fields.replace_line(text, gate.line, rf"(?<![\w=])(?P<value>{whole})", f"{TESTS}={state}")
