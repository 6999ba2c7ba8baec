"""What a session takes in before its work is checked or reviewed: commits made without it, and who built the work."""

from ledgergate.judge.scope import Scope
from ledgergate.ledger import models, rounds
from ledgergate.ledger.reader import Ledger, LedgerLocation
from ledgergate.runners.subject import Subject
from ledgergate.sessions import builders, editor, refresh, reviews
from ledgergate.sessions.builders import Caller
from ledgergate.sessions.workspace import Workspace


def take_in(workspace: Workspace, location: LedgerLocation) -> None:
    """The gates would take such commits for upstream's, and so let them past their own block or failed check."""
    if not workspace.config.has_gates:
        return
    ledger = editor.Editor(workspace, location).check_readable()
    if marks := Scope(workspace, ledger).commits_without_session():
        with editor.editing(workspace, location) as edit:
            pins = edit.ledger.pins
            edit.put_pins(pins._replace(commits=tuple(dict.fromkeys([*pins.commits, *marks]))))


def name_builders(workspace: Workspace, location: LedgerLocation, caller: Caller | None = None) -> None:
    """Record each model that was seen to change the work, and a `caller` that hands in work which is new.

    Not every edit can be seen: a script may make it.
    """
    edits = builders.edits(workspace.repo)
    if not (edits or caller):
        return
    ledger = editor.Editor(workspace, location).check_readable()
    subject = Subject(workspace, ledger, rounds.CODE)
    if refresh.is_frozen(workspace, ledger) and not subject.is_new:
        return
    found = builders.of_work(workspace.repo, ledger, edits, subject.work, subject.base_commit)
    if caller and subject.is_new and not _is_there_to_review(ledger, caller):
        found.append(caller.model)
    if new := builders.unrecorded(ledger, found):
        with editor.editing(workspace, location) as edit:
            builders.record(edit, new)


def _is_there_to_review(ledger: Ledger, caller: Caller) -> bool:
    """In a ledger that is kept by hand, no pins say what the reviewer has seen."""
    label = reviews.fields_of(rounds.CODE, ledger.session)[1]
    return not ledger.pins.rounds and models.is_among(caller.model, ledger.models_at(label))
