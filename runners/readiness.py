"""What stops a check or a review before it begins: the working tree is not what a commit of it should hold."""

import os

from ..ledger import inline
from ..repo import content, file_kinds
from ..repo.errors import LedgergateError
from ..sessions.workspace import Workspace


def require(workspace: Workspace) -> None:
    repo, paths = workspace.repo, workspace.paths
    workspace.require_base()
    if stores := [path for path in workspace.edits.untracked if file_kinds.is_secret_store(path)]:
        message = f"untracked, and named like a store of secrets: {_listed(stores)}"
        raise LedgergateError(message, fix="put it in .gitignore; or if it is meant to be shared, stage it by its name")
    if hidden := list(filter(paths.is_work, content.flagged_edits(repo, paths.folder))):
        message = f"git is told to overlook an edit that a check would see, and a commit would lack: {_listed(hidden)}"
        undo = "`git update-index --no-assume-unchanged FILE` or `git update-index --no-skip-worktree FILE`"
        raise LedgergateError(message, fix=f"run {undo}, and then keep the edit as work, or stash it")
    if edited := list(filter(paths.is_work, workspace.edits.dirty_submodules)):
        message = f"a submodule has changes that a check would see, and a commit would lack: {_listed(edited)}"
        raise LedgergateError(message, fix="in the submodule, commit them, ignore them or take them back")
    if nested := _nested_repositories(workspace):
        message = (
            f"an untracked repository has files that a check would see, and a commit would lack: {_listed(nested)}"
        )
        raise LedgergateError(message, fix="put it in .gitignore; or if the work needs it, add it as a submodule")


def _nested_repositories(workspace: Workspace) -> list[str]:
    """Return the untracked folders that are repositories of their own, and not worktrees of this one."""
    repo, folders = workspace.repo, workspace.edits.nested
    own = {other.root for other in repo.other_worktrees()} if folders else set()
    return [folder for folder in folders if os.path.realpath(os.path.join(repo.root, folder)) not in own]


def _listed(paths: list[str]) -> str:
    return inline.shorten(inline.one_line(", ".join(paths)), 400)
