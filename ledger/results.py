"""The one reader of typed results, such as a gate's state or an entry of evidence.

`clauses` splits the text, `claims` says what each clause claims, and here the claims are weighed. A failure stands
unless the text says that it is over. A pass must be stated, and nothing may put it in doubt.
"""

import functools

from ledgergate.ledger import claims, clauses, result_words
from ledgergate.ledger.claims import Claim
from ledgergate.ledger.clauses import Clause

PASSED, FAILED = "passed", "failed"
# The ways in which a result is not known: the text says that there is none, it hedges, or it has no result word.
NOT_RUN, UNCLEAR, SILENT = "not run", "unclear", "silent"


@functools.lru_cache(maxsize=256)
def read(text: str) -> str:
    found = clauses.split(text)
    said = claims.find(found)
    failures = _standing_failures(found, said)
    telling = [claim for claim in said if claim.kind not in (claims.DOUBT, claims.TOTAL, claims.MEND)]
    if telling and telling[0].kind == claims.NOT_RUN:
        # What follows is the reason, as in "skipped (the emulator crashed)".
        return FAILED if any(failure.number or _is_of_tests(found, failure) for failure in failures) else NOT_RUN
    if failures:
        return FAILED
    if _is_doubted(found, said):
        return UNCLEAR
    if _states_a_pass(said):
        return PASSED
    kinds = {claim.kind for claim in telling}
    if claims.NOT_RUN in kinds and kinds.isdisjoint((claims.FAILURE, claims.SHORT, claims.BLEMISH)):
        return NOT_RUN
    return SILENT if all(_is_of_product(found, claim) for claim in telling) else UNCLEAR


def _is_of_tests(found: list[Clause], claim: Claim) -> bool:
    return found[claim.place].has(result_words.TESTS)


def _is_of_product(found: list[Clause], claim: Claim) -> bool:
    """No check is meant in "3 blank rows were skipped", or in "the crash is gone"."""
    clause = found[claim.place]
    is_harmless = claim.kind == claims.SOME_SKIPPED or (
        claim.kind == claims.BLEMISH and clause.has(result_words.MENDED)
    )
    return is_harmless and len(clause.words) > 2 and not _is_of_tests(found, claim)


def _sum(said: list[Claim], *kinds: str) -> int:
    return sum(claim.number or 0 for claim in said if claim.kind in kinds)


def _standing_failures(found: list[Clause], said: list[Claim]) -> list[Claim]:
    skipped = _sum(said, claims.SOME_SKIPPED)
    standing: list[Claim] = []
    for claim in said:
        if claim.kind == claims.FAILURE or (claim.kind == claims.SHORT and claim.number != skipped):
            standing.append(claim)
        elif claim.kind in (claims.MEND, claims.PASS):
            while standing and _ends(found, standing[-1], claim):
                standing.pop()
    return standing


def _ends(found: list[Clause], failure: Claim, later: Claim) -> bool:
    """Whether a later claim says that this failure is over, as "both fixed" and "passes now" do."""
    first, second = found[failure.place], found[later.place]
    if later.place == failure.place or first.has(result_words.STILL):
        return False
    if later.kind == claims.MEND:
        is_of_another = later.has_subject or second.has(result_words.MINOR)
        is_too_few = later.number is not None and later.number < (failure.number or 0)
        return second.opener == "and" if is_of_another else not is_too_few
    if second.opener != "then" and not second.has(result_words.LATER):
        return False
    if {"fix", "fixing", "rerun", "retry"} & set(second.words):
        return True
    # "2 failed, 10 pass now" is one run, and "lint failed, the tests pass now" is two checks.
    is_one_tally = failure.number and later.number and "all" not in second.words and second.opener != "then"
    return not is_one_tally and _checks(second) <= (_checks(first) or {"test"})


def _checks(clause: Clause) -> set[str]:
    names = set(clause.words) & result_words.CHECKS - {"all", "everything", "run"}
    return {"test" if name in result_words.TESTS or name.endswith("test") else name for name in names}


def _is_doubted(found: list[Clause], said: list[Claim]) -> bool:
    kinds = {claim.kind for claim in said}
    passed = _sum(said, claims.PASS)
    if claims.DOUBT in kinds or (claims.NONE_PASSED in kinds and not passed):
        return True
    total = max((claim.number or 0 for claim in said if claim.kind == claims.TOTAL), default=0)
    is_tally = passed and all(found[c.place].opener in ("", ",", ":") for c in said if c.number) and len(found) <= 3
    if is_tally and _sum(said, claims.PASS, claims.SOME_SKIPPED) < total:
        return True
    # "Passed (not run)" takes the pass back. "Passed (e2e not run)" speaks of another check.
    return claims.PASS in kinds and any(
        claim.kind == claims.NOT_RUN and (not claim.has_subject or found[claim.place].words[0] == "pending")
        for claim in said
        if not _is_plan_for_later(found[claim.place])
    )


def _is_plan_for_later(clause: Clause) -> bool:
    return "will" in clause.words and "not" not in clause.words


def _states_a_pass(said: list[Claim]) -> bool:
    kinds = {claim.kind for claim in said}
    if claims.PASS in kinds or (claims.SHORT in kinds and _sum(said, claims.SHORT) == _sum(said, claims.SOME_SKIPPED)):
        return True
    skipped = _sum(said, claims.SOME_SKIPPED)
    is_all_skipped = skipped and skipped >= _sum(said, claims.TOTAL)
    return claims.NO_FAILURE in kinds and claims.NOT_RUN not in kinds and not is_all_skipped
