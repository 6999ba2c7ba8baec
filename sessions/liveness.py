"""Whether a session is live: open, or completed and not yet landed."""

import os
from collections.abc import Iterable

from ..ledger import layout, pins, reader, session
from ..ledger.reader import LedgerLocation
from ..repo import cache, message
from ..repo.repository import Repository
from ..repo.snapshot import Folder, Tree, join
from .workspace import MANY, Workspace, disk_path

DAY = 86400


def location_in(tree: Tree, folder: str, name: str) -> LedgerLocation | None:
    prefix = join(folder, name)
    return (
        LedgerLocation(name, tree, prefix, prefix, True)
        if layout.is_id(name) and reader.has_session(tree, prefix)
        else None
    )


def landed_copy(repo: Repository, tips: Iterable[str], folder: str, name: str) -> LedgerLocation | None:
    """The completed ledger, as one of the tips has it."""
    locations = (location_in(repo.tree(tip), folder, name) for tip in tips)
    return next(
        (location for location in locations if location and reader.read_session(location).claims_completion), None
    )


def is_live(workspace: Workspace, location: LedgerLocation) -> bool:
    """A ledger whose status can't be read is live, so that it refuses work, until it has landed."""
    fields = reader.read_session(location)
    status = fields.status or fields.shown(session.STATUS)
    if status == "superseded":
        return not (fields.status or _is_as_in_base(workspace, location))
    return not (status == "completed" and has_landed(workspace, location))


def _is_as_in_base(workspace: Workspace, location: LedgerLocation) -> bool:
    repo, path = workspace.repo, location.path(layout.SESSION)
    return any(repo.tree(tip).entry(path) == repo.index.entry(path) for tip in workspace.upstream.landing)


def has_landed(workspace: Workspace, location: LedgerLocation) -> bool:
    repo, landing = workspace.repo, workspace.upstream.landing
    copy = landed_copy(repo, landing, workspace.paths.folder, location.id)
    if not copy:
        return not location.tracked and _last_commit_landed(workspace, location)
    # A session that was reviewed again since then has new work on its way.
    path = copy.path(pins.NAME)
    if not location.tracked or (own := repo.index.entry(path)) in [repo.tree(tip).entry(path) for tip in landing]:
        return True
    return own == repo.tree(repo.merge_base(filter(None, [repo.head]), landing)).entry(path)


def _last_commit_landed(workspace: Workspace, location: LedgerLocation) -> bool:
    """For a ledger that is in no commit. Its commits are known by their trailer, or else by their time."""
    from ..repo import search

    repo, landing = workspace.repo, workspace.upstream.landing
    if not landing:
        return False
    landed = search.newest_naming(repo, location.id, landing, since=int(began(workspace, location)) - DAY)
    waiting = search.newest_naming(repo, location.id, [repo.head], landing) if repo.head else None
    if waiting:
        return bool(landed and landed.time > waiting.time)  # A squash or rebase on the server makes other commits.
    if landed:
        return not message.parse(repo.message(landed.commit)).checkpoint
    closed = last_written(location)
    own = search.newest_by(repo, repo.own_email, landing, int(closed))
    return bool(own and not repo.written_before(own.commit, own.time, closed))


def last_written(location: LedgerLocation) -> float:
    return os.stat(disk_path(location, layout.SESSION)).st_mtime


def began(workspace: Workspace, location: LedgerLocation) -> float:
    """`start` records the moment. For a hand-written ledger, its oldest trace stands in."""
    start = reader.read_pins(location).start
    if start:
        return start.time
    times = [workspace.state.seen.get(location.id, float("inf"))]
    if disk := location if isinstance(location.files, Folder) else workspace.on_disk(location.id):
        folder = disk_path(disk)
        times += [os.lstat(os.path.join(folder, name)).st_mtime for name in ("", *os.listdir(folder))]
    return min(min(times), 2.0**32)


def _tracked_candidates(workspace: Workspace) -> list[str]:
    """Sessions that may be live, found without opening every old ledger."""
    repo, folder, upstream = workspace.repo, workspace.paths.folder, workspace.upstream
    if not repo.head or not (folder_id := repo.tree(repo.head).folder_id(folder)):
        return []
    head = repo.tree(repo.head)
    tips = upstream.tips or upstream.landing

    def differing(others: Iterable[Tree]) -> set[str]:
        unlike = [head.names_unlike(other, folder) for other in others]
        return set.intersection(*unlike) if unlike else set(head.names(folder))

    names = differing(map(repo.tree, tips))
    if upstream.tips:
        return [*names & differing([repo.tree(repo.merge_base([repo.head], tips))])] if names else []

    def not_closed() -> list[str]:
        ids = head.folder_ids(folder)

        def is_open(name: str) -> bool:
            blob = repo.objects.get(f"{ids[name]}:{layout.SESSION}")
            return bool(blob and not session.surely_closed(blob[1] or b""))

        if len(ids) < MANY:
            return list(filter(is_open, ids))
        from ..repo import tables

        return [name for name, found in tables.by_stamp("not closed", ids, is_open).items() if found]

    return [*names, *cache.remember(f"not closed\0{folder_id}", not_closed)]


def _untracked_candidates(workspace: Workspace) -> list[str]:
    repo, landing = workspace.repo, workspace.upstream.landing
    names = workspace.untracked_ids()
    if not names:
        return []
    # A closed ledger that nothing here has used since the last landing is history.
    last = repo.last_time(landing) if landing else 0
    roots = [*filter(None, [workspace.outside]), os.path.join(repo.root, workspace.paths.folder)]
    if len(names) >= MANY:
        from . import shelf

        names = list(set(names).difference(*(shelf.closed_before(workspace, root, last) for root in roots)))
    return [
        name
        for name in names
        if not any(_closed_before(os.path.join(root, name, layout.SESSION), last) for root in roots)
    ]


def _closed_before(path: str, moment: int) -> bool:
    try:
        if not os.path.isfile(path) or os.stat(path).st_mtime >= moment:
            return False
        with open(path, "rb") as file:
            return session.surely_closed(file.read(1 << 16))
    except OSError:
        return False


def own_live(workspace: Workspace) -> list[LedgerLocation]:
    """Live sessions that were not set aside, and did not come unchanged from the remote's default branch."""
    staged = workspace.paths.touched(workspace.repo.staged)
    names = {*_tracked_candidates(workspace), *_untracked_candidates(workspace), *staged} - set(workspace.state.aside)
    if workspace.repo.merge_heads:
        names -= set(staged) - set(workspace.paths.touched(workspace.repo.own_changes()))
    return [location for location in map(workspace.locate, sorted(names)) if location and is_live(workspace, location)]
