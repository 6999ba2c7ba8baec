"""Every session of a working tree, and whether it is live."""

from typing import NamedTuple

from ..ledger.reader import LedgerLocation
from ..repo import edits
from . import archive, liveness
from .archive import Summary
from .workspace import Workspace


class Inventory(NamedTuple):
    summaries: dict[str, Summary]  # by id, in its order
    paths: dict[str, str]  # of each one's folder, as messages name it
    live: dict[str, LedgerLocation]


def take(workspace: Workspace) -> Inventory:
    repo, folder = workspace.repo, workspace.paths.folder
    committed = archive.summaries(repo, repo.head, folder)
    edited = map(workspace.paths.session_of, edits.inside(repo, folder).paths)
    in_doubt = {*edited, *workspace.ids_unlike(workspace.base.commits)}
    found = Inventory({}, {}, {})
    for name in workspace.possible_ids():
        if name in committed and committed[name].is_closed and name not in in_doubt:
            found.summaries[name], found.paths[name] = committed[name], f"{folder}/{name}"
        elif location := workspace.locate(name):
            found.summaries[name], found.paths[name] = archive.summary_of(location), location.shown
            if liveness.is_live(workspace, location):
                found.live[name] = location
    return found
