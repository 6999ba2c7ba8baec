"""Where a session stands, as `status` shows it."""

import os
from collections.abc import Iterator

from ..adapters import plan_index
from ..judge.doors.working_tree import Standing
from ..ledger import inline, session
from ..ledger.reader import Ledger
from ..rules import fix, lifecycle, review, verification
from ..rules.facts import SessionFacts
from ..rules.fix import Fix
from ..rules.rule import errors
from ..sessions import current
from ..sessions.workspace import Workspace
from . import checklist, fixes, formats, symbols
from . import findings as finding_text
from .gap import Gap
from .terminal import Paint, printable

_START = fix.ledgergate("start", fix.Placeholder("TITLE"))


def as_json(workspace: Workspace, standing: Standing, gap: Gap | None) -> formats.Json:
    facts = standing.facts
    ledger = facts.ledger if facts else None
    fields = ledger.session if ledger else session.Session({})
    plan = facts.plan.plan if facts else None
    return {
        "session": ledger.id if ledger else None,
        "path": ledger.location.shown if ledger else None,
        "fields": {label: fields.choice(label) or printable(fields.value(label)) for label in fields.found},
        "can_commit": not standing.blockers,
        "can_push": standing.can_push,
        "can_push_protected": standing.can_push_protected,
        "landed": standing.has_landed,
        "plan": formats.plan_record(plan) if plan else None,
        "findings": formats.records(workspace, standing.findings),
        "gates": checklist.gate_records(facts) if facts else [],
        "review": checklist.review_record(facts) if facts else None,
        "hook_gap": gap._asdict() if gap else None,
    }


def as_text(workspace: Workspace, standing: Standing, paint: Paint) -> str:
    facts = standing.facts
    findings = finding_text.render(workspace, standing.findings, paint)
    if facts:
        rows = checklist.lines(facts, standing.own_findings)
        lines = [*_heading(facts, standing.has_landed, paint), "", *rows, "", _gates(standing), ""]
    elif errors(standing.findings):
        return findings
    else:
        lines = list(map(printable, _without_session(workspace)))
    if findings:
        lines.append(findings)
    step, name = _next_step(facts, standing) if facts else (_START, None)
    lines.append(f"Next: {paint('cyan', printable(fixes.shell_in(workspace).line(step, name)))}")
    return "\n".join(lines) + "\n"


def _without_session(workspace: Workspace) -> Iterator[str]:
    name = workspace.state.selected or ""
    if name and current.is_stranded(workspace, name):
        yield f"The worktree of the session {name} is gone. The next commit or `sync` brings its ledger back here."
        yield "If that work is given up, run `ledgergate use --none`."
        return
    yield "No session is live, so commits and pushes pass."
    if os.path.isdir(root := workspace.moved_to(name) or "") and root != workspace.repo.root:
        yield f"{name} went into the worktree {root}."


def last_commit(ledger: Ledger) -> str:
    """Return the command that commits a closed session. One whose ledger git ignores needs a commit too, if empty."""
    return "git add -A && git commit" if ledger.location.tracked else "git add -A && git commit --allow-empty"


def _heading(facts: SessionFacts, has_landed: bool, paint: Paint) -> Iterator[str]:
    fields, plan = facts.ledger.session, facts.plan.plan
    state = "landed" if has_landed else fields.status or "unreadable"
    about = [state, fields.value(session.PHASE) if state in session.OPEN else "", plan.phase_name if plan else ""]
    yield f"{paint('bold', printable(facts.ledger.id))}  {printable(', '.join(filter(None, about)))}"
    if plan and plan.goal:
        yield printable(inline.shorten(plan.goal, 200))
    if plan and (bar := symbols.bar(plan, 20)):
        yield f"\n  {bar}  {paint('dim', plan_index.progress(plan))}"
        is_unknown = fields.status == "completed" and (plan.may_be_finished or not plan.has_begun)
        if plan.next_task and not is_unknown:
            yield printable(f"  next: {inline.shorten(plan.next_task.title, 100)}")


def _gates(standing: Standing) -> str:
    gates = {"commit": not standing.blockers, "push": standing.can_push}
    gates["push to a protected branch"] = standing.can_push_protected
    marked = (f"{symbols.mark('done' if is_open else 'error')} {name}" for name, is_open in gates.items())
    return "  " + "   ".join(marked)


def _next_step(facts: SessionFacts, standing: Standing) -> tuple[Fix, str | None]:
    """Return the next command, and the session that it is for."""
    ledger = facts.ledger
    faults = [finding for finding in errors(standing.own_findings) or errors(standing.findings) if finding.fix]
    comes_after_tests = (review.REVIEW_PENDING.name, lifecycle.LESSONS_PENDING.name)
    if lifecycle.finish_does_all(facts, faults):
        return lifecycle.finishing_step(facts), ledger.id
    if faults and (faults[0].rule not in comes_after_tests or faults[0].session != ledger.id):
        return faults[0].fix[0], faults[0].session
    if standing.has_landed or ledger.session.status == "superseded":
        return _START, None
    if not verification.has_evidence(facts) and not ledger.pins.runs and not facts.config.checks:
        return verification.run_step(facts, "tests"), ledger.id
    if steps := verification.evidence_steps(facts) or (faults[0].fix if faults else ()):
        return steps[0], ledger.id
    if ledger.session.claims_completion:
        is_committed = ledger.location.tracked and not standing.has_changes
        return fix.by_hand("git push" if is_committed else f"{last_commit(ledger)}, then git push"), None
    return lifecycle.closing_steps(facts)[0], ledger.id
