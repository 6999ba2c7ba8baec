"""Finding a folder's reports, and the verdict in each."""

import posixpath
import re
from typing import NamedTuple

from ...ledger.markdown import HEADING
from ..document import Document
from ..model import Project
from . import front_matter, ids, layout

_OF_SOMETHING_ELSE = r"(?i)(?:^|-)(?:PLANS?|UI|EVAL)-REVIEW(?:-FIX)?\.md$"
_STATUS_LINE = r"(?i)\W{0,9}(?:overall |verification |final )?(?:status|verdict)\W{0,3}:(.*)"
_CONCLUSION = r"(?:verification |executive |overall )?(?:summary|result|verdict|status|conclusion)"


class GsdReport(NamedTuple):
    path: str
    text: str

    @property
    def document(self) -> Document:
        return Document.parse(self.text, self.path)

    def entry(self, key: str) -> front_matter.FrontValue:
        return front_matter.entry(self.text, key)

    def status(self) -> tuple[str, int]:
        """Return the verdict and its line. Older reports have it only in the body, above each check's own."""
        if (entry := self.entry("status")).line:
            return entry.word, entry.line
        document = self.document
        for part in (document, *document.sections(_CONCLUSION)):
            for block in part.blocks:
                for offset, line in enumerate(block.text.split("\n")):
                    if found := re.match(_STATUS_LINE, line):
                        return front_matter.status_word(found[1].lstrip("* ")), block.line + offset
                if block.kind == HEADING and block.level > 1:
                    break
        return "", 1


def every(project: Project, folder: str, kind: str) -> list[GsdReport]:
    """Return the folder's `NN-KIND.md`, then others that end so, then a bare `KIND.md`, and none of another phase."""
    own = set(ids.in_name(posixpath.basename(folder)))
    ranked = []
    for path in project.children(folder):
        name = posixpath.basename(path)
        if not f"-{name}".endswith(f"-{kind}.md") or re.search(_OF_SOMETHING_ELSE, name):
            continue
        start = name.removesuffix(f"{kind}.md").rstrip("-")
        numbers = ids.in_name(start)
        if own and numbers and own.isdisjoint(numbers) and layout.is_in_phases(folder):
            continue
        is_exact = bool(numbers) and numbers[0] in own and ids.normal(start).endswith(numbers[0])
        ranked.append((not is_exact, not start, path))
    return [GsdReport(path, project.text(path)) for *_, path in sorted(ranked)]


def first(project: Project, folder: str, kind: str) -> GsdReport | None:
    return next(iter(every(project, folder, kind)), None)
