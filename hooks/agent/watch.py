"""Noting which model edits a file or runs a command. There may be no session yet, so no ledger is written."""

import os

from ...repo import seen
from .event import Event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .commands import ProgramCall


def edits(event: Event) -> None:
    for path in event.edited:
        if worktree := seen.worktree_of(path):
            inside = worktree.inside(path)
            if inside.partition("/")[0] != ".git":
                _add(event, path, seen.EDIT, inside)


def command(event: Event, calls: "list[ProgramCall]") -> None:
    """Note each of ledgergate's commands in a line, and whether the line may build."""
    from . import building

    for call in calls:
        if call.program == "ledgergate":
            _add(event, event.folder_of(call.folder), seen.action_of(call.arguments), seen.digest(call.arguments))
    if folders := [event.folder_of(call.folder) for call in calls if building.counts(call)]:
        # A script that runs elsewhere can change the agent's own files too.
        for folder in set(map(os.path.normpath, [event.folder, *folders])):
            _add(event, folder, seen.COMMAND)


def model(event: Event) -> None:
    """Note the model of a conversation. Gemini names it before each request, and not with the tool that it calls."""
    worktree = seen.worktree_of(event.folder)
    if worktree and event.model and event.model != _last_model(event, worktree):
        _add(event, event.folder, seen.MODEL)


def stop(event: Event) -> None:
    """Note the end of a turn. A command that is typed from now on is the user's."""
    if worktree := seen.worktree_of(event.folder):
        seen.add(worktree.common_dir, kind=seen.STOP, conversation=event.conversation)


def _last_model(event: Event, worktree: seen.Worktree) -> str:
    notes = seen.read(worktree.common_dir, f'"kind": "{seen.MODEL}"')
    return next((note.model for note in reversed(notes) if note.conversation == event.conversation), "")


def _add(event: Event, path: str, kind: str, what: str = "") -> None:
    if (worktree := seen.worktree_of(path)) and (name := event.model or _last_model(event, worktree)):
        who = {"model": name, "agent": event.agent, "conversation": event.conversation}
        seen.add(worktree.common_dir, kind=kind, worktree=worktree.root, branch=worktree.branch, what=what, **who)
