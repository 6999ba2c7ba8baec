"""A clone's own git config, and what else an installation asks of git."""

import os

from .git import Git
from .repository import Repository

GATED_COMMANDS = ("commit", "merge", "push")  # those of git's that run our hooks


def local_value(repo: Repository, key: str) -> str | None:
    """Return a setting from this clone's own config, read afresh."""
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
    """Return where git looks for hook scripts, which `core.hooksPath` may move."""
    if "core.hookspath" not in repo.settings:
        return os.path.join(repo.common_dir, "hooks")
    return os.path.normpath(os.path.join(repo.root, _as_configured(repo).text("rev-parse", "--git-path", "hooks")))


def has_hooks_path(repo: Repository) -> bool:
    return _as_configured(repo).maybe("config", "--get", "core.hooksPath") is not None


def shell_turns_hooks_off(repo: Repository) -> bool:
    """Whether the environment sets an empty `core.hooksPath`, as Gemini's does, and no option overrides it."""
    return bool(with_hooks_on(repo)) and repo.settings.get("core.hookspath") == ""


def with_hooks_on(repo: Repository) -> dict[str, str]:
    """Return the variables that turn the hooks on again, by renaming the key: git allows no gap in its numbers."""
    env = repo.git.env
    names = (name for name, key in env.items() if name.startswith("GIT_CONFIG_KEY") and key.lower() == "core.hookspath")
    return {name: "ledgergate.unused" for name in names if not env.get(name.replace("_KEY_", "_VALUE_"))}


def _as_configured(repo: Repository) -> Git:
    return Git(repo.root, repo.git.env | with_hooks_on(repo))


def configured_hook_commands(repo: Repository, stage: str) -> list[str]:
    """Return the commands that git's config runs at a stage. A git without `hook list` runs none."""
    if not any(key.startswith("hook.") for key in repo.settings):
        return []
    names = (repo.git.maybe("hook", "list", stage) or "").split("\n")
    return [command for name in names if (command := repo.settings.get(f"hook.{name}.command"))]


def matches_index(repo: Repository, path: str) -> bool:
    """Whether a file is tracked and has no unstaged edit."""
    return bool(repo.index.entry(path)) and repo.git.maybe("diff", "--quiet", "--", path) is not None
