"""What a repository has as a whole: its files, and who wrote its history."""

from .git import split_z
from .repository import Repository

_RECENT_COMMITS = 5000


def tracked(repo: Repository, *pathspecs: str) -> list[str]:
    return split_z(repo.git.run("ls-files", "-z", "--deduplicate", "--", *pathspecs))


def local_tips(repo: Repository) -> list[str]:
    """The commits of HEAD, and of each local branch and tag."""
    return repo.git.text("rev-list", "--no-walk", *filter(None, [repo.head]), "--branches", "--tags", "--").split()


def authors(repo: Repository) -> list[str]:
    """The names on the recent commits of every branch, as they are stored: no mailmap is applied."""
    tips = [*filter(None, [repo.head]), "--branches", "--remotes"]
    listed = repo.git.text("rev-list", f"-{_RECENT_COMMITS}", "--no-commit-header", "--format=%an", *tips, "--")
    return sorted(set(listed.split("\n")) - {""})
