"""One entry of front matter at a time. Models write it, and a mistake in one entry must not hide another."""

import re
import textwrap
from typing import Any, NamedTuple

from ...ledger import markdown
from ...repo import yaml
from ...repo.errors import LedgergateError

_BELOW = r"(?:\n(?:[ \t#].*|- .*|(?=\n)))*"  # an entry's further lines
_LIST_ITEM = r"(?m)^[ \t]*- +(.+)"
_COMMENT = r"[ \t]#.*"
_UNFILLED = r"\s*[\[<{]|[\w ]+(?:\|[\w ]+)+$"  # as in a template: `{status}`, `a | b`
_AFTER_THE_WORD = r"[(\d,;:.|—–]| -+ "


class FrontValue(NamedTuple):
    source: str = ""  # what follows the key, with the lines below it
    line: int = 0  # 0 if there is no such entry

    @property
    def value(self) -> Any:
        try:
            return yaml.load(f"key:{self.source}")[0]["key"]
        except (LedgergateError, KeyError, TypeError):
            items = re.findall(_LIST_ITEM, self.source)
            return [_unquoted(item) for item in items] or _unquoted(re.sub(_COMMENT, "", self.source))

    @property
    def text(self) -> str:
        value = self.value if self.line else ""
        return value.strip() if isinstance(value, str) else ""

    @property
    def word(self) -> str:
        return status_word(self.text)

    @property
    def number(self) -> int | None:
        found = re.match(r"\d{1,9}", self.text)
        return int(found[0]) if found else None

    def child(self, key: str) -> "FrontValue":
        first, _, below = self.source.partition("\n")
        if first.lstrip().startswith("{") and isinstance(value := self.value, dict):
            return next(
                (FrontValue(f" {value[name]}", self.line) for name in value if name.lower() == key), FrontValue()
            )
        return entry_anywhere("\n" * self.line + textwrap.dedent(below), key)


def entry(text: str, key: str) -> FrontValue:
    """Return the value of a key in the front matter. `key` is a pattern, in any case."""
    return entry_anywhere(markdown.split_front_matter(text)[0] or "", key)


def entry_anywhere(source: str, key: str) -> FrontValue:
    """Return the value of a key, in the front matter or below it."""
    found = re.search(rf"(?mi)^[\"']?(?:{key})[\"']? *:(.*{_BELOW})", source)
    if not found:
        return FrontValue()
    return FrontValue(" " + found[1].lstrip(" \t"), source.count("\n", 0, found.start()) + 1)


def _unquoted(text: str) -> str:
    text = text.strip()
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'" else text


def status_word(text: str) -> str:
    """Return `gaps_found` for `✗ Gaps found (2)`. Empty for a template's value."""
    if re.match(_UNFILLED, text):
        return ""
    return "_".join(re.findall(r"[^\W_]+", re.split(_AFTER_THE_WORD, text[:200].lower())[0]))
