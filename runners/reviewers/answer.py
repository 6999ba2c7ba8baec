"""A reviewer's answer. Whatever is less than a clear verdict is no ship."""

import contextlib
import json
import re
from itertools import islice
from typing import Any, NamedTuple

from ...ledger import inline
from ...ledger.rounds import BLOCK, SHIP, Remark
from .. import masking

_MOST_FINDINGS, _TITLE_LENGTH, _TEXT_LENGTH = 100, 200, 4000
_MOST_OBJECTS = 20  # that are tried in a text which is not one


def _object(**properties: Any) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


_TEXT = {"type": "string"}
_FINDING = _object(
    priority={"type": "integer", "enum": [0, 1, 2, 3]}, title=_TEXT, body=_TEXT, path=_TEXT, line={"type": "integer"}
)
SCHEMA = _object(
    verdict={"type": "string", "enum": [SHIP, BLOCK]}, summary=_TEXT, findings={"type": "array", "items": _FINDING}
)


class CouldNotReview(Exception):
    """Its text says why, in words that follow "could not review:"."""


class Answer(NamedTuple):
    verdict: str
    summary: str
    findings: tuple[Remark, ...]
    model: str = ""  # that gave it, where the reviewer tells


def excerpt(text: str) -> str:
    """Return the masked beginning of what a reviewer printed, for a message."""
    return inline.shorten(inline.one_line(masking.clean(text[:65536])), 300)


def from_text(text: str) -> Answer:
    """Return the answer in a text. A ship must be one JSON object and nothing else, but for a code fence."""
    fenced = re.fullmatch(r"(?si)\s*```(?:json)?[ \t\r]*\n(.*)\n\s*```\s*", text)
    if not text.strip():
        raise CouldNotReview("it gave no answer")
    try:
        value = json.loads(fenced[1] if fenced else text, object_pairs_hook=_without_repeated_keys)
    except (ValueError, RecursionError):
        if block := _block_within(text):
            return block
        raise CouldNotReview(f"its answer is not one JSON object: {excerpt(text)}") from None
    return from_value(value)


def _block_within(text: str) -> Answer | None:
    """Return a block with findings that stands amid other text, so that no backup is asked to overturn it."""
    for opening in islice(re.finditer(r'\{\s*"(?:verdict|summary|findings|model)"', text), _MOST_OBJECTS):
        with contextlib.suppress(ValueError, RecursionError, CouldNotReview):
            given = from_value(json.JSONDecoder().raw_decode(text, opening.start())[0])
            if given.verdict == BLOCK and given.findings:
                return given
    return None


def from_value(value: Any) -> Answer:
    """Return the answer in a JSON value. A block stands however untidy it is, and a ship must be in order."""
    if not isinstance(value, dict):
        raise CouldNotReview("its answer is not a JSON object")
    verdict, listed = str(value.get("verdict")).strip().lower(), value.get("findings")
    rows = listed if isinstance(listed, list) else []
    remarks = [_remark(row) for row in rows]
    found = sorted(filter(None, remarks), key=lambda remark: remark.priority)
    if verdict == BLOCK or any(remark.blocks for remark in found):
        verdict = BLOCK
        untidy = (_remark(row, priority=1) for row in rows if not _remark(row))
        found = sorted([*found, *filter(None, untidy)], key=lambda remark: remark.priority)
    elif value.get("error"):
        raise CouldNotReview(f"it reported an error: {excerpt(str(value['error']))}")
    elif verdict != SHIP:
        raise CouldNotReview(f"its verdict is neither ship nor block: {excerpt(json.dumps(value.get('verdict')))}")
    elif not isinstance(listed, list) or None in remarks:
        raise CouldNotReview("its `findings` are not a list in which each has a title and a priority from 0 to 3")
    summary, model = _words(value.get("summary"), _TEXT_LENGTH), _words(value.get("model"), _TITLE_LENGTH)
    if len(found) > _MOST_FINDINGS:
        summary += f"\nOf its {len(found)} findings, the {_MOST_FINDINGS} most serious are kept."
    return Answer(verdict, summary, tuple(found[:_MOST_FINDINGS]), inline.one_line(model))


def _without_repeated_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(dict(pairs)) < len(pairs):
        raise ValueError(pairs)
    return dict(pairs)


def _remark(row: Any, priority: int | None = None) -> Remark | None:
    """Return a finding, or None if it has no words or no priority. `priority` is the default."""
    row = row if isinstance(row, dict) else {"title": row}
    if stated := re.fullmatch(r"[Pp]?([0-3])", str(row.get("priority"))):
        priority = int(stated[1])
    body = _words(row.get("body"), _TEXT_LENGTH)
    if priority in (0, 1) and not (body or row.get("title")):  # Its words are under other keys, and it still blocks.
        body = _words(json.dumps(row, ensure_ascii=False), _TEXT_LENGTH)
    title = inline.shorten(inline.one_line(_words(row.get("title"), _TEXT_LENGTH) or body), _TITLE_LENGTH)
    if priority is None or not title:
        return None
    line = re.fullmatch(r"[0-9]{1,9}", str(row.get("line")))
    return Remark(priority, title, body, inline.one_line(_words(row.get("path"), 400)), int(line[0]) if line else 0)


def _words(value: Any, length: int) -> str:
    text = value.encode(errors="replace").decode() if isinstance(value, str) else ""  # JSON allows half a character.
    return inline.shorten(masking.clean(text).strip(), length)
