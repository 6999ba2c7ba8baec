"""Questions that every adapter asks of a planning document."""

import posixpath
import re
from collections.abc import Iterator

from ledgergate.adapters.model import Project, Task
from ledgergate.ledger import fields, inline, markdown
from ledgergate.ledger.markdown import HEADING, ITEM, QUOTE, ROW, TEXT, Block
from ledgergate.repo.errors import LedgergateError

RISKS = r"(?:(?:key|known|main|top|open|technical) )?risks?\b.*|.*(?:&|and|/) ?risks?|(?:highest-cost )?failure modes"
_NEXT_LABEL = r"\n\s*\*\*[A-Z][\w /-]{1,30}(?::\*\*|\*\*\s*[:(])"
_MOST_ITEMS = 200


def heading_words(block: Block) -> str:
    """Lower case, without numbering, marks or a note in brackets."""
    words = fields.bare(block.text[:200].replace("’", "'")).lower()
    return re.sub(r"^\W*(?:\d+(?:\.\d+)*[.)]?\s+)?|\s*\([^()]*\)\W*$|\W+$", "", words)


def words(source: str) -> str:
    """Up to the next line that opens with a bold label, which belongs to something else."""
    return inline.plain(re.split(_NEXT_LABEL, source, maxsplit=1)[0])


def stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]


class Document:
    def __init__(self, blocks: list[Block]):
        self.blocks = blocks

    @classmethod
    def parse(cls, text: str, path: str) -> "Document":
        try:
            return cls(markdown.blocks(text))
        except LedgergateError as error:
            raise error.at(path) from None

    @classmethod
    def open(cls, project: Project, path: str) -> "Document":
        return cls.parse(project.text(path), path)

    @property
    def title(self) -> str:
        return next((inline.plain(b.text) for b in self.blocks if b.kind == HEADING and b.level == 1), "")

    @property
    def boxes(self) -> tuple[int, int]:
        """How many checkboxes there are, and how many are ticked."""
        boxes = [block.box for block in self.blocks]
        return len(boxes) - boxes.count(None), boxes.count(True)

    def step_progress(self) -> tuple[bool, bool]:
        """Whether there are checkboxes and all are ticked, and whether any is."""
        total, ticked = self.boxes
        return 0 < total == ticked, ticked > 0

    def under(self, position: int) -> "Document":
        return Document(markdown.section(self.blocks, position))

    def sections(self, *patterns: str) -> Iterator["Document"]:
        """Those whose heading matches, in the order of the patterns, and then the higher heading first."""
        headings = [(b.level, n, heading_words(b)) for n, b in enumerate(self.blocks) if b.kind == HEADING]
        for pattern in patterns:
            for _, position, _ in sorted(row for row in headings if re.fullmatch(pattern, row[2])):
                yield self.under(position)

    def lead(self) -> str:
        """The first paragraph. One that only introduces a list takes the list along."""
        body = [block for block in self.blocks if block.kind != HEADING and block.text]
        if body and body[0].kind == QUOTE:
            body = [block for block in body if block.kind != QUOTE] or body
        if not body:
            return ""
        if body[0].kind == TEXT and not body[0].text.rstrip("*").endswith(":"):
            return inline.plain(body[0].text)
        intro = body[0].text if body[0].kind == TEXT else ""
        listed = [body[0].body] if not intro else []
        for block in body[1:12]:
            if block.kind != ITEM:
                listed = listed or [block.text]
                break
            listed.append(block.body)
        return inline.plain(f"{intro} {'; '.join(listed)}")

    def paragraph(self, *patterns: str) -> str:
        return next(filter(None, (section.lead() for section in self.sections(*patterns))), "")

    def entries(self) -> list[str]:
        """A list's top items; else a table's rows; else paragraphs or subheadings."""
        found = [block.body for block in self.blocks if block.kind == ITEM and block.level == 1]
        rows = [_row(block.text) for block in self.blocks if block.kind == ROW]
        first = next((block.kind for block in self.blocks if block.kind in (ITEM, ROW)), None)
        found = rows if first == ROW else found
        found = found or [block.text for block in self.blocks if block.kind == TEXT]
        found = found or [block.text for block in self.blocks if block.kind == HEADING]
        return [entry for entry in map(words, found[:_MOST_ITEMS]) if entry]

    def items(self, *patterns: str) -> list[str]:
        return next(filter(None, (section.entries() for section in self.sections(*patterns))), [])

    def _labels(self, label: str) -> Iterator[tuple[int, str]]:
        pattern = rf"(?im)^[*_]{{0,2}}(?:{label})(?:[*_]{{0,2}} ?(?:\([^()\n]*\))?[*_]{{0,2}} ?:[*_]{{0,2}}|\.?\*\*|$)"
        for position, block in enumerate(self.blocks):
            if block.kind in (TEXT, ITEM, QUOTE) and (found := re.search(pattern, block.text)):
                yield position, block.text[found.end() :].lstrip(" —–-")

    def labelled(self, label: str) -> str:
        """What follows `**Label:**`, on its line or in the blocks below it."""
        for position, rest in self._labels(label):
            value = words(rest)
            if value and not value.endswith(":"):
                return value
            return Document([Block(TEXT, f"{value or ':'}", 0, 0), *self.blocks[position + 1 :]]).lead().lstrip(": ")
        return ""

    def listed_after(self, label: str) -> list[str]:
        """The list that follows `**Label**`, or the label's own text."""
        for position, rest in self._labels(label):
            level, found = self.blocks[position].level + 1, []
            for block in self.blocks[position + 1 : position + _MOST_ITEMS]:
                if block.kind == HEADING or block.level < level:
                    break
                if block.kind == ITEM and block.level == level:
                    found.append(words(block.body))
            # A list that is indented under its label is, to Markdown, more of the label's paragraph.
            inside = re.split(r"\n\s*(?:\d+[.)]|[-*]) ", re.split(_NEXT_LABEL, rest)[0])
            return [item for item in found or map(words, inside[1:] or inside) if item]
        return []

    def checklist(self, id_pattern: str) -> list[Task]:
        """Each checkbox as a task, with the id that opens it."""
        tasks: list[Task] = []
        for block in self.blocks:
            if block.box is not None:
                found = re.match(rf"[*_`]*({id_pattern})\b", block.body)
                name = found[1] if found else str(len(tasks) + 1)
                tasks.append(Task(name, task_title(block.body), block.box))
        return tasks


def task_title(source: str) -> str:
    """Cheap, as a plan may have thousands of tasks: marks are dropped, not parsed."""
    return inline.one_line(source.partition("\n")[0][:300].replace("**", ""))


def _row(text: str) -> str:
    cells = [cell for cell in text.split("\t") if cell]
    if len(cells) > 1 and re.fullmatch(r"\W*[A-Za-z]{0,4}-?\d+\W*", cells[0]):
        cells = cells[1:]
    return " — ".join(cells)
