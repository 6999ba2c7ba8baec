"""The goal, criteria and risks of any planning document, read as plain Markdown."""

import pytest

from ledgergate import Project
from ledgergate.adapters import registry
from ledgergate.ledger import plan_file
from samples import Files


def read(body, title="# Export\n\n"):
    return registry.get("none").read(Project(Files({"design.md": title + body})), "design.md")


@pytest.mark.parametrize(
    "header",
    [
        "**Date:** 2026-03-02\n**Status:** Draft",
        "Status: agreed, not begun. The [notes](notes.md) hold the open points and all of the\nnumbers.",
        "- **Author:** Kim\n- **Deciders:** the finance team and its lead.",
        "| Field | Value |\n|---|---|\n| Owner | Kim |",
        "> Date: 2026-03-02 | Branch: export",
        "> **Internal paper**\n> **Status:** Draft",
        "**日期：** 2026-03-02\n\n**负责团队：** 财务组",
        "**Tarih:** 2 Mart 2026\n**Durum:** Taslak",
        "**Date** 2026-03-02\n**Status** Draft",
        "*Draft, 2 March 2026*",
        "> **For agentic workers:** follow the steps in order.",
        "- [Design](#design)\n  - [Rows](#rows)",
        "**Related:**\n\n- The import, which shipped in spring.",
        "> Put together after the call of 2026-03-02, and kept for the record.",
        "> This document goes with the import's, which comes first.",
        "*Agreed on 2026-03-02, after two long talks with the finance team*",
        "**Context:** Follows the import",
        "- Date: 2026-03-02\n- Comes after: the import, which went out with the second release of the shop.",
        "## Contents\n\n1. Design\n2. Tests",
        "## Enhancement Summary\n\nThree reviews changed the order.",
    ],
)
def test_metadata_is_never_the_goal(header):
    assert read(f"{header}\n\n## Design\n\nOrders download.\n").goal == "Orders download."
    assert read(header).goal == ""


@pytest.mark.parametrize(
    "heading",
    [
        "Objective",
        "1. Purpose",
        "🎯 Goal",
        "[S1] Problem",
        "Цель",
        "一、目标与范围",
        "概要 (Summary)",
        "목표.",
        "Visão Geral",
        "Objetivo de esta entrega",
        "What We're Evaluating",
    ],
)
def test_the_goal_under_a_heading(heading):
    assert read(f"## Notes\n\nSome notes.\n\n## {heading}\n\nOrders download.\n").goal == "Orders download."


@pytest.mark.parametrize(
    "body",
    [
        "**Ziel:** Orders download.\n**Stand:** offen",
        "**目标：** Orders download.\n**架构：** 队列",
        "Goal: Orders download.\nStatus: draft",
        "| | |\n|---|---|\n| **Goal** | Orders download. |",
        "## Background\n\nFinance retypes them.\n\n**Goal:** Orders download.",
        "## Goals and Non-Goals\n\n### Non-goals\n\n- Charts\n\n### Goals\n\n- Orders download.",
        "## Phase 1: Rows\n\n### Goal\n\nRows exist.\n\n## Summary\n\nOrders download.",
        "## Overview\n\n**Complexity:** Low\n\n| Key | Value |\n|-|-|\n| Date | 2026-03-02 |\n\nOrders download.",
        "## Phase 3: Export\n\nOrders download.\n\n### Task 1: Rows",
        "## Writer\n\n### Purpose\n\nIt quotes.\n\n## Context\n\nOrders download.",
    ],
)
def test_the_goal_is_that_of_the_whole_plan(body):
    assert read(body).goal == "Orders download."


def test_a_quote_that_says_what_the_work_is_for():
    assert read("> Orders download.\n\n## Design\n\nA queue.\n").goal == "Orders download."


@pytest.mark.parametrize("colon", [":", "："])
def test_an_introduction_takes_its_list_along(colon):
    assert (
        read(f"## Overview\n\nTwo parts{colon}\n\n- Rows\n- Button\n\nMore.").goal == f"Two parts{colon} Rows; Button"
    )


def test_an_introduction_to_subheadings():
    assert read("## Overview\n\nTwo parts:\n\n### Rows\n\nMore.\n\n### Button\n").goal == "Two parts: Rows; Button"
    assert read("## Overview\n\nOne command:\n\n```\nexport\n```\n\n### Notes\n").goal == "One command:"


@pytest.mark.parametrize("goal", ["Status: show it on each order", "Orders download.", ""])
def test_the_ledgers_own_plan(goal):
    plan = read(plan_file.new("Export", goal, [], ["Commas split fields"], has_spine=False), title="")
    assert (plan.goal, plan.acceptance, plan.risks) == (goal or "Export", [], ["Commas split fields"])


@pytest.mark.parametrize(
    "body",
    [
        "### Dependencies\n\n- A queue\n\n### Risks\n\n- Slow",
        "**Assumptions:**\n- A queue\n\n**Risks:**\n- Slow\n\n**Mitigation:**\n- Stream",
        "- **Prerequisites:**\n  - A queue\n- **Risks:**\n  - Slow",
        "- **Upstream dependency:** A queue\n- Slow\n  Mitigation: stream",
        "- Requires a queue.\n- The button depends on the menu.\n- Slow",
        "- **No new dependencies** at all\n- Slow",
        "| Dependency | State |\n|---|---|\n| Queue | Up |\n\n"
        "| # | Risk | Impact | Mitigation |\n|-|-|-|-|\n| 1 | Slow | High | Stream |",
        "| Type | Item |\n|---|---|\n| Dependency | Queue |\n\n| Type | Risk |\n|---|---|\n| Load | Slow |",
        "### Dependency: a queue\n\nIt is up.\n\n### Slow\n\nWith many orders.",
        "| Item | Owner |\n|---|---|\n| Queue | Kim |\n\n- Slow",
        "**In place:**\n- A queue\n\n**Risks** (all small):\n- Slow",
        "**Outside dependencies (the other team has the list of them all):**\n- A queue\n\n**Risks:**\n- Slow",
        "- **Your prerequisites (none of them blocks the start):** A queue\n- Slow → Mitigate: stream",
        "- **Firm dependency on Q-12.** It comes first.\n- The queue must be running.\n- Slow",
        "- The queue is already deployed.\n- **Blocked by:** the import\n- Slow",
        "- Slow\n\n### Research Insights (Risks)\n\n**Streams:**\n- They are cheap",
        "### 依赖\n\n- 队列\n\n### 风险\n\n- Slow",
        "### Slow\n\nWith many orders.\n\n- Mitigation: stream",
    ],
)
def test_only_risks_are_risks(body):
    assert read(f"## Dependencies & Risks\n\n{body}\n").risks == ["Slow"]


@pytest.mark.parametrize(
    "table",
    [
        "| Item | Notes |\n|-|-|\n| Queue | Already installed |\n| Export | Slow |",
        "| Item | Risk | Mitigation |\n|-|-|-|\n| Export | Slow | Stream |",
    ],
)
def test_a_table_of_items(table):
    assert read(f"## Dependencies & Risks\n\n{table}\n").risks == ["Export — Slow"]


def test_a_risk_that_follows_a_denial():
    assert read("## Risks\n\nNo new dependencies. Rows can vanish.\n").risks == [
        "No new dependencies. Rows can vanish."
    ]


def test_risks_under_a_label_lose_their_mitigations():
    assert read("**Risks:**\n- Slow. Mitigation: stream\n").risks == ["Slow."]


def test_risks_with_their_mitigations_between_them():
    body = "## Risks\n\n**Risk:** Slow\n**Mitigation:**\n- Stream\n\n**Risk:** Large\n**Mitigation:** Zip\n"
    assert read(body).risks == ["Risk: Slow", "Risk: Large"]


@pytest.mark.parametrize(
    "body",
    [
        "## Risks\n\nNone identified.",
        "## Risks\n\nSee the register.",
        "## Risk Score\n\n- Weights",
        "## Task 1: Rows\n\n### Risks\n\n- Slow",
        "**Risk:** Low",
    ],
)
def test_a_plan_with_no_risks_of_its_own(body):
    assert read(body).risks == []


@pytest.mark.parametrize(
    "opening",
    [
        "## Acceptance Checks",
        "## 7. Definition of Done (v1)",
        "## Exit criteria",
        "## Testing & Acceptance",
        "## Success Metrics",
        "## Acceptance Examples",
        "## Combined Acceptance Criteria",
        "## Verification Criteria",
        "## Completion Checklist",
        "## 验收标准",
        "## Критерии приёмки",
        "**Done when:**",
        "## Acceptance Criteria\n\n### Phase 1",
        "## Task 1: Rows\n\n### Acceptance Criteria\n\n- Quoted\n\n## Final acceptance",
    ],
)
def test_acceptance(opening):
    assert read(f"{opening}\n\n- Opens\n").acceptance == ["Opens"]


@pytest.mark.parametrize(
    ("between", "expected"),
    [("Each of these has to hold.", ["Opens"]), ("> Agreed in March", ["Opens"]), ("**Files:**", []), ("Tasks:", [])],
)
def test_a_paragraph_between_a_label_and_its_list(between, expected):
    assert read(f"**Acceptance criteria:**\n\n{between}\n\n- Opens\n").acceptance == expected


@pytest.mark.parametrize(
    ("first", "second", "are_criteria"),
    [
        ("The file opens in a spreadsheet", "Its sums match the invoices", True),
        ("Reading", "Its sums match the invoices", False),
        ("Phase 1: rows and their order", "Phase 2: sums and their rounding", False),
    ],
)
def test_criteria_as_subheadings(first, second, are_criteria):
    plan = read(f"## Success criteria\n\n### {first}\n\n- One\n\n### {second}\n\n- Two\n")
    assert plan.acceptance == ([first, second] if are_criteria else ["One", "Two"])


@pytest.mark.parametrize("label", ["### Acceptance", "**Acceptance:**"])
def test_the_criteria_of_each_part_are_not_the_plans(label):
    assert read(f"## Rows\n\n{label}\n\n- Quoted\n\n## Button\n\n{label}\n\n- Blue\n").acceptance == []


@pytest.mark.parametrize(
    ("opening", "total"),
    [
        ("## Out of Scope", 1),
        ("### Non-goals", 1),
        ("## Deferred to a later release", 1),
        ("## Future Enhancements", 1),
        ("**Out of scope:**", 1),
        ("## Polish (deferred)", 1),
        ("**Extras (out of scope):**", 1),
        ("## Out of v1 scope", 1),
        ("## Not in this release", 1),
        ("## Task 2: Charts (deferred)", 2),
        ("## Scope and Non-goals", 2),
        ("## 2. Deferred loading", 2),
        ("## Future dates", 2),
    ],
)
def test_boxes_that_are_not_planned_are_not_counted(opening, total):
    assert read(f"- [x] Rows\n\n{opening}\n\n- [ ] Charts\n").checkboxes_total == total


def test_a_box_with_another_mark_than_a_tick_is_open():
    assert [task.done for task in read("- [✓] Rows\n- [~] Button\n- [🚧] Menu\n").tasks] == [True, False, False]
