"""Bytes to text and back, and lines in whatever ending a file was saved with."""

import codecs
import json
import re
from collections.abc import Callable

from .errors import LedgergateError

_BIG_ENDIAN = {codecs.BOM_UTF16_BE: "utf-16-be", codecs.BOM_UTF32_BE: "utf-32-be"}


def _as_saved(data: bytes) -> str:
    """`json.detect_encoding` tells UTF-8, UTF-16 and UTF-32 apart, with or without a byte order mark."""
    try:
        text = data.decode(json.detect_encoding(data), "surrogateescape")
    except UnicodeDecodeError as error:
        line = data[: error.start].count(b"\n") + 1
        message = f"the file is not valid {error.encoding.upper()}"
        raise LedgergateError(message, line=line, fix="save it as UTF-8") from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise LedgergateError("the file is not text: it has a NUL byte", line=line, fix="save it as UTF-8")
    return text


def readable(text: str) -> str:
    """A byte that is not UTF-8 is kept as it is through an edit. To a reader it is what Windows means by it."""
    if text.isascii():
        return text
    return re.sub("[\udc80-\udcff]+", lambda m: m[0].encode(errors="surrogateescape").decode("cp1252", "replace"), text)


def normalize(text: str) -> str:
    return readable(text).replace("\r\n", "\n").replace("\r", "\n")


def decode(data: bytes) -> str:
    """Text for reading: no BOM, and every line ends in LF."""
    return normalize(_as_saved(data))


def readings(data: bytes) -> list[str]:
    """Whatever text a file of any kind may hold. One with NULs, such as a cut log, may only look like UTF-16."""
    return [normalize(data.decode(name, "replace")) for name in dict.fromkeys([json.detect_encoding(data), "utf-8"])]


def edit(data: bytes, change: Callable[[str], str]) -> bytes:
    """Apply `change` to the text as saved. Whatever it leaves alone keeps its bytes."""
    changed, encoding = change(_as_saved(data)), json.detect_encoding(data)
    if encoding.startswith("utf-8"):
        return changed.encode(encoding, "surrogateescape")
    for mark, big_endian in _BIG_ENDIAN.items():
        if data.startswith(mark):  # Python writes a mark only in the machine's own byte order.
            return mark + readable(changed).encode(big_endian)
    return readable(changed).encode(encoding)


def split_lines(text: str) -> list[str]:
    """Lines with their endings. `str.splitlines` would also break at form feeds and U+2028."""
    return re.findall(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", text)


def insert_lines(text: str, after: int | None, added: str) -> str:
    """Insert LF-ended lines after line `after` (None: at the end), in the file's own line ending."""
    lines = split_lines(text)
    ending = line_ending(text)
    head = "".join(lines[:after])
    if head and not head.endswith(("\n", "\r")):
        head += ending
    return head + added.replace("\n", ending) + ("" if after is None else "".join(lines[after:]))


def line_ending(text: str) -> str:
    found = re.search(r"\r\n|\r|\n", text)
    return found[0] if found else "\n"
