"""What an installation asks git about the hook files in a working tree."""

from collections.abc import Iterable

from ledgergate.repo import git
from ledgergate.repo.repository import Repository


def tracked(repo: Repository, names: Iterable[str]) -> list[str]:
    """The tracked files of these names, in any folder."""
    return git.split_z(repo.git.run("ls-files", "-z", "--", *(f":(glob)**/{name}" for name in names)))


def blob_id(repo: Repository, path: str) -> str:
    """Of the file's very bytes."""
    return repo.git.text("hash-object", "--no-filters", "--", path)
