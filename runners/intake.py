"""What a session takes in before its work is checked or reviewed: commits made without it, and its builders."""

import contextlib

from ..judge.doors import working_tree
from ..ledger import reader, rounds, session
from ..ledger.reader import LedgerLocation
from ..repo import seen
from ..repo.errors import LedgergateError
from ..sessions import builders, editor, recording, refresh
from ..sessions.workspace import Workspace
from .scope import Scope


def take_in(workspace: Workspace, location: LedgerLocation) -> None:
    """Make the branch's commits that have no owner the session's, so that its block or failed check holds them."""
    if not workspace.config.has_gates:
        return
    ledger = editor.Editor(workspace, location).check_readable()
    if marks := Scope(workspace, ledger).commits_without_owner():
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


def name_builders(workspace: Workspace, location: LedgerLocation) -> None:
    """Record in the ledger the builders that the agent hooks saw."""
    if found := builders.unrecorded(workspace, editor.Editor(workspace, location).check_readable()):
        end_outdated_ship(workspace, location)
        with editor.editing(workspace, location) as edit:
            builders.record(edit, found)


def name_builders_in_commit(workspace: Workspace, session: str, direct: bool) -> None:
    """Record the builders in a commit: its ledger may be kept by hand, or go to a clone that has none of our notes."""
    location = workspace.locate(session)
    if not location or refresh.is_frozen(workspace, ledger := reader.read(location)):
        return
    is_closed, in_the_way = ledger.session.claims_completion, list[str]()
    with contextlib.suppress(LedgergateError):  # The gate tells of a ledger that can't be read.
        if found := builders.unrecorded(workspace, ledger):
            _, in_the_way = refresh.write_both_copies(workspace, location, builders.rewrites(ledger, found), direct)
        if is_closed and not in_the_way:
            seen.end_session(workspace.repo.common_dir, workspace.repo.root)
