"""`review`: record a verdict and pin what it saw, or show what changed since."""

import argparse
import sys

from ledgergate.cli import context
from ledgergate.cli.arguments import Commands, text
from ledgergate.judge.scope import Scope, working_copy
from ledgergate.ledger.reader import Ledger
from ledgergate.repo import content
from ledgergate.repo.snapshot import SUBMODULE, Change
from ledgergate.report import terminal
from ledgergate.rules import notices
from ledgergate.rules.facts import SessionFacts
from ledgergate.sessions import editor, recording
from ledgergate.sessions.editor import Editor
from ledgergate.sessions.workspace import Workspace


def register(commands: Commands) -> None:
    review = commands.add(
        "review",
        run,
        "record the review's verdict, tied to the content that it saw",
        "ledgergate review ship --model vendor/model-2",
        'ledgergate review block --note "Fields are not quoted"',
        "ledgergate review --diff",
    )
    what = review.add_mutually_exclusive_group(required=True)
    what.add_argument("verdict", nargs="?", choices=("ship", "block"), help="the verdict")
    what.add_argument(
        "--diff", action="store_true", help="show what changed since the review; before one, all the work"
    )
    review.add_argument(
        "--model", metavar="M", type=text, help="the reviewer: stage D, or C where the work type has no D"
    )
    review.add_argument("--note", metavar="T", help="a line for the ledger's list of reviews")


def record(edit: Editor, verdict: str, model: str | None, note: str | None) -> int:
    workspace, ledger = edit.workspace, edit.check_readable()
    if verdict == "ship":
        scope = Scope(workspace, ledger)
        changes = scope.changes(working_copy(workspace).changes)
        summary = recording.review(edit, scope.pins(changes), scope.unfinished_sessions_in(changes), model, note)
    else:
        summary = recording.review(edit, None, (), model, note)
    context.say(f"Review of {ledger.id}: {summary}")
    context.show(workspace, notices.of_review(SessionFacts(edit.ledger, workspace.config)))
    if verdict == "ship" and ledger.session.status != "completed":
        context.suggest("ledgergate close" if ledger.has_lessons else 'ledgergate close --lesson "..."')
    elif verdict == "block" and ledger.session.status == "completed":
        context.suggest("ledgergate set status active", "The session says completed. To reopen it")
    return 0


def _show_difference(workspace: Workspace, ledger: Ledger) -> int:
    repo, pins = workspace.repo, ledger.pins.review
    scope, edits = Scope(workspace, ledger), working_copy(workspace).changes
    changes = scope.since_review(edits)
    if not changes:
        print("Nothing has changed" if pins is None else "Nothing has changed since the review.", file=sys.stderr)
        return 0
    lost = [c.path for c in changes if c.old and c.old.mode != SUBMODULE and repo.objects.beginning(c.old.oid) is None]
    for path in lost:
        notice = "this clone lacks the reviewed text, so all of its change is shown"
        print(f"{terminal.printable(path)}: {notice}", file=sys.stderr)
    began_with = {change.path: change.old for change in scope.changes(edits)} if lost else {}
    shown = [Change(path, began_with.get(path, new) if path in lost else old, new) for path, old, new in changes]
    sys.stdout.buffer.write(
        content.patch_text(repo, shown, coloured=terminal.painter(sys.stdout) is not terminal.plain)
    )
    return 0


def run(args: argparse.Namespace) -> int:
    workspace = context.open_workspace(args)
    location = context.session(workspace, args)
    if args.diff:
        return _show_difference(workspace, Editor(workspace, location).check_readable())
    with editor.editing(workspace, location) as edit:
        return record(edit, args.verdict, args.model, args.note)
