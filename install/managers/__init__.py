"""The second way to hook in: a line in the tracked config of a manager that owns git's hooks folder."""

from types import ModuleType

from ...repo.repository import Repository
from . import husky, lefthook, simple_git_hooks


def found(repo: Repository) -> list[tuple[ModuleType, str]]:
    """Each with the path of its config, set up or not. A module has `NAME`, `install`, `remove` and `calls_us`."""
    return [] if repo.bare else [(one, path) for one in (husky, lefthook, simple_git_hooks) if (path := one.find(repo))]
