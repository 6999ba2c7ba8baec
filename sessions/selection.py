"""Changing which session a worktree has selected."""

import contextlib
import time

from ..ledger.reader import Ledger
from ..repo.errors import LedgergateError
from ..repo.state import State
from . import liveness
from .workspace import Workspace

_MOST_EARLIER = 8


def select(workspace: Workspace, name: str, folder: str | None) -> None:
    """Select a session. A `folder` from `--dir` is remembered, since hooks are not given that option."""
    state = _selecting(workspace, name)
    earlier = [(other, moment) for other, moment in state.earlier.items() if other != name]
    state = state._replace(earlier=dict([*earlier[-_MOST_EARLIER:], (name, time.time())]))
    workspace.save(state._replace(folder=folder) if folder else state)


def set_all_aside(workspace: Workspace) -> None:
    """Select no session, and have the gates pass over those that are live now."""
    from . import inventory

    state, here = workspace.state, workspace.repo.working_branch
    present = filter(None, [*inventory.take(workspace).live, workspace.selected])
    aside = tuple(sorted({*state.aside, *filter(workspace.locate, present)}))
    branches = {ref: name for ref, name in state.branches.items() if ref != here}
    workspace.save(state._replace(selected=None, selected_at=None, aside=aside, branches=branches))


def follow_commit(workspace: Workspace, ledger: Ledger) -> None:
    """Select the session of the commit being made, on its branch."""
    is_selected_here = not workspace.repo.working_branch or workspace.selected_on_branch == ledger.id
    if (is_selected_here and workspace.state.selected == ledger.id) or not liveness.is_live(workspace, ledger.location):
        return
    state = _selecting(workspace, ledger.id)
    if not ledger.pins.start:
        state = state._replace(seen={**state.seen, ledger.id: workspace.began(ledger.location)})
    _note(workspace, state)


def leave_behind(workspace: Workspace, name: str) -> None:
    """Drop the selection of a session that a switch left, so that this is said once. Its own branch keeps it."""
    if workspace.selected_on_branch != name:
        _note(workspace, workspace.state._replace(selected=None, selected_at=None))


def _selecting(workspace: Workspace, name: str) -> State:
    state, repo = workspace.state, workspace.repo
    branches = {ref: other for ref, other in state.branches.items() if other != name}
    if repo.working_branch:
        branches[repo.working_branch] = name
    aside = tuple(other for other in state.aside if other != name)
    return state._replace(selected=name, selected_at=repo.head, aside=aside, branches=branches)


def _note(workspace: Workspace, state: State) -> None:
    """Save the state if that can be done. To a hook the selection is a convenience, which must not stop a commit."""
    with contextlib.suppress(LedgergateError):
        workspace.save(state)
