"""Running checks and formatters, and pinning each check's result to the content that it saw."""

import os
import shlex
import time
from collections.abc import Mapping
from typing import NamedTuple

from ..ledger import inline, pins, runner_output
from ..ledger.pins import Run
from ..ledger.proof import Proof
from ..ledger.reader import LedgerLocation
from ..repo import declared, edits, files, policy
from ..repo.declared import Suite
from ..repo.errors import LedgergateError
from ..rules import checks as rules
from ..rules import proof as proof_rules
from ..sessions import editor, recording, unrecorded
from ..sessions.workspace import Workspace
from . import commit_hook, intake, masking, process, scope, typed
from .proof import junit, measure, scratch
from .watcher import Watcher

_NOT_STARTED = (126, 127)  # a shell's status for a program that it can't run or find
_NO_TEST = "it reports that no test ran"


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
    changed_paths = [change.path for change in work.changes]
    suite = rules.suite_of(declared_check, changed_paths, ledger, workspace.config) if declared_check else None
    watcher.begin(name, command.shown)
    ran = once(command, suite, watcher)
    _keep_output(workspace, location, name, ran.output)
    workspace.look_again()
    committed = workspace.paths.work(repo.diff(head, repo.head))
    changed = sorted({change.path for change in {*workspace.working_copy(), *committed} ^ set(work.edits)})
    if ran.passed and (changed := list(check.among(changed)) if check else changed):
        watcher.end(False, f"the work changed while {name} ran: {inline.shorten(', '.join(changed), 200)}")
        return Outcome(1, tuple(changed))
    folder = repo.relative(os.path.realpath(command.folder)) or ""
    fingerprint = declared.fingerprint(command.script) if command.script else None
    result = Run(command.shown, folder, ran.status, seen, fingerprint, ran.doubt, tree, below, ran.counts)
    last, summary = ledger.pins.runs.get(name), ran.summary
    if last and (last.command, last.folder, last.tree, last.files) == (result.command, folder, tree, seen):
        result = result._replace(tries=last.tries + (not last.passed and last.exit not in _NOT_STARTED))
    if command.script and suite and ran.passed:
        on_disk = edits.changes(repo, workspace.edits, workspace.edits.untracked)
        job = scratch.Job(name, command.script, suite, command.timeout)
        lab = scratch.ScratchLab(scratch.Copier(repo, workspace.paths, repo.head, work.changes, on_disk), job, watcher)
        result = result._replace(proof=measure.proof(lab, ran.results, ledger.session.is_fix))
        workspace.look_again()
    with editor.editing(workspace, location, wait=False) as edit:
        if not command.script:
            typed.keep(repo, location.id, name, command.arguments)
        outcome = recording.run(edit, gate, result, summary)
    watcher.end(result.passed, f"{outcome}, recorded in {location.id}")
    if result.passed and result.proof:
        tell_of_proof(name, result.proof, watcher)
    if not result.passed:
        intake.take_in(workspace, location)
    elif check and not command.script:
        watcher.note("that is not the declared command, so it is no pass; `ledgergate verify` runs that")
    return Outcome(ran.status or int(bool(ran.doubt)), is_doubted=bool(ran.doubt))


def tell_of_proof(name: str, proof: Proof, watcher: Watcher) -> None:
    words = f"proof of {name}: {proof_rules.in_a_line(proof)}"
    if proof.reason or any(proof.losses.values()):
        watcher.note(words)
    else:
        watcher.end(True, words)


def once(command: Command, suite: Suite | None, watcher: Watcher, environment: Mapping[str, str] = os.environ) -> Ran:
    """Run a check, and say whether that is a pass. Nothing is recorded."""
    with process.signals_as_exits(), junit.outlet(command.folder, suite.junit if suite else "") as outlet:
        started, variables = time.monotonic(), outlet.variables if command.script else {}
        status, output = _execute(command, watcher, environment={**environment, **variables})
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


def _keep_output(workspace: Workspace, location: LedgerLocation, name: str, output: str) -> None:
    """Keep the output under `.git`. It may hold secrets of no known form, so it stays out of the ledger."""
    if not workspace.repo.read_only:
        path = os.path.join(workspace.repo.common_dir, "ledgergate", "output", location.id, f"{name}.txt")
        files.write_atomic(path, output.encode(errors="replace"), mode=0o600, lasting=False)


def _execute(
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
