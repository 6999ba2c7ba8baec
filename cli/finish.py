"""`finish`: from changed files to a closed session. It stops at the first step that fails, and skips what holds."""

import argparse
import os

from ..judge.doors import working_tree
from ..ledger import reader, rounds, session
from ..ledger.reader import LedgerLocation
from ..rules import occasions, review
from ..rules.rule import errors
from ..runners import formatters, intake, readiness
from ..sessions import builders, editor, recording, unrecorded
from ..sessions.editor import Editor
from ..sessions.workspace import Workspace
from . import close, context, review_run, start, verify, work_session
from .arguments import Commands, Joined, real_words, words
from .progress import Progress


def register(commands: Commands) -> None:
    finish = commands.add(
        "finish",
        run,
        "format, check, review and close, opening a session if there is none; exits 2 if nobody could review",
        'ledgergate finish --lesson "Quote every field"',
        "ledgergate finish --no-lesson",
    )
    close.add_lessons(finish)
    finish.add_argument(
        "--title", metavar="T", action=Joined, type=words, help="opens a session, if the current one has another"
    )
    finish.add_argument(
        "--model", metavar="M", type=words, help="the model that built the work; it is not asked to review"
    )
    start.add_type(finish, "by default as the session has it, or else 2")
    finish.add_argument("--reply", metavar="T", action=Joined, type=real_words, help="answer the reviewer's block")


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


def _reopen(workspace: Workspace, location: LedgerLocation) -> None:
    """Take back a `completed` that further work has made false."""
    intake.end_outdated_ship(workspace, location)
    if reader.read_session(location).claims_completion:
        with editor.editing(workspace, location) as edit:
            recording.set_field(edit, session.STATUS, "active")


def run(args: argparse.Namespace) -> int:
    workspace = context.open_workspace(args)
    context.tell_of_policy(workspace)
    start.tell_of_gap(workspace)
    readiness.require(workspace)
    if not (location := work_session.find_or_open(workspace, args)):
        context.say("Nothing to finish: no work file has changed, so no session was opened and no lesson written.")
        if not workspace.base.has_remote:
            context.say("With no remote, what is committed on the default branch has landed. Finish before that.")
        return 0
    status = _finish(workspace, location, args)
    is_later_lesson = args.lesson and status and reader.read(location).has_lessons  # Nothing would ask for it again.
    if status and any((is_later_lesson, args.outcome, args.worked, args.failed, args.follow_up)):
        context.complain("the words for the lessons are written when the session closes, so give them all again")
    return status


def _finish(workspace: Workspace, location: LedgerLocation, args: argparse.Namespace) -> int:
    if unrecorded.is_follow_up(workspace, reader.read(location)):
        context.say(f"This is a follow-up of {location.id}, which has not landed. For other work, give --title.")
        _reopen(workspace, location)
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
        _reopen(workspace, location)
        verify.tell_of_failure(workspace, location)
        return 1
    if workspace.config.reviewers and (status := _review(workspace, location, args.reply or "")):
        return status
    with editor.editing(workspace, location) as edit:
        return close.complete(edit, args, "finish")
