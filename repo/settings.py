"""A clone's own git config, and what else an installation asks of git."""

import os

from ledgergate.repo.repository import Repository


def local_value(repo: Repository, key: str) -> str | None:
    """From this clone's config alone, and read afresh. None where it is not set."""
    return repo.git.maybe("config", "--local", "--get", key)


def set_local(repo: Repository, key: str, value: str) -> None:
    repo.git.run("config", "--local", key, value)


def restore_local(repo: Repository, key: str, value: str | None) -> None:
    """Put back what `local_value` gave. Git refuses to unset a key that is already gone, so a refusal is no error."""
    if value is None:
        repo.git.maybe("config", "--local", "--unset", key)
    else:
        repo.git.maybe("config", "--local", key, value)


def hooks_folder(repo: Repository) -> str:
    """Where git looks for hook scripts, which `core.hooksPath` may move."""
    return os.path.normpath(os.path.join(repo.root, repo.git.text("rev-parse", "--git-path", "hooks")))


def configured_hook_commands(repo: Repository, stage: str) -> list[str]:
    """The commands that git's config runs at a stage. A git without `hook list` runs none."""
    names = (repo.git.maybe("hook", "list", stage) or "").split("\n")
    return [command for name in names if (command := repo.settings.get(f"hook.{name}.command"))]


def matches_index(repo: Repository, path: str) -> bool:
    """Whether a file is tracked and has no unstaged edit."""
    return bool(repo.index.entry(path)) and repo.git.maybe("diff", "--quiet", "--", path) is not None
