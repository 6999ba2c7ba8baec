"""Markdown through mistune, flattened to blocks that know their line. Code and comments are left out."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from ..repo import cache, limits, yaml
from ..repo.errors import LedgergateError

HEADING, ITEM, TEXT, QUOTE, ROW = "heading", "item", "text", "quote", "row"
HEAD = "head"  # a table's header row
_FRONT_MATTER = r"(?s)\A\s*---[ \t]*\n(.*?\n)??(?:---|\.\.\.)[ \t]*(?:\n|\Z)"
_TAG = "\0(\\d+)\0"
_LONG_LINE = 4000
_TOO_DEEP = rf"(?:[ \t]*(?:>|[-+*][ \t]|\d+[.)][ \t])){{{limits.NESTING + 1}}}"


class Block(NamedTuple):
    kind: str
    text: str  # inline Markdown, one line for each line of the source; a row's cells are joined by tabs
    line: int
    level: int  # of a heading; for the others, how many lists it is in

    @property
    def lines(self) -> list[tuple[int, str]]:
        """Each of its lines, with its number in the file."""
        return list(enumerate(self.text.split("\n"), self.line))

    @property
    def box(self) -> bool | None:
        """Whether an item's checkbox is ticked. None without one."""
        found = re.match(r"\[([ xX])\](?:\s|$)", self.text) if self.kind == ITEM else None
        return found[1] != " " if found else None

    @property
    def body(self) -> str:
        return self.text if self.box is None else self.text[3:].lstrip()


def split_front_matter(text: str) -> tuple[str | None, str]:
    """Return the front matter, and the text with blank lines in its place."""
    found = re.match(_FRONT_MATTER, text)
    # A list or prose between two rules is Markdown.
    if not found or not re.match(r"(?:[ \t]*(?:#.*)?\n)*[ \t]*(?:[\w\"'][\w\"' -]*:|\Z)", found[1] or ""):
        return None, text
    above = text.count("\n", 0, max(found.start(1), 0))
    return "\n" * above + (found[1] or ""), "\n" * found[0].count("\n") + text[found.end() :]


def front_matter(text: str) -> dict[str, Any]:
    """Return the front matter's values by lower-case key."""
    source = split_front_matter(text)[0]
    if source is None:
        return {}
    try:
        document = yaml.load(source)[0]
    except yaml.InvalidYaml:  # Models write `title: feat: x`. Each line is then taken as text.
        pairs = re.findall(r"(?m)^([\w-]+):[ \t]*(\S.*)$", source)
        document = {key: value.strip().strip("\"'") for key, value in pairs}
    return {key.lower(): value for key, value in document.items()} if isinstance(document, dict) else {}


def blocks(text: str, *, with_heads: bool = False) -> list[Block]:
    """Return a file's blocks in order. The header rows of tables are left out, unless `with_heads` is set."""
    if text.count("\n") > limits.FILE_LINES:
        message = f"the file is over the limit of {limits.FILE_LINES} lines"
        raise LedgergateError(message, line=limits.FILE_LINES + 1, fix="split or shorten it")
    found = cache.remember(f"markdown\0{text}", lambda: _parse(text))
    return [Block._make(block) for block in found if with_heads or block[0] != HEAD]


def _parse(text: str) -> list[tuple[str, str, int, int]]:
    import mistune
    from mistune.plugins.table import table

    parser = mistune.BlockParser(max_nested_level=limits.NESTING + 2)
    # Plans are full of made-up tags, whose content is Markdown all the same. Only these hide what they hold.
    parser.specification["raw_html"] = parser.specification["block_html"] = r"^ {0,3}(?:<!--|<(?:pre|script|style)\b)"
    for rules in (parser.rules, parser.list_rules, parser.block_quote_rules):
        rules.remove("ref_link")
    table(mistune.Markdown(block=parser))

    class Bounded(mistune.BlockState):
        """A state that refuses a list which is nested too deeply. mistune would flatten it without a word."""

        def child_state(self, src: str, *args: Any, **options: Any) -> mistune.BlockState:
            if self.depth() >= limits.NESTING and (tag := re.search(_TAG, src)):
                raise limits.too_deep(int(tag[1]))
            return super().child_state(src, *args, **options)

    state = Bounded()
    lines = _without_comments(split_front_matter(text)[1]).split("\n")
    state.process("".join(_tagged(line, number) for number, line in enumerate(lines, 1)))
    parser.parse(state)
    found, line = [], 1
    for kind, source, level in _flatten(state.tokens, 0, False):
        if tag := re.search(_TAG, source):
            line = int(tag[1]) - source.count("\n", 0, tag.start())
        source = re.sub(_TAG, "", source)
        source = "\t".join(map(str.strip, source.split("\t"))) if kind in (HEAD, ROW) else source.strip()
        found.append((kind, re.sub(r"\s#+$", "", source).strip() if kind == HEADING else source, line, level))
    return found


def _without_comments(text: str) -> str:
    """Blank out comments that open in mid-line, which CommonMark ends with their paragraph and people do not."""
    if "<!--" not in text:
        return text
    pieces, position = [], 0
    tokens = re.compile(r"(?m)^[ \t]*(`{3,}|~{3,})[^`\n]*$|`[^`\n]*`|\\<|<!--")
    while found := tokens.search(text, position):
        end, kept = found.end(), text[position : found.end()]
        if found[1]:
            closing = re.compile(rf"(?m)^[ \t]*{found[1]}+[ \t]*$").search(text, end)
            end = closing.end() if closing else len(text)
            kept = text[position:end]
        elif found[0] == "<!--":
            close = text.find("-->", end - 2)
            if close < 0:
                break
            end = close + 3
            kept = text[position : found.start()] + "\n" * text.count("\n", found.start(), end)
        pieces.append(kept)
        position = end
    return "".join(pieces) + text[position:]


def _tagged(line: str, number: int) -> str:
    """Return a line with its number in it, since mistune's tree has no positions."""
    line = (re.sub(r"\x1b\[[\d;]*m", "", line) if "\x1b" in line else line).rstrip().replace("\xa0", " ")
    # Without a word, a row of such marks is a rule or a decoration.
    if len(line) > limits.NESTING and re.match(_TOO_DEEP, line) and re.search(r"\w", line):
        raise limits.too_deep(number)
    if len(line) > 80:
        line = re.sub(r"[ \t]{80,}", " " * 80, line[:_LONG_LINE])
    if line.lstrip().startswith("|"):
        # A row must end with its last `|`, and the line under the header must hold nothing else.
        is_rule = "-" in line and not line.strip("|-: \t")
        return (line if is_rule else line.replace("|", f"|\0{number}\0", 1)) + "\n"
    if not re.search(r"[^\W_]", line):
        return line + "\n"
    return f"{line}\0{number}\0\n"


def _flatten(tokens: list[dict[str, Any]], depth: int, quoted: bool) -> Iterator[tuple[str, str, int]]:
    for token in tokens:
        kind, children = token["type"], token.get("children", [])
        if kind == "heading" and not quoted:
            # A rule straight under a line such as `Status: active` does not make it a title.
            is_field = token.get("style") == "setext" and ":" in token["text"]
            yield (TEXT, token["text"], depth) if is_field else (HEADING, token["text"], token["attrs"]["level"])
        elif kind in ("heading", "paragraph", "block_text"):
            yield QUOTE if quoted else TEXT, token["text"], depth
        elif kind == "list_item":
            lead = children[0]["text"] if children and children[0]["type"] in ("paragraph", "block_text") else None
            yield QUOTE if quoted else ITEM, lead or "", depth + 1
            yield from _flatten(children if lead is None else children[1:], depth + 1, quoted)
        elif kind in ("table_head", "table_row"):
            cells = (cell["text"].replace("\t", " ") for cell in children)
            yield HEAD if kind == "table_head" else ROW, "\t".join(cells), depth
        elif kind in ("list", "block_quote", "table", "table_body"):
            yield from _flatten(children, depth, quoted or kind == "block_quote")


def section(found: list[Block], start: int) -> list[Block]:
    """Return the blocks under the heading at `start`, its subsections included."""
    for end in range(start + 1, len(found)):
        if found[end].kind == HEADING and found[end].level <= found[start].level:
            return found[start + 1 : end]
    return found[start + 1 :]
