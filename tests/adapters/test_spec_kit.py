"""Spec Kit: a feature's folder, wherever it is."""

import json

import pytest

from ledgergate import Project
from ledgergate.adapters import registry, spec_kit
from samples import Files

FEATURE = "specs/001-export"
SPEC = '# Feature Specification: Export\n\n**Status**: Draft\n**Input**: User description: "Orders download"\n'


def read(**files):
    return spec_kit.read(Project(Files({f"{FEATURE}/{name}.md": text for name, text in files.items()})), FEATURE)


def pointing_at(folder):
    return {".specify/feature.json": json.dumps({"feature_directory": folder})}


@pytest.mark.parametrize(
    ("plan", "goal"),
    [
        ("# 計画\n\n**日付**: 2026-03-02\n\n## 概要\n\n注文を書き出す。\n", "注文を書き出す。"),
        ("# Plan\n\n## Summary\n\n[Take this from the spec]\n", "Orders download"),
        ("", "Orders download"),
    ],
)
def test_the_goal(plan, goal):
    found = read(plan=plan, spec=SPEC)
    assert (found.goal, found.preliminary) == (goal, False)


def test_a_spec_with_nothing_but_stories():
    assert read(spec="## Scenarios\n\n### User Story 1 - Export (P1)\n\nOrders download.\n").goal == "Orders download."


def test_a_criterion_that_is_mentioned_again_counts_once():
    spec = "## Notes\n\n- SC-001 is hard\n\n## Success Criteria\n\n- **SC-001**: Opens\n"
    assert read(spec=spec).acceptance == ["SC-001: Opens"]


@pytest.mark.parametrize(
    "tasks",
    [
        "- [X] T001 Rows\n- [~] T002 Button\n",
        "- [x] [T001] Rows\n- [ ] [P] T002 Button\n\n## Out of scope\n\n- [ ] T003 Charts\n",
        "### T001: Rows\n\n- [x] Quote\n\n### T002: Button\n\n- [x] Draw\n- [ ] Wire\n",
    ],
)
def test_the_ways_to_write_tasks(tasks):
    plan = read(tasks=f"## Phase 2: Build\n\n{tasks}")
    assert ([(task.id, task.done) for task in plan.tasks], plan.phase) == ([("T001", True), ("T002", False)], "2")


@pytest.mark.parametrize(
    ("path", "is_planning", "plan"),
    [
        (f"web/{FEATURE}/research.md", True, f"web/{FEATURE}"),
        (f"web/{FEATURE}/contracts/api.yaml", True, f"web/{FEATURE}"),
        (f"web/{FEATURE}/deploy.yaml", False, f"web/{FEATURE}"),
        ("work/now/plan.md", True, "work/now"),
        ("work/earlier/checklists/ux.md", True, "work/earlier"),
        ("work/earlier/contracts/api.yml", True, "work/earlier"),
        ("work/earlier/README.md", False, None),
        ("protocol/spec.md", False, None),
        (".specify/bugs/commas/report.md", True, None),
        ("web/.specify/feature.json", True, None),
        (".specify/memory/constitution.md", False, None),
        ("examples/.specify/assessments/cart.md", False, None),
    ],
)
def test_which_files_are_a_features(path, is_planning, plan):
    specs = {f"web/{FEATURE}/spec.md": SPEC, "work/earlier/spec.md": SPEC}
    project = Project(Files({path: "# Page\n", **specs, **pointing_at("work/now")}))
    assert (registry.is_planning(project, path), spec_kit.plan_of(project, path)) == (is_planning, plan)


def test_a_folder_elsewhere_is_no_feature_without_spec_kit():
    assert not registry.is_planning(Project(Files({"work/a/spec.md": SPEC, "work/a/plan.md": ""})), "work/a/plan.md")


@pytest.mark.parametrize(
    ("named", "expected"),
    [("work/now", "work/now"), ("./work/now/", "work/now"), ("C:\\shop\\work\\now", "work/now"), ("../now", None)],
)
def test_the_current_feature_may_be_any_folder(named, expected):
    project = Project(Files({"work/now/spec.md": "# Export\n", **pointing_at(named)}))
    assert spec_kit.current(project) == expected
    assert (registry.detect(project, "work/now").name == "spec-kit") is bool(expected)


@pytest.mark.parametrize(
    ("branch", "expected"),
    [("kim/004-fix-timeout", "specs/004-vaults"), ("005-other", None), ("005-cart", "specs/005-cart"), ("4-x", None)],
)
def test_a_branch_names_a_feature_by_its_number(branch, expected):
    project = Project(Files({f"specs/{name}/spec.md": SPEC for name in ("004-vaults", "005-cart", "005-fees")}))
    assert spec_kit.for_branch(project, branch) == expected


@pytest.mark.parametrize(
    "spec",
    [
        '**Entrada del usuario**: "Bajar pedidos."\n',
        '**Entrada**: Descripción: "Bajar pedidos." (ver las notas)\n',
        "## Escenarios\n\n### Historia 1 - Exportar (Prioridad: P1)\n\nBajar pedidos.\n",
    ],
)
def test_the_goal_of_a_translated_spec(spec):
    assert read(spec=f"# Exportar\n\n{spec}").goal == "Bajar pedidos."
