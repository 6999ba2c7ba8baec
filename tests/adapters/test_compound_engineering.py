"""Compound Engineering: units, their progress, and which files are its own."""

import pytest

from ledgergate import Project
from ledgergate.adapters import compound_engineering, registry
from samples import Files

PATH = "docs/plans/2026-03-02-001-feat-export-plan.md"
HEADINGS = "### U1. Rows\n\n### U2. Button\n"


def read(units, status="active", subjects=(), remembered=()):
    text = f"---\nstatus: {status}\n---\n\n# Export\n\n## Implementation Units\n\n{units}"
    project = Project(Files({PATH: text}), remembered=frozenset(remembered), subjects=lambda path: subjects)
    return compound_engineering.read(project, PATH)


def done(plan):
    return [task.done for task in plan.tasks]


@pytest.mark.parametrize(
    "units",
    [
        "### IU-1: Rows\n\n### IU-2: Button\n",
        "### 1) Rows\n\n#### 1. Quote\n\n### 2) Button\n\n### Notes\n",
        "### Phase 1: All\n\n#### Step 1: Rows\n\n#### Step 2: Button\n",
        "### Rows\n\n**Goal:** One each.\n\n### Button\n\n**Files:** `menu.py`\n",
        "- [ ] Rows\n  - [ ] Quote\n- [ ] Button\n",
        "**1. Rows**\n\n- Quote\n\n**2. Button**\n",
        "| Id | Name |\n|---|---|\n| U1 | Rows |\n| U2 | Button |\n",
        "| # | Name |\n|---|---|\n| 1 | Rows |\n| 2 | Button |\n\n- Both are small\n",
        "| Id | Name |\n|---|---|\n| E3-01 | Rows |\n| E3-02 | Button |\n",
        "### A. Rows\n\n### B. Button\n",
        "1. Rows\n2. Button\n",
        "1. Rows\n2. Button\n\nIn what order:\n\n- U1 comes first\n",
        "U1: Rows\n\n- Quote\n\nU2: Button\n",
        f"{HEADINGS}\n### Deferred units\n\n#### U3. Charts\n",
    ],
)
def test_the_ways_to_write_units(units):
    tasks = read(units).tasks
    assert [task.id for task in tasks] == ["U1", "U2"]
    assert "Button" in tasks[1].title


@pytest.mark.parametrize(
    "units",
    [
        "### [x] 1. Rows\n\n### [ ] 2. Button\n",
        "### - [x] Unit 1: Rows\n\n### - [ ] Unit 2: Button\n",
        "### **[x] IU1 — Rows**\n\n### **[ ] IU2 — Button**\n",
        "### IU-A: Rows [x]\n\n### IU-B: Button [ ]\n",
        "### U1. ✅ Rows\n\n### U2. Draw a ✅ on it\n",
        "### U1. Rows (done 2026-03-09)\n\n### U2. Button (not done)\n",
        "### U1. Rows ✅\n\n### U2. Mark as done\n",
        "### U1. Rows\n\n**Status:** Done\n\n### U2. Button ✅\n\n- [ ] Draw it\n",
    ],
)
def test_the_ways_to_mark_a_unit(units):
    assert done(read(units)) == [True, False]


def test_a_units_own_criteria_and_goal_are_not_the_plans():
    plan = read("- [ ] **Unit 1: Rows**\n\n**Goal:** One each.\n\n**Acceptance criteria:**\n\n- Quoted\n")
    assert (plan.goal, plan.acceptance) == ("", [])


def test_the_plans_criteria_below_its_units():
    assert read(f"{HEADINGS}\n### Overall Acceptance Criteria\n\n- Opens\n").acceptance == ["Opens"]


def test_a_completed_plan_has_its_units_done():
    plan = read(HEADINGS, "completed")
    assert (done(plan), list(plan.warnings), list(plan.remember)) == ([True, True], [], [])


@pytest.mark.parametrize(
    ("status", "is_done"),
    [
        ("completed (went out on 2026-03-09)", True),
        ("done 2026-03-09", True),
        ("completed (U1 only)", False),
        ("completed, apart from what is deferred", False),
        ("completed-in-part", False),
    ],
)
def test_a_status_with_a_note(status, is_done):
    assert done(read(HEADINGS, status)) == [is_done, is_done]


@pytest.mark.parametrize("status", ["**Status:** Completed", "## Status\n\nDone."])
def test_a_status_below_the_title(status):
    text = f"# Export\n\n{status}\n\n## Implementation Units\n\n{HEADINGS}"
    assert done(compound_engineering.read(Project(Files({PATH: text})), PATH)) == [True, True]


def test_a_unit_that_was_put_off_is_not_done_with_its_plan():
    assert done(read("### U1. Rows\n\n### U2. Charts (deferred)\n", "completed")) == [True, False]


@pytest.mark.parametrize("first", ["x", " "])
def test_open_boxes_outweigh_the_status(first):
    plan = read(f"- [{first}] **Unit 1: Rows**\n- [ ] **Unit 2: Button**\n", "completed")
    assert done(plan) == [first == "x", False]
    assert "two readings" in plan.warnings[0]


@pytest.mark.parametrize(
    ("subjects", "remembered", "expected"),
    [
        (["Write both (U1-U2)"], [], [True, True]),
        (["Write rows (IU-1) (#7)"], [], [True, False]),
        ([], ["U2"], [False, True]),
        (["Add the button (U2)"], ["U1"], [True, True]),
        (["Write rows (U1)"], ["U1", "U2"], [True, False]),
        (['Revert "Add the button (U2)"'], ["U1", "U2"], [True, False]),
        (['Revert "Add the button (U2)"', "Add it again (U2)"], [], [False, True]),
    ],
)
def test_progress_from_commits(subjects, remembered, expected):
    assert done(read(HEADINGS, subjects=subjects, remembered=remembered)) == expected


@pytest.mark.parametrize(
    ("path", "files", "expected"),
    [
        ("docs/plans/pricing.md", {}, True),
        ("site/docs/plans/pricing.md", {}, False),
        ("site/docs/solutions/retail.md", {"site/docs/solutions/retail.md": "---\ntitle: Retail\n---\n"}, False),
        ("api/docs/solutions/csv.md", {"api/docs/solutions/csv.md": "---\nproblem_type: bug\n---\n"}, True),
        (f"api/{PATH}", {}, True),
        (f"tests/fixtures/{PATH}", {}, False),
        ("api/notes/plans/export.md", {"api/.compound-engineering/config.yaml": "docs_root: notes\n"}, True),
        ("docs/personas/buyer.md", {}, False),
        ("docs/personas/buyer.md", {PATH: ""}, True),
        ("docs/ideation/2026-03-02-export.md", {}, True),
        ("site/docs/explainers/tax.md", {"site/docs/plans/pricing.md": ""}, False),
        ("CONCEPTS.md", {}, False),
        ("CONCEPTS.md", {"docs/solutions/csv.md": ""}, True),
        ("api/CONCEPTS.md", {f"api/{PATH}": ""}, True),
        ("src/CONCEPTS.md", {PATH: ""}, False),
    ],
)
def test_planning_documents(path, files, expected):
    assert registry.is_planning(Project(Files({path: "# Page\n", **files})), path) is expected


@pytest.mark.parametrize(
    ("path", "is_plan"),
    [
        (f"api/{PATH}", True),
        ("docs/brainstorms/export.md", True),
        ("design/export.md", True),
        ("docs/solutions/csv.md", False),
        ("docs/plans/README.md", False),
        ("docs/plans/plan-template.md", False),
        ("docs/plans/2026-03-02-mail-template.md", True),
        (f"examples/{PATH}", False),
    ],
)
def test_which_files_are_plans(path, is_plan):
    assert compound_engineering.plan_of(Project(Files({}), ["design"]), path) == (path if is_plan else None)


@pytest.mark.parametrize(
    ("path", "text", "spine"),
    [
        ("api/docs/brainstorms/export-design.md", "## Task 1: Rows\n", "compound-engineering"),
        ("api/docs/plans/2026-03-02-export.md", "```\n## Task 1: Rows\n```\n", "compound-engineering"),
        ("api/docs/plans/2026-03-02-export.md", "## Task 1: Rows\n", "superpowers"),
        ("docs/plans/export.md", "## Task Notes\n", "compound-engineering"),
        ("site/docs/plans/pricing.md", "# Pricing\n", "none"),
        ("guide.md", "```\ntopic: x\n## Implementation Units\n```\n", "none"),
    ],
)
def test_whose_a_document_is(path, text, spine):
    assert registry.detect(Project(Files({path: text})), path).name == spine


def test_lessons_are_the_solutions():
    names = ("README.md", "index.md", "_template.md", "bugs/csv.md", "bugs/shot.png")
    project = Project(Files({f"docs/solutions/{name}": "" for name in names}))
    assert compound_engineering.lessons(project) == ["docs/solutions/bugs/csv.md"]
