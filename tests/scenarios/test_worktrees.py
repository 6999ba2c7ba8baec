"""The ledger and its index in linked worktrees, and in the merges that bring their work back."""

import pytest

from samples import GSD, GSD_PHASE, LEDGER, SPINES, SUPERPOWERS, SUPERPOWERS_PATH, ledger
from sandbox import CHECKPOINT, COMMIT, FINISH

STATUS = "git status --porcelain"
GSD_TASKS = (SPINES["gsd"].first, SPINES["gsd"].second)


def worktree(repo, name):
    repo.run(f"git worktree add -qb {name} ../{name}")
    return repo.at(f"../{name}")


def wave(repo):
    """Two worktrees, each of which carries out one plan of the phase."""
    trees = [worktree(repo, name) for name in ("one", "two")]
    for tree, done in zip(trees, GSD_TASKS, strict=True):
        tree.write_all({**done, f"{tree.root.name}.py": "new\n"})
        tree.run(CHECKPOINT)
    assert [tree.out(STATUS) for tree in trees] == ["", ""]
    return trees


def planned(repo):
    repo.write_all(GSD)
    folder = repo.start()
    repo.run(COMMIT)
    return folder


def test_parallel_worktrees_merge_and_land(team):
    folder = planned(team)
    wave(team)
    team.run("git merge --no-ff --no-edit one && git merge --no-ff --no-edit two")
    index = team.read(f"{folder}/plan.md")
    assert "at least 1 of 2 tasks done" in index and "Next task" not in index
    team.run(f"{FINISH} && {COMMIT}")
    assert "**Progress:** 2 of 2 tasks done" in team.read(f"{folder}/plan.md")
    team.lands()


def test_a_rebase_meets_no_conflict_either(repo):
    planned(repo)
    wave(repo)[1].run("git rebase one")


def test_a_clone_that_was_installed_without_the_driver_gets_it(repo):
    repo.run("git config --remove-section merge.ledgergate && rm .git/info/attributes")
    planned(repo)
    wave(repo)
    repo.run("git merge --no-edit one && git merge --no-edit two && ledgergate uninstall")
    assert not (repo.root / ".git/info/attributes").exists() and "driver" not in repo.read(".git/config")


@pytest.mark.parametrize(("theirs", "status"), [("# CSV export", 0), ("- Goal", 1)])
def test_the_users_own_text_is_merged_as_ever(repo, theirs, status):
    folder = planned(repo)
    for tree, line in zip(wave(repo), ("- Goal" if status else "- Phases", theirs), strict=True):
        tree.replace(f"{folder}/plan.md", line, f"{line} of {tree.root.name}")
        tree.run(COMMIT)
    repo.run("git merge --no-edit one && git merge --no-edit two", status)
    text = repo.read(f"{folder}/plan.md")
    assert "of one" in text and "of two" in text and text.count("<<<<<<<") == status


def test_a_ledger_follows_into_a_worktree_and_comes_back_with_the_merge(either_install, box):
    repo, path = either_install, {"PATH": box.env["PATH"]}
    folder = repo.run("ledgergate start Downloads", **path).out.split("Ledger: ")[1].split()[0]
    tree = worktree(repo, "feature")
    tree.write_all({SUPERPOWERS_PATH: SUPERPOWERS, "app.py": "new\n"})
    tree.run(CHECKPOINT)
    assert "0 of 2" in tree.out(f"git show HEAD:{folder}/plan.md") and repo.out(STATUS) == tree.out(STATUS) == ""
    assert str(tree.root.resolve()) in repo.run("ledgergate verify -- true", 2, **path).err
    tree.run(f"{FINISH} && {COMMIT}", **path)
    repo.run("git merge --no-ff --no-edit feature && git push")


def test_a_refused_first_commit_loses_nothing(repo):
    folder = repo.start("Downloads --accept Opens")
    tree = worktree(repo, "feature")
    tree.write("app.py", "new\n")
    tree.refused("git commit -am Rows", "review-pending", "lessons-pending")
    assert "- Opens" in tree.out(f"git commit -qam 'wip: rows' && git show HEAD:{folder}/plan.md")


def test_a_wave_that_begins_before_the_ledger_is_committed(team):
    team.write_all(GSD)
    team.run(COMMIT)
    folder = team.start()
    assert all(folder.split("/")[-1] in tree.out("git log -1") for tree in wave(team))
    team.run(f"git merge --no-ff --no-edit two && git merge --no-ff --no-edit one && {FINISH} && {COMMIT}")
    assert "2 of 2" in team.read(f"{folder}/plan.md")
    team.lands()


@pytest.mark.parametrize("why", ["work in main", "an older worktree"])
def test_a_ledger_stays_where_its_session_may_be_at_work(repo, why):
    tree = worktree(repo, "older")
    folder = repo.start()
    if why == "work in main":
        repo.write("lib.py", "new\n")
        tree = worktree(repo, "newer")
    before = repo.out(STATUS)
    tree.write(SUPERPOWERS_PATH, SUPERPOWERS)
    tree.run(COMMIT)
    assert repo.out(STATUS) == before and not (tree.root / folder).exists()


def test_an_ignored_plan_is_read_from_the_main_worktree(repo):
    repo.write(".git/info/exclude", ".planning\n")
    folder = planned(repo)
    tree = worktree(repo, "feature")
    tree.write_all({**GSD_TASKS[0], "app.py": "new\n"})
    assert not tree.run(CHECKPOINT).warnings and "1 of 2" in tree.read(f"{folder}/plan.md")
    assert tree.run(f"ledgergate plan {GSD_PHASE} --json").json["tasks_total"] == 2


def test_a_ledger_outlives_a_worktree_that_is_thrown_away(repo):
    folder = repo.start("Downloads --accept Opens")
    worktree(repo, "first").run(f"echo x > app.py && {CHECKPOINT}")
    assert "went into the worktree" in repo.out("ledgergate status")
    repo.run("git worktree remove ../first && git branch -D first && echo y > app.py")
    assert "brings its ledger back" in repo.out("ledgergate status")
    assert "is back here" in repo.refused("git commit -am Again", "review-pending", "lessons-pending").err
    assert "- Opens" in repo.out(f"git commit -qam 'wip: again' && git show HEAD:{folder}/plan.md")


def test_each_worktree_works_for_the_session_that_it_was_made_under(repo):
    made = [(repo.start(name), worktree(repo, name)) for name in ("first", "second")]
    for folder, tree in made:
        said = tree.out(f"echo x > app.py && {CHECKPOINT} && git show --name-only")
        assert f"Session-Ledger: {folder.split('/')[-1]}" in said and f"{folder}/session.md" in said
    assert repo.out(STATUS) == ""


def test_a_worktree_that_was_made_without_the_sessions_work_is_for_other_work(repo):
    folder = repo.start()
    repo.run(f"echo x > lib.py && {CHECKPOINT} && git worktree add -qb hot ../hot origin/main")
    hot = repo.at("../hot")
    assert "Started" in hot.attempt("echo x > app.py && ledgergate finish --lesson Hot").out
    assert "- Status: active" in repo.read(f"{folder}/session.md")


@pytest.mark.parametrize("end", [FINISH, "ledgergate set status superseded"], ids=["completed", "superseded"])
def test_a_session_that_ended_in_its_worktree_does_not_come_back(repo, end):
    folder = repo.start()
    worktree(repo, "first").run(f"echo x > app.py && {end} && {CHECKPOINT}")
    assert repo.run(f"git worktree remove ../first && git branch -qD first && echo y > app.py && {COMMIT}").said == ""
    assert not (repo.root / folder).exists()


def test_a_hand_written_ledger_follows_into_a_detached_worktree(repo):
    repo.write_all(ledger())
    repo.run("git worktree add -q --detach ../first && git worktree add -q --detach ../second")
    for name in ("first", "second"):
        repo.at(f"../{name}").refused("echo x > app.py && git commit -am Rows", "review-pending", "lessons-pending")
    assert f"{LEDGER}/session.md" in repo.at("../first").out("git commit -qam wip && git show --name-only")
