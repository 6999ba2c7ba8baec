"""Bringing the index up to date with a working tree. Only what has changed since the last time is read."""

import contextlib
import os

from ...adapters import solutions
from ...adapters.model import Project
from ...ledger import layout, pins
from ...repo import cache
from ...repo.errors import LedgergateError
from ..paths import location_in
from ..workspace import Workspace
from .index import Index
from .model import Facts

_MOST_COMMITS = 5000
_FILES = (layout.LESSONS, layout.SESSION, layout.DECISIONS, pins.NAME)


def update(index: Index, workspace: Workspace) -> None:
    _ledgers(index, workspace)
    _documents(index, workspace)
    if not index.is_empty():
        _commits(index, workspace)


def _ledgers(index: Index, workspace: Workspace) -> None:
    repo, folder = workspace.repo, workspace.paths.folder
    tree, on_disk = repo.tree(repo.head), _uncommitted(workspace)

    def read(name: str) -> Facts:
        from . import reading

        location = workspace.locate(name) if name in on_disk else location_in(tree, folder, name)
        return reading.of_ledger(location) if location else Facts()

    index.update("ledger", {**tree.rows(folder), **on_disk}, read)


def _uncommitted(workspace: Workspace) -> dict[str, str]:
    """Return a stamp for each ledger that may not be as HEAD has it. An ignored one may be the main worktree's."""
    places = [workspace, *filter(None, [workspace.main])]
    names = {*workspace.paths.touched(workspace.repo.staged), *filter(None, [workspace.selected])}
    names.update(*(place.untracked_ids() for place in places))
    folders = [os.path.join(place.repo.root, place.paths.folder) for place in places]
    folders += filter(None, [workspace.outside])
    files = {name: [f"{folder}/{name}/{file}" for folder in folders for file in _FILES] for name in names}
    return {name: repr(list(map(cache.file_stamp, paths))) for name, paths in files.items()}


def _documents(index: Index, workspace: Workspace) -> None:
    project = Project(workspace.files_with_main)
    listed = solutions.paths(project)
    in_subprojects = solutions.among(project, set(index.documents()).difference(listed))

    def read(origin: str) -> Facts:
        from . import reading

        return reading.of_document(origin[1:], project.peek(origin[1:]))

    # No session's id has a slash.
    index.update("document", {f"/{path}": repr(project.modified(path)) for path in (*listed, *in_subprojects)}, read)


def _commits(index: Index, workspace: Workspace) -> None:
    repo, stamps = workspace.repo, index.stamps("history")
    edge = " ".join(repo.shallow_commits)
    last = stamps.get("HEAD") if stamps.get("edge") == edge else None  # A deeper fetch brings older commits.
    if not repo.head or last == repo.head:
        return
    from ...repo import history
    from . import reading

    known = [last] if last and repo.commit(last) else []
    for oid in history.unreached(repo, known, [repo.head]) if known else index.stamps("commit"):
        index.remove(oid)
    with contextlib.suppress(LedgergateError):  # A partial clone lacks older files, and they are not fetched.
        for commit in history.with_renames(repo, repo.head, known, _MOST_COMMITS):
            if any(facts := reading.of_commit(commit, workspace.paths)):
                index.put(commit.oid, facts)
                index.set_stamp("commit", commit.oid, "")
    index.set_stamp("history", "HEAD", repo.head)
    index.set_stamp("history", "edge", edge)
