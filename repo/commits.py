"""A commit as plain data: its message, and what it did to each file."""

from collections.abc import Container, Iterable, Sequence
from typing import NamedTuple

from .cache import fingerprint
from .message import Message
from .snapshot import Change, Entry

UNCOMMITTED = ""  # the id of a commit that is not made yet

# One state of one file: its path, and its mode and blob or None where there is no such file.
Version = tuple[str, Entry | None]
Pair = tuple[Entry | None, Entry | None]  # a file before and after
DELTA_RANGE = 1 << 64  # see `digests.py`


class Edit(NamedTuple):
    path: str
    new: Entry | None
    before: tuple[Version, ...]  # in each parent; under its old path if it was renamed
    is_automatic: bool = False  # git's own merge of the parents made it

    @property
    def old(self) -> Entry | None:
        """What the first parent has at this path."""
        path, entry = self.before[0]
        return entry if path == self.path else None


class Commit(NamedTuple):
    oid: str
    parents: tuple[str, ...]
    message: Message
    edits: Sequence[Edit]  # for a merge, only the files that differ from every parent
    changes: Sequence[Change]  # what its author changed: the edits, less what git merged by itself
    author_name: str = ""
    author_email: str = ""
    time: int = 0

    @property
    def marks(self) -> tuple[str, str]:
        """The two hashes that a ledger knows it by. The first outlasts a rebase, and the second a new message."""
        by_subject = [self.message.subject, *(change.path for change in self.changes)]
        by_content = [f"{path} {new and new.oid}" for path, _, new in self.changes]
        return fingerprint("\0".join(by_subject)).hex()[:16], fingerprint("\0".join(by_content)).hex()[:16]

    def mark_among(self, stored: Container[str]) -> str | None:
        """Return the stored mark that is this commit's. Older pins list a commit by its author and time."""
        older = fingerprint(f"{self.author_email.lower()}\0{self.time}").hex()[:16]
        return next((mark for mark in (*self.marks, older) if mark in stored), None)


def made_by_author(edits: Iterable[Edit]) -> list[Change]:
    return [Change(edit.path, edit.old, edit.new) for edit in edits if not edit.is_automatic]


def ancestry(commits: Sequence[Commit], tips: Iterable[str]) -> set[str]:
    """Return the ids of the tips and of their ancestors, as far as `commits` tell. Those come parents first."""
    found = set(tips)
    for commit in reversed(commits):
        if commit.oid in found:
            found.update(commit.parents)
    return found


def parents_outside(commits: Sequence[Commit]) -> list[str]:
    """Return the commits that a range stands on."""
    own = {commit.oid for commit in commits}
    return list(dict.fromkeys(parent for commit in commits for parent in commit.parents if parent not in own))
