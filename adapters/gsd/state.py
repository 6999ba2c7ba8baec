"""What `STATE.md` says of where the work is. Its template is seldom kept to."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ...ledger.markdown import HEAD, HEADING, ROW, Block
from ..document import Document
from . import front_matter, ids
from .ids import PHASE_WORD

_CURRENT = r"current|active|atual|actual|activa|ativa|actuelle|courante|aktuelle?|attuale|corrente|aktualna|huidige"
_CURRENT += r"|en cours|en curso|in progress|текущ\w+|当前|當前|目前|現在の?|현재|hiện tại"
_CURRENT_PHASE = rf"(?:{_CURRENT})[ _]?(?:{PHASE_WORD})|(?:{PHASE_WORD}) (?:{_CURRENT})"
_POSITION = rf"(?:{_CURRENT}) ?(?!milestone).*|.* (?:{_CURRENT})|position|status|(?:project )?state"
_FOCUS = rf"(?:(?:{_CURRENT}) ?)?(?:fo[ck]us|foco|фокус|焦点|重点|position)(?: (?:{_CURRENT}))?|(?:{_CURRENT}) work"
_NEXT = r"next(?: steps?| actions?)?"
_FIELD = r"[^\w\n]{0,9}([^\W\d][\w ]{0,30}?) ?[:：] ?(.*)"
_MARKS = r"[^\w\[]{0,9}"
_OPENING_ID = rf"(?i){_MARKS}(?:{ids.BRACKET} ?|\[)?(?:(?:{PHASE_WORD})[ -]?|第 ?)?(?!v\d+\.\d+(?![\d-])){ids.ID}"
_MENTIONED_ID = rf"(?i)(?:{ids.BRACKET} ?)?(?<![a-z])(?:{PHASE_WORD}) ?{ids.ID}"
_COUNTED = rf"\(({ids.NUMBER}) ?(?:of|/) ?\d"  # `Export (2 of 5)`
_MILESTONE_OVER = r"(?:milestone|v\d[\d.]*) (?:(?!phase).){0,20}(?:complete|shipped|archived)"
_NO_PHASE = rf"(?i)\W*(?:$|none|n/a|not |no |all |between|complete(?!d phase \d)|{_MILESTONE_OVER})"
_OVER = r"(?i)\b(?:complete|shipped|archived|done|between|defining)"
_UNDER_WAY = r"(?i)in.progress|executing|\bactive\b|\bcurrent\b|🔄|🚧"
_MOVED_ON = r"(?i)(?:phase )?[\d.]+ (?:complete|done)\W+((?:phase )?[\d.]+)\W+(?:in progress|executing)"
_CLAUSE_END = r"\n|[.;]\** "
_OWN_NAME = r"[A-Z][A-Z0-9_-]*(?= \(| [—–-]|$)"
_FENCE = r"(?m)^```\w*[ \t]*$"  # The position is often set as code, to line up its columns.
_NO_CONCERN = r"(?i)~~|\[[^\]]*\]$|\W*(?:none|no |n/a|resolved\b|nenhum|ningun|aucun|keine|нет\b|暂?无\W*$|없음|なし)"

_Field = tuple[str, str]  # a label in lower case, and what follows it


class StatedPosition(NamedTuple):
    named: list[str]  # what the body may mean by the phase that it names, the likeliest first
    declared: list[str]  # the same for the front matter
    is_between_milestones: bool
    concerns: list[str]
    is_silent: bool = False  # it names no phase, and does not say that there is none


def read(text: str, path: str) -> StatedPosition:
    document = Document.parse(re.sub(_FENCE, "", text), path)
    positions = [*document.sections("current position", _CURRENT_PHASE, _POSITION), _preamble(document)]
    everywhere = list(_fields(document))
    at_position = [field for position in positions for field in _fields(position)]
    declared = _opening(front_matter.entry(text, "current_?phase|active_phase|phase").text)
    listed = Document.parse(text, path).items("blockers.*|.*concerns")
    concerns = [item for item in listed if not re.match(_NO_CONCERN, item)]
    stated = [*_values(at_position, f"{_CURRENT_PHASE}|{PHASE_WORD}"), *_values(everywhere, _CURRENT_PHASE)]
    stated += [section.blocks[0].body[:300] for section in document.sections(_CURRENT_PHASE) if section.blocks]
    if stated and re.match(_NO_PHASE, stated[0]):
        return StatedPosition([], [], bool(re.search(_OVER, stated[0])), concerns)
    named = next(filter(None, map(_in_value, stated)), []) or _opening_a_section(positions[:-1]) or declared
    status = " ".join((front_matter.entry(text, "status").text, *_values(at_position, "status")[:1]))
    if not named:
        elsewhere = _values(everywhere, PHASE_WORD)[:1]
        hints = [*_values(everywhere, _FOCUS), *_values(at_position, "status"), *elsewhere]
        named = next(filter(None, map(_hinted, hints)), []) or _marked_as_under_way(document, positions)
        named = named or _told(positions[:-1]) or next(map(_opening, elsewhere), [])
    is_over = bool(re.search(_OVER, status))
    if not named and not is_over:
        named = _hinted(status) or _from_the_last_steps(text, document, everywhere)
    return StatedPosition(named, declared, is_over, concerns, not named and not is_over)


def _from_the_last_steps(text: str, document: Document, fields: list[_Field]) -> list[str]:
    """Return the phase that the next step names, or else the one where work stopped."""
    hints = [*_values(fields, _NEXT), front_matter.entry(text, "stopped_at").text, *_values(fields, "stopped at")]
    return _told(list(document.sections(_NEXT))) or next(filter(None, map(_hinted, hints)), [])


def _preamble(document: Document) -> Document:
    """Return what stands above the first section. A heading that opens the file is its title, whatever its level."""
    starts = (n for n, block in enumerate(document.blocks) if n and block.kind == HEADING and block.level > 1)
    return Document(document.blocks[: next(starts, None)])


def _fields(document: Document) -> Iterator[_Field]:
    """Yield each `Label: value`, be it a line, a part of one, a heading or a table's row."""
    for block in document.blocks:
        if block.kind == HEAD:
            continue
        text = re.sub(r"[*`]", "", block.body)
        for line in [text.replace("\t", ": ", 1)] if block.kind == ROW else re.split(r"\n| [|·] ", text):
            if found := re.match(_FIELD, line):
                yield found[1].lower(), found[2].lstrip(": ")[:300]


def _values(fields: list[_Field], label: str) -> list[str]:
    return [value for name, value in fields if re.fullmatch(label, name)]


def _opening(text: str) -> list[str]:
    """Return the phases that the start of a text may mean."""
    found = re.match(_OPENING_ID, text)
    return ids.shortenings(found["number"]) if found else []


def _mentioned(text: str) -> list[str]:
    """Return the phases that the first `Phase N` in a text may mean."""
    found = re.search(_MENTIONED_ID, text)
    return ids.shortenings(found["number"]) if found else []


def _in_value(text: str) -> list[str]:
    """Return the phases that the value of a `Phase:` field may mean."""
    if moved_on := re.match(_MOVED_ON, text):
        return _opening(moved_on[1])
    if opening := _opening(text):
        # In `2 of 4 (Phase 12: Export)`, the first number counts within the milestone.
        return opening + (_mentioned(text) if re.match(rf"(?i)\d+ of \d+\W+(?:{PHASE_WORD})", text) else [])
    counted = re.search(_COUNTED, text)
    own_name = re.match(_OWN_NAME, text.rpartition("Phase ")[2])
    return _mentioned(text) or _opening(counted[1] if counted else "") or ([own_name[0]] if own_name else [])


def _hinted(text: str) -> list[str]:
    return [] if re.match(_NO_PHASE, text) else _mentioned(text)


def _opening_a_section(sections: list[Document]) -> list[str]:
    """Return the phase in a line such as `**Phase 2: Export**` below the heading. Of several, the one under way."""
    opened = next((section for section in sections if _about_phases(section.blocks[:2])), Document([]))
    text = "\n".join(_about_phases(opened.blocks[:100]))
    under_way = (clause for clause in re.split(_CLAUSE_END, text) if re.search(_UNDER_WAY, clause))
    return next(filter(None, map(_mentioned, under_way)), []) or _mentioned(text)


def _about_phases(blocks: list[Block]) -> list[str]:
    texts = (re.sub(r"^\W+", "", block.body[:1000]) for block in blocks if block.box is None)
    return [text for text in texts if re.match(_MENTIONED_ID, text)]


def _told(sections: list[Document]) -> list[str]:
    """Return the phase that a section's first sentence speaks of, unless a milestone ends there."""
    text = next((section.blocks[0].body[:300] for section in sections if section.blocks), "")
    sentence = re.split(_CLAUSE_END, text)[0]
    return [] if re.search(_MILESTONE_OVER, sentence.lower()) else _hinted(sentence)


def _marked_as_under_way(document: Document, positions: list[Document]) -> list[str]:
    """Return the phase of the one row or item that is marked as under way."""
    lists = [*positions, *document.sections(rf".*\b(?:{PHASE_WORD})s?\b.*|progress")]
    marked = {block for section in lists for block in section.blocks if re.search(_UNDER_WAY, block.text)}
    numbered = (block for block in marked if block.kind == ROW or _mentioned(block.body[:40]))
    found = [phase for block in numbered if (phase := _opening(block.body))]
    return found[0] if len(found) == 1 else []
