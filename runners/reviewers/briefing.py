"""All that a reviewer is given beside the diff."""

from collections.abc import Sequence
from typing import Any

from ...ledger import inline, rounds, secrets
from ...ledger.reader import Ledger
from ...sessions import plans, recall
from ...sessions.workspace import Workspace
from .. import masking
from ..subject import Subject
from .parts import Part

_MOST_LESSONS, _MOST_OTHER_FILES = 5, 300


def requests(
    workspace: Workspace, ledger: Ledger, subject: Subject, parts: Sequence[Part], reply: str
) -> list[dict[str, Any]]:
    """Return the masked request for each part of the diff."""
    found = [plan for plan in (plans.in_workspace(workspace, ledger).plan, plans.own_plan(ledger).plan) if plan]
    goal = "\n".join(dict.fromkeys(plan.goal or plan.title for plan in found)) or ledger.id
    previous = rounds.last(ledger.pins.rounds, subject.stage)
    lessons = recall.bearing_on(workspace, subject.work, goal, _MOST_LESSONS, ledger.id)
    shared = {
        "stage": subject.shown_stage,
        "goal": goal,
        "acceptance": list(dict.fromkeys(item for plan in found for item in plan.acceptance)),
        "risks": list(dict.fromkeys(item for plan in found for item in plan.risks)),
        "checks": _checks(workspace, ledger, subject) if subject.stage == rounds.CODE else [],
        "previous_findings": _findings(previous) if previous else [],
        "reply": reply,
        "lessons": [inline.shorten(lesson.text, 600) for lesson in lessons],
        "exempt_files": subject.exempt_files()[:_MOST_OTHER_FILES],
        "incremental": subject.is_incremental,
    }
    whole = [
        {
            **shared,
            "part": [number, len(parts)],
            "files": part.files,
            "other_files": sorted(set(subject.work).difference(part.files))[:_MOST_OTHER_FILES],
            "diff": part.diff,
        }
        for number, part in enumerate(parts, 1)
    ]
    return secrets.throughout(whole, masking.mask)


def _findings(previous: rounds.Round) -> list[dict[str, Any]]:
    """Return a round's findings. For a block without any, its summary is the finding."""
    if previous.verdict == rounds.BLOCK and previous.summary and not previous.findings:
        return [rounds.Remark(1, previous.summary)._asdict()]
    return [remark._asdict() for remark in previous.findings]


def _checks(workspace: Workspace, ledger: Ledger, subject: Subject) -> list[dict[str, str]]:
    """Return the name, command and result of each check and typed gate."""
    declared, runs = workspace.config.checks, ledger.pins.runs
    typed = {gate.name: gate.state for gate in ledger.session.gates if gate.state != "n/a"}
    due = (name for name, check in declared.items() if check.among(subject.work))
    rows = []
    for name in dict.fromkeys([*due, *runs, *typed]):
        if not (run := runs.get(name)):
            result = "not run" if name in declared or typed[name] == "pending" else f"not run; typed as {typed[name]}"
        elif run.exit:
            result = f"failed, exit {run.exit}"
        elif subject.changed_since_run(name):
            result = "passed on older content, and not run since"
        else:
            result = f"no pass: {run.doubt}" if run.doubt else "passed"
        command = run.command if run else declared[name].run if name in declared else ""
        rows.append({"name": name, "command": command, "result": result})
    for gate, command, _, set_aside in ledger.pins.failures:
        result = f"failed, and was set aside: {set_aside}" if set_aside else "failed"
        if not (gate in runs and runs[gate].command == command):
            rows.append({"name": gate, "command": command, "result": result})
    return rows
