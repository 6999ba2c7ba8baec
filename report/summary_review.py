"""A session's review: its verdict, each round, and the blocks that were overturned with no change to the work."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..ledger import evidence, inline, models, rounds, session
from ..ledger.reader import Ledger
from ..ledger.rounds import BLOCK, CODE, SHIP, Remark
from ..rules import review as rules
from ..rules.facts import SessionFacts
from ..sessions import builders, reviews
from .summary_words import RUN, TYPED, file_of, plain

REPLY, PERSON, WAIVER, SECOND_REVIEW = "reply", "person", "waiver", "second review"
_LOGGED = rf"(?m)^[-*+] +{evidence.STAMP}(plan: |the earlier )?(ship|block)\b(.*)$"


class Review(NamedTuple):
    verdict: str  # ship, block or pending
    how: str | None  # None while it is pending
    by: str | None
    pinned: bool  # to the content that it saw
    stale: tuple[str, ...]  # the files that changed after a ship
    builder: str | None  # the models
    builder_how: str | None  # seen, typed, or both
    failover: str | None  # as `session.md` has it


class Round(NamedTuple):
    stage: str
    number: int
    verdict: str
    how: str
    by: str | None
    summary: str
    findings: tuple[Remark, ...]
    reply: str | None  # the builder's answer to the block before
    repeated: bool  # an earlier verdict, recorded again since the work came back to that content
    carried_from: str | None  # the session of a block that was given elsewhere


class Overturn(NamedTuple):
    stage: str
    block: int | None  # the number of its round, where it has one
    by: str  # reply, person, typed, waiver or second review
    name: str | None  # who gave the ship
    reply: str | None
    same_content: bool | None  # None where the ledger does not tell


def verdict(facts: SessionFacts) -> Review:
    ledger, fields = facts.ledger, facts.ledger.session
    said = BLOCK if BLOCK in fields.choices(session.VERDICT) else fields.shown(session.VERDICT) or "pending"
    last = rounds.last(_given(ledger))
    deciding = last if last and last.verdict == said else None
    reviewer = reviews.fields_of(CODE, fields)[1]
    was_run = rules.was_run(ledger) if said == SHIP else bool(deciding and deciding.was_run)
    # After a hand edit, the field still names the model that gave the other verdict.
    named = _author(facts, deciding) if deciding else None if last else _model(fields, reviewer)
    is_given = said in (SHIP, BLOCK)
    return Review(
        said,
        (RUN if was_run else TYPED) if is_given else None,
        (named or None) if is_given else None,
        said == SHIP and ledger.pins.review is not None and not (last and not deciding),
        facts.review.stale if said == SHIP else (),
        plain(builders.described(ledger)) or None,
        builders.how_known(ledger) or None,
        _failover(fields),
    )


def history(facts: SessionFacts) -> list[Round]:
    return [
        Round(
            one.stage,
            number,
            one.verdict,
            RUN if one.was_run else TYPED,
            _author(facts, one) or None,
            one.summary,
            one.findings,
            one.reply or None,
            one.is_repeat,
            one.origin or None,
        )
        for number, one in _numbered(facts.ledger)
    ]


def _author(facts: SessionFacts, given: rounds.Round) -> str:
    """A ledger has only a fingerprint of a `command` reviewer that names no model. The config has its words."""
    if given.is_the_builders_own:
        return "the builder"
    listed = (one.command for one in facts.config.reviewers if one.key == given.reviewer)
    return given.by or given.model or inline.shorten(inline.one_line(next(listed, "")), 60) or given.author


def overturns(facts: SessionFacts, ends_in_typed_block: bool) -> Iterator[Overturn]:
    ledger = facts.ledger
    standing: dict[tuple[str, str], int] = {}  # the number of each block that no ship has lifted, by stage and content
    last: dict[str, tuple[int, rounds.Round]] = {}
    for number, one in _numbered(ledger):
        before_number, before = last.get(one.stage, (0, one))
        if one.verdict == BLOCK:
            standing.setdefault((one.stage, one.content), number)
        elif one.content and (block := standing.pop((one.stage, one.content), None)):
            yield _overturn(facts, block, one, same_content=True)
        elif before.verdict == BLOCK and not one.was_run and not (one.content and before.content):
            yield _overturn(facts, before_number, one, same_content=None)
        last[one.stage] = number, one
    said = ledger.session.choices(session.VERDICT)
    if CODE in last and last[CODE][1].verdict == BLOCK:  # The field was edited by hand, if it says otherwise.
        if said == {SHIP} or (BLOCK not in said and facts.waives(rules.REVIEW_PENDING.name)):
            yield Overturn(CODE, last[CODE][0], TYPED if said == {SHIP} else WAIVER, None, None, None)
    elif said == {SHIP} and not any(one.verdict == BLOCK for one in rounds.of_stage(_given(ledger), CODE)):
        ship = last[CODE][1] if CODE in last else rounds.Round(SHIP, "")
        if ends_in_typed_block or any(", overturning a block" in rest for _, _, rest in _log(ledger)):
            yield _overturn(facts, None, ship, same_content=None)


def _overturn(facts: SessionFacts, block: int | None, ship: rounds.Round, same_content: bool | None) -> Overturn:
    if ship.was_run:
        means = REPLY if ship.reply else SECOND_REVIEW
    elif facts.waives(rules.REVIEW_NOT_RUN.name) and not rules.is_earned(ship, facts.config, facts.work):
        means = WAIVER
    else:
        means = PERSON if ship.by else TYPED
    return Overturn(ship.stage, block, means, _author(facts, ship) or None, ship.reply or None, same_content)


def _numbered(ledger: Ledger) -> Iterator[tuple[int, rounds.Round]]:
    """The rounds of the plan and of the code are counted apart."""
    counts: dict[str, int] = {}
    for one in _given(ledger):
        counts[one.stage] = counts.get(one.stage, 0) + 1
        yield counts[one.stage], one


def _given(ledger: Ledger) -> list[rounds.Round]:
    """Each round has a line in `session.md`. Older ledgers have only that, and it is no more than typed."""
    logged, recorded = _log(ledger), ledger.pins.rounds
    earlier = []
    for kind, said, rest in logged[: max(len(logged) - len(recorded), 0)]:
        name, note = re.search(r"\bby `([^`]+)`", rest), rest.partition(": ")[2]
        stage = rounds.PLAN if kind.startswith("plan") else CODE
        earlier.append(rounds.Round(said, "", stage, model=name[1] if name else "", summary=plain(note)))
    return [*earlier, *recorded]


def _log(ledger: Ledger) -> list[tuple[str, str, str]]:
    section = re.search(r"(?msi)^#+ Reviews *$(.*?)(?:^#|\Z)", file_of(ledger))
    return re.findall(_LOGGED, section[1]) if section else []


def _model(fields: session.Session, label: str) -> str | None:
    return plain(fields.value(label)).strip("`") if models.of_stage(fields, label) else None


def _failover(fields: session.Session) -> str | None:
    last = plain(fields.value("Last failover"))
    told = [last] if re.search("->|→|=>", last) and not last.startswith("<") else []
    if fields.choice("Automatic failover") == "exhausted":
        told.append("no backup could review")
    return "; ".join(told) or None
