"""A ledger that is in no commit yet follows its session from the main worktree into a new one.

It is moved and not copied: one that stayed staged there would stop the merge that brings the work back.
"""

import contextlib
import os
import shutil

from ledgergate.ledger import reader, session
from ledgergate.ledger.reader import LedgerLocation
from ledgergate.repo import content, files, search, staging
from ledgergate.repo import state as states
from ledgergate.repo.snapshot import Change
from ledgergate.sessions import liveness, unrecorded
from ledgergate.sessions.workspace import Workspace


def follow(workspace: Workspace, location: LedgerLocation) -> None:
    """Bring the ledger here if that is due, and stage it. The caller holds the lock."""
    repo = workspace.repo
    if location.tracked or workspace.outside or not repo.branch:
        return
    if _is_waiting_in_main(workspace, location):
        _move(workspace, location)
    # A commit that is refused may leave it here unstaged. Once a commit has had it, it is the user's to stage.
    if workspace.moved_to(location.id) == repo.root and not repo.tree(repo.head).mode(location.prefix):
        paths = content.untracked(repo, location.prefix)
        staging.apply_to_commit(repo, [Change(path, None, staging.store_file(repo, path)) for path in paths])


def _is_waiting_in_main(workspace: Workspace, location: LedgerLocation) -> bool:
    """Whether the session was started there, has done nothing there, and this worktree was made for it."""
    main = workspace.main
    if not main or workspace.on_disk(location.id) or not (there := main.on_disk(location.id)):
        return False
    if main.repo.tree(main.repo.head).mode(there.prefix) or reader.read_session(there).status not in session.OPEN:
        return False
    began = liveness.began(main, there)
    is_ignored = not there.tracked and not content.untracked(main.repo, there.prefix)
    if is_ignored or workspace.repo.made_at < began or unrecorded.has_edits(main, began):
        return False
    here = filter(None, [workspace.repo.head])
    return not (main.repo.head and search.newest_naming(main.repo, there.id, [main.repo.head], here))


def _move(workspace: Workspace, location: LedgerLocation) -> None:
    """At every moment, one whole copy is where it will be looked for."""
    main, repo = workspace.main, workspace.repo
    assert main
    source, target = (os.path.join(root, location.prefix) for root in (main.repo.root, repo.root))
    try:
        shutil.copytree(source, target, symlinks=True, dirs_exist_ok=True)
    except OSError as error:
        shutil.rmtree(target, ignore_errors=True)
        raise files.cannot_write(target, error) from None
    state = states.load(repo.common_dir)
    still_there = {name: root for name, root in state.moved.items() if name == state.selected or os.path.isdir(root)}
    states.save(repo.common_dir, state._replace(moved={**still_there, location.id: repo.root}))
    main.repo.forget_index()
    staged = [Change(path, None, None) for path in main.repo.index.files(location.prefix)]
    if staged:
        staging.apply(main.repo, staged)
    shutil.rmtree(source)
    with contextlib.suppress(OSError):
        os.removedirs(os.path.dirname(source))
