"""A block belongs to the content, and a conflict in a ledger loses neither side."""

import pytest

from samples import ID, LEDGER, POLICY, completed, ledger
from sandbox import CHECKPOINT, COMMIT, SESSIONS, UNCHECKED_COMMIT
from sandbox import FINISH as BY_HAND

FINISH = "ledgergate finish --lesson 'Quote every field'"
BY_ANN = "ledgergate review block --by Ann --note 'Wrong columns'"
DROP_THE_LEDGER = f"{CHECKPOINT} && git rm -qr {SESSIONS} && git commit -qm 'Drop the ledger'"


def test_a_new_session_inherits_the_block(policed):
    policed.run(
        f"ledgergate start One && echo BUG >> app.py && ! {FINISH} && {DROP_THE_LEDGER} && ledgergate start Two"
    )
    assert "nobody was asked" in policed.run(FINISH, 1).err and len(policed.requests()) == 1
    policed.run(f"sed -i s/BUG/fine/ app.py && {FINISH} && {COMMIT}")
    assert policed.requests()[1]["previous_findings"][0]["title"] == "A comma splits it"
    policed.lands()


def test_only_a_person_lifts_a_persons_block_and_the_reviewers_are_then_asked(policed):
    leaving = f"git rm -qrf {SESSIONS} && ledgergate start Two"
    policed.run(f"ledgergate start One && echo x >> app.py && {BY_ANN} && {leaving} && echo y >> app.py")
    assert "Ann" in policed.run(FINISH, 1).err and not policed.requests()
    policed.refused("ledgergate review ship --model x/gamma", "review-blocked")
    policed.run("ledgergate review ship --by Ann")
    assert "review-pending" in policed.refused(COMMIT).errors
    policed.run(f"{FINISH} && {COMMIT}")
    assert len(policed.requests()) == 1
    policed.lands()


def test_a_block_of_other_files_or_on_another_branch_holds_nothing_else(policed):
    policed.run(f"ledgergate start One && echo x >> app.py && {BY_ANN} && {CHECKPOINT}")
    policed.run(f"git switch -qc other origin/main && ledgergate start Two && echo y >> app.py && {FINISH}")
    policed.run("git reset -q --hard && git switch -q feature && git checkout -q origin/main app.py")
    policed.run(
        f"ledgergate set status superseded && ledgergate start Three && echo z > lib.py && {FINISH} && {COMMIT}"
    )
    policed.lands()


def test_a_ledger_written_by_hand_does_not_clear_blocked_content(team):
    team.run("git switch -qc feature && ledgergate start One && echo x >> app.py && ledgergate review block")
    team.run("ledgergate set status superseded")
    team.write_all(completed())
    team.refused(COMMIT, "review-blocked")
    team.run(f"{UNCHECKED_COMMIT} --trailer 'Session-Ledger: {ID}'")
    team.is_stopped("review-blocked")


def test_a_block_that_is_given_during_a_review_outlasts_its_ship(team):
    meanwhile = f"import os; os.system({f'env -u LEDGERGATE_REVIEWING {BY_ANN} >&2'!r})\n"
    team.adopt({**POLICY, "review.py": meanwhile + POLICY["review.py"]})
    assert "Wrong columns" in team.run(f"echo x >> app.py && {FINISH}", 1).out
    assert "review-blocked" in team.refused(COMMIT).errors


@pytest.fixture
def two_copies(box, policed):
    """Ours is finished, and theirs, which is pushed, has a person's block."""
    policed.run(f"ledgergate start One && echo x >> app.py && {CHECKPOINT} && git push -qu origin feature")
    theirs = box.clone(options="-b feature")
    theirs.run(f"{BY_ANN} && ledgergate decide Theirs --reason Speed --consequence Memory && {CHECKPOINT} && git push")
    policed.run(f"ledgergate decide Ours --reason Size --consequence Time && {FINISH} && {COMMIT}")
    return policed


def test_a_merge_that_takes_our_side_does_not_lose_their_block(two_copies):
    two_copies.run("git pull -q --no-rebase --no-edit -X ours")
    refusal = two_copies.is_stopped("review-blocked")
    two_copies.run(" && ".join([*refusal.honest_fixes[:2], "ledgergate finish", COMMIT]))
    two_copies.lands()


@pytest.mark.parametrize(("pull", "going_on"), [("--rebase", "git rebase --continue"), ("--no-rebase", None)])
def test_a_conflict_is_mended_with_what_both_sides_recorded(two_copies, pull, going_on):
    two_copies.run(f"! git pull -q {pull}" + ("" if going_on else f" && {UNCHECKED_COMMIT}"))
    assert "ledgergate mend" in two_copies.attempt("ledgergate status").said
    two_copies.run(f"ledgergate mend && {going_on or COMMIT}")
    assert two_copies.out(f"grep -h '^## D' {SESSIONS}/*/decisions.md | cut -c 4-8").split() == ["D-001", "D-002"]
    assert "Ann" in two_copies.run("ledgergate finish", 1).err
    two_copies.run(f"ledgergate review ship --by Ann && ledgergate finish && {COMMIT}")
    assert not two_copies.lands().warnings


def test_two_lessons_that_conflict_are_both_kept(box, team):
    team.run(f"git switch -qc feature && ledgergate start One && echo x >> app.py && {CHECKPOINT}")
    team.run("git push -qu origin feature")
    box.clone(options="-b feature").run(f"{BY_HAND.replace('Quote every', 'Trim each')} && {COMMIT} && git push")
    team.run(f"{BY_HAND} && {COMMIT} && ! git pull -q --no-rebase && ledgergate mend && git commit -q --no-edit")
    report = team.out("ledgergate report")
    assert "Lesson: Quote every field" in report and "Later lesson: Trim each field" in report
    team.lands()


def test_a_block_written_by_hand_outlasts_a_merge_too(team):
    team.write_all({**ledger(), "app.py": "new\n"})
    team.run(f"git switch -qc feature && {CHECKPOINT} && git switch -qc theirs")
    team.replace(f"{LEDGER}/session.md", "verdict: pending", "verdict: block")
    team.run(f"{CHECKPOINT} && git switch -q feature")
    team.write_all(completed())
    team.run(f"{COMMIT} && git merge -q --no-edit -X ours theirs")
    team.is_stopped("review-blocked")
    team.run(f"ledgergate review ship --by Ann && {COMMIT}")
    team.lands()


def test_a_block_reopens_a_session_and_stops_the_push_though_no_commit_has_it(policed):
    policed.run(f"echo x >> app.py && {FINISH} && {COMMIT} && {BY_ANN} && {CHECKPOINT} && git reset -q --hard HEAD~")
    policed.refused("git push origin HEAD:main", "review-blocked")
    policed.run(f"ledgergate review ship --by Ann && {FINISH} && {COMMIT}")
    policed.lands()
