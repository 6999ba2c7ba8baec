"""Branches as a user names them on the command line, through GitPython. Hooks can't afford to import it."""

import git

from . import upstream
from .repository import Repository


def name_of(repo: Repository, typed: str) -> str | None:
    """`main` for `main`, `origin/main` or `@{upstream}`. None for a revision that is no branch."""
    command = git.Git(repo.root)  # A `git.Repo` would read objects itself, which fails under SHA-256.
    ref = str(command.rev_parse("--verify", "--symbolic-full-name", typed, with_exceptions=False, env=repo.git.env))
    prefixes = ("refs/heads/", *(f"refs/remotes/{remote}/" for remote in upstream.remotes(repo)))
    return next((ref.removeprefix(prefix) for prefix in prefixes if ref.startswith(prefix)), None)
