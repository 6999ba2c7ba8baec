"""One round of review: whether anybody need be asked, asking, and recording the answer."""

import os
import re
from typing import NamedTuple

from ..ledger import inline, models, rounds, session
from ..ledger.reader import Ledger, LedgerLocation
from ..ledger.rounds import BLOCK, CODE, SHIP, Round
from ..repo.declared import Reviewer
from ..repo.errors import LedgergateError
from ..rules import review as rules
from ..sessions import editor, reviews
from ..sessions.workspace import Workspace
from . import masking
from .reviewers import briefing, panel, parts
from .reviewers.answer import CouldNotReview
from .reviewers.call import REVIEWING
from .subject import Subject
from .watcher import Watcher


class Reviewed(NamedTuple):
    given: Round
    is_new: bool  # false for an earlier verdict that still stands


def run(workspace: Workspace, location: LedgerLocation, stage: str, reply: str, watcher: Watcher) -> Reviewed:
    """Give the work its verdict. If this raises CouldNotReview, no verdict has changed."""
    if os.environ.get(REVIEWING):
        raise CouldNotReview("this is a reviewer's own process")
    ledger = editor.Editor(workspace, location).check_readable()
    subject = Subject(workspace, ledger, stage)
    if elsewhere := subject.blocks_from_elsewhere(ledger):
        with editor.editing(workspace, location) as edit:
            reviews.carry_in(edit, elsewhere)
        ledger = edit.ledger
    last, authors = rounds.last(ledger.pins.rounds, stage), reviews.authors(ledger, stage)
    standing = _standing(ledger, subject, _ship_that_holds(workspace, ledger, subject, authors))
    blocked = next((one for one in (standing, last) if one and one.verdict == BLOCK), None)
    if reply and not blocked:
        raise LedgergateError("there is no block to reply to", fix="run it without --reply")
    if reply and standing and standing.verdict == BLOCK and standing.is_by_a_person:
        raise LedgergateError(f"the block is {standing.by}'s, and no reviewer can lift it", fix="reply to them")
    if standing and not reply:
        _restore(workspace, ledger, subject, standing)
        return Reviewed(standing, is_new=False)
    if rounds.are_used_up(ledger.pins.rounds, stage):
        raise CouldNotReview(f"{rounds.MOST_ROUNDS} rounds gave no ship, so a person must decide")
    reviewers = _to_ask(workspace, subject, blocked if reply else None)
    patches = subject.patches()
    if stage != subject.shown_stage:
        watcher.note("this session has changed no work file, so its plan is what is reviewed")
    if unseen := [path for path, patch in patches.items() if re.search(r"(?m)^Binary files ", patch)]:
        names = inline.shorten(", ".join(unseen), 200)
        watcher.note(f"the reviewer gets only the names of files that git takes for binary: {names}")
    requests = briefing.requests(workspace, ledger, subject, parts.split(patches), reply)
    hearing = panel.ask(workspace, reviewers, authors, requests, watcher)
    workspace.look_again()
    return _record(workspace, ledger, subject, hearing, masking.clean(reply))


def _standing(ledger: Ledger, subject: Subject, shipped: Round | None) -> Round | None:
    """Return the verdict that this content has had. A block stands while it does, or comes back."""
    if subject.stage == CODE and (persons := rounds.persons_block(ledger.pins.rounds)):
        return persons
    given = rounds.last([one for one in ledger.pins.rounds if one.content == subject.fingerprint], subject.stage)
    if given and given.verdict == BLOCK:
        return given
    says_block = subject.stage == CODE and "block" in ledger.session.choices(session.VERDICT)
    if says_block and shipped and shipped is rounds.last(ledger.pins.rounds):
        return Round(BLOCK, subject.fingerprint, files=tuple(subject.work))  # It was written by hand, over the ship.
    return shipped


def _ship_that_holds(workspace: Workspace, ledger: Ledger, subject: Subject, authors: set[str]) -> Round | None:
    """Return the earned ship of this content. Where the work has gone on from one, narrow the subject instead."""
    ships = [one for one in ledger.pins.rounds if one.verdict == SHIP]
    given = rounds.last(ships, subject.stage)
    if not given or not rules.is_earned(given, workspace.config, subject.work) or models.is_among(given.model, authors):
        return None
    if subject.stage != CODE:
        return given if given.content == subject.fingerprint else None
    if subject.has_new_claims(given):
        return None  # They are of all the work.
    if any(block.origin for block in rounds.standing_blocks(ledger.pins.rounds)):
        return None  # That reviewer was not told of it.
    return None if ledger.pins.review is None or subject.narrow() else given


def _restore(workspace: Workspace, ledger: Ledger, subject: Subject, standing: Round) -> None:
    """Record a standing verdict again, if a later round or an edit by hand says otherwise."""
    is_in_field = subject.stage != CODE or ledger.session.choice(session.VERDICT) == standing.verdict
    is_last = standing is rounds.last(ledger.pins.rounds, subject.stage)
    if is_in_field and (is_last or standing in rounds.standing_blocks(ledger.pins.rounds)):
        return
    with editor.editing(workspace, ledger.location) as edit:
        reviews.restore(edit, standing)


def _to_ask(workspace: Workspace, subject: Subject, answered: Round | None) -> list[Reviewer]:
    """Return the reviewers to ask. A reply to a block goes to the one that gave it, and to no backup."""
    reviewers = rules.runnable(workspace.config, subject.work)
    if not reviewers:
        has_person = rules.takes_a_person(workspace.config)
        raise CouldNotReview("only a person may review here" if has_person else "the config lists no `reviewers`")
    same = [one for one in reviewers if answered and one.key == answered.reviewer]
    with_its_model = [one for one in same if answered and one.model and models.same(one.model, answered.model)]
    return (with_its_model or same)[:1] or reviewers


def _record(now: Workspace, ledger: Ledger, subject: Subject, hearing: panel.Hearing, reply: str) -> Reviewed:
    failed, reviewer, answer = hearing
    with editor.editing(now, ledger.location, wait=False) as edit:
        given = None
        if not (reviewer and answer):
            reviews.failover(edit, subject.stage, failed, None)
            problem = "no reviewer gave a verdict" if failed else "every reviewer is the model whose work this is"
        elif answer.verdict == SHIP and (changed := _changed_meanwhile(now, edit.ledger, subject)):
            problem = f"the work changed during the review, so its ship is of older content: {changed}"
        elif answer.verdict == SHIP and (block := _blocked_meanwhile(edit, ledger, subject)):
            return Reviewed(block, is_new=True)
        else:
            given = Round(answer.verdict, subject.fingerprint, subject.stage, reviewer.key, answer.model)
            given = given._replace(summary=answer.summary, findings=answer.findings, reply=reply)
            ruled = tuple(map(answer.applied_to, subject.questions))
            given = given._replace(questions=ruled if subject.stage == CODE else None, shown=subject.shown_since_ship)
            given = given._replace(files=tuple(subject.work)) if given.verdict == BLOCK else given
            is_pinned = given.verdict == SHIP and subject.stage == CODE
            reviews.run(edit, given, subject.pinned if is_pinned else None, subject.description)
            reviews.failover(edit, subject.stage, failed, panel.name_of(reviewer, answer.model))
    if not given:
        raise CouldNotReview(problem)
    return Reviewed(given, is_new=True)


def _blocked_meanwhile(edit: editor.Editor, before: Ledger, subject: Subject) -> Round | None:
    """Return a block that was given while the reviewer read, and that its ship must not lift."""
    if subject.stage != CODE:
        return None
    reviews.carry_in(edit, subject.blocks_from_elsewhere(edit.ledger))
    now = edit.ledger
    if new := [block for block in rounds.standing_blocks(now.pins.rounds) if block not in before.pins.rounds]:
        return new[-1]
    is_written = BLOCK in now.session.choices(session.VERDICT) - before.session.choices(session.VERDICT)
    return Round(BLOCK, subject.fingerprint) if is_written else None


def _changed_meanwhile(now: Workspace, ledger: Ledger, subject: Subject) -> str:
    before, after = subject.versions, Subject(now, ledger, subject.stage).versions
    changed = sorted(path for path in {*before, *after} if before.get(path, "") != after.get(path, ""))
    return inline.shorten(", ".join(changed), 200)
