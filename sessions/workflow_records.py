"""What a workflow wrote down itself, taken into a session as it closes, so that nobody writes it twice."""

import contextlib
import re
from collections import Counter
from typing import NamedTuple

from ..adapters import solutions
from ..adapters.model import NativePlan
from ..ledger import inline, layout
from ..ledger.reader import Ledger
from ..repo.errors import LedgergateError
from . import plans
from .clues import Clues
from .workspace import Workspace

_FEWEST_NEW_WORDS = 8  # in an older document; fewer are a correction, and no new lesson


class Taken(NamedTuple):
    evidence: tuple[str, ...] = ()  # entries for the evidence index
    lessons: tuple[str, ...] = ()  # links, in Markdown


def of(workspace: Workspace, ledger: Ledger, plan: NativePlan | None) -> Taken:
    """Only what this branch wrote: an older record is of other work."""
    clues = Clues(workspace, ledger)
    passed = [record for record in (plan.records if plan else ()) if record.outcome == "passed"]
    # A path is no link here, since git may ignore the file, or the workflow move it to an archive.
    entries = (f"the workflow's own record passed: {inline.as_code(r.path)}" for r in passed if r.path in clues.changed)
    known = [entry.text for entry in ledger.session.evidence]
    new = tuple(entry for entry in entries if not any(text.endswith(entry) for text in known))
    return Taken(new, () if ledger.has_lessons else lesson_links(workspace, ledger, clues))


def lesson_links(workspace: Workspace, ledger: Ledger, clues: Clues | None = None) -> tuple[str, ...]:
    clues, links = clues or Clues(workspace, ledger), []
    for path in solutions.among(clues.project, clues.changed):
        with contextlib.suppress(LedgergateError):
            title, lesson = solutions.read(clues.project.text(path), path)
            target = plans.link_from(workspace, ledger, path)
            is_added_to = _new_words(clues.before.peek(path), clues.project.text(path)) >= _FEWEST_NEW_WORDS
            is_written = not clues.before.is_file(path) or is_added_to
            if lesson and is_written and not _is_anothers(workspace, clues, path, target):
                links.append(inline.link(title, target))
    return tuple(links)


def _new_words(old: str, new: str) -> int:
    return (Counter(re.findall(r"\w+", new)) - Counter(re.findall(r"\w+", old))).total()


def _is_anothers(workspace: Workspace, clues: Clues, path: str, target: str) -> bool:
    """Whether an earlier session of the branch links to it, and it has not been added to since."""
    names = {*map(workspace.paths.session_of, clues.changed), *workspace.untracked_ids()} - {clues.session}
    for location in filter(None, (workspace.locate(name) for name in names if name)):
        lessons = location.path(layout.LESSONS)
        if f"({inline.url(target)})" in (location.files.text(lessons) or ""):
            return path not in clues.recent or lessons in clues.recent
    return False
