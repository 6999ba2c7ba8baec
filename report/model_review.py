"""A session's `review`, its `rounds`, and the blocks that were `overturned`."""

import re
from collections import Counter
from collections.abc import Iterator

from ..ledger import inline, layout, models, rounds, secrets, session
from ..ledger.reader import Ledger
from ..ledger.rounds import BLOCK, CODE, SHIP, Round
from ..rules import review
from ..rules.facts import SessionFacts
from ..sessions import builders, reviews
from . import ledger_text, model_proof
from .formats import Json
from .ledger_text import plain

_BY_HAND = Round(SHIP, "")


def verdict(facts: SessionFacts) -> Json:
    ledger, fields = facts.ledger, facts.ledger.session
    said = BLOCK if BLOCK in fields.choices(session.VERDICT) else fields.shown(session.VERDICT) or "pending"
    last, reviewer = rounds.last(ledger.pins.rounds), reviews.fields_of(CODE, fields)[1]
    is_typed_over = last is not None and last.verdict != said
    how, by = "typed", None
    if last and not is_typed_over:
        was_run = review.was_run(ledger) if said == SHIP else last.was_run
        how, by = "run" if was_run else "typed", _author(facts, last)
    elif not last and said != "pending" and models.of_stage(fields, reviewer):
        by = plain(fields.value(reviewer)).strip("`")
    return {
        "verdict": said,
        "how": None if said == "pending" else how,
        "by": by,
        "pinned": said == SHIP and ledger.pins.review is not None and not is_typed_over,
        "stale": list(facts.review.stale) if said == SHIP else [],
        "builder": plain(builders.described(ledger)) or None,
        "builder_how": builders.how_known(ledger) or None,
        "failover": _failover(fields),
    }


def history(facts: SessionFacts) -> list[Json]:
    return [
        {
            "stage": one.stage,
            "number": number,
            "verdict": one.verdict,
            "how": "run" if one.was_run else "typed",
            "by": _author(facts, one),
            "summary": one.summary,
            "findings": [remark._asdict() for remark in one.findings],
            "questions": list(map(model_proof.question, one.questions or ())),
            "reply": one.reply or None,
            "repeated": one.is_repeat,
            "carried_from": one.origin or None,
        }
        for number, one in _numbered(facts.ledger)
    ]


def overturns(facts: SessionFacts) -> Iterator[Json]:
    """Yield the blocks that gave way with no change to the work, as far as the ledger tells."""
    ledger = facts.ledger
    standing: dict[tuple[str, str], int] = {}  # by stage and content, the number of a block that no ship has lifted
    for number, one in _numbered(ledger):
        if one.verdict == BLOCK:
            standing.setdefault((one.stage, one.content), number)
        elif one.content and (block := standing.pop((one.stage, one.content), None)):
            yield _overturn(facts, block, one) | {"same_content": True}
        elif (block := standing.pop((one.stage, ""), None)) and not one.was_run:
            yield _overturn(facts, block, one)
    of_code, said = rounds.of_stage(ledger.pins.rounds, CODE), ledger.session.choices(session.VERDICT)
    last = of_code[-1] if of_code else _BY_HAND
    is_waived = BLOCK not in said and facts.waives(review.REVIEW_PENDING.name)
    if last.verdict == BLOCK and (said == {SHIP} or is_waived):
        yield _overturn(facts, len(of_code), _BY_HAND) | {"by": "typed" if said == {SHIP} else "waiver"}
    # A block that was written by hand has no round. `review ship` notes in session.md that it found one.
    is_noted = ", overturning a block" in ledger_text.read(ledger, layout.SESSION)
    if is_noted and said == {SHIP} and all(one.verdict == SHIP for one in of_code):
        yield _overturn(facts, None, last)


def _overturn(facts: SessionFacts, block: int | None, ship: Round) -> Json:
    if ship.was_run:
        means = "reply" if ship.reply else "second review"
    elif facts.waives(review.REVIEW_NOT_RUN.name) and not review.is_earned(ship, facts.config, facts.work):
        means = "waiver"
    else:
        means = "person" if ship.by else "typed"
    name, reply = _author(facts, ship), ship.reply or None
    return {"stage": ship.stage, "block": block, "by": means, "name": name, "reply": reply, "same_content": None}


def _numbered(ledger: Ledger) -> Iterator[tuple[int, Round]]:
    """Yield each round with its number. Those of the plan and of the code are counted apart."""
    counts: Counter[str] = Counter()
    for one in ledger.pins.rounds:
        counts[one.stage] += 1
        yield counts[one.stage], one


def _author(facts: SessionFacts, given: Round) -> str | None:
    if given.is_the_builders_own:
        return "the builder"
    # Of a `command` reviewer that names no model, a ledger has only a fingerprint. The config has the command.
    command = next((one.command for one in facts.config.reviewers if one.key == given.reviewer), "")
    return given.by or given.model or inline.shorten(inline.one_line(secrets.mask(command)), 60) or given.author or None


def _failover(fields: session.Session) -> str | None:
    last = plain(fields.value("Last failover"))
    told = [last] if re.search("->|→|=>", last) and not last.startswith("<") else []
    if fields.choice("Automatic failover") == "exhausted":
        told.append("no backup could review")
    return "; ".join(told) or None
