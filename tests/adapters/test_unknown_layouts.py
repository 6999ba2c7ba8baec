"""Where an adapter meets a layout that it does not know, it warns, and does not show the plan as done."""

from types import SimpleNamespace

import pytest

from ledgergate import NativePlan, Project, Task
from ledgergate.adapters import registry
from samples import CE_PATH, GSD, GSD_PHASE, SPINES, SUPERPOWERS_PATH, Files

FEATURE, CHANGE = "specs/001-export", "openspec/changes/export"
PHASE_DONE = {**GSD, **SPINES["gsd"].first, **SPINES["gsd"].second}
FIRST_TASK = "# Export\n\n### Task 1: Rows\n\n- [x] Write\n\n"
UNITS = "---\nstatus: completed\n---\n\n# Export\n\n## Implementation Units\n\n"
STATE = ".planning/STATE.md"


def read(spine, path, files):
    return registry.get(spine).read(Project(Files(files if isinstance(files, dict) else {path: files})), path)


@pytest.mark.parametrize(
    ("spine", "path", "files", "warning"),
    [
        ("superpowers", SUPERPOWERS_PATH, "# Export\n\n### First\n\n- [x] Write\n\n### Second\n", "no heading"),
        ("superpowers", SUPERPOWERS_PATH, f"{FIRST_TASK}### Tasks 2-3: Button\n", "line 7"),
        ("compound-engineering", CE_PATH, f"{UNITS}Rows, then a button.\n\n## Checks\n\n- [x] Opens\n", "no unit"),
        ("compound-engineering", CE_PATH, f"{UNITS}### U1. Rows\n\n### Units 2-3: Button\n", "line 11"),
        ("spec-kit", FEATURE, {f"{FEATURE}/tasks.md": "| Id | Done |\n|-|-|\n| T001 | yes |\n"}, "no checkbox"),
        ("spec-kit", FEATURE, {f"{FEATURE}/tasks.md": "- [x] T001 Rows\n- [WIP] T002 Button\n"}, "T002"),
        ("openspec", CHANGE, {f"{CHANGE}/tasks.md": "1. Rows (done)\n"}, "no checkbox"),
        ("openspec", CHANGE, {f"{CHANGE}/tasks.md": "- [x] 1.1 Rows\n- 1.2 Button\n"}, "1.2"),
        ("gsd", GSD_PHASE, {**PHASE_DONE, f"{GSD_PHASE}/plan-three.md": "<task>\nMore\n</task>\n"}, "plan-three.md"),
        ("gsd", ".planning", {**PHASE_DONE, STATE: "# State\n\nWe are at the export.\n"}, "no current phase"),
        ("gsd", ".planning", {**PHASE_DONE, f"{GSD_PHASE}-2/PLAN.md": ""}, "each phase 2"),
        ("none", "design.md", f"{FIRST_TASK}### Task 2: Button\n", "line 7"),
    ],
)
def test_it_warns_and_the_plan_is_not_done(spine, path, files, warning):
    plan = read(spine, path, files)
    assert len(plan.warnings) == 1 and warning in plan.warnings[0]
    assert not plan.is_done


@pytest.mark.parametrize(
    ("spine", "path", "files"),
    [
        *((name, one.path, {**one.files, **one.first, **one.second}) for name, one in SPINES.items()),
        (
            "superpowers",
            SUPERPOWERS_PATH,
            f"{FIRST_TASK}## Task 1 in hindsight\n\n## Out of scope\n\n### Task 2: Tax\n",
        ),
        ("spec-kit", FEATURE, {f"{FEATURE}/tasks.md": "- [x] T001 Rows\n\n## Order\n\n- T001 comes first\n"}),
    ],
)
def test_a_known_layout_is_done_without_a_warning(spine, path, files):
    plan = read(spine, path, files)
    assert plan.is_done and not plan.warnings


def test_another_packages_adapter_says_so_in_unread():
    plan = NativePlan("Export", tasks=[Task("1", "Rows", done=True)], unread=["line 2 is no task"])
    found = registry.Adapter("todo", SimpleNamespace(read=lambda *_: plan)).read(Project(Files({})), "todo.txt")
    assert (found.left_open, found.warnings) == (1, ["line 2 is no task, so the plan is not shown as done"])
