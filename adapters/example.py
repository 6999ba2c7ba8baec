"""A sample plan with one open task, and a path at which its spine finds it."""

PATH = "docs/superpowers/plans/csv-export.md"
PLAN = """# CSV Export Implementation Plan

**Goal:** Let a shop owner download orders as CSV.

## Success Criteria

- A comma inside a field survives the round trip.

### Task 1: Write the rows

- [ ] **Step 1: Quote the fields**
"""
