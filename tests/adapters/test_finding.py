"""Which plan some changed files point to, and where a plan went."""

import pytest

from ledgergate import Project
from ledgergate.adapters import finding, registry
from samples import CE, CE_PATH, GSD, GSD_PHASE, SPINES, SUPERPOWERS, SUPERPOWERS_PATH, Files

SPEC = "docs/superpowers/specs/2026-03-01-export-design.md"
NEXT_PHASE = ".planning/phases/03-import"


def picked(written, base=None, spine=None):
    project = Project(Files({**(base or {}), **written}), ["design"])
    found = finding.plans_of(project, written, spine and registry.get(spine))
    return [(one.adapter.name, one.path) for one in finding.preferred(project, Project(Files(base or {})), found)]


@pytest.mark.parametrize("root", ["", "services/api/"])
@pytest.mark.parametrize("spine", SPINES)
def test_each_spines_plan_at_the_root_and_in_a_subproject(spine, root):
    path = GSD_PHASE if spine == "gsd" else SPINES[spine].path
    assert picked({root + name: text for name, text in SPINES[spine].files.items()}) == [(spine, root + path)]


@pytest.mark.parametrize(
    ("written", "base", "spine", "paths"),
    [
        ({SPEC: "# Design\n"}, {}, None, [SPEC]),
        ({SPEC: "# Design\n", CE_PATH: CE}, {}, None, [CE_PATH]),
        ({SUPERPOWERS_PATH: SUPERPOWERS, CE_PATH: CE}, {CE_PATH: ""}, None, [SUPERPOWERS_PATH]),
        ({SPEC: "# Design\n", CE_PATH: CE}, {CE_PATH: ""}, None, [SPEC]),
        ({SUPERPOWERS_PATH: SUPERPOWERS, CE_PATH: CE}, {}, None, [CE_PATH, SUPERPOWERS_PATH]),
        ({SUPERPOWERS_PATH: SUPERPOWERS, CE_PATH: CE}, {}, "superpowers", [SUPERPOWERS_PATH]),
        ({f"{GSD_PHASE}/02-UAT.md": "", f"{NEXT_PHASE}/03-01-PLAN.md": ""}, GSD, None, [NEXT_PHASE]),
        ({".planning/ROADMAP.md": "", ".planning/STATE.md": ""}, GSD, None, []),
        ({f"tests/fixtures/{SUPERPOWERS_PATH}": SUPERPOWERS}, {}, None, []),
        ({"design/export.md": "# Export\n"}, {}, None, ["design/export.md"]),
    ],
)
def test_a_new_plan_comes_before_an_edited_one_and_a_plan_before_a_spec(written, base, spine, paths):
    assert [path for _, path in picked(written, base, spine)] == paths


@pytest.mark.parametrize(
    ("spine", "gone", "now"),
    [
        ("openspec", "shop/openspec/changes/cart", "shop/openspec/changes/archive/2026-03-09-cart"),
        ("gsd", GSD_PHASE, ".planning/milestones/v1-phases/02-export"),
        ("gsd", f"{GSD_PHASE}/PLAN.md", ".planning/milestones/v1-phases/02-export/PLAN.md"),
        ("openspec", "shop/openspec/changes/fees", None),
    ],
)
def test_a_plan_is_found_in_its_archive(spine, gone, now):
    changes = [f"shop/openspec/changes/archive/2026-03-0{day}-cart/tasks.md" for day in (1, 9)]
    project = Project(Files(dict.fromkeys([*changes, ".planning/milestones/v1-phases/02-export/PLAN.md"], "")))
    assert finding.in_archive(registry.get(spine), project, gone) == now
