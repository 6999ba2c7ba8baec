"""After `install`, a hook runs twice: from our own script, and then from the manager's config.

The first run does the work, before the manager hides unstaged changes. It leaves its exit status for the second.
Only `os` is imported: this is on the path of every commit.
"""

import os


def _parent(pid: int) -> int:
    try:
        with open(f"/proc/{pid}/stat", "rb") as file:
            return int(file.read().rpartition(b")")[2].split()[1])
    except OSError:
        if os.name != "posix" or os.path.isdir("/proc/self"):
            return 0
    with os.popen(f"ps -o ppid= -p {pid}") as answer:
        return int(answer.read().strip() or 0)


def ancestors() -> list[int]:
    found = [os.getppid()]
    while len(found) < 8 and (parent := _parent(found[-1])) > 1:
        found.append(parent)
    return found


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
