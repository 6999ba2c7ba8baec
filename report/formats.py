"""Findings and plans for programs: JSON and GitHub annotations."""

from collections.abc import Sequence
from typing import Any

from ..adapters.model import NativePlan
from ..ledger import secrets
from ..rules.rule import Finding
from ..sessions.workspace import Workspace
from . import fixes
from .fixes import Shell
from .terminal import printable

Json = dict[str, Any]


def records(workspace: Workspace | None, findings: Sequence[Finding]) -> list[Json]:
    """Return the findings as JSON. With a workspace, the fixes are written to run there."""
    shell = fixes.shell_in(workspace)
    return [
        {
            "rule": finding.rule,
            "severity": finding.severity,
            "message": printable(finding.message),
            "path": finding.path,
            "line": finding.line,
            "fix": " && ".join(shell.lines(finding)) or None,
            "files": list(finding.files),
            "session": finding.session,
        }
        for finding in fixes.without_repeats(findings)
    ]


def plan_record(plan: NativePlan) -> Json:
    return {
        "spine": plan.spine,
        "path": plan.path,
        "title": secrets.mask(plan.title),
        "goal": secrets.mask(plan.goal),
        "acceptance": [secrets.mask(item) for item in plan.acceptance],
        "risks": [secrets.mask(item) for item in plan.risks],
        "phase": plan.phase,
        "tasks_total": len(plan.tasks),
        "tasks_done": plan.tasks_done,
        "checkboxes_total": plan.checkboxes_total,
        "checkboxes_done": plan.checkboxes_done,
        "next_task": secrets.mask(plan.next_task.title) if plan.next_task else None,
        "warnings": list(plan.warnings),
        "records": [{"path": r.path, "outcome": r.outcome, "summary": secrets.mask(r.summary)} for r in plan.records],
    }


def full_text(finding: Finding) -> str:
    """Return a finding's message, files and fixes as the text of one annotation."""
    lead = f"session {finding.session}: " if finding.session else ""
    lines = [lead + finding.message, *finding.files[:50], *(f"fix: {step}" for step in Shell().lines(finding))]
    return "\n".join(map(printable, lines))


def github(findings: Sequence[Finding]) -> str:
    def escaped(text: str, is_property: bool = False) -> str:
        text = text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
        return text.replace(":", "%3A").replace(",", "%2C") if is_property else text

    lines = []
    for finding in findings:
        place = f"file={escaped(printable(finding.path), True)},line={finding.line or 1}," if finding.path else ""
        lines.append(f"::{finding.severity} {place}title={finding.rule}::{escaped(full_text(finding))}\n")
    return "".join(lines)
