"""Running checks and formatters, and pinning each check's result to the content that it saw."""

import os
import shlex
import time
from typing import NamedTuple

from ..ledger import inline, pins, runner_output
from ..ledger.pins import Run
from ..ledger.reader import LedgerLocation
from ..repo import declared, files, policy
from ..repo.errors import LedgergateError
from ..sessions import editor, recording, unrecorded
from ..sessions.workspace import Workspace
from . import commit_hook, intake, masking, process, scope, typed
from .watcher import Watcher


class Command(NamedTuple):
    arguments: list[str]
    folder: str
    script: str | None = None  # as the config declares it; None for one that was typed
    timeout: float | None = None

    @property
    def shown(self) -> str:
        return masking.mask(self.script) if self.script else typed.masked(self.arguments)


class Outcome(NamedTuple):
    status: int  # the command's own, or 1 where that is 0 and the run is no pass
    changed: tuple[str, ...] = ()  # the work that changed during a run that would have passed; nothing was recorded
    is_doubted: bool = False  # it exited 0, and is no pass


class CannotStart(LedgergateError):
    def __init__(self, program: str, error: OSError):
        super().__init__(f"cannot run {inline.as_code(program)}: {error.strerror}; nothing was recorded")
        self.status = 127 if isinstance(error, FileNotFoundError) else 126


def of_check(workspace: Workspace, name: str, script: str) -> Command:
    return Command(process.in_shell(script), workspace.repo.root, script, workspace.config.checks[name].timeout)


def as_declared(workspace: Workspace, name: str, command: Command, scripts: list[str]) -> Command:
    """Return the declared check if a typed command is just that, in the root. Otherwise return the command."""
    is_in_root = workspace.repo.relative(os.path.realpath(command.folder)) == ""
    same = (one for one in scripts if one == shlex.join(command.arguments) or one.split() == command.arguments)
    script = next(same, None)
    return of_check(workspace, name, script) if script and is_in_root else command


def format_work(workspace: Workspace, watcher: Watcher) -> bool:
    """Run the formatters, and return whether they succeeded. A branch may mend or move the base's."""
    required, own = workspace.config.formatters, workspace.own_config.formatters
    if _format_with(workspace, required, watcher):
        return True
    if own == required or not (own or policy.is_all_of(unrecorded.work(workspace))):
        return False
    watcher.note("that is the base's formatter, and this branch changes `formatters`; its own are run instead")
    return _format_with(workspace, own, watcher)


def _format_with(workspace: Workspace, scripts: tuple[str, ...], watcher: Watcher) -> bool:
    """Run the scripts, and return whether all succeed. Many exit 1 after a change, so each gets a second run."""
    for script in scripts:
        if script == commit_hook.NAME and not commit_hook.is_there(workspace.repo):
            watcher.note("this clone has no pre-commit hook, so that has formatted nothing")
            continue
        command, started = Command(process.in_shell(script), workspace.repo.root, script), time.monotonic()
        watcher.begin("format", command.shown)
        if script == commit_hook.NAME:
            status = commit_hook.run(workspace.repo, workspace.paths.folder, watcher)
        else:
            status = _execute(command, watcher, edits=True)[0] and _execute(command, watcher, edits=True)[0]
        workspace.look_again()
        outcome = f"failed (exit {status}, " if status else "done ("
        watcher.end(not status, f"format {outcome}{time.monotonic() - started:.1f} s)")
        if status:
            return False
    return True


def run(workspace: Workspace, location: LedgerLocation, gate: str, command: Command, watcher: Watcher) -> Outcome:
    repo, name = workspace.repo, gate.lower()
    if intake.end_outdated_ship(workspace, location):
        watcher.note("the ship was written by hand before this work, so the verdict is pending again")
    check, ledger = workspace.config.checks.get(name), editor.Editor(workspace, location).check_readable()
    work, declared_check = scope.Scope(workspace, ledger), check if command.script else None
    tree = scope.tree_of(repo, workspace.paths, declared_check, repo.head, work.edits) if declared_check else None
    seen, below, head = work.pins(), work.below(declared_check) if declared_check else {}, repo.head
    watcher.begin(name, command.shown)
    started = time.monotonic()
    status, output = _execute(command, watcher)
    seconds, doubt = time.monotonic() - started, None if status else _doubt(command, output)
    _keep_output(workspace, location, name, output)
    workspace.look_again()
    committed = workspace.paths.work(repo.diff(head, repo.head))
    changed = sorted({change.path for change in {*workspace.working_copy(), *committed} ^ set(work.edits)})
    if not (status or doubt) and (changed := list(check.among(changed)) if check else changed):
        watcher.end(False, f"the work changed while {name} ran: {inline.shorten(', '.join(changed), 200)}")
        return Outcome(1, tuple(changed))
    folder = repo.relative(os.path.realpath(command.folder)) or ""
    fingerprint = declared.fingerprint(command.script) if command.script else None
    result = Run(command.shown, folder, status, seen, fingerprint, doubt, tree, below)
    summary = ", ".join(filter(None, [f"exit {status}", doubt or runner_output.counts(output), f"{seconds:.1f} s"]))
    with editor.editing(workspace, location, wait=False) as edit:
        if not command.script:
            typed.keep(repo, location.id, name, command.arguments)
        outcome = recording.run(edit, gate, result, summary)
    watcher.end(result.passed, f"{outcome}, recorded in {location.id}")
    if not result.passed:
        intake.take_in(workspace, location)
    elif check and not command.script:
        watcher.note("that is not the declared command, so it is no pass; `ledgergate verify` runs that")
    return Outcome(status or int(bool(doubt)), is_doubted=bool(doubt))


def _keep_output(workspace: Workspace, location: LedgerLocation, name: str, output: str) -> None:
    """Keep the output under `.git`. It may hold secrets of no known form, so it stays out of the ledger."""
    if not workspace.repo.read_only:
        path = os.path.join(workspace.repo.common_dir, "ledgergate", "output", location.id, f"{name}.txt")
        files.write_atomic(path, output.encode(errors="replace"), mode=0o600, lasting=False)


def _execute(command: Command, watcher: Watcher, edits: bool = False) -> tuple[int, str]:
    try:
        return process.stream(command.arguments, command.folder, watcher, not command.script, edits, command.timeout)
    except OSError as error:
        raise CannotStart(command.arguments[0], error) from None


def _doubt(command: Command, output: str) -> str | None:
    if runner_output.reports_failures(output):
        return pins.REPORTS_FAILURES
    if runner_output.reports_no_tests(output):
        return "it reports that no test ran"
    return typed.hidden_failure(command.arguments)
