"""A rule, and what it reports."""

from collections.abc import Iterable
from typing import NamedTuple

from .fix import Fix, by_hand

ERROR, WARNING, OFF = "error", "warning", "off"


class Finding(NamedTuple):
    rule: str
    severity: str
    message: str
    path: str | None = None
    line: int | None = None
    fix: tuple[Fix, ...] = ()  # steps in order: commands, wherever a command can do it
    files: tuple[str, ...] = ()  # the work files or sessions concerned
    hint: str = ""
    session: str | None = None

    @property
    def is_error(self) -> bool:
        return self.severity == ERROR

    @property
    def remedy(self) -> tuple[Fix, ...]:
        """The steps, or where no command can mend it, the hint."""
        return self.fix or ((by_hand(self.hint),) if self.hint else ())


class Rule(NamedTuple):
    name: str
    severity: str
    summary: str
    explanation: str
    waivable: bool = True

    def at(
        self,
        path: str | None,
        line: int | None,
        message: str,
        *fix: Fix,
        files: tuple[str, ...] = (),
        hint: str = "",
        severity: str | None = None,
    ) -> Finding:
        return Finding(self.name, severity or self.severity, message, path, line, fix, files, hint)


def errors(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.is_error]


def as_warnings(findings: Iterable[Finding]) -> list[Finding]:
    return [finding._replace(severity=WARNING) for finding in findings]


def count(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"
