"""`ledgergate plan` says of each layout what the workflow's own tool says."""

import json
import os

import pytest

from ledgergate import Project
from ledgergate.adapters import registry
from samples import Files

PHASE = ".planning/phases/02-export"
CHANGE = "openspec/changes/csv-export"


@pytest.fixture
def project(box, tools):
    box.env["PATH"] = f"{tools}{os.pathsep}{box.env['PATH']}"
    return box.empty()


def progress(project, path):
    plan = project.run(f"ledgergate plan {path} --json").json
    return plan["tasks_done"], plan["tasks_total"]


def status(word):
    return f"---\nstatus: {word}\n---\n"


def planning(root, number, heading, folders):
    roadmap = f"# Roadmap\n\n## v2.0 Shop\n\n### {heading}: Export\n**Goal**: Rows\n**Success Criteria**:\n  1. Opens\n"
    files = {f"{root}/phases/{folder}/{name}.md": text for folder, own in folders.items() for name, text in own.items()}
    return files | {
        f"{root}/ROADMAP.md": f"{roadmap}**Plans**: 1\nPlans:\n- [ ] 02-01-PLAN.md\n",
        f"{root}/STATE.md": f"---\nmilestone: v2.0\n---\n\n## Current Position\n\nPhase: {number}\n",
    }


def empty(names):
    return dict.fromkeys(names.split(), "")


@pytest.mark.parametrize(
    "files",
    [
        empty("PLAN SUMMARY"),
        empty("PLAN 02-SUMMARY"),
        empty("02-01-PLAN 02-01-SUMMARY 02-02-PLAN 02-FIX-SUMMARY"),
        empty("02-01-rows-PLAN 02-01-SUMMARY 02-02-button-PLAN 02-02-button-SUMMARY 02-03-PLAN 02-03-PLAN-SUMMARY"),
        empty("2-PLAN-01-rows 2-01-SUMMARY 2-PLAN-02-button 2-SUMMARY-02-button"),
        empty("2-01-rows-PLAN 2-01-SUMMARY"),
        empty("02-01-plan 02-01-SUMMARY 02-02-PLAN 02-02-summary"),
        empty("02-01-PLAN 02-PLAN-REVIEW 02-PLAN-CHECK 02-PLAN-OUTLINE 02-01-PLAN.pre-bounce 02-TEST-PLAN REPLAN"),
        empty("plans/PLAN-01-rows plans/SUMMARY-01-rows plans/PLAN-02-button plans/SUMMARY-02 plans/notes"),
        empty("plans/02-PLAN-01 plans/02-SUMMARY-01 plans/02-02-PLAN 02-03-PLAN"),
        empty("02-01-PLAN 02-02-PLAN")
        | {"02-01-SUMMARY": status("Blocked # no key"), "02-02-SUMMARY": status("halted")},
        empty("02-01-PLAN 02-02-SUMMARY") | {"02-02-PLAN": status('"superseded"')},
    ],
    ids=" ".join,
)
def test_gsd_s_plans_and_summaries(project, files):
    project.write_all(planning(".planning", "2", "Phase 2", {"02-export": files}))
    [theirs] = project.run("gsd-tools progress json").json["phases"]
    assert progress(project, PHASE) == (theirs["summaries"], theirs["plans"])


@pytest.mark.parametrize(
    ("number", "heading", "folder", "other", "config"),
    [
        ("02.1", "Phase 2.1", "02.1-export", "02.10-tax", {}),
        ("2A", "Phase 2A", "02A-export", "02-tax", {}),
        ("2", "Phase 2", "SHOP-02-export", "SHOP-01-tax", {"project_code": "SHOP"}),
        ("2", "Phase 2", "02-10-best-sellers", "01-tax", {}),
        ("2-02", "Phase 2-02", "02-02-export", "02-01-tax", {"phase_id_convention": "milestone-prefixed"}),
        ("05", "[SHOP.02] 05", "SHOP.02-05-export", "SHOP.02-04-tax", {"phase_id_convention": "bracket"}),
    ],
)
@pytest.mark.parametrize("root", [".planning", ".planning/workstreams/shop"])
def test_gsd_s_phase_ids(project, root, number, heading, folder, other, config):
    folders = {folder: empty("01-PLAN 01-SUMMARY 02-PLAN 03-PLAN"), other: empty("01-PLAN")}
    project.write_all(planning(root, number, heading, folders))
    project.write_all({f"{place}/config.json": json.dumps(config) for place in (".planning", root)})
    if root != ".planning":
        project.write_all({".planning/active-workstream": "shop\n", ".planning/workstreams/admin/STATE.md": ""})
    [theirs] = project.run("gsd-tools roadmap analyze").json["phases"]
    assert progress(project, ".planning") == (theirs["summary_count"], theirs["plan_count"]) == (1, 3)
    assert project.run("ledgergate plan .planning --json").json["goal"] == theirs["goal"]


def test_gsd_s_custom_phase_id(project):
    project.write_all(planning(".planning", "AUTH", "Phase AUTH", {"AUTH-export": empty("01-PLAN 01-SUMMARY 02-PLAN")}))
    project.write(".planning/config.json", '{"phase_naming": "custom"}')
    [theirs] = project.run("gsd-tools progress json").json["phases"]
    assert progress(project, ".planning") == (theirs["summaries"], theirs["plans"])


def test_gsd_s_success_criteria(project):
    project.write_all(planning(".planning", "2", "Phase 2", {}))
    theirs = project.run("gsd-tools roadmap get-phase 2").json
    assert project.run("ledgergate plan .planning --json").json["acceptance"] == theirs["success_criteria"]


@pytest.mark.parametrize(
    "names",
    [
        "02-01-VERIFICATION 02-VERIFICATION VERIFICATION",
        "02-01-VERIFICATION 02-02-VERIFICATION VERIFICATION",
        "01-VERIFICATION VERIFICATION",
        "01-VERIFICATION 02-VERIFICATION.old",
    ],
)
def test_gsd_s_choice_of_a_verification(project, names):
    for failed in names.split():
        reports = {name: status("gaps_found" if name == failed else "passed") for name in names.split()}
        files = planning(".planning", "2", "Phase 2", {"02-export": reports})
        project.write_all(files)
        theirs = project.run(f"gsd-tools verification status {PHASE}").json["status"]
        ours = [record.outcome for record in registry.get("gsd").read(Project(Files(files)), PHASE).records]
        assert ours == {"gaps_found": ["failed"], "passed": ["passed"], "missing": []}[theirs]


def openspec_progress(project):
    [change] = project.run("openspec list --json").json["changes"]
    return change["completedTasks"], change["totalTasks"]


@pytest.mark.parametrize(
    "text",
    [
        "- [x] a\n* [X] b\n+ [ x ] c\n1. [x]d\n  2) [x] e\n-[x] f\n\t- [ ] g\n",
        "- [ ] a\n- [] b\n- [~] c\n- [1] d\n- [ ](e)\n- [ ]\n- [  ][f]\n- [✓] g\n",
        "- [x](a)\n- [1][b]\n- [](c)\n- [WIP] d\n[x] e\n> - [x] f\n- - [x] g\n- [xx] h\n",
        "- [x] a\n\n```\n- [ ] b\n```\n\n<!--\n- [ ] c\n-->\n\n    - [x] d\n",
        "- [x] a\r\n- [ ] b\r\n",
    ],
)
def test_openspec_s_task_lines(project, text):
    project.write_all({f"{CHANGE}/proposal.md": "# Proposal\n", f"{CHANGE}/tasks.md": text})
    assert progress(project, CHANGE) == openspec_progress(project)


@pytest.mark.parametrize("chooser", [f"{CHANGE}/.openspec.yaml", "openspec/config.yaml"])
@pytest.mark.parametrize("is_tracked", [True, False])
@pytest.mark.parametrize("glob", ["todo.md", "**/tasks.md", "*/tasks.md", "{todo,tasks}.md", "missing.md"])
def test_openspec_s_schemas(project, chooser, is_tracked, glob):
    artifact = {"id": "work" if is_tracked else "tasks", "generates": glob, "description": "Work", "template": "a.md"}
    schema = {"name": "own", "version": 1, "artifacts": [artifact]}
    schema |= {"apply": {"requires": ["work"], "tracks": glob}} if is_tracked else {}
    counts = {"todo.md": 1, "tasks.md": 2, "api/tasks.md": 4, "api/v2/tasks.md": 8, ".old/tasks.md": 16}
    project.write_all({f"{CHANGE}/{name}": "- [ ] a\n" * count for name, count in counts.items()})
    project.write_all({"openspec/schemas/own/schema.yaml": json.dumps(schema), chooser: "schema: own\n"})
    assert progress(project, CHANGE) == openspec_progress(project)
