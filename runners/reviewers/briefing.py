"""All that a reviewer is given beside the diff."""

import contextlib
from collections.abc import Sequence
from typing import Any

from ...adapters.model import NativePlan
from ...ledger import inline, rounds, secrets
from ...ledger.reader import Ledger
from ...repo import text
from ...repo.errors import LedgergateError
from ...repo.snapshot import Tree
from ...rules import proof
from ...sessions import plans
from ...sessions.recall import library, model
from ...sessions.workspace import Workspace
from .. import masking
from ..subject import Subject
from .parts import Part

_MOST_LESSONS, _MOST_OTHER_FILES, _MOST_TASKS = 5, 300, 200
_RULE_FILES, _RULES_LENGTH = ("REVIEW.md", "AGENTS.md", "CLAUDE.md"), 20_000


def requests(
    workspace: Workspace, ledger: Ledger, subject: Subject, parts: Sequence[Part], reply: str
) -> list[dict[str, Any]]:
    """Return the masked request for each part of the diff."""
    found = [plan for plan in (subject.plan.plan, plans.own_plan(ledger).plan) if plan]
    goal = "\n".join(dict.fromkeys(plan.goal or plan.title for plan in found)) or ledger.id
    previous = rounds.last(ledger.pins.rounds, subject.stage)
    bearing = library.bearing_on(workspace, subject.work, goal)
    lessons = [one for one in bearing if model.session_of(one.id) != ledger.id][:_MOST_LESSONS]
    shared = {
        "stage": subject.shown_stage,
        "goal": goal,
        "acceptance": plans.criteria(ledger, subject.plan.plan),
        "questions": [{"id": one.id, "text": one.text} for one in subject.questions],
        "plan": _plan(ledger, found[0]) if found else None,
        "project_rules": _project_rules(subject.base),
        "risks": list(dict.fromkeys(item for plan in found for item in plan.risks)),
        "checks": _checks(workspace, ledger, subject) if subject.stage == rounds.CODE else [],
        "previous_findings": _findings(ledger, previous) if previous else [],
        "previous_rulings": _rulings(subject, previous) if previous else [],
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


def _plan(ledger: Ledger, plan: NativePlan) -> dict[str, Any]:
    return {
        "path": plan.link or plan.path,
        "tasks": [{"id": task.id, "title": task.title, "done": task.done} for task in plan.tasks[:_MOST_TASKS]],
        "review_focus": list(plan.review_focus),
        "deferred": inline.plain(ledger.deferral.value("reason")) if ledger.deferral else "",
    }


def _project_rules(base: Tree) -> str:
    """Return the files in which the base tells its reviewers and agents how to work. A branch can't write its own."""
    names: dict[str, str] = {}
    for name in _RULE_FILES:
        with contextlib.suppress(LedgergateError):  # A link that leads out of the repository is not followed.
            if words := masking.mask(text.lossy(base.read(name) or b"")).strip():
                names.setdefault(inline.shorten(words, _RULES_LENGTH), name)
    return "\n\n".join(f"From {name}:\n\n{words}" for words, name in names.items())


def _findings(ledger: Ledger, previous: rounds.Round) -> list[dict[str, Any]]:
    """Return a round's findings, and those still open from before. A block without any has its summary for one."""
    own = list(previous.findings)
    if previous.verdict == rounds.BLOCK and previous.summary and not own:
        own = [rounds.Remark(1, previous.summary)]
    earlier = rounds.open_findings(ledger.pins.rounds) if previous.stage == rounds.CODE else []
    return [remark._asdict() for remark in dict.fromkeys([*own, *earlier])]


def _rulings(subject: Subject, previous: rounds.Round) -> list[dict[str, str]]:
    """Return a round's rulings on the claims that are asked again, under their present ids."""
    earlier = {one.key: one for one in previous.questions or () if one.ruling}
    again = ((one.id, earlier[one.key]) for one in subject.questions if one.key in earlier)
    return [{"id": name, "ruling": one.ruling, "because": one.because} for name, one in again]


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
            result += f"; {proof.in_a_line(run.proof)}" if run.proof else ""
        command = run.command if run else declared[name].run if name in declared else ""
        rows.append({"name": name, "command": command, "result": result})
    for gate, command, _, set_aside in ledger.pins.failures:
        result = f"failed, and was set aside: {set_aside}" if set_aside else "failed"
        if not (gate in runs and runs[gate].command == command):
            rows.append({"name": gate, "command": command, "result": result})
    return rows
