"""A commit as plain data: its message, and what it did to each file."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from .cache import fingerprint
from .message import Message
from .snapshot import Change, Entry

UNCOMMITTED = ""  # the id of a commit that is not made yet

# One state of one file: its path, and its mode and blob or None where there is no such file.
Version = tuple[str, Entry | None]
Pair = tuple[Entry | None, Entry | None]  # a file before and after
_HALF = 16  # hex digits of a commit's mark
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
    def mark(self) -> str:
        """What a ledger lists it by. The first half outlasts a rebase, and the second a new message."""
        by_subject = [self.message.subject, *(change.path for change in self.changes)]
        by_content = [f"{path} {new and new.oid}" for path, _, new in self.changes]
        return "".join(fingerprint("\0".join(parts)).hex()[:_HALF] for parts in (by_subject, by_content))

    @property
    def keys(self) -> set[str]:
        """What it may share with its listed mark. Older pins list a commit by its author and time."""
        return {*keys_of(self.mark), fingerprint(f"{self.author_email.lower()}\0{self.time}").hex()[:_HALF]}


def keys_of(mark: str) -> set[str]:
    """Return the halves of a mark. A commit that has either is the one that was listed."""
    return {mark[:_HALF], mark[-_HALF:]}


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
