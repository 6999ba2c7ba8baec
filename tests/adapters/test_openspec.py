"""An OpenSpec change, counted as its own tool counts it."""

import pytest

from ledgergate import Project
from ledgergate.adapters import openspec, registry
from samples import Files

CHANGE = "openspec/changes/csv-export"


def read(files, others=None, change=CHANGE):
    files = {f"{change}/{name}": text for name, text in files.items()} | (others or {})
    return registry.get("openspec").read(Project(Files(files)), change)


def done(plan):
    return [task.done for task in plan.tasks]


@pytest.mark.parametrize(
    ("lines", "progress"),
    [
        (["- [x] a", "* [X] b", "+ [ x ] c", "1. [x]d", "  2) [x] e", "-[x] f"], [True] * 6),
        (["- [ ] a", "- [] b", "- [~] c", "- [1] d", "- [ ](e)", "- [ ]"], [False] * 6),
        (["- [x](a)", "- [1][b]", "- [WIP] c", "[x] d", "> - [x] e", "- [ ] f"], [False]),
    ],
)
def test_what_a_task_is(lines, progress):
    plan = read({"tasks.md": "\n".join(lines)})
    assert (done(plan), plan.warnings) == (progress, [])


@pytest.mark.parametrize("hidden", ["```\n- [ ] Sample\n```", "<!--\n- [ ] Sample\n-->"])
def test_a_hidden_box_counts(hidden):
    plan = read({"tasks.md": f"- [x] 1.1 Rows\n\n{hidden}\n"})
    assert [(task.id, task.done) for task in plan.tasks] == [("1.1", True), ("2", False)]


@pytest.mark.parametrize("prefix", ["", "shop/"])
@pytest.mark.parametrize("chooser", ["changes/csv-export/.openspec.yaml", "config.yaml"])
@pytest.mark.parametrize(
    ("glob", "total"), [("todo.md", 1), ("**/tasks.md", 6), ("*/tasks.md", 4), ("{todo,tasks}.md", 3), ("no.md", 2)]
)
def test_the_schema_selects_the_task_files(prefix, chooser, glob, total):
    schema = f"artifacts:\n  - id: work\n    generates: '{glob}'\napply:\n  tracks: '{glob}'\n"
    others = {f"{prefix}openspec/schemas/own/schema.yaml": schema, f"{prefix}openspec/{chooser}": "schema: own\n"}
    files = {"todo.md": 1, "tasks.md": 2, "api/tasks.md": 4, ".old/tasks.md": 8}
    plan = read({name: "- [ ] a\n" * count for name, count in files.items()}, others, prefix + CHANGE)
    assert len(plan.tasks) == total


@pytest.mark.parametrize("settings", ["schema: [", "schema: gone", "- a", "schema: {a: b}"])
def test_a_schema_that_cannot_be_read_leaves_tasks_md(settings):
    assert done(read({".openspec.yaml": settings, "tasks.md": "- [x] a\n"})) == [True]


@pytest.mark.parametrize(
    ("heading", "title"),
    [("Proposal", "csv-export"), ("Proposal: Rows", "Rows"), ("Change: Rows", "Rows"), ("Change rows", "Change rows")],
)
def test_the_title(heading, title):
    assert read({"proposal.md": f"# {heading}\n"}).title == title


@pytest.mark.parametrize("heading", ["Why", "Intent", "Why this change", "Motivation", "为什么", "Problem"])
def test_the_goal(heading):
    assert read({"proposal.md": f"## Impact\n\nNone.\n\n## {heading}\n\nFinance asks.\n"}).goal == "Finance asks."


def test_acceptance_is_the_scenarios_that_stay_or_else_the_criteria():
    files = {"proposal.md": "## Success Criteria\n\n- [ ] Opens\n"}
    removed = "## REMOVED Requirements\n\n### Requirement: Fax\n\n#### Scenario: Sent\n\n"
    assert read(files | {"specs/a/spec.md": removed}).acceptance == ["Opens"]
    assert read(files | {"specs/a/spec.md": removed + "## ADDED\n\n#### Scenario: Saved\n"}).acceptance == ["Saved"]


@pytest.mark.parametrize(
    ("path", "plan", "is_planning"),
    [
        (f"{CHANGE}/specs/a/spec.md", CHANGE, True),
        (f"{CHANGE}/.openspec.yaml", CHANGE, True),
        (f"shop/{CHANGE}/tasks.md", f"shop/{CHANGE}", True),
        ("openspec/changes/archive/2026-03-02-a/tasks.md", "openspec/changes/archive/2026-03-02-a", True),
        ("openspec/changes/README.md", None, True),
        ("shop/openspec/specs/a/spec.md", None, True),
        ("shop/openspec/project.md", None, True),
        ("openspec/config.yaml", None, False),
        ("packages/openspec/README.md", None, False),
        (f"tests/fixtures/{CHANGE}/tasks.md", None, False),
        (f"tests/fixtures/{CHANGE}/.openspec.yaml", None, False),
    ],
)
def test_what_a_path_is(path, plan, is_planning):
    project = Project(Files({path: ""}))
    assert (openspec.plan_of(project, path), registry.is_planning(project, path)) == (plan, is_planning)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("specs/a/spec.md", "### Requirement: Rows\n\n**Scenario: Saved**\n- WHEN asked\n"),
        ("specs/a/spec.md", "### Requirement: Rows\n\n#### Notes\n- No\n\n#### Saved\n- **GIVEN** an order\n"),
        ("specs/a/spec.md", "## ADDED\n\n### REQ-1: Rows\n\n**Acceptance Criteria:**\n- Saved\n"),
        ("design.md", "## Success Criteria\n\n- Saved\n"),
        ("tasks.md", "## 1. Rows\n\n- [ ] 1.1 Write\n\n## Definition of Done\n\n- Saved\n"),
    ],
)
def test_acceptance_without_scenario_headings(name, text):
    assert read({name: text}).acceptance == ["Saved"]
