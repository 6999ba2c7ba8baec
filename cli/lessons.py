"""`lessons`: what earlier work taught, by file or by words, and retiring what no longer holds."""

import argparse
import sys

from ..ledger import secrets
from ..ledger.reader import LedgerLocation
from ..repo.errors import LedgergateError
from ..report import terminal
from ..sessions import current, editor, liveness, recording
from ..sessions.recall import library, model
from ..sessions.workspace import Workspace
from . import context
from .arguments import Commands, Joined, real_words, text


def register(commands: Commands) -> None:
    lessons = commands.add(
        "lessons",
        run,
        "find past lessons, a workflow's own too, best first; or retire one",
        "ledgergate lessons --for src/price.py",
        "ledgergate lessons csv quoting",
        'ledgergate lessons --retire 2026-03-02-round-totals --reason "Totals are decimals now"',
    )
    lessons.add_argument("query", nargs="*", help="words to look for; without any, the newest are shown")
    lessons.add_argument(
        "--for",
        dest="paths",
        metavar="PATH",
        action="append",
        type=text,
        help="only those of this file or folder; may be repeated",
    )
    lessons.add_argument("--limit", type=int, default=10, metavar="N", help="how many to show; by default 10")
    lessons.add_argument("--json", action="store_true", help="print JSON")
    lessons.add_argument("--retire", metavar="ID", type=text, help="record that this lesson no longer holds")
    lessons.add_argument("--reason", metavar="T", action=Joined, type=real_words, help="why it is retired")


def run(args: argparse.Namespace) -> int:
    if args.retire or args.reason:
        if not (args.retire and args.reason) or args.query or args.paths or args.json:
            raise LedgergateError("--retire and --reason go together, and alone", fix="ledgergate lessons --help")
        return _retire(context.open_workspace(args), args)
    workspace = context.open_workspace(args)
    paths = [path for typed in args.paths for path in _files(workspace, typed)] if args.paths else None
    found = library.search(workspace, " ".join(args.query), paths)[: max(args.limit, 0)]
    if args.json:
        context.print_json(secrets.throughout([lesson._asdict() for lesson in found]))
        return 0
    paint = terminal.painter(sys.stdout)
    shown = (map(terminal.printable, lesson) for lesson in found)
    print(
        "\n\n".join(f"{paint('bold', name)}\n  {words}\n  {paint('dim', path)}" for name, path, words in shown)
        or "No lessons were found."
    )
    return 0


def _files(workspace: Workspace, typed: str) -> list[str]:
    """Return a typed file, or those that git tracks in a typed folder."""
    path, index = context.inside(workspace, typed), workspace.repo.index
    return list(index.files(path)) if index.is_dir(path) else [path]


def _retire(workspace: Workspace, args: argparse.Namespace) -> int:
    name = args.retire.strip()
    if not library.exists(workspace, name):
        raise LedgergateError(f"there is no lesson {name}", fix="give its id, as `ledgergate lessons` shows it")
    if all(lesson.id != name for lesson in library.search(workspace, "", None)):
        context.say(f"{name} is retired already")
        return 0
    with editor.editing(workspace, _ledger_for(workspace, args, name)) as edit:
        edit.check_readable()
        decision = recording.retirement(edit, name, args.reason)
    context.say(f"Retired {name}, as {decision} of {edit.location.id}. Other clones know once that has landed.")
    return 0


def _ledger_for(workspace: Workspace, args: argparse.Namespace, lesson: str) -> LedgerLocation:
    """Return the ledger that records a retirement: the live session's, or else the lesson's own."""
    found = current.for_command(workspace, args.session)
    is_live = found.location and liveness.is_live(workspace, found.location)
    own = None if is_live or args.session else workspace.locate(model.session_of(lesson))
    return own or context.session_to_edit(workspace, args)
