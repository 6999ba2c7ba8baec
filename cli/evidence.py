"""`evidence` and `redact`: adding to the evidence, and keeping secrets out of it."""

import argparse
import os

from ..ledger import values
from ..repo.errors import LedgergateError
from ..sessions import editor, evidence
from ..sessions.workspace import Workspace
from . import context
from .arguments import Commands, Joined, gate_name, words


def register(commands: Commands) -> None:
    parser = commands.add(
        "evidence",
        run_evidence,
        "add to the evidence index",
        'ledgergate evidence "The export opens in a spreadsheet" --file shot.png',
        'ledgergate evidence --skip UI --consequence "Layout is unchecked"',
    )
    kind = parser.add_mutually_exclusive_group(required=True)
    kind.add_argument("text", nargs="?", type=words, help="what was seen")
    kind.add_argument("--skip", metavar="GATE", type=gate_name, help="record that a gate was not run")
    parser.add_argument("--file", metavar="F", help="a file to copy into the evidence folder")
    parser.add_argument(
        "--consequence", metavar="T", action=Joined, type=words, help="what skipping the gate leaves unknown"
    )
    redact = commands.add("redact", run_redact, "mask the secrets in a ledger's files", "ledgergate redact")
    redact.add_argument("paths", nargs="*", metavar="PATH", help="by default, every file of the current ledger")


def run_evidence(args: argparse.Namespace) -> int:
    if bool(args.skip) != bool(args.consequence) or (args.skip and args.file):
        raise LedgergateError("--skip and --consequence go together, without --file")
    workspace = context.open_workspace(args)
    with editor.editing(workspace, context.session_to_edit(workspace, args)) as edit:
        edit.check_readable()
        if args.skip:
            evidence.skip(edit, args.skip, args.consequence)
        counts = not args.skip and evidence.add(edit, args.text, args.file)
    if counts:
        context.say("Recorded.")
    elif word := values.taking_back(args.text or ""):
        context.say(f"Recorded. The word `{word}` may take a result back, so it is not acceptance evidence.")
    else:
        context.say("Recorded. It tells of a skip, or of nothing, so it is not acceptance evidence.")
    return 0


def _named_file(workspace: Workspace, typed: str) -> str:
    """Return the real path of a ledger's file, named from the present folder or, as in a refusal, from the root."""
    path = os.path.realpath(typed if os.path.exists(typed) else os.path.join(workspace.repo.root, typed))
    if not evidence.is_record(workspace, path):
        raise LedgergateError(f"{workspace.repo.relative(path) or path} is not a ledger's file")
    return path


def run_redact(args: argparse.Namespace) -> int:
    workspace = context.open_workspace(args)
    paths = [_named_file(workspace, typed) for typed in args.paths]
    if not paths:
        location = context.session(workspace, args)
        paths = [path for _, path in evidence.files_on_disk(location.files, location.prefix)]
    with editor.lock(workspace):
        masked = [path for path in dict.fromkeys(paths) if evidence.redact(workspace, path)]
    for path in masked:
        context.say(f"Masked the secrets in {workspace.repo.relative(path) or path}")
    if not masked:
        context.say("No secret was found.")
    return 0
