"""A session's `questions`, its `proof`, and the criteria that it dropped."""

from collections.abc import Sequence

from ..ledger import questions, rounds
from ..ledger.proof import Proof
from ..ledger.questions import CRITERION, Question
from ..rules import proof as rules
from ..rules.facts import SessionFacts
from ..sessions import plans
from .formats import Json


def claims(facts: SessionFacts, from_index: Sequence[str]) -> tuple[list[Question], list[str]]:
    """Return the claims that stand, with the last round's rulings, and the criteria that a round had and are gone.

    `from_index` stands in for the criteria of a plan that git does not have, until a round has them in full.
    """
    ledger, plan = facts.ledger, facts.plan.plan
    of_code = [one for one in rounds.of_stage(ledger.pins.rounds, rounds.CODE) if one.origin in ("", ledger.id)]
    asked = (of_code[-1].questions if of_code else None) or ()
    is_readable = bool(plan and not plan.moves_on)
    criteria = plans.criteria(ledger, plan if is_readable or not asked else None)
    if not is_readable:
        criteria = [*([one.text for one in asked if one.kind == CRITERION] if asked else from_index), *criteria]
    current = {*criteria}
    every = questions.with_more(asked, questions.of(criteria, ledger.pins.proofs, {}))
    earlier = (one.text for given in of_code for one in given.questions or () if one.kind == CRITERION)
    standing = [one for one in every if one.kind != CRITERION or one.text in current]
    return standing, [text for text in dict.fromkeys(earlier) if text not in current]


def question(one: Question) -> Json:
    return {"id": one.id, "text": one.text, "ruling": one.ruling or None, "because": one.because or None}


def measured(facts: SessionFacts, checks: Sequence[Json]) -> dict[str, Proof]:
    """Return the proof of each suite that is due. One of older content proves nothing, and keeps what it found lost."""
    results, stored = {check["name"]: check["result"] for check in checks}, facts.ledger.pins.proofs
    found = {}
    for name in {**rules.suites(facts), **stored}:
        proof = stored.get(name, Proof("the tests were not measured"))
        has_changed = name in facts.runs and facts.runs[name].stale
        if results.get(name) not in ("passed", "stale") or has_changed:
            proof = proof._replace(reason="the suite has not passed on this content", fail_first=())
        found[name] = proof
    return found


def proof(name: str, one: Proof) -> Json:
    lists = {key: list(getattr(one, key)) for key in ("fail_first", "broken", "gone", "skipped")}
    return {"check": name, "state": one.state, "reason": one.reason or None, **lists, "summary": rules.in_a_line(one)}
