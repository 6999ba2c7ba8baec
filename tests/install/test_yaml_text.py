import pytest
from hypothesis import given
from hypothesis import strategies as st
from ruamel.yaml import YAML

from ledgergate.install import entries, yaml_text


def with_a(command):
    def new(old):
        checks = old or {}
        checks["a"] = yaml_text.quoted(command)
        return checks

    return new


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("# Ours", "# Ours\n\n# Why\nchecks:\n  a: x\n"),
        ("---\n", "---\n\n# Why\nchecks:\n  a: x\n"),
        ("{}\n", "checks:\n  a: x\n"),
        ("{trailer: no}\n", "{trailer: no, checks: {a: x}}\n"),
        ("checks: ~\ntrailer:   no\n", "checks:\n  a: x\ntrailer:   no\n"),
        ("checks: {b: y}\n", "checks: {b: y, a: x}\n"),
        ("checks:\n  b: |\n    y\n\n# Next\nrules:   {}\n", "checks:\n  b: |\n    y\n  a: x\n\n# Next\nrules:   {}\n"),
        ("checks:\n  a: o # Ours\n", "checks:\n  a: x # Ours\n"),
        ("checks:\r\n  a: old\r\n  b: 'y'\r\n", "checks:\r\n  a: x\r\n  b: 'y'\r\n"),
        ("formatters: &f [a]\nchecks:\n  b: *f\n", "formatters: &f [a]\nchecks:\n  b: *f\n  a: x\n"),
    ],
)
def test_one_key_changes_and_the_rest_stays(old, new):
    assert yaml_text.change(old, "checks", with_a("x"), "Why") == new


@given(
    st.text(min_size=1) | st.text("a1 :#'\"\\,[]{}-?.\n\t&*", min_size=1) | st.sampled_from(["no", "1.0", ".inf", "~"]),
    st.sampled_from(["", "checks: {b: y}\n"]),
)
def test_any_text_stays_that_text(command, old):
    new = yaml_text.change(old, "checks", with_a(command), command)
    assert YAML(typ="safe", pure=True).load(new)["checks"]["a"] == command


def test_new_entries_fit_yamllints_default_width():
    assert max(map(len, entries.added("").split("\n"))) <= 80
