"""`abandon`: end an attempt, and keep what it taught. Its work is neither cleared nor touched."""

import argparse
import os
import shlex

from ..ledger import inline, pins, reader
from ..ledger.reader import LedgerLocation
from ..repo.errors import LedgergateError
from ..rules.rule import count
from ..runners.scope import Scope
from ..sessions import current, editor, liveness, recording
from ..sessions.workspace import Workspace
from . import context, work_session
from .arguments import Commands, Joined, real_words


def register(commands: Commands) -> None:
    abandon = commands.add(
        "abandon",
        run,
        "give up the work and keep its lesson, opening a session if there is none",
        'ledgergate abandon --lesson "The rows change too often to cache"',
    )
    abandon.add_argument(
        "--lesson", metavar="T", action=Joined, required=True, type=real_words, help="why the attempt failed"
    )
    abandon.set_defaults(title=None, type=None, model=None)


def run(args: argparse.Namespace) -> int:
    workspace = context.open_workspace(args)
    location = (
        _abandoned_with(workspace, args)
        or work_session.find_or_open(workspace, args)
        or work_session.open_with_tag(workspace, args, "Abandoned attempt")
    )
    with editor.editing(workspace, location) as edit:
        ledger = edit.check_readable()
        if ledger.session.claims_completion and liveness.has_landed(workspace, location):
            raise LedgergateError(f"{ledger.id} has landed", fix="revert its work, and `finish` that with the lesson")
        tried = {change.path: pins.short_id(change.new) for change in Scope(workspace, ledger).changes}
        recording.abandonment(edit, args.lesson, tried)
    context.say(f"Abandoned {ledger.id}. Its lesson is kept.")
    if tried:
        context.say(f"Its work is left as it is, in {count(len(tried), 'file')}, and can't land. Take it back.")
    if edit.location.tracked:
        folder = shlex.quote(os.path.relpath(os.path.join(workspace.repo.root, edit.location.prefix)))
        context.say("Commit the ledger first, or a reset takes it along. Others get the lesson once that has landed.")
        context.suggest(f'git add {folder} && git commit -m "docs: record an abandoned attempt" -- {folder}')
    return 0


def _abandoned_with(workspace: Workspace, args: argparse.Namespace) -> LedgerLocation | None:
    """Return the current session if it was abandoned with this very lesson, so that a second run opens no other."""
    location = current.for_command(workspace, args.session).location
    ledger = reader.read(location) if location else None
    if not (ledger and ledger.lessons and ledger.session.status == "superseded"):
        return None
    said = map(inline.plain, [ledger.lessons.lesson, *ledger.session.later_lessons])
    return location if inline.one_line(args.lesson) in said else None
