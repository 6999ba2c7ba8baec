"""Work for which no session is open yet."""

import posixpath

from ..ledger.reader import Ledger
from ..repo import bases, edits
from ..rules.rule import count
from . import liveness, refresh
from .workspace import Workspace


def work(workspace: Workspace) -> list[str]:
    """Return the work files that the branch has changed, in its commits or since."""
    repo = workspace.repo
    merge_base = repo.merge_base(filter(None, [repo.head]), workspace.base.commits)
    committed = (change.path for change in repo.diff(merge_base, repo.head))
    return sorted(filter(workspace.paths.is_work, {*committed, *workspace.edits.paths}))


def title_of_branch(workspace: Workspace) -> str:
    """Return a title from the branch's name, or nothing for a protected branch."""
    branch = workspace.repo.working_branch
    if not branch or _is_protected(workspace, branch):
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
    """Whether the working tree has uncommitted work. An untracked file from before that moment is a stray."""
    repo = workspace.repo
    edited = (path for path in workspace.edits.paths if workspace.paths.is_work(path))
    return any(repo.index.entry(path) or (repo.working.modified(path) or since) >= since for path in edited)


def is_busy_in_main(workspace: Workspace, ledger: Ledger) -> bool:
    return bool(workspace.main and has_edits(workspace.main, workspace.began(ledger.location)))


def is_follow_up(workspace: Workspace, ledger: Ledger) -> bool:
    """Whether there are edits on top of a session that was committed as completed."""
    is_closed = ledger.location.tracked and ledger.session.claims_completion and refresh.is_frozen(workspace, ledger)
    return is_closed and any(map(workspace.paths.is_work, workspace.edits.paths))


def is_stacked_on(workspace: Workspace, ledger: Ledger) -> bool:
    """Whether there are such edits, and another branch carries the session.

    A protected branch carries none: work that was committed there has been moved here, to make a pull request of it.
    """
    repo = workspace.repo
    states = (place.state for place in (workspace, workspace.main) if place)
    homes = {ref for state in states for ref, name in state.branches.items() if name == ledger.id and ref in repo.refs}
    if not repo.working_branch or repo.working_branch in homes or all(_is_protected(workspace, ref) for ref in homes):
        return False
    return is_follow_up(workspace, ledger) and not edits.inside(repo, ledger.location.prefix).paths


def _is_protected(workspace: Workspace, ref: str) -> bool:
    return bases.is_protected(ref, workspace.config.protected, workspace.base.default)
