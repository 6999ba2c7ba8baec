"""The models that the agent hooks saw at work: who runs this command, and how a builder is recorded."""

import re
import time
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..ledger import inline, layout, models, pins, rounds, secrets, session, session_edit
from ..ledger.pins import Pins
from ..ledger.reader import Ledger
from ..repo import seen, text
from ..repo.repository import Repository
from . import reviews
from .editor import Editor
from .recording import field_text
from .refresh import Rewrite

# From the hook to the command. The user may be asked in between, and other commands of its line may come first.
_LONGEST_WAIT = 30 * 60
_NAMES_NO_MODEL = ("auto", "default")


class Caller(NamedTuple):
    model: str
    subagent: str  # its kind; empty for the agent that the user talks to


def caller(repo: Repository, words: Sequence[str]) -> Caller | None:
    """The agent that runs the ledgergate command with these arguments. None for a person."""
    action, notes = seen.action_of([*words]), seen.read(repo.common_dir)
    stops = {note.conversation: note.at for note in notes if note.kind == seen.STOP}
    calls = [note for note in notes if note.action == action and time.time() - note.at < _LONGEST_WAIT]
    pending = [note for note in calls if note.at > stops.get(note.conversation, 0)]
    # The shell may have expanded some words, and `cd` may have gone to a folder that the hook could not tell.
    what, worktree = seen.digest("\0".join(words)), seen.digest(repo.root)
    likely = (note for note in reversed(pending) if note.what == what or note.worktree == worktree)
    note = max(likely, key=lambda note: (note.what == what, note.worktree == worktree), default=None)
    if not (note and (model := _selector(note.model))):
        return None
    return Caller(model, inline.shorten(inline.one_line(secrets.mask(note.agent)), 60))


def _selector(model: str) -> str:
    """Fit for a ledger: no cloud account and no folder of this machine. Empty if it names no model."""
    if re.search(r"arn:|(?:^|/)[/~]|\\", model):
        model = re.split(r"[/\\]", model)[-1]
    model = re.sub(r"[^\w./:@\[\]=-]+", "-", secrets.mask(model))[:100]
    return "" if models.underlying(model) in (None, *_NAMES_NO_MODEL) else model


def _label(ledger: Ledger) -> str:
    return reviews.fields_of(rounds.CODE, ledger.session)[0]


def _named_in(old: str, label: str, found: Iterable[str]) -> str:
    """session.md, with each of the models in that field."""
    for model in found:
        fields = session.parse(text.normalize(old))
        if models.underlying(model) not in (known := models.of_stage(fields, label)):
            # A note after a dash would hide a model that came after it.
            value, new = fields.value(label), field_text(model)
            both = f"{new}, {value}" if re.search(r"[—–]|\s-\s", value) else f"{value}, {new}"
            old = session_edit.set_field(old, label, both if known else new)
    return old


def name(editor: Editor, *found: str) -> None:
    """Add models to the field of the builders, unless they are there."""
    label = _label(editor.check_readable())
    editor.edit(layout.SESSION, lambda old: _named_in(old, label, found))


def described(ledger: Ledger) -> str:
    """The builders' field, and those that were seen and have been taken out of it."""
    label = _label(ledger)
    typed = models.of_stage(ledger.session, label)
    lost = (model for model in ledger.pins.seen.get(label, ()) if not models.is_among(model, typed))
    return ", ".join([*([ledger.session.value(label).strip("`")] if typed else []), *lost])


def how_known(ledger: Ledger) -> str:
    """`seen`, `typed`, or `seen and typed`."""
    label = _label(ledger)
    seen_there = ledger.pins.seen.get(label, ())
    ways = {"seen" if models.is_among(one, seen_there) else "typed" for one in ledger.models_at(label)}
    return " and ".join(sorted(ways))


def unrecorded(ledger: Ledger, found: Iterable[str]) -> list[str]:
    known = set(map(models.underlying, ledger.pins.seen.get(_label(ledger), ())))
    named = filter(None, map(_selector, dict.fromkeys(found)))
    return list({models.underlying(one): one for one in named if models.underlying(one) not in known}.values())


def _noted_in(stored: Pins, label: str, found: Sequence[str]) -> Pins:
    return stored._replace(seen={**stored.seen, label: tuple(dict.fromkeys([*stored.seen.get(label, ()), *found]))})


def record(editor: Editor, found: Sequence[str]) -> None:
    """In the field, and in the pins, where an edit of the field does not take them back."""
    name(editor, *found)
    editor.put_pins(_noted_in(editor.ledger.pins, _label(editor.ledger), found))


def rewrites(ledger: Ledger, found: Sequence[str]) -> dict[str, Rewrite]:
    """As `record`, for a commit, which has a staged and a working copy of each file."""
    label = _label(ledger)
    return {
        layout.SESSION: lambda old: _named_in(old, label, found),
        pins.NAME: lambda old: pins.dump(_noted_in(pins.parse(old) if old else Pins(), label, found)),
    }
