"""`close`: write the lessons and complete the session, or change nothing."""

import argparse

from ledgergate.cli import context
from ledgergate.cli.arguments import Commands, real_words
from ledgergate.judge import working_tree
from ledgergate.ledger.reader import Ledger
from ledgergate.repo.errors import LedgergateError
from ledgergate.report import status
from ledgergate.rules import lifecycle
from ledgergate.rules.fix import Fix
from ledgergate.rules.rule import errors
from ledgergate.sessions import editor, recording, reviews
from ledgergate.sessions.editor import Editor
from ledgergate.sessions.recording import LessonParts


def register(commands: Commands) -> None:
    close = commands.add(
        "close", run, "write the lessons and complete the session", 'ledgergate close --lesson "Quote every field"'
    )
    add_lessons(close)


def add_lessons(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--lesson",
        metavar="T",
        type=real_words,
        help="what the next session should know; needed unless lessons are written",
    )
    parser.add_argument("--outcome", metavar="T", help="what was delivered, and how that is known")
    parser.add_argument("--worked", metavar="T", help="what worked")
    parser.add_argument("--failed", metavar="T", help="what failed or surprised")
    parser.add_argument("--follow-up", metavar="T", help="what is left to do; a review's lesser findings are added")


def lessons_from(args: argparse.Namespace, ledger: Ledger) -> LessonParts | None:
    if not args.lesson:
        return None
    outcome = args.outcome or "Completed. The evidence is indexed in session.md."
    follow_up = "\n".join(filter(None, [args.follow_up, *reviews.follow_up(ledger)]))
    return [outcome, args.worked, args.failed, args.lesson, follow_up]


def complete(edit: Editor, lessons: LessonParts | None, with_lesson: Fix = lifecycle.CLOSE) -> int:
    """`lessons` are written if there are none yet. `with_lesson` is the command to name if they are missing."""
    workspace, ledger = edit.workspace, edit.check_readable()
    to_write = None if ledger.has_lessons else lessons
    findings = working_tree.to_close(workspace, recording.as_completed(ledger, to_write))
    if errors(findings):
        findings = [f._replace(fix=tuple(with_lesson if s == lifecycle.CLOSE else s for s in f.fix)) for f in findings]
        context.show(workspace, findings, f"session {ledger.id} can't be closed yet; nothing was changed")
        return 1
    recording.completion(edit, to_write)
    context.show(workspace, findings)
    if lessons and not to_write:
        context.say(f"Closed {ledger.id}. Its lessons were written before, and stay as they are.")
    else:
        context.say(f"Closed {ledger.id}")
    context.suggest(status.last_commit(edit.ledger))
    return 0


def run(args: argparse.Namespace) -> int:
    workspace = context.open_workspace(args)
    with editor.editing(workspace, context.session(workspace, args)) as edit:
        if not args.lesson and not edit.ledger.has_lessons:
            raise LedgergateError("the lessons are not written yet", fix='ledgergate close --lesson "..."')
        return complete(edit, lessons_from(args, edit.ledger))
