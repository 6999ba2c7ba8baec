"""Saying that git will not run our hooks here, or that this clone lacks its base."""

from typing import NamedTuple

from ..ledger import inline
from ..repo.errors import LedgergateError
from ..sessions.workspace import Workspace
from . import program
from .terminal import printable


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


def unseen_base(workspace: Workspace) -> str | None:
    """For the commands that come before the work, and so go on without it."""
    try:
        workspace.require_base()
    except LedgergateError as error:
        return printable(f"{error.message[0].upper()}{error.message[1:]}. Fix: {error.fix}")
    return None
