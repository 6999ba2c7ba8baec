import pytest
from hypothesis import given
from hypothesis import strategies as st

from ledgergate.ledger import session, session_edit
from ledgergate.ledger.session import LESSONS, STATUS, VERDICT
from ledgergate.repo.errors import LedgergateError
from samples import session as sample

TABLE = "# S\n\n| Field | Value |\n|---|---|\n| Status | active |\n"
FORMS = {
    "rows": TABLE + "| **Review verdict** | `block` |\n| Verification | tests=pending; UI=n/a |\n",
    "rows with notes": "Field | Value | Note\n---|---|---\nStatus | active | a\nReview verdict | block | b\n"
    "Verification | tests=pending; UI=n/a | c\n",
    "rows without a header": "| Status | active |\n|-|-|\n| Review verdict | block |\n"
    "| Verification | tests=pending; UI=n/a |\n",
    "columns": "# S\n\n| Verification | Status | Review verdict |\n|:-|-|-|\n|tests=pending; UI=n/a|active|block|\n",
    "front matter": "---\ntitle: feat: x\nstatus: active # mine\nreview_verdict: 'block'\n"
    "verification: tests=pending; UI=n/a\n---\n# S\n",
    "nested front matter": '---\nstatus: "active"\nreview-verdict: block\nverification:\n  tests: pending\n'
    "  UI: n/a\n---\n",
    "headings": "# S\n\n## Status\n\nactive\n\n## Review verdict\n**block**\n\n## Verification\n\n- tests: pending\n"
    "- UI: n/a\n",
    "headings with values": "# S\n\n## Status: active\n\n## Review verdict: block\n\n## Verification\n\n"
    "| Gate | State |\n|---|---|\n| tests | pending |\n| UI | n/a |\n",
    "ticks": "# S\n\n- ✅ Status: active\n- [x] Review verdict: block\n- [X] Verification: tests=pending; UI=n/a\n",
    "empty boxes": "- [ ] Status: active\n- ❌ Review verdict: block\n- [ ] Verification: tests=pending; UI=n/a\n",
}
every_form = pytest.mark.parametrize("text", FORMS.values(), ids=FORMS)
EDITABLE = {name: text for name, text in FORMS.items() if name not in ("nested front matter", "empty boxes")}
every_editable_form = pytest.mark.parametrize("text", EDITABLE.values(), ids=EDITABLE)


def states(text):
    return {gate.name: gate.state for gate in session.parse(text.replace("\r", "")).gates}


@every_form
def test_a_form_is_read_with_its_lines(text):
    read, lines = session.parse(text), ["", *text.split("\n")]
    assert (read.status, read.choice(VERDICT), states(text)) == ("active", "block", {"tests": "pending", "ui": "n/a"})
    assert "active" in lines[read.line(STATUS)] and "block" in lines[read.line(VERDICT)]
    assert all(gate.state in lines[gate.line] or lines[gate.line] == "verification:" for gate in read.gates)


@every_editable_form
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_an_edit_changes_only_the_value(text, ending):
    text = text.replace("\n", ending)
    assert session_edit.set_field(text, STATUS, "closed") == text.replace("active", "closed")
    assert session_edit.set_gate(text, "tests", "failed") == text.replace("pending", "failed")


@every_editable_form
def test_a_session_is_completed_in_place(text):
    for label, value in (
        ("Stage D model", "x/beta-1"),
        (VERDICT, "ship"),
        (LESSONS, "complete"),
        (STATUS, "completed"),
    ):
        text = session_edit.set_field(text, label, value)
    text = session_edit.set_gate(session_edit.set_gate(text, "tests", "passed"), "lint", "passed")
    read = session.parse(session_edit.add_evidence(text, "Opened it"))
    assert (read.status, read.choice(VERDICT), read.choice(LESSONS)) == ("completed", "ship", "complete")
    assert read.value("Stage D model") == "x/beta-1" and len(read.evidence) == 1
    assert states(text) == {"tests": "passed", "ui": "n/a", "lint": "passed"}


@every_form
@pytest.mark.parametrize("value", ["block (a | b)", "block: it's #1", 'block "x" \\ y'])
def test_a_value_stays_text(text, value):
    read = session.parse(session_edit.set_field(text, VERDICT, value))
    assert read.value(VERDICT).strip("`*") == value and read.status == "active" and len(read.gates) == 2


@pytest.mark.parametrize("mark", ["[ ]", "❌", "☐"])
def test_an_empty_box_is_no_pass(mark):
    fields = ("Status: completed", "Review verdict: ship", "Lessons: complete", "Verification: tests=passed")
    read = session.parse("".join(f"- {mark} {field}\n" for field in fields))
    assert not (read.status or read.claims_completion or read.choice(VERDICT) or read.choice(LESSONS))
    assert read.gates[0].is_unclear


@pytest.mark.parametrize(
    "notes",
    [
        "## Status\n\nBlocked: the vendor has not answered.",
        "## Status\n\nThe export is half done.\n\n## Lessons\n\n- Quote every field\n- Stream the rows",
        "## Verification\n\n- Reproduced the failure\n- tests: 2 failed at that time",
        "## Review verdict\n\nThe reviewer liked it.",
        "## Commit\n\nabc1234\n\n## Runtime\n\nAbout two seconds.",
        "## To do\n\n- [ ] Review verdict: ship\n- [ ] Status: completed\n- [x] Commit: push it",
        "| Task | Status |\n|---|---|\n| Rows | completed |",
        "| Commit | Status |\n|---|---|\n| abc | completed |\n| def | active |",
        "| Status | Count |\n|---|---|\n| paid | 3 |",
        "| Status | not a table |",
    ],
)
def test_notes_beside_field_lines_are_no_fields(notes):
    assert session.parse(f"{sample()}\n## Notes\n\n{notes}\n").found == session.parse(sample()).found


def test_notes_do_not_become_a_missing_field():
    notes = "## Verification\n\n- Ran it by hand\n\n## Lessons\n\n- Quote every field\n"
    assert list(session.parse(f"- Status: active\n\n{notes}").found) == [STATUS]


@pytest.mark.parametrize("text", [FORMS["rows"], FORMS["front matter"], FORMS["headings"], FORMS["ticks"]])
def test_a_block_in_another_form_still_counts(text):
    assert session.parse(f"{text}\n## Later\n\n- Review verdict: ship\n").choices(VERDICT) == {"ship", "block"}


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (TABLE + "| Review verdict | ship | block |\n", 5, "same number of cells"),
        ("# S\n\n| Status | active |\n| Review verdict | block |\n", 3, "needs a header"),
        ("| Status | Review verdict |\n|-|-|\n| active | ship |\n| active | block |\n", 1, "2 rows"),
        ("---\nstatus: active\nverification:\n  tests: a: b\n---\n", 3, "not valid YAML"),
    ],
)
def test_what_cannot_be_read_says_why(text, line, cause):
    with pytest.raises(LedgergateError, match=cause) as raised:
        session.parse(text)
    assert raised.value.line == line


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("---\nstatus: active\nverification: {tests: pending}\n---\n", 3),
        ("---\nstatus: active\nverification:\n  tests: pending  # mine\n---\n", 3),
        ("---\nstatus: active\nverification: tests: pending\n---\n", 3),
        ("- Status: active\n- [ ] Verification: tests=pending; security=passed\n", 2),
    ],
)
def test_what_cannot_be_edited_says_why(text, line):
    with pytest.raises(LedgergateError, match="can't be changed safely") as raised:
        session_edit.set_gate(text, "tests", "passed")
    assert raised.value.line == line


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("2 failed; UI=n/a", "tests=passed; UI=n/a"),
        ("failed", "tests=passed"),
        ("tests=Failed: 1, Passed: 3; UI=n/a", "tests=passed; UI=n/a"),
        ("tests=2\xa0failed; UI=n/a", "tests=passed; UI=n/a"),
        ("tests=; UI=n/a", "tests=passed; UI=n/a"),
    ],
)
def test_a_typed_state_is_replaced_whole(old, new):
    assert session_edit.set_gate(sample(Verification=old), "tests", "passed") == sample(Verification=new)


def test_a_note_in_the_next_cell_takes_a_ship_back():
    table = "| Field | Value | Note |\n|-|-|-|\n| Review verdict | {} | not reviewed |\n"
    assert session.parse(table.format("ship")).choices(VERDICT) == {None}
    with pytest.raises(LedgergateError, match="can't be changed safely"):
        session_edit.set_field(table.format("pending"), VERDICT, "ship")


def test_a_claim_is_not_written_behind_an_empty_box():
    with pytest.raises(LedgergateError, match="can't be changed safely"):
        session_edit.set_field(FORMS["empty boxes"], VERDICT, "ship")


def test_a_new_field_does_not_part_the_gates_from_their_label():
    listed = "- Status: active\n- Verification:\n  - tests: failed\n"
    assert session_edit.set_field(listed, VERDICT, "ship") == f"{listed}- Review verdict: ship\n"


PIECES = ["\n", "\n\n", "---\n", "|", "| Status ", "| Review verdict ", "|-|-|\n", "## Status\n", "## Verification\n"]
PIECES += [
    "status: ",
    "verification:",
    "  ",
    "- ",
    "[ ] ",
    "✅ ",
    "active",
    "completed",
    "tests=",
    "ship",
    "'",
    "{",
    "\\",
]


@given(st.sampled_from(["", *FORMS.values()]), st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_any_mixture_is_edited_or_refused_with_a_line(start, rest):
    text = start + rest
    try:
        assert session.parse(session_edit.set_field(text, STATUS, "ready")).status == "ready"
        assert any(gate.failed for gate in session.parse(session_edit.set_gate(text, "tests", "failed")).gates)
    except LedgergateError as error:
        assert error.line >= 1


def test_a_path_that_was_wrapped_below_its_label_is_read_and_edited_there():
    wrapped = "- Status: active\n- Authoritative plan:\n  docs/a.md\n- Stage A model:\n- Lessons: pending\n"
    assert session.parse(wrapped).plan == "docs/a.md" and session.parse(wrapped).value("Stage A model") == ""
    assert session_edit.set_field(wrapped, session.PLAN, "docs/b.md") == wrapped.replace("a.md", "b.md")
