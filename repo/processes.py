"""The processes above this one. Only `os` is imported: this is on the path of every commit."""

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
