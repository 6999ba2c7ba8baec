"""The evidence index of `session.md`, and which of its entries show that the work was accepted."""

import re
from typing import NamedTuple

from . import fields, values
from .markdown import HEAD, HEADING, ITEM, QUOTE, TEXT, Block

STAMP = r"\d{4}-\d\d-\d\d \d\d:\d\d UTC — "
RUN_OUTPUT = r"verify-[\w-]+-\d+\.txt"  # stored ledgers have these
_LONGEST_ENTRY = 2000
# The ledger's format says that this is no evidence.
_CLEAN_TREE = r"(?:(?:the|is|was|shows|git|status|working|(?:work)?tree|directory|clean|nothing to commit)\b\W*)+"


class EvidenceEntry(NamedTuple):
    text: str
    line: int

    @property
    def is_run(self) -> bool:
        """Whether `verify` wrote it. Such an entry counts through its pin, not through its words."""
        return bool(re.match(STAMP + r"verify [\w-]+: ", self.text))

    @property
    def is_failed_run(self) -> bool:
        return self.is_run and " passed, exit 0" not in self.text

    @property
    def links(self) -> list[str]:
        """The paths of the local files that it points to."""
        linked = re.findall(r"(?<!\\)\]\(<?([^)>#]*?)(?:#[^)]*)?>?(?: \"[^)]*)?\)", self.text)
        unlinked = re.sub(r"\[[^\]]*\]\([^)]*\)", "", self.text)
        named = re.findall(r"(?<![\w/.(-])(?:\./)?(evidence/[^\s`)\]]*\w)", unlinked)
        return [link for link in linked + named if link and not re.match(r"[a-z][a-z+]+:", link)]

    @property
    def shows_acceptance(self) -> bool:
        from . import placeholders

        entry = re.sub(rf"^(?:{STAMP}|\d{{4}}-\d\d-\d\d\S*\W+)", "", self.text).strip()
        is_unfilled = re.fullmatch(r"\[[ ]\].*|[\w *]+:[^\w✅✓✔]*|[\w ]+[:=]\s*(?:<|&lt;)[^>]*>", entry)
        if self.is_run or is_unfilled:
            return False
        # A link is read as its words, with no brackets that would make it a gap in a template.
        entry = re.sub(r"(?<!\\)\[([^\[\]]*)\]\([^()]*\)", r"\1 link", entry).replace("\\", "")
        words = fields.bare(entry).lower().strip("().!:… ")
        is_empty = placeholders.is_placeholder(entry) or placeholders.says_nothing(words)
        return not (is_empty or re.fullmatch(_CLEAN_TREE, words) or values.taking_back(entry))


def is_heading(block: Block) -> bool:
    title = fields.bare(block.text).lower()
    if block.kind == HEADING and block.level > 1:
        return bool(re.search(r"\bevidence\b", title))
    is_title = block.kind == HEADING or (block.kind == TEXT and not block.level)
    return is_title and bool(re.fullmatch(r"(?:acceptance )?evidence(?: index)?:?", title))


def section(blocks: list[Block]) -> list[Block]:
    """Return the evidence headings, and the blocks under them."""
    found, level = [], 0
    for block in blocks:
        if block.kind == HEADING and block.level <= level:
            level = 0
        if not level and is_heading(block):
            level = block.level if block.kind == HEADING else 6
        if level:
            found.append(block)
    return found


def entries(blocks: list[Block], field_lines: set[int]) -> list[tuple[str, int]]:
    """Return each entry's text and line. A nested block continues the entry above it, and a field is no entry."""
    found: list[tuple[str, int]] = []
    for block in section(blocks):
        is_field = any(number in field_lines for number, _ in block.lines)
        if is_field or block.kind in (HEADING, HEAD, QUOTE) or is_heading(block):
            continue
        words, line = " ".join(block.text.replace("\t", " | ").split()), block.line
        if found and block.level > (1 if block.kind == ITEM else 0):
            above, line = found.pop()
            words = f"{above} {words}"
        found.append((words[:_LONGEST_ENTRY], line))
    return found
