"""Taking what the stand-in holds into the git directory, once that can be written again."""

import contextlib
import os

from . import files, staging, unstaged
from . import state as states
from .errors import LedgergateError
from .git import Git
from .repository import Repository
from .stand_in import COMMANDS, OBJECTS, STATE, StandIn


def all_but_staging(repo: Repository) -> StandIn | None:
    """Gives the stand-in if it is still needed, as it is while files wait to be staged."""
    stand_in = StandIn(repo.git, repo.git_dir)
    if not stand_in.is_ours():
        return None
    with stand_in.locked():
        if (state := stand_in.state()) != states.load(repo.git_dir):
            states.save(repo.git_dir, state)
        for name in stand_in.names(COMMANDS):
            target = os.path.join(repo.common_dir, "ledgergate", COMMANDS, name)
            files.write_atomic(target, stand_in.read(COMMANDS, name) or b"", mode=0o600)
        _import_objects(repo, stand_in)
        stand_in.discard(STATE, COMMANDS, OBJECTS)
        # A hook may be given another index, which is thrown away if the commit is refused.
        index = repo.git.on_index(os.path.join(repo.git_dir, "index"))
        if unstaged.waiting(stand_in, index) or stand_in.may_be_stashed():
            return stand_in
        stand_in.remove()
    return None


def _import_objects(repo: Repository, stand_in: StandIn) -> None:
    """Through git, which names each object by its content, so that a damaged file can't pass for another."""
    oids = [first + rest for first in stand_in.names(OBJECTS) for rest in stand_in.names(OBJECTS, first)]
    if not oids:
        return
    there = Git(repo.root, {**repo.git.env, "GIT_OBJECT_DIRECTORY": stand_in.path(OBJECTS)})
    with contextlib.suppress(LedgergateError):  # Without them, a file is only reviewed whole once more.
        pack = there.run("pack-objects", "--stdout", "--window=0", stdin="".join(f"{oid}\n" for oid in oids).encode())
        repo.git.run("unpack-objects", "-q", stdin=pack)


def staging_for_command(repo: Repository) -> None:
    """Not below a git command that is using the index, and not into the commits of a rebase."""
    if not repo.stand_in or repo.rebasing or "GIT_INDEX_FILE" in repo.git.env:
        return
    if os.path.exists(os.path.join(repo.git_dir, "index.lock")):
        return
    with repo.stand_in.locked():
        staging.add(repo, list(unstaged.waiting(repo.stand_in, repo.git)))
        if repo.stand_in.is_ours() and not repo.stand_in.may_be_stashed():
            repo.stand_in.save_unstaged({})
    repo.stand_in = all_but_staging(repo)


def staging_for_commit(repo: Repository, direct: bool) -> list[str]:
    """Gives the paths that it staged. `direct` says that no hook manager has hidden unstaged edits."""
    if not repo.stand_in or repo.rebasing:
        return []
    index = staging.lasting_index(repo)
    waiting = unstaged.waiting(repo.stand_in, index)
    due = list(unstaged.edited(index, waiting))
    if not direct:
        _ask_for_staging(repo, list(waiting), due)
    unstaged.stage(index, due)
    repo.forget_index()
    return due


def _ask_for_staging(repo: Repository, waiting: list[str], edited: list[str]) -> None:
    """The manager could not put its hidden edits back into files that we had staged."""
    import shlex

    from . import hidden_edits

    patches = hidden_edits.stashed_patches(repo)
    due = [path for path in waiting if path in edited or any(hidden_edits.has(repo, one, path) for one in patches)]
    if due:
        message = "the ledger was written where git's index is read-only, and is not staged yet"
        raise LedgergateError(message, fix=shlex.join(["git", "add", "-f", "--", *(f":/{path}" for path in due)]))
