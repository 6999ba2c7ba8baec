"""Fixes as lines that run as printed, whatever is on PATH and whichever session is current."""

from collections.abc import Sequence
from typing import NamedTuple

from ..rules.fix import GIT, LEDGERGATE, Fix, Placeholder
from ..rules.rule import Finding
from ..sessions import current
from ..sessions.workspace import Workspace
from . import program, quoting


class Shell(NamedTuple):
    """Where a fix will be run. By default that is not known, as in CI."""

    program: str = LEDGERGATE
    session: str | None = None  # the one that a command works on unless it is told another
    is_known: bool = False

    def line(self, fix: Fix, session: str | None = None) -> str:
        """`session` is the one that the fix is for."""
        if fix.program is None:
            return self.sentence(fix.arguments[0], session)
        words = (f'"{word}"' if isinstance(word, Placeholder) else quoting.word(word) for word in fix.arguments)
        return " ".join([GIT if fix.program == GIT else self._call(session), *words])

    def lines(self, finding: Finding) -> list[str]:
        return [self.line(fix, finding.session) for fix in finding.remedy]

    def sentence(self, text: str, session: str | None = None) -> str:
        """Prose that may quote a command in backticks."""
        return text.replace(f"`{LEDGERGATE} ", f"`{self._call(session)} ")

    def _call(self, session: str | None) -> str:
        if self.is_known and session not in (None, self.session):
            return f"{self.program} --session {quoting.word(session or '')}"
        return self.program


def shell_in(workspace: Workspace | None) -> Shell:
    if not workspace:
        return Shell()
    location = current.for_command(workspace).location
    return Shell(program.as_typed(), location.id if location else None, is_known=True)


def without_repeats(findings: Sequence[Finding]) -> list[Finding]:
    """A step that an earlier error has asked for need not be taken twice."""
    taken: set[tuple[str | None, Fix]] = set()
    result = []
    for finding in findings:
        steps = tuple(step for step in finding.fix if (finding.session, step) not in taken)
        result.append(finding._replace(fix=steps or finding.fix[-1:]))
        if finding.is_error:
            taken.update((finding.session, step) for step in steps)
    return result
