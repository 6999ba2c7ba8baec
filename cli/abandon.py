"""`abandon`: end an attempt, and keep what it taught. Its work is neither cleared nor touched."""

import argparse
import os
import shlex

from ..ledger import inline, reader
from ..ledger.reader import Ledger, LedgerLocation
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
        _already_taught(workspace, args)
        or work_session.find_or_open(workspace, args)
        or work_session.open_with_tag(workspace, args, "Abandoned attempt")
    )
    with editor.editing(workspace, location) as edit:
        ledger = edit.check_readable()
        if ledger.session.claims_completion and liveness.has_landed(workspace, location):
            raise LedgergateError(f"{ledger.id} has landed", fix="revert its work, and `finish` that with the lesson")
        scope = Scope(workspace, ledger)
        tried, follow_up = scope.pins(), _follow_up(scope, ledger)
        recording.attempt(edit, args.lesson, {path: tried[path] for path in follow_up or tried if path in tried})
        restored = [] if follow_up or ledger.session.status == "superseded" else recording.abandonment(edit)
    if follow_up:
        files = inline.shorten(", ".join(follow_up), 200)
        context.say(f"{ledger.id} was finished before, so only the edits since its review are given up: {files}")
        context.say("The lesson is kept. Take those edits back, and then run `finish`.")
    else:
        _tell_of_the_end(ledger, len(tried), restored)
    if edit.location.tracked:
        folder = shlex.quote(os.path.relpath(os.path.join(workspace.repo.root, edit.location.prefix)))
        context.say("First commit the ledger by itself, or a reset or a revert takes the lesson along.")
        context.suggest(f'git add {folder} && git commit -m "docs: record an abandoned attempt" -- {folder}')
    return 0


def _tell_of_the_end(before: Ledger, files: int, restored: list[str]) -> None:
    context.say(f"Abandoned {before.id}. Its lesson is kept.")
    if before.session.claims_completion:
        context.say("It was finished. If that work is to land after all, run `set status active`, and then `finish`.")
    context.say(*(f"It had retired the lesson {name}, which is offered again." for name in restored))
    if files:
        context.say(f"Its work is left as it is, in {count(files, 'file')}, and is not cleared. Take it back.")
    if before.session.plan:
        context.say(f"If {before.session.plan} is given up too, take it back, or the next session takes it up.")


def _follow_up(scope: Scope, ledger: Ledger) -> list[str]:
    """Return the files that have changed since the ship of a session that was closed before, and still has work."""
    if not (ledger.has_lessons and ledger.pins.review and scope.changes) or ledger.session.status == "superseded":
        return []
    return [change.path for change in scope.since(ledger.pins.review)]


def _already_taught(workspace: Workspace, args: argparse.Namespace) -> LedgerLocation | None:
    """Return the current session if it was abandoned with this very lesson, so that a second run opens no other."""
    location = current.for_command(workspace, args.session).location
    ledger = reader.read(location) if location else None
    if not (ledger and ledger.lessons and ledger.session.status == "superseded"):
        return None
    said = map(inline.plain, [ledger.lessons.lesson, *ledger.session.later_lessons])
    return location if inline.one_line(args.lesson) in said else None
