"""What a repository has as a whole: its files, the tips of its refs, and its authors."""

from .git import split_z
from .repository import Repository

_RECENT_COMMITS = 5000


def tracked(repo: Repository, *pathspecs: str) -> list[str]:
    return split_z(repo.git.run("ls-files", "-z", "--deduplicate", "--", *pathspecs))


def local_tips(repo: Repository) -> list[str]:
    """Return the commits of HEAD, and of each local branch and tag."""
    return repo.git.text("rev-list", "--no-walk", *filter(None, [repo.head]), "--branches", "--tags", "--").split()


def authors(repo: Repository) -> set[str]:
    """Return the names on the recent commits of every branch, with no mailmap applied."""
    tips = [*filter(None, [repo.head]), "--branches", "--remotes"]
    names = repo.git.text("rev-list", f"-{_RECENT_COMMITS}", "--no-commit-header", "--format=%an", *tips, "--")
    return set(names.splitlines())
