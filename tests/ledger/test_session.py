import re

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from ledgergate.ledger import session, session_edit
from ledgergate.repo import text
from ledgergate.repo.errors import LedgergateError
from samples import session as sample


def verdict(lines):
    return session.parse(f"# Session\n\n- Status: active\n{lines}\n").choice(session.VERDICT)


@pytest.mark.parametrize(
    "line",
    [
        "- Review verdict: ship",
        "* review VERDICT: SHIP",
        "+ **Review verdict:** ship",
        "- **Review verdict**: `ship`",
        "- Review verdict: ship (2 nits fixed)",
        "- Review verdict: ship — see review",
        "- Review verdict:ship.",
        "- Review verdict: ship <!-- by the second model -->",
        "\nReview verdict: ship",
        "\x1b[32m- Review verdict: ship\x1b[0m",
        "- Review verdict: ship\n- Review verdict: Ship",
        "- Review verdict: ship\n\n```\n- Review verdict: block\n```",
    ],
)
def test_these_are_ship(line):
    assert verdict(line) == "ship"


@pytest.mark.parametrize(
    "line",
    [
        *(
            f"- Review verdict: {value}"
            for value in (
                *("do not ship", "ship?", "shipping blocked", "pending | ship | block", "ship | block", "no-ship"),
                *("~~ship~~", "ship if the tests pass", "ship (pending)", "ship — not yet", "ship/block", "<ship>", ""),
            )
        ),
        "```\n- Review verdict: ship\n```",
        "~~~\n- Review verdict: ship",
        "<!--\n- Review verdict: ship\n-->",
        "- Note <!--\n\n- Review verdict: ship\n\n-->",
        "\n> - Review verdict: ship",
        "- Review verdict: ship\n- Review verdict: block",
        "- Review verdict: ship\n\n## Evidence\n\n- Review verdict: pending",
        "- Previous review verdict: ship",
    ],
)
def test_these_are_not(line):
    assert verdict(line) != "ship"


WORDS = ["ship", "ping", "do", "not", "block", "pending", "?", "|", "/", "if", " ", " ", "un", "-", "~~", "no"]


@given(st.lists(st.sampled_from(WORDS), max_size=6).map("".join) | st.text(max_size=12))
def test_no_other_spelling_reads_as_ship(value):
    if verdict(f"- Review verdict: {value}") == "ship":
        assert re.fullmatch(
            r"(?is)[\s*_`\"'“‘✅✓✔☑]*ship[*_`\"'”’]*(?:[.!]?[\s✅✓✔]*|\s*[(—–,;:.\r\n].*|\s+[-#]+\s.*)", value
        )


PIECES = ["\n", "\r\n", "- ", "  ", "# ", "## Evidence", "```", "<!--", "-->", "---", "|", "> ", "**", "`", ":", "="]
PIECES += ["Status: ", "Verification: ", "Review verdict: ", "Authoritative plan: ", "[", "]", "(", ")", "1. ", "\t"]
MARKDOWN = st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=40).map("".join)


@example("- Status: active".encode("utf-16")[:-1])
@given(MARKDOWN.map(str.encode) | st.binary(max_size=80))
def test_any_input_is_read_or_refused_with_a_line(data):
    try:
        read = session.parse(text.decode(data))
    except LedgergateError as error:
        assert error.line >= 1
    else:
        assert read.status in (None, *session.FIELDS[session.STATUS][1])
        assert read.plan != "" and read.spine != "" and not any(gate.failed and gate.passed for gate in read.gates)
        assert all(all(entry.links) and (entry.text or not entry.shows_acceptance) for entry in read.evidence)


@given(
    label=st.sampled_from(list(session.FIELDS)),
    form=st.sampled_from(["- {}: {}", "* **{}:** {}", "+ **{}**: `{}`", "- {}:   {}  ", "- {}: {} <!-- mine -->"]),
    order=st.permutations(list(session.FIELDS)),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_an_edit_changes_one_line(label, form, order, ending, encoding):
    lines = ["# Café", "", *(form.format(name, session.FIELDS[name][0]) for name in order)]
    edited = text.edit(ending.join(lines).encode(encoding), lambda old: session_edit.set_field(old, label, "new"))
    lines[order.index(label) + 2] = form.format(label, "new")
    assert edited == ending.join(lines).encode(encoding)


def test_a_missing_field_is_added_among_the_others():
    edited = session_edit.set_field(sample(), "CodeGraph", "ready")
    assert edited == sample().replace("- Lessons: pending\n", "- Lessons: pending\n- CodeGraph: ready\n")


@pytest.mark.parametrize(
    ("value", "failed"),
    [
        ("tests=passed; DAP=n/a; UI=browser passed; security=n/a", []),
        ("tests=12 passed, 0 failed", []),
        ("tests=passed (failed before the fix)", []),
        ("tests=skipped; UI=unavailable", []),
        ("tests=FAILED; security=passed", ["tests"]),
        ("tests=9 passed, 1 failed", ["tests"]),
        ("`tests=passed`; `UI=browser failed`", ["ui"]),
        ("\n  - tests: passed\n  - security: failing", ["security"]),
    ],
)
def test_failed_gates(value, failed):
    assert [gate.name for gate in session.parse(sample(Verification=value)).gates if gate.failed] == failed


@pytest.mark.parametrize(
    "value", ["docs/a b.md", "`docs/a b.md`", "[plan](<docs/a b.md>)", "./docs\\a b.md (approved)"]
)
def test_the_plans_path(value):
    assert session.parse(sample(Authoritative_plan=value)).plan == "docs/a b.md"
