"""One question to one reviewer, and starting the process that answers it."""

import os
from collections.abc import Mapping
from typing import Any, NamedTuple

from .. import process
from ..watcher import Watcher
from .answer import CouldNotReview, excerpt

REVIEWING = "LEDGERGATE_REVIEWING"  # set for a reviewer; our agent hooks then do nothing


class Call(NamedTuple):
    prompt: str  # whole: the instructions, the context and the diff
    request: Mapping[str, Any]  # the same in parts, for a `command`
    model: str  # as the config names it; empty for the reviewer's own default
    root: str  # of the repository
    scratch: str  # an empty folder outside it, which is removed afterwards
    timeout: float
    watcher: Watcher

    def run(self, command: list[str], stdin: str, variables: Mapping[str, str | None] = {}) -> process.Captured:
        """In the repository's root. A variable that is None is taken out of the environment."""
        merged = {**os.environ, REVIEWING: "1", **variables}
        environment = {name: value for name, value in merged.items() if value is not None}
        try:
            return process.capture(command, self.root, stdin, environment, self.timeout, self.watcher)
        except FileNotFoundError:
            raise CouldNotReview(f"`{command[0]}` is not installed, or is not on PATH") from None
        except OSError as error:
            raise CouldNotReview(f"`{command[0]}` can't be started: {error.strerror}") from None


def failure(done: process.Captured, reason: str = "") -> CouldNotReview:
    """For a process that ended badly. Without a reason, its last lines are quoted."""
    if done.ended_because:
        return CouldNotReview(done.ended_because)
    said = excerpt(reason or "\n".join((done.err.strip() or done.out.strip()).split("\n")[-3:]))
    return CouldNotReview(f"it exited with status {done.status}" + (f": {said}" if said else ""))
