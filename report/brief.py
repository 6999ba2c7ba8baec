"""What an agent needs to resume, worded as facts about the project."""

from ledgergate.adapters import index
from ledgergate.judge import standing
from ledgergate.ledger import inline, session
from ledgergate.report import findings as report
from ledgergate.report import program
from ledgergate.rules.rule import count
from ledgergate.sessions import current as resolution
from ledgergate.sessions import recall
from ledgergate.sessions.workspace import Workspace

_LIMIT = 1900


def _short(text: str, width: int) -> str:
    return inline.shorten(report.printable(inline.one_line(text)), width)


def write(workspace: Workspace, named: str | None = None) -> str:
    found, name = resolution.for_command(workspace, named), program.as_typed()
    if found.candidates:
        listed = _short(", ".join(found.candidates), 1200)
        return f"{count(len(found.candidates), 'session')} are live: {listed}. `{name} use ID` selects one.\n"
    stands = standing.assess(workspace, found.home) if found.home else None
    if not stands or stands.has_landed:
        return f'No session is live. Work here is recorded in a session ledger, which `{name} start "TITLE"` opens.\n'
    ledger, plan = stands.facts.ledger, stands.facts.plan.plan
    lines = [
        f"Session {_short(ledger.id, 100)} is {ledger.session.status or 'unreadable'}.",
        f"Ledger: {_short(ledger.home.shown, 160)}",
    ]
    if plan:
        lines.append(f"Goal: {_short(plan.goal or plan.title, 260)}")
    phase = [ledger.session.value(session.PHASE), plan.phase_name if plan else ""]
    lines.append(f"Phase: {_short('; '.join(filter(None, phase)), 100) or 'not recorded'}")
    if plan and stands.facts.plan.expected:
        lines.append(f"Plan: {_short(plan.path, 140)} ({index.progress(plan)})")
    if plan and plan.next_task:
        lines.append(f"Next task: {_short(plan.next_task.title, 140)}")
    lines.append("A commit of work is refused because:" if stands.blockers else "Nothing blocks a commit.")
    for finding in report.runnable(workspace, stands.blockers[:4]):
        step = finding.fix[-1] if finding.fix and len(finding.fix[-1]) < 140 else f"see `{name} status`"
        lines.append(f"- {finding.rule}: {_short(finding.message, 90)}. Mended by: {report.printable(step)}")
    if len(stands.blockers) > 4:
        lines.append(f"- and {len(stands.blockers) - 4} more")
    lessons = recall.search(workspace, f"{ledger.id[11:]} {plan.goal if plan else ''}", 3, ledger.id)
    lines += ["Lessons from earlier work:"] * bool(lessons)
    lines += [f"- {_short(lesson.text, 180)} ({_short(lesson.source, 60)})" for lesson in lessons]
    while sum(len(line) + 1 for line in lines) > _LIMIT:
        lines.pop()
    return "\n".join(lines) + "\n"
