"""A quick look for any sign of a ledger, so that repositories without one pay almost nothing.

Only `os` is imported. When in doubt it answers yes, and the full code decides.
"""

import os

STAND_IN = ".ledgergate-sandbox"  # see `stand_in.py`
SIGNS = (".agent-work/sessions", ".ledgergate.yaml", STAND_IN)
_PATHSPECS = (":(top)*/session.md", ":(top).ledgergate.yaml")


def git_dir() -> str | None:
    """Return the git directory of the current folder. Hooks run at the top of the working tree."""
    return ".git" if os.path.isdir(".git") else read(".git").removeprefix("gitdir: ") or None


def read(path: str) -> str:
    """Return a file's text without its last line ending, or nothing if it can't be read."""
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.read()).rstrip("\r\n")
    except OSError:
        return ""


def _git_says_anything(*arguments: str) -> bool:
    """Whether a git command prints anything or fails."""
    # Importing `subprocess` would take longer than all the rest.
    if not hasattr(os, "posix_spawnp") or any(name.endswith("_PATHSPECS") for name in os.environ):
        return True
    reading, writing = os.pipe()
    actions = [(os.POSIX_SPAWN_DUP2, writing, 1), (os.POSIX_SPAWN_DUP2, writing, 2), (os.POSIX_SPAWN_CLOSE, reading)]
    pid = os.posix_spawnp("git", ("git", *arguments), os.environ, file_actions=actions)
    os.close(writing)
    first_byte = os.read(reading, 1)
    os.close(reading)
    return bool(os.waitpid(pid, 0)[1] or first_byte)


def _on_disk(root: str, own_dir: str) -> bool:
    if os.path.exists(f"{own_dir}/ledgergate/state.json") or any(os.path.lexists(f"{root}/{sign}") for sign in SIGNS):
        return True
    folders = filter(os.path.isdir, (f"{root}/{top}/sessions" for top in (".", *os.listdir(root))))
    return any(os.path.exists(f"{folder}/{name}/session.md") for folder in folders for name in os.listdir(folder))


def may_have_ledgers(own_dir: str | None, pushed: list[str], replaced: list[str]) -> bool:
    """Whether there may be a ledger here, in the `pushed` commits, or in those that they replace."""
    if not own_dir or os.environ.get("LEDGERGATE_DIR") or os.environ.get("LEDGERGATE_SESSION") or len(pushed) > 3:
        return True
    try:
        main, linked, _ = own_dir.rpartition("/.git/worktrees/")
        if _on_disk(".", own_dir) or (linked and _on_disk(main, f"{main}/.git")):
            return True
        if _git_says_anything("ls-files", "--", *_PATHSPECS):
            return True
        known = [f"--remotes=*/{name}" for name in ("main", "master", "HEAD")]
        if pushed and _git_says_anything(
            "rev-list", "-1", "--full-history", *pushed, "--not", *known, "--", *_PATHSPECS
        ):
            return True
        return any(_git_says_anything("ls-tree", tip, "--", *SIGNS) for tip in (*pushed, *replaced))
    except OSError:
        return True
