"""`close`: write the lessons and complete the session, or change nothing."""

import argparse

from ledgergate.cli import context
from ledgergate.cli.arguments import Commands, real_words
from ledgergate.judge import scope, working_tree
from ledgergate.ledger.reader import Ledger
from ledgergate.repo.errors import LedgergateError
from ledgergate.report import plan_news, status
from ledgergate.rules import lifecycle, planning
from ledgergate.rules.facts import PlanFacts
from ledgergate.rules.fix import Fix
from ledgergate.rules.rule import Finding, errors
from ledgergate.runners import intake
from ledgergate.sessions import editor, plans, recording, refresh, reviews, workflow_records
from ledgergate.sessions.editor import Editor
from ledgergate.sessions.recording import LessonParts
from ledgergate.sessions.workspace import Workspace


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
        help="what the next session should know; needed unless the ledger or the workflow has the lessons",
    )
    parser.add_argument("--outcome", metavar="T", help="what was delivered, and how that is known")
    parser.add_argument("--worked", metavar="T", help="what worked")
    parser.add_argument("--failed", metavar="T", help="what failed or surprised")
    parser.add_argument("--follow-up", metavar="T", help="what is left to do; a review's lesser findings are added")


def _lesson_parts(args: argparse.Namespace | None, ledger: Ledger) -> LessonParts:
    given = vars(args) if args else {}
    outcome = given.get("outcome") or "Completed. The evidence is indexed in session.md."
    follow_up = "\n".join(filter(None, [given.get("follow_up"), *reviews.follow_up(ledger)]))
    return [outcome, given.get("worked"), given.get("failed"), given.get("lesson"), follow_up]


def _as_said_here(finding: Finding, ledger: Ledger, with_lesson: Fix) -> Finding:
    """The rules were shown the ledger as closed, and know nothing of the command that asked."""
    needless = () if ledger.session.claims_completion else planning.REOPEN
    steps = (with_lesson if step == lifecycle.CLOSE else step for step in finding.fix if step not in needless)
    return finding._replace(fix=tuple(steps))


def complete(edit: Editor, args: argparse.Namespace | None, with_lesson: Fix = lifecycle.CLOSE) -> int:
    """The lessons in `args` are written if there are none yet. `with_lesson` is the step if they are missing."""
    workspace, ledger = edit.workspace, edit.check_readable()
    plan = PlanFacts() if refresh.is_frozen(workspace, ledger) else plans.in_workspace(workspace, ledger)
    if plan.expected and plan.plan and plans.is_moved(workspace, ledger, plan.plan):
        context.say(*plan_news.lines(edit.refresh_plan_index(known=plan)))
        ledger = edit.ledger
    taken, lesson = workflow_records.of(workspace, ledger, plan.plan), args and args.lesson
    to_write = _lesson_parts(args, ledger) if (lesson or taken.lessons) and not ledger.has_lessons else None
    findings = working_tree.to_close(workspace, recording.as_completed(ledger, to_write, taken))
    if errors(findings):
        findings = [_as_said_here(finding, ledger, with_lesson) for finding in findings]
        context.show(workspace, findings, f"session {ledger.id} can't be closed yet; nothing was changed")
        return 1
    recording.completion(edit, plan, to_write, taken)
    context.show(workspace, findings)
    if lesson and not to_write:
        context.say(f"Closed {ledger.id}. Its lessons were written before, and stay as they are.")
    elif taken.lessons:
        context.say(f"Closed {ledger.id}. Its lessons link to the workflow's own.")
    else:
        context.say(f"Closed {ledger.id}")
    step = "git push" if _is_committed(workspace, ledger) else status.last_commit(edit.ledger)
    context.suggest(step, "Next, outside the sandbox" if workspace.repo.read_only else "Next")
    return 0


def _is_committed(workspace: Workspace, before: Ledger) -> bool:
    """Whether a session that was closed before has nothing new to commit."""
    if not (before.session.claims_completion and before.location.tracked):
        return False
    now = workspace.reopened()
    return not (now.repo.staged or scope.working_copy(now).changes)


def run(args: argparse.Namespace) -> int:
    workspace = context.open_workspace(args)
    location = context.session_to_edit(workspace, args)
    intake.name_builders(workspace, location)
    with editor.editing(workspace, location) as edit:
        if not (args.lesson or edit.ledger.has_lessons or workflow_records.lesson_links(workspace, edit.ledger)):
            raise LedgergateError("the lessons are not written yet", fix='ledgergate close --lesson "..."')
        return complete(edit, args)
