"""`decisions.md`, where waivers are recorded too."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..repo import text as texts
from ..repo.errors import LedgergateError
from . import fields, inline, markdown, values
from .fields import Field

EMPTY = "# Decisions\n"
STATUSES = ("proposed", "confirmed", "superseded")
SOURCES = ("user", "repository", "evidence-backed recommendation")


class Decision(NamedTuple):
    number: int
    title: str
    line: int
    found: dict[str, Field]

    @property
    def id(self) -> str:
        return f"D-{self.number:03}"

    def value(self, label: str) -> str:
        return self.found[label].value if label in self.found else ""

    @property
    def status(self) -> str | None:
        value = self.value("status")
        return "superseded" if fields.bare(value).lower().startswith("superseded by") else values.named(value, STATUSES)

    @property
    def waives(self) -> str | None:
        return self._in_force("waives")

    @property
    def defers(self) -> bool:
        """Whether it gives the reason for leaving the plan's open tasks for later."""
        return bool(self._in_force("defers"))

    @property
    def retires(self) -> str | None:
        """The id of the lesson that it takes out of use, in lower case."""
        return inline.plain(self.value("retires")).strip("`").lower() if self._in_force("retires") else None

    def _in_force(self, label: str) -> str | None:
        """Return a field's value, if the decision is confirmed and has a reason."""
        value = fields.bare(self.value(label)).lower()
        if not value or self.status != "confirmed" or values.taking_back(self.value("status")):
            return None
        from . import placeholders

        return None if placeholders.says_nothing(self.value("reason")) else value


def parse(text: str) -> list[Decision]:
    blocks = [] if text == EMPTY else markdown.blocks(text)
    decisions: list[Decision] = []
    inside = False
    for block in blocks:
        if block.kind == markdown.HEADING:
            heading = re.match(r"(?i)D[-‑–]?(\d{1,9})\b[\s:.—–-]*(.*)", fields.bare(block.text))
            inside = bool(heading)
            if heading:
                decisions.append(Decision(int(heading[1]), heading[2], block.line, {}))
        elif inside:
            for field in fields.in_block(block):
                decisions[-1].found.setdefault(field.label, field)
    return decisions


def faults(decisions: list[Decision]) -> Iterator[tuple[int, str]]:
    """Yield the line and the message of each departure from the spec."""
    seen = set()
    for decision in decisions:
        if decision.number in seen:
            yield decision.line, f"{decision.id} is used twice"
        seen.add(decision.number)
        if missing := [label for label in ("status", "reason", "consequence", "source") if not decision.value(label)]:
            yield decision.line, f"{decision.id} has no {', '.join(missing)}"
        if decision.value("status") and not decision.status:
            yield decision.found["status"].line, f"the status of {decision.id} is not one of {', '.join(STATUSES)}"
        source = fields.bare(decision.value("source")).lower()
        if source and not source.startswith(("user", "repository", "evidence")):
            yield decision.found["source"].line, f"the source of {decision.id} is not one of {', '.join(SOURCES)}"


def add(text: str, title: str, given: dict[str, str]) -> str:
    """Append a confirmed decision under the next number."""
    before = parse(texts.normalize(text))
    number = max((decision.number for decision in before), default=0) + 1
    lines = "".join(
        f"- {label}: {inline.as_text(value)}\n" for label, value in {"Status": "confirmed", **given}.items()
    )
    changed = texts.insert_lines(text, None, f"\n## D-{number:03} — {inline.as_text(title)}\n\n{lines}")
    if len(parse(texts.normalize(changed))) == len(before):
        raise LedgergateError("the file ends inside a code fence or a comment", line=text.count("\n"), fix="close it")
    return changed


def supersede(text: str, name: str) -> str:
    number = re.fullmatch(r"(?i)(?:D-?)?(\d{1,9})", name)
    for decision in parse(texts.normalize(text)):
        if number and decision.number == int(number[1]):
            if "status" not in decision.found:
                return texts.insert_lines(text, decision.line, "\n- Status: superseded\n")
            lines, at = texts.split_lines(text), decision.found["status"].line - 1
            lines[at] = fields.with_value(lines[at], "superseded")
            return "".join(lines)
    raise LedgergateError(f"there is no decision {name}")
