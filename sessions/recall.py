"""Past lessons: those of earlier sessions, and those that a workflow wrote down itself."""

import contextlib
import itertools
import json
import os
import posixpath
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple
from urllib.parse import unquote

from ..adapters import solutions
from ..adapters.document import stem
from ..adapters.model import Project
from ..ledger import inline, layout, lessons, markdown, pins, ranking, secrets
from ..ledger.reader import LedgerLocation
from ..repo.errors import LedgergateError
from . import shelf
from .workspace import Workspace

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


class Library:
    """All past lessons. Those of the sessions are in an index that is kept between runs, by their sessions' ids."""

    def __init__(self, workspace: Workspace, leave_out: str | None):
        self._workspace = workspace
        self.index, links = shelf.index(workspace, layout.LESSONS, self._entry)
        self.index.remove({leave_out} if leave_out else set())
        linked = (path for name in sorted(links, reverse=True) if name != leave_out for path in links[name])
        project = Project(workspace.files_with_main)
        paths = dict.fromkeys([*solutions.paths(project), *filter(project.is_file, linked)])
        found = (_Candidate(path, stem(path), project.peek(path), True) for path in paths)
        # No id has a slash.
        self._solutions = {f"/{candidate.path}": candidate for candidate in found if candidate.content}
        self._sessions = sorted(self.index.names(), reverse=True)
        self.index.add((key, ranking.terms(_searchable(candidate))) for key, candidate in self._solutions.items())

    @staticmethod
    def _entry(location: LedgerLocation, content: str) -> shelf.Document:
        if not (links := re.search(_ONLY_LINKS, content)):
            return shelf.Document(ranking.terms(_searchable(_Candidate("", location.id, content, False))))
        targets = re.findall(r"\]\((\S+)\)", links[0])
        return shelf.Document(None, [posixpath.normpath(f"{location.prefix}/{unquote(target)}") for target in targets])

    def ranked(self, query: str) -> list[str]:
        """The keys of those that match, the best first; with no query, of all. Among equals the newest is first."""
        keys = [*self._sessions, *self._solutions]
        if not query.strip():
            return keys
        scores = self.index.scores(ranking.terms(query))
        return sorted(filter(scores.__contains__, keys), key=scores.__getitem__, reverse=True)

    def search(self, query: str, most: int) -> list[Lesson]:
        return self.first(self.ranked(query), most)

    def first(self, keys: Iterable[str], most: int) -> list[Lesson]:
        """Only these get parsed."""
        candidates = itertools.islice(filter(None, map(self._candidate, keys)), most)
        return [lesson for lesson in map(_read, candidates) if lesson.text]

    def _candidate(self, key: str) -> _Candidate | None:
        if key in self._solutions:
            return self._solutions[key]
        if not (location := self._workspace.locate(key)):
            return None
        content = Project(location.files).peek(location.path(layout.LESSONS))
        return _Candidate(f"{location.shown}/{layout.LESSONS}", key, content, False)


def _searchable(candidate: _Candidate) -> str:
    """A name, a title and tags say more than a body does. Headings that every file has say nothing."""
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
    """The best matches; with no query, the newest."""
    return Library(workspace, leave_out).search(query, most)


def bearing_on(workspace: Workspace, paths: Sequence[str], goal: str, most: int, leave_out: str) -> list[Lesson]:
    """Those of sessions that changed one of these files, then the best matches for the goal and their names."""

    def pinned_paths(location: LedgerLocation, content: str) -> shelf.Document:
        return shelf.Document(list(set(re.findall(r'"path": ("(?:[^"\\]|\\.)*")', content))))

    library = Library(workspace, leave_out)
    changed_one = shelf.index(workspace, pins.NAME, pinned_paths)[0].having(map(json.dumps, paths))
    names = " ".join(os.path.splitext(os.path.basename(path))[0] for path in paths[:200])
    matching = library.ranked(f"{goal} {names}")
    chosen = [*filter(changed_one.__contains__, [*matching, *library.ranked("")]), *matching]
    return library.first(dict.fromkeys(chosen), most)
