"""Fixes as lines that run as printed, whatever is on PATH and whichever session is current."""

import os
import re
import shlex
from collections.abc import Sequence
from typing import NamedTuple

from ..rules.fix import GIT, LEDGERGATE, Fix, Placeholder
from ..rules.rule import Finding
from ..sessions import current
from ..sessions.workspace import Workspace
from . import program
from .terminal import ACTED_ON


class Shell(NamedTuple):
    """The place where the user will run a fix."""

    program: str = LEDGERGATE
    session: str | None = None  # the current one
    is_known: bool = False  # not in CI, where a fix is for some other clone

    def line(self, fix: Fix, session: str | None = None) -> str:
        """Return the command that takes a step for that session, or the sentence for a step by hand."""
        if fix.program is None:
            return self.sentence(fix.arguments[0], session)
        words = (f'"{word}"' if isinstance(word, Placeholder) else quoted(word) for word in fix.arguments)
        return " ".join([GIT if fix.program == GIT else self._call(session), *words])

    def lines(self, finding: Finding) -> list[str]:
        return [self.line(fix, finding.session) for fix in finding.remedy]

    def sentence(self, text: str, session: str | None = None) -> str:
        """Return the text, with each command that it quotes written to run here."""
        return text.replace(f"`{LEDGERGATE} ", f"`{self._call(session)} ")

    def _call(self, session: str | None) -> str:
        if self.is_known and session and session != self.session:
            return f"{self.program} --session {quoted(session)}"
        return self.program


def shell_in(workspace: Workspace | None) -> Shell:
    if not workspace:
        return Shell()
    location = current.for_command(workspace).location
    return Shell(program.as_typed(), location.id if location else None, is_known=True)


def without_repeats(findings: Sequence[Finding]) -> list[Finding]:
    """Return the findings without the steps that an earlier error asked for. Each keeps at least its last step."""
    taken: set[tuple[str | None, Fix]] = set()
    result = []
    for finding in findings:
        steps = tuple(step for step in finding.fix if (finding.session, step) not in taken)
        result.append(finding._replace(fix=steps or finding.fix[-1:]))
        if finding.is_error:
            taken.update((finding.session, step) for step in steps)
    return result


def quoted(text: str) -> str:
    """Return the text as one word of a shell. One with a byte that a terminal can't show is spelled in ASCII."""
    if not ACTED_ON.search(text):
        return shlex.quote(text)
    return "$'" + re.sub(rb"[^ -~]|['\\[]", lambda m: b"\\x%02x" % m[0][0], os.fsencode(text)).decode() + "'"
