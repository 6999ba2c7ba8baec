"""A session finds its plan unasked, and never takes one that is other work's."""

import pytest

from samples import CE, CE_PATH, GSD, GSD_PHASE, SPINES, SUPERPOWERS, SUPERPOWERS_PATH, ledger
from sandbox import CHECKPOINT, COMMIT, FINISH

PLANS = "docs/superpowers/plans"
SPEC = "docs/superpowers/specs/2026-03-01-csv-export-design.md"
IMPORT = ".planning/phases/03-import"
OBJECTIVE = "<objective>\nRead the rows\n</objective>\n"
PHASE_DONE = {**GSD, **SPINES["gsd"].first, **SPINES["gsd"].second}


def named(repo):
    fields = repo.run("ledgergate status --json").json["fields"]
    return fields["Primary spine"], fields["Authoritative plan"]


def land(repo, files):
    """As older work left them: pushed, and with work on top."""
    repo.write_all({**files, "lib.py": "newer\n"})
    repo.run(f"{COMMIT} && git push -q")


def below(folder, files):
    return {f"{folder}/{name}": text for name, text in files.items()}


@pytest.mark.parametrize("spine", SPINES)
def test_a_plan_that_arrives_in_a_subproject_is_in_that_commits_index(feature, spine):
    folder = feature.start("'Download for the accountants'")
    feature.write_all(below("services/api", SPINES[spine].files))
    path = "services/api/" + (GSD_PHASE if spine == "gsd" else SPINES[spine].path)
    assert f"Plan: {path} (" in feature.run(COMMIT).err
    assert "0 of 2 tasks done" in feature.out(f"git show HEAD:{folder}/plan.md")
    assert named(feature) == (spine, path) and feature.out("git status --porcelain") == ""


@pytest.mark.parametrize("how", ["true", "git add -A", COMMIT, "echo docs > .git/info/exclude"])
def test_a_plan_that_is_there_before_start(feature, how):
    feature.write(CE_PATH, CE)
    assert f"Plan: {CE_PATH} (Compound Engineering)" in feature.out(f"{how} && ledgergate start Downloads")
    assert feature.run("ledgergate status --json").json["fields"]["Skill mode"] == "1"


def test_finish_alone_finds_the_branchs_plan(feature):
    feature.write_all({CE_PATH: CE, "app.py": "new\n"})
    feature.attempt("ledgergate finish")
    assert named(feature) == ("compound-engineering", CE_PATH)


@pytest.mark.parametrize(
    "edit",
    [
        "true",
        f"sed -i s/Orders/All/ {SUPERPOWERS_PATH}",
        f"echo Kept. >> {SUPERPOWERS_PATH} && git add -A && git mv {SUPERPOWERS_PATH} {PLANS}/kept.md",
        f"mkdir -p tests/fixtures/{PLANS} && cp {SUPERPOWERS_PATH} tests/fixtures/{PLANS}",
        "(cd openspec/changes && mkdir archive && git mv csv-export archive/2026-03-09-csv-export)",
        "echo '### Phase 4: Later' >> .planning/ROADMAP.md && echo note >> .planning/STATE.md",
    ],
    ids=["untouched", "a corrected word", "renamed", "a fixture", "archived", "the roadmap"],
)
def test_older_plans_are_left_alone(repo, edit):
    land(repo, {name: text for spine in SPINES.values() for name, text in spine.files.items()})
    repo.run(f"{edit} && ledgergate start 'Fix the CSV export' && {CHECKPOINT}")
    assert named(repo) == ("none", "none")


@pytest.mark.parametrize(
    ("files", "title", "path"),
    [
        ({SUPERPOWERS_PATH: SUPERPOWERS}, "Implement the CSV export", SUPERPOWERS_PATH),
        (below("shop", GSD), "Execute phase 2", f"shop/{GSD_PHASE}"),
        (PHASE_DONE, "Execute phase 2", "none"),
        (GSD, "TLS rollout phase 2", "none"),
        ({SUPERPOWERS_PATH: SUPERPOWERS}, "Export invoices as PDF", "none"),
    ],
)
def test_an_older_plan_is_taken_if_the_title_names_it_and_it_is_unfinished(repo, files, title, path):
    land(repo, files)
    repo.start(f"'{title}'")
    assert named(repo)[1] == path


def test_an_older_plan_is_taken_once_the_branch_carries_it_out(repo):
    land(repo, {SUPERPOWERS_PATH: SUPERPOWERS})
    repo.start("Accountants")
    repo.write_all(SPINES["superpowers"].first)
    repo.run(COMMIT)
    assert named(repo)[1] == SUPERPOWERS_PATH


@pytest.mark.parametrize(
    "then",
    [
        "git push -q origin feature && git switch -qc login && ledgergate start Login",
        "git switch -qc login && ledgergate start Login",
        "git switch -q main && git merge -q feature && git branch -D feature && ledgergate start Login",
        "git push -q origin feature && git switch -qc login main && ledgergate start Login && git commit -qm Start"
        " && git merge -q --no-edit origin/feature && ledgergate sync",
    ],
    ids=["forked from a remote branch", "from a local one", "earlier on main", "merged in"],
)
def test_the_plan_of_other_work_in_the_branchs_history_is_not_its_own(feature, then):
    feature.write(SUPERPOWERS_PATH, SUPERPOWERS)
    feature.run(f"{COMMIT} && echo x > app.py && {COMMIT} && {then}")
    assert named(feature) == ("none", "none")


def test_a_session_that_is_named_after_the_last_commit_has_its_plan(repo):
    repo.write_all({SUPERPOWERS_PATH: SUPERPOWERS, "app.py": "new\n"})
    repo.run("git add -A && git commit -qm 'docs: 添加计划' && git push -q && ledgergate start 'docs: 添加计划'")
    assert named(repo)[1] == SUPERPOWERS_PATH


def test_a_new_plan_comes_before_an_old_one_that_gained_a_task(repo):
    land(repo, {CE_PATH: CE})
    repo.write_all(
        {CE_PATH: CE.replace("## Risks", "- [ ] **Unit 3: More**\n\n## Risks"), f"{PLANS}/b.md": SUPERPOWERS}
    )
    repo.start("'Plan what follows the CSV export'")
    assert named(repo)[1] == f"{PLANS}/b.md"


def test_a_new_spec_comes_before_an_old_plan_that_is_ticked_off_in_passing(repo):
    land(repo, {CE_PATH: CE})
    spec = SPEC.replace("csv-export", "fees")
    repo.write_all({CE_PATH: CE.replace("[ ]", "[x]"), spec: "# Design\n\nA fee.\n"})
    repo.start("Downloads")
    assert named(repo)[1] == spec


def test_a_sweep_that_writes_many_plans_leaves_the_one_with_the_sessions_name(feature):
    feature.write_all({f"{PLANS}/{name}.md": SUPERPOWERS for name in ("downloads", *(f"part{n}" for n in range(30)))})
    feature.start("Downloads")
    assert named(feature)[1] == f"{PLANS}/downloads.md"


def test_a_change_that_the_branch_wrote_and_archived(feature):
    archived = "openspec/changes/archive/2026-03-09-csv-export"
    spine = SPINES["openspec"]
    feature.write_all(
        {name.replace(spine.path, archived): text for name, text in {**spine.files, **spine.second}.items()}
    )
    feature.run(f"{COMMIT} && ledgergate start Downloads")
    assert named(feature) == ("openspec", archived)


def test_another_sessions_plan_is_not_taken(feature):
    feature.write(SUPERPOWERS_PATH, SUPERPOWERS)
    feature.run(f"ledgergate start Downloads && echo x > app.py && {FINISH} && {COMMIT} && ledgergate start Login")
    assert named(feature) == ("none", "none")


def test_equals_are_listed_and_the_title_or_set_plan_decides(feature):
    feature.write_all({f"{PLANS}/left.md": SUPERPOWERS, CE_PATH: CE})
    result = feature.run("ledgergate start Downloads")
    assert result.warnings == ["plan-missing"] and "left.md" in result.err and CE_PATH in result.err
    assert feature.run(COMMIT).warnings == ["plan-missing"] and not feature.run(f"echo x > app.py && {CHECKPOINT}").said
    assert named(feature) == ("none", "none")
    feature.run(f"ledgergate set plan {CE_PATH}")
    assert named(feature) == ("compound-engineering", CE_PATH)
    feature.run("ledgergate set status superseded && ledgergate start 'CSV export'")
    assert named(feature)[1] == CE_PATH


class TestGivingWay:
    def test_a_spec_gives_way_to_a_plan_of_any_name_or_spine(self, feature):
        feature.write(SPEC, "# Design\n\n## Goal\n\nA file.\n")
        feature.start("Downloads")
        assert named(feature) == ("superpowers", SPEC)
        feature.write("docs/plans/2026-03-02-001-feat-rows-plan.md", CE)
        feature.run(COMMIT)
        assert named(feature) == ("compound-engineering", "docs/plans/2026-03-02-001-feat-rows-plan.md")

    def test_a_named_spec_gives_way_to_a_plan_with_a_longer_name(self, feature):
        feature.write(SPEC, "# Design\n\n## Goal\n\nA file.\n")
        feature.start(f"Downloads --plan {SPEC}")
        feature.write(f"{PLANS}/2026-03-02-csv-export-server.md", SUPERPOWERS)
        feature.run(COMMIT)
        assert named(feature)[1] == f"{PLANS}/2026-03-02-csv-export-server.md"

    def test_a_plan_that_is_being_carried_out_stays(self, feature):
        feature.write(SUPERPOWERS_PATH, SUPERPOWERS)
        feature.run(f"{COMMIT} && ledgergate start Downloads && echo x > app.py && {CHECKPOINT}")
        feature.write(f"{PLANS}/2026-03-03-later.md", SUPERPOWERS)
        feature.run(COMMIT)
        assert named(feature)[1] == SUPERPOWERS_PATH

    def test_a_guess_gives_way_to_the_plan_that_the_session_writes(self, repo):
        land(repo, {SUPERPOWERS_PATH: SUPERPOWERS})
        repo.start("'CSV export tests'")
        assert named(repo)[1] == SUPERPOWERS_PATH
        repo.run(f"echo x > app.py && {CHECKPOINT}")
        repo.write(f"{PLANS}/export-tests.md", SUPERPOWERS)
        repo.run(COMMIT)
        assert named(repo)[1] == f"{PLANS}/export-tests.md"

    @pytest.mark.parametrize("options", ["", "--spine gsd"])
    def test_the_phase_that_the_branch_plans_outweighs_the_state(self, repo, options):
        land(repo, PHASE_DONE)
        folder = repo.start(f"Uploads {options}")
        repo.write(f"{IMPORT}/03-01-PLAN.md", OBJECTIVE)
        repo.run(COMMIT)
        assert named(repo) == ("gsd", IMPORT) and "Orders upload." in repo.read(f"{folder}/plan.md")

    def test_a_session_goes_on_to_the_next_phase_once_that_has_begun(self, feature):
        feature.write_all(GSD)
        feature.start("Export")
        feature.write_all({**PHASE_DONE, "app.py": "new\n", f"{IMPORT}/03-01-PLAN.md": OBJECTIVE})
        feature.run(CHECKPOINT)
        assert named(feature)[1] == GSD_PHASE
        feature.write(f"{IMPORT}/03-01-SUMMARY.md", "Done.\n")
        feature.write(f"{IMPORT}/03-02-PLAN.md", OBJECTIVE)
        for step in (CHECKPOINT, "ledgergate sync"):
            feature.run(step)
            assert named(feature)[1] == IMPORT


def test_a_plan_that_is_written_in_by_hand_stays_and_is_read_by_its_own_spine(feature):
    feature.write(CE_PATH, CE)
    feature.run(f"{COMMIT} && git push -q origin HEAD:main")
    feature.write(SUPERPOWERS_PATH, SUPERPOWERS)
    folder = feature.start("Downloads")
    feature.replace(f"{folder}/session.md", SUPERPOWERS_PATH, CE_PATH)
    feature.run(COMMIT)
    assert named(feature)[1] == CE_PATH and "Unit 1: Write the rows" in feature.read(f"{folder}/plan.md")


class TestNoSpine:
    @pytest.mark.parametrize("begin", ["ledgergate start Downloads --spine none", "true"], ids=["flag", "typed"])
    def test_it_stays_and_gets_one_hint(self, feature, begin):
        feature.write_all(ledger() if begin == "true" else {})
        feature.run(begin)
        feature.write(SUPERPOWERS_PATH, SUPERPOWERS)
        assert f"ledgergate set plan {SUPERPOWERS_PATH}" in feature.run(COMMIT).err
        feature.write(CE_PATH, CE)
        assert feature.run(COMMIT).said == "" and named(feature) == ("none", "none")

    def test_an_adopted_plan_can_be_dropped_for_good(self, feature):
        feature.write(SUPERPOWERS_PATH, SUPERPOWERS)
        folder = feature.start()
        feature.run(f"ledgergate set spine none && {COMMIT}")
        assert named(feature) == ("none", "none") and "plan-index" not in feature.read(f"{folder}/plan.md")


class TestPlainMarkdown:
    DESIGN = "# Downloads\n\n**Date:** 2026-03-02\n\n## Goal\n\nOrders download.\n\n- [x] Rows\n- [ ] Button\n"

    @pytest.mark.parametrize(("options", "spine"), [("", "markdown"), ("--spine house", "house")])
    def test_it_is_indexed_and_is_no_work(self, team, options, spine):
        team.write("notes/design.md", self.DESIGN)
        folder = team.start(f"Downloads --plan notes/design.md {options}")
        assert team.run(COMMIT).said == "" and named(team)[0] == spine
        assert "Orders download." in team.read(f"{folder}/plan.md") and "1 of 2" in team.read(f"{folder}/plan.md")
        team.write("notes/other.md", "Work.\n")
        team.refused(COMMIT, "review-pending", "lessons-pending")
        team.run("git reset -q --hard")
        team.lands()

    def test_one_that_has_landed_stays_work(self, team):
        team.adopt({"skill.md": self.DESIGN})
        team.start("Rework --plan skill.md")
        team.append("skill.md", "\nMore.\n")
        team.refused(COMMIT, "review-pending", "lessons-pending")
        team.run(CHECKPOINT)
        team.is_stopped("review-pending")

    def test_a_slip_in_a_spines_name_is_no_new_spine(self, repo):
        repo.write("design.md", self.DESIGN)
        assert "'superpowers'" in repo.run("ledgergate start A --plan design.md --spine superpower", status=2).err
