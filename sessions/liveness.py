"""Whether a session is live: open, or completed and not yet in the base."""

import os
from collections.abc import Iterable

from ..ledger import layout, pins, reader, session
from ..ledger.reader import LedgerLocation
from ..repo import history, message, search
from ..repo.repository import Repository
from .paths import location_in
from .workspace import Workspace, disk_path


def landed_copy(repo: Repository, commits: Iterable[str], folder: str, name: str) -> LedgerLocation | None:
    """Return the completed ledger, as one of the commits has it."""
    locations = filter(None, (location_in(repo.tree(commit), folder, name) for commit in commits))
    return next((location for location in locations if reader.read_session(location).claims_completion), None)


def is_live(workspace: Workspace, location: LedgerLocation) -> bool:
    """Whether a session still gates work. One whose status can't be read does, until it has landed."""
    fields = reader.read_session(location)
    status = fields.status or fields.shown(session.STATUS)
    if status == "superseded":
        return not (fields.status or _is_as_in_base(workspace, location.path(layout.SESSION)))
    return not (status == "completed" and has_landed(workspace, location))


def has_landed(workspace: Workspace, location: LedgerLocation) -> bool:
    """Whether the base has all of a completed session."""
    repo, base = workspace.repo, workspace.base.commits
    copy = landed_copy(repo, base, workspace.paths.folder, location.id)
    if not copy:
        return bool(base) and not location.tracked and _has_work_in_base(workspace, location)
    # A session that was reviewed again since then has new work on its way.
    path = copy.path(pins.NAME)
    if not location.tracked or _is_as_in_base(workspace, path):
        return True
    return repo.index.entry(path) == repo.tree(repo.merge_base(filter(None, [repo.head]), base)).entry(path)


def last_written(location: LedgerLocation) -> float:
    return os.stat(disk_path(location, layout.SESSION)).st_mtime


def own_live(workspace: Workspace) -> list[LedgerLocation]:
    """Return the live sessions that were not set aside, and did not come unchanged from the remote's base."""
    repo = workspace.repo
    names = {*workspace.own_ids(), *(() if workspace.base.branches else _open_in_head(workspace))}
    if repo.merge_heads:  # What a merge brings along is the other branch's.
        names -= set(workspace.paths.touched(repo.staged)) - set(workspace.paths.touched(history.own_changes(repo)))
    locations = map(workspace.locate, sorted(names.difference(workspace.state.aside)))
    return [location for location in locations if location and is_live(workspace, location)]


def _open_in_head(workspace: Workspace) -> list[str]:
    from . import archive

    found = archive.summaries(workspace.repo, workspace.repo.head, workspace.paths.folder)
    return [name for name, summary in found.items() if not summary.is_closed]


def _is_as_in_base(workspace: Workspace, path: str) -> bool:
    repo = workspace.repo
    return any(repo.tree(commit).entry(path) == repo.index.entry(path) for commit in workspace.base.commits)


def _has_work_in_base(workspace: Workspace, location: LedgerLocation) -> bool:
    """Whether a completed session has landed, though its ledger is in no commit. Only its trailers can tell."""
    repo, base = workspace.repo, workspace.base.commits
    if repo.head and location.id in search.sessions_named(repo, repo.head, base):
        return False
    # No commit need name a ledger from before ledgergate, or one whose trailers a squash dropped.
    if location.id != workspace.selected_on_branch and last_written(location) < repo.last_time(base):
        return True
    last = search.newest_naming(repo, location.id, base)
    return bool(last and not message.parse(repo.message(last)).checkpoint)
