"""`verify`: run a check, and pin its result to the content that it saw."""

import argparse
import os
import shlex
import sys
import time

from ledgergate.cli import context
from ledgergate.cli.arguments import Commands, gate_name
from ledgergate.judge import scope
from ledgergate.ledger import inline
from ledgergate.ledger.pins import Run
from ledgergate.repo.errors import LedgergateError
from ledgergate.runners import masking, process
from ledgergate.runners.watcher import Watcher
from ledgergate.sessions import editor, recording


def register(commands: Commands) -> None:
    verify = commands.add(
        "verify",
        run,
        "run a check and record it as evidence; exits as the check did",
        "ledgergate verify -- pytest -q",
        "ledgergate verify --gate security -- bandit -r src",
    )
    verify.add_argument("--gate", default="tests", type=gate_name, help="which gate this is; by default tests")
    verify.add_argument("--again", action="store_true", help="run the gate's recorded command, in its recorded folder")
    verify.add_argument("command", nargs=argparse.REMAINDER, metavar="-- COMMAND", help="run as it is, without a shell")


def run(args: argparse.Namespace) -> int:
    workspace = context.open_workspace(args)
    repo, location, gate = workspace.repo, context.session(workspace, args), args.gate.lower()
    ledger = editor.Editor(workspace, location).check_readable()
    command, folder = args.command[args.command[:1] == ["--"] :], os.getcwd()
    if args.again and gate in ledger.pins.runs and not command:
        earlier = ledger.pins.runs[gate]
        command, folder = shlex.split(earlier.command), os.path.join(repo.root, repo.working.resolve(earlier.folder))
        context.say(f"Running {earlier.command}")
    if not command:
        raise LedgergateError("there is no command to run", fix="ledgergate verify -- COMMAND")
    work, before = scope.Scope(workspace, ledger), scope.working_copy(workspace)
    started = time.monotonic()
    try:
        status, tail = process.stream(command, folder, Watcher(), has_input=True)
    except OSError as error:
        print(
            f"ledgergate: error: cannot run {inline.as_code(command[0])}: {error.strerror}; nothing was recorded",
            file=sys.stderr,
        )
        return 127 if isinstance(error, FileNotFoundError) else 126
    seconds, shown = time.monotonic() - started, shlex.join(masking.arguments(command))
    with editor.editing(workspace, location, wait=False) as edit:
        tested = work.pins(work.changes(scope.as_tested(repo, before, scope.working_copy(workspace))))
        result = Run(shown, repo.relative(os.path.realpath(folder)) or "", status, tested)
        outcome = recording.run(edit, args.gate, result, tail, seconds)
    print(f"ledgergate: {outcome}, recorded in {location.id}", file=sys.stderr)
    return status
