"""What an agent needs to resume, worded as facts about the project."""

from collections.abc import Iterator

from ..adapters import plan_index
from ..judge.doors import working_tree
from ..ledger import inline, rounds, session
from ..rules.facts import SessionFacts
from ..rules.rule import Finding, count
from ..sessions import current, recall
from ..sessions.workspace import Workspace
from . import fixes, program
from .findings import headlines
from .fixes import Shell
from .gap import Gap, unseen_base
from .terminal import printable

_LIMIT = 1900
_MOST_BLOCKERS, _MOST_FINDINGS = 4, 4


def write(workspace: Workspace, gap: Gap | None, named: str | None = None) -> str:
    """Return the brief of the named or the current session. Its last lines are dropped until it fits."""
    lines = [*([gap.line()] if gap else []), *_lines(workspace, named)]
    while len(lines) > 1 and sum(len(line) + 1 for line in lines) > _LIMIT:
        lines.pop()
    return "\n".join(lines) + "\n"


def _lines(workspace: Workspace, named: str | None) -> Iterator[str]:
    if unseen := unseen_base(workspace):
        yield unseen
        return
    found, name = current.for_command(workspace, named), program.as_typed()
    if found.candidates:
        listed = _short(", ".join(found.candidates), 1200)
        yield f"{count(len(found.candidates), 'session')} are live: {listed}. `{name} use ID` selects one."
        return
    if vanished := current.vanished(workspace, found):
        yield f"The selected session {_short(vanished, 100)} has vanished from here: a stash, a reset or a switch."
    # The lessons are read first, while git still looks for edits.
    library = recall.Library(workspace, found.location.id) if found.location else None
    standing = working_tree.standing(workspace, found) if found.location else None
    if not library or not standing or not standing.facts or standing.has_landed:
        yield f'No session is live. Work here is recorded in a session ledger, which `{name} start "TITLE"` opens.'
        return
    yield from _about_session(standing.facts)
    yield from _about_findings(standing.facts)
    yield from _about_blockers(standing.blockers, fixes.shell_in(workspace))
    yield from _about_lessons(library, standing.facts)


def _about_session(facts: SessionFacts) -> Iterator[str]:
    ledger, plan = facts.ledger, facts.plan.plan
    yield f"Session {_short(ledger.id, 100)} is {ledger.session.status or 'unreadable'}."
    yield f"Ledger: {_short(ledger.location.shown, 160)}"
    if plan:
        yield f"Goal: {_short(plan.goal or plan.title, 260)}"
    phase = [ledger.session.value(session.PHASE), plan.phase_name if plan else ""]
    yield f"Phase: {_short('; '.join(filter(None, phase)), 100) or 'not recorded'}"
    if plan and facts.plan.expected:
        yield f"Plan: {_short(plan.path, 140)} ({plan_index.progress(plan)})"
    if plan and plan.next_task:
        yield f"Next task: {_short(plan.next_task.title, 140)}"


def _about_findings(facts: SessionFacts) -> Iterator[str]:
    ledger = facts.ledger
    given = rounds.last(ledger.pins.rounds) or rounds.last(ledger.pins.rounds, rounds.PLAN)
    if given and given.unmet:
        yield from (f"The last review found {_short(one.headline, 160)}" for one in given.unmet[:_MOST_FINDINGS])
    if given and given.findings:
        yield f"The last review of the {given.stage} said {given.verdict}. Its findings, in full in reviews.md:"
        yield from (f"- {line}" for line in headlines(given, _MOST_FINDINGS, 130))


def _about_blockers(blockers: list[Finding], shell: Shell) -> Iterator[str]:
    yield "A commit of work is refused because:" if blockers else "Nothing blocks a commit."
    for finding in fixes.without_repeats(blockers[:_MOST_BLOCKERS]):
        step = shell.line(finding.fix[-1], finding.session) if finding.fix else ""
        shown = step if 0 < len(step) < 140 else f"see `{shell.program} status`"
        yield f"- {finding.rule}: {_short(finding.message, 90)}. Mended by: {printable(shown)}"
    if len(blockers) > _MOST_BLOCKERS:
        yield f"- and {len(blockers) - _MOST_BLOCKERS} more"


def _about_lessons(library: recall.Library, facts: SessionFacts) -> Iterator[str]:
    name, plan = facts.ledger.id, facts.plan.plan
    words = f"{name[len('YYYY-MM-DD-') :]} {plan.goal if plan else ''}"
    if lessons := library.search(words, 3):
        yield "Lessons from earlier work:"
        yield from (f"- {_short(lesson.text, 180)} ({_short(lesson.source, 60)})" for lesson in lessons)


def _short(text: str, width: int) -> str:
    return inline.shorten(printable(inline.one_line(text)), width)
