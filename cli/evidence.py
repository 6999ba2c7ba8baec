"""`evidence` and `redact`: adding to the evidence, and keeping secrets out of it."""

import argparse
import itertools
import os
import re

from ledgergate.cli import context
from ledgergate.cli.arguments import Commands, gate_name, text
from ledgergate.judge import edits, standing
from ledgergate.ledger import inline, layout, secrets, session, session_edit
from ledgergate.repo import files, staging
from ledgergate.repo import text as texts
from ledgergate.repo.errors import LedgergateError
from ledgergate.sessions import editor
from ledgergate.sessions.editor import Editor
from ledgergate.sessions.workspace import disk_path


def register(commands: Commands) -> None:
    evidence = commands.add(
        "evidence",
        run_evidence,
        "add to the evidence index",
        'ledgergate evidence "The export opens in a spreadsheet" --file shot.png',
        'ledgergate evidence --skip UI --consequence "Layout is unchecked"',
    )
    kind = evidence.add_mutually_exclusive_group(required=True)
    kind.add_argument("text", nargs="?", type=text, help="what was seen")
    kind.add_argument("--skip", metavar="GATE", type=gate_name, help="record that a gate was not run")
    evidence.add_argument("--file", metavar="F", help="a file to copy into the evidence folder")
    evidence.add_argument("--consequence", metavar="T", type=text, help="what skipping the gate leaves unknown")
    redact = commands.add("redact", run_redact, "mask the secrets in a ledger's files", "ledgergate redact")
    redact.add_argument("paths", nargs="*", metavar="PATH", help="by default, every file of the current ledger")


def _masked(data: bytes, path: str) -> bytes:
    if not secrets.find(edits.as_text(data)):
        return data
    try:
        return texts.edit(data, secrets.mask)
    except LedgergateError:
        raise LedgergateError(
            "the file is not text, and holds a secret", path=path, fix="leave it out of the ledger"
        ) from None


def _attach(edit: Editor, source: str) -> str:
    """Copy a file into the evidence folder, and give the link to it."""
    if not os.path.isfile(source) or not (data := files.read_bytes(source)):
        raise LedgergateError(f"{source} is not a file, or is empty")
    data, own, shared = _masked(data, source), disk_path(edit.home), edit.workspace.config.evidence_dir
    folder = (
        os.path.join(edit.workspace.repo.root, shared, edit.home.id)
        if shared
        else disk_path(edit.home, layout.EVIDENCE)
    )
    stem, ending = os.path.splitext(re.sub(r"[^A-Za-z0-9._-]+", "-", os.path.basename(source)).lstrip(".-") or "file")
    paths = (os.path.join(folder, f"{stem}{f'-{n}' * (n > 1)}{ending}") for n in itertools.count(1))
    target = next(path for path in paths if files.read_bytes(path) in (None, data))
    edit.put(target, data)
    return f"[{inline.as_text(os.path.basename(target))}]({os.path.relpath(target, own).replace(os.sep, '/')})"


def run_evidence(args: argparse.Namespace) -> int:
    if bool(args.skip) != bool(args.consequence) or (args.skip and args.file):
        raise LedgergateError("--skip and --consequence go together, without --file")
    workspace = context.open_workspace(args)
    with editor.editing(workspace, context.current(workspace, args)) as edit:
        gates = edit.check_readable().session.gates
        if args.skip:
            entry = f"Skipped {args.skip}. Consequence: {inline.as_text(args.consequence)}"
            if not any(
                gate.failed for gate in gates if gate.name == args.skip.lower()
            ):  # Skipping does not undo a failure.
                edit.edit(layout.SESSION, lambda old: session_edit.set_gate(old, args.skip, "skipped"))
        else:
            entry = inline.as_text(args.text) + (f" ({_attach(edit, args.file)})" if args.file else "")
        edit.edit(layout.SESSION, lambda old: session_edit.add_evidence(old, entry))
        counts = session.parse(session_edit.add_evidence("", entry)).evidence[-1].shows_acceptance
    context.say(
        "Recorded."
        if counts
        else "Recorded. It tells of a skip, a failure or a placeholder, so it is not acceptance evidence."
    )
    return 0


def run_redact(args: argparse.Namespace) -> int:
    workspace = context.open_workspace(args)
    repo = workspace.repo
    # A refusal names paths from the root, wherever the user stands.
    paths = [typed if os.path.exists(typed) else os.path.join(repo.root, typed) for typed in args.paths]
    if not paths:
        home = context.current(workspace, args)
        paths = [disk_path(home, name) for name, _ in standing.raw_files(home)]
    masked = []
    with editor.lock(workspace):
        for path in map(os.path.realpath, paths):
            inside, old = repo.relative(path), files.read_bytes(path)
            if args.paths and not (
                workspace.paths.is_record(inside)
                if inside
                else workspace.outside and path.startswith(workspace.outside + os.sep)
            ):
                raise LedgergateError(f"{inside or path} is not a ledger's file")
            if old is not None and (new := _masked(old, inside or path)) != old:
                files.write_atomic(path, new)
                masked.append(inside or path)
            entry = repo.index.entry(inside) if inside else None
            if inside and entry and secrets.find(edits.blob_text(repo, entry)):
                staging.add(repo, [inside])
                masked.append(inside)
    context.say(
        *(f"Masked the secrets in {path}" for path in dict.fromkeys(masked)), *["No secret was found."] * (not masked)
    )
    return 0
