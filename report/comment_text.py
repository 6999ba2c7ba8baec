"""Anyone's text in GitHub's Markdown, where it stays text and ordinary words are left as they are.

An escape is not enough there: `\\@name` still notifies, and `\\#1` still links. Nothing happens in a code span, so a
word that could mean something is put in one.
"""

import html
import re
from collections.abc import Sequence

from .terminal import printable

TICK, CROSS, WARN = "✅", "❌", "⚠️"
FEW, MANY = 8, 500  # names on a line that is in view, and on one in a fold
FOLD = "\n<details>"
_LONGEST = 2000  # characters of one text
_SPAN = r"(?<![`\\])`[^`]+`(?!`)"
_MEANS_SOMETHING = re.compile(
    r"[`*~$@]|(?<![^\W_])_|_(?![^\W_])|\\(?![^\W_])"  # code, emphasis, mathematics, a mention, an escape
    r"|\]\(|\[\^|://|(?i:www\.|mailto:|xmpp:)"  # a link, an image, a footnote
    r"|#\d|(?i:\bGH-\d)|^#+$|:[a-z+-][\w+-]*:|\B:\d+:"  # a reference, the end of a heading, an emoji
)
_TAG = re.compile(r"<!--|</\w+\s*>|<[A-Za-z](?:[^<>]*[^<>\s])?>")
_OPENS_HTML = re.compile(r"&(?=#?\w+;)|<(?=[A-Za-z/!?])")
_OPENS_A_BLOCK = re.compile(r"^(?=[#>+=|:\[-])|^\d+(?=[.)](?: |$))")


def code(text: str) -> str:
    """Return a command, a path or a name as code."""
    return _as_code(printable(re.sub(r"\r?\n", " ↵ ", _cut(text)).replace("\t", " ")))


def _as_code(text: str) -> str:
    if _TAG.search(text) or not text.strip():
        # A span would do for a renderer. Programs that find their comment by a marker, or count folds, use none.
        escaped = re.sub(r"[\\`*_~\[\]$#]|:(?=//)|(?<=[wW]{3})\.", r"\\\g<0>", html.escape(text, quote=False))
        return f"<code>{escaped.replace('@', '@<wbr>')}</code>"  # No escape keeps an address from becoming a link.
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    pad = " " if "`" in text or text != text.strip() else ""
    return f"{fence}{pad}{text}{pad}{fence}"


def prose(text: str) -> str:
    """Return a sentence on one line. What it has in single backticks is shown as code."""
    line = printable(re.sub(r"[ \t\r\n]+", " ", _cut(text)).strip())
    written = re.sub(rf"(?:{_SPAN}|[^ ])+", _word, line)
    return _OPENS_A_BLOCK.sub(r"\g<0>\\", written)


def _word(found: re.Match[str]) -> str:
    parts = re.split(f"({_SPAN})", found[0])
    if not any(map(_MEANS_SOMETHING.search, parts[::2])):
        parts[::2] = (_OPENS_HTML.sub(lambda mark: html.escape(mark[0]), part) for part in parts[::2])
        parts[1::2] = (_as_code(span[1:-1]) for span in parts[1::2])
        return "".join(parts)
    core = found[0].lstrip("(").rstrip(".,;!?)")
    opening, _, closing = found[0].partition(core)
    return opening + _as_code(core) + closing


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST else text[: _LONGEST - 1].rstrip() + "…"


def names(items: Sequence[str], most: int = FEW) -> str:
    more = f" and {len(items) - most} more" if len(items) > most else ""
    return ", ".join(map(code, items[:most])) + more


def quote(text: str, indent: str) -> list[str]:
    """Return a longer text as a quotation, line by line. What it has between fences is shown as code."""
    lines, is_code = [], False
    for line in _cut(text).split("\n"):
        if re.fullmatch(r"\s*```[\w+-]*\s*", line):
            is_code = not is_code
        elif line.strip():
            lines.append(f"{indent}> {code(line.rstrip()) if is_code else prose(line)}")
    return [*(f"{line}  " for line in lines[:-1]), *lines[-1:]]  # Two spaces keep a line's end.


def fold(title: str, lines: list[str]) -> str:
    """Return the lines folded under a title. That must hold no text of a user's, since Markdown is not read there."""
    return "\n".join([FOLD, f"<summary>{title}</summary>", "", *lines, "", "</details>"])
