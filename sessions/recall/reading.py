"""What a ledger, a workflow's document or a commit has for the index. What can't be read there teaches nothing."""

import posixpath
import re
import textwrap
from collections.abc import Callable, Collection, Iterator
from typing import TypeVar
from urllib.parse import unquote

from ...adapters import solutions
from ...ledger import decisions, inline, layout, lessons, markdown, reader, secrets
from ...ledger.reader import LedgerLocation
from ...repo import cache
from ...repo.commits import Commit
from ...repo.errors import LedgergateError
from ..paths import Paths
from . import words
from .model import Facts, Lesson, Written

_T = TypeVar("_T")
_DATE = r"\d{4}-\d\d-\d\d"
_LINK_TO_DOCUMENT = r"(?<!\\)\[(?:`[^`]*`|[^\[\]`])*\]\((\.\./[^()\s]+\.md)\)"
_MOST_CHARACTERS = 50_000  # of a file, that are searched
_PIECE = 900


def of_ledger(location: LedgerLocation) -> Facts:
    pins, written = reader.read_pins(location), _parsed(lessons.parse, reader.lossy_text(location, layout.LESSONS))
    first = written.lesson if written else ""
    targets = (f"{location.prefix}/{unquote(target)}" for target in re.findall(_LINK_TO_DOCUMENT, first))
    # Few ledgers have these, and to parse thousands for them takes long.
    has_later = re.search(rf"(?i){lessons.LATER}|{lessons.REUSABLE}", reader.lossy_text(location, layout.SESSION))
    decided = reader.lossy_text(location, layout.DECISIONS)
    retiring = _parsed(decisions.parse, decided) if "retires" in decided.lower() else None
    later = reader.read_session(location).later_lessons if has_later else ()
    changed = pins.paths.union(pins.tried)
    found = _of_session(location, written, later, pins.start.time if pins.start else 0)
    return Facts(
        [one._replace(names=_meant(one.names, changed)) for one in found],
        [location.id],
        changed,
        set(map(posixpath.normpath, targets)),
        [one.retires for one in retiring or () if one.retires],
    )


def _meant(names: Collection[str], changed: Collection[str]) -> set[str]:
    """Return the names, each as its whole path if the session changed a file of that name."""
    own = ([path for path in changed if f"/{path}".endswith(f"/{name}")] or [name] for name in names)
    return {path for paths in own for path in paths}


def _of_session(
    location: LedgerLocation, written: lessons.Lessons | None, later: tuple[str, ...], began: float
) -> Iterator[Written]:
    title, age = re.sub(f"^{_DATE}", "", location.id), f"{location.id[:10]} {began:015.3f}"
    if written and lessons.teaches(re.sub(_LINK_TO_DOCUMENT, "", written.lesson)):
        text = _as_told(re.sub(rf"(?: {_LINK_TO_DOCUMENT})+$", "", written.lesson))
        lesson = Lesson(location.id, f"{location.shown}/{layout.LESSONS}", text)
        rest = " ".join(section for section in written.sections.values() if section != written.lesson)
        yield Written(lesson, title, secrets.mask(rest[:_MOST_CHARACTERS]), words.names(text), age)
    for number, text in enumerate(dict.fromkeys(map(_as_told, later)), 1):
        name = f"{location.id}:{cache.fingerprint(text).hex()[:6]}"  # A merge may change the order, and not the words.
        lesson = Lesson(name, f"{location.shown}/{layout.SESSION}", text)
        yield Written(lesson, title, "", words.names(text), f"{age} {number:04}")


def of_document(path: str, content: str) -> Facts:
    title, advice = _parsed(lambda text: solutions.read(text, path), content) or ("", "")
    if not advice:
        return Facts()
    whole = secrets.mask(content[:_MOST_CHARACTERS])
    front = markdown.split_front_matter(whole)[0] or ""
    values = re.sub(r"(?m)^[\w-]+:", "", front)
    date = re.search(_DATE, f"{front} {path}")
    lesson = Lesson(path, path, secrets.mask(f"{title.rstrip('.:')}: {advice}"))
    return Facts([Written(lesson, f"{title} {values}", whole, words.names(whole), date[0] if date else "")])


def of_commit(commit: Commit, paths: Paths) -> Facts:
    """Return a commit's renames, and its files if it has a session. A ledger that is written by hand lists none."""
    renames = [(edit.before[0][0], edit.path) for edit in commit.edits if edit.before[0][0] != edit.path]
    ledgers = paths.touched(change for change in commit.changes if change.path.endswith(f"/{layout.LESSONS}"))
    if not (sessions := commit.message.sessions or (ledgers if len(ledgers) == 1 else ())):
        return Facts(renames=renames)
    own = [change for change in commit.changes if not paths.is_record(change.path)]
    documents = [change.path for change in own if paths.is_planning(change.path) and not change.old]
    changed = [change.path for change in own if not paths.is_planning(change.path)]
    return Facts((), sessions, changed, documents, (), renames)


def _as_told(lesson: str) -> str:
    """Return a lesson's plain words. The parser takes only so much at a time."""
    pieces = textwrap.wrap(secrets.mask(lesson[:_MOST_CHARACTERS]), _PIECE, break_on_hyphens=False)
    return secrets.mask(" ".join(map(inline.plain, pieces)))


def _parsed(parse: Callable[[str], _T], text: str) -> _T | None:
    try:
        return parse(text) if text else None
    except LedgergateError:
        return None
