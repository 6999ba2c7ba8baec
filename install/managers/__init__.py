"""Hooking in by a line in the tracked config of a manager that owns git's hooks folder."""

from types import ModuleType

from ...repo.repository import Repository
from . import husky, lefthook, simple_git_hooks


def found(repo: Repository) -> list[tuple[ModuleType, str]]:
    """Return each manager that the project has, with its config. Each has `NAME`, `install`, `remove`, `calls_us`."""
    return [] if repo.bare else [(one, path) for one in (husky, lefthook, simple_git_hooks) if (path := one.find(repo))]
