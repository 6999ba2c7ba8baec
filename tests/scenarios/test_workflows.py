"""Each workflow from its first step to the push, and what its own records mean to the gates."""

import pytest

from samples import (
    CHECKS,
    GSD,
    GSD_PHASE,
    ID,
    LEDGER,
    POLICY,
    REVIEWERS,
    SPINES,
    SUPERPOWERS,
    SUPERPOWERS_PATH,
    completed,
    ledger,
)
from sandbox import COMMIT, FINISH, UNCHECKED_COMMIT, UNHOOKED

UNITS_PATH = "docs/plans/2026-03-02-001-feat-csv-export-plan.md"
UNITS = "# Export\n\n## Implementation Units\n\n### U1. Rows\n\n### U2. Button\n"
SOLUTION = "docs/solutions/bugs/commas.md"
ADVICE = "---\ntitle: Commas split fields\nproblem_type: bug\n---\n\n## Prevention\n\nQuote them all.\n"
VERIFICATION = f"{GSD_PHASE}/02-VERIFICATION.md"
PHASE_DONE = {**GSD, **SPINES["gsd"].first, **SPINES["gsd"].second}
PROGRESS = ".superpowers/sdd/2026-03-02-csv-export/progress.md"


def verified(status):
    return {VERIFICATION: f"---\nstatus: {status}\n---\n\n# Verification\n"}


def step(repo, subject, files):
    """One commit of the workflow's, which must pass without a warning."""
    repo.write_all(files)
    assert not repo.run(f"git add -A && git commit -qm '{subject}'").warnings


@pytest.fixture
def building(team):
    team.adopt({**POLICY, ".ledgergate.yaml": f"{CHECKS}{REVIEWERS}checkpoints: build\n"})
    return team


class TestFromStartToFinish:
    def finished(self, repo, options=""):
        assert not repo.run(f"ledgergate finish {options}").warnings
        step(repo, "Close the session", {})

    def test_compound_engineering(self, building):
        folder = building.start("'Downloads for the accountants'")
        step(building, "Plan", {UNITS_PATH: UNITS})
        step(building, "Write the rows (U1)", {"rows.py": "1\n"})
        step(building, "Add the button (U2)", {"button.py": "2\n"})
        step(building, "Compound", {SOLUTION: ADVICE, "CONCEPTS.md": "# Concepts\n\nAn export is a file.\n"})
        self.finished(building)
        assert not building.lands().warnings
        lessons = building.read(f"{folder}/lessons.md")
        assert f"[Commas split fields](../../../{SOLUTION})" in lessons and "Quote them" not in lessons
        assert "2 of 2 tasks done" in building.read(f"{folder}/plan.md")
        assert building.requests()[-1]["files"] == ["button.py", "rows.py"]
        assert building.out("ledgergate lessons commas").count("Commas split fields") == 1

    def test_superpowers(self, building):
        building.run("git switch -q main")
        folder = building.start("'Downloads for the accountants'")
        step(building, "Plan", {SUPERPOWERS_PATH: SUPERPOWERS})
        building.run("git worktree add -qb export ../tree")
        tree = building.at("../tree")
        tree.write_all({".superpowers/sdd/.gitignore": "*\n", PROGRESS: f"# Ledger — plan: {SUPERPOWERS_PATH}\n"})
        for number in (1, 2):
            step(tree, f"Task {number}", {f"part{number}.py": "new\n"})
            tree.append(PROGRESS, f"Task {number}: complete\n")
        tree.run("rm -r .superpowers")
        self.finished(tree, "--lesson 'Quote every field'")
        building.run("git merge --no-ff --no-edit export && git worktree remove ../tree")
        assert not building.lands().warnings
        index = building.read(f"{folder}/plan.md")
        assert "at least 1 of 2 tasks done" in index and "Next task" not in index


class TestTheWorkflowsVerdict:
    TYPED = completed(Primary_spine="gsd", Authoritative_plan=GSD_PHASE, evidence="")

    def test_gaps_stop_finish_before_a_reviewer_is_asked(self, building):
        building.write_all({**PHASE_DONE, **verified("gaps_found"), "app.py": "new\n"})
        assert VERIFICATION in building.refused("ledgergate finish --lesson Quote", "workflow-gate-failed").err
        building.refused("ledgergate set spine none && ledgergate finish --lesson Quote", "workflow-gate-failed")
        assert not building.requests()
        building.run(f"ledgergate set plan {GSD_PHASE}")
        building.write_all(verified("human_needed"))
        assert building.run("ledgergate finish --lesson Quote").warnings == ["workflow-gate-failed"]

    def test_every_door_holds_a_typed_ledger_to_it_until_it_is_mended(self, team):
        team.write_all({**PHASE_DONE, **verified("gaps_found"), **self.TYPED, "app.py": "new\n"})
        team.refused(COMMIT, "workflow-gate-failed", "evidence-missing")
        team.run(UNCHECKED_COMMIT)
        team.is_stopped("workflow-gate-failed")
        team.write_all(verified("passed"))
        team.run(COMMIT)
        team.lands()
        team.write_all(verified("gaps_found"))
        team.append(f"{LEDGER}/plan.md", "\nA later note.\n")
        team.run(f"{COMMIT} && git push -q")

    def test_a_failure_in_any_plan_that_the_session_worked_on_holds_also_in_an_archive(self, team):
        team.write_all({**GSD, ".planning/quick/1-typo/1-PLAN.md": "<objective>Mend it</objective>\n"})
        team.start("Typo --plan .planning/quick/1-typo")
        team.run(f"echo x > app.py && {FINISH} && {COMMIT}")
        team.write_all(verified("gaps_found"))
        team.refused("ledgergate close", "workflow-gate-failed")
        team.run(UNCHECKED_COMMIT)
        team.is_stopped("workflow-gate-failed")
        team.run(f"mkdir .planning/milestones && git mv .planning/phases .planning/milestones/v1-phases && {COMMIT}")
        team.is_stopped("workflow-gate-failed")

    def test_gaps_found_after_finish_are_closed_along_the_refusals_steps(self, building):
        building.write_all({".git/info/exclude": ".planning\n", **PHASE_DONE, "app.py": "new\n"})
        building.run(f"ledgergate finish --lesson Quote && {COMMIT}")
        building.write_all(verified("gaps_found"))
        refusal = building.refused("git push origin HEAD:main", "workflow-gate-failed")
        building.run(" && ".join(fix for fix in refusal.fixes if fix.startswith("ledgergate set")))
        step(building, "feat(02-03): close the gap", {"app.py": "newer\n", **verified("passed")})
        building.run(f"ledgergate finish && {COMMIT}")
        building.lands()

    def test_a_pass_from_before_the_branch_is_no_evidence(self, repo):
        repo.write_all({**PHASE_DONE, **verified("passed")})
        repo.run(f"{COMMIT} && git push -q && ledgergate start Polish --plan {GSD_PHASE} && echo x > app.py")
        repo.refused("ledgergate review ship && ledgergate close --lesson Quote", "evidence-missing")

    def test_an_ignored_pass_and_lesson_still_count_at_the_server(self, team):
        team.write_all({".git/info/exclude": ".planning\n", **GSD})
        team.start()
        lessons = {f"{GSD_PHASE}/02-LEARNINGS.md": "# Rows\n\n## Lessons\n\nQuote.\n"}
        team.write_all({**PHASE_DONE, **verified("passed"), **lessons, "app.py": "new\n"})
        team.run(f"ledgergate review ship && ledgergate close && {COMMIT}")
        team.lands()

    def test_gaps_in_a_phase_that_the_session_never_touched_are_not_its_own(self, repo):
        repo.write_all({**PHASE_DONE, **verified("gaps_found")})
        repo.run(f"{COMMIT} && git push -q && ledgergate start Typo --spine gsd && echo x > app.py && {FINISH}")


def test_a_unit_that_was_committed_before_the_session_counts(feature):
    step(feature, "Plan", {UNITS_PATH: UNITS})
    step(feature, "Rows (U1)", {"rows.py": "1\n"})
    feature.refused(f"ledgergate start Export && {FINISH}", "plan-incomplete")


def test_a_solution_that_is_corrected_unwritten_or_another_sessions_is_no_lesson(feature):
    feature.write(SOLUTION, ADVICE)
    feature.run(f"{UNCHECKED_COMMIT} && {UNHOOKED} push -q origin HEAD:main")
    feature.replace(SOLUTION, "them all", "each")
    feature.write_all({"docs/solutions/empty.md": "# Commas\n", "docs/solutions/theirs.md": ADVICE, **completed()})
    feature.append(f"{LEDGER}/lessons.md", "\n[Commas](../../../docs/solutions/theirs.md)\n")
    assert "lessons are not written" in feature.run("ledgergate start Second && ledgergate close", status=2).err


def test_a_unit_is_done_by_a_commit_of_the_plans_session_unless_that_is_reverted(feature):
    def done_after(*messages):
        for message in messages:
            feature.write("rows.py", message)
            feature.run(f"git add -A && {UNHOOKED} commit -qm '{message}'")
        return feature.run(f"ledgergate plan {UNITS_PATH} --json").json["tasks_done"]

    trailer = f"\n\nSession-Ledger: {ID}"
    feature.write_all({UNITS_PATH: UNITS, **ledger(Authoritative_plan=UNITS_PATH)})
    assert done_after("Plan", "Fees (U2)", f"Rows (U1){trailer}") == 1
    assert done_after(f"Button (U2){trailer}") == 2
    for done in (1, 2):
        feature.run(f"{UNHOOKED} revert --no-edit HEAD")
        assert done_after() == done


def test_progress_that_a_command_saw_outlives_its_file(feature):
    feature.write_all({SUPERPOWERS_PATH: SUPERPOWERS, ".git/info/exclude": ".superpowers\n", "app.py": "new\n"})
    folder = feature.start()
    feature.write(PROGRESS, "Task 1: complete\nTask 2: complete\n")
    feature.run("ledgergate verify -- true && ledgergate review ship && rm -r .superpowers")
    feature.run("ledgergate close --lesson Quote")
    index = feature.read(f"{folder}/plan.md")
    assert "**Progress:** 2 of 2 tasks done" in index and "**Current phase:** completed" in index
