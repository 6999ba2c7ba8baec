"""The models that the agent hooks saw at work: who runs this command, and who changed the work."""

import re
import time
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from ledgergate.ledger import inline, models, rounds, secrets
from ledgergate.ledger.reader import Ledger
from ledgergate.repo import seen
from ledgergate.repo.repository import Repository
from ledgergate.repo.seen import Note
from ledgergate.sessions import reviews
from ledgergate.sessions.editor import Editor
from ledgergate.sessions.recording import field_text, set_field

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


def edits(repo: Repository) -> list[Note]:
    return seen.read(repo.common_dir, seen.EDIT)


def of_work(
    repo: Repository, ledger: Ledger, notes: Iterable[Note], work: Collection[str], base: str | None
) -> list[str]:
    """The models that changed a file of the work, since the commit that the work builds on or the session's start."""
    paths, start = set(map(seen.digest, work)), ledger.pins.start
    last = {(note.model, note.worktree, note.branch): note for note in notes if note.what in paths}
    base_time = repo.last_time([base]) if base and last else 0
    recent = (
        note
        for note in last.values()
        if not base or repo.written_before(base, base_time, note.at) or (start and start.time < note.at)
    )
    return list(filter(None, (_selector(note.model) for note in recent if _has_come_here(repo, note))))


def _has_come_here(repo: Repository, edit: Note) -> bool:
    """An edit on another branch either went into that branch's next commit, or still lies in its working tree."""
    if edit.branch == repo.branch:
        return True
    is_this_worktree = edit.worktree == seen.digest(repo.root)
    if not (ref := repo.refs.get(edit.branch)):
        return is_this_worktree or edit.branch.startswith("refs/")  # A branch is deleted once it is merged.
    if repo.written_before(ref.commit, repo.last_time([ref.commit]), edit.at):
        return is_this_worktree
    return bool(repo.head and repo.contains(repo.head, ref.commit))


def _label(ledger: Ledger) -> str:
    return reviews.fields_of(rounds.CODE, ledger.session)[0]


def name(editor: Editor, model: str) -> None:
    """Add a model to the field of the builders, unless it is there."""
    ledger = editor.check_readable()
    fields, label = ledger.session, _label(ledger)
    if models.underlying(model) not in (known := models.of_stage(fields, label)):
        # A note after a dash would hide a model that came after it.
        value = fields.value(label)
        first = f"{field_text(model)}, {value}" if re.search(r"[—–]|\s-\s", value) else f"{value}, {field_text(model)}"
        set_field(editor, label, first if known else field_text(model))


def how_known(ledger: Ledger) -> str:
    """Of the builders that the field names: `seen`, `typed`, or `seen and typed`."""
    label = _label(ledger)
    seen_there = ledger.pins.seen.get(label, ())
    ways = {"seen" if models.is_among(one, seen_there) else "typed" for one in models.of_stage(ledger.session, label)}
    return " and ".join(sorted(ways))


def unrecorded(ledger: Ledger, found: Iterable[str]) -> list[str]:
    known = set(map(models.underlying, ledger.pins.seen.get(_label(ledger), ())))
    return list({models.underlying(one): one for one in found if models.underlying(one) not in known}.values())


def record(editor: Editor, found: Sequence[str]) -> None:
    """In the field, and in the pins, where an edit of the field does not take them back."""
    for model in found:
        name(editor, model)
    ledger = editor.ledger
    label, known = _label(ledger), ledger.pins.seen
    editor.put_pins(ledger.pins._replace(seen={**known, label: (*known.get(label, ()), *found)}))
