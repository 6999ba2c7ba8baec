"""Giving an agent the lessons of a file, each once, when it first edits that file."""

import os

from ...repo import seen
from . import answers
from .answers import HookAnswer
from .event import Event


def at_edit(event: Event) -> HookAnswer | None:
    worktree = next(filter(None, map(seen.worktree_of, event.edited)), None)
    if not worktree or not _is_ours(worktree, event):
        return None
    # Asking takes several times as long as the rest of the hook. A lesson that comes or goes changes git's index.
    index = os.path.join(worktree.git_dir, "index")
    state = f"{index} {os.stat(index).st_mtime_ns if os.path.exists(index) else 0}"
    inside = (path for path in map(worktree.inside, event.edited) if not path.startswith("../"))
    paths = [path for path in inside if seen.is_first(worktree.common_dir, event.reader, state, path)]
    text = _news(worktree, event, paths) if paths else None
    return answers.context(event, text) if text else None


def _is_ours(worktree: seen.Worktree, event: Event) -> bool:
    """Whether it is the agent's own working tree, or one in which ledgergate has run. Any other is left alone."""
    own = seen.worktree_of(event.folder)
    return os.path.isdir(os.path.join(worktree.common_dir, "ledgergate")) or bool(own and own.root == worktree.root)


def _news(worktree: seen.Worktree, event: Event, paths: list[str]) -> str | None:
    """Return those of the files' first lessons that the reader has not had yet."""
    from ...report import lesson_text
    from ...sessions.recall import library
    from . import opening

    found = library.bearing_on(opening.workspace(worktree.root), paths)
    first, more = found[: lesson_text.MOST], found[lesson_text.MOST :]
    new = [lesson for lesson in first if seen.is_first(worktree.common_dir, event.reader, lesson.text)]
    return lesson_text.at_edit(paths, new, len(more)) if new else None
