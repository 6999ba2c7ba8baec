"""Past lessons: those of earlier sessions, and those that a workflow wrote down itself."""

import contextlib
import json
import os
import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from urllib.parse import unquote

from ledgergate.adapters import solutions
from ledgergate.adapters.document import stem
from ledgergate.adapters.model import Project
from ledgergate.ledger import inline, layout, lessons, markdown, pins, ranking, secrets
from ledgergate.repo.errors import LedgergateError
from ledgergate.sessions.workspace import Workspace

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


def _candidates(workspace: Workspace, leave_out: str | None) -> Iterator[_Candidate]:
    linked: list[str] = []
    for location in reversed(workspace.locations()):
        if location.id != leave_out and (content := Project(location.files).peek(location.path(layout.LESSONS))):
            if links := re.search(_ONLY_LINKS, content):
                targets = re.findall(r"\]\((\S+)\)", links[0])
                linked += (posixpath.normpath(f"{location.prefix}/{unquote(target)}") for target in targets)
            else:
                yield _Candidate(f"{location.shown}/{layout.LESSONS}", location.id, content, False)
    project = Project(workspace.files_with_main)
    for path in dict.fromkeys([*solutions.paths(project), *filter(project.is_file, linked)]):
        if content := project.peek(path):
            yield _Candidate(path, stem(path), content, True)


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
    """The best matches; with no query, the newest. Only those that are shown get parsed."""
    found = _ranked(list(_candidates(workspace, leave_out)), query)
    return [lesson for lesson in map(_read, found[:most]) if lesson.text]


def bearing_on(workspace: Workspace, paths: Sequence[str], goal: str, most: int, leave_out: str) -> list[Lesson]:
    """Those of sessions that changed one of these files, then the best matches for the goal and their names."""
    found, quoted = list(_candidates(workspace, leave_out)), set(map(json.dumps, paths))

    def changed_one(candidate: _Candidate) -> bool:
        location = None if candidate.is_solution else workspace.locate(candidate.name)
        pinned = Project(location.files).peek(location.path(pins.NAME)) if location else ""
        return not quoted.isdisjoint(re.findall(r'"path": ("(?:[^"\\]|\\.)*")', pinned))

    names = " ".join(os.path.splitext(os.path.basename(path))[0] for path in paths[:200])
    matching = _ranked(found, f"{goal} {names}")
    chosen = dict.fromkeys([*filter(changed_one, dict.fromkeys([*matching, *found])), *matching])
    return [lesson for lesson in map(_read, list(chosen)[:most]) if lesson.text]


def _ranked(found: list[_Candidate], query: str) -> list[_Candidate]:
    if not query.strip():
        return found
    scored = zip(ranking.scores(query, [_searchable(candidate) for candidate in found]), found, strict=True)
    return [candidate for score, candidate in sorted(scored, key=lambda pair: -pair[0]) if score]
