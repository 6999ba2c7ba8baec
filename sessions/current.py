"""Which session a commit, or a command, belongs to."""

import os
from collections.abc import Iterable
from typing import NamedTuple

from ledgergate.ledger import reader
from ledgergate.ledger.reader import Home
from ledgergate.sessions import liveness
from ledgergate.sessions.workspace import Workspace


class Resolution(NamedTuple):
    home: Home | None = None
    candidates: tuple[str, ...] = ()  # several, so none was picked
    unknown: str | None = None  # a name that is no session's


def named_in_environment() -> str | None:
    return os.environ.get("LEDGERGATE_SESSION", "").strip() or None


def _only(homes: list[Home]) -> Resolution:
    """One broken ledger never stops another session's commits."""
    homes = [home for home in homes if reader.read_session(home).status] or homes
    return Resolution(homes[0]) if len(homes) == 1 else Resolution(candidates=tuple(home.id for home in homes))


def resolve(workspace: Workspace, named: str | None, touched: Iterable[str]) -> Resolution:
    if named:
        home = workspace.home(named)
        return Resolution(home) if home else Resolution(unknown=named)
    live = [home for home in map(workspace.home, touched) if home and liveness.is_live(workspace, home)]
    if readable := [home for home in live if reader.read_session(home).status]:
        return _only([home for home in readable if home.id == workspace.selected] or readable)
    selected = workspace.home(workspace.selected or "")
    if selected and liveness.is_live(workspace, selected):
        return Resolution(selected)
    return _only(list({home.id: home for home in (*live, *liveness.own_live(workspace))}.values()))


def for_command(workspace: Workspace, named: str | None = None) -> Resolution:
    """The selection comes first here, and a selected session can still be worked on after it has landed."""
    found = resolve(workspace, named or named_in_environment(), ())
    if found.home or found.candidates or found.unknown:
        return found
    return Resolution(workspace.home(workspace.selected or ""))
