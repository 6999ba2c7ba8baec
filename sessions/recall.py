"""Past lessons: those of earlier sessions, and those that a workflow wrote down itself."""

import contextlib
import itertools
import os
import posixpath
import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeVar
from urllib.parse import unquote

from ..adapters import solutions
from ..adapters.model import Project
from ..adapters.places import stem
from ..ledger import inline, layout, lessons, markdown, ranking, reader, secrets
from ..ledger.reader import LedgerLocation
from ..repo.errors import LedgergateError
from . import archive
from .workspace import Workspace

_T = TypeVar("_T")
# Lessons that only link to the workflow's own document, which is searched itself.
_ONLY_LINKS = r"## Reusable lesson\s+(?:- \[.*\]\(\S+\)\s+)+##"


class Lesson(NamedTuple):
    source: str  # a session's id, or a solution's title
    path: str
    text: str


class _Candidate(NamedTuple):
    path: str
    name: str
    content: str
    is_solution: bool


class _Indexed(NamedTuple):
    terms: dict[str, int]  # how often it has each; empty if it is not to be found
    links: list[str]  # to the workflow's own documents, where it has nothing else


class Library:
    """All past lessons, by their sessions' ids or, after a slash, by the paths of the workflow's own."""

    def __init__(self, workspace: Workspace, leave_out: str | None):
        self._workspace = workspace
        names = {*workspace.paths.touched(workspace.repo.staged), *workspace.untracked_ids(), workspace.selected or ""}
        self._uncommitted = list(filter(None, map(workspace.locate, names)))
        rows = self.of_each_ledger("lessons", lambda location: tuple(_indexed(location)))
        indexed = {name: _Indexed._make(rows[name]) for name in sorted(rows, reverse=True) if name != leave_out}
        project = Project(workspace.files_with_main)
        linked = (path for one in indexed.values() for path in one.links)
        paths = dict.fromkeys([*solutions.paths(project), *filter(project.is_file, linked)])
        found = (_Candidate(path, stem(path), project.peek(path), True) for path in paths)
        self._solutions = {f"/{candidate.path}": candidate for candidate in found if candidate.content}
        self._terms = {name: one.terms for name, one in indexed.items() if one.terms}
        self._terms |= {key: ranking.terms(_searchable(candidate)) for key, candidate in self._solutions.items()}

    def of_each_ledger(self, kind: str, read: Callable[[LedgerLocation], _T]) -> dict[str, _T]:
        repo = self._workspace.repo
        found = archive.each(repo, repo.head, self._workspace.paths.folder, kind, read)
        return found | {one.id: read(one) for one in self._uncommitted}

    def ranked(self, query: str) -> list[str]:
        """Return the keys of those that match, the best first; with no query, of all, the newest first."""
        keys = list(self._terms)
        if not query.strip():
            return keys
        scores = ranking.scores(self._terms, ranking.terms(query))
        return sorted(filter(scores.__contains__, keys), key=scores.__getitem__, reverse=True)

    def search(self, query: str, most: int) -> list[Lesson]:
        return self.first(self.ranked(query), most)

    def first(self, keys: Iterable[str], most: int) -> list[Lesson]:
        """Return the lessons of the first keys that have any."""
        candidates = itertools.islice(filter(None, map(self._candidate, keys)), most)
        return [lesson for lesson in map(_read, candidates) if lesson.text]

    def _candidate(self, key: str) -> _Candidate | None:
        if key in self._solutions:
            return self._solutions[key]
        if not (location := self._workspace.locate(key)):
            return None
        content = reader.lossy_text(location, layout.LESSONS)
        return _Candidate(f"{location.shown}/{layout.LESSONS}", key, content, False)


def _indexed(location: LedgerLocation) -> _Indexed:
    content = reader.lossy_text(location, layout.LESSONS)
    if links := re.search(_ONLY_LINKS, content):
        targets = re.findall(r"\]\((\S+)\)", links[0])
        return _Indexed({}, [posixpath.normpath(f"{location.prefix}/{unquote(target)}") for target in targets])
    return _Indexed(ranking.terms(_searchable(_Candidate("", location.id, content, False))) if content else {}, [])


def _searchable(candidate: _Candidate) -> str:
    """Return the text to search. A name, a title and tags count more, and the usual headings not at all."""
    front, body = markdown.split_front_matter(candidate.content[:20_000])
    if candidate.is_solution:
        return f"{candidate.name} {front or ''} " * 3 + body
    return f"{candidate.name} " * 2 + "\n".join(line for line in body.split("\n") if not line.startswith("#"))


def _read(candidate: _Candidate) -> Lesson:
    source, lesson = candidate.name, ""
    with contextlib.suppress(LedgergateError):
        if candidate.is_solution:
            source, lesson = solutions.read(candidate.content, candidate.path)
            lesson = lesson or source
        else:
            lesson = inline.plain(lessons.parse(candidate.content).lesson)
    return Lesson(secrets.mask(source), candidate.path, secrets.mask(lesson))


def search(workspace: Workspace, query: str, most: int, leave_out: str | None = None) -> list[Lesson]:
    """Return the best matches; with no query, the newest."""
    return Library(workspace, leave_out).search(query, most)


def bearing_on(workspace: Workspace, paths: Sequence[str], goal: str, most: int, leave_out: str) -> list[Lesson]:
    """Return the lessons of sessions that changed one of these files, then the best matches for the goal."""
    library, wanted = Library(workspace, leave_out), set(paths)
    pinned = library.of_each_ledger("pinned", lambda one: list(set().union(*reader.read_pins(one).sets.values())))
    changed_one = {name for name, own in pinned.items() if not wanted.isdisjoint(own)}
    names = " ".join(os.path.splitext(os.path.basename(path))[0] for path in paths[:200])
    matching = library.ranked(f"{goal} {names}")
    chosen = [*filter(changed_one.__contains__, [*matching, *library.ranked("")]), *matching]
    return library.first(dict.fromkeys(chosen), most)
