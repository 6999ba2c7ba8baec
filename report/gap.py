"""The lines that say that git will not run our hooks here, or that this clone lacks its base."""

from typing import NamedTuple

from ..ledger import inline
from ..repo.errors import LedgergateError
from ..sessions.workspace import Workspace
from . import program
from .terminal import printable


class Gap(NamedTuple):
    hooks: list[str]  # those that will not run
    reason: str  # for the first of them
    fix: str

    def line(self) -> str:
        *others, last = self.hooks
        names = f"{', '.join(others)} and {last} hooks" if others else f"{last} hook"
        fix = program.runnable(self.fix)
        return printable(f"The {names} will not run here: {inline.shorten(self.reason, 160)}. Fix: {fix}")


def unseen_base(workspace: Workspace) -> str | None:
    """Return a warning if this clone lacks its base, for the commands that go on without it."""
    try:
        workspace.require_base()
    except LedgergateError as error:
        return printable(f"{error.message[0].upper()}{error.message[1:]}. Fix: {error.fix}")
    return None
