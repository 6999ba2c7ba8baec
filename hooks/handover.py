"""After `install`, a hook runs twice: from our own script, and then from the manager's config.

The first run does the work, before the manager hides unstaged changes. It leaves a file for the second, with the
program's path in it. Its name has the exit status, the manager's process and the commit's date. So the config's entry
can take a pass with `rm`, and no file that was left over passes another commit.
Only `os` is imported: this is on the path of every commit.
"""

import os
import sys

from ..repo.processes import ancestors


def _occasion(manager: int) -> str:
    return f"{manager}{os.environ.get('GIT_AUTHOR_DATE', '')}"


def _left(git_dir: str, hook: str) -> list[str]:
    return [name for name in os.listdir(git_dir) if name.startswith(f"ledgergate-{hook}.")]


def leave(git_dir: str, hook: str, status: int) -> None:
    try:
        for name in _left(git_dir, hook):
            os.unlink(os.path.join(git_dir, name))
        with open(os.path.join(git_dir, f"ledgergate-{hook}.{status}.{_occasion(os.getppid())}"), "wb") as file:
            file.write(os.fsencode(sys.argv[0]))
    except OSError:
        return  # The second run then does the work again.


def take(git_dir: str, hook: str) -> "tuple[int, bool] | None":
    """Return the status of a first run under the same manager process, and whether this very program made it."""
    try:
        for name in _left(git_dir, hook):
            status, _, occasion = name.partition(".")[2].partition(".")
            if occasion in map(_occasion, ancestors()):
                with open(path := os.path.join(git_dir, name), "rb") as file:
                    program = file.read()
                os.unlink(path)
                return int(status), program == os.fsencode(sys.argv[0])
    except (OSError, ValueError):
        return None
    return None
