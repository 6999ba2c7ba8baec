"""A roadmap's phases, whether it gives them as headings, as list items or as a table's rows."""

import re
from collections.abc import Iterator
from itertools import takewhile, zip_longest
from typing import NamedTuple

from ...ledger import inline, markdown
from ...ledger.markdown import HEAD, HEADING, ITEM, ROW, TEXT, Block
from ...repo.errors import LedgergateError
from ..document import Document
from ..model import Project
from ..outline import with_plain_box
from ..vocabulary import ACCEPTANCE, AIM, FIELD, MEASURES, PLANS, SUMMARY
from . import ids
from .ids import PHASE_WORD

_MARKS = r"[^\w\[]{0,12}"  # emphasis and emoji
_NUMBERED = rf"(?i){_MARKS}(?:{ids.BRACKET} ?(?:(?:{PHASE_WORD}) )?|\[?(?:{PHASE_WORD})[ -]?|第 ?){ids.ID}"
_NAMED = rf"{_MARKS}Phase ([A-Z][A-Z0-9_-]{{0,60}})(?::| [—–-] )"
_BARE = rf"{_MARKS}(?:{ids.BRACKET} ?)?{ids.ID}(?![/%])"
_BEFORE_THE_PHASE = rf"(?i)^(?:\[[ x]\]|[vm]?\d[\d.]{{0,9}})\W{{1,4}}(?=(?:{PHASE_WORD}) \d)"  # `v1.1 / Phase 2`
_PHASE_LIST = rf"(?:{PHASE_WORD})[sn]?(?: details| overview)?"
_OWN_NUMBER = rf"\W{{0,12}}(?:[xX]\]\W{{1,4}})?({ids.NUMBER})(?!\w|[-.]\d)"  # in the source, which has a list's numbers
_BEFORE_A_NAME = r"(?:阶段|階段)?\** ?(?:[:：—–(（.·|-]|$)"
_ABOUT_A_PHASE = r"(?i)\W*(?:details?|notes?|plans?|progress|summary|requirements|dependencies|status)\W*$"
# `**Phase 1: Name** - what it is for`, perhaps with a note in brackets before the dash, or without the bold
_DESCRIPTION = (
    r"(.{1,200}?\*\*(?!: .{1,120} [—–-] )|[^:]{1,40}: [^*]{1,120}?(?= [(—–-]))(?: \([^()]{0,60}\))?\s?[-—–:]+\s(.+)"
)
_STATUS = "completed?|done|finished|shipped|in progress|not started|pending|planned|blocked|deferred|已?完成"
_PROGRESS_NOTE = rf"(?i)\W*(?:\d|{_STATUS}|tbd|(?:\w+ ){{1,2}}20\d\d-)"
_ONLY_A_STATUS = rf"[\W\d]*(?:$|(?:{_STATUS})(?:\W*$| ?[(（—–]| - |\W+20\d\d))"
_ONLY_A_FILE = r"(?:see )?\S+\.md(?:\W*$| [|·] )"
_UNFILLED = rf"(?i)\[[^\]]*\]\W*$|\W*(?:tbd|to be (?:planned|defined))\b|{_ONLY_A_STATUS}|{_ONLY_A_FILE}"
_OWN_LABEL = r"\*\*[^*\n]{1,60}(?:[:：]\*\*|\*\* ?[:：(])"
_BOLD_LINE = r" {0,2}\*\*[^*\n]{1,30}\*\*$"
_PLAIN_LABEL = r"\**(\w[\w ]{0,40}?)(?:\*\*| ?[:：(（])"
_PLANS_LABEL = rf"(?i)\s*\**(?:{PLANS})\**[:：]"
_LISTED_PLAN = (
    rf"(?i)\W*(?:[\w.-]{{0,80}}PLAN\.md|(?:plan )?{ids.NUMBER}(?:-\d\d)+\W{{0,3}}(?::|[—–-] |$)|TBD\b|plans:)"
)
_TICKED_PLAN = rf"\W*({ids.NUMBER}(?:-\d{{1,9}}[a-z]?)+)"
_FOLD = r"(?i)</?details[^<>]{0,40}>"
_FOLD_TITLE = r"(?i)<summary[^<>]{0,40}>(.{0,300}?)</summary>"
_MILESTONE = r"(?i)\b[vm]\d|milestone|里程碑"
_SHIPPED = r"(?i)✅|\b(?:shipped|completed?|archived)\b"
_UNDER_WAY = r"(?i)🚧|⏳|🔄|\b(?:in progress|current|active)\b"
_A_COUNT = r"[\d/ -]+\w*"  # all that many an overview says of the criteria
_PHASE_COLUMN = rf"#|no\.?|(?:{PHASE_WORD})s?(?: (?:#|no\.?|number|id))?"
_GOAL = rf"(?:phase )?{AIM}"
_NEARLY_A_GOAL = rf"{SUMMARY}|outcome|delivers|focus|scope"
_NEARLY_CRITERIA = rf"uat(?: criteria)?|must[ -]haves|observable \w+|{MEASURES}"


class Mention(NamedTuple):
    """One place where a roadmap speaks of a phase."""

    phase: str
    kind: str  # HEADING, ITEM, TEXT or ROW
    name: str  # inline Markdown
    section: Document
    is_shipped: bool  # it is folded away, or below the heading of a finished milestone
    is_ticked: bool = False

    @property
    def goal(self) -> str:
        return _filled(self.section.labelled(_GOAL) or self.section.paragraph(_GOAL))

    @property
    def description(self) -> str:
        """The text that stands for a goal where the phase names none."""
        if named := _filled(self.section.labelled(_NEARLY_A_GOAL) or self.section.paragraph(_NEARLY_A_GOAL)):
            return named
        found = re.match(_DESCRIPTION, self.name) if self.kind != HEADING else None
        if found and not re.match(_PROGRESS_NOTE, found[2]):
            return _filled(inline.plain(found[2]))
        opening = takewhile(lambda block: block.kind in (TEXT, markdown.QUOTE), self.section.blocks)
        # What follows a list of phases is not about the last one.
        own = (block for block in opening if self.kind != ITEM or block.level)
        return _filled(Document([block for block in own if not _opens_a_field(block.text)]).lead())

    @property
    def title(self) -> str:
        found = re.match(_DESCRIPTION, self.name) if self.kind != HEADING else None
        return inline.plain(found[1] if found else self.name)

    @property
    def acceptance(self) -> list[str]:
        criteria = filter(_filled, self._listed(ACCEPTANCE) or self._listed(_NEARLY_CRITERIA))
        return list(takewhile(lambda item: not re.match(_LISTED_PLAN, item), criteria))

    def _listed(self, name: str) -> list[str]:
        """Return the list after a label, or under a heading up to the phase's next field."""
        blocks = next(self.section.sections(name), Document([])).blocks
        own = takewhile(lambda block: block.kind != TEXT or not _is_known_field(block.text), blocks)
        return self.section.listed_after(name) or Document(list(own)).entries()

    @property
    def risks(self) -> list[str]:
        return self.section.risks()

    @property
    def ticked_plans(self) -> set[str]:
        found = (re.match(_TICKED_PLAN, block.body) for block in self.section.blocks if block.box)
        return {ids.normal(plan[1]) for plan in found if plan}


def _filled(text: str) -> str:
    """Return the text, or an empty one if it is only a template's hint, a status or a file's name."""
    return "" if re.match(_UNFILLED, text[:200]) else text


def mentions(project: Project, path: str) -> list[Mention]:
    text, folded = _unfolded(project.text(path))
    try:
        blocks = list(_labels_apart([*map(with_plain_box, markdown.blocks(text, with_heads=True))], text.split("\n")))
    except LedgergateError as error:
        raise error.at(path) from None
    phases = [_phase_of(block) for block in blocks]
    phases = phases if any(phases) else _only_numbered(blocks, text.split("\n"))
    phases = phases if any(phases) else list(map(_with_a_goal, blocks, [*blocks[1:], *blocks[:1]]))
    found: list[Mention] = []
    head: list[str] = []
    shipped_level = 0
    for position, (block, phase) in enumerate(zip(blocks, phases, strict=True)):
        if block.kind == HEADING and not phase and (not shipped_level or block.level <= shipped_level):
            shipped_level = block.level if block.level > 1 and _is_shipped_milestone(block.text) else 0
        is_shipped = bool(shipped_level) or block.line in folded
        if block.kind == HEAD:
            head = [cell.strip("*_ ").lower() for cell in block.text.split("\t")]
        elif block.kind == ROW:
            found += _row(head, block, is_shipped)
        elif phase:
            section = Document(list(_section(blocks, phases, position)))
            found.append(
                Mention(phase, block.kind, block.body.partition("\n")[0], section, is_shipped, bool(block.box))
            )
    return found


def _is_shipped_milestone(heading: str) -> bool:
    return bool(re.search(_MILESTONE, heading) and re.search(_SHIPPED, heading) and not re.search(_UNDER_WAY, heading))


def _unfolded(text: str) -> tuple[str, set[int]]:
    """Return the text without `<details>` tags, and the numbers of the lines that are folded away as shipped."""
    lines, folded = text.split("\n"), set()
    is_folded: list[bool] = []
    for index, line in enumerate(lines):
        if "<" in line:
            for tag in re.findall(_FOLD, line):
                is_folded = is_folded[:-1] if tag.startswith("</") else [*is_folded[-20:], "open" not in tag]
            summary = re.search(_FOLD_TITLE, line)
            if summary and is_folded and re.search(_UNDER_WAY, summary[1]):
                is_folded[-1] = False
            if summary or re.match(_FOLD, line.lstrip()):
                lines[index] = ""
            if summary and re.match(_NUMBERED, title := re.sub(r"</?\w+>", "", summary[1])):
                lines[index] = f"### {title}"
        if any(is_folded):
            folded.add(index + 1)
    return "\n".join(lines), folded


def _labels_apart(blocks: list[Block], source: list[str]) -> Iterator[Block]:
    """Split blocks at each label. To Markdown, a label straight under a list is more of its last item."""
    for block, following in zip_longest(blocks, blocks[1:]):
        # A list that is indented under such a label is, to Markdown, inside the item above it.
        level = block.level if following and following.kind == ITEM and following.level > block.level else 0
        lines = block.text.split("\n")
        written = source[block.line - 1 : block.line - 1 + len(lines)]
        starts = [n for n, line in enumerate(written) if n and _opens_a_field(line)]
        for start, end in zip([0, *starts], [*starts, len(lines)], strict=True):
            text = "\n".join(lines[start:end])
            yield Block(TEXT, text, block.line + start, level) if start else block._replace(text=text)


def _opens_a_field(line: str) -> bool:
    return _is_known_field(line) or any(re.match(label, line) for label in (_OWN_LABEL, _PLANS_LABEL, _BOLD_LINE))


def _is_known_field(line: str) -> bool:
    plain = re.match(_PLAIN_LABEL, line)
    return bool(plain and re.fullmatch(FIELD, plain[1].lower()))


def _phase_of(block: Block) -> str | None:
    if block.kind not in (HEADING, ITEM, TEXT) or (block.kind == TEXT and not block.text.startswith("**")):
        return None
    line = block.body[:300].partition("\n")[0]
    line = re.sub(_BEFORE_THE_PHASE, "", line) if block.kind == HEADING else line
    if found := re.match(_NUMBERED, line):
        rest = line[found.end() :]
        is_named = re.match(_BEFORE_A_NAME, rest) or block.kind == HEADING or block.box is not None
        return ids.normal(found["number"]) if is_named and not re.match(_ABOUT_A_PHASE, rest) else None
    named = re.match(_NAMED, line)
    return ids.normal(named[1]) if named else None


def _only_numbered(blocks: list[Block], source: list[str]) -> list[str | None]:
    """Return each block's phase where the headings, or else the bold items, under `Phases` have only a number."""
    listed = [block for section in Document(blocks).sections(_PHASE_LIST) for block in section.blocks]
    named = [b for b in listed if b.kind == HEADING and re.match(_OWN_NUMBER, source[b.line - 1])]
    named = named or [b for b in listed if b.kind == ITEM and b.level == 1 and b.body.startswith("**")]
    numbers = {block: re.match(_OWN_NUMBER, source[block.line - 1]) for block in named}
    return [ids.normal(found[1]) if (found := numbers.get(block)) else None for block in blocks]


def _with_a_goal(block: Block, following: Block) -> str | None:
    """Return the number of a heading that opens with a goal, such as `Sprint 2`, unless it is a milestone's."""
    if block.kind != HEADING or block.level == 1 or re.search(_MILESTONE, block.text):
        return None
    found = re.search(ids.NUMBER, block.text[:200])
    return ids.normal(found[0]) if found and Document([following]).labelled(_GOAL) else None


def _section(blocks: list[Block], phases: list[str | None], start: int) -> Iterator[Block]:
    """Yield the blocks that describe a phase, up to the next phase or heading."""
    own = blocks[start]
    if own.kind != HEADING and "\n" in own.text:
        yield Block(TEXT, own.text.partition("\n")[2], own.line + 1, own.level)
    for position in range(start + 1, len(blocks)):
        block, phase = blocks[position], phases[position]
        if own.kind == HEADING:
            if block.kind == HEADING and (block.level <= own.level or phase):
                return
        elif phase or block.kind == HEADING or (block.kind == own.kind == ITEM and _is_sibling(blocks, position, own)):
            return
        # A table may hold the phase's fields.
        field = block.text.replace("\t", ": ", 1) if block.kind == ROW else ""
        yield Block(TEXT, field, block.line, 0) if _is_known_field(field) else block


def _is_sibling(blocks: list[Block], position: int, item: Block) -> bool:
    """Whether an item is the next of the same list, with no label or paragraph between."""
    before = (blocks[n] for n in range(position - 1, -1, -1) if blocks[n].level <= item.level)
    return blocks[position].level <= item.level and next(before) is item


def _row(head: list[str], row: Block, is_shipped: bool) -> Iterator[Mention]:
    cells = dict(zip(head, row.text.split("\t"), strict=False))
    # Tables of risks and of requirements also have a column of phases, but neither first nor beside a goal.
    columns = head if _cells(cells, _GOAL) else head[:1]
    column = next((name for name in columns if re.fullmatch(_PHASE_COLUMN, name)), "")
    if not column or not re.search(PHASE_WORD, " ".join(head)):
        return
    first = cells.pop(column, "")
    found = re.match(_NUMBERED, first) or re.match(_BARE, first)
    if not found:
        return
    phase = ids.normal(found["number"])
    names = iter(_cells(cells, rf"(?:phase )?(?:name|title)|{PHASE_WORD}"))
    name = first[found.end() :].strip("*.:—–- ") or next(names, "")
    facts = [Block(TEXT, f"Goal: {text}", row.line, 0) for text in _cells(cells, _GOAL, _NEARLY_A_GOAL)]
    criteria = (text for text in _cells(cells, ACCEPTANCE) if not re.fullmatch(_A_COUNT, text))
    facts += [Block(TEXT, f"Success criteria: {text}", row.line, 0) for text in criteria]
    yield Mention(phase, ROW, f"Phase {phase}: {name}".rstrip(": "), Document(facts), is_shipped)


def _cells(cells: dict[str, str], *columns: str) -> list[str]:
    return [text for wanted in columns for column, text in cells.items() if text and re.fullmatch(wanted, column)]
