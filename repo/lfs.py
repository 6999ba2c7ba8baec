"""Git LFS, which uploads from a pre-push hook. Only `os` is imported at first: this is on the path of every push."""

import os


def _read(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.read())
    except OSError:
        return ""


def _live_lines(text: str) -> list[str]:
    return [line for line in map(str.strip, text.split("\n")) if line and not line.startswith("#")]


def is_in_attributes(root: str) -> bool:
    return any("filter=lfs" in line for line in _live_lines(_read(os.path.join(root, ".gitattributes"))))


def is_in_use(root: str, git_dir: str) -> bool:
    """It makes its folder when it is set up in a clone, or first stores a file there."""
    common_dir = os.path.join(git_dir, _read(os.path.join(git_dir, "commondir")).rstrip("\r\n"))
    return os.path.isdir(os.path.join(common_dir, "lfs", "objects")) or is_in_attributes(root)


def is_called_by(script: str) -> bool:
    return any("lfs pre-push" in line for line in _live_lines(script))


def is_its_own_hook(script: str) -> bool:
    """As `git lfs install` writes it, with no line of the user's."""
    ours = ("command -v git-lfs", "git lfs pre-push")
    return is_called_by(script) and all(line.startswith(ours) for line in _live_lines(script))


def upload(remote: list[str], pushed: list[list[str]]) -> int:
    """As its own hook would, with git's arguments and input, and with the terminal for its progress."""
    import subprocess

    lines = "".join(" ".join(row) + "\n" for row in pushed)
    return subprocess.run(["git", "lfs", "pre-push", *remote], input=os.fsencode(lines)).returncode
