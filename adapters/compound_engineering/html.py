"""An HTML plan as the same blocks that a Markdown plan gives."""

import re
from html.parser import HTMLParser

from ...ledger.markdown import HEADING, ITEM, ROW, TEXT, Block

_HIDDEN = {"script", "style", "pre", "nav", "svg", "head", "template", "thead"}
_BREAKS = {"p", "div", "section", "article", "header", "footer", "dl", "dt", "table", "summary", "details"}


class _BlockParser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.blocks: list[Block] = []
        self._pieces: list[str] = []
        self._open = Block(TEXT, "", 1, 0)
        self._hidden: list[str] = []
        self._lists = 0
        self._holds = False  # inside an item, row or definition, whose paragraphs are all one text

    def flush(self, kind: str = TEXT, level: int | None = None, holds: bool = False) -> None:
        if text := re.sub(r" *\t *", "\t", re.sub(r"[^\S\t]+", " ", "".join(self._pieces))).strip():
            self.blocks.append(self._open._replace(text=text))
        self._pieces, self._holds = [], holds
        self._open = Block(kind, "", self.getpos()[0], self._lists if level is None else level)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "body":
            self._hidden.clear()
        if tag in _HIDDEN:
            self._hidden.append(tag)
        elif self._hidden:
            return
        elif re.fullmatch("h[1-6]", tag):
            self.flush(HEADING, int(tag[1]), holds=True)
        elif tag in ("ul", "ol"):
            self._lists += 1
            self.flush()
        elif tag in ("li", "tr"):
            self.flush(ITEM if tag == "li" else ROW, holds=True)
        elif tag == "dd":
            self._pieces.append(": ")
            self._holds = True
        elif tag == "dt" or (tag in _BREAKS and not self._holds):
            self.flush()
        elif tag == "input" and dict(attrs).get("type") == "checkbox":
            self._pieces.append("[x] " if "checked" in dict(attrs) else "[ ] ")
        else:
            self._pieces.append({"code": "`", "td": "\t", "br": " ", "p": " ", "div": " "}.get(tag, ""))
            if tag == "th":
                self._hidden.append(tag)

    def handle_endtag(self, tag: str) -> None:
        if self._hidden:
            if tag == self._hidden[-1]:
                self._hidden.pop()
        elif re.fullmatch("h[1-6]|li|tr|dd|ul|ol", tag) or (tag in _BREAKS - {"dt"} and not self._holds):
            if tag in ("ul", "ol") and self._lists:
                self._lists -= 1
            self.flush()
        elif tag == "code" or (tag == "span" and self._open.kind == HEADING):
            self._pieces.append("`" if tag == "code" else " ")

    def handle_data(self, data: str) -> None:
        if not self._hidden:
            self._pieces.append(data.replace("\t", " "))

    def parse_marked_section(self, i: int, report: bool = True) -> int:
        """Skip `<![...]>` as a comment. Before Python 3.13 the base class fails an assertion on it."""
        return self.parse_bogus_comment(i)


def blocks(text: str) -> list[Block]:
    reader = _BlockParser()
    # An unclosed tag makes the parser scan to the end again from each later `<`.
    reader.feed(re.sub(r"<(?![^<>]{0,4000}>|!--)", "&lt;", text))
    reader.flush()
    return reader.blocks
