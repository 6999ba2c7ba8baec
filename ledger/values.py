"""The closed list of values that may be typed into Status, Review verdict, Lessons and Verification.

A value is a form from the list, perhaps with a note in brackets or after a dash. Anything else is unknown, and refuses.
"""

import re
from collections.abc import Collection

from . import fields

PASSED, FAILED, NOT_RUN = "passed", "failed", "not run"
STATES = {
    PASSED: ("passed", "pass", "passing", "ok", "green", "clean"),
    FAILED: ("failed", "fail", "failing"),
    NOT_RUN: ("pending", "skipped", "not run", "n/a", "none", "unavailable", "available", "off", "on", "used"),
}
# The values that let work through. Only these can be taken back by their note.
CLAIMS = ("completed", "ship", "complete", *STATES[PASSED])
# Each stands for its endings too, as in `fails` and `failure`.
TAKING_BACK = (
    *("not", "never", "cannot", "if", "unless", "once", "until", "when", "assuming", "provided", "subject to"),
    *("except", "but", "partial", "remain", "pending", "awaiting", "yet", "todo", "need", "will", "should", "maybe"),
    *("fail", "error", "crash", "segfault", "broken", "flaky", "blocked", "timed out", "timeout"),
    *("skip", "unavailable", "untested", "unverified", "unreviewed"),
)
STATE_FORMS = "passed, failed, pending, skipped, unavailable, n/a, or counts such as `31 passed, 0 failed`"

_RESULT_OF = {state: result for result, states in STATES.items() for state in states}
_COUNT = r"\d{1,9} (?:passed|failed|skipped|errors?|warnings?)"
_COUNTS = rf"{_COUNT}(?:, ?{_COUNT})*"
_SURFACE = r"(?:browser|desktop|n/a)(?: and |[,:/] ?| - | ?[—–] ?| )"  # as in `UI=browser passed`
_BRACKETS = r"\((?:[^()]|\([^()]*\))*\)|\[[^\[\]]*\](?:\([^()]*\))?"
_NOTE = rf"(?: ?(?:{_BRACKETS}))*(?:(?: ?[—–]| --? ).*)?"
_ENDING = r"(?:s|es|p?ed|p?ing|ures?|ly)?"
_TAKES_BACK = rf"\b(?:{'|'.join(TAKING_BACK)}){_ENDING}\b|n['’]t\b|\b0 passed|\bexit(?:ed)? [1-9]|[?❌✗✘]"


def _plain(text: str) -> str:
    """Return a value in lower case, without emphasis, ticks or a full stop."""
    words = " ".join(fields.bare(text).lower().split())
    return words.removeprefix("[x] ").strip(f" \ufe0f{fields.TICKS}").rstrip(".!")


def _result_of_counts(counts: str) -> str | None:
    kinds = {kind for number, kind in re.findall(r"(\d+) (\w+)", counts) if int(number)}
    if kinds & {"failed", "error", "errors"}:
        return FAILED
    return PASSED if "passed" in kinds else None


def taking_back(text: str) -> str | None:
    """Return the first word in a note or in evidence that takes a result back. Counts that make a pass have none."""
    words = re.sub(_COUNTS, lambda found: "" if _result_of_counts(found[0]) == PASSED else found[0], _plain(text))
    found = re.search(_TAKES_BACK, words)
    return found[0] if found else None


def _is_note(rest: str, of_claim: bool) -> bool:
    return not rest or bool(re.fullmatch(_NOTE, rest) and not (of_claim and taking_back(rest)))


def read(text: str, options: Collection[str]) -> str | None:
    """Return the option that a value is, or None if the value is unknown or ambiguous."""
    words = _plain(text)
    if words in options:
        return words
    if "block" in options and re.match(r"block(?![\w-]| ?[|/])", fields.split_mark(words)[1]):
        return "block"  # Nothing that follows takes a block back.
    starting = (option for option in options if words.startswith(option))
    return next((option for option in starting if _is_note(words[len(option) :], option in CLAIMS)), None)


def named(text: str, options: Collection[str]) -> str | None:
    """Return the option that a value begins with, whatever remark follows. It is for showing, and makes no pass."""
    lead = re.split(r"[(\[—–,;:]|\. | --? | # ", _plain(text))[0].strip()
    return read(text, options) or (lead if lead in options else None)


def result(state: str) -> str | None:
    """Return PASSED, FAILED or NOT_RUN for a gate's state, or None if the state is unknown or ambiguous."""
    words = _plain(state)
    if words in ("", "browser", "desktop") or words in _RESULT_OF:
        return _RESULT_OF.get(words, NOT_RUN)
    return _result(re.sub(f"^{_SURFACE}", "", words)) or _result(words)


def _result(words: str) -> str | None:
    if counts := re.match(_COUNTS, words):
        found = _result_of_counts(counts[0])
        return found if _is_note(words[counts.end() :], found == PASSED) else None
    return _RESULT_OF.get(read(words, _RESULT_OF) or "")


def doubt(text: str) -> str:
    """Return a hint for a value that was not read: how to write a note, and the word that takes it back."""
    word = taking_back(text)
    cause = f"; `{word}` in a note takes the result back" if word else ""
    return f"a note goes in brackets or after a dash{cause}"
