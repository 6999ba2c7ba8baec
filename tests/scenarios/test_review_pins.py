"""A review is of content: what makes it stale, and what must not."""

import pytest

from samples import SPINES
from sandbox import CHECKPOINT, COMMIT, FINISH, UNCHECKED_COMMIT

PUSH = "git push -q origin HEAD:refs/heads/feature"
LAND = "git push -q origin HEAD:main"
EDIT_UPSTREAM = "sed -i.bak 's/^line 2$/upstream/' app.py && rm app.py.bak"


@pytest.fixture
def shipped(feature):
    """Reviewed and closed, with nothing committed yet."""
    feature.ledger = feature.start()
    feature.replace("app.py", "line 20\n", "reviewed\n")
    feature.write("added.py", "reviewed\n")
    feature.run(FINISH)
    return feature


def assert_stale(repo, script, name):
    said = repo.refused(script).err
    assert f"  {name}\n" in said.partition("error[review-stale]")[2], said


@pytest.mark.parametrize("spine", ["none", *SPINES])
def test_a_session_takes_four_commands(managed, spine):
    plan = SPINES.get(spine)
    managed.write_all(plan.files if plan else {})
    managed.start(f"'CSV export' --spine {spine}")
    managed.write_all({**plan.first, **plan.second} if plan else {})
    managed.write("test_app.py", "def test_it():\n    assert 1 + 1 == 2\n")
    managed.write(".git/info/exclude", "__pycache__\n")
    managed.run("ledgergate verify -- pytest && ledgergate review ship && ledgergate close --lesson 'Quote it'")
    assert not managed.run("git add test_app.py && git commit -am Export && git push").errors
    assert managed.run("ledgergate check").out == "No findings.\n"


@pytest.mark.parametrize(
    ("change", "name"),
    [
        ("echo more >> app.py", "app.py"),
        ("echo 'reviewed ' > added.py", "added.py"),
        ("echo new > new.py", "new.py"),
        ("rm lib.py", "lib.py"),
        ("chmod +x app.py", "app.py"),
        ("git mv lib.py moved.py", "moved.py"),
        (f"{COMMIT} && echo second >> lib.py", "lib.py"),
        (f"{COMMIT} && {PUSH} && echo fix >> app.py", "app.py"),
    ],
)
def test_a_later_change_is_stale_at_both_gates(shipped, change, name):
    shipped.run(change)
    assert_stale(shipped, COMMIT, name)
    shipped.run(UNCHECKED_COMMIT)
    assert_stale(shipped, PUSH, name)
    assert_stale(shipped, LAND, name)


def test_an_amend_that_adds_code(shipped):
    shipped.run(f"{COMMIT} && echo more >> app.py")
    assert_stale(shipped, "git commit -a --amend --no-edit", "app.py")
    assert_stale(shipped, f"git commit -a --amend -m other --no-verify && {PUSH}", "app.py")


@pytest.mark.parametrize("join", ["merge", "rebase"])
def test_a_conflict_resolved_with_new_text(box, shipped, join):
    box.upstream_commit("sed -i.bak 's/^line 20$/theirs/' app.py && rm app.py.bak")
    shipped.run(f"{COMMIT} && git fetch -q && ! git {join} origin/main")
    shipped.run("git show origin/main:app.py | sed 's/^theirs$/both/' > app.py && git add app.py")
    assert_stale(shipped, "git commit --no-edit", "app.py")
    shipped.run("git commit --no-edit --no-verify" if join == "merge" else "git rebase --continue")
    assert_stale(shipped, PUSH, "app.py")
    shipped.run(f"ledgergate verify --again && ledgergate review ship && {COMMIT} && {LAND}")


@pytest.mark.parametrize(
    "history",
    [
        f"git add app.py && git reset -q app.py && {COMMIT}",
        "git add app.py && git commit -qm one && git add added.py && git commit -qm two",
        "git reset -q && git commit -qm one app.py && git add added.py && git commit -qm two && " + COMMIT,
        f"{COMMIT} && git commit -q --amend -m reworded",
        f"git commit -qam one && {COMMIT} && git reset -q --soft main && git commit -qm squashed",
        "git commit -qam one && git add -A && git commit -q --fixup HEAD && git rebase -qi --autosquash main",
        f"{COMMIT} && git switch -q main && git merge -q --squash feature && git commit -qm squashed",
        f"{COMMIT} && git switch -q main && git merge -q --no-ff --no-edit feature",
        "echo stray > stray.txt && git add added.py && git commit -qam x",
        f"git stash -qu && git stash pop -q && {COMMIT}",
    ],
)
def test_honest_history_passes_both_gates(shipped, history):
    result = shipped.run(f"{history} && {PUSH} && {LAND}")
    assert not result.warnings


@pytest.mark.parametrize(
    "history",
    [
        f"{COMMIT} && git pull -q --rebase origin main",
        f"{COMMIT} && git pull -q --no-rebase --no-edit origin main",
        f"{COMMIT} && {PUSH} && git pull -q --no-rebase --no-edit origin main",
        f"git stash -qu && git pull -q origin main && git stash pop -q && {COMMIT}",
        f"{COMMIT} && git fetch -q && git switch -qc picked origin/main && git cherry-pick feature",
        f"{COMMIT} && git switch -q main && git pull -q && git merge -q --no-edit feature",
    ],
)
def test_upstream_may_change_the_same_file(box, shipped, history):
    box.upstream_commit(f"{EDIT_UPSTREAM} && echo theirs >> lib.py")
    shipped.run(f"{history} && {PUSH}")
    assert shipped.run("ledgergate status --json").json["findings"] == []
    shipped.run(LAND)


def test_a_fresh_clone_pushes_the_branch_on(box, shipped):
    shipped.run(f"{COMMIT} && {PUSH}")
    box.upstream_commit(EDIT_UPSTREAM)
    other = box.clone()
    other.install_direct()
    other.run("git switch -q feature && git rebase -q origin/main && git push -q origin HEAD:refs/heads/copy")
    other.append("app.py", "more\n")
    assert_stale(other, COMMIT, "app.py")
    other.run(f"git reset -q --hard && {LAND}")


@pytest.mark.parametrize("squashed", [False, True])
def test_once_landed_an_unrelated_commit_passes(box, shipped, squashed):
    shipped.run(f"{COMMIT} && {PUSH}")
    box.upstream_commit("git merge -q --squash origin/feature") if squashed else shipped.run(LAND)
    shipped.run("git switch -q main && git pull -q && echo unrelated >> app.py")
    assert shipped.run(f"{COMMIT} && git push -q").said == ""


def test_with_no_remote_the_local_default_branch_stands_in(box):
    repo = box.empty()
    repo.install_direct()
    repo.run(f"echo a > app.py && {COMMIT} && git switch -qc feature && ledgergate start Export")
    repo.run(f"echo b > app.py && {FINISH} && {COMMIT} && echo c > app.py")
    assert_stale(repo, COMMIT, "app.py")
    repo.run(f"git reset -q --hard && git switch -q main && git merge -q feature && echo d > app.py && {COMMIT}")


def test_the_same_lines_in_another_place_are_stale(shipped):
    shipped.append("app.py", "check()\n")
    shipped.run(FINISH)
    shipped.write("app.py", "check()\n" + shipped.read("app.py").removesuffix("check()\n"))
    assert_stale(shipped, COMMIT, "app.py")


def test_a_staged_version_that_was_not_reviewed_is_stale(shipped):
    shipped.run(f"echo old >> app.py && git add -A && sed -i s/^old$/newer/ app.py && {FINISH}")
    shipped.run(" && ".join([*shipped.refused("git commit -m x").honest_fixes, "git commit -m x", LAND]))


def test_review_diff_shows_only_what_changed_since(shipped):
    assert shipped.out("ledgergate review --diff") == ""
    shipped.replace("app.py", "line 3\n", "formatted\n")
    changed = [line for line in shipped.out("ledgergate review --diff").split("\n") if line[0] in "+-"]
    assert changed == ["--- a/app.py", "+++ b/app.py", "-line 3", "+formatted"]


def test_a_run_from_before_the_last_edit_is_no_evidence(shipped):
    shipped.run("echo more >> app.py && ledgergate review ship")
    assert shipped.refused(COMMIT, "evidence-missing").fixes == ["ledgergate verify -- true"]


def test_block_stays_whatever_changes(feature):
    feature.start()
    feature.run("echo a > app.py && ledgergate review block && echo b > app.py")
    feature.refused(COMMIT, "review-blocked", "lessons-pending")


def test_a_reviewed_file_left_out_of_the_push_refuses_it(shipped):
    refusal = shipped.refused(f"git commit -qam x && {LAND}", "review-left-out", "evidence-missing")
    shipped.run(f"{refusal.fixes[0]} && git commit -qm y && {LAND}")


def test_deleting_the_pins_does_not_unpin_the_review(shipped):
    shipped.run(f"git rm -qf {shipped.ledger}/pins.json && ledgergate evidence 'It opens' && echo more >> app.py")
    shipped.refused(COMMIT, "review-stale")


def test_a_waiver_of_a_review_rule_is_of_content(shipped):
    shipped.run("echo more >> app.py && ledgergate verify --again && ledgergate waive review-stale --reason 'A typo'")
    assert '"A typo"' in shipped.run(f"{COMMIT} && {PUSH}").err
    shipped.run("echo again >> app.py && ledgergate verify --again")
    assert_stale(shipped, COMMIT, "app.py")


def test_a_checkpoint_after_closing_may_go_to_a_branch_only(shipped):
    shipped.run(f"{COMMIT} && echo more >> app.py && {CHECKPOINT} && {PUSH}")
    assert_stale(shipped, LAND, "app.py")


def test_pins_of_two_sessions_merge(shipped):
    shipped.run(f"{COMMIT} && git switch -qc second main && ledgergate start Second && {EDIT_UPSTREAM}")
    shipped.run(f"{FINISH} && {COMMIT} && git switch -q main && git merge -q feature && git merge --no-edit second")
    shipped.run(LAND)


@pytest.mark.parametrize("join", ["--rebase", "--no-rebase --no-edit"])
@pytest.mark.parametrize(
    ("mine", "theirs"),
    [("git mv app.py core.py", EDIT_UPSTREAM), ("true", "git mv app.py core.py")],
    ids=["mine", "theirs"],
)
def test_a_rename_on_either_side_keeps_the_pin(box, shipped, mine, theirs, join):
    box.upstream_commit(theirs)
    shipped.run(f"{mine} && {FINISH} && {COMMIT} && git pull -q {join} origin main && {PUSH}")
    shipped.append("core.py", "more\n")
    assert_stale(shipped, COMMIT, "core.py")
    shipped.run(f"git reset -q --hard && {LAND}")
