"""The index: what it says at the end, what a formatter may do to it, and two of them merged."""

import re
import textwrap

import pytest

from ledgergate import NativePlan, Task
from ledgergate.adapters import plan_index
from ledgergate.ledger import inline, lessons


def index(*done, is_closed=False, **more):
    tasks = [Task(str(number), f"Part {number}", number in done) for number in (1, 2, 3)]
    values = {"goal": "Quote a_b, [c] & d * e", "remember": [str(number) for number in done], **more}
    plan = NativePlan("Rows", acceptance=["It opens"], tasks=tasks, spine="gsd", path="a.md", **values)
    return plan_index.render(plan, "../a b.md", "build", is_closed)


@pytest.mark.parametrize(
    "formatter",
    [
        lambda text: re.sub(r"(?m)^- ", "* ", text).replace("**", "__"),
        lambda text: text.replace("\n\n", "\n").replace("&", "&amp;").replace("a_b", "a\\_b"),
        lambda text: text.replace("(../a%20b.md)", "(<../a b.md>)"),
        lambda text: "\n".join(textwrap.fill(line, 40, subsequent_indent="  ") for line in text.split("\n")),
    ],
)
def test_a_formatter_changes_no_fact(formatter):
    formatted = formatter(index(1))
    assert formatted != index(1) and plan_index.says_the_same(formatted, index(1))
    assert not any(plan_index.says_the_same(formatted, other) for other in (index(2), index(1, goal="Quote a-b")))


@pytest.mark.parametrize(
    ("words", "written"),
    [
        ("Keep snake_case, a > b & `x*y`", "Keep snake_case, a > b & `x*y`"),
        ("Match *.csv in <dir> for __init__", "Match `*.csv` in `<dir>` for `__init__`"),
        ("1. First", "`1.` First"),
        ("# of rows, with one ` mark", "`#` of rows, with one ' mark"),
    ],
)
def test_markup_is_set_as_code_and_never_escaped(words, written):
    assert inline.as_steady_text(words) == written


@pytest.mark.parametrize(
    ("done", "more", "progress", "has_next"),
    [
        ((1, 2), {}, "2 of 3 tasks done", True),
        ((1, 2), {"is_recalled": True}, "at least 2 of 3 tasks done", False),
        ((1,), {"is_recalled": True}, "1 of 3 tasks done", True),
        ((), {}, "the workflow recorded none", False),
    ],
)
def test_the_last_state_calls_no_task_open_that_may_be_done(done, more, progress, has_next):
    last = index(*done, is_closed=True, **more)
    assert f"**Progress:** {progress}" in last and ("Next task" in last) == has_next


def test_a_merge_keeps_the_side_that_changed():
    assert plan_index.merged(index(), index(), index(2)) == plan_index.merged(index(), index(2), index()) == index(2)


def test_a_merge_of_two_changes_claims_no_more_than_is_sure():
    merged = plan_index.merged(index(), index(1), index(2, 3))
    assert "at least 2 of 3 tasks done" in merged and "Next task" not in merged
    assert plan_index.remembered(merged, "a.md") == {"1", "2", "3"}


def test_lessons_whose_front_matter_a_formatter_made_a_heading():
    mangled = f"{'_' * 70}\n\n## run_count: 1 session_status: completed\n\n## Reusable lesson\n\nQuote.\n"
    assert lessons.parse(mangled).fault is None
    assert lessons.parse(mangled.replace("run_count: 1", "run_count: 2")).fault
