"""Git LFS, which uploads from a pre-push hook. Only `os` is imported at first: this is on the path of every push."""

import os

from . import probe


def _live_lines(text: str) -> list[str]:
    return [line for line in map(str.strip, text.split("\n")) if line and not line.startswith("#")]


def is_in_attributes(root: str) -> bool:
    return any("filter=lfs" in line for line in _live_lines(probe.read(os.path.join(root, ".gitattributes"))))


def is_in_use(root: str, git_dir: str) -> bool:
    """Whether Git LFS has made its folder in the clone, or the attributes name it."""
    common_dir = os.path.join(git_dir, probe.read(os.path.join(git_dir, "commondir")))
    return os.path.isdir(os.path.join(common_dir, "lfs", "objects")) or is_in_attributes(root)


def is_called_by(script: str) -> bool:
    return any("lfs pre-push" in line for line in _live_lines(script))


def is_its_own_hook(script: str) -> bool:
    """Whether a script is as `git lfs install` writes it, with no line of the user's."""
    ours = ("command -v git-lfs", "git lfs pre-push")
    return is_called_by(script) and all(line.startswith(ours) for line in _live_lines(script))


def upload(remote: list[str], pushed: list[list[str]]) -> int:
    """Upload as its own hook would, with git's arguments and input, and return the exit status."""
    import subprocess

    lines = "".join(" ".join(row) + "\n" for row in pushed)
    return subprocess.run(["git", "lfs", "pre-push", *remote], input=os.fsencode(lines)).returncode
