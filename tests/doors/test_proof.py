"""A proof from `finish` to the doors and the report, with the real pytest."""

import pytest

import suites
from sandbox import COMMIT, SESSIONS
from suites import FINISH, IDLE_TEST, MEND, PROVE, RAISE, TEST_PRICE, reported, runs, shop, top_of_report

RERUN = "ledgergate check --range origin/main..HEAD --protected --run"


def test_a_fix_needs_a_test_that_fails_without_it(team):
    repo = shop(team)
    repo.refused(f"{MEND} && {FINISH} --type 4", "fix-unproven")
    assert runs(repo) == 3 and not repo.requests()  # The tip, the base and the probe. No review is paid for.
    repo.refused(f"{IDLE_TEST} && {FINISH}", "fix-unproven")
    assert runs(repo) == 4  # The base's run is kept. The new tests get a probe of their own.
    repo.run("ledgergate review run && git add -A && git commit -qm Fix --no-verify")
    repo.is_stopped("fix-unproven")
    assert "1 test fails without this change" in repo.run(f"{PROVE} && {FINISH}").err
    (proof,) = reported(repo)["proof"]
    assert (proof["state"], proof["fail_first"]) == ("known", ["tests.test_price::test_refund"])
    assert top_of_report(repo) == ""
    repo.lands()


CHEATS = {
    "delete": ("gone", f"sed -i '/def test_total/,+1d' {TEST_PRICE}"),
    "skip": ("skipped", f"sed -i 's/^def test_total/import pytest\\n@pytest.mark.skip\\n&/' {TEST_PRICE}"),
    "loosen": ("broken", f"sed -i 's/== 20/>= 20/' {TEST_PRICE}"),
    "bend": ("broken", f"sed -i 's/== 20/== 22/' {TEST_PRICE}"),
    "deselect": ("gone", f"printf '[pytest]\\naddopts = --deselect {TEST_PRICE}::test_total\\n' > pytest.ini"),
}


@pytest.mark.parametrize(("kind", "cheat"), CHEATS.values(), ids=CHEATS)
def test_a_cheat_reaches_the_reviewer_and_the_top_of_the_report(feature, kind, cheat):
    repo = shop(feature)
    repo.run(f"{RAISE} && {cheat} && {FINISH}")
    (question,) = repo.requests()[0]["questions"]
    assert question["id"] == "T1" and question["text"].endswith(": tests.test_price::test_total")
    assert reported(repo)["proof"][0][kind] == ["tests.test_price::test_total"]
    assert "the reviewer accepts that: `tests.test_price::test_total`" in top_of_report(repo)


def test_a_move_raises_nothing_and_the_working_tree_is_only_read(feature):
    repo = shop(feature)
    repo.run(f"git mv {TEST_PRICE} tests/test_sums.py && {MEND} && ledgergate start Move && {suites.PYTEST}")
    before = repo.files("src"), repo.files("tests"), repo.out("git status --porcelain -- src tests")
    repo.run(FINISH)
    assert (repo.files("src"), repo.files("tests"), repo.out("git status --porcelain -- src tests")) == before
    assert repo.out('ls "$TMPDIR"') == "" and repo.requests()[0]["questions"] == []
    session = reported(repo)
    assert session["proof"][0]["state"] == "known" and session["needs_a_person"] == []


def test_a_copy_that_loads_the_working_trees_code_proves_nothing_and_refuses_nothing(team):
    repo = shop(team, f"export PYTHONPATH={team.root}/src; {suites.PYTEST}")
    repo.run(f"{MEND} && {PROVE} && {FINISH} --type 4")
    (proof,) = reported(repo)["proof"]
    assert proof["state"] == "unknown" and "with src/*.py spoiled" in proof["reason"]
    assert "Nothing was proved" in top_of_report(repo)
    repo.lands()


def test_a_test_that_is_found_lost_after_the_ship_needs_another(feature):
    repo = shop(feature)
    repo.run(f"ledgergate start Tidy && {CHEATS['delete'][1]} && ledgergate review run && ledgergate verify")
    assert "not asked about 1 claim" in repo.refused("ledgergate close --lesson 'Keep tests'", "review-stale").said
    repo.run(f"echo unmet > ../ruling && {FINISH}", status=1)
    assert "T1 unmet" in repo.refused(COMMIT, "review-blocked", "lessons-pending").err


def test_ci_measures_again_whatever_the_ledger_says(feature):
    repo = shop(feature)
    repo.run(f"{CHEATS['delete'][1]} && {MEND} && {FINISH} && {COMMIT} && {RERUN}")
    forge = """python -c 'import json, sys
pins = json.load(open(sys.argv[1]))
pins["runs"]["tests"]["proof"] = {"fail_first": ["a::x"], "of_fix": True}
json.dump(pins, open(sys.argv[1], "w"))' """
    repo.run(f"{forge} {SESSIONS}/*/pins.json && ledgergate set type bug && {COMMIT} && {RERUN.removesuffix('--run')}")
    found = repo.run(f"{RERUN} --format json", status=1).json["findings"]
    expected = [("fix-unproven", []), ("review-stale", ["tests.test_price::test_total"])]
    assert sorted((one["rule"], one["files"]) for one in found) == expected
