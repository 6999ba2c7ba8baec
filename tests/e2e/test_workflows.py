"""Each workflow from its first step to the push, and what its own records mean to the gates."""

import pytest

from samples import CHECKS, GSD, GSD_PHASE, LEDGER, POLICY, REVIEWERS, SPINES, SUPERPOWERS, SUPERPOWERS_PATH, completed
from sandbox import CHECKPOINT, COMMIT, FINISH, UNCHECKED_COMMIT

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
        step(building, "Brainstorm", {"docs/brainstorms/2026-03-01-files-requirements.md": "# Files\n\nNo export.\n"})
        step(building, "Plan", {UNITS_PATH: UNITS})
        step(building, "Write the rows (U1)", {"rows.py": "1\n"})
        step(building, "Add the button (U2)", {"button.py": "2\n"})
        step(building, "Mend what the review found", {"rows.py": "3\n"})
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
        step(building, "Design", {"docs/superpowers/specs/2026-03-01-files-design.md": "# Files\n\nA file.\n"})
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

    def test_gsd(self, building):
        building.run("git switch -q main")
        folder = building.start("'Downloads for the accountants'")
        plans = {name: text for name, text in GSD.items() if name.endswith("PLAN.md")}
        step(building, "docs: create roadmap", {name: GSD[name] for name in GSD.keys() - plans.keys()})
        step(building, "docs(02): capture context", {f"{GSD_PHASE}/02-CONTEXT.md": "# Context\n"})
        step(building, "docs(02): create phase plan", plans)
        for number, summary in enumerate((SPINES["gsd"].first, SPINES["gsd"].second), 1):
            step(building, f"feat(02-0{number}): build it", {f"part{number}.py": "new\n"})
            step(building, f"docs(02-0{number}): complete the plan", summary)
        step(building, "docs(02): review", {f"{GSD_PHASE}/02-REVIEW.md": "---\nstatus: clean\n---\n"})
        moved_on = GSD[".planning/STATE.md"].replace("2 of 3", "3 of 3")
        step(building, "docs(phase-2): complete", {**verified("passed"), ".planning/STATE.md": moved_on})
        step(building, "docs(02): learnings", {f"{GSD_PHASE}/02-LEARNINGS.md": "# Rows\n\n## Lessons\n\nQuote.\n"})
        self.finished(building)
        assert not building.lands().warnings
        assert "02-LEARNINGS.md)" in building.read(f"{folder}/lessons.md")
        assert "2 of 2 tasks done" in building.read(f"{folder}/plan.md")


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
        team.run(f"{COMMIT} && ledgergate check")
        team.lands()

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

    def test_an_ignored_pass_still_counts_at_the_server(self, team):
        team.write_all({".git/info/exclude": ".planning\n", **GSD})
        team.start()
        team.write_all({**PHASE_DONE, **verified("passed"), "app.py": "new\n"})
        team.run(f"ledgergate review ship && ledgergate close --lesson Quote && {COMMIT}")
        team.lands()

    def test_gaps_in_a_phase_that_the_session_never_touched_are_not_its_own(self, repo):
        repo.write_all({**PHASE_DONE, **verified("gaps_found")})
        repo.run(f"{COMMIT} && git push -q && ledgergate start Typo --spine gsd && echo x > app.py && {FINISH}")


@pytest.mark.parametrize("whose", ["landed", "corrected", "an earlier session's", "unwritten"])
def test_a_solution_that_is_not_this_sessions_lesson(feature, whose):
    feature.write_all({SOLUTION: "# Commas\n" if whose == "unwritten" else ADVICE, UNITS_PATH: UNITS})
    if whose in ("landed", "corrected"):
        feature.run(f"{COMMIT} && git push -q origin HEAD:main")
        feature.replace(SOLUTION, "them all", "each" if whose == "corrected" else "them all")
    elif whose == "an earlier session's":
        feature.session("First", "echo 1 > app.py")
    feature.run("ledgergate start Second && echo 2 > app.py && ledgergate verify -- true && ledgergate review ship")
    assert "lessons are not written" in feature.run("ledgergate close", status=2).err


class TestUnitsDoneByCommits:
    def done(self, repo):
        return repo.run(f"ledgergate plan {UNITS_PATH} --json").json["tasks_done"]

    def test_a_commit_counts_for_the_newest_plan_of_its_author(self, repo):
        step(repo, "Plan", {UNITS_PATH: UNITS})
        repo.run("git commit --allow-empty -m 'Theirs (U2)' --author 'Mate <mate@example.com>'")
        step(repo, "Rows (U1)", {"rows.py": "1\n"})
        assert self.done(repo) == 1
        step(repo, "Plan the fees", {UNITS_PATH.replace("csv-export", "fees"): UNITS})
        step(repo, "Fees (U1, U2)", {"fees.py": "1\n"})
        assert self.done(repo) == 1

    def test_a_later_plan_of_the_same_session_has_its_own_units(self, feature):
        feature.write(UNITS_PATH, UNITS)
        feature.start()
        step(feature, "wip: rows (U1)", {"rows.py": "1\n"})
        step(feature, "Plan the fees", {UNITS_PATH.replace("csv-export", "fees"): UNITS})
        step(feature, "wip: fees (U2)", {"fees.py": "1\n"})
        assert feature.run("ledgergate status --json").json["plan"]["tasks_done"] == 1

    def test_a_revert_takes_a_unit_back_and_its_revert_restores_it(self, feature):
        feature.write(UNITS_PATH, UNITS)
        folder = feature.start()
        step(feature, "wip: rows (U1)", {"rows.py": "1\n"})
        assert "1 of 2" in feature.out(f"ledgergate sync && {CHECKPOINT} && cat {folder}/plan.md")
        step(feature, "wip: button (U2)", {"button.py": "1\n"})
        assert "2 of 2" in feature.out(f"ledgergate sync && {CHECKPOINT} && cat {folder}/plan.md")
        assert "1 of 2" in feature.out(f"git revert --no-edit HEAD^ && ledgergate sync && cat {folder}/plan.md")
        feature.run(f"{CHECKPOINT} && git revert --no-edit HEAD^")
        assert self.done(feature) == 2


def test_progress_that_a_command_saw_outlives_its_file(feature):
    feature.write_all({SUPERPOWERS_PATH: SUPERPOWERS, ".git/info/exclude": ".superpowers\n", "app.py": "new\n"})
    folder = feature.start()
    feature.write(PROGRESS, "Task 1: complete\nTask 2: complete\n")
    feature.run("ledgergate verify -- true && ledgergate review ship && rm -r .superpowers")
    feature.run("ledgergate close --lesson Quote")
    index = feature.read(f"{folder}/plan.md")
    assert "**Progress:** 2 of 2 tasks done" in index and "**Current phase:** completed" in index
