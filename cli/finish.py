"""`finish`: from changed files to a closed session. It stops at the first step that fails, and skips what holds."""

import argparse
import os
import re

from ..judge.doors import working_tree
from ..ledger import inline, rounds, session
from ..ledger.reader import Ledger, LedgerLocation
from ..repo.errors import LedgergateError
from ..rules import occasions, review
from ..rules.rule import errors
from ..runners import formatters, intake, readiness
from ..sessions import builders, current, editor, recording, unrecorded
from ..sessions.editor import Editor
from ..sessions.slug import slug
from ..sessions.workspace import Workspace
from . import close, context, review_run, start, verify
from .arguments import Commands, Joined, real_words, words
from .progress import Progress


def register(commands: Commands) -> None:
    finish = commands.add(
        "finish",
        run,
        "format, check, review and close, opening a session if there is none; exits 2 if nobody could review",
        'ledgergate finish --lesson "Quote every field"',
    )
    close.add_lessons(finish)
    finish.add_argument(
        "--title", metavar="T", action=Joined, type=words, help="opens a session, if the current one has another"
    )
    finish.add_argument(
        "--model", metavar="M", type=words, help="the model that built the work; it is not asked to review"
    )
    start.add_type(finish, None, "by default 2, or as the session has it")
    finish.add_argument("--reply", metavar="T", action=Joined, type=real_words, help="answer the reviewer's block")


def _has_title(ledger: Ledger, title: str) -> bool:
    return bool(re.fullmatch(rf"[\d-]{{11}}{re.escape(slug(title))}(?:-\d{{1,2}})?", ledger.id))


def _is_other_work(workspace: Workspace, ledger: Ledger, args: argparse.Namespace) -> bool:
    """Whether the current session is over, has another title or is busy elsewhere, so that this work needs its own."""
    has_other_title = args.title and not _has_title(ledger, args.title)
    if args.session or current.named_in_environment():
        if has_other_title:
            raise LedgergateError(f"--title opens a session, and {ledger.id} is named", fix="leave out one of the two")
        return False
    if has_other_title:
        return True
    if unrecorded.is_over(workspace, ledger) or workspace.is_in_sibling(ledger.location):
        return True
    if unrecorded.is_main_worktrees(workspace, ledger) and (
        args.title or unrecorded.is_busy_in_main(workspace, ledger)
    ):
        return True
    is_old_lesson = (
        ledger.lessons and args.lesson and inline.plain(ledger.lessons.lesson) == inline.one_line(args.lesson)
    )
    has_new_words = args.title or (args.lesson and not is_old_lesson)
    return bool(has_new_words and unrecorded.follows_closed_session(workspace, ledger))


def _session(workspace: Workspace, args: argparse.Namespace) -> LedgerLocation | None:
    """Return the session to finish, opening one if need be. Return None if there is no work that needs one."""
    if not (args.title or any(current.for_command(workspace, args.session))):
        context.fetch_ledger(workspace, args)
    if any(current.for_command(workspace, args.session)):
        location = context.session(workspace, args)
        if not _is_other_work(workspace, Editor(workspace, location).check_readable(), args):
            return context.session_up_to_date(workspace, args)
    if not (paths := unrecorded.work(workspace)):
        return None
    if title := args.title or unrecorded.title_of_branch(workspace):
        return start.open_plain(workspace, args, title)
    # Two people who change one file on one day must not open sessions of one id.
    return start.open_plain(workspace, args, unrecorded.title_of_files(paths), os.urandom(2).hex())


def _is_kept_out_of_git(workspace: Workspace, location: LedgerLocation) -> bool:
    """Whether git ignores the ledger. Any other was staged when it was written."""
    is_here = not os.path.isabs(location.shown) or workspace.outside
    return bool(is_here and not workspace.repo.index.mode(f"{workspace.paths.folder}/{location.id}"))


def _review(workspace: Workspace, location: LedgerLocation, reply: str) -> int:
    """Have the work reviewed, unless something else would keep the session from closing: a review costs money."""
    ledger = Editor(workspace, location).check_readable()
    facts = working_tree.facts_of(workspace, ledger)
    is_earned = review.is_earned(rounds.last(ledger.pins.rounds), workspace.config, facts.work)
    is_excused = not is_earned and not errors(occasions.of_review_alone(facts))
    if is_excused or not review.runnable(workspace.config, facts.work):
        return 0
    if faults := errors(occasions.to_be_reviewed(facts)):
        context.show(
            workspace, close.as_said_by("finish", faults, ledger), f"session {ledger.id} is not ready for its review"
        )
        return 1
    return review_run.round_of(workspace, location, rounds.CODE, reply)


def run(args: argparse.Namespace) -> int:
    status = _finish(args)
    if status and any((args.outcome, args.worked, args.failed, args.follow_up)):
        context.complain("the words for the lessons are written when the session closes, so give them all again")
    return status


def _finish(args: argparse.Namespace) -> int:
    workspace = context.open_workspace(args)
    context.tell_of_policy(workspace)
    start.tell_of_gap(workspace)
    readiness.require(workspace)
    if not (location := _session(workspace, args)):
        context.say("Nothing to finish: no work file has changed, so no session was opened and no lesson written.")
        if not workspace.base.has_remote:
            context.say("With no remote, what is committed on the default branch has landed. Finish before that.")
        return 0
    if workspace.config.require_session and _is_kept_out_of_git(workspace, location):
        context.say(f"Git does not track {location.shown}. With `require_session`, CI and the server refuse its work.")
    intake.take_in(workspace, location)
    if args.model:
        intake.end_outdated_ship(workspace, location)
        with editor.editing(workspace, location) as edit:
            builders.name(edit, args.model)
    if args.type:
        intake.end_outdated_ship(workspace, location)
        with editor.editing(workspace, location) as edit:
            recording.set_field(edit, session.WORK_TYPE, session.work_type_value(args.type))
    if args.defer:
        with editor.editing(workspace, location) as edit:
            recording.defer(edit, args.defer)
    intake.name_builders(workspace, location)
    if not formatters.run(workspace, Progress(workspace)):
        context.complain("a formatter failed, so nothing was checked; mend that, and run this again")
        return 1
    location = workspace.locate(location.id) or location
    if workspace.config.checks and not verify.run_due(workspace, location, keep_going=False):
        verify.tell_of_failure(workspace, location)
        return 1
    if workspace.config.reviewers and (status := _review(workspace, location, args.reply or "")):
        return status
    with editor.editing(workspace, location) as edit:
        return close.complete(edit, args, "finish")
