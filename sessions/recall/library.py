"""Asking for lessons. The index is kept with the cache, and is made anew where that is damaged or can't be written."""

import contextlib
import os
from collections.abc import Callable, Collection
from typing import TYPE_CHECKING, TypeVar

from ...repo import cache
from ...repo.errors import LedgergateError
from ..workspace import Workspace
from . import words
from .model import Lesson

if TYPE_CHECKING:
    from .index import Index

_T = TypeVar("_T")
_IN_MEMORY = ":memory:"


class NoSearch(LedgergateError):
    """This Python has no SQLite with FTS5."""


def search(workspace: Workspace, query: str, paths: Collection[str] | None) -> list[Lesson]:
    """Return the lessons that match the query and belong to one of the files. With neither, return the newest."""

    def ask(index: "Index") -> list[Lesson]:
        of_files = None if paths is None else _about(index, workspace, paths)
        if not query.strip():
            return index.newest() if of_files is None else of_files
        allowed = set(of_files or ())
        return [lesson for lesson in index.matching(query, is_goal=False) if of_files is None or lesson in allowed]

    return _asking(workspace, ask)


def bearing_on(workspace: Workspace, paths: Collection[str], goal: str = "") -> list[Lesson]:
    """Return the lessons of these files and of those that the goal names, and then those that have its words.

    Of several with the same words, only the first is kept.
    """
    paths = [*paths, *filter(workspace.repo.working.mode, words.names(goal))]
    try:
        found = _asking(workspace, lambda index: _about(index, workspace, paths) + index.matching(goal, is_goal=True))
    except NoSearch:  # `lessons` tells of it. No other command must fail for it.
        return []
    by_text: dict[str, Lesson] = {}
    for lesson in found:
        by_text.setdefault(lesson.text, lesson)
    return list(by_text.values())


def exists(workspace: Workspace, lesson: str) -> bool:
    """Whether there is a lesson of that id, retired or not."""
    return _asking(workspace, lambda index: index.has(lesson))


def _about(index: "Index", workspace: Workspace, paths: Collection[str]) -> list[Lesson]:
    if not paths or index.is_empty():
        return []
    files = workspace.repo.working
    return index.about([*paths, *_renamed_from(workspace, paths)], lambda path: bool(files.mode(path)))


def _renamed_from(workspace: Workspace, paths: Collection[str]) -> list[str]:
    """Return the names that HEAD has for those of the files that were renamed since."""
    repo = workspace.repo
    new = [path for path in paths if not repo.tree(repo.head).mode(path) and repo.working.mode(path)]
    gone = (path for path, old, _ in workspace.edits.staged if old and not repo.working.mode(path)) if new else ()
    if not set(gone).difference(paths):
        return []
    from ...repo import digests

    renames = digests.renames(repo, workspace.working_copy())
    return [renames[path].path for path in new if path in renames]


def _asking(workspace: Workspace, ask: Callable[["Index"], _T]) -> _T:
    fix = "use a Python that has SQLite 3.27 or later, with FTS5"
    try:
        import sqlite3
    except ImportError as error:
        raise NoSearch(f"lessons can't be searched: {error}", fix=fix) from None
    from . import updating
    from .index import Index

    def ask_in(file: str, copy_of: str | None = None) -> _T:
        with contextlib.closing(sqlite3.connect(file, isolation_level=None)) as connection:
            if copy_of:
                with contextlib.closing(sqlite3.connect(copy_of)) as original:
                    original.backup(connection)
            connection.execute("BEGIN IMMEDIATE")  # Worktrees share the index, and each makes it its own.
            updating.update(index := Index(connection), workspace)
            answer = ask(index)
            connection.execute("COMMIT")
            return answer

    if file := cache.own_file(f"lessons\0{workspace.paths.folder}"):
        try:
            return ask_in(_IN_MEMORY, copy_of=file) if workspace.repo.read_only else ask_in(file)
        except (sqlite3.Error, UnicodeDecodeError) as error:
            with contextlib.suppress(OSError):
                if "locked" not in str(error):
                    os.unlink(file)
    try:
        return ask_in(_IN_MEMORY)
    except sqlite3.Error as error:
        raise NoSearch(f"lessons can't be searched: {error}", fix=fix) from None
