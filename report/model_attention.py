"""A session's `needs_a_person`: all that its lead must look at, the most pressing first."""

from collections.abc import Iterator, Mapping, Sequence

from ..ledger import rounds
from ..ledger.proof import Proof
from ..ledger.questions import CRITERION, MET, PERSON, SCRIPT, UNCOMPARED, UNMET, Question
from ..rules import proof as rules
from ..rules.facts import SessionFacts
from ..rules.rule import count
from .formats import Json

_MOST_UNRULED = 8  # criteria that get a line each
_RULED = {UNMET: "{} is unmet", PERSON: "Only a person can tell {}", "": "Nobody ruled on {}"}
_OF_TESTS = {
    UNMET: "the reviewer rejects that",
    PERSON: "the reviewer leaves that to a person",
    "": "nobody ruled on that",
}


def of(
    facts: SessionFacts, claims: Sequence[Question], dropped: Sequence[str], proofs: Mapping[str, Proof]
) -> list[Json]:
    pins = facts.ledger.pins
    found = list(_criteria([one for one in claims if one.kind == CRITERION]))
    found += (_entry("dropped", "A criterion was dropped or reworded after a review", text) for text in dropped)
    found += _tests(facts, claims, proofs)
    for name, run in pins.runs.items():
        if run.passed and run.tries > 1:
            found.append(_entry("second try", f"The check `{name}` passed only at try {run.tries} on the same content"))
    for remark in rounds.open_findings(pins.rounds):
        found.append(_entry("finding", f"An open P{remark.priority} finding", remark.title, [remark.place]))
    return found


def _entry(about: str, words: str, text: str = "", names: Sequence[str] = (), because: Sequence[str] = ()) -> Json:
    given = {"text": text or None, "names": [*filter(None, names)], "because": [*dict.fromkeys(filter(None, because))]}
    return {"about": about, "words": words, **given}


def _criteria(criteria: Sequence[Question]) -> Iterator[Json]:
    for ruling, words in _RULED.items():
        own = [one for one in criteria if one.ruling == ruling]
        if not ruling and len(own) > _MOST_UNRULED:
            yield _entry("unruled", words.format(f"{len(own)} criteria"))
        else:
            yield from (_entry(ruling or "unruled", words.format(one.id), one.text, (), [one.because]) for one in own)


def _tests(facts: SessionFacts, claims: Sequence[Question], proofs: Mapping[str, Proof]) -> Iterator[Json]:
    """Yield each kind of change to the tests, whatever the ruling: a reviewer can be talked round."""
    lost: dict[str, list[str]] = {}
    for proof in proofs.values():
        for kind, names in {**proof.losses, UNCOMPARED: proof.uncompared}.items():
            lost.setdefault(kind, []).extend(names)
    for kind, tests in lost.items():
        if tests:
            what = "Edits to tests were not measured" if kind == UNCOMPARED else rules.loss(kind, len(tests))
            yield _ruled(kind, what, tests, [one for one in claims if one.kind == kind])
    if scripts := [one for one in claims if one.kind == SCRIPT]:
        paths = [path for one in scripts for path in one.text.partition(": ")[2].split(", ")]
        yield _ruled(SCRIPT, f"The work changes {count(len(paths), 'file')} that a check runs", paths, scripts)
    for name, proof in proofs.items():
        if proof.reason and name in facts.ledger.pins.runs and facts.ledger.pins.runs[name].passed:
            yield _entry("unknown", f"Nothing was proved of the check `{name}`", proof.reason)
    ledger = facts.ledger
    if proofs and (ledger.session.is_fix or ledger.pins.was_fix) and not any(one.fail_first for one in proofs.values()):
        what = "It is a bug fix" if ledger.session.is_fix else "It was called a bug fix before its type was changed"
        yield _entry("unproven", f"{what}, and no test is known to fail without it")


def _ruled(kind: str, what: str, names: Sequence[str], claims: Sequence[Question]) -> Json:
    worst = next((ruling for ruling in _OF_TESTS if any(one.ruling == ruling for one in claims)), MET)
    verdict = _OF_TESTS.get(worst, "the reviewer accepts that")
    reasons = [one.because for one in claims if one.ruling == worst]
    return _entry(kind, f"{what}, and {verdict}", "", names, reasons)
