"""Questions that every adapter asks of a planning document."""

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import islice, takewhile

from ledgergate.adapters import metadata, risks, vocabulary
from ledgergate.adapters.model import Project, Task
from ledgergate.ledger import fields, inline, markdown
from ledgergate.ledger.markdown import HEAD, HEADING, ITEM, QUOTE, ROW, TEXT, Block
from ledgergate.repo.errors import LedgergateError

GOAL, ACCEPTANCE, RISKS = vocabulary.GOAL, vocabulary.ACCEPTANCE, vocabulary.RISKS
_NEXT_LABEL = r"\n[ \t]*\*\*[^\W\da-z_][\w /-]{1,30}(?:[:：]\*\*|\*\*[ \t]*[:：(])"
_NUMBERING = (
    r"^\W*(?:\d+(?:\.\d+)*(?:[.)]?\s+|[.、．)）])|(?:[ivx]+|[a-h])[.)]\s+|[一二三四五六七八九十]+[、.．)）]\s*)?"
)
_NOTE = r"\s*[(（]([^()（）]*)[)）]\W*$"
_ODD_BOX = r"\[[~/>?!.-]?\] "
_DONE_WORD = "(?:done|completed?|shipped|已完成|完了)"
_DONE_HEADING = rf"^(?:\[[xX]\]|✅)|✅\W*$|(?:✅|[(\[（]|[—–] )\W{{0,3}}(?i:{_DONE_WORD})[)\]）*✅ ]*$"
_COLONS = (":", "：")
_MOST_ITEMS = 200
_REACH = 200  # blocks in which an opening paragraph is looked for


def heading_words(block: Block) -> str:
    """Lower case, without numbering, marks or a note in brackets."""
    words = fields.bare(block.text[:200].replace("’", "'")).lower()
    return re.sub(rf"{_NUMBERING}|{_NOTE}|\W+$", "", words)


def _names(block: Block) -> list[str]:
    """What a heading may be known by: its words, those before a subtitle, and English in brackets after others."""
    name = heading_words(block)
    names = [name, re.split(r"[:：]| [—–-] ", name)[0].strip()]
    if not name.isascii():
        names += re.findall(_NOTE, block.text[:200].lower())
        names += re.findall(r"^[^a-z]+ ([a-z][a-z ']+)$", name) + re.findall(r"^([^a-z]+) [a-z][a-z ']+$", name)
    return list(dict.fromkeys(filter(None, names)))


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
            return cls(markdown.blocks(text, with_heads=True))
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

    def task_under(self, position: int, name: str) -> Task:
        """The task that a heading opens. It is done if the heading is marked so, or if all its steps are ticked."""
        text = self.blocks[position].text[:300]
        all_ticked, started = self.under(position).step_progress()
        is_marked = bool(re.search(_DONE_HEADING, text)) and (all_ticked or not started or text.startswith("["))
        done = is_marked or (all_ticked and not text.startswith("[ ]"))
        return Task(name, task_title(re.sub(r"^\[[ xX]\]\s*", "", text)), done, started)

    def under(self, position: int) -> "Document":
        return Document(markdown.section(self.blocks, position))

    @cached_property
    def _headings(self) -> list[tuple[int, list[str]]]:
        """The position and the names of each, the higher heading first. A title is known only by all its words."""
        found = sorted((block.level, n) for n, block in enumerate(self.blocks) if block.kind == HEADING)
        return [(n, _names(self.blocks[n])[: 1 if level == 1 else None]) for level, n in found]

    def _positions(self, pattern: str) -> list[int]:
        if not self._headings:
            return []
        matches = re.compile(pattern).fullmatch
        return [position for position, names in self._headings if any(map(matches, names))]

    def sections(self, *patterns: str) -> Iterator["Document"]:
        """Those whose heading matches, in the order of the patterns, and then the higher heading first."""
        for pattern in patterns:
            yield from map(self.under, self._positions(pattern))

    @cached_property
    def title_position(self) -> int | None:
        first = next((n for n, block in enumerate(self.blocks) if block.kind == HEADING), None)
        return first if first is not None and self.blocks[first].level == 1 else None

    def without(self, *patterns: str) -> "Document":
        """Less the sections whose heading matches. The title is no section."""
        positions = {position for pattern in patterns for position in self._positions(pattern)} - {self.title_position}
        return self.without_sections_at(positions.__contains__) if positions else self

    def without_sections_at(self, is_dropped: Callable[[int], bool]) -> "Document":
        kept, level = [], 0
        for position, block in enumerate(self.blocks):
            if block.kind == HEADING and not (level and block.level > level):
                level = block.level if is_dropped(position) else 0
            if not level:
                kept.append(block)
        return Document(kept)

    @cached_property
    def overall(self) -> "Document":
        """What is said of the whole plan: not of one task or phase, and not of what it leaves out."""
        return self.without(vocabulary.PART, vocabulary.NOT_PLANNED)

    def planned(self) -> "Document":
        """Less what is out of scope or put off, under a heading or a label. A box such as `[~]` is open."""
        kept: list[Block] = []
        label: Block | None = None
        for block in self.without(vocabulary.NOT_PLANNED).blocks:
            if label and block.kind != HEADING and block.level > label.level:
                continue
            is_label = block.kind in (TEXT, ITEM) and len(block.text) < 80 and block.text.endswith((*_COLONS, "**"))
            label = block if is_label and re.fullmatch(vocabulary.NOT_PLANNED, heading_words(block)) else None
            is_odd = block.kind == ITEM and re.match(_ODD_BOX, block.text)
            kept.append(block._replace(text=f"[ ]{block.text.partition(']')[2]}") if is_odd else block)
        return Document(kept)

    def _header_size(self) -> int:
        """How many blocks stand above the first section."""
        headings = (n for n, block in enumerate(self.blocks) if block.kind == HEADING and n != self.title_position)
        return next(headings, len(self.blocks))

    def lead(self) -> str:
        """The first paragraph that is no metadata. One that only introduces a list takes the list along."""
        rest = self.without(vocabulary.ASIDE, vocabulary.NOT_PLANNED)
        blocks = rest.blocks[:_REACH]
        header = rest._header_size() if rest.title else 0
        body = metadata.without(blocks[:header], is_header=True) + metadata.without(blocks[header:])
        for kinds in ((TEXT, ITEM), (QUOTE,), (ROW,)):
            for position, block in enumerate(body):
                if block.kind in kinds:
                    return _opening(body[position:])
        return ""

    def goal(self, *own_patterns: str) -> str:
        """Under one of a workflow's own headings; else under a usual label or heading; else the opening paragraph."""
        whole = self.overall.without(vocabulary.ASIDE)
        return (
            self.stated_goal(*own_patterns)
            or whole._header.lead()
            or whole.labelled(vocabulary.AIM)
            or whole.without(ACCEPTANCE, RISKS, vocabulary.NO_GOAL).lead()
        )

    def stated_goal(self, *own_patterns: str) -> str:
        """Like `goal`, but empty where no heading or label announces one."""
        whole = self.overall.without(vocabulary.ASIDE)
        for pattern in own_patterns:
            if found := whole._upper(pattern).paragraph(pattern):
                return found
        for pattern in vocabulary.GOALS:
            if found := whole._header.labelled(pattern) or whole._upper(pattern).paragraph(pattern):
                return found
        return ""

    @cached_property
    def _header(self) -> "Document":
        return Document(self.blocks[: min(self._header_size(), _REACH)])

    def _upper(self, pattern: str) -> "Document":
        """The top sections of that name, and the introductions. `Purpose` under one component is not the plan's."""
        kept = {*self._positions(pattern), *self._introductions, self.title_position}
        return self.without_sections_at(lambda n: self.blocks[n].level <= self._top_level and n not in kept)

    @cached_property
    def _introductions(self) -> list[int]:
        return [*self._positions(GOAL), *self._positions(vocabulary.INTRODUCTION)]

    @cached_property
    def _top_level(self) -> int:
        levels = (b.level for n, b in enumerate(self.blocks) if b.kind == HEADING and n != self.title_position)
        return min(levels, default=0)

    def _shared(self, pattern: str) -> list[int]:
        """The sections of that name, less subsections that recur: each of those is about one part of the work."""
        found = [position for position in self._positions(pattern) if position != self.title_position]
        names = Counter(heading_words(self.blocks[n]) for n in found if self.blocks[n].level > self._top_level)
        return [
            n for n in found if self.blocks[n].level == self._top_level or names[heading_words(self.blocks[n])] == 1
        ]

    def _shared_list(self, label: str) -> list[str]:
        """The list after a label that is in the header, or that does not recur."""
        is_single = len(list(islice(self._labels(label), 2))) == 1
        return (self if is_single else self._header).listed_after(label)

    def acceptance(self, *own_patterns: str) -> list[str]:
        """Under a workflow's own headings, or a usual heading or label. A task's criteria are not the plan's."""
        whole = self.overall
        sections = (whole.under(n) for pattern in (*own_patterns, ACCEPTANCE) for n in whole._shared(pattern))
        return next(filter(None, map(Document.entries, sections)), None) or whole._shared_list(ACCEPTANCE)

    def risks(self) -> list[str]:
        """Without the dependencies, assumptions and mitigations that stand beside them."""
        whole = self.overall
        for position in whole._shared(RISKS):
            blocks = whole.under(position).blocks[: _MOST_ITEMS * 5]
            found = risks.in_section(heading_words(whole.blocks[position]), blocks)
            if found := [entry for entry in map(words, found[:_MOST_ITEMS]) if entry]:
                return found
        return [entry for entry in whole._shared_list(vocabulary.RISK_LABEL) if risks.is_risk(entry)]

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
        after = r"[*_]{0,2} ?(?:[(（][^()（）\n]{0,80}[)）])?[*_]{0,2} ?[:：][*_]{0,2}|\.?\*\*(?! ?[a-z])|$"
        opening = re.compile(rf"(?m)^[^\w\n*]{{0,3}}[*_]{{0,2}}([^\W_][^:：*(（\n]{{0,60}}?)(?:{after})")
        for position, block in enumerate(self.blocks):
            if block.kind in (TEXT, ITEM, QUOTE):
                for found in opening.finditer(block.text):
                    if re.fullmatch(label, found[1].strip().lower(), re.IGNORECASE):
                        yield position, block.text[found.end() :].lstrip(" —–-")
                        break

    def labelled(self, label: str) -> str:
        """What follows `**Label:**`, on its line or in the blocks below it."""
        for position, source in self._labels(label):
            rest = _until_metadata(source)
            value = words(rest)
            if value and not value.endswith(_COLONS):
                return value
            following = self.blocks[position + 1 : position + _REACH]
            if value:
                return _opening([self.blocks[position]._replace(text=rest), *following])
            return _opening(following) if following and following[0].kind != HEADING else ""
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
                found = re.match(rf"(?:\[P\] )?[*_`\[]*({id_pattern})\b", block.body)
                name = found[1] if found else str(len(tasks) + 1)
                tasks.append(Task(name, task_title(block.body), block.box))
        return tasks


def _until_metadata(source: str) -> str:
    """A label's value ends where a line such as `Status: draft` follows it."""
    first, _, rest = source.partition("\n")
    lines = rest.split("\n")[:100]
    return "\n".join([first, *takewhile(lambda line: not metadata.is_known_field(line), lines)])


def _opening(blocks: list[Block]) -> str:
    """The first block, or the list that it is the start of. With a colon at its end, also what it introduces."""
    first, *rest = [block for block in blocks[:_REACH] if block.kind != HEAD] or blocks
    is_label = bool(re.fullmatch(r"\*\*[^*]{1,30}[^*.。!]\*\*", first.text))
    introduces = first.text.rstrip("*_ ").endswith(_COLONS) or is_label
    if first.kind != ITEM and not introduces:
        return inline.plain(_row(first.text) if first.kind == ROW else first.text)
    intro, listed = (first.body, []) if introduces else ("", [first.body])
    for block in rest[:11]:
        if block.kind not in (ITEM, ROW):
            if not listed and block.kind != HEADING:
                listed.append(block.text)
            break
        listed.append(_row(block.text) if block.kind == ROW else block.body)
    return inline.plain(f"{intro} {'; '.join(listed)}")


def task_title(source: str) -> str:
    """Cheap, as a plan may have thousands of tasks: marks are dropped, not parsed."""
    return inline.one_line(source.partition("\n")[0][:300].replace("**", ""))


def _row(text: str) -> str:
    cells = [cell for cell in text.split("\t") if cell]
    if len(cells) > 1 and re.fullmatch(r"\W*[A-Za-z]{0,4}-?\d+\W*", cells[0]):
        cells = cells[1:]
    return " — ".join(cells)
