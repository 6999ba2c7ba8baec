"""Saying that git will not run our hooks here."""

from typing import NamedTuple

from ledgergate.ledger import inline
from ledgergate.report import program
from ledgergate.report.terminal import printable


class Gap(NamedTuple):
    hooks: list[str]
    reason: str  # for the first of them
    fix: str

    def line(self) -> str:
        *others, last = self.hooks
        names = f"{', '.join(others)} and {last} hooks" if others else f"{last} hook"
        fix = self.fix
        if fix.startswith("ledgergate "):
            fix = program.as_typed() + fix.removeprefix("ledgergate")
        return printable(f"The {names} will not run here: {inline.shorten(self.reason, 160)}. Fix: {fix}")
