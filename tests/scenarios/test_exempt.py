"""What needs no session under `require_session`. `lands` and `is_stopped` ask the push hook, CI and the server."""

import pytest

from samples import POLICY
from sandbox import CHECKPOINT, COMMIT, FINISH, UNCHECKED_COMMIT, UNHOOKED

CONFIG = ".ledgergate.yaml"
REQUIRED = "require_session: true\n"
EXEMPT = 'exempt:\n  authors: ["bump[bot]"]\n  paths: [CHANGES.md, "*.yaml", docs/]\n  reverts: true\n'
AS_BOT = "--author 'bump[bot] <7+bump@example.com>'"
BY_BOT = f"git add -A && {UNHOOKED} commit -qm Bump {AS_BOT}"


@pytest.fixture
def strict(team):
    team.adopt({CONFIG: REQUIRED + EXEMPT})
    return team


def test_a_bot_needs_no_session_and_vouches_for_nobody_else(strict):
    strict.run(f"echo 2 > deps.txt && git add -A && git commit -qm Bump {AS_BOT}")
    strict.lands()
    strict.run(f"echo mine >> deps.txt && {UNCHECKED_COMMIT} && echo 3 >> deps.txt && git add -A")
    strict.run(f"git commit -qm Bump {AS_BOT}")
    assert "deps.txt" in strict.is_stopped("session-required").err


@pytest.mark.parametrize("squash", ["true", f"git reset -q --soft origin/main && {UNHOOKED} commit -qm Squash"])
def test_a_bots_fix_on_a_sessions_branch_is_that_sessions_work(strict, squash):
    strict.session("One", "echo 'x=1' > one.py")
    strict.run(f"echo 'x = 1' > one.py && {BY_BOT} && {squash}")
    assert "one.py" in strict.is_stopped("review-stale").err
    strict.run(f"ledgergate verify -- true && ledgergate review ship && {COMMIT}")
    strict.lands()


def test_a_fix_on_a_bots_branch_may_be_squashed_with_the_bump(strict):
    strict.run(f"echo 2 > deps.txt && {BY_BOT} && git push -q origin feature && echo fix > lib.py")
    assert "ledgergate start" in strict.refused(CHECKPOINT, "session-required").err
    strict.run(f"ledgergate start Fix --goal 'It imports again' && {FINISH} && {COMMIT}")
    [session] = strict.run("ledgergate report --format json").json["sessions"]
    assert (session["title"], session["goal"], session["files"]) == ("Fix", "It imports again", ["deps.txt", "lib.py"])
    strict.run(f"git switch -q --detach origin/main && git merge -q --squash feature && {UNHOOKED} commit -qm Squash")
    strict.lands()


def test_a_revert_may_keep_the_ledger_and_add_to_the_changelog(strict):
    strict.session("One", "echo 1 > one.py && echo One > CHANGES.md")
    strict.lands()
    strict.run("git revert -n HEAD && git checkout -q HEAD -- .agent-work && echo Undone > CHANGES.md && git add -A")
    strict.run("git commit -q --no-edit")
    strict.lands()


def test_a_session_answers_for_its_commits_whoever_is_their_author(strict):
    strict.run(f"ledgergate start One && {COMMIT} && echo 1 > one.py && {CHECKPOINT} {AS_BOT}")
    strict.is_stopped("review-pending")


def test_exempt_paths_are_no_work_with_a_session_or_without(box, strict):
    strict.write_all({"CHANGES.md": "One\n", "docs/guide.txt": "One\n"})
    status = strict.run("ledgergate status --json").json
    assert status["can_commit"] and status["can_push"]
    assert "Nothing to finish" in strict.out("ledgergate finish")
    strict.run(f"{COMMIT} && ledgergate start One && echo 1 > one.py && {FINISH} && echo Two >> CHANGES.md && {COMMIT}")
    strict.lands()
    strict.run("git init -q --bare ../new.git && (cd ../new.git && ledgergate install --server)")
    moved = box.clone("moved")
    moved.install_direct()
    moved.run("git remote remove origin && git remote add origin ../new.git && git push -q origin main")
    strict.write_all({"src/docs/render.py": "1\n", CONFIG: f"{REQUIRED}{EXEMPT}waivers: false\n"})
    refusal = strict.refused(COMMIT, "session-required")
    assert "src/docs/render.py" in refusal.err and CONFIG in refusal.err


def test_only_a_true_revert_is_exempt(strict):
    strict.run(f"echo 2 > deps.txt && echo new > lib.py && {BY_BOT} && git push -q origin HEAD:main")
    strict.run("git revert -n HEAD && echo more >> lib.py && git add -A")
    strict.refused("git commit --no-edit", "session-required")
    strict.run("git commit -q --no-edit --no-verify")
    strict.is_stopped("session-required")
    strict.run("git reset -q --hard HEAD^ && git revert -n HEAD && git commit -qm 'revert: bump (#2)'")
    strict.lands()
    strict.run(f"echo 1 > a.txt && {BY_BOT} && echo 1 > b.txt && {BY_BOT} && git push -q origin HEAD:main")
    strict.run("git revert -n HEAD HEAD^ && git commit -qm 'Revert two bumps'")
    strict.run("git revert --no-edit ':/Adopt'")
    strict.is_stopped("session-required")


@pytest.mark.parametrize("base", [REQUIRED, f"{REQUIRED}exempt: {{paths: [NEWS]}}\n"])
def test_a_branch_does_not_exempt_itself(team, base):
    team.adopt({CONFIG: base})
    team.session("Loosen", f"printf '{REQUIRED}{EXEMPT}' > {CONFIG}")
    team.run("ledgergate use --none")
    team.refused(f"echo One > CHANGES.md && {COMMIT}", "session-required")
    team.run(f"git commit -qm Bump --no-verify {AS_BOT} -m 'Session-Ledger: none'")
    team.is_stopped("session-required")


def test_with_no_config_in_the_base_a_branch_does_not_exempt_its_session_from_review(team):
    team.write(CONFIG, REQUIRED + EXEMPT)
    team.run(f"ledgergate start One && {FINISH} && {COMMIT} && echo One > CHANGES.md && {UNCHECKED_COMMIT}")
    team.is_stopped("review-stale")


def test_turning_it_on_needs_no_session_until_that_has_landed(team):
    team.run(f"echo earlier > earlier.py && {COMMIT}")
    team.write_all({CONFIG: f"{REQUIRED}{EXEMPT}formatters: [sh tidy.sh]\n", "tidy.sh": "true\n"})
    team.write_all({"ci/check.yml": "run: ledgergate check\n", "work.py": "1\n"})
    assert "check.yml" not in team.refused(COMMIT, "session-required").err
    team.run("git rm -qf work.py")
    assert team.run("ledgergate status --json").json["can_commit"]
    team.run(f"{COMMIT} && echo One > CHANGES.md && {COMMIT} && echo 2 > deps.txt && {BY_BOT}")
    team.lands()
    team.refused(f"echo 'again: ledgergate' >> ci/check.yml && {COMMIT}", "session-required")


def test_a_bot_does_not_change_the_policy_unreviewed(strict):
    strict.run(f"sed -i s/true/false/ {CONFIG} && {BY_BOT}")
    strict.is_stopped("session-required")


def test_finish_takes_in_what_a_teammate_left_without_a_session_below_the_branch(team):
    team.adopt({**POLICY, CONFIG: POLICY[CONFIG] + REQUIRED})
    team.run(f"echo theirs > theirs.py && git add -A && {UNHOOKED} commit -qm Theirs --author 'Bob <bob@example.com>'")
    team.run("git -C ../remote.git fetch -q ../work HEAD:bobs && git fetch -q && git switch -qc on-top")
    team.run(f"echo mine > mine.py && ledgergate finish --lesson 'Quote every field' && {COMMIT}")
    assert team.requests()[-1]["files"] == ["mine.py", "theirs.py"]
    team.lands()


def test_work_that_a_later_review_covers_is_not_counted_as_without_a_session(strict):
    strict.run(f"echo early > early.py && {UNCHECKED_COMMIT}")
    strict.session("One", "echo 1 > one.py")
    assert "without a session" not in strict.run("ledgergate check --range origin/main..HEAD").err
    strict.run(f"echo 2 > deps.txt && {BY_BOT} -m 'Session-Ledger: none'")
    assert "1 commit of work without a session" in strict.run("ledgergate check --range origin/main..HEAD").err


@pytest.mark.parametrize("extra", ["true", "echo mine >> deps.txt"])
def test_one_commit_may_revert_a_session_and_a_bump_that_are_far_apart(strict, extra):
    strict.session("One", "sed -i 's/line 5$/five/' app.py")
    strict.session("Two", "sed -i 's/line 25$/twenty-five/' app.py")
    strict.lands()
    strict.run(f"echo 2 > deps.txt && {BY_BOT}")
    strict.lands()
    strict.run(f"git revert -n HEAD HEAD~2 && {extra} && git add -A && {UNHOOKED} commit -qm 'Revert them'")
    assert bool(strict.doors().errors) == (extra != "true")
