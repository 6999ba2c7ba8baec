"""Superpowers: tasks, whose progress a file records, and plans in subprojects."""

import pytest

from ledgergate import Project
from ledgergate.adapters import registry, superpowers
from samples import Files

PATH = "docs/superpowers/plans/2026-03-02-export.md"
PLAN = "# Export\n\n**Goal:** Orders download.\n\n### Task 1: Rows\n\n### Task 2: Button\n"
FLAT, OWN = ".superpowers/sdd/progress.md", ".superpowers/sdd/2026-03-02-export/progress.md"
BOTH = "Task 1: complete\nTask 2: complete\n"


class Timed(Files):
    def __init__(self, files, times):
        super().__init__(files)
        self.times = times

    def modified(self, path):
        return self.times[path]


def read(files, path=PATH, remembered=()):
    return superpowers.read(Project(Files({path: PLAN, **files}), remembered=frozenset(remembered)), path)


def done(plan):
    return [task.done for task in plan.tasks]


@pytest.mark.parametrize("heading", ["### 任务 {}：行", "## Задача {}. Строки", "### Task {} Rows", "# Task {}: Rows"])
def test_the_ways_to_write_tasks(heading):
    plan = read({PATH: f"# Export\n\n{heading.format(1)}\n\n- [x] Write\n\n{heading.format(2)}\n"})
    assert done(plan) == [True, False]


@pytest.mark.parametrize(
    ("progress", "expected"),
    [
        (BOTH + "Task 1: BLOCKED on the schema\n", [False, True]),
        (BOTH + "Task 2: fix round 1\n", [True, False]),
        (BOTH + "Task 1: fix round 1\nTask 1: complete\n", [True, True]),
        (BOTH + "Task 1: minor (naming)\nTask 2: parked\n", [True, True]),
        (BOTH + "Task 1: complete\n", [True, False]),
        (f"{BOTH}\n# Ledger — plan: {PATH}\nTask 2: complete\n", [False, True]),
        (f"# Plan: {PATH}\nTask 1: complete\n\nPlan: `docs/plans/fees.md`\n{BOTH}", [True, False]),
        (f"{BOTH}\n## Plan: docs/plans/fees.md\n", [False, False]),
        (f"# Plan: api/{PATH}\n{BOTH}", [False, False]),
        (f"# Plan: /home/kim/shop/api/{PATH}\n{BOTH}", [False, False]),
        (f"# Plan: /home/kim/shop/{PATH}\n{BOTH}", [True, True]),
    ],
)
def test_only_this_plans_standing_lines_count(progress, expected):
    assert done(read({FLAT: progress, f"api/{PATH}": PLAN})) == expected


@pytest.mark.parametrize(
    ("written", "remembered", "expected"),
    [
        (1, [], [False, False]),
        (2, [], [True, True]),
        (None, [], [True, True]),
        (1, ["1"], [True, True]),
        (1, ["1", "3"], [True, False]),
    ],
)
def test_a_file_that_names_no_plan_must_not_be_older(written, remembered, expected):
    project = Project(Timed({PATH: PLAN, FLAT: BOTH}, {PATH: 2, FLAT: written}), remembered=frozenset(remembered))
    assert done(superpowers.read(project, PATH)) == expected


@pytest.mark.parametrize("files", [{OWN: BOTH}, {FLAT: f"# Plan: {PATH}\n{BOTH}"}])
def test_no_time_is_asked_for_where_the_plan_is_named(files):
    assert done(superpowers.read(Project(Timed({PATH: PLAN, **files}, {})), PATH)) == [True, True]


def test_progress_is_recalled_only_without_a_file():
    assert read({}, remembered=["1"]).is_recalled
    assert not read({OWN: BOTH}, remembered=["1"]).is_recalled
    assert not read({}).is_recalled


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({f"api/{OWN}": f"# Plan: {PATH}\n{BOTH}"}, True),
        ({OWN: f"# Plan: api/{PATH}\n{BOTH}"}, True),
        ({OWN: f"# Plan: web/{PATH}\n{BOTH}"}, False),
        ({OWN: f"# Plan: {PATH}\n{BOTH}", PATH: PLAN}, False),
    ],
)
def test_progress_of_a_subproject(files, expected):
    assert read(files, f"api/{PATH}").is_done is expected


def test_the_spec_is_the_subprojects():
    spec = "docs/superpowers/specs/rows.md"
    files = {
        f"api/{PATH}": PLAN.replace("\n\n###", f"\n\n**Spec:** `{spec}`\n\n###", 1),
        spec: "## Success Criteria\n\n- Other\n",
        f"api/{spec}": "## Success Criteria\n\n- Opens\n",
    }
    assert read(files, f"api/{PATH}").acceptance == ["Opens"]


def test_the_current_plan_is_the_only_one_with_a_progress_folder():
    files = {PATH: PLAN, PATH.replace("export", "fees"): PLAN, OWN: BOTH}
    assert superpowers.current(Project(Files(files))) == PATH
    assert superpowers.current(Project(Files({**files, OWN.replace("export", "fees"): BOTH}))) is None


@pytest.mark.parametrize(
    ("path", "is_planning", "is_plan"),
    [
        (f"services/api/{PATH}", True, True),
        ("api/docs/superpowers/specs/export.md", True, True),
        ("api/docs/superpowers/plans/README.md", True, False),
        (f"api/{FLAT}", True, False),
        (f"tests/{PATH}", False, False),
    ],
)
def test_files_of_a_subproject(path, is_planning, is_plan):
    project = Project(Files({path: PLAN}))
    assert registry.is_planning(project, path) is is_planning
    assert superpowers.plan_of(project, path) == (path if is_plan else None)
