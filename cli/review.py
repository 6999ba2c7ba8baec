"""`review`: ask a reviewer, record a verdict that was given elsewhere, or show what changed since."""

import argparse
import sys

from ..ledger import inline, models, questions, rounds, secrets
from ..ledger.reader import Ledger
from ..ledger.rounds import Round
from ..repo import content
from ..repo.config import Config
from ..repo.errors import LedgergateError
from ..report import terminal
from ..rules import notices, review
from ..rules.facts import Coverage, SessionFacts
from ..rules.rule import errors
from ..runners import intake, readiness
from ..runners.subject import Subject
from ..sessions import builders, editor, reviews
from ..sessions.builders import Caller
from ..sessions.editor import Editor
from ..sessions.workspace import Workspace
from . import context
from .arguments import Commands, Joined, real_words, words


def register(commands: Commands) -> None:
    review = commands.add(
        "review",
        run,
        "ask a reviewer, or record a verdict; `run` exits 0 for a ship, 1 for a block, 2 if nobody could review",
        "ledgergate review run",
        'ledgergate review run --reply "The field is a number, and has no comma"',
        'ledgergate review ship --by "$(git config user.name)"',
        'ledgergate review block --model vendor/model-2 --note "Fields are not quoted"',
        "ledgergate review --diff",
    )
    what = review.add_mutually_exclusive_group(required=True)
    what.add_argument(
        "verdict", nargs="?", choices=("run", "ship", "block"), help="run a configured reviewer, or type a verdict"
    )
    what.add_argument(
        "--diff", action="store_true", help="show what changed since the review; before one, all the work"
    )
    review.add_argument(
        "--plan", action="store_true", help="with run: review the plan, and give no verdict on the code"
    )
    review.add_argument(
        "--reply", metavar="T", action=Joined, type=real_words, help="with run: answer a block, to the same reviewer"
    )
    review.add_argument("--by", metavar="NAME", type=real_words, help="who gave a typed verdict")
    review.add_argument(
        "--model", metavar="M", type=words, help="the model that gave it: stage D, or C where the work type has no D"
    )
    review.add_argument("--note", metavar="T", action=Joined, help="a line for the ledger's list of reviews")


def _as_seen(given: Round, caller: Caller | None, authors: set[str], config: Config) -> Round:
    """Return the round with who gave it. A subagent gives its own verdict, and the main agent passes one on."""
    if not caller or (given.by and review.takes_a_person(config)):
        return given
    if caller.subagent:
        return given._replace(model=caller.model, agent=caller.subagent)
    if given.by or given.model or not authors:
        return given
    return given._replace(model="" if models.is_among(caller.model, authors) else caller.model, agent=rounds.MAIN_AGENT)


def record(
    edit: Editor, verdict: str, by: str = "", model: str = "", note: str = "", caller: Caller | None = None
) -> int:
    workspace, ledger = edit.workspace, edit.check_readable()
    readiness.require(workspace)
    subject, is_ship = Subject(workspace, ledger, rounds.CODE), verdict == rounds.SHIP
    reviews.carry_in(edit, subject.blocks_from_elsewhere(ledger))
    ledger = edit.ledger
    by, model, note = (inline.one_line(secrets.mask(text)) for text in (by, model, note))
    given = Round(verdict, subject.fingerprint if subject.changes else "", model=model, by=by, summary=note)
    given = given if is_ship else given._replace(files=tuple(subject.work))
    authors = reviews.authors(ledger, given.stage)
    given = _as_seen(given, caller, authors, workspace.config)
    if is_ship and models.is_among(by, authors):
        raise LedgergateError(f"{by} is the model whose work this is", fix="have someone else review it")
    # The gates judge a waiver by its content. Here it is enough that there is one.
    facts = SessionFacts(ledger, workspace.config, tuple(subject.work), waiver=Coverage())
    if is_ship and errors(refusal := notices.of_typed_ship(facts, given)):
        if given.is_by_a_person and rounds.persons_block(ledger.pins.rounds):
            reviews.lift(edit, given)
            context.say(f"The block of {ledger.id} is lifted. The verdict here is for the reviewers to give.")
            context.suggest("ledgergate finish" if ledger.has_lessons else 'ledgergate finish --lesson "..."')
            return 0
        context.show(workspace, refusal, "the verdict was not recorded")
        return 1
    # A person's ship is their word on every claim. Any other that is typed tells nothing of what was looked at.
    ruling = questions.MET if is_ship and given.is_by_a_person else ""
    given = given._replace(questions=tuple(one._replace(ruling=ruling) for one in subject.questions))
    context.say(f"Review of {ledger.id}: {reviews.typed(edit, given, subject.pinned if is_ship else None)}")
    if is_ship and given.questions:
        context.say(f"With it, {by} answers for each of these:" if ruling else "Nobody has ruled on these:")
        context.say(*(f"  {one.id} {one.text}" for one in given.questions))
    context.show(workspace, notices.of_review(SessionFacts(edit.ledger, workspace.config)))
    if is_ship and not given.is_the_builders_own:
        _suggest_closing(ledger)
    elif not is_ship and ledger.session.status == "completed":
        context.say("The session was completed, and is open again.")
    return 0


def _suggest_closing(ledger: Ledger) -> None:
    if ledger.session.status != "completed":
        context.suggest("ledgergate close" if ledger.has_lessons else 'ledgergate close --lesson "..."')


def _show_difference(workspace: Workspace, ledger: Ledger) -> int:
    readiness.require(workspace)
    repo, pins = workspace.repo, ledger.pins.review
    subject = Subject(workspace, ledger, rounds.CODE)
    changes = subject.scope.since(pins or {})
    for one in subject.questions:
        print(terminal.printable(f"A ship answers for {one.id}: {one.text}"), file=sys.stderr)
    if not changes:
        print("Nothing has changed" if pins is None else "Nothing has changed since the review.", file=sys.stderr)
        return 0
    shown, lost = subject.scope.showable(changes)
    for path in lost:
        notice = "this clone lacks the reviewed text, so all of its change is shown"
        print(f"{terminal.printable(path)}: {notice}", file=sys.stderr)
    sys.stdout.buffer.write(
        content.patch_text(repo, shown, coloured=terminal.painter(sys.stdout) is not terminal.plain)
    )
    return 0


def _ask(workspace: Workspace, args: argparse.Namespace) -> int:
    from . import review_run

    location = context.session_up_to_date(workspace, args)
    context.tell_of_policy(workspace)
    if not args.plan:
        intake.take_in(workspace, location)
        intake.name_builders(workspace, location)
    status = review_run.round_of(workspace, location, rounds.PLAN if args.plan else rounds.CODE, args.reply or "")
    if not (status or args.plan):
        _suggest_closing(Editor(workspace, location).ledger)
    return status


def run(args: argparse.Namespace) -> int:
    if args.verdict == "run" and (args.by or args.model or args.note):
        raise LedgergateError("--by, --model and --note are for a typed verdict; `review run` goes by `reviewers`")
    if args.verdict != "run" and (args.plan or args.reply):
        raise LedgergateError("--plan and --reply go with `review run`")
    workspace = context.open_workspace(args)
    if args.verdict == "run":
        readiness.require(workspace)
        return _ask(workspace, args)
    if args.diff:
        return _show_difference(workspace, Editor(workspace, context.session(workspace, args)).check_readable())
    location = context.session_up_to_date(workspace, args)
    intake.take_in(workspace, location)
    intake.name_builders(workspace, location)
    caller = builders.caller(workspace.repo, args.words)
    with editor.editing(workspace, location) as edit:
        return record(edit, args.verdict, args.by or "", args.model or "", args.note or "", caller)
