"""A rule, and what it reports."""

from typing import NamedTuple

ERROR, WARNING, OFF = "error", "warning", "off"


class Finding(NamedTuple):
    rule: str
    severity: str
    message: str
    path: str | None = None
    line: int | None = None
    fix: tuple[str, ...] = ()  # steps in order: commands, wherever a command can do it
    files: tuple[str, ...] = ()  # the work files or sessions concerned
    hint: str = ""
    session: str | None = None

    @property
    def remedy(self) -> tuple[str, ...]:
        """The steps, or where no command can mend it, the hint."""
        return self.fix or ((self.hint,) if self.hint else ())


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
        *fix: str,
        files: tuple[str, ...] = (),
        hint: str = "",
        severity: str | None = None,
    ) -> Finding:
        return Finding(self.name, severity or self.severity, message, path, line, fix, files, hint)


def has_errors(findings: list[Finding]) -> bool:
    return any(finding.severity == ERROR for finding in findings)


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"
