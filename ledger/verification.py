"""The `Verification` field: `tests=passed; UI=browser failed`, one state for each gate."""

import re
from typing import NamedTuple

from ledgergate.ledger import fields
from ledgergate.ledger.fields import Field

TESTS = "tests"
NAMES = (TESTS, "dap", "ui", "security")
# As the commands write them. Every commit reads them, and the reader of other states is slow to load.
_PLAIN_STATES = {"passed": "passed", "failed": "failed", **dict.fromkeys(("pending", "skipped", "n/a", ""), "not run")}
# What a tool such as the debugger is said to be, where there is nothing to pass.
_TOOL_STATES = ("on", "available", "used")
_START = r"(?:^|[;,]|(?<=\s)(?=[\w-]+=))[\s`*]*([A-Za-z][\w-]*)[`*]*\s*[=:][`*]*"
# These label a part of a state, as in `Passed: 12, Failures: 0`.
_PARTS = (
    *("pass", "passed", "passes", "fail", "failed", "failing", "failure", "failures", "error", "errors", "warnings"),
    *("skip", "skipped", "pending", "ignored", "total", "duration", "time", "exit", "rc", "result", "note", "reason"),
    *("ok", "http", "https", "critical", "high", "medium", "low", "except", "but", "todo"),
)


class Gate(NamedTuple):
    name: str
    state: str
    line: int

    @property
    def _result(self) -> str:
        if self.state in _PLAIN_STATES:
            return _PLAIN_STATES[self.state]
        from ledgergate.ledger import results

        return results.read(self.state) if fields.bare(self.state).strip("-—– ") else results.NOT_RUN

    @property
    def passed(self) -> bool:
        return self._result == "passed"

    @property
    def failed(self) -> bool:
        return self._result == "failed"

    @property
    def is_unclear(self) -> bool:
        """Neither a pass, nor a failure, nor a plain statement that the gate was not run or does not apply."""
        is_tool = self.name != TESTS and fields.bare(self.state).lower() in _TOOL_STATES
        return not is_tool and self._result not in ("passed", "failed", "not run")


def read(field: Field) -> list[Gate]:
    """The gates on a field's lines. Text that names no gate is the tests gate's, unless it is only a remark."""
    first = fields.EMPTY_BOX + field.value if field.form == fields.UNTICKED_BELOW else field.value
    gates: list[Gate] = []
    remarks: list[Gate] = []
    for number, line in [(field.line, first), *(() if field.form == fields.CELL else field.more)]:
        is_ticked, rest = fields.split_mark(line)
        if rest[:1] in ("", ";", ","):  # The mark is the state itself.
            is_ticked, rest = None, line.strip()
        lead, found = _split(rest, number)
        if lead.strip("`*;, "):
            found.insert(0, Gate(TESTS, lead if found or is_ticked is None else line.strip(), number))
            if _is_remark(found[0]):
                remarks.append(found.pop(0))
        for gate in found:
            is_withheld = (is_ticked is False or field.form == fields.UNTICKED) and gate.passed
            gates.append(gate._replace(state=fields.EMPTY_BOX + gate.state) if is_withheld else gate)
    stands_for_tests = remarks and (not gates or remarks[0].line == field.line)
    return [remarks[0], *gates] if stands_for_tests and not any(gate.name == TESTS for gate in gates) else gates


def _is_remark(gate: Gate) -> bool:
    return gate._result == "silent"


def _split(value: str, line: int) -> tuple[str, list[Gate]]:
    """The text before the first named gate, and the named gates."""
    starts, depth, position = [], 0, 0
    for start in re.finditer(_START, value):
        depth += value.count("(", position, start.start()) - value.count(")", position, start.start())
        position = start.start()
        if depth <= 0 and _is_name(start):  # `passed (exit=0, failures=0)` is one state.
            starts.append(start)
    if not starts:
        return value, []
    ends = [start.start() for start in starts[1:]] + [len(value)]
    gates = [Gate(m[1].lower(), value[m.end() : end].strip(" ;"), line) for m, end in zip(starts, ends, strict=True)]
    lead = value[: starts[0].start()].strip()
    # In `browser UI=passed`, it is a part of the name.
    is_qualifier = lead and lead[-1] not in ";," and starts[0][0][0] not in ";," and _is_remark(Gate(TESTS, lead, line))
    return "" if is_qualifier else lead.strip(" ;,"), gates


def _is_name(start: re.Match[str]) -> bool:
    """Not so in `passed, coverage: 91%` or in `passed with CI=1`."""
    name = start[1].lower()
    if name in NAMES or name in _PARTS:
        return name in NAMES
    return not start.start() or not re.match(r" ?[\d.]+[%s]?(?:[;,]|$| \w+=)", start.string[start.end() :][:40])


def replace_state(text: str, gate: Gate, state: str) -> str:
    old = re.escape(gate.state.removeprefix(fields.EMPTY_BOX).rstrip("`*"))
    name = rf"(?i:(?<![\w-]){re.escape(gate.name)})[`*]*\s*[=:][`*]*[ \t]*"
    if re.search(name + old, fields.line_at(text, gate.line)):
        return fields.replace_line(text, gate.line, rf"{name}(?P<value>{old})", state)
    if gate.name != TESTS:
        return text
    whole = re.escape(gate.state.removeprefix(fields.EMPTY_BOX))
    return fields.replace_line(text, gate.line, rf"(?<![\w=])(?P<value>{whole})", f"{TESTS}={state}")
