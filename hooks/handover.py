"""After `install`, a hook runs twice: from our own script, and then from the manager's config.

The first run does the work, before the manager hides unstaged changes. It leaves its exit status for the second.
Only `os` is imported: this is on the path of every commit.
"""

import os

from ledgergate.repo.processes import ancestors


def _path(git_dir: str, hook: str) -> str:
    return os.path.join(git_dir, f"ledgergate-{hook}.ran")


def leave(git_dir: str, hook: str, status: int) -> None:
    try:
        with open(_path(git_dir, hook), "w") as file:
            file.write(f"{os.getppid()} {status}")
    except OSError:
        return  # The second run then does the work again.


def take(git_dir: str, hook: str) -> int | None:
    """The status of a first run under the same manager process."""
    try:
        with open(_path(git_dir, hook)) as file:
            manager, status = map(int, file.read().split())
        if manager not in ancestors():
            return None
        os.unlink(_path(git_dir, hook))
    except (OSError, ValueError):
        return None
    return status
