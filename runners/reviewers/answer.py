"""A reviewer's answer. Whatever is less than a clear verdict is no ship."""

import contextlib
import json
import re
from collections.abc import Iterable
from itertools import islice
from typing import Any, NamedTuple

from ...ledger import inline
from ...ledger.questions import RULINGS, UNMET, Question
from ...ledger.rounds import BLOCK, SHIP, Remark
from .. import masking

UNABLE = "unable"
_MOST_FINDINGS, _TITLE_LENGTH, _REASON_LENGTH, _TEXT_LENGTH = 100, 200, 600, 4000
_MOST_OBJECTS = 20  # that are tried in a text which is not one


def _object(**properties: Any) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


_TEXT = {"type": "string"}
_FINDING = _object(
    priority={"type": "integer", "enum": [0, 1, 2, 3]}, title=_TEXT, body=_TEXT, path=_TEXT, line={"type": "integer"}
)
_RULING = _object(id=_TEXT, ruling={"type": "string", "enum": list(RULINGS)}, because=_TEXT)
SCHEMA = _object(
    verdict={"type": "string", "enum": [SHIP, BLOCK, UNABLE]},
    summary=_TEXT,
    findings={"type": "array", "items": _FINDING},
    rulings={"type": "array", "items": _RULING},
)


class CouldNotReview(Exception):
    """Its text says why, in words that follow "could not review:"."""


class AnsweredInProse(CouldNotReview):
    pass


class Ruling(NamedTuple):
    id: str
    ruling: str
    because: str


class Answer(NamedTuple):
    verdict: str
    summary: str
    findings: tuple[Remark, ...]
    model: str = ""  # that gave it, where the reviewer tells
    rulings: tuple[Ruling, ...] | None = None  # None where the answer has no such key

    @property
    def is_reasoned_block(self) -> bool:
        return self.verdict == BLOCK and bool(self.findings or any(one.ruling == UNMET for one in self.rulings or ()))

    def applied_to(self, question: Question) -> Question:
        given = next((one for one in self.rulings or () if one.id == question.id), None)
        return question._replace(ruling=given.ruling, because=given.because) if given else question


def one_for_each(rulings: Iterable[Ruling]) -> tuple[Ruling, ...]:
    """Return the ruling that stands on each question."""
    standing: dict[str, Ruling] = {}
    for one in sorted(rulings, key=lambda one: RULINGS.index(one.ruling)):
        standing.setdefault(one.id, one)
    return tuple(standing.values())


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
        raise AnsweredInProse(f"its answer is not one JSON object: {excerpt(text)}") from None
    return from_value(value)


def _block_within(text: str) -> Answer | None:
    """Return a block with reasons that stands amid other text, so that no backup is asked to overturn it."""
    for opening in islice(re.finditer(r'\{\s*"(?:verdict|summary|findings|rulings|model)"', text), _MOST_OBJECTS):
        with contextlib.suppress(ValueError, RecursionError, CouldNotReview):
            given = from_value(json.JSONDecoder().raw_decode(text, opening.start())[0])
            if given.is_reasoned_block:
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
    rulings = None if value.get("rulings") is None else _rulings(value["rulings"])
    if verdict == BLOCK or any(remark.blocks for remark in found) or any(one.ruling == UNMET for one in rulings or ()):
        verdict = BLOCK
        untidy = (_remark(row, priority=1) for row in rows if not _remark(row))
        found = sorted([*found, *filter(None, untidy)], key=lambda remark: remark.priority)
    elif value.get("error"):
        raise CouldNotReview(f"it reported an error: {excerpt(str(value['error']))}")
    elif verdict == UNABLE:
        raise CouldNotReview(
            f"it says that it is unable: {excerpt(str(value.get('summary') or 'for no given reason'))}"
        )
    elif verdict != SHIP:
        raise CouldNotReview(f"its verdict is neither ship nor block: {excerpt(json.dumps(value.get('verdict')))}")
    elif not isinstance(listed, list) or None in remarks:
        raise CouldNotReview("its `findings` are not a list in which each has a title and a priority from 0 to 3")
    summary, model = _words(value.get("summary"), _TEXT_LENGTH), _words(value.get("model"), _TITLE_LENGTH)
    if len(found) > _MOST_FINDINGS:
        summary += f"\nOf its {len(found)} findings, the {_MOST_FINDINGS} most serious are kept."
    return Answer(verdict, summary, tuple(found[:_MOST_FINDINGS]), inline.one_line(model), rulings)


def _rulings(rows: Any) -> tuple[Ruling, ...]:
    """Return the rulings that have an id and one of the three words."""
    found = (
        Ruling(
            inline.one_line(_words(row.get("id"), _TITLE_LENGTH)).upper(),
            str(row.get("ruling")).strip().lower(),
            inline.one_line(_words(row.get("because"), _REASON_LENGTH)),
        )
        for row in (rows if isinstance(rows, list) else ())
        if isinstance(row, dict)
    )
    return one_for_each(one for one in found if one.ruling in RULINGS)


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
