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

    @property
    def outside(self) -> "Call":
        """The same call from the scratch folder, where a program finds none of the repository's settings."""
        return self._replace(root=self.scratch)

    @property
    def located_prompt(self) -> str:
        """The prompt, after a line that names the repository and keeps a leading `/` from being read as a command."""
        return f"The repository is at {self.root}. Use absolute paths to read its files.\n\n{self.prompt}"

    @property
    def model_option(self) -> list[str]:
        return ["--model", self.model] if self.model else []

    def run(self, command: list[str], stdin: str, variables: Mapping[str, str | None] = {}) -> process.Captured:
        """Run a command in `root`. A variable that is None is taken out of the environment."""
        merged = {**os.environ, REVIEWING: "1", **variables}
        environment = {name: value for name, value in merged.items() if value is not None}
        try:
            return process.capture(command, self.root, stdin, environment, self.timeout, self.watcher)
        except FileNotFoundError:
            raise CouldNotReview(f"`{command[0]}` is not installed, or is not on PATH") from None
        except OSError as error:
            raise CouldNotReview(f"`{command[0]}` can't be started: {error.strerror}") from None


def failure(done: process.Captured, reason: str = "") -> CouldNotReview:
    """Return the error for a process that ended badly. Without a reason, it quotes the last lines printed."""
    if done.ended_because:
        return CouldNotReview(done.ended_because)
    said = excerpt(reason or "\n".join((done.err.strip() or done.out.strip()).split("\n")[-3:]))
    return CouldNotReview(f"it exited with status {done.status}" + (f": {said}" if said else ""))
