"""Questions that every adapter asks of a planning document: its goal, its criteria and its risks."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import islice, takewhile

from ..ledger import inline, markdown
from ..ledger.markdown import HEAD, HEADING, ITEM, QUOTE, ROW, TEXT, Block
from ..repo.errors import LedgergateError
from . import metadata, risks, vocabulary
from .model import Project
from .outline import COLONS, Outline, heading_words
from .vocabulary import ACCEPTANCE, RISKS

_NEXT_LABEL = r"\n[ \t]*\*\*[^\W\da-z_][\w /-]{1,30}(?:[:：]\*\*|\*\*[ \t]*[:：(])"
_LABEL_END = r"[*_]{0,2} ?(?:[(（][^()（）\n]{0,80}[)）])?[*_]{0,2} ?[:：\t][*_]{0,2}|\.?\*\*(?! ?[a-z])|$"
_LABEL = rf"(?m)^[^\w\n*]{{0,3}}[*_]{{0,2}}([^\W_][^:：*(（\t\n]{{0,60}}?)(?:{_LABEL_END})"
_BOLD_LINE = r"\*\*[^*]{1,30}[^*.。!]\*\*"
_BARE_LABEL = r"[*_]{1,2}[^*_\n]{1,30}[*_]{1,2}[:：]?|\w[\w ]{0,20}[:：]"
_MOST_ITEMS = 200
_SENTENCE = 5  # words
_REACH = 200  # blocks in which an opening paragraph is looked for


def words(source: str) -> str:
    """Return plain words, up to the next line that opens with a bold label."""
    return inline.plain(re.split(_NEXT_LABEL, source, maxsplit=1)[0])


class Document(Outline):
    @classmethod
    def parse(cls, text: str, path: str) -> "Document":
        try:
            return cls(markdown.blocks(text, with_heads=True))
        except LedgergateError as error:
            raise error.at(path) from None

    @classmethod
    def open(cls, project: Project, path: str) -> "Document":
        return cls.parse(project.text(path), path)

    @cached_property
    def overall(self) -> "Document":
        """The parts that are about the whole plan: not about one task or phase, and not out of scope."""
        whole = self.planned()
        parts = set(whole.positions(vocabulary.PART)) - {whole.title_position}
        # A plan for one phase may have all its text under that phase's heading.
        if len(whole.top_positions) == 1:
            parts -= set(whole.top_positions) & set(whole.positions(f"(?:{vocabulary.PHASE_WORD}).*"))
        # The plan's own criteria and risks may be grouped by phase.
        grouping = (*whole.positions(ACCEPTANCE), *whole.positions(RISKS)) if parts else ()
        for position in grouping:
            if whole.blocks[position].level == whole.top_level:
                parts.difference_update(range(position, position + 1 + len(whole.under(position).blocks)))
        return whole.without_sections_at(parts)

    @cached_property
    def _header(self) -> "Document":
        return Document(self.blocks[: min(self.header_size, _REACH)])

    @property
    def status(self) -> str:
        """The status that the header, or a section of that name, gives."""
        sections = (self.under(n) for n in self.positions("status") if self.blocks[n].level == self.top_level)
        return self._header.labelled("status") or " ".join(next(sections, Document([])).entries())

    def lead(self) -> str:
        """Return the first paragraph that is no metadata, with the list that it introduces."""
        rest = self.without(vocabulary.ASIDE, vocabulary.NOT_PLANNED)
        blocks = rest.blocks[:_REACH]
        header = rest.header_size if rest.title else 0
        body = metadata.without(blocks[:header], is_header=True) + metadata.without(blocks[header:])
        for kinds in ((TEXT, ITEM), (QUOTE,), (ROW,)):
            for position, block in enumerate(body):
                if block.kind in kinds:
                    return _opening(body[position:])
        return ""

    def paragraph(self, *patterns: str) -> str:
        return next(filter(None, (section.lead() for section in self.sections(*patterns))), "")

    def goal(self, *own_patterns: str) -> str:
        """Return the stated goal, or else the opening paragraph."""
        whole = self._without_asides
        return (
            self.stated_goal(*own_patterns)
            or whole._header.lead()
            or whole.labelled(vocabulary.AIM)
            or whole.without(ACCEPTANCE, RISKS, vocabulary.NO_GOAL).lead()
        )

    def stated_goal(self, *own_patterns: str) -> str:
        """Return the goal under one of a workflow's own headings, or else under a usual label or heading."""
        whole = self._without_asides
        for pattern in own_patterns:
            if found := whole._top_sections(pattern).paragraph(pattern):
                return found
        for pattern in vocabulary.GOALS:
            upper, in_header = whole._top_sections(pattern), whole._header.labelled(pattern)
            if pattern == vocabulary.BACKGROUND and metadata.is_origin(in_header):
                in_header = ""
            if found := in_header or upper.paragraph(pattern):
                return found
            if pattern == vocabulary.AIM and (found := upper.labelled(pattern)):
                return found
        return ""

    @cached_property
    def _without_asides(self) -> "Document":
        return self.overall.without(vocabulary.ASIDE)

    def _top_sections(self, pattern: str) -> "Document":
        """Return the top sections of that name, and the introductions. A component's `Purpose` is no goal."""
        kept = {*self.positions(pattern), *self._introductions, self.title_position}
        return self.without_sections_at(set(self.top_positions) - kept)

    @cached_property
    def _introductions(self) -> list[int]:
        """The positions of the sections that introduce the plan. A lone top heading, being a subtitle, counts."""
        named = (n for pattern in (*vocabulary.GOALS, vocabulary.INTRODUCTION) for n in self.positions(pattern))
        return self.top_positions if len(self.top_positions) == 1 else list(named)

    def acceptance(self, *own_patterns: str) -> list[str]:
        """Return the plan's criteria, under a workflow's own headings or a usual heading or label."""
        whole = self.overall
        sections = (whole.under(n) for pattern in (*own_patterns, ACCEPTANCE) for n in whole._shared(pattern))
        return next(filter(None, map(Document.entries, sections)), None) or whole._shared_list(ACCEPTANCE)

    def measures(self) -> list[str]:
        """Return what stands in for criteria in a plan that has none, such as success metrics."""
        return self.acceptance(vocabulary.MEASURES)

    def risks(self) -> list[str]:
        """Return the plan's risks, without the dependencies, assumptions and mitigations beside them."""
        whole = self.overall
        for position in whole._shared(RISKS):
            blocks = whole.under(position).blocks[: _MOST_ITEMS * 5]
            found = risks.in_section(heading_words(whole.blocks[position]), blocks)
            if found := [entry for entry in map(words, found[:_MOST_ITEMS]) if entry]:
                return found
        return risks.among(whole._shared_list(vocabulary.RISK_LABEL))

    def _shared(self, pattern: str) -> list[int]:
        """Return the positions of the sections of that name. A subsection that recurs is about one part only."""
        found = [position for position in self.positions(pattern) if position != self.title_position]
        lower = {n: heading_words(self.blocks[n]) for n in found if self.blocks[n].level > self.top_level}
        counts = Counter(lower.values())
        return [position for position in found if position not in lower or counts[lower[position]] == 1]

    def _shared_list(self, label: str) -> list[str]:
        """Return the list after a label that is in the header, or that does not recur."""
        is_single = len(list(islice(self._labels(label), 2))) == 1
        return (self if is_single else self._header).listed_after(label)

    def entries(self) -> list[str]:
        """Return what a section lists: its top items, a table's rows, its paragraphs or its subheadings."""
        found = [block.body for block in self.blocks if block.kind == ITEM and block.level == 1]
        rows = [_row(block.text) for block in self.blocks if block.kind == ROW]
        first = next((block.kind for block in self.blocks if block.kind in (ITEM, ROW)), None)
        found = self._sentence_headings() or (rows if first == ROW else found)
        found = found or [block.text for block in self.blocks if block.kind == TEXT]
        found = found or [block.text for block in self.blocks if block.kind == HEADING]
        return [entry for entry in map(words, found[:_MOST_ITEMS]) if entry]

    def _sentence_headings(self) -> list[str]:
        """Return the subheadings if each is a sentence, with its evidence below it. A short one only names a group."""
        headings = [self.blocks[n] for n in self.top_positions]
        is_listed_above = any(block.kind in (ITEM, ROW) for block in self.blocks[: self.header_size])
        if len(headings) < 2 or is_listed_above or self.boxes[0] or self.positions(vocabulary.PART):
            return []
        are_sentences = all(metadata.word_count(heading_words(block)) >= _SENTENCE for block in headings)
        return [block.text for block in headings] if are_sentences else []

    def items(self, *patterns: str) -> list[str]:
        return next(filter(None, (section.entries() for section in self.sections(*patterns))), [])

    def _labels(self, label: str) -> Iterator[tuple[int, str]]:
        """Yield the position of each block that has this label, and the text after the label."""
        header = self.header_size if self.title_position == 0 else 0
        for position, block in enumerate(self.blocks):
            if block.kind in (TEXT, ITEM, QUOTE) or (block.kind == ROW and position < header):
                for found in re.finditer(_LABEL, block.text):
                    name = found[1].strip()
                    if re.fullmatch(label, name.lower()) or re.fullmatch(label, name):
                        yield position, block.text[found.end() :].lstrip(" —–-\t")
                        break

    def labelled(self, label: str) -> str:
        """Return what follows `**Label:**`, on its line or in the blocks below it."""
        for position, source in self._labels(label):
            rest = _until_metadata(source)
            value = words(rest)
            if value and not value.endswith(COLONS):
                return value
            following = self.blocks[position + 1 : position + _REACH]
            if value:
                return _opening([Block(TEXT, rest, 0, 0), *following])
            return _opening(following) if following and following[0].kind != HEADING else ""
        return ""

    def listed_after(self, label: str) -> list[str]:
        """Return the list or table that follows `**Label**`, or else the label's own text."""
        for position, rest in self._labels(label):
            own, *others = re.split(_NEXT_LABEL, rest, maxsplit=1)
            level, following = self.blocks[position].level, self.blocks[position + 1 : position + _MOST_ITEMS]
            if not words(own) and following and _is_remark(following[0], level):
                own = following.pop(0).text
            found = _leading_list(following, level + 1) or ([] if words(own) else _grouped_lists(following, level + 1))
            # A list that is indented under its label is, to Markdown, more of the label's paragraph.
            inside = re.split(r"\n[ \t]*(?:\d+[.)]|[-*•✅✓]) ", own)[:_MOST_ITEMS]
            return [item for item in (found if found and not others else map(words, inside[1:] or inside)) if item]
        return []


def _is_remark(block: Block, level: int) -> bool:
    """Whether the paragraph below a label belongs to that label, and is not the next field."""
    pair = metadata.field(block.text)
    is_field = re.match(_NEXT_LABEL, f"\n{block.text}") or (pair and metadata.word_count(pair[0]) <= 2)
    return block.level == level and (block.kind == QUOTE or (block.kind == TEXT and not (is_field or _is_group(block))))


def _is_group(block: Block) -> bool:
    """Whether a line, such as `**Backend:**`, names a group of items and no other part of a plan."""
    is_label = block.kind == TEXT and re.fullmatch(_BARE_LABEL, block.text)
    return bool(is_label) and not re.fullmatch(vocabulary.FIELD, heading_words(block))


def _grouped_lists(blocks: list[Block], level: int) -> list[str]:
    grouped = takewhile(lambda block: _is_group(block) or (block.kind != HEADING and block.level >= level), blocks)
    return [words(block.body) for block in grouped if block.kind == ITEM and block.level == level]


def _leading_list(blocks: list[Block], level: int) -> list[str]:
    """Return the items or rows that the blocks open with. Checkboxes after plain items are another list."""
    if blocks and blocks[0].kind == HEAD:
        return [words(_row(row.text)) for row in takewhile(lambda block: block.kind == ROW, blocks[1:])]
    inside = takewhile(lambda block: block.kind != HEADING and block.level >= level, blocks)
    items = [block for block in inside if block.kind == ITEM and block.level == level]
    return [words(item.body) for item in takewhile(lambda item: item.box is None or items[0].box is not None, items)]


def _until_metadata(source: str) -> str:
    """Return a label's value up to the next line such as `Status: draft`."""
    first, *lines = source.split("\n", 100)[:100]
    return "\n".join([first, *takewhile(lambda line: not metadata.is_known_field(line), lines)])


def _opening(blocks: list[Block]) -> str:
    """Return the first block, or the list that it starts. One that ends in a colon takes along what follows."""
    first, *rest = [block for block in blocks[:_REACH] if block.kind != HEAD] or blocks
    introduces = first.text.rstrip("*_ ").endswith(COLONS) or re.fullmatch(_BOLD_LINE, first.text)
    if first.kind != ITEM and not introduces:
        return inline.plain(_row(first.text) if first.kind == ROW else first.text)
    intro, listed = (first.body, []) if introduces else ("", [first.body])
    # Code is not among the blocks, so only the line tells whether a heading follows at once.
    is_adjacent = bool(rest) and rest[0].line - first.line - first.text.count("\n") <= 2
    if introduces and is_adjacent and rest[0].kind == HEADING and rest[0].level > 2:
        listed = [block.text for block in rest if block.kind == HEADING and block.level == rest[0].level][:11]
    for block in rest[:11]:
        is_listed = block.kind in (ITEM, ROW) or (block.kind == QUOTE and block.level > 0)
        if is_listed or (not listed and block.kind != HEADING):
            listed.append(_row(block.text) if block.kind == ROW else block.body)
        if not is_listed:
            break
    return inline.plain(f"{intro} {'; '.join(listed)}")


def _row(text: str) -> str:
    cells = [cell for cell in text.split("\t") if cell]
    if len(cells) > 1 and re.fullmatch(r"\W*[A-Za-z]{0,4}-?\d+\W*", cells[0]):
        cells = cells[1:]
    return " — ".join(cells)
