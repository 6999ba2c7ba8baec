"""`verify`: run a check, and pin its result to the content that it saw."""

import argparse
import os
import re
import shlex
import sys
import time

from ledgergate.cli import context
from ledgergate.cli.arguments import Commands, gate_name
from ledgergate.judge import coverage
from ledgergate.ledger import inline, layout, secrets, session_edit
from ledgergate.ledger.pins import Run
from ledgergate.repo.errors import LedgergateError
from ledgergate.repo.snapshot import Change
from ledgergate.runners import process
from ledgergate.sessions import branch_point, editor
from ledgergate.sessions.workspace import Workspace, disk_path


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


def _tested(workspace: Workspace, before: list[Change], after: list[Change], untracked: frozenset[str]) -> list[Change]:
    """A source file that changed during the run was not tested. What a run makes itself is no reason to doubt it."""

    def is_made_by_run(change: Change) -> bool:
        if change.path in untracked or not change.new:
            return change.path in untracked
        found = workspace.repo.objects.get(change.new.oid)
        return bool(found and b"\0" in (found[1] or b"\0")[:8000])

    seen = {change.path: change for change in before}
    return list({**seen, **{c.path: c for c in after if c != seen.get(c.path) and is_made_by_run(c)}}.values())


def run(args: argparse.Namespace) -> int:
    workspace = context.open_workspace(args)
    repo, home, gate = workspace.repo, context.current(workspace, args), args.gate.lower()
    ledger = editor.Editor(workspace, home).check_readable()
    command, folder = args.command[args.command[:1] == ["--"] :], os.getcwd()
    if args.again and gate in ledger.pins.runs and not command:
        earlier = ledger.pins.runs[gate]
        command, folder = shlex.split(earlier.command), os.path.join(repo.root, repo.working.resolve(earlier.folder))
        context.say(f"Running {earlier.command}")
    if not command:
        raise LedgergateError("there is no command to run", fix="ledgergate verify -- COMMAND")
    base = branch_point.base_commit(workspace, ledger)
    before, started = coverage.working_changes(workspace, base)[0], time.monotonic()
    try:
        status, tail = process.stream(command, folder)
    except OSError as error:
        print(
            f"ledgergate: error: cannot run {inline.as_code(command[0])}: {error.strerror}; nothing was recorded",
            file=sys.stderr,
        )
        return 127 if isinstance(error, FileNotFoundError) else 126
    seconds, shown = time.monotonic() - started, shlex.join(process.without_secrets(command))
    state = "failed" if status else "passed"
    with editor.editing(workspace, home, wait=False) as edit:
        pins = edit.check_readable().pins
        tested = coverage.pin(repo, _tested(workspace, before, *coverage.working_changes(workspace, base)))
        taken = (
            re.fullmatch(rf"verify-{gate}-(\d+)\.txt", name) for name in home.files.names(home.path(layout.EVIDENCE))
        )
        output = (
            f"{layout.EVIDENCE}/verify-{gate}-{max((int(found[1]) for found in taken if found), default=0) + 1}.txt"
        )
        summary = f"exit {status}, {seconds:.1f} s"
        edit.put(disk_path(home, output), secrets.mask(f"$ {inline.one_line(shown)}\n{tail}{summary}\n").encode())
        edit.put_pins(
            pins._replace(
                runs={**pins.runs, gate: Run(shown, repo.relative(os.path.realpath(folder)) or "", status, tested)}
            )
        )
        entry = f"verify {gate}: {inline.as_code(inline.shorten(shown, 300))} {state}, {summary} ([output]({output}))"
        edit.edit(
            layout.SESSION, lambda old: session_edit.add_evidence(session_edit.set_gate(old, args.gate, state), entry)
        )
    print(f"ledgergate: {gate} {state} ({summary}), recorded in {home.id}", file=sys.stderr)
    return status
