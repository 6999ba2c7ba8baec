"""The second way to hook in: a line in the tracked config of a manager that owns git's hooks folder."""

from types import ModuleType

from ledgergate.install.managers import husky, lefthook, simple_git_hooks
from ledgergate.repo.repository import Repository


def found(repo: Repository) -> list[tuple[ModuleType, str]]:
    """Each with the path of its config, set up or not. A module has `NAME`, `install`, `remove` and `calls_us`."""
    return [] if repo.bare else [(one, path) for one in (husky, lefthook, simple_git_hooks) if (path := one.find(repo))]
