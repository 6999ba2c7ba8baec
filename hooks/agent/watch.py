"""Noting which model changes which file, and which one runs a ledgergate command. No ledger is written here."""

import os

from ...repo import seen
from ...repo.seen import Note
from .event import Event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from .commands import Call

_WATCHED = ("start", "verify", "finish", "close", "set", "review run", "review ship", "review block")
_MOST_PATHS = 50  # of one command


def edit(event: Event) -> None:
    if not (paths := event.edited):
        from . import writes

        paths = writes.in_patch(event.patch)
    _note_edits(event, event.folder, paths)


def commands(event: Event, steps: "Iterable[tuple[Call, str]]") -> None:
    from . import ours, writes

    for call, folder in steps:
        paths = [call.expanded(path) for path in writes.of(call)[-_MOST_PATHS:]]
        _note_edits(event, folder, paths)
        # Its files come from a pattern, a loop or a pipe.
        is_vague = writes.edits_in_place(call) and not any(os.path.isfile(os.path.join(folder, one)) for one in paths)
        if is_vague and (place := _place(folder)):
            _add(place, event, seen.EDIT, what=seen.SOME_FILES)
        words = ours.arguments(call)
        if (action := seen.action_of(words)) in _WATCHED and (place := _place(folder) or _place(event.folder)):
            _add(place, event, seen.CALL, action=action, what=seen.digest("\0".join(words)))


def model(event: Event) -> None:
    """Gemini names the model before each request to it, and not with the tool that it then calls."""
    if event.model and event.model != _last_model(event) and (place := _place(event.folder)):
        _add(place, event, seen.MODEL)


def stop(event: Event) -> None:
    """A command that is typed from now on is the user's, though the agent may have proposed the same."""
    if place := _place(event.folder):
        place.add(Note(seen.STOP, conversation=seen.digest(event.conversation)))


def _place(path: str) -> seen.Place | None:
    return seen.place_of(os.path.realpath(path))


def _note_edits(event: Event, folder: str, paths: "list[str]") -> None:
    for path in (os.path.realpath(os.path.join(folder, os.path.expanduser(one))) for one in paths if "\0" not in one):
        if place := seen.place_of(path):
            what = seen.digest(os.path.relpath(path, place.root).replace(os.sep, "/"))
            _add(place, event, seen.EDIT, what=what, before="" if event.is_past else seen.state_of(path))


def _last_model(event: Event) -> str:
    place, conversation = _place(event.folder), seen.digest(event.conversation)
    notes = seen.read(place.common_dir, seen.MODEL) if place else []
    return next((note.model for note in reversed(notes) if note.conversation == conversation), "")


def _add(place: seen.Place, event: Event, kind: str, **about: str) -> None:
    event.model = event.model or _last_model(event)
    if event.model:
        who = {"model": event.model, "agent": event.agent, "conversation": seen.digest(event.conversation)}
        place.add(Note(kind, None, **about, **who))
