"""The push gate's table, on ledgers written by hand."""

import pytest

from samples import ID, LEDGER, TOKEN, cleared, completed, ledger, premature
from sandbox import CHECKPOINT, COMMIT, FINISH, SESSIONS, UNCHECKED_COMMIT

WORK = {"app.py": "new\n"}
TO_MAIN, TO_BRANCH = "git push origin HEAD:main", "git push origin HEAD:refs/heads/feature"


@pytest.mark.parametrize(
    ("files", "commit", "branch_passes", "main_passes"),
    [
        (completed(), COMMIT, True, True),
        (premature(), UNCHECKED_COMMIT, False, False),
        (premature(), f"{CHECKPOINT} --no-verify", False, False),
        (cleared(), COMMIT, True, False),
        (ledger(), CHECKPOINT, True, False),
        (ledger(), UNCHECKED_COMMIT, False, False),
        (ledger(), f"{UNCHECKED_COMMIT} && git commit --allow-empty -m wip", True, False),
        (ledger(), f"{CHECKPOINT} && echo x > lib.py && {UNCHECKED_COMMIT}", False, False),
        (ledger(), f"{CHECKPOINT} && ledgergate set status superseded && {COMMIT}", True, False),
    ],
)
def test_the_table(feature, files, commit, branch_passes, main_passes):
    feature.write_all({**files, **WORK})
    feature.run(commit)
    (feature.run if branch_passes else feature.refused)(TO_BRANCH)
    (feature.run if main_passes else feature.refused)(TO_MAIN)


def test_a_false_claim_is_refused_without_any_work(feature):
    feature.write_all(premature())
    feature.run(UNCHECKED_COMMIT)
    assert f"for session {ID}" in feature.refused(TO_BRANCH, "evidence-missing", "lessons-pending").err


def test_an_open_ledger_without_work_may_go_to_main(repo):
    repo.write_all(ledger())
    repo.run(f"{COMMIT} && git push")


def test_the_working_tree_does_not_count(feature):
    feature.write_all({**ledger(), **WORK})
    feature.run(CHECKPOINT)
    feature.write_all(completed())
    feature.refused(f"git add -A && {TO_MAIN}")
    feature.run(COMMIT)
    feature.write_all(premature())
    feature.run(TO_MAIN)


def test_every_ref_is_judged_under_pre_commit(managed):
    managed.run(f"git switch -qc a && echo x > lib.py && {COMMIT} && git switch -qc z main")
    managed.write_all({**ledger(), **WORK})
    managed.run(f"{CHECKPOINT} && git push origin z && git tag -am v1 v1 && git switch -q main")
    for refs in ("a z:main", "v1", "z:refs/heads/master"):
        managed.refused(f"git push origin {refs}")
    managed.run("git push origin a && git push origin :z")


def test_the_remotes_default_branch_and_the_configured_ones_are_protected(repo):
    repo.run("git push -q origin main:stable && git remote set-head origin stable && git switch -qc feature")
    repo.write_all({**ledger(), **WORK})
    repo.run(CHECKPOINT)
    repo.refused("git push origin HEAD:stable")
    repo.write(".ledgergate.yaml", "protected: [release/*]\n")
    repo.run(CHECKPOINT)
    repo.refused("git push origin HEAD:refs/heads/release/1")
    repo.run(TO_MAIN)


def test_history_that_main_has_is_not_judged_again(repo):
    repo.write_all({**premature(), **WORK})
    repo.run(f"{UNCHECKED_COMMIT} && git push --no-verify")
    repo.write("lib.py", "unrelated\n")
    repo.run(f"{COMMIT} && git tag v1 && git push origin main v1 main:feature")


def test_history_from_before_the_install_is_not_judged(box):
    repo = box.published()
    repo.write_all({**premature(), **WORK})
    repo.run(f"{COMMIT} && git rm -qr {LEDGER} && {COMMIT}")
    repo.write_all({**ledger(), "lib.py": "new\n"})
    repo.run(f"{COMMIT} && ledgergate install && ledgergate use --none && {COMMIT} && git push")


def test_a_first_push_to_an_empty_remote(box):
    box.empty("remote.git", "--bare")
    repo = box.empty()
    repo.install_direct()
    repo.write_all({**ledger(), **WORK})
    repo.run(f"git remote add origin ../remote.git && {CHECKPOINT}")
    repo.refused("git push origin main")
    repo.run(f"{FINISH} && {COMMIT} && git push origin main")


def test_a_commit_that_says_nothing_is_its_parents_also_beside_an_ignored_ledger(repo):
    repo.write(".git/info/exclude", ".agent-work/\n")
    repo.start()
    repo.run(f"echo earlier > lib.py && {UNCHECKED_COMMIT} && git push origin HEAD:refs/heads/earlier")
    repo.run(f"echo saved > lib.py && {CHECKPOINT}")
    repo.write_all(WORK)
    repo.run(UNCHECKED_COMMIT)
    repo.refused(TO_BRANCH, "review-pending", "lessons-pending")


def test_deleting_the_ledger_does_not_free_its_work(feature):
    feature.write_all({**ledger(), **WORK})
    feature.run(f"{CHECKPOINT} && git rm -qr {LEDGER} && {COMMIT}")
    feature.refused(TO_MAIN)


def test_what_is_left_when_reviewed_work_is_taken_back_needs_a_review(feature):
    feature.start()
    feature.write_all({**WORK, "lib.py": "new\n"})
    feature.run(f"{FINISH} && git add app.py && git commit -m one && {COMMIT} && git revert --no-edit HEAD")
    assert "lib.py" in feature.refused(TO_MAIN, "review-left-out", "evidence-missing").err
    feature.run(f"{FINISH} && {COMMIT} && {TO_MAIN}")


def test_superseded_work_passes_once_a_later_review_covers_it(feature):
    feature.start()
    feature.write_all(WORK)
    feature.run(f"{CHECKPOINT} && ledgergate set status superseded && {COMMIT}")
    feature.start("'Second try'")
    feature.write("lib.py", "new\n")
    feature.run(f"{FINISH} && {COMMIT} && {TO_MAIN}")


def test_two_sessions_on_one_branch_that_change_the_same_file(feature):
    for title in ("One", "Two"):
        feature.start(title)
        feature.append("app.py", f"{title}\n")
        feature.run(f"{FINISH} && {COMMIT}")
    feature.run(TO_MAIN)


def test_a_secret_that_a_later_commit_removes_is_still_refused(feature):
    feature.write_all(ledger(evidence=f"- {TOKEN}\n"))
    feature.run(UNCHECKED_COMMIT)
    feature.write_all(ledger())
    feature.run(COMMIT)
    refusal = feature.refused(TO_BRANCH, "secret-in-ledger")
    assert TOKEN not in refusal.said
    feature.run(" && ".join([*refusal.honest_fixes, TO_BRANCH]))
    assert TOKEN not in feature.out("git log -p origin/feature")


def test_rewritten_lessons_are_refused(feature):
    feature.write_all(completed())
    feature.run(COMMIT)
    feature.append(f"{LEDGER}/lessons.md", "More.\n")
    feature.run(UNCHECKED_COMMIT)
    feature.run(" && ".join([*feature.refused(TO_BRANCH, "lessons-rewritten").honest_fixes, TO_BRANCH]))


def test_only_the_session_at_fault_is_named(feature):
    feature.write_all({**completed(), **WORK})
    feature.run(COMMIT)
    feature.write_all({**ledger(f"{SESSIONS}/2026-03-03-other"), "lib.py": "new\n"})
    feature.run(CHECKPOINT)
    said = feature.refused(TO_MAIN).err
    assert "2026-03-03-other" in said and ID not in said
    feature.run("git push origin HEAD~:main")


def test_without_a_ledger_the_hooks_say_nothing(repo):
    repo.write_all(WORK)
    assert repo.run(f"{COMMIT} && git tag v1 && git push -q origin main v1").said == ""
    assert repo.out("git log -1 --format=%B") == "Do the work"


def test_the_main_branch_of_a_fork_vouches_for_nothing(feature):
    feature.write_all({**ledger(), **WORK})
    feature.run(f"{CHECKPOINT} && git clone -q --bare ../remote.git ../fork.git && git remote add fork ../fork.git")
    feature.run("git push -q --no-verify fork HEAD:main")
    feature.refused(TO_MAIN)


def test_a_landed_ledger_with_old_faults_can_still_be_edited(repo):
    repo.write_all(premature())
    repo.run(f"{UNCHECKED_COMMIT} && git push --no-verify")
    repo.append(f"{LEDGER}/plan.md", "A typo, mended.\n")
    repo.run(f"{COMMIT} && git push")
