"""Inline text: from Markdown to plain words, and from anyone's words to Markdown that stays text."""

import os
import re
from collections.abc import Iterator
from typing import Any

from ..repo import cache
from . import secrets

# Nested emphasis makes inline parsing quadratic or worse, so it only ever sees this much.
_BOUND = 1000
_CODE = r"(`[^`]+`)"
# In one word: a mark, a struck-out part, an entity, an underscore that is not inside a name, or one in an address.
_MARKUP = r"[*\[\]\\<]|~.*~|^~|&#?\w+;|(?<![^\W_])_|_(?![^\W_])|(?:://|www\.|@).*_"
_OPENS_A_BLOCK = r"^(?:[#>=|]|[-+](?![^\s-])|\d+[.)](?!\S))[^\s`]*"


def one_line(text: str) -> str:
    """Return a text with single spaces, no control characters, and `?` for each byte of a name that is not UTF-8."""
    valid = text.encode(errors="replace").decode()
    return " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", " ", valid).split())


def shorten(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 1].rsplit(" ", 1)[0].rstrip(",;:") + "…"


def plain(markdown: str) -> str:
    """Return the words without emphasis or link targets. Code keeps its backticks."""
    text = shorten(one_line(markdown[: _BOUND * 2]), _BOUND)
    if not re.search(r"[*\[<&\\]|\b_|_\b", re.sub(_CODE, "", text)):
        return text
    return cache.remember(f"inline\0{text}", lambda: _plain(text))


def _plain(text: str) -> str:
    import html

    import mistune

    def words(tokens: list[dict[str, Any]]) -> Iterator[str]:
        for token in tokens:
            if token["type"] == "codespan":
                yield f"`{token['raw']}`"
            elif "children" in token:
                yield from words(token["children"])
            else:
                yield html.unescape(token.get("raw", " "))

    try:
        return one_line("".join(words(mistune.InlineParser()(text, {"ref_links": {}}))))
    except RecursionError:
        return text


def as_text(words: str) -> str:
    """Return words as one masked line that opens no block, comment, link or tag, and reads as no field."""
    line = one_line(secrets.mask(words))
    parts = re.split(_CODE, line) if "``" not in line and not re.search(r"<!--|-->", line) else [line]
    parts[::2] = (
        re.sub(r"[`\[\]*]|\\(?=\W|$)|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", part)
        .replace("<", "&lt;")
        .replace("-->", "--&gt;")
        for part in parts[::2]
    )
    line = re.sub(
        r"^(?:[#>+=~|-]|(\d+)([.)])(?= |$))", lambda m: f"{m[1]}\\{m[2]}" if m[1] else f"\\{m[0]}", "".join(parts)
    )
    labels = r"status|review verdict|lessons|verification|work type|waives|defers|reason|consequence|source|run_count"
    return re.sub(rf"(?i)^(\W*(?:{labels})\W*?):", r"\1\\:", line)


def as_code(words: str) -> str:
    line = one_line(secrets.mask(words))
    if "`" in line or "<!--" in line or not line:
        return as_text(line)
    return f"`{line}`"


def as_steady_text(words: str) -> str:
    """Return words as a masked line that formatters leave alone. They disagree on escapes, so markup becomes code."""
    line = one_line(secrets.mask(words))
    if "<!--" in line:
        return as_text(line.replace("`", ""))
    parts = re.split(_CODE, line) if line.count("`") % 2 == 0 and "``" not in line else [line.replace("`", "'")]
    parts[1::2] = (f"`{part[1:-1].strip()}`" if part[1:-1].strip() else " " for part in parts[1::2])
    parts[::2] = (re.sub(r"\S+", _as_code_if_markup, part) for part in parts[::2])
    return one_line(re.sub(_OPENS_A_BLOCK, r"`\g<0>`", "".join(parts).strip()).replace("``", ""))


def _as_code_if_markup(word: re.Match[str]) -> str:
    return f"`{word[0]}`" if re.search(_MARKUP, word[0]) else word[0]


def url(path: str) -> str:
    return re.sub(r"[^A-Za-z0-9/._~-]", lambda m: "".join(f"%{byte:02X}" for byte in os.fsencode(m[0])), path)


def link(words: str, path: str) -> str:
    return f"[{as_steady_text(words) or 'the file'}]({url(path)})"
