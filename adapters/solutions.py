"""The lessons that a workflow keeps in documents of its own."""

import contextlib
import re
from collections.abc import Collection

from ..ledger import inline, markdown
from ..repo.errors import LedgergateError
from ..repo.snapshot import join
from . import places, registry
from .model import Project

_ADVICE = ("solution|guidance|(?:key )?lessons?(?: learned)?", ".*lessons?|prevention", "patterns|surprises|decisions")


def paths(project: Project, root: str = "") -> list[str]:
    """Return the lessons documents of every spine, at the root or in one subproject."""
    found = []
    for adapter in registry.usable():
        with contextlib.suppress(LedgergateError):
            found += [join(root, path) for path in adapter.lessons(project.within(root))]
    return found


def among(project: Project, changed: Collection[str]) -> list[str]:
    """Return those of the files that are lessons documents, in any subproject."""
    documents = {path for path in changed if registry.is_planning(project, path)}
    found = (path for root in places.folders_above(sorted(documents)) for path in paths(project, root))
    return sorted(documents.intersection(found))


def read(content: str, path: str) -> tuple[str, str]:
    """Return a document's title and its lesson, with no secret masked. The lesson is empty in an unfilled template."""
    from ..ledger import placeholders
    from .document import Document

    document = Document.parse(content, path)
    declared = markdown.front_matter(content).get("title")
    title = inline.one_line(declared) if isinstance(declared, str) else document.title or places.stem(path)
    lesson = document.paragraph(*_ADVICE) or document.lead()
    is_unfilled = placeholders.is_placeholder(lesson) or re.fullmatch(r"\{[^{}]*\}", lesson)
    return title, "" if is_unfilled else lesson
