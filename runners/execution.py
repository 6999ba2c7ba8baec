"""Running one command of the user's, and whether that is a pass."""

import os
import time
from collections.abc import Mapping
from typing import NamedTuple

from ..ledger import inline, pins, runner_output
from ..repo.declared import Suite
from ..repo.errors import LedgergateError
from . import masking, process, typed
from .proof import junit
from .watcher import Watcher

_NO_TEST = "it reports that no test ran"


class Command(NamedTuple):
    arguments: list[str]
    folder: str
    script: str | None = None  # as the config declares it; None for one that was typed
    timeout: float | None = None

    @property
    def shown(self) -> str:
        return masking.mask(self.script) if self.script else typed.masked(self.arguments)


class Ran(NamedTuple):
    status: int
    doubt: str | None  # why it is no pass, though it exited 0
    counts: str
    seconds: float
    output: str
    results: junit.Results  # of a suite

    @property
    def passed(self) -> bool:
        return not (self.status or self.doubt)

    @property
    def summary(self) -> str:
        return ", ".join(filter(None, [f"exit {self.status}", self.doubt or self.counts, f"{self.seconds:.1f} s"]))


class CannotStart(LedgergateError):
    def __init__(self, program: str, error: OSError):
        super().__init__(f"cannot run {inline.as_code(program)}: {error.strerror}; nothing was recorded")
        self.status = 127 if isinstance(error, FileNotFoundError) else 126


def once(command: Command, suite: Suite | None, watcher: Watcher, environment: Mapping[str, str] = os.environ) -> Ran:
    """Run a check, and say whether that is a pass. Nothing is recorded."""
    with process.signals_as_exits(), junit.outlet(command.folder, suite.junit if suite else "") as outlet:
        started, variables = time.monotonic(), outlet.variables if command.script else {}
        status, output = execute(command, watcher, environment={**environment, **variables})
        seconds, doubt = time.monotonic() - started, _doubt(command, output)
        try:
            results = outlet.read() if suite else {}
        except junit.BadResults as error:
            results, doubt = {}, str(error)
    if junit.FAILED in results.values():
        doubt = pins.REPORTS_FAILURES
    elif suite and junit.PASSED not in results.values():
        doubt = doubt or _NO_TEST
    counts = junit.counts(results) or runner_output.counts(output)
    return Ran(status, None if status else doubt, counts, seconds, output, results)


def execute(
    command: Command, watcher: Watcher, edits: bool = False, environment: Mapping[str, str] = os.environ
) -> tuple[int, str]:
    has_input = not command.script
    try:
        return process.stream(
            command.arguments, command.folder, watcher, has_input, edits, command.timeout, environment
        )
    except OSError as error:
        raise CannotStart(command.arguments[0], error) from None


def _doubt(command: Command, output: str) -> str | None:
    if runner_output.reports_failures(output):
        return pins.REPORTS_FAILURES
    if runner_output.reports_no_tests(output):
        return _NO_TEST
    return typed.hidden_failure(command.arguments)
