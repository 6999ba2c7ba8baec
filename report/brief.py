"""What an agent needs to resume, worded as facts about the project."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..adapters import plan_index
from ..adapters.model import NativePlan, Project
from ..judge.doors import working_tree
from ..ledger import inline, rounds, session
from ..rules.facts import SessionFacts
from ..rules.rule import Finding, count
from ..sessions import current, plans, unrecorded
from ..sessions.recall import library, words
from ..sessions.workspace import Workspace
from . import fixes, lesson_text, program
from .fixes import Shell
from .gap import Gap, unseen_base
from .terminal import at_most, printable

_LIMIT = 1900
_MOST_CRITERIA, _MOST_BLOCKERS, _MOST_FINDINGS = 12, 4, 4


class _Part(NamedTuple):
    """A line, and the list that follows it."""

    lead: str
    items: Sequence[str] = ()
    most: int = 0  # that are shown

    @property
    def text(self) -> str:
        return "\n- ".join([self.lead, *at_most(self.most, self.items)]) + "\n"


def write(workspace: Workspace, gap: Gap | None, named: str | None = None) -> str:
    """Return the brief of the named or the current session. Its longest list is cut short until it fits."""
    parts = [*([_Part(gap.line())] if gap else []), *_parts(workspace, named)]
    while len(parts) > 1 and sum(len(part.text) for part in parts) > _LIMIT:
        if lists := [at for at, part in enumerate(parts) if part.items and part.most]:
            at = max(lists, key=lambda at: (parts[at].most > 1, len(parts[at].text)))
            parts[at] = parts[at]._replace(most=min(parts[at].most, len(parts[at].items)) - 1)
        else:
            parts.pop()
    return "".join(part.text for part in parts)


def _parts(workspace: Workspace, named: str | None) -> Iterator[_Part]:
    if unseen := unseen_base(workspace):
        yield _Part(unseen)
        return
    found, name = current.for_command(workspace, named), program.as_typed()
    if found.candidates:
        listed = _short(", ".join(found.candidates), 1200)
        yield _Part(f"{count(len(found.candidates), 'session')} are live: {listed}. `{name} use ID` selects one.")
        return
    if vanished := current.vanished(workspace, found):
        cause = "a stash, a reset or a switch"
        yield _Part(f"The selected session {_short(vanished, 100)} has vanished from here: {cause}.")
    standing = working_tree.standing(workspace, found) if found.location else None
    facts = standing.facts if standing and not standing.has_landed else None
    if not (standing and facts) or facts.ledger.session.status == "superseded":
        if facts and facts.work:
            yield _Part(f"The session {_short(facts.ledger.id, 100)} was given up, and its work is not taken back yet.")
        opening = f'`{name} start "TITLE"`'
        yield _Part(f"No session is live. Work here is recorded in a session ledger, which {opening} opens.")
        yield from _about_lessons(workspace, unrecorded.work(workspace), "")
        return
    yield from map(_Part, _about_session(facts))
    if criteria := plans.criteria(facts.ledger, facts.plan.plan):
        yield _Part("Acceptance criteria:", [_short(one, 160) for one in criteria], _MOST_CRITERIA)
    yield from _about_findings(facts)
    yield _about_blockers(standing.blockers, fixes.shell_in(workspace))
    goal = facts.plan.plan.goal if facts.plan.plan else ""
    planned = _files_in_plan(workspace, facts.plan.plan, criteria)
    files = {*facts.work, *filter(workspace.paths.is_work, workspace.edits.paths), *planned}
    yield from _about_lessons(workspace, sorted(files), goal or facts.ledger.id[len("YYYY-MM-DD-") :].replace("-", " "))


def _about_session(facts: SessionFacts) -> Iterator[str]:
    ledger, plan = facts.ledger, facts.plan.plan
    yield f"Session {_short(ledger.id, 100)} is {ledger.session.status or 'unreadable'}."
    if ledger.session.status == "completed":
        yield f"It has not landed, so a follow-up stays in it: edit, and run `{program.as_typed()} finish` again."
    yield f"Ledger: {_short(ledger.location.shown, 160)}"
    if plan:
        yield f"Goal: {_short(plan.goal or plan.title, 260)}"
    phase = [ledger.session.value(session.PHASE), plan.phase_name if plan else ""]
    yield f"Phase: {_short('; '.join(filter(None, phase)), 100) or 'not recorded'}"
    if plan and facts.plan.expected:
        yield f"Plan: {_short(plan.path, 140)} ({plan_index.progress(plan)})"
    if plan and plan.next_task:
        yield f"Next task: {_short(plan.next_task.title, 140)}"


def _about_findings(facts: SessionFacts) -> Iterator[_Part]:
    ledger = facts.ledger
    given = rounds.last(ledger.pins.rounds) or rounds.last(ledger.pins.rounds, rounds.PLAN)
    if given and (headlines := [one.headline for one in given.unmet] + [one.headline for one in given.findings]):
        lead = f"The last review of the {given.stage} said {given.verdict}. Its findings, in full in reviews.md:"
        yield _Part(lead, [_short(line, 150) for line in headlines], _MOST_FINDINGS)


def _about_blockers(blockers: list[Finding], shell: Shell) -> _Part:
    lines = []
    for finding in fixes.without_repeats(blockers):
        step = shell.line(finding.fix[-1], finding.session) if finding.fix else ""
        shown = step if 0 < len(step) < 140 else f"see `{shell.program} status`"
        lines.append(f"{finding.rule}: {_short(finding.message, 90)}. Mended by: {printable(shown)}")
    return _Part("A commit of work is refused because:" if lines else "Nothing blocks a commit.", lines, _MOST_BLOCKERS)


def _files_in_plan(workspace: Workspace, plan: NativePlan | None, criteria: Sequence[str]) -> Iterator[str]:
    """Yield the work files that the plan names. Before the first edit, only that tells which are meant."""
    text = Project(workspace.files_with_main).peek(plan.link or plan.path) if plan else ""
    names = words.names("\n".join([*criteria, text]))
    return (name for name in names if workspace.repo.working.mode(name) and workspace.paths.is_work(name))


def _about_lessons(workspace: Workspace, paths: Sequence[str], goal: str) -> Iterator[_Part]:
    if (paths or goal) and (lessons := library.bearing_on(workspace, paths, goal)[: lesson_text.MOST]):
        yield _Part(lesson_text.HEADING, [lesson_text.quoted(lesson, 240) for lesson in lessons], lesson_text.MOST)


def _short(text: str, width: int) -> str:
    return inline.shorten(printable(inline.one_line(text)), width)
