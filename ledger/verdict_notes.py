"""Whether the note after a `ship` takes the verdict back, or makes it wait for something."""

from ledgergate.ledger import clauses, result_words, results
from ledgergate.ledger.clauses import Clause
from ledgergate.ledger.result_words import words

_REVIEW = words("review reviewed reviewer reviewing re-review re-reviewed read look looked approved approval sign-off")
_NO_REVIEW = words(
    "unreviewed self-reviewed self-review self-approved self-assessed self-certified self-checked self myself"
    " rubber-stamp rubber-stamped auto-approved placeholder wip revoked withdrawn retracted rescinded superseded"
    " forced premature preliminary hold default disagreed disagrees overruled overridden overriding"
    " anyway regardless own"
)
_BUILDER = words("me author builder implementer own same")
_MISSED = result_words.NOT_RUN | result_words.LEFT_OUT | words("bypassed incomplete outstanding later to will")
_DEMANDS = words("must need needs needed require requires required requested")
_REFUSED = words("ship merge ready release deploy safe final")
_REPORTS = result_words.MENDED | words("verified confirmed is looks works")
_BLOCKS = words("block blocked blocks rejected")


def takes_back(note: str) -> bool:
    found = clauses.split(note)
    if (
        results.read(note) == results.FAILED
        or any(map(_denies_review, found))
        or any(map(_sets_condition, _without_suggestions(found)))
    ):
        return True
    # "Blocked in round 1, all fixed" is history.
    is_history = any(clause.has(result_words.MENDED | result_words.EARLIER | {"was", "round"}) for clause in found)
    return not is_history and any(clause.has(_BLOCKS) and not clause.has(result_words.NEGATIONS) for clause in found)


def _without_suggestions(found: list[Clause]) -> list[Clause]:
    """What follows a label such as "nit:" is no condition."""
    labels = {n for n, clause in enumerate(found) if clause.has(result_words.MINOR)}
    return [clause for n, clause in enumerate(found) if not (clause.opener == ":" and n - 1 in labels)]


def _denies_review(clause: Clause) -> bool:
    is_topic = "default" in clause.words[:-1]  # as in "default values checked"
    if clause.has(_NO_REVIEW) and not clause.has(result_words.NEGATIONS) and not is_topic:
        return True
    for position, word in enumerate(clause.words):
        if word not in _REVIEW:
            continue
        before, after = set(clause.before(position, 3)), clause.after(position, 3)
        if set(after[:1]) & (result_words.FINDINGS | result_words.MINOR | {"comments", "notes", "blockers"}):
            continue
        is_negated = before & (result_words.NEGATIONS | {"nobody"})
        if is_negated and (word == "re-review" or "further" in before) and clause.has(_DEMANDS):
            continue
        is_undone = "not" in after and clause.has(result_words.CHECKING | {"happen", "finish"})
        is_missed = (before | set(after[:2]) - {"none"}) & _MISSED
        if is_negated or is_undone or is_missed or (before | set(after)) & _BUILDER:
            return True
    return False


def _sets_condition(clause: Clause) -> bool:
    first, said = clause.words[0], set(clause.words)
    if first in result_words.CONDITIONS or first in ("pending", "when") or clause.opener == "except":
        return True
    if clause.has(result_words.MINOR) and not said & {"must", "first", "before"}:
        return False
    if clause.has(result_words.NEGATIONS):
        return "not" in said and clause.has(_REFUSED)
    is_ahead = "after" in said and said & {"is", "are", "passes", "pass", "lands"}
    is_order = first in ("fix", "address", "resolve", "wait") and not clause.has(_REPORTS)
    is_demand = clause.has(_DEMANDS) and not clause.has(result_words.MENDED | {"made", "applied", "done"})
    is_hedged = clause.has(result_words.HEDGES | result_words.CONDITIONS - {"once", "provided"} | {"pending"})
    return bool(is_ahead or is_order or is_demand or is_hedged or "must" in said)
