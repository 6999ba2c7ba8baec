"""Ledgers as an agent writes them by hand, and a small plan of each spine."""

from typing import NamedTuple

from ledgergate.repo.snapshot import FILE, FOLDER, Snapshot

ID = "2026-03-02-csv-export"
LEDGER = f".agent-work/sessions/{ID}"
LESSONS = "---\nrun_count: 1\nsession_status: completed\n---\n\n## Reusable lesson\n\nQuote every field.\n"
OWN_PLAN = """# CSV export

## Goal

Orders download as CSV.

## Acceptance evidence

- A spreadsheet opens the file.

## Failure modes

- A comma splits a field.

## Phases

1. Build

## Verification gates

- Tests

## Protected actions

- None
"""
# Put together here, so that no scanner takes this file for a leak.
TOKEN = "ghp_" + "a1B2c3D4e5" * 4


class Files(Snapshot):
    """Files in memory."""

    def __init__(self, files):
        self.all = {name: text if isinstance(text, bytes) else text.encode() for name, text in files.items()}

    def mode(self, path):
        return FILE if path in self.all else FOLDER if self.listing(path) else None

    def content(self, path):
        return self.all[path]

    def listing(self, path):
        start = f"{path}/".lstrip("/")
        return {name.removeprefix(start).split("/")[0] for name in self.all if name.startswith(start)}


def session(evidence="- pytest: 12 passed\n", **changed):
    fields = {
        "Status": "active",
        "Work type": "2 — new feature",
        "Primary spine": "none",
        "Current phase": "build",
        "Authoritative plan": "none",
        "Stage A model": "vendor/alpha-2",
        "Stage B model": "vendor/alpha-2",
        "Stage C model": "vendor/beta-1",
        "Stage D model": "vendor/beta-1",
        "Verification": "tests=passed; DAP=n/a; UI=n/a; security=n/a",
        "Review verdict": "pending",
        "Lessons": "pending",
    }
    fields.update({label.replace("_", " "): value for label, value in changed.items()})
    lines = "".join(f"- {label}: {value}\n" for label, value in fields.items())
    return f"# Auto Mode Session\n\n{lines}\n## Evidence\n\n{evidence}"


def ledger(folder=LEDGER, **changed):
    return {f"{folder}/session.md": session(**changed), f"{folder}/plan.md": OWN_PLAN}


def cleared(folder=LEDGER, **changed):
    fields = {"Review_verdict": "ship", "Lessons": "complete", **changed}
    return {**ledger(folder, **fields), f"{folder}/lessons.md": LESSONS}


def completed(folder=LEDGER, **changed):
    return cleared(folder, Status="completed", **changed)


def premature(folder=LEDGER):
    return ledger(folder, Status="completed", Review_verdict="ship", evidence="")


class Spine(NamedTuple):
    """A plan with two open tasks. `first` and `second` are the files once each task is done."""

    path: str
    files: dict
    first: dict
    second: dict


def _ticked(path, name, others, text):
    return Spine(
        path, {**others, name: text}, {name: text.replace("[ ]", "[x]", 1)}, {name: text.replace("[ ]", "[x]")}
    )


CE_PATH = "docs/plans/2026-03-02-001-feat-csv-export-plan.md"
CE = """---
title: "feat: CSV export"
type: feat
---

# feat: CSV export

## Overview

Orders download as CSV.

## Requirements Trace

- R1. A spreadsheet opens the file.

## Implementation Units

- [ ] **Unit 1: Write the rows**

- [ ] **Unit 2: Add the button**

## Risks

- A comma splits a field.
"""
SUPERPOWERS_PATH = "docs/superpowers/plans/2026-03-02-csv-export.md"
SUPERPOWERS = """# CSV Export Implementation Plan

**Goal:** Orders download as CSV.

## Success Criteria

- A spreadsheet opens the file.

### Task 1: Write the rows

- [ ] **Step 1: Quote the fields**

### Task 2: Add the button

- [ ] **Step 1: Draw it**
"""
GSD_PHASE = ".planning/phases/02-export"
GSD = {
    ".planning/PROJECT.md": "# Shop\n\n## What This Is\n\nA small shop.\n",
    ".planning/STATE.md": "# Project State\n\n## Current Position\n\nPhase: 2 of 3 (Export)\n",
    ".planning/ROADMAP.md": """# Roadmap

### Phase 1: Orders
**Goal**: Orders are stored.

### Phase 2: Export
**Goal**: Orders download as CSV.
**Success Criteria** (what must be TRUE):
  1. A spreadsheet opens the file.

### Phase 3: Import
**Goal**: Orders upload.
""",
    f"{GSD_PHASE}/02-01-PLAN.md": "<objective>\nWrite the rows\n</objective>\n",
    f"{GSD_PHASE}/02-02-PLAN.md": "<objective>\nAdd the button\n</objective>\n",
}
SPINES = {
    "compound-engineering": _ticked(CE_PATH, CE_PATH, {}, CE),
    "superpowers": _ticked(SUPERPOWERS_PATH, SUPERPOWERS_PATH, {}, SUPERPOWERS),
    "gsd": Spine(
        ".planning", GSD, {f"{GSD_PHASE}/02-01-SUMMARY.md": "Done.\n"}, {f"{GSD_PHASE}/02-02-SUMMARY.md": "Done.\n"}
    ),
    "spec-kit": _ticked(
        "specs/001-csv-export",
        "specs/001-csv-export/tasks.md",
        {
            "specs/001-csv-export/spec.md": "# Feature Specification: CSV export\n\n## Success Criteria\n\n"
            "- **SC-001**: A spreadsheet opens the file.\n",
            "specs/001-csv-export/plan.md": "# Implementation Plan\n\n## Summary\n\nOrders download as CSV.\n",
        },
        "# Tasks\n\n## Phase 1: Core\n\n- [ ] T001 Write the rows\n- [ ] T002 Add the button\n",
    ),
    "openspec": _ticked(
        "openspec/changes/csv-export",
        "openspec/changes/csv-export/tasks.md",
        {
            "openspec/changes/csv-export/proposal.md": "## Why\n\nOrders download as CSV.\n",
            "openspec/changes/csv-export/specs/orders/spec.md": "#### Scenario: A spreadsheet opens the file.\n",
        },
        "## 1. Core\n\n- [ ] 1.1 Write the rows\n- [ ] 1.2 Add the button\n",
    ),
}


def with_spine(name, **changed):
    """A hand-written ledger and the plan that it names."""
    fields = {"Primary_spine": name, "Authoritative_plan": SPINES[name].path, **changed}
    return {**SPINES[name].files, **ledger(**fields)}


# It blocks a diff that adds BUG, unless it gets a reply, and remarks on one that adds NIT. It keeps each request.
REVIEWER = r"""import json, re, sys

request = json.load(sys.stdin)
print(json.dumps(request), file=open("../requests", "a"))
found = []
if re.search(r"(?m)^\+.*[B]UG", request["diff"]) and not request["reply"]:
    found.append({"priority": 1, "title": "A comma splits it", "body": "Quote it.", "path": "app.py", "line": 31})
if re.search(r"(?m)^\+.*[N]IT", request["diff"]):
    found.append({"priority": 3, "title": "Name the constant"})
verdict = "block" if any(finding["priority"] < 2 for finding in found) else "ship"
print(json.dumps({"verdict": verdict, "summary": "Read it.", "findings": found}))
"""
REVIEWERS = "reviewers:\n  - {command: python -S review.py, model: vendor/beta-1}\n"
CHECKS = "checks:\n  tests: sh check.sh\n"
POLICY = {
    ".ledgergate.yaml": CHECKS + REVIEWERS,
    "review.py": REVIEWER,
    "check.sh": "echo run >> ../runs\nif grep BROKEN app.py; then exit 1; fi\n",
}
