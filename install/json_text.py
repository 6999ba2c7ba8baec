"""A JSON file of the user's, changed in place: its comments and layout stay, wherever the value does."""

import json
import re
from typing import Any, NamedTuple

from ..repo import text
from ..repo.errors import LedgergateError

_STRING_OR_COMMENT = r'"(?:[^"\\\n]|\\.)*"|//[^\r\n]*|/\*(?s:.*?)\*/'
_BETWEEN = re.compile(r"[\s,:]*")


class _Item(NamedTuple):
    """A member of an object, or an element of a list."""

    key: str | None
    value: Any
    start: int
    value_start: int
    end: int


def _without_comments(source: str) -> str:
    """Return the text with blanks for its comments, so that all else is where it was."""
    return re.sub(_STRING_OR_COMMENT, lambda m: m[0] if m[0][0] == '"' else re.sub(r"[^\r\n]", " ", m[0]), source)


def load(source: str, allows_comments: bool) -> Any:
    """Return a file's value. An empty file is an empty object."""
    plain = _without_comments(source) if allows_comments else source
    try:
        return json.loads(plain) if plain.strip() else {}
    except (ValueError, RecursionError) as error:
        message = f"not valid JSON: {getattr(error, 'msg', 'it is nested too deeply')}"
        fix = "correct it" if plain == _without_comments(source) else "take out the comments: this file may have none"
        raise LedgergateError(message, line=getattr(error, "lineno", 1), fix=fix) from None


def rewritten(source: str, wanted: dict[str, Any]) -> str:
    """Return valid JSON with the least changes that give it the value `wanted`."""
    if not _without_comments(source).strip():
        source = text.insert_lines(source, None, "{}\n")
    found = re.search(r'(?m)^[ \t]+(?=")', _without_comments(source))
    step = found[0] if found else "  "
    while (plain := _without_comments(source)) and json.loads(plain) != wanted:
        source = _Editor(source, plain, step).one_change(plain.index("{"), wanted)
    return source


class _Editor:
    def __init__(self, source: str, plain: str, step: str):
        self._source, self._plain, self._step = source, plain, step
        self._ending = text.line_ending(source)

    def one_change(self, start: int, wanted: Any) -> str:
        """Return the whole text, after one change that brings the value at `start` nearer to `wanted`."""
        value, end = json.JSONDecoder().raw_decode(self._plain, start)
        if type(value) is not type(wanted) or not isinstance(value, dict | list):
            return self._source[:start] + self._laid_out(wanted, self._indent_at(start)) + self._source[end:]
        items = self._items(start, end)
        # Of a key that is given twice, the last counts.
        present = {at if item.key is None else item.key: at for at, item in enumerate(items)}
        targets = wanted if isinstance(wanted, dict) else dict(enumerate(wanted))
        for name, at in present.items():
            if name in targets and items[at].value == targets[name]:
                continue
            is_dropped = isinstance(wanted, list) and len(items) > len(wanted) and items[at].value not in wanted
            if name not in targets or is_dropped:
                return self._without(items, at)
            return self.one_change(items[at].value_start, targets[name])
        name = next(name for name in targets if name not in present)
        return self._with(items, start, end, f"{json.dumps(name)}: " if isinstance(name, str) else "", targets[name])

    def _skip(self, at: int) -> int:
        found = _BETWEEN.match(self._plain, at)
        return found.end() if found else at

    def _items(self, start: int, end: int) -> list[_Item]:
        items, decoder, at = [], json.JSONDecoder(), start + 1
        while (first := self._skip(at)) < end - 1:
            key, after_key = decoder.raw_decode(self._plain, first) if self._plain[start] == "{" else (None, first)
            value, at = decoder.raw_decode(self._plain, self._skip(after_key))
            items.append(_Item(key, value, first, self._skip(after_key), at))
        return items

    def _line_start(self, at: int) -> int:
        return max(self._source.rfind(ending, 0, at) for ending in "\r\n") + 1

    def _indent_at(self, at: int) -> str:
        line = self._source[self._line_start(at) : at]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def _laid_out(self, value: Any, indent: str) -> str:
        return json.dumps(value, indent=self._step, ensure_ascii=False).replace("\n", self._ending + indent)

    def _with(self, items: list[_Item], start: int, end: int, key: str, value: Any) -> str:
        """Return the text with a new last item, after any comment on the one before it."""
        source, outer = self._source, self._indent_at(start)
        after_last, after_comments = items[-1].end if items else start + 1, len(source[: end - 1].rstrip())
        head = source[:after_last] + ("," if items else "") + source[after_last:after_comments]
        is_on_one_line = self._line_start(end - 1) <= start
        if items and is_on_one_line:
            return f"{head} {key}{json.dumps(value, ensure_ascii=False)}{source[after_comments:]}"
        indent = self._indent_at(items[-1].start) if items else outer + self._step
        tail = self._ending + outer + source[end - 1 :] if is_on_one_line else source[after_comments:]
        return f"{head}{self._ending}{indent}{key}{self._laid_out(value, indent)}{tail}"

    def _without(self, items: list[_Item], at: int) -> str:
        """Return the text without an item. Comments before and after it stay."""
        item, source = items[at], self._source
        start = len(source[: item.start].rstrip())
        if self._plain[start - 1] != source[start - 1]:  # A comment ends there, and may need its line's end.
            is_alone = not source[self._line_start(item.start) : item.start].strip()
            start = start if is_alone and re.match(r",?[ \t]*[\r\n]", source[item.end :]) else item.start
        cuts = [(start, item.end)]
        if len(items) > 1:
            comma = self._plain.index(",", item.end if at < len(items) - 1 else items[at - 1].end)
            cuts.append((comma, comma + 1))
        for first, last in sorted(cuts, reverse=True):
            source = source[:first] + source[last:]
        return source
