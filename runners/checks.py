"""Running a check, and pinning its result to the content that it saw."""

import os
import shlex
from typing import NamedTuple

from ..ledger import inline
from ..ledger.pins import Run
from ..ledger.proof import Proof
from ..ledger.reader import LedgerLocation
from ..repo import declared, edits, files
from ..rules import checks as rules
from ..rules import proof as proof_rules
from ..sessions import editor, recording
from ..sessions.workspace import Workspace
from . import intake, process, scope, typed
from .execution import Command, once
from .proof import measure, scratch
from .watcher import Watcher

_NOT_STARTED = (126, 127)  # a shell's status for a program that it can't run or find


class Outcome(NamedTuple):
    status: int  # the command's own, or 1 where that is 0 and the run is no pass
    changed: tuple[str, ...] = ()  # the work that changed during a run that would have passed; nothing was recorded
    is_doubted: bool = False  # it exited 0, and is no pass


def of_check(workspace: Workspace, name: str, script: str) -> Command:
    return Command(process.in_shell(script), workspace.repo.root, script, workspace.config.checks[name].timeout)


def as_declared(workspace: Workspace, name: str, command: Command, scripts: list[str]) -> Command:
    """Return the declared check if a typed command is just that, in the root. Otherwise return the command."""
    is_in_root = workspace.repo.relative(os.path.realpath(command.folder)) == ""
    same = (one for one in scripts if one == shlex.join(command.arguments) or one.split() == command.arguments)
    script = next(same, None)
    return of_check(workspace, name, script) if script and is_in_root else command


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
    result = result._replace(tries=_tries(ledger.pins.runs.get(name), result))
    if suite and ran.passed:
        on_disk = edits.changes(repo, workspace.edits, workspace.edits.untracked)  # with what is no work
        copier = scratch.Copier(repo, workspace.paths, repo.head, work.changes, on_disk)
        lab = scratch.ScratchLab(copier, name, command, suite, watcher)
        result = result._replace(proof=measure.proof(lab, ran.results, ledger.session.is_fix))
        workspace.look_again()
    with editor.editing(workspace, location, wait=False) as edit:
        if not command.script:
            typed.keep(repo, location.id, name, command.arguments)
        outcome = recording.run(edit, gate, result, ran.summary)
    watcher.end(result.passed, f"{outcome}, recorded in {location.id}")
    if result.proof:
        tell_of_proof(name, result.proof, watcher)
    if not result.passed:
        intake.take_in(workspace, location)
    elif check and not command.script:
        watcher.note("that is not the declared command, so it is no pass; `ledgergate verify` runs that")
    return Outcome(ran.status or int(bool(ran.doubt)), is_doubted=bool(ran.doubt))


def _tries(last: Run | None, this: Run) -> int:
    """Count this run, and those of the same command that failed on the same content before it."""
    if not last or (last.command, last.folder, last.tree, last.files) != (
        this.command,
        this.folder,
        this.tree,
        this.files,
    ):
        return 1
    return last.tries + (not last.passed and last.exit not in _NOT_STARTED)


def tell_of_proof(name: str, proof: Proof, watcher: Watcher) -> None:
    words = f"proof of {name}: {proof_rules.in_a_line(proof)}"
    if proof.reason or any(proof.losses.values()):
        watcher.note(words)
    else:
        watcher.end(True, words)


def _keep_output(workspace: Workspace, location: LedgerLocation, name: str, output: str) -> None:
    """Keep the output under `.git`. It may hold secrets of no known form, so it stays out of the ledger."""
    if not workspace.repo.read_only:
        path = os.path.join(workspace.repo.common_dir, "ledgergate", "output", location.id, f"{name}.txt")
        files.write_atomic(path, output.encode(errors="replace"), mode=0o600, lasting=False)
