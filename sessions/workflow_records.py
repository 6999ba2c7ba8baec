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
from .branch_files import BranchFiles
from .workspace import Workspace

_FEWEST_NEW_WORDS = 8  # in an older document; fewer are a correction, and no new lesson


class Taken(NamedTuple):
    evidence: tuple[str, ...] = ()  # entries for the evidence index
    lessons: tuple[str, ...] = ()  # links, in Markdown


def of(workspace: Workspace, ledger: Ledger, plan: NativePlan | None) -> Taken:
    """Return the passed records and the lessons that this branch wrote, and that the ledger lacks."""
    branch = BranchFiles(workspace, ledger)
    passed = [record.path for record in (plan.records if plan else ()) if record.outcome == "passed"]
    # A path is no link here, since git may ignore the file, or the workflow move it to an archive.
    entries = (f"the workflow's own record passed: {inline.as_code(path)}" for path in passed if path in branch.changed)
    new = tuple(entry for entry in entries if not any(known.text.endswith(entry) for known in ledger.session.evidence))
    return Taken(new, () if ledger.has_lessons else lesson_links(workspace, ledger, branch))


def lesson_links(workspace: Workspace, ledger: Ledger, branch: BranchFiles | None = None) -> tuple[str, ...]:
    """Return a link to each lessons document that the branch wrote or added to, unless another session links it."""
    branch, links = branch or BranchFiles(workspace, ledger), []
    for path in solutions.among(branch.project, branch.changed):
        with contextlib.suppress(LedgergateError):
            old, new = branch.at_base.peek(path), branch.project.text(path)
            title, lesson = solutions.read(new, path)
            target = plans.link_from(workspace, ledger, path)
            new_words = Counter(re.findall(r"\w+", new)) - Counter(re.findall(r"\w+", old))
            is_written = not old or new_words.total() >= _FEWEST_NEW_WORDS
            others = (other.files.text(other.path(layout.LESSONS)) or "" for other in branch.other_ledgers())
            if lesson and is_written and not any(f"({inline.url(target)})" in text for text in others):
                links.append(inline.link(title, target))
    return tuple(links)
