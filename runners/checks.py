"""Running checks and formatters, and pinning each check's result to the content that it saw."""

import os
import shlex
import time
from typing import NamedTuple

from ledgergate.judge import scope
from ledgergate.judge.scope import WorkingCopy
from ledgergate.ledger import inline, runner_output
from ledgergate.ledger.pins import PinSet, Run
from ledgergate.ledger.reader import Ledger, LedgerLocation
from ledgergate.repo import declared, policy
from ledgergate.repo.errors import LedgergateError
from ledgergate.repo.snapshot import Change
from ledgergate.rules import notices
from ledgergate.rules.facts import SessionFacts
from ledgergate.rules.rule import count
from ledgergate.runners import commit_hook, intake, masking, process, typed
from ledgergate.runners.watcher import Watcher
from ledgergate.sessions import editor, recording, unrecorded
from ledgergate.sessions.workspace import Workspace


class Command(NamedTuple):
    arguments: list[str]
    folder: str
    script: str | None = None  # as the config declares it; None for one that was typed

    @property
    def shown(self) -> str:
        return masking.mask(self.script) if self.script else typed.masked(self.arguments)


class CannotStart(LedgergateError):
    def __init__(self, program: str, error: OSError):
        super().__init__(f"cannot run {inline.as_code(program)}: {error.strerror}; nothing was recorded")
        self.status = 127 if isinstance(error, FileNotFoundError) else 126


def of_script(workspace: Workspace, script: str) -> Command:
    return Command(process.in_shell(script), workspace.repo.root, script)


def as_declared(workspace: Workspace, command: Command, scripts: list[str]) -> Command:
    """A declared command counts also where it is typed out, in the root."""
    is_in_root = workspace.repo.relative(os.path.realpath(command.folder)) == ""
    same = (one for one in scripts if one == shlex.join(command.arguments) or one.split() == command.arguments)
    script = next(same, None)
    return of_script(workspace, script) if script and is_in_root else command


def format_work(workspace: Workspace, watcher: Watcher) -> bool:
    """Whether the formatters succeeded. No gate asks for them, so a branch may mend or move the base's."""
    required, own = workspace.config.formatters, workspace.own_config.formatters
    if _format_with(workspace, required, watcher):
        return True
    if own == required or not (own or policy.is_all_of(unrecorded.work(workspace))):
        return False
    watcher.note("that is the base's formatter, and this branch changes `formatters`; its own are run instead")
    return _format_with(workspace, own, watcher)


def _format_with(workspace: Workspace, scripts: tuple[str, ...], watcher: Watcher) -> bool:
    """Many exit 1 to say that they changed a file, so each gets a second run."""
    for script in scripts:
        if script == commit_hook.NAME and not commit_hook.is_there(workspace.repo):
            watcher.note("this clone has no pre-commit hook, so that has formatted nothing")
            continue
        command, started = of_script(workspace, script), time.monotonic()
        watcher.begin("format", command.shown)
        if script == commit_hook.NAME:
            status = commit_hook.run(workspace.repo, workspace.paths.folder, watcher)
        else:
            status = _execute(command, watcher, edits=True)[0] and _execute(command, watcher, edits=True)[0]
        outcome = f"failed (exit {status}, " if status else "done ("
        watcher.end(not status, f"format {outcome}{time.monotonic() - started:.1f} s)")
        if status:
            return False
    return True


def run(workspace: Workspace, location: LedgerLocation, gate: str, command: Command, watcher: Watcher) -> int:
    """Gives the command's exit status."""
    repo, name = workspace.repo, gate.lower()
    ledger = editor.Editor(workspace, location).check_readable()
    work, before = scope.Scope(workspace, ledger), scope.working_copy(workspace)
    watcher.begin(name, command.shown)
    started = time.monotonic()
    status, output = _execute(command, watcher)
    seconds = time.monotonic() - started
    # Any failure counts. Another command's pass must not take the place of the declared one's result.
    counts = bool(status or command.script or name not in workspace.config.checks)
    with editor.editing(workspace, location, wait=False) as edit:
        after = scope.working_copy(workspace)
        tested = work.pins(work.changes(scope.as_tested(repo, before, after)))
        result = Run(
            command.shown,
            repo.relative(os.path.realpath(command.folder)) or "",
            status,
            tested,
            declared.fingerprint(command.script) if command.script else None,
            _made(ledger, name, tested, before, after),
            None if status else _doubt(command, output),
        )
        if not command.script:
            typed.keep(repo, location.id, name, command.arguments)
        outcome = recording.run(edit, gate, result, masking.tail(output), seconds, counts)
    watcher.end(not status, f"{outcome}, recorded in {location.id}")
    if status:
        intake.take_in(workspace, location)
    if counts:
        watcher.findings(notices.of_run(SessionFacts(edit.ledger, workspace.config), name))
    for note in _notes(ledger.pins.runs.get(name), result, after.untracked - before.untracked, counts):
        watcher.note(note)
    return status


def changed_since(workspace: Workspace, edits: list[Change]) -> list[str]:
    return sorted({change.path for change in set(scope.working_copy(workspace).changes).symmetric_difference(edits)})


def _execute(command: Command, watcher: Watcher, edits: bool = False) -> tuple[int, str]:
    try:
        return process.stream(command.arguments, command.folder, watcher, has_input=not command.script, edits=edits)
    except OSError as error:
        raise CannotStart(command.arguments[0], error) from None


def _made(ledger: Ledger, gate: str, tested: PinSet, before: WorkingCopy, after: WorkingCopy) -> frozenset[str]:
    """The files that this run created or wrote anew, and those of its last run that nobody has edited."""
    rewritten = {change.path for change in set(after.changes) - set(before.changes)} & ledger.pins.made
    last = ledger.pins.runs.get(gate)
    kept = {path for path in last.made if tested.get(path) == last.files.get(path)} if last else set()
    return frozenset(tested).intersection({*(after.untracked - before.untracked), *rewritten, *kept})


def _doubt(command: Command, output: str) -> str | None:
    if runner_output.reports_no_tests(output):
        return "it reports that no test ran"
    if runner_output.reports_failures(output):
        return "its output reports failures"
    return None if command.script else typed.hidden_failure(command.arguments)


def _notes(last: Run | None, result: Run, left: frozenset[str], counts: bool) -> list[str]:
    notes = []
    if not counts:
        notes.append("that is not the declared command, so it is no pass; `ledgergate verify` runs that")
    elif last and last.exit and not result.exit and not result.declared and last.command != result.command:
        notes.append(f"this takes the place of a failed run of another command, {inline.as_code(last.command)}")
    if left and result.declared:
        names = inline.shorten(", ".join(sorted(left)), 200)
        notes.append(f"it left {count(len(left), 'new file')} that git does not ignore, which count as work: {names}")
    return notes
