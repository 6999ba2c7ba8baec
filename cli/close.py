"""`close`: write the lessons and complete the session, or change nothing."""

import argparse

from ..judge.doors import working_tree
from ..ledger.reader import Ledger
from ..repo import seen
from ..repo.errors import LedgergateError
from ..report import plan_news, status
from ..rules import fix, lifecycle, planning
from ..rules.facts import PlanFacts
from ..rules.rule import Finding, errors
from ..runners import intake
from ..sessions import editor, plans, recording, refresh, reviews, workflow_records
from ..sessions.editor import Editor
from ..sessions.recording import LessonParts
from ..sessions.workspace import Workspace
from . import context
from .arguments import Commands, Joined, real_words

_NO_WORDS = argparse.Namespace(
    lesson=None, no_lesson=False, outcome=None, worked=None, failed=None, follow_up=None, defer=None
)


def register(commands: Commands) -> None:
    close = commands.add(
        "close", run, "write the lessons and complete the session", 'ledgergate close --lesson "Quote every field"'
    )
    add_lessons(close)


def add_lessons(parser: argparse.ArgumentParser) -> None:
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument(
        "--lesson",
        metavar="T",
        action=Joined,
        type=real_words,
        help="what the next session should know; needed unless the ledger or the workflow has the lessons",
    )
    choice.add_argument(
        "--no-lesson",
        action="store_true",
        help="the work taught nothing; a session with a failed check or a block needs one",
    )
    parser.add_argument("--outcome", metavar="T", action=Joined, help="what was delivered, and how that is known")
    parser.add_argument("--worked", metavar="T", action=Joined, help="what worked")
    parser.add_argument("--failed", metavar="T", action=Joined, help="what failed or surprised")
    parser.add_argument(
        "--follow-up", metavar="T", action=Joined, help="what is left to do; a review's lesser findings are added"
    )
    parser.add_argument(
        "--defer", metavar="REASON", action=Joined, type=real_words, help="why the plan's open tasks are left for later"
    )


def _lesson_parts(args: argparse.Namespace, ledger: Ledger) -> LessonParts:
    follow_up = "\n".join(filter(None, [args.follow_up, *reviews.follow_up(ledger)]))
    return [args.outcome, args.worked, args.failed, args.lesson, follow_up]


def as_said_by(command: str, findings: list[Finding], ledger: Ledger) -> list[Finding]:
    """Return the findings with steps that name this command, and none that reopens a session which is open."""
    needless = () if ledger.session.claims_completion else planning.REOPEN
    lesson = ("--lesson", fix.WORDS) if ledger.needs_lesson else ()
    own = {
        lifecycle.CLOSE: fix.ledgergate(command, "--lesson", fix.WORDS),
        planning.DEFER: fix.ledgergate(command, *lesson, "--defer", fix.WORDS),
    }
    steps = (tuple(own.get(step, step) for step in finding.fix if step not in needless) for finding in findings)
    return [finding._replace(fix=said) for finding, said in zip(findings, steps, strict=True)]


def complete(edit: Editor, args: argparse.Namespace = _NO_WORDS, command: str = "close") -> int:
    """Close the session, or change nothing. The lessons in `args` go into `lessons.md`, or else `session.md`."""
    workspace, ledger = edit.workspace, edit.check_readable()
    plan = PlanFacts() if refresh.is_frozen(workspace, ledger) else plans.in_workspace(workspace, ledger)
    if plan.expected and plan.plan and plans.is_moved(workspace, ledger, plan.plan):
        context.say(*plan_news.lines(edit.refresh_plan_index(known=plan)))
        ledger = edit.ledger
    taken = workflow_records.of(workspace, ledger, plan.plan)
    is_settled = args.lesson or args.no_lesson or taken.lessons
    to_write = _lesson_parts(args, ledger) if is_settled and not ledger.has_lessons else None
    as_closed = recording.as_completed(ledger, to_write, args.lesson, taken, args.defer)
    findings = working_tree.to_close(workspace, as_closed, plan)
    if errors(findings):
        findings = as_said_by(command, findings, ledger)
        context.show(workspace, findings, f"session {ledger.id} can't be closed yet; nothing was changed")
        return 1
    if args.defer:
        recording.defer(edit, args.defer)
    recording.completion(edit, plan, to_write, taken)
    seen.end_session(workspace.repo.common_dir, workspace.repo.root)
    typed = [args.outcome, args.worked, args.failed, args.lesson, args.follow_up]
    has_later_lessons = any(typed) and recording.later_lessons(edit, typed)
    context.show(workspace, findings)
    if has_later_lessons:
        context.say(f"Closed {ledger.id}. Its lessons.md is written once, so the new words are in session.md.")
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
    return not (workspace.repo.staged or workspace.working_copy())


def run(args: argparse.Namespace) -> int:
    workspace = context.open_workspace(args)
    location = context.session_to_edit(workspace, args)
    intake.name_builders(workspace, location)
    with editor.editing(workspace, location) as edit:
        ledger = edit.ledger
        if not (
            args.lesson or args.no_lesson or ledger.has_lessons or workflow_records.lesson_links(workspace, ledger)
        ):
            other_way = "" if ledger.had_trouble else f"; {lifecycle.OR_NO_LESSON}"
            raise LedgergateError(f"the lessons are not written yet{other_way}", fix='ledgergate close --lesson "..."')
        return complete(edit, args)
