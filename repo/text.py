"""Bytes to text and back, in whatever encoding and line ending a file was saved."""

import codecs
import re
from collections.abc import Callable

from ledgergate.repo.errors import LedgergateError

_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)


def _encoding(data: bytes) -> tuple[bytes, str]:
    for bom, name in _BOMS:
        if data.startswith(bom):
            return bom, name
    head = data[:64]
    for offset, name in ((1, "utf-16-le"), (0, "utf-16-be")):
        if head[offset::2].count(0) * 3 > len(head) and 0 not in head[1 - offset :: 2]:
            return b"", name
    return b"", "utf-8"


def _raw(data: bytes) -> tuple[bytes, str, str]:
    bom, name = _encoding(data)
    try:
        text = data[len(bom) :].decode(name, "surrogateescape" if name == "utf-8" else "strict")
    except UnicodeDecodeError as error:
        line = data[: error.start].count(b"\n") + 1
        raise LedgergateError(f"the file is not valid {name.upper()}", line=line, fix="save it as UTF-8") from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise LedgergateError("the file is not text: it has a NUL byte", line=line, fix="save it as UTF-8")
    return bom, name, text


def readable(text: str) -> str:
    """Bytes that are not UTF-8 come from a Windows code page more often than from anywhere else."""
    if text.isascii():
        return text
    return re.sub("[\udc80-\udcff]", lambda m: bytes([ord(m[0]) - 0xDC00]).decode("cp1252", "replace"), text)


def normalize(text: str) -> str:
    return readable(text).replace("\r\n", "\n").replace("\r", "\n")


def decode(data: bytes) -> str:
    """Text for reading: no BOM, and every line ends in LF."""
    return normalize(_raw(data)[2])


def edit(data: bytes, change: Callable[[str], str]) -> bytes:
    """Apply `change` to the text as saved. Whatever it leaves alone keeps its bytes."""
    bom, name, text = _raw(data)
    changed = change(text)
    if name == "utf-8":
        return bom + changed.encode(name, "surrogateescape")
    return bom + readable(changed).encode(name)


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
