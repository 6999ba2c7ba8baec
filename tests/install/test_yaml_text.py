import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML

from ledgergate.install import marked, pre_commit, yaml_text
from ledgergate.repo.errors import LedgergateError

THEIRS = "# The team's.\nrepos:\n-   repo: local   # kept\n    hooks:\n    -   id: a\n\n# The end.\nci: {a: false}\n"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("", "# Why\nchecks:\n  a: x\n"),
        ("# Ours", "# Ours\n\n# Why\nchecks:\n  a: x\n"),
        ("---\n", "---\n\n# Why\nchecks:\n  a: x\n"),
        ("{}\n", "{checks: {a: x}}\n"),
        ("{trailer: no}\n", "{trailer: no, checks: {a: x}}\n"),
        ("checks: ~\ntrailer:   no\n", "checks:\n  a: x\ntrailer:   no\n"),
        ("checks:  # none\n\ntrailer:   no\n", "checks:  # none\n  a: x\n\ntrailer:   no\n"),
        ("checks: {} # none", "checks: # none\n  a: x\n"),
        ("checks: {b: y}\n", "checks: {b: y, a: x}\n"),
        ("checks:\n    b:   y", "checks:\n    b:   y\n    a: x\n"),
        ("checks:\n  b: |\n    # y\n\n# Next\nc:   {}\n", "checks:\n  b: |\n    # y\n  a: x\n\n# Next\nc:   {}\n"),
        ("checks:\n  a: |\n    old\n\n  b: y\n", "checks:\n  a: x\n\n  b: y\n"),
        ("checks:\n  a:   o  # Ours\n", "checks:\n  a:   x  # Ours\n"),
        ("checks:\n  a:\n  b: y\n", "checks:\n  a: x\n  b: y\n"),
        ("checks:\n  a: # Ours\n    old\n", "checks:\n  a: # Ours\n    x\n"),
        ("checks:\r\n  b: 'y'\r\nc: d\r\n", "checks:\r\n  b: 'y'\r\n  a: x\r\nc: d\r\n"),
        ("formatters: &f [a]\nchecks:\n  b: *f\n", "formatters: &f [a]\nchecks:\n  b: *f\n  a: x\n"),
    ],
)
def test_one_value_changes_and_the_rest_stays(old, new):
    assert yaml_text.put(old, ["checks", "a"], "x", "Why") == new


@pytest.mark.parametrize(
    ("old", "new"),
    [("l: a # one\n", "l: [a, x] # one\n"), ("l:\n- a\n", "l:\n- a\n- x\n"), ("l: [a,\n]", "l: [a, x\n]")],
)
def test_a_list_is_extended(old, new):
    assert yaml_text.put(old, ["l"], ["x"]) == new


@pytest.mark.parametrize(
    "old", ["\nl: &l [a]\nm: *l\n", "\nl: [a # one\n]\n", "\nl: {a: b}\n", "\nl: [ # none\n]\n", "\nl: | # one\n  a\n"]
)
def test_what_cannot_be_edited_safely_is_refused(old):
    with pytest.raises(LedgergateError) as refusal:
        yaml_text.put(old, ["l"], ["x"])
    assert (refusal.value.line, refusal.value.fix) == (2, "add {l: [x]}")


@settings(max_examples=50)
@given(
    st.text(min_size=1) | st.text("a1 :#'\"\\,[]{}-?.\n\t&*", min_size=1) | st.sampled_from(["no", "1.0", ".inf", "~"]),
    st.sampled_from(["", "checks: {b: y}\n", "checks:\n  a: old\n"]),
)
def test_any_text_stays_that_text(command, old):
    assert YAML(typ="safe", pure=True).load(yaml_text.put(old, ["checks", "a"], command))["checks"]["a"] == command


@pytest.mark.parametrize("config", [THEIRS, THEIRS.replace("\n", "\r\n"), "repos: []  # none yet\n", "# Empty.\n"])
def test_our_entries_go_in_once_and_come_out_again(config):
    added = pre_commit.with_entries(config)
    assert "ledgergate-push" in added and pre_commit.with_entries(added) == added
    assert pre_commit.without_entries(added) == config


def test_our_entries_stay_where_a_hook_of_the_users_is_among_them():
    config = pre_commit.with_entries("").replace(marked.END, f"      - id: mine\n{marked.END}")
    assert pre_commit.without_entries(config) == config


def test_new_entries_fit_yamllints_default_width():
    assert max(map(len, pre_commit.with_entries("").split("\n"))) <= 80
