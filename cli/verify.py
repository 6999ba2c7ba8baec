"""`verify`: run the declared checks that are due, or one command, and pin the result to the content that it saw."""

import argparse
import os
from collections.abc import Sequence

from ..judge.doors import working_tree
from ..ledger import inline
from ..ledger.reader import Ledger, LedgerLocation
from ..repo.errors import LedgergateError
from ..rules import notices
from ..rules.verification import SOME_COMMAND
from ..runners import checks, intake, readiness, typed
from ..runners.due import Due
from ..runners.execution import CannotStart, Command
from ..sessions.editor import Editor
from ..sessions.workspace import Workspace
from . import context
from .arguments import Commands, gate_name
from .progress import Progress


def register(commands: Commands) -> None:
    verify = commands.add(
        "verify",
        run,
        "run the declared checks that are due, or a command, and record it as evidence",
        "ledgergate verify",
        "ledgergate verify -- pytest -q",
        "ledgergate verify --gate security -- bandit -r src",
    )
    verify.add_argument("--gate", type=gate_name, help="which gate or declared check this is; for a command, tests")
    verify.add_argument("--again", action="store_true", help="run the gate's failed or last command as it was typed")
    verify.add_argument(
        "command",
        nargs=argparse.REMAINDER,
        metavar="-- COMMAND",
        help="run as it is, without a shell; `verify` exits as it did",
    )


def run_due(workspace: Workspace, location: LedgerLocation, keep_going: bool) -> bool:
    """Run the due checks, and return whether all passed. If the work changed meanwhile, they get one more run."""
    progress, ran = Progress(workspace), False
    for _ in range(2):
        due = Due(workspace, Editor(workspace, location).check_readable())
        has_passed, changed = True, set[str]()
        for name in due.names():
            command, ran = checks.of_check(workspace, name, due.commands(name)[0]), True
            outcome = checks.run(workspace, location, name, command, progress)
            changed.update(outcome.changed)
            has_passed &= not outcome.status or bool(outcome.changed)
            if not (has_passed or keep_going):
                return False
        if not ran:
            progress.end(True, "no declared check is due")
        if not (has_passed and ran):
            return has_passed
        changed.update(change.path for change in set(workspace.working_copy()) ^ set(due.edits))
        if not changed:
            return True
        readiness.require(workspace)
    if not Due(workspace, Editor(workspace, location).ledger).names():
        return True
    _tell_of_changes(progress, sorted(changed))
    return False


def _run_one(workspace: Workspace, location: LedgerLocation, gate: str, command: Command) -> int:
    progress = Progress(workspace, quiet=not command.script)
    outcome = checks.run(workspace, location, gate, command, progress)
    if outcome.changed:
        readiness.require(workspace)
        outcome = checks.run(workspace, location, gate, command, progress)
    if outcome.changed:
        _tell_of_changes(progress, outcome.changed)
    if outcome.is_doubted:
        tell_of_failure(workspace, location)
    return outcome.status


def _tell_of_changes(progress: Progress, paths: Sequence[str]) -> None:
    names = inline.shorten(", ".join(paths), 200)
    context.complain(f"{names} changed during the second run too, so nothing has passed on the final content")
    progress.note("if that is a check's output, put it in .gitignore, and if it is tracked, `git rm --cached` it")


def tell_of_failure(workspace: Workspace, location: LedgerLocation) -> None:
    facts = working_tree.facts_of(workspace, Editor(workspace, location).ledger)
    context.show(workspace, notices.of_failed_checks(facts))


def _command(workspace: Workspace, ledger: Ledger, gate: str, arguments: list[str], again: bool) -> Command:
    repo, failures, last = workspace.repo, ledger.pins.standing_failures(gate), ledger.pins.runs.get(gate)
    scripts = Due(workspace, ledger).commands(gate) if gate in workspace.config.checks else []
    if arguments and arguments[0] not in (SOME_COMMAND, "COMMAND", "..."):
        return checks.as_declared(workspace, gate, Command(arguments, os.getcwd()), scripts)
    if arguments:
        raise LedgergateError(f"{arguments[0]} is a placeholder; put the real command in its place")
    if scripts and not (again and failures):
        return checks.of_check(workspace, gate, scripts[0])
    earlier = failures[0] if failures else last if last and not last.declared else None
    if not (again and earlier):
        problem = f"the config declares no {gate} check, and no command was given"
        raise LedgergateError(problem, fix="ledgergate verify -- COMMAND")
    context.say(f"Running {earlier.command}")
    folder = os.path.join(repo.root, repo.working.resolve(earlier.folder))
    return Command(typed.recall(repo, ledger.id, gate, earlier.command), folder)


def run(args: argparse.Namespace) -> int:
    workspace = context.open_workspace(args)
    location = context.session_up_to_date(workspace, args)
    arguments = args.command[1:] if args.command[:1] == ["--"] else args.command
    context.tell_of_policy(workspace)
    readiness.require(workspace)
    intake.name_builders(workspace, location)
    try:
        if workspace.config.checks and not (arguments or args.gate or args.again):
            if run_due(workspace, location, keep_going=True):
                return 0
            tell_of_failure(workspace, location)
            return 1
        gate, ledger = args.gate or "tests", Editor(workspace, location).check_readable()
        command = _command(workspace, ledger, gate.lower(), arguments, args.again)
        return _run_one(workspace, location, gate, command)
    except CannotStart as error:
        context.complain(error.message)
        return error.status
