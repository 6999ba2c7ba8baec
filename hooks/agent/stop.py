"""When an agent stops: it is sent back to what it has left failing, and else its user hears what is not cleared."""

from ...judge.doors import working_tree
from ...ledger import inline
from ...repo import seen
from ...report import findings, program, terminal
from ...rules import notices
from ...rules.facts import ChangeFacts, SessionFacts
from ...rules.rule import Finding, count
from ...sessions.workspace import Workspace
from . import answers, opening
from .answers import HookAnswer
from .event import Event


def answer(event: Event) -> HookAnswer | None:
    workspace = opening.workspace(event.folder)
    change, facts = working_tree.at_stop(workspace)
    if event.may_be_objected_to:
        failing = notices.of_setbacks(facts) if facts else []
        text = _once(workspace, facts, failing) if facts and failing else _false_completion(workspace)
        if text:
            return answers.objection(event, text)
    faults = notices.of_uncleared_work(change)
    return answers.notice(event, _for_the_user(change, faults)) if faults else None


def _once(workspace: Workspace, facts: SessionFacts, failing: list[Finding]) -> str | None:
    """Return the objection, unless it was made for this content. An agent that can't go on must be able to stop."""
    name = facts.ledger.id
    if not seen.is_first(workspace.repo.common_dir, "sent back", name, *facts.ledger.pins.setbacks):
        return None
    advice = [f"Mend that, and run `{program.as_typed()} finish` again. If you can't, tell the user why, and stop."]
    return findings.render(workspace, failing, terminal.plain, f"the work of session {name} is not done", advice)


def _false_completion(workspace: Workspace) -> str | None:
    for name, faults in working_tree.false_completions(workspace):
        title = f"session {name} says that it is completed, and it is not"
        advice = [f"Mend these and run `{program.as_typed()} finish`, or set its status back to active."]
        return findings.render(workspace, faults, terminal.plain, title, advice)
    return None


def _for_the_user(change: ChangeFacts, faults: list[Finding]) -> str:
    named = {finding.session for finding in faults}
    paths = {path for facts in change.sessions if facts.ledger.id in named for path in facts.work}
    paths.update(change.untracked, *(work.paths for work in change.loose_work))
    reason = inline.shorten(terminal.printable(faults[0].message), 200)
    return (
        f"ledgergate: the work in {count(len(paths), 'file')} is not cleared: {reason}. "
        f"`{program.as_typed()} status` says what is missing."
    )
