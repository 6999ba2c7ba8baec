"""What each clause of a typed result claims: a result word, read with its count, its negation and its subject."""

from collections.abc import Iterator
from typing import NamedTuple

from ledgergate.ledger import clauses
from ledgergate.ledger import result_words as w
from ledgergate.ledger.clauses import Clause

PASS = "pass"
NO_FAILURE = "no failure"  # "0 failed"
NONE_PASSED = "none passed"  # "0 passed"
SHORT = "short"  # "11/12"; its count is how many are missing
FAILURE = "failure"
BLEMISH = "blemish"  # no failure now, but no pass unless one is stated: "failed earlier", "3 findings"
MEND = "mend"
NOT_RUN = "not run"
SOME_SKIPPED = "some skipped"
TOTAL = "total"
DOUBT = "doubt"

_PASSES = w.PASS_VERBS | w.PASS_ADJECTIVES | w.DONE
_RESULTS = _PASSES | w.FAIL_VERBS | w.CRASHES | w.LEFT_OUT - {"none"} | w.NOT_RUN
_BEFORE_PREDICATES = (w.CHECKS | w.AUXILIARIES | w.STILL | {"now", "not"}) - {"all"}
_PREPOSITIONS = w.LINKS - {"of", "or", "only", "found", "detected"}
_FAULTS = w.FAIL_VERBS | w.CRASHES | w.FAIL_NOUNS | w.FINDINGS
_LIMITS = w.MODALS - {"to"} | w.PARTS | {"only"}
_RAN = w.AUXILIARIES | w.words("ran run found collected executed exist to yet total")
_NEEDED = w.words("needed required necessary applicable available configured performed")
_DUTIES = w.words("need needs still remains")
_SEARCHING = w.words("reproduce find trigger break")
_PLACES = w.words("exit result results status rate")
_OF_FAULTS = w.FINDINGS | w.words("occurred occurs reported seen thrown appeared persists unrelated outstanding")
_PRIORITIES = w.words("p0 p1 must-fix")
_NEVER_MEANT = w.CRASHES - {"timed-out", "aborted"} | w.words("crash panic traceback broken broke regression")


class Claim(NamedTuple):
    kind: str
    place: int  # of its clause
    number: int | None = None
    has_subject: bool = False


class _Word(NamedTuple):
    """A word with its surroundings."""

    text: str
    before: tuple[str, ...]
    after: tuple[str, ...]

    @property
    def modifiers(self) -> list[str]:
        """The words before it that can count or negate it, nearest first."""
        found = []
        for word in reversed(self.before[-5:]):
            if word in _RESULTS or (word in _PREPOSITIONS and word != "without"):
                break
            found.append(word)
            if word in w.NEGATIONS or clauses.number(word) is not None:
                break
        return found

    @property
    def number(self) -> int | None:
        trailing = self.after if len(self.after) == 1 and not self.before else ()
        return next((n for word in (*self.modifiers, *trailing) if (n := clauses.number(word)) is not None), None)

    @property
    def is_counted(self) -> bool:
        """A number such as 404 is a status."""
        return self.number is not None and not 400 <= self.number < 600

    @property
    def is_negated(self) -> bool:
        return self.number == 0 or not w.NEGATIONS.isdisjoint(self.modifiers)

    @property
    def is_adjective(self) -> bool:
        """Whether a noun follows, as in "failed login" and "error handling"."""
        following = self.after[0] if self.after else "it"
        is_noun = following[0].isalpha() and following.replace("-", "").isalnum() and not following.endswith("ly")
        return is_noun and following not in w.GRAMMAR and following not in _RESULTS

    @property
    def is_of_a_check(self) -> bool:
        return any(word in w.CHECKS or word.startswith("test") for word in self.before)

    @property
    def follows_subject(self) -> bool:
        return bool(self.before) and self.before[-1] in _BEFORE_PREDICATES

    @property
    def has_subject(self) -> bool:
        return any(word not in w.GRAMMAR and word not in w.MODALS and word != "tests" for word in self.before)


def find(found: list[Clause]) -> list[Claim]:
    on_purpose = any(clause.has(w.ON_PURPOSE) for clause in found)
    claims: list[Claim] = []
    is_topic = False
    for place, clause in enumerate(found):
        is_topic = is_topic and clause.opener in ("and", ",")
        reader = _ClauseReader(clause, place, on_purpose)
        for word in _words(clause):
            claims += reader.of_word(word, is_topic)
            is_topic = word.text in w.DESCRIBING or (is_topic and word.text not in w.REPORTING)
        claims += reader.of_whole()
    return claims


class _ClauseReader:
    def __init__(self, clause: Clause, place: int, on_purpose: bool) -> None:
        self._clause, self._place, self._on_purpose = clause, place, on_purpose
        self._is_past = clause.has(w.EARLIER) and not clause.has(w.STILL) and not clause.has(w.LATER)
        self._is_mended = not clause.has(w.STILL) and any(map(_is_mend, _words(clause)))

    def of_whole(self) -> Iterator[Claim]:
        """Hedges, and counts that stand without a result word."""
        clause, place = self._clause, self._place
        first, rest = clause.words[0], clause.words[1:]
        if _casts_doubt(clause, place):
            yield Claim(DOUBT, place)
        if ratio := _bare_ratio(clause):
            missing = clauses.shortfall(ratio)
            yield Claim(SHORT, place, missing) if missing else self._passed(clauses.number(ratio))
        elif _is_intention(clause):
            yield Claim(NOT_RUN, place)
        elif rest and rest[0] in w.TESTS and set(rest[1:]) <= _RAN:
            if first in ("0", "no") and rest[0] not in ("assertions", "checks"):
                yield Claim(NONE_PASSED if first == "0" else NOT_RUN, place)
            elif total := clauses.number(first):
                yield Claim(TOTAL, place, total if rest[0] != "assertions" else 0)
        elif clause.words[:3] == ("ran", "0", "tests"):
            yield Claim(NONE_PASSED, place)

    def of_word(self, word: _Word, is_topic: bool) -> Iterator[Claim]:
        if _is_mend(word):
            yield Claim(MEND, self._place, word.number, word.has_subject and not word.number)
        if kind := self._left_out(word):
            yield Claim(kind, self._place, word.number, word.has_subject or word.is_adjective)
        elif word.text in _PASSES:
            yield from self._pass(word)
        elif kind := self._fault(word, is_topic):
            yield Claim(kind, self._place, word.number, word.is_of_a_check)

    def _passed(self, number: int | None) -> Claim:
        return Claim(NONE_PASSED if number == 0 else PASS, self._place, number)

    def _pass(self, word: _Word) -> Iterator[Claim]:
        is_predicate = word.text in w.PASS_VERBS or word.follows_subject or word.number is not None
        if word.is_adjective and not is_predicate and word.after[0] not in w.CHECKS | _PLACES:
            return
        if word.text in ("work", "working") and not (word.is_negated or set(word.before) & (w.MODALS | w.AUXILIARIES)):
            return
        missing = max(map(clauses.shortfall, [*word.modifiers, *_counted_after(word)]), default=0)
        is_conditional = set(word.before + word.after[:-1]) & w.CONDITIONS and not {"even", "more"} & set(word.after)
        is_to_come = word.before[-1:] == ("to",) or word.before[-2:] == ("to", "be")
        if word.number == 0 and not missing:
            yield self._passed(0)
        elif word.is_negated:
            yield Claim(BLEMISH if self._is_past else FAILURE, self._place, None, word.is_of_a_check)
        elif missing:
            yield Claim(BLEMISH if self._is_past else SHORT, self._place, missing)
        elif is_conditional or is_to_come or set(word.before[-3:]) & _LIMITS:
            yield Claim(DOUBT, self._place)
        elif self._is_past and not set(word.before) & _FAULTS:
            yield Claim(BLEMISH, self._place)
        else:
            yield self._passed(word.number)

    def _left_out(self, word: _Word) -> str | None:
        if word.text in w.CHECKING and word.before:
            near = [text for text in word.before[-4:] if text not in w.FILLERS and not text.endswith("ly")]
            if near[-1:] in (["not"], ["never"]) or (word.is_negated and word.text in _NEEDED):
                return NOT_RUN
            is_intended = near[-1:] and near[-1] in w.MODALS and (near[-1] != "to" or set(near[-2:-1]) <= _DUTIES)
            if is_intended and near[-1] != "could":
                return NOT_RUN
        if word.before[-2:] == ("could", "not") and word.text not in _SEARCHING | w.FUNCTIONING | _PASSES:
            return NOT_RUN
        if word.text in w.NOT_RUN:
            return SOME_SKIPPED if word.number is not None else NOT_RUN
        is_state = not word.after and (word.follows_subject or not word.has_subject)
        if word.text not in w.LEFT_OUT or (word.text in ("none", "running") and not is_state):
            return None
        if word.number is not None or word.text.startswith("xfail"):
            return SOME_SKIPPED
        is_sentence = (
            len(word.after) > 1 and word.text != "skipped" and not set(word.after) & (w.CHECKS | w.LINKS - {"first"})
        )
        if word.is_negated or (word.is_adjective and (word.before or is_sentence or set(word.after) & w.AUXILIARIES)):
            return None
        return (
            NOT_RUN
            if word.is_of_a_check or (len(word.before) < 2 and word.text != "skip") or not word.has_subject
            else None
        )

    def _fault(self, word: _Word, is_topic: bool) -> str | None:
        text = word.text
        if text in w.FUNCTIONING:
            is_denied = word.before[-1:] == ("not",) and word.before[-2:-1] != ("can",)
            return self._failure(word) if is_denied else None
        if text in ("flaky", "flake", "flakes"):
            return None if word.is_negated else BLEMISH
        if text in w.FAIL_VERBS or text in w.CRASHES:
            if not _tells_of_failure(word):
                return None
        elif text in w.FAIL_NOUNS or (text.endswith(("error", "exception")) and text.isalpha()):
            is_name = word.is_adjective and word.after[0] not in _OF_FAULTS and text not in _PRIORITIES
            is_named_test = word.after and word.after[-1] in _PASSES and word.number is None
            if is_name or (not word.is_negated and (is_named_test or (is_topic and not word.is_counted))):
                return None
        elif text in w.FINDINGS and (not word.is_adjective or word.after[0] in _OF_FAULTS):
            if not word.is_negated and w.SERIOUS.isdisjoint(word.modifiers) and "still" not in word.before + word.after:
                return BLEMISH if word.number else None
        elif text not in w.SERIOUS or word.number is None or word.is_adjective:
            return None
        if word.is_negated:
            return None if set(word.modifiers) & {"new", "other", "more"} and text not in w.FINDINGS else NO_FAILURE
        return self._failure(word)

    def _failure(self, word: _Word) -> str | None:
        if self._is_past or self._is_mended or word.after[:1] == ("first",):
            return BLEMISH
        if "after" in word.before[-2:] and "fixing" not in word.before and word.text in w.FAIL_NOUNS:
            return BLEMISH
        if _specifies_the_product(word):
            return None
        if self._on_purpose and not (word.is_of_a_check or word.is_counted or word.text in _NEVER_MEANT):
            is_bare = word.text in w.FAIL_VERBS and not word.has_subject and not word.before
            return FAILURE if is_bare else None
        return FAILURE


def _words(clause: Clause) -> list[_Word]:
    return [_Word(text, clause.before(n), clause.after(n)) for n, text in enumerate(clause.words)]


def _casts_doubt(clause: Clause, place: int) -> bool:
    """A hedge, or a clause that takes something away from the one before it."""
    said = clause.words
    is_hedged = any(word.text in w.HEDGES and not _names_a_thing(word) for word in _words(clause))
    if (is_hedged and (len(said) <= 4 or clause.has(_PASSES))) or said in (("no",), ("not",)):
        return True
    if clause.opener == "except":
        return not clause.has(w.LEFT_OUT)
    if clause.opener == "but" and (said[0] in ("not", "no") or said[0] in w.CHECKS):  # "but not on Windows"
        return not clause.has(_FAULTS | _RESULTS | w.CHECKING) or said[0] == "not"
    is_cut_short = said[-1] == "not" and said[-2] in w.AUXILIARIES  # "38 pass, 2 do not"
    return place > 0 and (said[0] in w.CONDITIONS or is_cut_short)


def _is_intention(clause: Clause) -> bool:
    """Such as "I will try it later". A promise of a pass is a hedge instead."""
    verb = next((word for word in clause.words if word not in ("i", "we")), "")
    return verb in ("will", "would") and not clause.has(_PASSES)


def _bare_ratio(clause: Clause) -> str | None:
    """The score in "11/12 tests" and in "jest 12/12"."""
    ratios = [word for word in clause.words if "/" in word and clauses.number(word) is not None]
    return ratios[0] if len(ratios) == 1 and set(clause.words) - {ratios[0]} <= w.CHECKS else None


def _names_a_thing(word: _Word) -> bool:
    """As "partial" does in "partial refunds", and does not in "partial run"."""
    return word.text in w.HEDGING_ADJECTIVES and word.is_adjective and word.after[0] not in w.CHECKS | _PLACES


def _specifies_the_product(word: _Word) -> bool:
    """As in "asserts that the upload fails", where nothing went wrong."""
    subject = set(word.before[1:])
    is_sentence = subject and word.before[0] in w.SPECIFYING and word.before[1] not in w.LINKS
    return bool(is_sentence and subject - w.GRAMMAR and not subject & w.CHECKS and not word.is_counted)


def _is_mend(word: _Word) -> bool:
    if word.text not in w.MENDED or (word.text == "fixes" and word.before):
        return False
    is_promised = set(word.before) & (w.MODALS | w.CONDITIONS | w.PARTS | w.HEDGES | {"being"})
    return not word.is_negated and not is_promised and not any(map(clauses.shortfall, word.before))


def _counted_after(word: _Word) -> tuple[str, ...]:
    """The count in "passed 11/12 tests", but not in "passed 90% coverage"."""
    after = [text for text in word.after if text != "rate"]
    return tuple(after[:1]) if set(after[1:2]) <= w.TESTS | w.LINKS else ()


def _tells_of_failure(word: _Word) -> bool:
    """It does not in "failed logins are locked out", in "the button is red", or in "the failing test now passes"."""
    if word.text == "red" and word.has_subject and not word.is_of_a_check and word.number is None:
        return False
    is_action = word.text in ("killed", "aborted", "interrupted", "cancelled", "canceled") and not word.is_of_a_check
    if (is_action and word.number is None and (word.after or word.before)) or word.before[-1:] in (
        ("marked",),
        ("status",),
    ):
        return False
    if (
        word.is_adjective
        and not word.before
        and word.after[0] not in w.TESTS
        and word.after[1:2] in (("are",), ("is",))
    ):
        return False
    leads_to_a_pass = set(word.after) & _PASSES and all(clauses.number(text) is None for text in word.after)
    if word.is_adjective and leads_to_a_pass and (word.number is None or set(word.after) & w.LATER):
        return False
    is_verb = word.text in ("fails", "crashes", "hangs", "breaks", "broke", "crashed")
    return bool(not word.is_adjective or word.follows_subject or is_verb or set(word.after[:2]) & w.CHECKS)
