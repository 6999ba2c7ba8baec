"""`status` and `brief`: where the current session stands."""

import argparse
import sys

from ledgergate.adapters import index
from ledgergate.cli import context
from ledgergate.cli.arguments import Commands
from ledgergate.judge import standing
from ledgergate.judge.standing import Standing
from ledgergate.ledger import inline, layout, session
from ledgergate.report import brief, formats, symbols
from ledgergate.report import findings as report
from ledgergate.rules import catalog, lifecycle, verification
from ledgergate.rules.rule import ERROR, Finding, count, has_errors
from ledgergate.sessions import current as resolution
from ledgergate.sessions.workspace import Workspace

_ROWS = {
    "Ledger": ("field-invalid", "secret-in-ledger", "lessons-rewritten", "decision-invalid"),
    "Plan": ("plan-missing", "plan-incomplete", "plan-inconsistent", "index-stale"),
    "Verification": ("verification-failed", "security-required"),
    "Evidence": ("evidence-missing",),
    "Models": ("model-separation",),
    "Review": ("review-blocked", "review-pending", "review-unpinned", "review-stale", "review-left-out"),
    "Lessons": ("lessons-pending",),
}


def register(commands: Commands) -> None:
    status = commands.add(
        "status", run_status, "show the current session's gates, its progress and the next command", "ledgergate status"
    )
    status.add_argument("--json", action="store_true", help="print JSON")
    commands.add(
        "brief", run_brief, "print what an agent needs to resume, in under 2,000 characters", "ledgergate brief"
    )


def _checklist(stands: Standing) -> list[str]:
    facts = stands.facts
    read, pins = facts.ledger.session, facts.ledger.pins
    gates = [f"{gate.name} {gate.state}" for gate in read.gates if gate.state != "n/a"]
    passing = {
        "Ledger": ("done", "readable"),
        "Plan": ("done", facts.plan.plan.path if facts.plan.plan and facts.plan.expected else layout.PLAN)
        if facts.ledger.has_plan
        else ("todo", "no plan.md"),
        "Verification": (
            "done" if any(gate.passed for gate in read.gates) else "todo",
            ", ".join(gates) or "nothing recorded",
        ),
        "Evidence": ("done", "recorded")
        if verification.has_evidence(facts)
        else ("todo", "out of date" if pins.runs else "none yet"),
        "Models": ("done", "none checks its own work"),
        "Review": (
            "done",
            f"ship, {count(len(pins.review), 'file')} pinned" if pins.review is not None else "ship, written by hand",
        ),
        "Lessons": ("done", "written"),
    }
    lines = []
    for title, rules in _ROWS.items():
        own = [finding for finding in stands.findings if finding.rule in rules]
        kind, said = (own[0].severity, own[0].message) if own else passing[title]
        if (
            not own
            and title in ("Review", "Lessons")
            and read.choice(session.VERDICT if title == "Review" else title) not in ("ship", "complete")
        ):
            kind, said = "todo", "pending, and not required"
        lines.append(f"  {symbols.mark(kind)} {title:<13}{report.printable(said)}")
    return lines


def _next_command(stands: Standing) -> str:
    facts = stands.facts
    errors = [finding for finding in stands.findings if finding.severity == ERROR and finding.fix]
    if errors and errors[0].rule not in ("review-pending", "lessons-pending"):
        return errors[0].fix[0]
    if stands.has_landed or facts.ledger.session.status == "superseded":
        return 'ledgergate start "TITLE"'
    if not verification.has_evidence(facts) and not facts.ledger.pins.runs:
        return "ledgergate verify -- TEST_COMMAND"
    if steps := verification.evidence_steps(facts) or (errors[0].fix if errors else ()):
        return steps[0]
    return (
        "git add -A && git commit, then git push"
        if facts.ledger.session.claims_completion
        else lifecycle.closing_steps(facts)[0]
    )


def _print_status(workspace: Workspace, stands: Standing) -> None:
    ledger, plan, paint = stands.facts.ledger, stands.facts.plan.plan, report.painter(sys.stdout)
    read = ledger.session
    state = "landed" if stands.has_landed else read.status or "unreadable"
    about = [state, read.value(session.PHASE) if state in session.OPEN else "", plan.phase_name if plan else ""]
    print(f"{paint('bold', report.printable(ledger.id))}  {report.printable(', '.join(filter(None, about)))}")
    if plan and plan.goal:
        context.say(inline.shorten(plan.goal, 200))
    if plan and (bar := symbols.bar(plan, 20)):
        print(f"\n  {bar}  {paint('dim', index.progress(plan))}")
        if plan.next_task:
            context.say(f"  next: {inline.shorten(plan.next_task.title, 100)}")
    print("", *_checklist(stands), "", sep="\n")
    gates = (
        ("commit", not stands.blockers),
        ("push", stands.can_push),
        ("push to a protected branch", stands.can_push_protected),
    )
    print("  " + "   ".join(f"{symbols.mark('done' if is_open else 'error')} {name}" for name, is_open in gates) + "\n")
    if stands.findings:
        print(report.render(None, report.runnable(workspace, stands.findings), (), paint))
    context.suggest(_next_command(stands))


def run_status(args: argparse.Namespace) -> int:
    workspace = context.open_workspace(args)
    found = resolution.for_command(workspace, args.session)
    if found.unknown:
        raise context.no_such_session(workspace, found.unknown)
    stands = standing.assess(workspace, found.home) if found.home else None
    loose: list[Finding] = [lifecycle.ambiguous(found.candidates)] if found.candidates else []
    if not stands and not loose and workspace.config.require_session:
        loose = [lifecycle.required(())]
    loose = catalog.settle(loose, workspace.config)
    if args.json:
        read = stands.facts.ledger.session if stands else session.Session({})
        plan = stands.facts.plan.plan if stands else None
        context.print_json(
            {
                "session": found.home.id if found.home else None,
                "path": found.home.shown if found.home else None,
                "fields": {label: read.choice(label) or report.printable(read.value(label)) for label in read.found},
                "can_commit": not (stands.blockers if stands else has_errors(loose)),
                "can_push": stands.can_push if stands else not has_errors(loose),
                "can_push_protected": stands.can_push_protected if stands else not has_errors(loose),
                "landed": bool(stands and stands.has_landed),
                "plan": formats.plan_record(plan) if plan else None,
                "findings": formats.records(report.runnable(workspace, stands.findings if stands else loose)),
            }
        )
    elif stands:
        _print_status(workspace, stands)
    elif loose:
        print(report.render(None, report.runnable(workspace, loose), (), report.painter(sys.stdout)), end="")
    else:
        context.say("No session is live, so commits and pushes pass.")
        context.suggest('ledgergate start "TITLE"')
    return int(bool(stands and any(f.rule == "field-invalid" and f.severity == ERROR for f in stands.findings)))


def run_brief(args: argparse.Namespace) -> int:
    workspace = context.open_workspace(args)
    if args.session and not workspace.home(args.session):
        raise context.no_such_session(workspace, args.session)
    print(brief.write(workspace, args.session), end="")
    return 0
