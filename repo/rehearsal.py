"""Running the clone's pre-commit hook on the edits before they are staged. The user's index is not touched."""

import contextlib
import os
from collections.abc import Iterator

from . import content
from .git import ON_SCRATCH_INDEX
from .repository import Repository

HOOK = ("git", "hook", "run", "--ignore-missing", "pre-commit")


@contextlib.contextmanager
def all_staged(repo: Repository) -> Iterator[dict[str, str]]:
    """Yield the variables for an index as `git add -A` would leave it, like the one that `git commit -a` hands a hook.

    It is named as in a plain commit, by a relative path, so a repository that the hook makes has an index of its own.
    Where the git directory is read-only, the variables also lead to that index's blobs.
    """
    name = f"index.ledgergate.{os.getpid()}"
    path = None if repo.read_only else os.path.join(repo.git_dir, name)
    try:
        with content.scratch_index(repo, copy=True, index=path) as git:
            git.run(*ON_SCRATCH_INDEX, "add", "-u")
            content.take_as_on_disk(git, content.untracked(repo))
            index = f".git/{name}" if path and repo.relative(repo.git_dir) == ".git" else git.env["GIT_INDEX_FILE"]
            yield {"GIT_INDEX_FILE": index, **(repo.read_only.variables if repo.read_only else {})}
    finally:
        if path and os.path.exists(path):
            os.unlink(path)
