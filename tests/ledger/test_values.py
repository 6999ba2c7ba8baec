"""The closed list of typed values."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ledgergate.ledger import session, values
from ledgergate.ledger.values import FAILED, NOT_RUN, PASSED
from samples import session as sample

VERDICTS = session.FIELDS[session.VERDICT][1]
STATES = {
    PASSED: [
        *("passed", "`Passed`", "**passed.**", "ok", "passed ✅", "31 passed", "31 passed, 0 failed, 2 skipped"),
        *(
            "passed (pytest -q)",
            "passed [run 7]",
            "passed — on staging",
            "passed - twice",
            "passed (3 passed, 0 failed)",
        ),
        *("browser passed", "desktop and passed", "browser: 4 passed", "passed (seed=1, workers=2)"),
    ],
    FAILED: [
        "failed",
        "2 failed",
        "9 passed, 1 failed",
        "9 passed, 1 error",
        "browser failed",
        "failed (not sure why)",
    ],
    NOT_RUN: ["", "pending", "skipped", "n/a", "unavailable", "not run", "n/a (not a UI change)", "browser skipped"],
    None: [
        *("3 critical holes", "green yesterday", "ok on my machine", "passed, then a segfault", "not passed", "✗"),
        *("0 passed", "0 failed", "3 skipped", "11/12 passed", "<state>", "passed/failed", "~~passed~~"),
        *("passed (except on Windows)", "passed — 2 skipped", "passed (timed out once)", "passed (exit 1)", "passed?"),
        *("passed (unit), 3 holes (scan)", "9 passed (1 didn't run)", "passed [with errors]"),
    ],
}


@pytest.mark.parametrize(("state", "result"), [(state, result) for result in STATES for state in STATES[result]])
def test_a_state(state, result):
    for typed in (state, state.upper()):
        gates = session.parse(sample(Verification=f"tests={typed}; UI=n/a")).gates
        assert [(gate.name, values.result(gate.state)) for gate in gates] == [("tests", result), ("ui", NOT_RUN)]


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("2 failed; UI=n/a", [("tests", FAILED), ("ui", NOT_RUN)]),
        ("tests=passed, lint: clean", [("tests", PASSED), ("lint", PASSED)]),
        ("tests=passed; 3 critical holes", [("tests", None)]),
        ("tests=passed\n  - 2 failed on Windows", [("tests", PASSED), ("tests", None)]),
        ("\n  - [x] tests: passed\n  - [ ] security: passed", [("tests", PASSED), ("security", None)]),
    ],
)
def test_the_gates_of_a_field(value, expected):
    gates = session.parse(sample(Verification=value)).gates
    assert [(gate.name, values.result(gate.state)) for gate in gates] == expected


@pytest.mark.parametrize("label", [session.STATUS, session.VERDICT, session.LESSONS])
@pytest.mark.parametrize("spell", [str.lower, str.upper, str.title])
def test_each_option_of_a_field_in_any_case(label, spell):
    options = session.FIELDS[label][1]
    assert tuple(session.parse(f"- {label}: {spell(option)}\n").choice(label) for option in options) == options


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        *((value, "ship") for value in ("ship — no blockers", "ship (2 nits fixed)", "✅ Ship", "ship [by Ann]")),
        *(
            (value, None)
            for value in ("ship, with nits", "ship; 2 blockers", "ship it", "block | ship", "blocker-free")
        ),
        *((f"block{note}", "block") for note in (" (pending a fix)", " until the P1 is fixed", ", or not", "?")),
        ("pending (not asked yet)", "pending"),
    ],
)
def test_a_verdict(value, expected):
    assert values.read(value, VERDICTS) == expected


@given(st.text("abc 12", max_size=9), st.sampled_from(values.TAKING_BACK), st.sampled_from(["({})", "[{}]", "— {}"]))
def test_no_other_words_undo_one_that_takes_a_result_back(other, word, form):
    note = form.format(f"{other} {word} {other}")
    assert values.read(f"ship {note}", VERDICTS) is None and values.result(f"passed {note}") is None


def test_a_value_that_is_not_read_is_still_shown():
    fields = session.parse(sample(Status="completed, all merged", Review_verdict="ship; two nits"))
    assert (fields.status, fields.choice(session.VERDICT)) == (None, None)
    assert (fields.shown(session.STATUS), fields.shown(session.VERDICT)) == ("completed", "ship")
