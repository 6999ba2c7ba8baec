"""The models that the agent hooks saw at work: who runs this command, and who built the work."""

import re
import time
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ..ledger import inline, layout, models, pins, rounds, secrets, session, session_edit
from ..ledger.pins import Pins
from ..ledger.reader import Ledger
from ..repo import history, seen, text
from ..repo.repository import Repository
from . import reviews
from .editor import Editor
from .recording import field_text
from .refresh import Rewrite
from .workspace import Workspace

# From the hook to the command. The user may be asked in between, and other commands of its line may come first.
_LONGEST_WAIT = 30 * 60
_HANDING_IN = ("ledgergate verify", "ledgergate review run", "ledgergate finish")
_NAMES_NO_MODEL = ("auto", "default")


class Caller(NamedTuple):
    model: str
    subagent: str  # its kind; empty for the agent that the user talks to


def caller(repo: Repository, words: Sequence[str]) -> Caller | None:
    """Return the agent that runs the ledgergate command with these arguments, or None for a person."""
    pending: list[seen.Note] = []
    for note in seen.read(repo.common_dir):
        if note.kind == seen.STOP:
            pending = [call for call in pending if call.conversation != note.conversation]
        elif note.kind == seen.action_of(words) and time.time() - note.at < _LONGEST_WAIT:
            pending.append(note)
    # The shell may have expanded some words, and `cd` may have gone to a folder that the hook could not tell.
    same_words = [call for call in pending if call.what == seen.digest(words)]
    likely = same_words or [call for call in pending if call.worktree == repo.root]
    if not likely or not (model := _selector(likely[-1].model)):
        return None
    return Caller(model, inline.shorten(inline.one_line(secrets.mask(likely[-1].agent)), 60))


def unrecorded(workspace: Workspace, ledger: Ledger) -> list[str]:
    """Return the builders that the hooks saw, and that the ledger's pins lack."""
    builder, reviewer = reviews.fields_of(rounds.CODE, ledger.session)
    notes = [*_of_branches_in_work(workspace), *seen.of_session(workspace.repo.common_dir, workspace.repo.root)]
    found = [note.model for note in notes if _builds(workspace, note)]
    if not (found or ledger.models_at(builder)):
        handed_in = dict.fromkeys(note.model for note in notes if note.kind in _HANDING_IN and not note.agent)
        found = [model for model in handed_in if not models.is_among(model, ledger.models_at(reviewer))]
    known = set(map(models.underlying, ledger.pins.seen.get(builder, ())))
    named = filter(None, map(_selector, dict.fromkeys(found)))
    return list({models.underlying(one): one for one in named if models.underlying(one) not in known}.values())


def _of_branches_in_work(workspace: Workspace) -> Iterator[seen.Note]:
    """Yield the notes that no session has closed, of each branch that HEAD has and the base lacks."""
    repo, base = workspace.repo, workspace.base
    for ref, notes in seen.unclosed_on_branches(repo.common_dir).items():
        tip = repo.refs[ref].commit if ref in repo.refs and ref != base.local_default else None
        if tip and repo.head and tip in history.unreached(repo, [repo.head], base.commits):
            yield from notes


def _builds(workspace: Workspace, note: seen.Note) -> bool:
    return note.kind == seen.COMMAND or (note.kind == seen.EDIT and workspace.paths.is_work(note.what))


def _selector(model: str) -> str:
    """Return a model's name without any cloud account or local folder, or "" if it names no model."""
    if re.search(r"arn:|(?:^|/)[/~]|\\", model):
        model = re.split(r"[/\\]", model)[-1]
    model = re.sub(r"[^\w./:@\[\]=-]+", "-", secrets.mask(model))[:100]
    return "" if models.underlying(model) in (None, *_NAMES_NO_MODEL) else model


def _label(ledger: Ledger) -> str:
    return reviews.fields_of(rounds.CODE, ledger.session)[0]


def _named_in(old: str, label: str, found: Iterable[str]) -> str:
    """Return the text of session.md with the models added to a field."""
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
    """Return the builders' field, with any model that was seen and has been taken out of it."""
    label = _label(ledger)
    typed = models.of_stage(ledger.session, label)
    lost = (model for model in ledger.pins.seen.get(label, ()) if not models.is_among(model, typed))
    return ", ".join([*([ledger.session.value(label).strip("`")] if typed else []), *lost])


def how_known(ledger: Ledger) -> str:
    """Return how the builders are known: `seen`, `typed`, or `seen and typed`."""
    label = _label(ledger)
    seen_there = ledger.pins.seen.get(label, ())
    ways = {"seen" if models.is_among(one, seen_there) else "typed" for one in ledger.models_at(label)}
    return " and ".join(sorted(ways))


def _noted_in(stored: Pins, label: str, found: Sequence[str]) -> Pins:
    return stored._replace(seen={**stored.seen, label: tuple(dict.fromkeys([*stored.seen.get(label, ()), *found]))})


def record(editor: Editor, found: Sequence[str]) -> None:
    """Add builders to their field, and to the pins, where an edit of the field does not take them back."""
    name(editor, *found)
    editor.put_pins(_noted_in(editor.ledger.pins, _label(editor.ledger), found))


def rewrites(ledger: Ledger, found: Sequence[str]) -> dict[str, Rewrite]:
    """Return the edits that `record` makes, for a commit, which has a staged and a working copy of each file."""
    label = _label(ledger)
    return {
        layout.SESSION: lambda old: _named_in(old, label, found),
        pins.NAME: lambda old: pins.dump(_noted_in(pins.parse(old) if old else Pins(), label, found)),
    }
