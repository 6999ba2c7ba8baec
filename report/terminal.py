"""Text that is fit for a terminal."""

import os
import re
from collections.abc import Callable, Sequence
from typing import TextIO

from ..ledger import secrets

_COLOURS = {"bold": "1", "dim": "2", "red": "1;31", "green": "32", "yellow": "1;33", "cyan": "36"}
# Controls, marks that turn or hide text, bytes that are no UTF-8, and a CI log's `##[command]` and `::command::`.
ACTED_ON = re.compile(
    "[\x00-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff\ud800-\udfff\U000e0000-\U000e007f]"
    r"|##\w{0,12}\[|^[^\S\x00-\x1f\x85\u2028\u2029]*:(?=:)"
)

Paint = Callable[[str, str], str]


def plain(colour: str, text: str) -> str:
    return text


def painter(stream: TextIO) -> Paint:
    if not stream.isatty() or os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        return plain
    return lambda colour, text: f"\x1b[{_COLOURS[colour]}m{text}\x1b[0m"


def printable(text: str) -> str:
    """Return a name or a text with no secret, and with all that a terminal or a CI log would act on spelled out."""
    return ACTED_ON.sub(_spelled, secrets.mask(text))


def at_most(most: int, lines: Sequence[str]) -> list[str]:
    """Return the first lines, and one that counts the rest."""
    return [*lines[:most], f"and {len(lines) - most} more"] if len(lines) > most else list(lines)


def _spelled(found: re.Match[str]) -> str:
    lead, point = found[0][:-1], ord(found[0][-1])
    if point < 0x100 or 0xDC80 <= point <= 0xDCFF:
        return f"{lead}\\x{point & 0xFF:02x}"
    return f"\\u{point:04x}" if point <= 0xFFFF else f"\\U{point:08x}"


def inert_json(text: str) -> str:
    """Return the same JSON, with no command in it for a CI log."""
    return re.sub(r"(##\w*)\[", r"\1\\u005b", text)
