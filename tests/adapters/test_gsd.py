"""GSD's `.planning/` in the shapes that projects give it."""

import pytest

from ledgergate import Project
from ledgergate.adapters import gsd, registry
from samples import GSD, GSD_PHASE, Files

STATE, ROADMAP, PHASES = ".planning/STATE.md", ".planning/ROADMAP.md", ".planning/phases"
GOAL = "Orders download as CSV."
FINISHED = {**GSD, f"{GSD_PHASE}/02-01-SUMMARY.md": "", f"{GSD_PHASE}/02-02-SUMMARY.md": ""}
THREE = "".join(f"### Phase {n}: {name}\n**Goal**: {name}.\n\n" for n, name in enumerate(("Cart", "Export", "Tax"), 1))


def project(files):
    return Project(Files(files))


def read(path, files):
    return registry.get("gsd").read(project(files), path)


def done(plan):
    return [task.done for task in plan.tasks]


def front(*lines):
    return "---\n" + "\n".join(lines) + "\n---\n"


def phases(*names):
    return {f"{PHASES}/{name}.md": "" for name in names}


class TestState:
    @pytest.mark.parametrize(
        "state",
        [
            "## Current Position\n\n**Phase:** 2 - Export\n",
            "## Current Position\n\nPhase: 02 (export) — EXECUTING\n",
            "## Current Position\n\n- **Phase**: `02-export`\n",
            "## Current Position\n\nPhase: 02-01 under way\n",
            "## Current Position\n\nPhase: Export (2 of 3)\n",
            "## Current Position\n\nPhase: v1.1 — Phase 2\n",
            "## Current Position\n\nPhase: 7 of 9 (Phase 2: Export)\n",
            "## Current Position\n\nPhase: SHOP-02\n",
            "## Current Position\n\nMilestone: v1 | Phase: 2 | Plan: 1\n",
            "## Current Position\n\n| Field | Value |\n|---|---|\n| **Phase** | 2 of 3 |\n",
            "## Current Position\n\nPhase 2 of 3, second plan\n",
            "## Current Position\n\nStatus: Executing Phase 02\n",
            "**Current Phase:** 02\n\n## Current Position\n\nStatus: Planning\n",
            "# State\n\n## Current Phase\n\n**Phase 2: Export** — under way\n",
            "# State\n\n## Current Phase\n\n2 — Export\n",
            "# State\n\n## Current Phase: 2 (Export)\n",
            "# State\n\n**Current focus:** Phase 2 — Export\n",
            "## Phases\n\n| Phase | Status |\n|---|---|\n| 1 | Done |\n| 2 | In progress |\n",
            "## Estado actual\n\n- Fase activa: Fase 2 - Exportar\n",
            "## Current Position\n\n**Phase en cours:** 2 (Export)\n",
            "## Current Position\n\n**Phase 1 is over. Phase 2 is in progress.**\n",
            "## Current Position\n\n| Phase | State |\n|---|---|\n| 1 — Cart | Done |\n| 2 — Export | Active |\n",
            "## Current Position\n\nFirst release: Phase 2 (export) is being planned\n",
            "Current focus: Phase 1\n\n## Current Position\n\n```text\nPhase:   2 of 3\nPlan:    1 of 2\n```\n",
            "## Referência\n\n**Focus atual:** Fase 02 — Exportar\n",
            "## STATE\n\n- Phase 1 complete\n- Phase 2 in progress\n\n## Decisions\n\n- Phase 3 is active\n",
            "# Stato\n\n## Posizione\n\n**Fase:** 2 di 3\n",
            "## Current Position\n\nPhase: Completed Phase 2\n",
            "## Current Position\n\nPhase: 1 complete, 2 in progress\n",
            "# State\n\n## Next Steps\n\n- Start with `/gsd-plan-phase 2`\n",
            front("status: Executing Phase 02"),
            front("stopped_at: Phase 2 discussed"),
            "## 当前位置\n\n阶段：2 / 3\n",
            front("current_phase: 2"),
            front("phase: '02'", "note: a: b"),
        ],
    )
    def test_the_ways_to_name_a_phase(self, state):
        plan = read(".planning", {**GSD, STATE: state})
        assert (plan.phase, plan.goal, plan.warnings, plan.moves_on) == ("2", GOAL, [], True)

    @pytest.mark.parametrize("line", ["Not started", "0 of 3", "—", "All done, up to Phase 2", "v1.0 shipped"])
    def test_the_ways_to_name_none(self, line):
        plan = read(".planning", {**GSD, STATE: f"Current focus: Phase 2\n\n## Current Position\n\nPhase: {line}\n"})
        assert (plan.phase, plan.goal) == (None, "A small shop.")

    @pytest.mark.parametrize(
        "gone", ["~~Slow disk~~ mended in 01-02", "[Resolved] Slow disk", "Nenhum por ora", "暂无"]
    )
    def test_a_concern_that_is_gone_is_no_risk(self, gone):
        plan = read(".planning", {**GSD, STATE: f"Phase: 2\n\n## Blockers\n\n- {gone}\n- Big files\n"})
        assert plan.risks == ["Big files"]

    def test_a_project_without_a_roadmap_gives_no_warning(self):
        assert read(".planning", {STATE: "Phase: 2\n"}).warnings == []
        assert read(".planning", {STATE: "Phase: 7\n", ROADMAP: THREE}).warnings == ["ROADMAP.md has no phase 7"]

    def test_the_roadmap_stands_in_for_the_project_s_page(self):
        assert read(".planning", {ROADMAP: "# Roadmap\n\n## Vision\n\nA small shop.\n"}).goal == "A small shop."

    def test_the_next_step_names_no_phase_between_milestones(self):
        state = front("status: archived") + "# State\n\n## Next Steps\n\n- Look at Phase 2 again\n"
        assert read(".planning", {**GSD, STATE: state}).phase is None

    def test_front_matter_that_names_another_phase(self):
        plan = read(".planning", {**GSD, STATE: front("current_phase: 3") + "Phase: 2\n"})
        assert plan.phase == "2" and "front matter" in plan.warnings[0]


class TestLaggingState:
    FIRST = phases("01-cart/01-01-PLAN", "01-cart/01-01-SUMMARY") | {STATE: "Phase: 1 of 3\n", ROADMAP: THREE}
    BEGUN = phases("02-export/02-01-PLAN", "02-export/02-01-SUMMARY", "02-export/02-02-PLAN")

    @pytest.mark.parametrize(
        ("more", "phase"),
        [
            (BEGUN, "2"),
            (BEGUN | phases("03-tax/03-01-PLAN"), "2"),
            (BEGUN | {STATE: "Phase: 0 of 3\n"}, "2"),
            (BEGUN | {STATE: "# State\n"}, "2"),
            (BEGUN | {STATE: "Phase: Milestone complete\n"}, None),
            (phases("02-export/02-01-PLAN"), "1"),
            (phases("999.1-idea/999.1-01-SUMMARY") | {ROADMAP: THREE + "### Phase 999.1: Idea\n"}, "1"),
            ({".planning/milestones/v1-phases/02-old/02-01-SUMMARY.md": ""}, "1"),
            (phases("07-old/07-01-SUMMARY"), "1"),
            (phases("02-old/02-01-SUMMARY") | {".planning/milestones/v1-ROADMAP.md": "### Phase 2: Old\n"}, "1"),
            (
                phases("04-old/04-01-SUMMARY") | {ROADMAP: f"<details>\n\n- [x] Phase 4: Old\n</details>\n\n{THREE}"},
                "1",
            ),
            (phases("04-old/04-01-SUMMARY") | {ROADMAP: f"## v1 (shipped)\n### Phase 4: Old\n## v2\n{THREE}"}, "1"),
        ],
    )
    def test_a_later_phase_with_a_summary_has_begun(self, more, phase):
        plan = read(".planning", self.FIRST | more)
        assert (plan.phase, plan.warnings) == (phase, [])

    def test_work_that_went_back_to_an_earlier_phase(self):
        more = phases("01-cart/01-02-PLAN", "02-export/02-01-PLAN", "02-export/02-01-SUMMARY")
        plan = read(".planning", self.FIRST | more)
        assert (plan.phase, done(plan)) == ("1", [True, False]) and "phase 2 has a summary" in plan.warnings[0]

    @pytest.mark.parametrize("sign", [phases("01-cart/01-SUMMARY"), {ROADMAP: f"- [x] Phase 1: Cart\n\n{THREE}"}])
    def test_a_phase_that_was_closed_without_its_summaries(self, sign):
        files = phases("01-cart/01-01-PLAN", "02-export/02-01-PLAN", "02-export/02-01-SUMMARY")
        plan = read(".planning", files | {STATE: "Phase: 1 of 3\n", ROADMAP: THREE} | sign)
        assert plan.phase == "2" and "phase 1, which is unfinished" in plan.warnings[0]


class TestRoadmap:
    @pytest.mark.parametrize(
        "roadmap",
        [
            "### Phase 2: Export\n**Goal**: Rows.\n**Success Criteria**:\n  1. Opens\n**Plans**: 1\n- [ ] Write it\n",
            "### Phase 2: Export\n**Goal**: Rows.\n**Success Criteria**:\n1. Opens\nPlans:\n- [ ] 02-01: Write\n",
            "### Phase 2: Export\n\n**Goal**: Rows.\n**Success Criteria**:\n\n1. Opens\n   **Plans**: 1\n- 02-01: a",
            "### Phase 2: Export\n**Goal**: Rows.\n**Success Criteria**:\n- Opens\n**Files**:\n- a.py\n",
            "### Phase 2: Export\n**Goal**: Rows.\n**Needs**:\n- R1\n**Success Criteria**:\n  1. Opens\nPlans:\n- a\n",
            "## ✅ Phase 02 (new) — Export\n\n### Goal\n\nRows.\n\n### Exit criteria\n\n- Opens\n",
            "### Phase 2: Export\n**Goal**: Rows.\n\n**Done when:**\n\n| # | Check |\n|-|-|\n| 1 | Opens |\n\nNo.",
            "## Phases\n\n### 01. Cart\nGoal: No.\n\n### 02. Export\nGoal: Rows.\n\nDone when:\n1. Opens\n",
            "## Phases\n\n1. **Cart**\n2. **Export**\n   - Goal: Rows.\n   - Done when: Opens\n3. **Tax**\n",
            "### Phase 2: Export\n**Goal**: Rows.\n**Success Criteria** — all of:\n1. Opens\nPlans (1):\n- Write it\n",
            "### Phase 2: Export\n**Goal**: Rows.\n**成功标准**（全部）：\n- Opens\n\n- Plan 02-01: Write it\n",
            "### Phase 2: Export\n**Goal**: Rows.\n\n**UAT:**\n- [ ] Opens\n",
            "## Fase 2\n\n**Objectivo:** Rows.\n\n**Critério de sucesso da fase:**\n- Opens\n",
            "### v1.1 / Phase 2: Export\n**Goal**: Rows.\n**Done when:** Opens\n",
            "## Milestone 2\n**Goal**: No.\n### Sprint 2: Export\n**Goal**: Rows.\n**Done when:** Opens\n",
            "### Phase 2: Export\n\n| Field | Value |\n|-|-|\n| **Goal** | Rows. |\n| Done when | Opens |\n",
            "| Release | Phase | Goal | Done when |\n|-|-|-|-|\n| 3 | 2. Export | Rows. | Opens |\n",
            "## Fase 2 - Exportar\n\n**Objetivo:** Rows.\n\n**Criterios de éxito:**\n- Opens\n",
            "## 阶段 2：导出\n\n**目标**：Rows.\n**成功标准**：\n1. Opens\n",
            "| # | Phase | Goal | Success criteria |\n|---|---|---|---|\n| 2 | Export | Rows. | Opens |\n",
            "| Phase | Goal |\n|---|---|\n| 2. Export | Rows. |\n\n### Phase 2: Export\n**Done when:** Opens\n",
            "- [ ] **Phase 2: Export**\n  - Goal: Rows.\n  - Success criteria:\n    - Opens\n- [ ] **Phase 3: Tax**\n",
            "- [ ] **Phase 2: Export**\n\n**Goal:** Rows.\n**Success criteria:**\n- Opens\n\n- [ ] **Phase 3: Tax**\n",
            "**Phase 2: Export**\nGoal: Rows.\nSuccess criteria:\n1. Opens\n\n**Phase 3: Tax**\nGoal: No.\n",
            "<details>\n<summary>Phase 2: Export</summary>\n\nGoal: Rows.\n\nSuccess criteria:\n- Opens\n</details>\n",
            "<details>\n\n### Phase 2: Old\nGoal: No.\n</details>\n\n### Phase 2: New\nGoal: Rows.\n\nDone when: Opens",
        ],
    )
    def test_its_shapes(self, roadmap):
        for path in (".planning", GSD_PHASE):
            plan = read(path, {**GSD, ROADMAP: roadmap})
            assert (plan.phase, plan.goal, plan.acceptance, plan.warnings) == ("2", "Rows.", ["Opens"], [])

    @pytest.mark.parametrize(
        ("roadmap", "goal"),
        [
            ("- [ ] **Phase 2: Export** - Rows for finance\n- [ ] **Phase 3: Tax** - No\n", "Rows for finance"),
            ("- [ ] **Phase 2: Export** - completed in May\n", "Write the rows"),
            ("### Phase 2: Export\n\n**Goal:** [To be planned]\n**Depends on:** Phase 1\n", "Write the rows"),
            ("### Phase 2: Export\n\nPlans:\n- [ ] 02-01: Rows\n", "Write the rows"),
            ("### Phase 2: Export\n\nRows for finance.\n", "Rows for finance."),
            ("## Phases\n\n- [x] **02 — Export** — Rows for finance\n", "Rows for finance"),
            ("### Phase 2: Export\n**Goal:** Pending, paid and void rows\n", "Pending, paid and void rows"),
            ("- [ ] **Phase 2: Export** (0/2 plans) — Rows for finance\n", "Rows for finance"),
            ("- [ ] Phase 2: Export — Rows for finance\n", "Rows for finance"),
            ("- [ ] **Phase 2: Export**\n  Rows for finance\n", "Rows for finance"),
            ("- [ ] Fase 2: Export (2/2) — finita 2026-03-02\n\nNo more phases follow.\n", "Write the rows"),
            ("### Phase 2: Export\nRows for finance.\n- **Summary**: [02-SUMMARY.md](a.md)\n", "Rows for finance."),
            ("### Phase 2: Export\n**Status**: open\n**Scope**: Rows for finance\n", "Rows for finance"),
            ("- [🚧] **Phase 2: Export** - Rows for finance\n", "Rows for finance"),
            ("| Phase | Goal |\n|---|---|\n| 2 | ✅ Done (March) |\n", "Write the rows"),
            ("| Phase | Goal |\n|---|---|\n| 2 | Complete the export |\n", "Complete the export"),
        ],
    )
    def test_a_phase_without_a_goal(self, roadmap, goal):
        assert read(GSD_PHASE, {**GSD, ROADMAP: roadmap}).goal == goal

    @pytest.mark.parametrize(
        "criteria",
        [
            "**Success Criteria**:\n\nEach of these has to hold.\n\n1. Opens\n2. Sums\n\n**Files**:\n- a.py\n",
            "**Success Criteria**:\n\n**Reading:**\n- Opens\n\n**Totals:**\n- Sums\n\n**Deliverables:**\n- a.py\n",
            "**Success Criteria**:\n1. Opens\n2. Sums\n**Wave 1**\n- Write it\n",
            "**Success Criteria**:\n1. Opens\n2. Sums\n\n- [ ] Write it\n",
            "**Success Criteria**:\n- Opens\n- Sums\n- **Plans:** 2\n",
            "**Success Criteria**:\n1. Opens\n2. Sums\nПланы:\n- Write it\n",
            "**Success Criteria**:\n✅ Opens\n✅ Sums\n",
            "#### Success Criteria\n\n1. Opens\n2. Sums\n\n**Dependencies:**\n- The cart\n",
        ],
    )
    def test_where_the_criteria_start_and_end(self, criteria):
        roadmap = f"### Phase 2: Export\n**Goal**: Rows.\n{criteria}"
        assert read(GSD_PHASE, {**GSD, ROADMAP: roadmap}).acceptance == ["Opens", "Sums"]

    @pytest.mark.parametrize("cell", ["4", "3/4", "4 criteria"])
    def test_a_count_of_criteria_is_none(self, cell):
        roadmap = f"| Phase | Goal | Success criteria |\n|---|---|---|\n| 2 | Rows. | {cell} |\n"
        assert read(GSD_PHASE, {**GSD, ROADMAP: roadmap}).acceptance == []

    def test_an_archived_milestone(self):
        moved = {
            name.replace("phases/", "milestones/v1-phases/").replace("ROADMAP", "milestones/v1-ROADMAP"): text
            for name, text in GSD.items()
        }
        plan = read(".planning", {**moved, ROADMAP: "# Roadmap\n"})
        assert (plan.goal, len(plan.tasks)) == (GOAL, 2)
        renumbered = {**moved, ROADMAP: "### Phase 2: Tax\n**Goal**: Taxes.\n"}
        assert read(".planning/milestones/v1-phases/02-export", renumbered).goal == GOAL
        assert (read(".planning", renumbered).goal, read(".planning", renumbered).tasks) == ("Taxes.", ())

    def test_a_folded_phase_is_described_in_the_archive(self):
        folded = "<details>\n\n- [x] Phase 2: Export (2/2 plans)\n\n</details>\n\n### Phase 2: Tax\n**Goal**: No\n"
        files = {**FINISHED, ROADMAP: folded, ".planning/milestones/v1-ROADMAP.md": GSD[ROADMAP]}
        assert read(GSD_PHASE, files).goal == GOAL

    def test_only_a_tick_that_is_ahead_of_the_work_gives_a_warning(self):
        roadmap = GSD[ROADMAP].replace("### Phase 3", "Plans:\n- [ ] 02-01: a\n- [x] 02-02: b\n\n### Phase 3")
        files = {**GSD, ROADMAP: roadmap, STATE: "Phase: 2\nPlan: 7 of 9\n", f"{GSD_PHASE}/02-01-SUMMARY.md": ""}
        assert read(".planning", files).warnings == ["plan 02-02 has no summary, but ROADMAP.md ticks it"]


class TestPhaseIds:
    @pytest.mark.parametrize(
        ("stated", "heading", "folder", "other", "phase"),
        [
            ("02.1 of 3", "Phase 2.1", "02.1-near", "02.10-far", "2.1"),
            ("2A", "Phase 2A", "02A-near", "02-far", "2A"),
            ("2", "Phase SHOP-02", "SHOP-02-near", "SHOP-01-far", "2"),
            ("2-02", "Phase 2-02", "02-02-near", "02-01-far", "2-02"),
            ("2", "Phase 2", "02-10-best-sellers", "01-far", "2"),
            ("2", "Phase 2", "phase-2", "phase-1", "2"),
            ("05", "[SHOP.02] 05", "SHOP.02-05-near", "SHOP.01-05-far", "5"),
            ("[SHOP.02] 05", "[SHOP.02] Phase 05", "SHOP.02-05-near", "SHOP.01-05-far", "5"),
            ("B — Near", "Phase B", "B-near", "A-far", "B"),
            ("v3.0 Phase B (Near)", "Phase B", "B-near", "A-far", "B"),
            ("AUTH", "Phase AUTH", "AUTH-near", "CART-far", "AUTH"),
        ],
    )
    def test_each_layout(self, stated, heading, folder, other, phase):
        files = phases(f"{folder}/PLAN", f"{other}/PLAN", f"{other}/SUMMARY") | {
            STATE: front("milestone: v2.0") + f"Phase: {stated}\n",
            ROADMAP: f"## v1 (shipped)\n### [SHOP.01] 05: Far\nGoal: No\n## v2\n### {heading}: Near\n**Goal**: Yes\n",
        }
        for path in (".planning", f"{PHASES}/{folder}"):
            plan = read(path, files)
            assert (plan.phase, plan.goal, done(plan), plan.warnings) == (phase, "Yes", [False], [])

    def test_a_letter_before_a_dash(self):
        plan = read(".planning", {STATE: "Phase: B — Near\n", ROADMAP: "## Phase B — Near\n**Goal**: Yes\n"})
        assert (plan.phase, plan.goal) == ("B", "Yes")

    def test_two_folders_for_one_number(self):
        assert read(".planning", GSD | phases("02-cart/PLAN")).warnings == []
        assert "02-export and 02-export-2 are each" in read(".planning", GSD | phases("02-export-2/PLAN")).warnings[0]

    def test_workstreams(self):
        files = {name.replace(".planning/", ".planning/workstreams/shop/"): text for name, text in GSD.items()}
        assert read(".planning", files).phase == "2"
        files[".planning/workstreams/admin/STATE.md"] = "Phase: 1\n"
        assert "(admin, shop)" in read(".planning", files).warnings[0]
        assert read(".planning/workstreams/shop", files).moves_on
        assert read(".planning", {**files, ".planning/active-workstream": "shop\n"}).phase == "2"


class TestPlans:
    @pytest.mark.parametrize(
        ("names", "progress"),
        [
            ("PLAN SUMMARY", [True]),
            ("02-01-rows-PLAN 02-01-SUMMARY 02-10-PLAN 02-02-PLAN 02-02-PLAN-SUMMARY", [True, True, False]),
            ("2-PLAN-01-rows 2-01-SUMMARY", [True]),
            ("plans/PLAN-01-rows plans/SUMMARY-01-rows plans/PLAN-02-button", [True, False]),
            ("02-01-PLAN 02-PLAN-REVIEW 02-PLAN-CHECK 02-PLAN-OUTLINE 02-01-PLAN.pre-bounce 02-FIX-SUMMARY", [False]),
        ],
    )
    def test_which_files_are_plans_and_which_are_done(self, names, progress):
        assert done(read(GSD_PHASE, phases(*(f"02-export/{name}" for name in names.split())))) == progress

    def test_a_summary_of_no_plan(self):
        assert "02-SUMMARY.md" in read(GSD_PHASE, GSD | phases("02-export/02-SUMMARY")).warnings[0]

    def test_blocked_halted_and_superseded(self):
        files = GSD | {
            f"{GSD_PHASE}/02-01-SUMMARY.md": front("status: Blocked # no key"),
            f"{GSD_PHASE}/02-02-SUMMARY.md": front("title: a: b", "status: 'halted'"),
            f"{GSD_PHASE}/02-03-PLAN.md": front("status: superseded"),
        }
        plan = read(GSD_PHASE, files)
        assert [(task.done, task.started) for task in plan.tasks] == [(False, True), (True, False)]
        assert len(plan.warnings) == 1 and "02-02 halted" in plan.warnings[0]

    @pytest.mark.parametrize(
        "text",
        [
            "<objective>\nSort rows.\nPurpose: order\n</objective>\n",
            "<objective>\n**Sort**\n\nrows.\n\nNo.\n</objective>\n",
            "<objective>\n## Goal\n\nSort rows.\n</objective>\n",
            "# Plan\n\n**Goal:** Sort rows.\n\n### Task 1: Query\n<objective>\nNo.\n</objective>\n",
            front("objective: Sort rows.") + "<tasks>\n<task>\n<objective>No.</objective>\n</task>\n</tasks>\n",
            front("description: Sort rows.") + "# Plan\n\n## Task 1\n\n**Goal:** No.\n",
            front("task: Sort rows.") + "# Plan\n",
            "# Sort rows.\n\n## Part 1\n<objective>No.</objective>\n\n## Part 2\n<objective>No.</objective>\n",
            "# Plan\n\nSort rows.\n\n## Tasks\n\n### Query\n<objective>No.</objective>\n",
            "# Plan\n\nSort rows.\n\n## Plan 1.1\n**Goal:** No.\n\n## Plan 1.2\n### Objective\nNo.\n",
            '<plan>\n<purpose lang="en">Sort rows.</purpose>\n</plan>\n',
            "<plan>\n<description>Sort rows.</description>\n<task>\n<description>No.</description>\n</task>\n",
            "## Sort rows.\n\n### Task 1: Query\n\nNo.\n",
            "<task>\n<name>Sort rows.</name>\n</task>\n",
            "# Plan\n\n**Task:** Sort rows.\n",
            "# Sort rows.\n\n<context>\n@rows.py\n</context>\n",
            "# Sort rows.\n\n## Tarefas\n\n1. No\n",
            "# Plan\n\n## Ziel\n\nSort rows.\n",
            "# Sort rows.\n\n## Must Haves\n\n- No\n",
            "# Sort rows.\n\n## Tasks\n\n- [ ] No\n",
        ],
    )
    def test_a_quick_task_s_goal(self, text):
        folder = ".planning/quick/3-sort"
        plan = read(folder, {f"{folder}/3-PLAN.md": text, f"{folder}/SUMMARY.md": ""})
        assert (plan.goal, plan.phase, done(plan), plan.moves_on) == ("Sort rows.", None, [True], False)

    @pytest.mark.parametrize(
        "text",
        [
            front("must_haves:", "  truths:", "    - Opens: fast", "  artifacts:", "    - path: a"),
            front("title: a: b", "must_haves:", "  truths:", '  - "Opens: fast"', "  key_links: [`a`"),
            front("must_haves:", "  truths:", "    - statement: 'Opens: fast'"),
            "<task>\n<success_criteria>No</success_criteria>\n</task>\n<success_criteria>\n- Opens: fast\n",
            '## must_haves\n\ntruths:\n  - "Opens: fast"\nartifacts:\n  - path: a\n',
            '<must_haves>\n<truth id="1">Opens: fast</truth>\n</must_haves>\n',
            "<success_criteria>\n  <criterion>Opens: fast</criterion>\n</success_criteria>\n",
            "<acceptance_criteria>\n- Opens: fast\n</acceptance_criteria>\n\n## Task 1\n",
            "# Plan\n\n**must_haves:**\n- Opens: fast\n",
            '# Plan\n\n```yaml\nmust_haves:\n  truths:\n    - "Opens: fast"\n```\n',
            "# Plan\n\n## Truths\n\n- Opens: fast\n\n## Task 1\n\n### Acceptance criteria\n\n- No\n",
        ],
    )
    def test_a_plan_s_acceptance(self, text):
        path = f"{GSD_PHASE}/02-01-PLAN.md"
        assert read(path, {path: text}).acceptance == ["Opens: fast"]

    @pytest.mark.parametrize("folder", ["work/2026-05-04-labels", "2026-05-04-labels", "work/3-labels"])
    def test_another_folder_with_a_plan_is_no_phase(self, folder):
        plan = read(f".planning/{folder}", GSD | {f".planning/{folder}/PLAN.md": "## Goal\n\nLabels.\n"})
        assert (plan.phase, plan.goal, plan.warnings) == (None, "Labels.", [])

    @pytest.mark.parametrize("folder", ["phases/03-tax", "quick/4-tax"])
    def test_a_folder_without_a_plan_is_preliminary(self, folder):
        files = GSD | {f".planning/{folder}/CONTEXT.md": ""}
        assert read(f".planning/{folder}", files).preliminary and not read(GSD_PHASE, files).preliminary


class TestPaths:
    @pytest.mark.parametrize("root", [".planning", "shop/.planning", ".planning/workstreams/shop"])
    @pytest.mark.parametrize(
        ("path", "plan"),
        [
            ("phases/02-export/02-CONTEXT.md", "/phases/02-export"),
            ("phases/02-export/plans/PLAN-01.md", "/phases/02-export"),
            ("quick/1-sort/1-SUMMARY.md", "/quick/1-sort"),
            ("work/labels/notes.md", "/work/labels"),
            ("plans/02-PLAN-01.md", "/plans/02-PLAN-01.md"),
            ("ROADMAP.md", None),
            ("STATE.md", None),
            ("config.json", None),
            ("work/notes.md", None),
            ("research/PLAN.md", None),
            ("phases/.gitkeep", None),
            ("phases/999.1-idea/PLAN.md", None),
            ("milestones/v1-phases/01-cart/PLAN.md", None),
        ],
    )
    def test_the_plan_of_a_file(self, root, path, plan):
        files = project({f"{root}/{path}": "", f"{root}/work/labels/PLAN.md": ""})
        assert gsd.plan_of(files, f"{root}/{path}") == (None if plan is None else root + plan)

    def test_a_sample_is_no_plan(self):
        assert gsd.plan_of(project({}), "tests/fixtures/.planning/ROADMAP.md") is None

    def test_folders_are_found_archived_ones_too(self):
        folders = ["milestones/v1-phases/01-a", "phases/02-b", "quick/1-c", "work/d", "workstreams/e/phases/01-f"]
        files = {f".planning/{folder}/PLAN.md": "" for folder in (*folders, "research", "phases/999.1-idea")}
        assert gsd.find(project(files)) == [f".planning/{folder}" for folder in folders]

    def test_data_files(self):
        names = [".planning/phases/01-a/.gitkeep", ".planning/active-workstream", "a/.planning/b.yml"]
        names += [".planning/milestone.lock", ".planning/current-agent-id.txt"]
        others = [".planning/run.py", ".planning/spikes/uv.lock", "src/.gitkeep", "tests/fixtures/.planning/a.yaml"]
        assert [name for name in names + others if registry.is_planning(project({}), name)] == names

    def test_lessons(self):
        names = [f"{GSD_PHASE}/02-LEARNINGS.md", ".planning/RETROSPECTIVE.md"]
        assert gsd.lessons(project(GSD | dict.fromkeys(names, ""))) == names


def outcomes(reports, base=FINISHED):
    files = base | {f"{GSD_PHASE}/{name}.md": text for name, text in reports.items()}
    return [record.outcome for record in read(GSD_PHASE, files).records]


def uat(status, *results):
    return front(f"status: {status}") + "".join(f"### Test\nresult: {result}\n\n" for result in results)


class TestRecords:
    GAPS = front("phase: 2", "status: gaps_found")
    REVIEW = front("reviewed: 2026-03-02T10:00:00Z", "findings:", "  critical: 1", "status: issues_found")

    @pytest.mark.parametrize(
        ("text", "expected"),
        [
            (GAPS, ["failed"]),
            (GAPS.replace("\n", "\r\n"), ["failed"]),
            (front("score: 3/5: low", 'Status: "Gaps Found"  # two'), ["failed"]),
            (front("status: failed", "status_note: passed"), ["failed"]),
            (front("re_verification:", "  status: gaps_found", "status: PASSED") + "Status: gaps_found", ["passed"]),
            (front("status: human_needed"), ["open"]),
            (front("status: passed_with_gaps"), ["failed"]),
            (front("status: passed | gaps_found | human_needed"), []),
            (front("status: {status}"), []),
            ("# Report\n\n**Verified:** today\n**Status:** gaps_found\n", ["failed"]),
            ("# Report\n\n**Status:** gaps_found | **Score:** 3/5\n", ["failed"]),
            ("# Report\n\n**Verdict:** PASS\n", ["passed"]),
            ("# Report\n\n## Summary\n\n**Status**: ✓ Passed (5/5)\n", ["passed"]),
            ("# Report\n\n## First check\n\n**Status:** passed\n", []),
            ("", []),
        ],
    )
    def test_a_verification(self, text, expected):
        assert outcomes({"02-VERIFICATION": text}) == expected

    def test_a_pass_does_not_cover_an_open_plan(self):
        assert outcomes({"02-VERIFICATION": front("status: passed")}, GSD) == ["open"]

    def test_the_phase_s_own_report_is_taken(self):
        passed = front("status: passed")
        assert outcomes({"02-01-VERIFICATION": self.GAPS, "02-VERIFICATION": passed}) == ["passed"]
        assert outcomes({"01-VERIFICATION": passed, "VERIFICATION": self.GAPS}) == ["failed"]
        others = ("02-REVIEWS", "02-PLAN-REVIEW", "02-UI-REVIEW", "02-EVAL-REVIEW", "02-REVIEW.iter2", "01-REVIEW")
        assert outcomes(dict.fromkeys(others, self.REVIEW)) == []

    @pytest.mark.parametrize("path", [".planning", GSD_PHASE, f"{GSD_PHASE}/02-01-PLAN.md", ".planning/quick/1-a"])
    def test_each_kind_of_plan_has_them(self, path):
        quick = {".planning/quick/1-a/1-PLAN.md": "", ".planning/quick/1-a/1-VERIFICATION.md": self.GAPS}
        [record] = read(path, GSD | quick | {f"{GSD_PHASE}/02-VERIFICATION.md": self.GAPS}).records
        assert (record.summary, record.line) == ("the verification found gaps", 3) and "--gaps" in record.remedy

    @pytest.mark.parametrize(
        ("text", "expected"),
        [
            (uat("complete", "pass", "skipped"), ["passed", "passed"]),
            (uat("complete", "pass") + "issues: 1\n", ["passed", "passed"]),
            (uat("complete") + "issues: 2\n", ["open", "failed"]),
            (uat("complete", "pass", "issue"), ["open", "failed"]),
            (uat("diagnosed", "issue"), ["open", "failed"]),
            (uat("resolved", "issue"), ["open", "open"]),
            (uat("complete", "pass", "[pending]"), ["open", "open"]),
            (uat("complete", "skipped"), ["open", "open"]),
            (uat("partial", "pass"), ["open", "open"]),
            (uat("testing | complete"), ["open"]),
        ],
    )
    def test_acceptance_tests_and_what_they_settle(self, text, expected):
        assert outcomes({"02-VERIFICATION": front("status: human_needed"), "02-HUMAN-UAT": text}) == expected

    def test_plans_that_close_the_gaps(self):
        reports = {"02-UAT": uat("diagnosed", "issue"), "02-03-PLAN": front("gap_closure: true")}
        assert outcomes(reports) == ["failed"]
        assert outcomes(reports | {"02-03-SUMMARY": ""}) == ["open"]

    @pytest.mark.parametrize(
        ("old", "new", "expected"),
        [
            ("critical: 1", "Blocker: '2' # both in a.py", ["failed"]),
            ("\n  critical: 1", " {critical: 1, warning: 0}", ["failed"]),
            ("critical: 1", "critical: 0\n  warning: 4", []),
            ("critical: 1", "critical: N", []),
            ("issues_found", "resolved", []),
            ("issues_found", "clean", []),
        ],
    )
    def test_a_code_review(self, old, new, expected):
        assert outcomes({"02-REVIEW": self.REVIEW.replace(old, new)}) == expected

    @pytest.mark.parametrize(
        ("status", "when", "body", "expected"),
        [
            ("all_fixed", "2026-03-02T11:00:00Z", "", []),
            ("all_fixed", "2026-03-02", "", []),
            ("all_fixed", "2026-03-02T11:00:00+02:00", "", ["failed"]),
            ("all_fixed", "2026-03-01", "", ["failed"]),
            ("none_fixed", "", "", ["failed"]),
            ("partial", "", "## Skipped Issues\n\n### WR-01: Slow\n\nCR-01 took it away.\n", []),
            ("partial", "", "## Skipped Issues\n\n### BL-01: Leak\n", ["failed"]),
            ("partial", "", "", ["failed"]),
        ],
    )
    def test_the_fixer_s_report(self, status, when, body, expected):
        fix = front(f"status: {status}", f"fixed_at: {when}") + body
        assert outcomes({"02-REVIEW": self.REVIEW, "02-REVIEW-FIX": fix}) == expected

    @pytest.mark.parametrize(("count", "expected"), [('"2"', ["failed"]), ("0", []), ("{N}", [])])
    def test_a_security_audit(self, count, expected):
        assert outcomes({"02-SECURITY": front(f"threats_open: {count}")}) == expected

    def test_a_failed_self_check(self):
        assert outcomes({"02-01-SUMMARY": "## Self-Check: FAILED\n"}) == ["failed"]
        assert outcomes({"02-01-SUMMARY": "## Self-Check: FAILED\n\n## Self-Check: PASSED\n"}) == []
