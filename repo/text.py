"""Bytes to text and back, and lines in whatever ending a file was saved with."""

import codecs
import io
from collections.abc import Callable

from .errors import LedgergateError

_BOM = "\ufeff"
_UTF_16 = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


def _encoding(data: bytes) -> str:
    """Return UTF-8, unless the file begins with the byte order mark of UTF-16."""
    return _UTF_16.get(data[:2], "utf-8")


def _as_saved(data: bytes) -> str:
    """Return a file's text with its byte order mark and line endings, or refuse its encoding."""
    encoding = _encoding(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        text, bad_byte = data[: error.start].decode(encoding), data[error.start]
        if "\0" not in text:
            example = ", as in Windows-1252 or Latin-1" if encoding == "utf-8" else ""
            raise _refusal(f"is not {encoding.upper()}: it has the byte 0x{bad_byte:02X}{example}", text) from None
    if "\0" in text:
        cause = "is not UTF-8: it has NUL bytes, as in UTF-32, UTF-16 without a byte order mark, or a binary file"
        raise _refusal(cause, text.partition("\0")[0])
    return text


def _refusal(cause: str, text_before: str) -> LedgergateError:
    return LedgergateError(f"the file {cause}", line=normalize(text_before).count("\n") + 1, fix="save it as UTF-8")


def normalize(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def decode(data: bytes) -> str:
    """Return a file's text with no byte order mark, and with every line ending in LF."""
    return normalize(_as_saved(data).removeprefix(_BOM))


def lossy(data: bytes) -> str:
    """Return any file's text, to show or search it. A bad byte becomes U+FFFD, and NULs are dropped."""
    return normalize(data.decode(_encoding(data), "replace").replace("\0", "").removeprefix(_BOM))


def readings(data: bytes) -> list[str]:
    """Return the texts in which to search any file for secrets, `lossy` first. A log may mix UTF-8 and UTF-16."""
    as_utf_8 = normalize(data.decode(errors="replace").removeprefix(_BOM))
    return list(dict.fromkeys([lossy(data), as_utf_8, as_utf_8.replace("\0", "")]))


def edit(data: bytes, change: Callable[[str], str]) -> bytes:
    """Return a file with `change` applied to its text. The encoding, the mark and the line endings stay."""
    text = _as_saved(data)
    mark = _BOM if text.startswith(_BOM) else ""
    try:
        return (mark + change(text.removeprefix(_BOM))).encode(_encoding(data))
    except UnicodeEncodeError:
        raise LedgergateError("a name that is to be written is not UTF-8", fix="rename that file or folder") from None


def split_lines(text: str) -> list[str]:
    """Return the lines with their endings. `str.splitlines` would also break at form feeds and U+2028."""
    return io.StringIO(text, newline="").readlines()


def insert_lines(text: str, after: int | None, added: str) -> str:
    """Insert LF-ended lines after line `after` (None: at the end), in the file's own line ending."""
    lines = split_lines(text)
    ending = line_ending(text)
    head = "".join(lines[:after])
    if head and not head.endswith(("\n", "\r")):
        head += ending
    return head + added.replace("\n", ending) + ("" if after is None else "".join(lines[after:]))


def line_ending(text: str) -> str:
    first = io.StringIO(text, newline="").readline()
    return first[len(first.rstrip("\r\n")) :] or "\n"
