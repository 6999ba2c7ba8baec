"""The `Verification` field: `tests=passed; UI=browser failed`, one state for each gate."""

import re
from typing import NamedTuple

from ledgergate.ledger import fields

_NOTHING_FAILED = r"\b(?:0|no|zero|none|without)\s+(?:\w+\s+)?(?:fail\w*|errors?)|\b(?:fail\w*|errors?)\s*[=:]\s*0\b"
_FAILED = r"\b(?:fail(?:ed|ing|s|ures?)?|red|broken|errors?|errored|crashed|timed out|not passing|did not pass)\b|❌"
_PASSED = r"(?:pass(?:ed|es|ing)?|ok|green|clean|cleared|complete|completed|done|verified|approved)"
# As the commands write them. Every commit reads them, and the patterns are slow to compile.
_PLAIN_STATES = ("passed", "failed", "pending", "skipped", "n/a")


class Gate(NamedTuple):
    name: str
    state: str
    line: int

    @property
    def failed(self) -> bool:
        if self.state in _PLAIN_STATES:
            return self.state == "failed"
        state = re.sub(_NOTHING_FAILED, "", fields.bare(self.state).lower())
        if re.match(rf"(?:browser|desktop)?\W*{_PASSED}\b", state):
            # After a plain pass, a note may well tell of a failure that was mended.
            return bool(re.search(r"\b[1-9]\d* (?:\w+ )?(?:failed|failing)\b(?!.*(?:before|fixed|earlier))", state))
        return not re.match(r"n/a|skipped|unavailable|pending", state) and bool(re.search(_FAILED, state))

    @property
    def passed(self) -> bool:
        word = re.match(_PASSED + r"\b", fields.bare(self.state).lower())
        return bool(word and fields.choice(self.state, [word[0]])) and not self.failed


def parse(value: str, line: int) -> list[Gate]:
    starts = list(re.finditer(r"(?:^|[;,]|(?<=\s)(?=[\w-]+=))[\s`*]*([A-Za-z][\w-]*)[`*]*\s*[=:][`*]*", value))
    # `passed (exit=0, failures=0)` is one state.
    starts = [m for m in starts if value.count("(", 0, m.start()) <= value.count(")", 0, m.start())]
    ends = [start.start() for start in starts[1:]] + [len(value)]
    gates = [Gate(m[1].lower(), value[m.end() : end].strip(" ;"), line) for m, end in zip(starts, ends, strict=False)]
    return gates or [Gate("tests", value, line)]


def replace_state(text: str, gate: Gate, state: str) -> str:
    name = rf"(?i:(?<![\w-]){re.escape(gate.name)})[`*]*\s*[=:][`*]*\s*"
    return fields.replace_line(text, gate.line, rf"{name}(?P<value>{re.escape(gate.state.rstrip('`*'))})", state)
