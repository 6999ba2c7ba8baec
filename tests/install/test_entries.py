import json

import pytest

from ledgergate.install import entries, marked
from sandbox import PROJECT

RELEASED = (PROJECT / "tests/released/0124429/main/dot-pre-commit-config.yaml.txt").read_text()
SYNC = "entry: git ledgergate hook sync"
LAYOUTS = {
    "as released": RELEASED,
    "CRLF": RELEASED.replace("\n", "\r\n"),
    "no last newline": RELEASED.rstrip(),
    "quoted, with a comment": RELEASED.replace(SYNC, '"entry": "git ledgergate hook sync"  # Ours.'),
    "folded": RELEASED.replace(SYNC, "entry: >-\n          git ledgergate\n          hook sync"),
    "wrapped": RELEASED.replace(SYNC, "entry:\n          git ledgergate\n          hook sync"),
    "JSON": json.dumps(marked.document(RELEASED)),
    "with the user's keys": RELEASED.replace(SYNC, f"{SYNC}\n        verbose: false\n        alias: índex"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_released_entries_are_renewed_and_nothing_else_changes(layout):
    old = LAYOUTS[layout]
    new, expected = entries.brought_up_to_date(old), marked.document(old)
    for hook in entries.hooks_in(expected)[1:]:
        hook["entry"] = entries.command(hook["stages"][0])
    entries.hooks_in(expected)[1].setdefault("verbose", True)
    assert json.loads(json.dumps(marked.document(new))) == json.loads(json.dumps(expected))
    assert new.count("# ") == old.count("# ") and ("\r" not in old or new.count("\r\n") == new.count("\n"))
    assert entries.brought_up_to_date(new) == new


def test_an_entry_that_the_user_rewrote_stays():
    own = "entry: uv run ledgergate hook sync"
    assert own in entries.brought_up_to_date(RELEASED.replace(SYNC, own))


def test_new_entries_fit_yamllints_default_width():
    assert max(map(len, entries.added("", ["pre-commit", "commit-msg", "pre-push"]).split("\n"))) <= 80


@pytest.mark.parametrize(
    ("source", "alone"),
    [
        ("{repo: local, hooks: [{id: a}]}", ["commit-msg"]),
        ("{repo: local, hooks: [{id: a, stages: [commit]}]}", ["commit-msg"]),
        ("{repo: elsewhere, hooks: [{id: a, stages: [manual]}]}", ["pre-commit", "commit-msg"]),
        ("{repo: elsewhere, hooks: [{id: a}]}", []),  # Its own manifest may name any stage.
        ("{repo: local, hooks: [{id: ledgergate-commit, entry: mine, stages: [commit-msg]}]}", ["pre-commit"]),
    ],
)
def test_our_entry_is_alone_only_where_the_config_shows_it(source, alone):
    stages = ["pre-commit", "commit-msg"]
    config = marked.document(entries.added("", stages) + f"  - {source}\n")
    assert [stage for stage in stages if entries.has_only_ours(config, stage)] == alone
