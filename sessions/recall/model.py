"""What the index of lessons is given, and what it returns."""

from collections.abc import Collection, Sequence
from typing import NamedTuple


class Lesson(NamedTuple):
    id: str  # its session's, with a suffix for a later lesson; or the path of a workflow's document
    path: str
    text: str


def session_of(lesson: str) -> str:
    """Return the session that a lesson's id names. A document's id names none that exists."""
    return lesson.partition(":")[0]


class Written(NamedTuple):
    """A lesson, with what it is found by."""

    lesson: Lesson
    title: str = ""
    rest: str = ""  # the other words of its file
    names: Collection[str] = ()  # of files
    age: str = ""  # a newer one sorts later


class Facts(NamedTuple):
    """What one ledger, document or commit tells."""

    lessons: Sequence[Written] = ()
    sessions: Sequence[str] = ()  # whose `changed` and `documents` these are
    changed: Collection[str] = ()
    documents: Collection[str] = ()  # the workflow's own lessons, by their paths
    retired: Collection[str] = ()  # ids, in lower case
    renames: Collection[tuple[str, str]] = ()  # the old path and the new
