"""A session takes the plan that its branch wrote or changed."""

import pytest

from samples import CE, CE_PATH, GSD, GSD_PHASE, SPINES, SUPERPOWERS, SUPERPOWERS_PATH, completed, ledger
from sandbox import COMMIT, UNCHECKED_COMMIT, UNHOOKED

PLANS = "docs/superpowers/plans"
SPEC = "docs/superpowers/specs/2026-03-01-csv-export-design.md"


def named(repo):
    fields = repo.run("ledgergate status --json").json["fields"]
    return fields["Primary spine"], fields["Authoritative plan"]


def land(repo, files):
    repo.write_all(files)
    repo.run(f"{UNCHECKED_COMMIT} && {UNHOOKED} push -q")


def test_a_plan_that_arrives_in_a_subproject_is_in_that_commits_index(feature):
    folder = feature.start("Downloads")
    feature.write_all({f"api/{name}": text for name, text in GSD.items()})
    assert f"Plan: api/{GSD_PHASE} (GSD)" in feature.run(COMMIT).err
    assert "0 of 2 tasks done" in feature.out(f"git show HEAD:{folder}/plan.md")
    assert named(feature) == ("gsd", f"api/{GSD_PHASE}") and feature.out("git status --porcelain") == ""


@pytest.mark.parametrize("how", ["true", UNCHECKED_COMMIT, "echo docs > .git/info/exclude"])
def test_a_plan_that_is_there_before_start(repo, how):
    repo.write(CE_PATH, CE)
    assert f"Plan: {CE_PATH} (Compound Engineering)" in repo.out(f"{how} && ledgergate start Downloads")


def test_finish_alone_finds_the_branchs_plan(feature):
    feature.write_all({CE_PATH: CE, "app.py": "new\n"})
    feature.attempt("ledgergate finish")
    assert named(feature) == ("compound-engineering", CE_PATH)


def test_an_older_plan_is_taken_only_once_the_branch_changes_it(repo):
    land(repo, {SUPERPOWERS_PATH: SUPERPOWERS, **SPINES["openspec"].files})
    repo.write_all({".git/info/exclude": "docs/plans\n", CE_PATH: CE})
    repo.run(f"touch -t 202001010000 {CE_PATH}")
    repo.run("cd openspec/changes && mkdir archive && mv csv-export archive/2026-03-09-csv-export")
    assert "Plan:" not in repo.out("ledgergate start 'CSV export'")
    repo.write_all(SPINES["superpowers"].first)
    assert f"Plan: {SUPERPOWERS_PATH}" in repo.run(COMMIT).err


def test_a_stacked_branch_leaves_the_plan_of_the_session_below_it(feature):
    feature.write_all({SUPERPOWERS_PATH: SUPERPOWERS, **ledger(Authoritative_plan=SUPERPOWERS_PATH)})
    assert "Plan:" not in feature.out(f"{UNCHECKED_COMMIT} && git switch -qc login && ledgergate start Login")


def test_a_later_session_takes_the_plan_of_a_completed_one_once_it_changes(feature):
    feature.write_all({SUPERPOWERS_PATH: SUPERPOWERS, **completed(Authoritative_plan=SUPERPOWERS_PATH)})
    assert "Plan:" not in feature.out(f"{UNCHECKED_COMMIT} && ledgergate start Login")
    feature.write_all(SPINES["superpowers"].first)
    assert f"Plan: {SUPERPOWERS_PATH}" in feature.run(COMMIT).err


@pytest.mark.parametrize(("is_ticked", "taken"), [(True, SUPERPOWERS_PATH), (False, SPEC)])
def test_a_new_spec_comes_before_an_older_plan_only_if_that_was_just_corrected(repo, is_ticked, taken):
    land(repo, {SUPERPOWERS_PATH: SUPERPOWERS})
    repo.write_all(SPINES["superpowers"].first if is_ticked else {SUPERPOWERS_PATH: f"{SUPERPOWERS}\nA word.\n"})
    repo.write(SPEC, "# Later Design\n")
    assert f"Plan: {taken}" in repo.out("ledgergate start Login")


def test_the_plan_of_a_protected_branch_is_not_that_of_a_fix_on_top_of_it(repo):
    land(repo, {".ledgergate.yaml": "protected: [main, release/*]\n"})
    repo.write(SUPERPOWERS_PATH, SUPERPOWERS)
    repo.run(f"git switch -qc fix && {UNCHECKED_COMMIT} && {UNHOOKED} push -q origin HEAD:refs/heads/release/1")
    assert "Plan:" not in repo.out("ledgergate start Fix")


def test_a_plan_that_comes_with_a_merge_of_the_base_is_not_the_branchs(repo):
    land(repo, {SUPERPOWERS_PATH: SUPERPOWERS})
    repo.run(f"git switch -qc feature HEAD~ && ledgergate start Login && {UNCHECKED_COMMIT}")
    merge = "git merge -q --no-commit origin/main && ledgergate sync && git commit -qm Merge"
    assert "Plan:" not in repo.run(merge).said


def test_of_several_plans_none_is_picked(feature):
    feature.write_all({f"{PLANS}/left.md": SUPERPOWERS, CE_PATH: CE})
    result = feature.run("ledgergate start 'CSV export'")
    assert result.warnings == ["plan-missing"] and "left.md" in result.err
    assert f"ledgergate set plan {CE_PATH}" in result.err
    feature.run(f"ledgergate set plan {CE_PATH}")
    assert named(feature) == ("compound-engineering", CE_PATH)


@pytest.mark.parametrize("trouble", [f"cp {SUPERPOWERS_PATH} {PLANS}/b.md", f"printf '\\351' >> {SUPERPOWERS_PATH}"])
def test_a_session_is_not_closed_while_its_branch_has_a_plan_that_it_could_not_take(feature, trouble):
    feature.write(SUPERPOWERS_PATH, SUPERPOWERS)
    feature.run(f"{trouble} && ledgergate start Login && ledgergate verify -- true && ledgergate review ship")
    feature.refused("ledgergate close --lesson 'Quote every field'", "plan-missing")
    feature.run("ledgergate set spine none && ledgergate close --lesson 'Quote every field'")


def test_a_spec_gives_way_to_a_plan_which_then_stays(feature):
    feature.write(SPEC, "# Design\n\n## Goal\n\nA file.\n")
    assert f"Plan: {SPEC}" in feature.out("ledgergate start Downloads")
    feature.write(CE_PATH, CE)
    feature.run(COMMIT)
    feature.write(SUPERPOWERS_PATH, SUPERPOWERS)
    assert named(feature) == ("compound-engineering", CE_PATH) and "Plan:" not in feature.out("ledgergate sync")


def test_a_named_spec_gives_way_only_to_a_plan_that_mentions_it(feature):
    feature.write_all({SPEC: "# Design\n\nA file.\n", f"{PLANS}/other.md": SUPERPOWERS})
    assert f"Plan: {SPEC}" in feature.out(f"ledgergate start Downloads --plan {SPEC}")
    feature.write(SUPERPOWERS_PATH, f"{SUPERPOWERS}\n**Spec:** {SPEC}\n")
    assert f"Plan: {SUPERPOWERS_PATH}" in feature.out("ledgergate sync")


@pytest.mark.parametrize(
    ("spine", "current", "new", "file"),
    [
        ("gsd", ".planning", ".planning/phases/03-import", "03-01-PLAN.md"),
        ("spec-kit", "specs/001-cart", "specs/002-fees", "spec.md"),
    ],
)
def test_the_workflows_current_plan_stands_in_until_the_branch_writes_one(repo, spine, current, new, file):
    land(repo, {**GSD, "specs/001-cart/spec.md": "# Cart\n", ".specify/feature.json": '{"dir": "specs/001-cart"}'})
    assert f"Plan: {current} (" in repo.out(f"ledgergate start Uploads --spine {spine}")
    repo.write(f"{new}/{file}", "# Uploads\n")
    assert f"Plan: {new} (" in repo.run(COMMIT).err


def test_a_plan_that_is_written_in_by_hand_stays_and_is_read_by_its_own_spine(feature):
    feature.write(CE_PATH, CE)
    feature.run(f"{UNCHECKED_COMMIT} && {UNHOOKED} push -q origin HEAD:main")
    feature.write(SUPERPOWERS_PATH, SUPERPOWERS)
    folder = feature.start("Downloads")
    feature.replace(f"{folder}/session.md", SUPERPOWERS_PATH, CE_PATH)
    feature.run(COMMIT)
    assert named(feature)[1] == CE_PATH and "Unit 1: Write the rows" in feature.read(f"{folder}/plan.md")


class TestNoSpine:
    def test_it_stays(self, feature):
        feature.write_all(ledger())
        feature.write(SUPERPOWERS_PATH, SUPERPOWERS)
        assert feature.run(COMMIT).said == "" and named(feature) == ("none", "none")

    def test_an_adopted_plan_can_be_dropped_for_good(self, feature):
        feature.write(SUPERPOWERS_PATH, SUPERPOWERS)
        folder = feature.start()
        feature.run(f"ledgergate set spine none && {COMMIT}")
        assert named(feature) == ("none", "none") and "plan-index" not in feature.read(f"{folder}/plan.md")


class TestPlainMarkdown:
    DESIGN = "# Downloads\n\n**Date:** 2026-03-02\n\n## Goal\n\nOrders download.\n\n- [x] Rows\n- [ ] Button\n"

    def test_it_is_indexed_and_is_no_work(self, team):
        team.write("notes/design.md", self.DESIGN)
        folder = team.start("Downloads --plan notes/design.md")
        assert team.run(COMMIT).said == "" and named(team)[0] == "markdown"
        assert "Orders download." in team.read(f"{folder}/plan.md") and "1 of 2" in team.read(f"{folder}/plan.md")
        team.write("notes/other.md", "Work.\n")
        team.refused(COMMIT, "review-pending", "lessons-pending")

    def test_one_that_has_landed_stays_work(self, team):
        team.adopt({"skill.md": self.DESIGN})
        team.start("Rework --plan skill.md")
        team.append("skill.md", "\nMore.\n")
        team.refused(COMMIT, "review-pending", "lessons-pending")

    def test_a_slip_in_a_spines_name_is_no_new_spine(self, repo):
        repo.write("design.md", self.DESIGN)
        assert "(house, read as" in repo.out("ledgergate plan design.md --spine house")
        assert "'superpowers'" in repo.run("ledgergate start A --plan design.md --spine superpower", status=2).err
