"""`close`: write the lessons and complete the session, or change nothing."""

import argparse

from ledgergate.cli import context
from ledgergate.cli.arguments import Commands, text
from ledgergate.judge import gather, standing
from ledgergate.ledger import layout, lessons, pins, session, session_edit
from ledgergate.repo.errors import LedgergateError
from ledgergate.report import findings as report
from ledgergate.rules import catalog, verdicts
from ledgergate.rules.rule import has_errors
from ledgergate.sessions import editor
from ledgergate.sessions.editor import Editor


def register(commands: Commands) -> None:
    close = commands.add(
        "close", run, "write the lessons and complete the session", 'ledgergate close --lesson "Quote every field"'
    )
    close.add_argument(
        "--lesson", metavar="T", type=text, help="what the next session should know; needed unless lessons are written"
    )
    close.add_argument("--outcome", metavar="T", help="what was delivered, and how that is known")
    close.add_argument("--worked", metavar="T", help="what worked")
    close.add_argument("--failed", metavar="T", help="what failed or surprised")
    close.add_argument("--follow-up", metavar="T", help="what is left to do")


def _completed(old: str) -> str:
    return session_edit.set_field(session_edit.set_field(old, session.LESSONS, "complete"), session.STATUS, "completed")


def complete(edit: Editor, parts: list[str | None] | None) -> int:
    """`parts` are the lessons to write, if there are none yet."""
    workspace, home, ledger = edit.workspace, edit.home, edit.check_readable()
    to_write = None if ledger.has_lessons else parts
    as_closed = ledger._replace(
        session=session.parse(_completed(home.files.text(home.path(layout.SESSION)) or "")),
        lessons=lessons.parse(lessons.new(to_write)) if to_write else ledger.lessons,
    )
    facts = gather.for_working_tree(workspace, as_closed)
    about_files = catalog.settle(standing.file_findings(workspace, ledger), workspace.config, facts)
    findings = catalog.in_order([*about_files, *verdicts.to_complete(facts), *verdicts.of_upkeep(facts)])
    if has_errors(findings):
        report.show(workspace, f"session {home.id} can't be closed yet; nothing was changed", findings)
        return 1
    edit.refresh_index()
    # Lessons first: a session that is killed in between is still open, and `close` then keeps them.
    if to_write:
        edit.edit(layout.LESSONS, lambda draft: lessons.finish(draft, to_write))
    edit.edit(layout.SESSION, _completed)
    edit.include(layout.LESSONS, layout.DECISIONS, pins.NAME, *[layout.PLAN] * (not facts.plan.expected))
    report.show(workspace, None, findings)
    context.say(
        f"Closed {home.id}" + ". Its lessons were written before, and stay as they are." * bool(parts and not to_write)
    )
    context.suggest("git add -A && git commit")
    return 0


def run(args: argparse.Namespace) -> int:
    workspace = context.open_workspace(args)
    with editor.editing(workspace, context.current(workspace, args)) as edit:
        if not args.lesson and not edit.ledger.has_lessons:
            raise LedgergateError("the lessons are not written yet", fix='ledgergate close --lesson "..."')
        outcome = args.outcome or "Completed. The evidence is indexed in session.md."
        return complete(edit, [outcome, args.worked, args.failed, args.lesson, args.follow_up] if args.lesson else None)
