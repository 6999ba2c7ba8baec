"""`Label: value` lines, as people and agents write them."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from ledgergate.ledger.markdown import ITEM, TEXT, Block
from ledgergate.repo import text as texts

_LABELLED = r"[*_`]{0,3}(?P<label>[A-Za-z][\w /-]{0,40}?)[*_`]{0,3}[ \t]*[:：](?:[*_]{1,3}(?=\s|$))?[ \t]*"
_NOTE = r"(?:[.!]?\s*[✅✓✔]?|\s*\((?P<inside>.*)|(?:\s*[—–]|\s+--?\s|[,;:.]\s|\s+#\s)\s*(?P<after>.*))"
# A note that takes the value back, or makes it wait for something.
_HEDGE = (
    r"(?:but |only |still )?(?:(?:pending|block|blocked|not yet|not ready|not really|do not|don['’]t|if|unless|once"
    r"|when|until|maybe|tbd|todo|or|provided|assuming|awaiting)(?![\w-])|(?:no|not|never)\W*$|[?|/])"
)
_MARKS = frozenset("`\"“”*_'‘’")


class Field(NamedTuple):
    label: str  # lower case, single spaces
    value: str
    line: int


def label_key(label: str) -> str:
    return " ".join(re.split(r"[\s_-]+", label.strip().lower()))


def in_block(block: Block) -> Iterator[Field]:
    if block.kind in (ITEM, TEXT):
        for number, line in enumerate(block.text.split("\n"), block.line):
            if found := re.match(_LABELLED, line.strip()):
                yield Field(label_key(found["label"]), line.strip()[found.end() :], number)


def bare(value: str) -> str:
    """A value without the backticks, emphasis or quotes around its words."""
    if _MARKS.isdisjoint(value):  # As it is in most values, and the pattern is slow to compile.
        return value.strip()
    return re.sub(r"[`\"“”]|(?<!\w)[*_'‘]+|[*_'’]+(?!\w)", "", value).strip()


def choice(value: str, options: Collection[str]) -> str | None:
    """The option that a value names, perhaps with a note after it. None for anything less than certain."""
    words = bare(value).lower()
    if words in options:
        return words
    for option in options:
        if words.startswith(option) and (note := re.fullmatch(_NOTE, words[len(option) :])):
            remark = (note["inside"] or note["after"] or "").strip()
            others = [other for other in options if other != option]
            if not re.match(_HEDGE, remark) and remark.strip(" .)") not in others:
                return option
    return None


def replace_line(text: str, number: int, pattern: str, value: str) -> str:
    """Put `value` in place of group `value` of `pattern` on one line. The rest of the file keeps its bytes."""
    lines = texts.split_lines(text)
    line = lines[number - 1]
    if found := re.search(pattern, line):
        start, end = found.span("value")
        lines[number - 1] = line[:start] + (" " if line[start - 1] == ":" else "") + value + line[end:]
    return "".join(lines)


def replace_value(text: str, field: Field, value: str) -> str:
    if re.fullmatch(r"`[^`]+`", field.value) and "`" not in value:
        value = f"`{value}`"
    elif re.fullmatch(r"\*\*[^*]+\*\*", field.value) or re.fullmatch(r"[^*]+\*\*", field.value):
        value = f"**{value}**" if field.value.startswith("*") else f"{value}**"
    return replace_line(text, field.line, _LABELLED + r"(?P<value>[^\r\n]*?)\s*(?:<!--[^\r\n]*)?[\r\n]*$", value)
