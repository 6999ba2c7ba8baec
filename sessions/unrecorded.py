"""Work for which no session is open yet."""

import posixpath

from ..ledger.reader import Ledger
from ..repo import content, upstream
from ..rules.rule import count
from . import liveness, refresh
from .workspace import Workspace


def work(workspace: Workspace) -> list[str]:
    """The work files that the branch has changed, in its commits or since."""
    repo = workspace.repo
    fork = repo.merge_base(filter(None, [repo.head]), workspace.upstream.landing)
    committed = (change.path for change in repo.diff(fork, repo.head))
    return sorted(filter(workspace.paths.is_work, {*committed, *content.edited_paths(repo)}))


def title_of_branch(workspace: Workspace) -> str:
    """Empty for a protected branch, whose name says nothing of the work."""
    branch = workspace.repo.working_branch
    if not branch or upstream.is_protected(branch, workspace.config.protected, workspace.upstream.default):
        return ""
    return " ".join(posixpath.basename(branch).replace("_", "-").split("-")).strip()


def title_of_files(paths: list[str]) -> str:
    more = f" and {count(len(paths) - 1, 'other file')}" if len(paths) > 1 else ""
    telling = min(paths, key=lambda path: path.startswith("."))  # A tool's settings say least about the work.
    return f"Change {posixpath.basename(telling)}{more}"


def is_over(workspace: Workspace, ledger: Ledger) -> bool:
    return not liveness.is_live(workspace, ledger.location)


def is_main_worktrees(workspace: Workspace, ledger: Ledger) -> bool:
    """Whether a linked worktree only inherits the session."""
    return bool(workspace.main and ledger.id == workspace.inherited != workspace.state.selected)


def has_edits(workspace: Workspace, since: float) -> bool:
    """An untracked file from before that moment is a stray, and an untracked folder is a worktree or a clone."""
    repo = workspace.repo
    edited = (path for path in content.edited_paths(repo) if workspace.paths.is_work(path) and not path.endswith("/"))
    return any(repo.index.entry(path) or (repo.working.modified(path) or since) >= since for path in edited)


def is_busy_in_main(workspace: Workspace, ledger: Ledger) -> bool:
    return bool(workspace.main and has_edits(workspace.main, liveness.began(workspace, ledger.location)))


def follows_closed_session(workspace: Workspace, ledger: Ledger) -> bool:
    """Whether there are edits on top of a session that was committed as completed."""
    if not (ledger.location.tracked and refresh.is_frozen(workspace, ledger)):
        return False
    edited = content.edited_paths(workspace.repo)
    is_ledger_edited = any(workspace.paths.session_of(path) == ledger.id for path in edited)
    return not is_ledger_edited and any(map(workspace.paths.is_work, edited))
