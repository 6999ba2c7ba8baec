"""Every session of a working tree, and whether it is live. Old ones cost a look at one file's stamp each."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from ..ledger import layout, pins, reader
from ..ledger.reader import LedgerLocation
from ..repo import tables
from ..repo.snapshot import join
from ..repo.tables import Stamp
from . import liveness, shelf, summaries
from .summaries import Summary
from .workspace import Workspace


class Inventory(NamedTuple):
    summaries: dict[str, Summary]  # by id, in its order
    live: dict[str, LedgerLocation]
    folder: str
    elsewhere: dict[str, str]  # the ledgers that may not be in that folder, as messages name them

    def shown(self, name: str) -> str:
        return self.elsewhere.get(name) or f"{self.folder}/{name}"


def take(workspace: Workspace) -> Inventory:
    stamps = shelf.stamps(workspace, layout.SESSION)
    found = summaries.in_workspace(workspace, stamps)
    completed = {name for name, summary in found.items() if summary.status == "completed"}
    landed = _landed_as_committed(workspace) & completed if completed else set()
    landed |= _landed_in_no_commit(workspace, completed - landed, stamps)
    in_doubt = (workspace.locate(name) for name in found.keys() - landed if found[name].status != "superseded")
    live = {location.id: location for location in in_doubt if location and liveness.is_live(workspace, location)}
    # Only a ledger that is in two folders at once, or in another worktree, has no stamp to tell where it is.
    elsewhere = (
        {name: join(workspace.outside, name) for name in _outside(workspace, found)} if workspace.outside else {}
    )
    unstamped = (workspace.locate(name) for name, stamp in stamps.items() if not stamp)
    elsewhere |= {location.id: location.shown for location in unstamped if location}
    return Inventory({name: found[name] for name in sorted(found)}, live, workspace.paths.folder, elsewhere)


def _outside(workspace: Workspace, names: Collection[str]) -> Collection[str]:
    return tables.file_stamps(workspace.outside or "", layout.SESSION).keys() & names


def _landed_as_committed(workspace: Workspace) -> set[str]:
    """The ledgers that the index has just as a protected branch does, where they claim completion."""
    repo, folder = workspace.repo, workspace.paths.folder
    head, tips = repo.tree(repo.head), [repo.tree(tip) for tip in workspace.upstream.landing]

    def compute() -> list[str]:
        own, found = head.folder_ids(folder), list[str]()
        for place, tip in enumerate(tips):
            theirs, there = tip.folder_ids(folder), summaries.in_commit(repo, tip, folder, place)
            found += (name for name, one in there.items() if one.claims_completion and theirs[name] == own.get(name))
        return found

    source = ([tree.folder_id(folder) for tree in (head, *tips)], repo.has_filters)
    names = tables.latest(shelf.table_name(workspace, "landed"), source, compute)
    return set(names).difference(workspace.paths.touched(repo.staged))


def _landed_in_no_commit(workspace: Workspace, names: set[str], stamps: Mapping[str, Stamp]) -> set[str]:
    """Those of which `liveness.has_landed` would surely say so, without its git processes for each."""
    repo, landing = workspace.repo, workspace.upstream.landing
    names = names.difference(repo.index.unsorted_names(workspace.paths.folder)) if names else names
    if not (names and landing):
        return set()
    # A start is written once, so the stamps of `session.md` stand for the whole of each ledger.
    source = (tuple(landing), repo.head, repo.own_email, repo.shallow_commits, len(names), tables.digest(stamps))
    table = shelf.table_name(workspace, "landed in no commit")
    return names.intersection(tables.latest(table, source, lambda: list(_by_their_commits(workspace, names, stamps))))


def _by_their_commits(workspace: Workspace, names: set[str], stamps: Mapping[str, Stamp]) -> set[str]:
    from ..repo import activity, search

    repo, landing = workspace.repo, workspace.upstream.landing
    landed = activity.landed_namings(repo, landing)
    waiting = {name.lower() for name in activity.namings(repo, filter(None, [repo.head]), landing)}
    closed = {name: stamp[0] / 1e9 for name in names if isinstance(stamp := stamps[name], tuple)}
    closed = {name: moment for name, moment in closed.items() if name.lower() not in waiting}
    named = {name for name in closed if name in landed and not landed[name].is_checkpoint}
    # A trailer counts unless it is from long before the session began, which was no later than it was closed.
    found = {name for name in named if landed[name].committed >= closed[name] - liveness.DAY}
    if earlier := named - found:
        began = _starts(workspace)
        found |= {
            name for name in earlier if landed[name].committed >= (began.get(name) or closed[name]) - liveness.DAY
        }
    if unnamed := closed.keys() - landed.keys():
        own = search.newest_by(repo, repo.own_email, landing, int(min(closed[name] for name in unnamed)))
        found |= {name for name in unnamed if own and own.time > closed[name]}
    return found


def _starts(workspace: Workspace) -> dict[str, float | None]:
    """When each session began, or 0 where it does not say."""

    def start(name: str) -> float | None:
        location = workspace.locate(name)
        return location and (reader.read_pins(location).start or pins.Start(None, 0)).time

    return tables.by_stamp(shelf.table_name(workspace, "starts"), shelf.stamps(workspace, pins.NAME), start)
