"""The judge on facts in memory. Each row gives what refuses the last commit, a push, and a protected push."""

import os
import subprocess

import pytest

from ledgergate.judge import owners
from ledgergate.judge.likeness import Comparisons, Likeness
from ledgergate.judge.verdict import judge
from ledgergate.repo.declared import Check
from ledgergate.repo.exempt import Exempt
from ledgergate.rules.occasions import PROTECTED_PUSH
from story import APP, FOLDER, Story

PASSES = ("", "", "")
OPEN = "review-pending lessons-pending"
STILL_OPEN = f"{OPEN} session-open"
STALE, NO_SESSION = "review-stale", "session-required"
BOT = Exempt(authors=("bot",))


def everywhere(rules):
    return rules, rules, rules


def once_protected(rules):
    return "", "", rules


def at_a_push(rules):
    return "", rules, rules


def table(rows):
    return pytest.mark.parametrize(("story", "expected"), rows.values(), ids=rows.keys())


def shipped(**config):
    """One session, reviewed and committed."""
    return Story(**config).change(3, "one").review("a").commit("One", "a")


def stack():
    return shipped().change(20, "two").review("b", since="c1").commit("Two", "b")


def saved(**config):
    """An open session, with a checkpoint."""
    return Story(**config).open("a").write("one.py").commit("wip: one", "a")


def checked(*paths):
    return Story(checks={"tests": Check("pytest", paths)}).change(3, "one")


@table(
    {
        "work that is taken back": (saved().delete("one.py").commit("Undo", "a"), PASSES),
        "a file that the base has gained meanwhile": (
            (story := Story().open("a").write("one.py").commit("One", "a")).knowing(
                in_base_since={("one.py", story.entry("new\n"))}
            ),
            PASSES,
        ),
        "a commit from before ledgergate": (
            Story().open("a").write("one.py").commit().write("x").commit().knowing(before_adoption={"c1"}),
            PASSES,
        ),
        "work that the remote has already": (
            Story().open("a").write("one.py").commit("One", "a").knowing(pushed={"c1"}),
            (OPEN, "", STILL_OPEN),
        ),
    }
)
def test_the_base_is_not_judged_again(story, expected):
    assert story.refusals() == expected


@table(
    {
        "nobody's": (Story().write("x").commit(), [()]),
        "its trailer's": (Story().write("x").commit("X", "a"), [("a",)]),
        "the trailer before the ledger": (Story().open("b").commit("X", "a"), [("a",)]),
        "the ledger that it changes": (Story().open("a").write("x").commit(), [("a",)]),
        "its parent's": (saved().write("x").commit().write("y").commit(), [("a",)] * 3),
        "whoever wrote it": (saved().write("x").commit(author="bot"), [("a",)] * 2),
        "none ends the chain": (saved().write("x").commit("X", "none").write("y").commit(), [("a",), (), ()]),
        "a revert of the base has none, and the chain goes on": (
            saved().write("x").commit().write("y").commit().knowing(reverts={"c2"}),
            [("a",), (), ("a",)],
        ),
        "a squash has several": (stack().squash("a", "b"), [("b", "a")]),
        "a merge has those of any parent": (
            saved().switch("base").write("x").commit().write("y").commit("Merge", merging="c1"),
            [("a",), (), ("a",)],
        ),
        "one that was taken in": (Story().write("x").commit().open("a").take_in("a").commit("L", "a"), [("a",)] * 2),
        "one that stored pins list by its author and time": (
            Story().write("x").commit().open("a").take_in("a", ("a206fa472a6c9c98",)).commit("L", "a"),
            [("a",)] * 2,
        ),
        "also after a rebase that changes its file": (
            Story().change(3, "one").commit().open("a").take_in("a").commit("L", "a").rebase(20, "theirs"),
            [("a",)] * 2,
        ),
        "also when its subject, its files and their content are all rewritten": (
            Story().write("x").write("y").commit("New").review("a").take_in("a", ("gone",)).commit("L", "a"),
            [("a",)] * 2,
        ),
        "also when only a block saw it, and the ledger is in no commit": (
            Story().write("x").commit("New").block("a").take_in("a", ("gone",)),
            [("a",)],
        ),
        "also when its file was renamed": (
            Story().write("y").commit().write("x").block("a").take_in("a", ("gone",)).delete("x").commit("L", "a"),
            [("a",)] * 2,
        ),
        "and not a teammate's of the same file, while the listed one is there": (
            Story()
            .change(20, "theirs")
            .commit("Theirs")
            .change(3, "one")
            .commit()
            .review("a")
            .take_in("a", (Story().change(3, "one").commit().commits[0].mark,))
            .commit("L", "a"),
            [(), ("a",), ("a",)],
        ),
        "and not one below it that the session did not see": (
            Story().write("y").commit().write("x").commit().review("a", "c1").take_in("a", ("gone",)).commit("L", "a"),
            [(), ("a",), ("a",)],
        ),
        "nor one that its review began above": (
            Story()
            .write("x", "theirs")
            .commit()
            .write("x")
            .commit()
            .review("a", "c1")
            .take_in("a", ("gone",))
            .commit("L", "a"),
            [(), ("a",), ("a",)],
        ),
        "and not one that came later": (
            Story().write("x").commit().review("a").take_in("a").commit("L", "a").write("x", "2").commit("Y", "none"),
            [("a",), ("a",), ()],
        ),
        "a ledger that is renamed": (
            saved().delete(FOLDER).open("b").commit(),
            [("b",), ("b",)],
        ),
    }
)
def test_the_owner_of_each_commit(story, expected):
    assert [one.owners for one in owners.of(story.proposal()).values()] == expected


@table(
    {
        "no owner": (Story().write("x").commit(), PASSES),
        "no owner, where one is required": (Story(require_session=True).write("x").commit(), everywhere(NO_SESSION)),
        "an exempt author": (Story(require_session=True, exempt=BOT).write("x").commit(author="bot"), PASSES),
        "an exempt author who changes the config": (
            Story(require_session=True, exempt=BOT).write(".ledgergate.yaml").commit(author="bot"),
            everywhere(NO_SESSION),
        ),
        "an author whom only the branch exempts": (
            Story(require_session=True, exempt=BOT._replace(is_proposed=True)).write("x").commit(author="bot"),
            everywhere(NO_SESSION),
        ),
        "an exempt author on a session's branch": (
            shipped(require_session=True, exempt=BOT).write("x").commit(author="bot"),
            everywhere(STALE),
        ),
        "an exempt revert": (
            Story(require_session=True, exempt=Exempt(reverts=True)).write("x").commit().knowing(reverts={"c1"}),
            PASSES,
        ),
        "a revert that is not exempt": (
            Story(require_session=True).write("x").commit().knowing(reverts={"c1"}),
            everywhere(NO_SESSION),
        ),
        "a file that sets ledgergate up": (
            Story(require_session=True).write("x").commit().knowing(adopting={"c1": {"x"}}),
            PASSES,
        ),
        "one that a later review covers": (
            Story(require_session=True).write("x").commit().review("a").commit("Review", "a"),
            PASSES,
        ),
        "a ledger that was removed": (saved().delete(FOLDER).commit("Drop", "none"), once_protected(NO_SESSION)),
        "a ledger in no commit": (Story().write("x").commit("X", "a"), PASSES),
        "a checkpoint of a ledger in no commit": (Story().write("x").commit("wip", "a"), once_protected(NO_SESSION)),
    }
)
def test_work_without_an_owner(story, expected):
    assert story.refusals() == expected


@table(
    {
        "as reviewed": (shipped(), PASSES),
        "an edit after it": (shipped().change(9, "late").commit("Late", "a"), everywhere(STALE)),
        "an edit with no trailer": (shipped().change(9, "late").commit(), everywhere(STALE)),
        "white space": (shipped().change(9, "line 9 ").commit("Late", "a"), everywhere(STALE)),
        "a new file": (shipped().write("late.py").commit("Late", "a"), everywhere(STALE)),
        "a deletion": (shipped().delete("lib.py").commit("Late", "a"), everywhere(STALE)),
        "an edit that is taken back": (
            shipped().write("lib.py").commit("Late", "a").write("lib.py", "old\n").commit("Back", "a"),
            PASSES,
        ),
        "an edit that has no owner": (shipped().change(9, "theirs").commit("Theirs", "none"), PASSES),
        "which does not launder a checkpoint": (
            saved().write("one.py", "more\n").commit("Theirs", "none"),
            once_protected(STILL_OPEN),
        ),
        "a reviewed file that is left out": (
            Story().change(3, "one").write("new.py").review("a").delete("new.py").commit("One", "a"),
            at_a_push("review-left-out"),
        ),
        "a clean rebase": (shipped().rebase(20, "theirs"), PASSES),
        "a rebase, and a new edit": (shipped().rebase(20, "theirs").change(9, "late").squash("a"), everywhere(STALE)),
        "the same lines in another place": (
            Story().write("app.py", f"pay\n{APP}").review("a").write("app.py", f"{APP}pay\n").commit("One", "a"),
            everywhere(STALE),
        ),
        "the reviewed change made twice": (
            Story()
            .write("app.py", f"{APP}pay\n")
            .review("a")
            .commit("One", "a")
            .write("app.py", f"{APP}pay\npay\n")
            .commit(),
            everywhere(STALE),
        ),
        "a stack": (stack(), PASSES),
        "a stack, rebased": (stack().rebase(10, "theirs"), PASSES),
        "a stack, squashed": (stack().squash("a", "b"), PASSES),
        "a stack, rebased and squashed": (stack().rebase(10, "theirs").squash("a", "b"), PASSES),
        "with a line more": (stack().rebase(10, "theirs").change(25, "late").squash("a", "b"), everywhere(STALE)),
        "a stack without the lower review": (stack().delete(f"{FOLDER}/a").squash("b"), everywhere(STALE)),
        "a clean merge": (
            shipped()
            .switch("base")
            .change(20, "theirs")
            .commit()
            .switch("c1")
            .change(20, "theirs")
            .commit("Merge", merging="c2", is_automatic=True),
            PASSES,
        ),
        "a conflict settled with new text": (
            shipped()
            .switch("base")
            .change(3, "theirs")
            .commit()
            .switch("c1")
            .change(4, "both")
            .commit("Merge", merging="c2"),
            everywhere(STALE),
        ),
        "a pinned file put over a change of the base": (
            (story := shipped()).knowing(overwriting=set(story.pins("base").items())),
            everywhere(STALE),
        ),
        "superseded work": (
            saved().open("a", Status="superseded").commit("Give up", "a"),
            once_protected("session-open"),
        ),
        "which another session reviews": (
            saved().open("a", Status="superseded").commit("Give up", "a").review("b").commit("Again", "b"),
            PASSES,
        ),
        "a completed ledger that is removed": (shipped().delete(FOLDER).commit("Tidy", "none"), PASSES),
        "a typed ship": (Story().write("x").type_ship("a").commit("X", "a"), PASSES),
        "covers the checkpoints before it": (saved().type_ship("a").commit("Done", "a"), PASSES),
        "and nothing after it": (
            Story().write("x").type_ship("a").commit("X", "a").write("y").commit("Y", "a"),
            everywhere(STALE),
        ),
        "nor another session's work": (
            saved().write("x").type_ship("b").commit("X", "b"),
            once_protected(STILL_OPEN),
        ),
        "nor new work once it has landed": (
            Story(Story().type_ship("a").files).write("x").commit("X", "a"),
            everywhere(STALE),
        ),
    }
)
def test_coverage(story, expected):
    assert story.refusals() == expected


@table(
    {
        "open": (Story().open("a").write("x").commit("X", "a"), (OPEN, OPEN, STILL_OPEN)),
        "open, with no work": (Story().open("a").commit("Start", "a"), PASSES),
        "cleared": (
            Story().write("x").review("a", is_completed=False).commit("X", "a"),
            once_protected("session-open"),
        ),
        "a check that passed": (checked().check("a").review("a").commit("X", "a"), PASSES),
        "through a rebase": (checked().check("a").review("a").commit("X", "a").rebase(20, "theirs"), PASSES),
        "a check that never ran": (checked().review("a").commit("X", "a"), everywhere("check-required")),
        "another command": (
            checked().check("a", command="true").review("a").commit("X", "a"),
            everywhere("check-required"),
        ),
        "an edit after the check": (
            checked().check("a").write("x").review("a").commit("X", "a"),
            everywhere("check-required"),
        ),
        "outside of its paths": (checked("*.py").check("a").write("x").review("a").commit("X", "a"), PASSES),
        "a file that the check saw is left out": (
            checked().write("x").check("a").delete("x").review("a").commit("X", "a"),
            at_a_push("check-required"),
        ),
        "a block of the same content in another session": (
            Story().write("x").block("a").commit("wip", "a").delete(FOLDER).review("b").commit("Again", "b"),
            at_a_push("review-blocked"),
        ),
        "a block of content that has changed since": (
            Story()
            .write("x")
            .block("a")
            .commit("wip", "a")
            .delete(FOLDER)
            .write("x", "mended\n")
            .review("b")
            .commit("Again", "b"),
            PASSES,
        ),
        "blocked work of a removed ledger, under another session's typed ship": (
            Story()
            .write("x")
            .block("a", by="Ann")
            .commit("wip", "a")
            .delete(FOLDER)
            .write("x", "mended\n")
            .type_ship("b")
            .commit("Again", "b"),
            once_protected(NO_SESSION),
        ),
    }
)
def test_cleared_and_completed(story, expected):
    assert story.refusals() == expected


@table(
    {
        "a subject": (saved(), once_protected(STILL_OPEN)),
        "a trailer": (
            Story().open("a").write("x").commit("X\n\nCheckpoint: yes\nSession-Ledger: a"),
            once_protected(STILL_OPEN),
        ),
        "work after it": (saved().write("x").commit("X", "a"), (OPEN, OPEN, STILL_OPEN)),
        "an empty one on top": (saved().write("x").commit("X", "a").commit("wip"), once_protected(STILL_OPEN)),
        "after a ship": (shipped().write("x").commit("wip", "a"), once_protected(STALE)),
        "where there are none": (saved(checkpoints="never"), (OPEN, OPEN, STILL_OPEN)),
        "with a false claim": (
            Story().open("a", Status="completed").write("x").commit("wip", "a"),
            everywhere(OPEN),
        ),
    }
)
def test_a_checkpoint_waits_for_a_protected_ref(story, expected):
    assert story.refusals() == expected


def test_a_missing_comparison_is_no_match_and_is_asked_for():
    story, likeness = shipped().rebase(20, "theirs"), Likeness(Comparisons())
    assert judge(story.proposal(), PROTECTED_PUSH, likeness).refuses
    assert likeness.missing_digests == {(story.entry(story.base["app.py"]), story.entry(story.files["app.py"]))}


def test_the_judge_opens_no_file_and_starts_no_process(monkeypatch):
    story = stack().rebase(10, "theirs").squash("a", "b")
    proposal = story.proposal()
    monkeypatch.setattr(story, "proposal", lambda: proposal)
    with monkeypatch.context() as patched:
        for module, name in ((subprocess, "Popen"), (os, "stat"), (os, "open")):
            patched.setattr(module, name, None)
        patched.setattr("builtins.open", None)
        refusals = story.refusals()
    assert refusals == PASSES
