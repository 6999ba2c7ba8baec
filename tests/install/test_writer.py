import pytest
from hypothesis import given
from hypothesis import strategies as st
from ruamel.yaml import YAML

from ledgergate.install.project import writer
from ledgergate.repo.errors import LedgergateError


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("# Ours", "# Ours\n\n# Why\nchecks:\n  a: x\n"),
        ("---\n", "---\n\n# Why\nchecks:\n  a: x\n"),
        ("{}\n", "checks:\n  a: x\n"),
        ("{trailer: no}\n", "{trailer: no, checks: {a: x}}\n"),
        ("  trailer: no\n...\n", "  trailer: no\n\n  # Why\n  checks:\n    a: x\n...\n"),
        ("checks: # none\r\ntrailer: no", "checks: # none\r\n  a: x\r\ntrailer: no"),
        ("checks: ~\n", "checks: {a: x}\n"),
        ("checks: {}\n", "checks: {a: x}\n"),
        ("checks: {b: y,}\n", "checks: {b: y, a: x,}\n"),
        (
            "checks:\n    b: |\n      y\n\n# Next\ntrailer: no\n",
            "checks:\n    b: |\n      y\n    a: x\n\n# Next\ntrailer: no\n",
        ),
        ("checks:\n  a: 'old' # Ours\n", "checks:\n  a: x # Ours\n"),
        ("checks:\r\n  a: |\r\n    old\r\n  b: y\r\n", "checks:\r\n  a: x\r\n  b: y\r\n"),
    ],
)
def test_a_value_is_put_and_the_rest_stays(old, new):
    assert writer.put(old, ("checks", "a"), "x", "Why") == new


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("reviewers: []\n", "reviewers: [{command: x}]\n"),
        ("reviewers: [pi] # Ours\n", "reviewers: [pi, {command: x}] # Ours\n"),
        ("reviewers: pi\n", "reviewers: [pi, {command: x}]\n"),
        ("reviewers:\n- use: pi\n  model: m # Ours", "reviewers:\n- use: pi\n  model: m # Ours\n- command: x\n"),
        ("reviewers:\n  use: pi\n", "reviewers:\n-\n  use: pi\n- command: x\n"),
    ],
)
def test_an_item_is_appended_and_the_rest_stays(old, new):
    assert writer.append(old, "reviewers", {"command": "x"}) == new


def test_an_edit_that_an_anchor_would_spread_is_refused():
    with pytest.raises(LedgergateError, match="can't be set"):
        writer.put("checks:\n  a: &same old\n  b: *same\n", ("checks", "b"), "x")


@given(
    st.text(min_size=1) | st.text("a1 :#'\"\\,[]{}-?.\n\t&*", min_size=1) | st.sampled_from(["no", "1.0", ".inf", "~"]),
    st.sampled_from(["", "checks: {b: y}\n"]),
)
def test_any_text_stays_that_text(command, old):
    assert (
        YAML(typ="safe", pure=True).load(writer.put(old, ("checks", "a"), command, command))["checks"]["a"] == command
    )
