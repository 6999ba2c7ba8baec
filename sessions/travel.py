"""A ledger that is in no commit yet follows its session from the main worktree into a new one.

It is moved and not copied: one that stayed staged there would stop the merge that brings the work back.
"""

import contextlib
import os
import shutil
import stat
import time

from ..ledger import layout, reader, session
from ..ledger.reader import LedgerLocation
from ..repo import content, files, search, staging
from ..repo import state as states
from ..repo.snapshot import Change
from . import current, unrecorded
from .workspace import Workspace


def bring(workspace: Workspace, location: LedgerLocation | None) -> str | None:
    """Fetch the current session's ledger, under the lock. With no session, return the id of one that was recovered."""
    if not location:
        return _recover(workspace)
    if location.id in workspace.state.copied and not workspace.repo.read_only:
        _finish_move(workspace, location)
    if not (location.tracked or workspace.outside):
        if _is_waiting_in_main(workspace, location):
            (_begin_move if workspace.repo.read_only else _move)(workspace, location)
        _stage(workspace, location.id)
    return None


def _recover(workspace: Workspace) -> str | None:
    """Restore the selected session's ledger if its worktree was thrown away, and return its id."""
    name = workspace.state.selected or workspace.repo.load_main_state().selected
    if not name or name in workspace.state.aside or not current.is_stranded(workspace, name):
        return None
    workspace.repo.require_writable(f"bringing back the ledger of {name}")
    _copy(workspace.spare_of(name), os.path.join(workspace.repo.root, workspace.paths.folder, name))
    _note_place(workspace, name)
    _stage(workspace, name)
    return name


def _stage(workspace: Workspace, name: str) -> None:
    """Stage a ledger that has come here, unless a commit has had it. A refused commit may leave it unstaged."""
    repo, prefix = workspace.repo, f"{workspace.paths.folder}/{name}"
    has_come = workspace.moved_to(name) == repo.root or name in workspace.state.copied
    if has_come and not (repo.tree(repo.head).mode(prefix) or repo.index.mode(prefix)):
        staging.add(repo, content.untracked(repo, prefix))


def _copy(source: str, target: str) -> None:
    try:
        shutil.copytree(source, target, symlinks=True, dirs_exist_ok=True)
        for folder, _, _ in os.walk(target):  # The source may be read-only, and the copy is there to be edited.
            os.chmod(folder, os.stat(folder).st_mode | stat.S_IWUSR)
    except OSError as error:
        raise files.cannot_write(target, error) from None


def _note_place(workspace: Workspace, name: str) -> None:
    """Note that a ledger is here now. Forget unselected sessions whose worktrees are gone, and their spare copies."""
    repo = workspace.repo
    state = states.load(repo.common_dir)
    over = [
        other for other, root in state.moved.items() if other not in (name, state.selected) and not os.path.isdir(root)
    ]
    for other in filter(layout.is_id, over):
        shutil.rmtree(workspace.spare_of(other), ignore_errors=True)
    kept = {other: root for other, root in state.moved.items() if other not in over}
    # The selection is how the main worktree and those beside this one still know of the session.
    selected = state.selected if name in state.earlier else name
    state = state._replace(moved={**kept, name: repo.root}, selected=selected)
    states.save(repo.common_dir, state)
    if not repo.is_linked:
        workspace.state = state


def _is_waiting_in_main(workspace: Workspace, location: LedgerLocation) -> bool:
    """Whether the session was started there, has done nothing there, and this worktree was made for it."""
    main = workspace.main
    if not main or workspace.on_disk(location.id) or not (there := main.on_disk(location.id)):
        return False
    if main.repo.tree(main.repo.head).mode(there.prefix) or reader.read_session(there).status not in session.OPEN:
        return False
    began = main.began(there)
    is_ignored = not there.tracked and not content.untracked(main.repo, there.prefix)
    if is_ignored or workspace.repo.made_at < began or unrecorded.has_edits(main, began):
        return False
    here = filter(None, [workspace.repo.head])
    return not (main.repo.head and search.newest_naming(main.repo, there.id, [main.repo.head], here))


def _move(workspace: Workspace, location: LedgerLocation) -> None:
    """Move a ledger here from the main worktree. At every moment, one whole copy is where it will be looked for."""
    main, repo = workspace.main, workspace.repo
    assert main
    source, target = (os.path.join(root, location.prefix) for root in (main.repo.root, repo.root))
    _copy(source, workspace.spare_of(location.id))
    _copy(source, target)
    _note_place(workspace, location.id)
    _remove(main, location.prefix)


def _begin_move(workspace: Workspace, location: LedgerLocation) -> None:
    """Copy the ledger into this worktree.

    From a sandbox, the main worktree's copy can't be removed. The first write or commit outside does that.
    """
    main, state = workspace.main, workspace.state
    assert main
    workspace.save(state._replace(copied={**state.copied, location.id: time.time()}))
    _copy(*(os.path.join(root, location.prefix) for root in (main.repo.root, workspace.repo.root)))


def _finish_move(workspace: Workspace, location: LedgerLocation) -> None:
    """Remove the main worktree's copy of the ledger.

    A copy that the main worktree has edited or committed meanwhile is its own, and stays.
    """
    main, copied = workspace.main, dict(workspace.state.copied)
    moment = copied.pop(location.id)
    if main and workspace.on_disk(location.id) and (there := main.on_disk(location.id)):
        is_edited = any((there.files.modified(path) or 0) > moment for path in there.files.files(there.prefix))
        if not is_edited and not main.repo.tree(main.repo.head).mode(there.prefix):
            if reader.read_session(location).status in session.OPEN:
                _copy(os.path.join(workspace.repo.root, location.prefix), workspace.spare_of(location.id))
            _note_place(workspace, location.id)
            _remove(main, there.prefix)
    workspace.save(workspace.state._replace(copied=copied))


def _remove(main: Workspace, prefix: str) -> None:
    source = os.path.join(main.repo.root, prefix)
    main.repo.forget_index()
    staged = [Change(path, None, None) for path in main.repo.index.files(prefix)]
    if staged:
        staging.apply(main.repo, staged)
    shutil.rmtree(source)
    with contextlib.suppress(OSError):
        os.removedirs(os.path.dirname(source))
