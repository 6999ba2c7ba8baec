"""Text that is fit for a terminal."""

import os
import re
from collections.abc import Callable
from typing import TextIO

from ledgergate.ledger import secrets

_COLOURS = {"bold": "1", "dim": "2", "red": "1;31", "green": "32", "yellow": "1;33", "cyan": "36"}
Paint = Callable[[str, str], str]


def plain(colour: str, text: str) -> str:
    return text


def painter(stream: TextIO) -> Paint:
    if not stream.isatty() or os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        return plain
    return lambda colour, text: f"\x1b[{_COLOURS[colour]}m{text}\x1b[0m"


def printable(text: str) -> str:
    """Names and messages come from files, and must not move the cursor, start a line of their own or show a secret."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\udc80-\udcff]", lambda m: f"\\x{ord(m[0]) & 0xFF:02x}", secrets.mask(text))
