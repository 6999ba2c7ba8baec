"""Taking commits that were made without a session into the session that checks and reviews them."""

from ledgergate.judge.scope import Scope
from ledgergate.ledger.reader import LedgerLocation
from ledgergate.sessions import editor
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
