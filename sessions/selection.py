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
    """`folder` is the one given with `--dir`. Hooks are not given that, so it is remembered for them."""
    state = _selecting(workspace, name)
    earlier = [(other, moment) for other, moment in state.earlier.items() if other != name]
    state = state._replace(earlier=dict([*earlier[-_MOST_EARLIER:], (name, time.time())]))
    workspace.save(state._replace(folder=folder) if folder else state)


def set_all_aside(workspace: Workspace) -> None:
    """Those that are history need no mention, and every hook reads the state."""
    from . import inventory

    state, here = workspace.state, workspace.repo.working_branch
    present = filter(None, [*inventory.take(workspace).live, workspace.selected])
    aside = {name: time.time() for name in present if workspace.locate(name)} | dict(state.aside)
    branches = {ref: name for ref, name in state.branches.items() if ref != here}
    workspace.save(state._replace(selected=None, selected_at=None, aside=aside, branches=branches))


def follow_commit(workspace: Workspace, ledger: Ledger) -> None:
    """A commit selects its session, on its branch."""
    is_selected_here = not workspace.repo.working_branch or workspace.selected_on_branch == ledger.id
    if (is_selected_here and workspace.state.selected == ledger.id) or not liveness.is_live(workspace, ledger.location):
        return
    state = _selecting(workspace, ledger.id)
    if not ledger.pins.start:
        state = state._replace(seen={**state.seen, ledger.id: liveness.began(workspace, ledger.location)})
    _note(workspace, state)


def leave_behind(workspace: Workspace, name: str) -> None:
    """After a switch away from a session has been said once. It is still selected on its own branch."""
    if workspace.selected_on_branch != name:
        _note(workspace, workspace.state._replace(selected=None, selected_at=None))


def note_hint(workspace: Workspace, name: str) -> None:
    _note(workspace, workspace.state._replace(hinted=name))


def _selecting(workspace: Workspace, name: str) -> State:
    state, repo = workspace.state, workspace.repo
    branches = {ref: other for ref, other in state.branches.items() if other != name}
    if repo.working_branch:
        branches[repo.working_branch] = name
    aside = {other: moment for other, moment in state.aside.items() if other != name}
    return state._replace(selected=name, selected_at=repo.head, aside=aside, branches=branches)


def _note(workspace: Workspace, state: State) -> None:
    """To a hook the selection is a convenience, which must not stop a commit."""
    with contextlib.suppress(LedgergateError):
        workspace.save(state)
