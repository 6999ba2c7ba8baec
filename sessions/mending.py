"""Settling a merge conflict in a ledger, with what each side recorded."""

import contextlib

from ..ledger import conflicts, layout, lessons, pins, rounds, session, session_edit
from ..repo import content, text
from ..repo.errors import LedgergateError
from ..rules import records
from . import recording
from .editor import Editor

_FILES = (layout.SESSION, pins.NAME, layout.PLAN, layout.DECISIONS, layout.REVIEWS, layout.LESSONS)
# What a field says where the two sides disagree.
_CAUTIOUS = {session.STATUS: "active", session.VERDICT: "pending", session.LESSONS: "pending"}


def mend(editor: Editor) -> list[str]:
    """Join the two sides of each file that has a conflict, and return their names."""
    location = editor.location
    marked = {name: own for name in _FILES if conflicts.line_of(own := location.files.text(location.path(name)) or "")}
    if pins.NAME in marked:
        editor.put_pins(_joined_pins(editor, marked[pins.NAME]))
    for name in marked.keys() & {layout.DECISIONS, layout.REVIEWS}:
        _write(editor, name, conflicts.with_all_sections(*conflicts.sides(marked[name])))
    for name in marked.keys() & {layout.SESSION, layout.PLAN}:
        _write(editor, name, conflicts.with_all_lines(marked[name]))
    if layout.LESSONS in marked:
        ours, theirs = conflicts.sides(marked[layout.LESSONS])
        _write(editor, layout.LESSONS, ours)
        sections = lessons.parse(theirs).sections
        recording.later_lessons(editor, [sections.get(title.lower()) for title in lessons.SECTIONS])
    if marked:
        _settle_fields(editor)
    return list(marked)


def _write(editor: Editor, name: str, joined: str) -> None:
    if line := conflicts.line_of(joined):
        path = f"{editor.location.shown}/{name}"
        raise LedgergateError("the conflict's markers are damaged", path=path, line=line, fix="take them out by hand")
    editor.edit(name, lambda old: joined.replace("\n", text.line_ending(old)))


def _joined_pins(editor: Editor, marked: str) -> pins.Pins:
    """Return the pins of both sides. A side that can't be read is left out: the next check and review pin anew."""
    # During a merge, git has each side whole. The lines that it merged around the markers may be no JSON.
    whole = content.sides_of_conflict(editor.workspace.repo, editor.location.path(pins.NAME))
    readable = []
    for side in map(text.decode, whole) if whole else conflicts.sides(marked):
        with contextlib.suppress(LedgergateError):
            readable.append(pins.parse(side))
    if len({one.start for one in readable} - {None}) > 1:
        message = "both sides of this merge have a session of this id"
        raise LedgergateError(message, fix=records.parting(editor.location.shown))
    return conflicts.joined_pins(*readable) if len(readable) == 2 else next(iter(readable), pins.Pins())


def _settle_fields(editor: Editor) -> None:
    """Give each field on which the sides disagree its cautious value. A block on either side stands."""
    ledger = editor.ledger
    settled = {label: value for label, value in _CAUTIOUS.items() if len(ledger.session.choices(label)) > 1}
    if rounds.standing_blocks(ledger.pins.rounds) or rounds.BLOCK in ledger.session.choices(session.VERDICT):
        settled[session.VERDICT] = rounds.BLOCK
    if session.VERDICT in settled and ledger.session.claims_completion:
        settled[session.STATUS] = "active"
    for label, value in settled.items():
        recording.set_field(editor, label, value)
    editor.edit(layout.SESSION, session_edit.without_repeated_fields)
