"""Declared checks and formatters, and where the policy comes from."""

import pytest

from samples import CHECKS, POLICY, REVIEWERS, completed
from sandbox import COMMIT, UNCHECKED_COMMIT

CONFIG = ".ledgergate.yaml"
START = "ledgergate start Export"
FINISH = "ledgergate finish --lesson 'Quote every field'"


def test_only_the_declared_command_counts(policed):
    policed.run(f"{START} && echo BROKEN >> app.py")
    policed.refused("ledgergate verify", "check-required")
    assert "not the declared command" in policed.run("ledgergate verify -- true && ledgergate set tests passed").err
    policed.refused("ledgergate review run && ledgergate close --lesson x", "check-required")
    policed.run("echo fine > app.py && ledgergate verify -- sh check.sh && ledgergate verify -- true")
    assert "no declared check is due" in policed.run("ledgergate verify").err
    assert policed.read("../runs") == "run\n" * 2


def test_a_check_is_due_for_its_own_paths_and_runs_from_the_root(team):
    types = "  types: {run: echo types >> ../runs, paths: ['*.py']}\n"
    team.adopt({CONFIG: f"checks:\n  pipe: {{run: false | cat, paths: [web]}}\n{types}", "docs/a.md": ""})
    team.run(f"{START} && cd docs && echo x > b.py && ledgergate verify && echo x > a.md && ledgergate verify")
    assert team.read("../runs") == "types\n"
    team.run("rm docs/b.py && echo x > app.py && ledgergate verify && git checkout app.py && echo x > c.py")
    assert "pipe check, `false | cat`, failed" in team.refused("mkdir web && echo x > web/a && ledgergate verify").err
    assert team.read("../runs") == "types\n" * 3


def test_deleting_a_file_that_a_check_saw_makes_it_due(policed):
    policed.run(f"{START} && echo x | tee new.py app.py && ledgergate verify && rm new.py")
    policed.refused("ledgergate review run && ledgergate close --lesson x", "check-required")
    policed.run(FINISH)


def test_taking_one_file_back_after_the_finish_makes_the_check_due(policed):
    policed.run(f"echo x | tee -a app.py lib.py && {FINISH} && git checkout lib.py && {UNCHECKED_COMMIT}")
    refusal = policed.is_stopped("check-required")
    policed.run(" && ".join(refusal.honest_fixes))
    policed.lands()


def test_a_push_needs_every_file_that_the_check_saw(policed):
    policed.run(f"echo x | tee -a app.py new.py notes.txt && {FINISH} && git commit -qam Export")
    refusal = policed.is_stopped("check-required")
    assert "new.py" in refusal.fixes[0]
    policed.run("git add new.py && git commit -qm 'Add the module'")
    assert "notes.txt" in policed.is_stopped("check-required", "review-left-out").said
    policed.run(f"rm notes.txt && ledgergate finish && {COMMIT}")
    policed.lands()


def test_a_later_session_may_take_a_file_back(policed):
    policed.run(f"echo x | tee -a app.py lib.py && {FINISH} && {COMMIT}")
    policed.run(f"git checkout origin/main lib.py && {FINISH} --title Undo && {COMMIT}")
    policed.lands()


def test_a_check_that_rewrites_a_tracked_file_every_time_is_named(team):
    team.adopt({CONFIG: "checks:\n  tests: echo run >> report.txt\n", "report.txt": ""})
    assert (
        "report.txt changed during the second" in team.run(f"{START} && echo x >> app.py && ledgergate verify", 1).err
    )
    team.run("echo report.txt > .gitignore && git rm -q --cached report.txt && ledgergate verify")


def test_a_branch_that_lacks_the_bases_new_check_is_told_to_rebase(box, policed):
    box.upstream_commit(f"echo true > lint.sh && sed -i '/^checks:/a\\  lint: sh lint.sh' {CONFIG}")
    assert "lacks lint.sh" in policed.refused(f"git fetch -q && echo x >> app.py && {FINISH}", "check-required").err
    policed.run(f"git commit -qam wip && git rebase -q origin/main && {FINISH}")


def test_a_failed_check_that_the_branch_drops_again_names_the_way_out(policed):
    policed.run(f"sed -i '/^checks:/a\\  lint: exit 1' {CONFIG} && echo x >> app.py && ! {FINISH}")
    refusal = policed.refused(f"git checkout {CONFIG} && {FINISH}", "verification-failed")
    assert "waive verification-failed" in refusal.err
    policed.run(f"ledgergate waive verification-failed --reason 'The linter was only tried' && {FINISH}")


def test_what_checks_leave_behind_sends_finish_into_no_loop(team):
    checks = "checks:\n  one: echo 1 > one.log\n  two: echo 2 > two.log; sed -i s/old/new/ lib.py\n"
    team.adopt({**POLICY, CONFIG: f"formatters: ['grep -q tidy app.py || ! echo tidy >> app.py']\n{checks}{REVIEWERS}"})
    assert "the work changed while one ran: one.log" in team.run(f"echo x >> app.py && {FINISH}").err
    assert "+tidy" in team.requests()[0]["diff"]
    team.run(f"echo y >> app.py && {FINISH} && {COMMIT}")
    team.lands()


@pytest.mark.parametrize(
    ("config", "rules"),
    [
        (
            "rules: {check-required: off, review-not-run: off}\nprotected: [none]\n",
            ("check-required", "review-not-run"),
        ),
        ("checks: {tests: 'true'}\nreviewers: [person]\n", ("check-required", "review-not-run")),
    ],
)
def test_a_branch_does_not_loosen_its_own_policy(policed, config, rules):
    policed.write_all({**completed(), CONFIG: config, "app.py": "BROKEN\n"})
    policed.attempt("ledgergate verify || ledgergate review ship --by Tester")
    policed.refused(COMMIT, *rules)
    policed.run(UNCHECKED_COMMIT)
    policed.is_stopped(*rules)


def test_removing_a_typed_ledger_does_not_hide_it_from_the_policy(policed):
    policed.write_all({**completed(), "app.py": "BROKEN\n"})
    policed.run(f"{UNCHECKED_COMMIT} && git rm -rq .agent-work && {UNCHECKED_COMMIT}")
    policed.is_stopped("session-required")


class TestABranchThatChangesACommand:
    def test_its_own_counts_where_it_has_moved_the_file(self, policed):
        policed.replace(CONFIG, "check.sh", "test.sh")
        policed.run(f"git mv check.sh test.sh && {FINISH} && {COMMIT}")
        assert "`sh test.sh`, where the base runs `sh check.sh`" in policed.lands().err

    def test_otherwise_the_refusal_names_the_waiver(self, policed):
        policed.write_all({CONFIG: f"checks: {{tests: test -f app.py}}\n{REVIEWERS}", "app.py": "BROKEN is a word\n"})
        assert "ledgergate waive check-required" in policed.refused(FINISH, "check-required").err
        policed.run(f"ledgergate waive check-required --reason 'The word is allowed now' && {FINISH} && {COMMIT}")
        assert policed.lands().warnings == ["check-required"]

    def test_a_policy_that_nobody_can_meet_is_mended_in_a_change_of_its_own(self, team):
        strict = "waivers: false\nrequire_session: true\n"
        team.adopt({**POLICY, CONFIG: f"{strict}checks: {{tests: 'false'}}\nreviewers: [{{command: 'false'}}]\n"})
        team.write(CONFIG, strict + CHECKS + REVIEWERS)
        team.run(f"{FINISH} && {COMMIT}")
        team.lands()
