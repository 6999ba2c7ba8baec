"""`decisions.md`, `lessons.md` and the block in `plan.md`."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ledgergate.ledger import decisions, lessons, plan_file, session
from samples import LESSONS

MARKS = [
    "\n",
    "## D-007 — x",
    "- Status: superseded",
    "```",
    "<!--",
    "-->",
    "---",
    "run_count: 2",
    "# ",
    "`",
    "Waives: ",
]
WORDS = st.lists(st.sampled_from(MARKS) | st.text(max_size=5), max_size=8).map(lambda parts: "x" + "".join(parts))


@given(WORDS)
def test_any_words_make_one_valid_decision(words):
    text = decisions.EMPTY
    for _ in range(2):
        text = decisions.add(text, words, {"Reason": words, "Consequence": words, "Source": "user"})
    read = decisions.parse(text)
    assert [(d.id, d.status, d.waives) for d in read] == [("D-001", "confirmed", None), ("D-002", "confirmed", None)]
    assert not list(decisions.faults(read))


def test_faults_have_their_lines():
    text = "## D-001 — A\n\n- Status: maybe\n- Reason: r\n- Consequence: c\n- Source: user\n\n## D-1: B\n"
    assert [line for line, _ in decisions.faults(decisions.parse(text))] == [3, 8, 8]


@given(WORDS)
def test_any_words_make_lessons_of_five_sections(words):
    read = lessons.parse(lessons.new([words] * 5))
    assert read.fault is None and list(read.sections) == [title.lower() for title in lessons.SECTIONS]


@pytest.mark.parametrize(
    ("text", "is_written"),
    [
        (LESSONS, True),
        (LESSONS.replace("run_count: 1", 'Run_Count: "1"  # once'), True),
        (LESSONS.replace("run_count: 1", "run_count: 10"), False),
        (LESSONS.replace("run_count: 1", "# run_count: 1"), False),
        (LESSONS.replace("run_count: 1", "run_count: 1\nrun_count: 2"), False),
        (LESSONS.replace("Quote every field.", "TBD"), False),
        ("run_count: 1\n\nText.\n", False),
    ],
)
def test_written_lessons(text, is_written):
    assert (lessons.parse(text).fault is None) == is_written


def test_a_draft_keeps_its_text():
    finished = lessons.finish("---\nrun_count: 0\n---\nMy draft.\n", [None, None, None, "New.", None])
    assert lessons.parse(finished).fault is None and finished.endswith("My draft.\n")


@given(WORDS)
def test_splicing_keeps_the_users_text_and_settles(own):
    once = plan_file.splice(own, "old\n")
    assert own in once and plan_file.block(once).strip() == "old"
    assert plan_file.splice(plan_file.splice(once, "new\n"), "old\n") == once


def test_later_lessons_are_those_so_labelled_and_those_typed_under_their_heading():
    stamp = "- 2026-03-02 10:00 UTC — "
    text = (
        f"## Reviews\n\n{stamp}Reusable lesson: Moved by\n  a merge\n{stamp}ship: Reusable lesson: no\n\n"
        f"## Later lessons\n\n{stamp}ship, 2 files pinned\n{stamp}What worked: Luck\n- Typed by hand\n- None\n"
    )
    assert session.parse(text).later_lessons == ("Moved by a merge", "Typed by hand")
