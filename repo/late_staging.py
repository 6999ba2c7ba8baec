"""Staging the ledger's files that commands in a sandbox had to leave unstaged."""

import os
import shlex

from . import hidden_edits, staging, unstaged
from .errors import LedgergateError
from .repository import Repository


def before_command(repo: Repository) -> None:
    """Stage the files, unless a git command is using the index or a rebase is under way."""
    if not repo.stand_in or repo.rebasing or "GIT_INDEX_FILE" in repo.git.env:
        return
    if os.path.exists(os.path.join(repo.git_dir, "index.lock")):
        return
    with repo.stand_in.locked():
        staging.add(repo, list(unstaged.waiting(repo.stand_in, repo.git)))
        if repo.stand_in.is_ours() and not repo.stand_in.may_be_stashed():
            repo.stand_in.save_unstaged({})
    repo.stand_in = unstaged.take_over(repo.git, repo.git_dir)


def before_commit(repo: Repository, direct: bool) -> list[str]:
    """Stage the files, and return their paths. `direct` says that no hook manager has hidden unstaged edits."""
    if not repo.stand_in or repo.rebasing:
        return []
    index = staging.lasting_index(repo)
    waiting = unstaged.waiting(repo.stand_in, index)
    due = list(unstaged.edited(index, waiting))
    # A manager could not put its hidden edits back into files that we staged.
    if not direct and (left := sorted({*due, *hidden_edits.among(repo, waiting)})):
        message = "the ledger was written where git's index is read-only, and is not staged yet"
        raise LedgergateError(message, fix=shlex.join(["git", "add", "-f", "--", *(f":/{path}" for path in left)]))
    unstaged.stage(index, due)
    repo.forget_index()
    return due
