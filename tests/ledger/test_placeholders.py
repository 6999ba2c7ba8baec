import pytest

from ledgergate.ledger import decisions, lessons
from ledgergate.ledger.placeholders import is_placeholder, says_nothing

PLACEHOLDERS = [
    "...",
    "…",
    '"..."',
    ". . .",
    "TODO",
    "tbd.",
    "<lesson>",
    "&lt;your words>",
    "[reason]",
    "NAME",
]
PLACEHOLDERS += ["Checked that ...", "I verified that <what>", "{{lesson}}", "xxx", "Your text here"]
REAL = [
    "x",
    "Retries can loop forever...",
    "Escape <br> in titles",
    "Name the constant",
    "引用すること",
    "Test the TODO list",
]


@pytest.mark.parametrize("text", [*PLACEHOLDERS, *REAL])
def test_a_placeholder_is_told_from_real_words(text):
    assert is_placeholder(text) == says_nothing(text) == (text in PLACEHOLDERS)


@pytest.mark.parametrize("text", ["None", "n/a", "nothing.", "No lesson", "-", "?"])
def test_none_is_an_answer_but_no_lesson(text):
    assert says_nothing(text) and not is_placeholder(text)


@pytest.mark.parametrize(("words", "counts"), [("...", False), ("Agreed with the team", True)])
def test_one_that_is_written_by_hand_does_not_count(words, counts):
    written = lessons.parse(lessons.new(["Completed.", None, None, words, None]))
    [waiver] = decisions.parse(decisions.add(decisions.EMPTY, "Waive", {"Reason": words, "Waives": "review-stale"}))
    assert (written.fault is None, waiver.waives == "review-stale") == (counts, counts)
