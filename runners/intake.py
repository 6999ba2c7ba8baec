"""What a session takes in before its work is checked or reviewed: commits made without it, and who built the work."""

import contextlib
from collections.abc import Collection

from ..judge import working_tree
from ..judge.scope import Scope
from ..ledger import models, reader, rounds, session
from ..ledger.reader import Ledger, LedgerLocation
from ..repo import seen
from ..repo.errors import LedgergateError
from ..sessions import builders, editor, recording, refresh, reviews, seen_edits
from ..sessions.builders import Caller
from ..sessions.workspace import Workspace
from .subject import Subject


def take_in(workspace: Workspace, location: LedgerLocation) -> None:
    """The gates would take such commits for upstream's, and so let them past their own block or failed check."""
    if not workspace.config.has_gates:
        return
    ledger = editor.Editor(workspace, location).check_readable()
    if marks := Scope(workspace, ledger).commits_without_session():
        with editor.editing(workspace, location) as edit:
            pins = edit.ledger.pins
            edit.put_pins(pins._replace(commits=tuple(dict.fromkeys([*pins.commits, *marks]))))


def end_outdated_ship(workspace: Workspace, location: LedgerLocation) -> bool:
    """Set a hand-written ship back to pending if work came after it, and return whether it did.

    Such a ship reaches up to the last change of `session.md`, and a command's note there is not its reviewer's word.
    """
    ledger = editor.Editor(workspace, location).check_readable()
    if ledger.session.choice(session.VERDICT) != rounds.SHIP or ledger.pins.review is not None:
        return False
    if not working_tree.facts_of(workspace, ledger).review.stale:
        return False
    with editor.editing(workspace, location) as edit:
        recording.set_field(edit, session.VERDICT, "pending")
        if ledger.session.claims_completion:
            recording.set_field(edit, session.STATUS, "active")
    return True


def name_builders(workspace: Workspace, location: LedgerLocation, caller: Caller | None = None) -> None:
    """Record each model that was seen to change the work, and a `caller` with new work whose making nobody saw."""
    if not seen.exist(workspace.repo.common_dir):
        return
    ledger = editor.Editor(workspace, location).check_readable()
    subject = Subject(workspace, ledger, rounds.CODE)
    if refresh.is_frozen(workspace, ledger) and not subject.unseen:
        return
    edited = seen_edits.in_work(workspace.repo, ledger, subject.changes, subject.base_commit)
    found = [model for path in edited for model in edited[path]]
    if caller and _hands_in_its_own(ledger, subject, edited, caller):
        found.append(caller.model)
    if new := builders.unrecorded(ledger, found):
        end_outdated_ship(workspace, location)
        with editor.editing(workspace, location) as edit:
            builders.record(edit, new)


def name_builders_in_commit(workspace: Workspace, session: str, direct: bool) -> None:
    """For a ledger that is kept by hand, and for a checkpoint, which may go to a clone that has none of our notes.

    If an unstaged edit is in the way, or the ledger can't be read, it is left to the next command.
    """
    repo, location = workspace.repo, workspace.locate(session)
    if not location or refresh.is_frozen(workspace, ledger := reader.read(location)):
        return
    with contextlib.suppress(LedgergateError):
        scope, staged = Scope(workspace, ledger), workspace.paths.work(repo.staged)
        edited = seen_edits.in_work(repo, ledger, scope.changes(staged), scope.base_commit(staged))
        if new := builders.unrecorded(ledger, (model for path in edited for model in edited[path])):
            refresh.write_both_copies(workspace, location, builders.rewrites(ledger, new), direct)


def _hands_in_its_own(ledger: Ledger, subject: Subject, edited: Collection[str], caller: Caller) -> bool:
    """Not every edit can be seen: a script may make it. Where edits were seen, the caller may only be the reviewer."""
    builder, reviewer = reviews.fields_of(rounds.CODE, ledger.session)
    is_reviewer = models.is_among(caller.model, ledger.models_at(reviewer))
    if subject.work and not (edited or is_reviewer or ledger.models_at(builder)):
        return True
    if is_reviewer and not ledger.pins.rounds:  # The ledger is kept by hand, and no pins say what it has seen.
        return False
    return bool(subject.unseen) and not any(path in edited for path in subject.unseen)
