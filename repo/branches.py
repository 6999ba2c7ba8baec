"""Branches as a user names them on the command line, through GitPython. Hooks can't afford to import it."""

import git

from . import bases
from .repository import Repository


def name_of(repo: Repository, typed: str) -> str | None:
    """Return the branch that a revision names, such as `main` for `origin/main`, or None if it names none."""
    command = git.Git(repo.root)  # A `git.Repo` would read objects itself, which fails under SHA-256.
    ref = str(command.rev_parse("--verify", "--symbolic-full-name", typed, with_exceptions=False, env=repo.git.env))
    prefixes = ("refs/heads/", *(f"refs/remotes/{remote}/" for remote in bases.remotes(repo)))
    return next((ref.removeprefix(prefix) for prefix in prefixes if ref.startswith(prefix)), None)
