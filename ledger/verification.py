"""The `Verification` field: `tests=passed; UI=browser failed`, one state for each gate."""

import re
from typing import NamedTuple

from . import fields, values
from .fields import Field

TESTS = "tests"
NAMES = (TESTS, "dap", "ui", "security")
_START = r"(?:^|[;,])[\s`*]*(?!(?i:passed|failed|skipped)\b)([A-Za-z][\w-]*)[`*]*\s*[=:][`*]* *"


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


def lines(field: Field) -> list[tuple[int, str]]:
    return [(field.line, field.value), *field.more]


def read(field: Field) -> list[Gate]:
    """Return the gates on a field's lines. A pass behind an empty box is withheld."""
    gates = []
    for number, line in lines(field):
        is_unticked = field.is_unticked or fields.split_mark(line)[0] is False
        for name, start, end in _states(line):
            gate = Gate(name or TESTS, line[start:end], number)
            gates.append(gate._replace(state=fields.EMPTY_BOX + gate.state) if is_unticked and gate.passed else gate)
    return gates


def with_state(line: str, gate: str, state: str) -> str:
    """Return one of a field's lines with a new state for that gate, if the line has the gate."""
    for name, start, end in reversed(_states(line)):
        if name == gate:
            line = line[:start] + state + line[start + len(line[start:end].rstrip("`*")) :]
        elif not name and gate == TESTS:
            line = f"{line[:start]}{TESTS}={state}{line[end:]}"
    return line


def _states(line: str) -> list[tuple[str, int, int]]:
    """Return each gate's name, and where its state starts and ends. Text before the first name has the name ""."""
    rest = fields.split_mark(line)[1]
    start = 0 if rest[:1] in ("", ";", ",") else line.rindex(rest)  # A mark alone is itself the state.
    spans, name, depth = [], "", 0
    position = offset = start
    for found in re.finditer(_START, line[offset:]):
        passed_over, position = line[position : offset + found.start()], offset + found.start()
        depth += sum(map(passed_over.count, "([")) - sum(map(passed_over.count, ")]"))
        if depth <= 0:  # `passed (seed=1, workers=2)` is one state.
            spans.append((name, start, position))
            name, start = found[1].lower(), offset + found.end()
    spans.append((name, start, len(line)))
    trimmed = [(name, start, start + len(line[start:end].rstrip(" ;,"))) for name, start, end in spans]
    return [(name, start, end) for name, start, end in trimmed if name or line[start:end].strip("`* ")]
