"""Running the clone's pre-commit hook on the edits before they are staged. The user's index is not touched."""

import contextlib
from collections.abc import Iterator

from ledgergate.repo import content
from ledgergate.repo.git import ON_SCRATCH_INDEX
from ledgergate.repo.repository import Repository

HOOK = ("git", "hook", "run", "--ignore-missing", "pre-commit")


@contextlib.contextmanager
def all_staged(repo: Repository) -> Iterator[dict[str, str]]:
    """The variables for an index as `git add -A` would leave it. `git commit -a` hands a hook such an index, too.

    Where the git directory is read-only, they also lead to that index's blobs, without which it is of no use.
    """
    with content.scratch_index(repo, copy=True) as git:
        git.run(*ON_SCRATCH_INDEX, "add", "-u")
        content.take_as_on_disk(git, content.untracked(repo))
        yield {"GIT_INDEX_FILE": git.env["GIT_INDEX_FILE"], **(repo.read_only.variables if repo.read_only else {})}
