"""Whether a session is live: open, or completed and not yet landed."""

import os
import re
from collections.abc import Iterable

from ledgergate.ledger import layout, pins, reader, session
from ledgergate.ledger.reader import Home
from ledgergate.repo import cache, message
from ledgergate.repo.repository import Repository
from ledgergate.repo.snapshot import Folder, Tree, join
from ledgergate.sessions.workspace import Workspace, disk_path


def home_in(tree: Tree, folder: str, name: str) -> Home | None:
    prefix = join(folder, name)
    return Home(name, tree, prefix, prefix, True) if layout.is_id(name) and reader.has_session(tree, prefix) else None


def landed_copy(repo: Repository, tips: Iterable[str], folder: str, name: str) -> Home | None:
    """The completed ledger, as one of the tips has it."""
    homes = (home_in(repo.tree(tip), folder, name) for tip in tips)
    return next((home for home in homes if home and reader.read_session(home).claims_completion), None)


def is_live(workspace: Workspace, home: Home) -> bool:
    """A ledger whose status can't be read is live, so that it refuses work."""
    status = reader.read_session(home).status
    return status != "superseded" and not (status == "completed" and has_landed(workspace, home))


def has_landed(workspace: Workspace, home: Home) -> bool:
    repo, landing = workspace.repo, workspace.upstream.landing
    copy = landed_copy(repo, landing, workspace.paths.folder, home.id)
    if not copy:
        return not home.tracked and _last_commit_landed(workspace, home)
    # A session that was reviewed again since then has new work on its way.
    path = copy.path(pins.NAME)
    if not home.tracked or (own := repo.index.entry(path)) in [repo.tree(tip).entry(path) for tip in landing]:
        return True
    return own == repo.tree(repo.merge_base(filter(None, [repo.head]), landing)).entry(path)


def trailer_search(name: str) -> tuple[str, ...]:
    escaped = re.sub(r"[][\\.*^$]", r"\\\g<0>", name)
    return "--basic-regexp", "-i", f"--grep=^ *{message.SESSION_TRAILER}: *{escaped} *$"


def _last_commit_landed(workspace: Workspace, home: Home) -> bool:
    """For a ledger that is in no commit. Its commits are known by their trailer, or else by their time."""
    repo, landing = workspace.repo, workspace.upstream.landing
    if not landing:
        return False

    def newest(*arguments: str) -> tuple[int, str] | None:
        found = repo.git.text("rev-list", "-1", "--timestamp", *arguments, "--").split()
        return (int(found[0]), found[1]) if found else None

    since = f"--max-age={int(began(workspace, home)) - 86400}"
    landed = newest(since, *trailer_search(home.id), *landing)
    waiting = newest(*trailer_search(home.id), repo.head, "--not", *landing) if repo.head else None
    if waiting:
        return bool(landed and landed[0] > waiting[0])  # A squash or rebase on the server makes other commits.
    if landed:
        return not message.parse(repo.message(landed[1])).checkpoint
    closed = os.stat(disk_path(home, layout.SESSION)).st_mtime
    own = newest("--fixed-strings", "-i", f"--author=<{own_email(repo)}>", f"--max-age={int(closed)}", *landing)
    return bool(own and not repo.written_before(own[1], own[0], closed))


def own_email(repo: Repository) -> str:
    return (repo.git.maybe("var", "GIT_AUTHOR_IDENT") or "").partition("<")[2].partition(">")[0].lower()


def began(workspace: Workspace, home: Home) -> float:
    """`start` records the moment. For a hand-written ledger, its oldest trace stands in."""
    start = reader.read(home).pins.start
    if start:
        return start.time
    times = [workspace.state.seen.get(home.id, float("inf"))]
    if disk := home if isinstance(home.files, Folder) else workspace.on_disk(home.id):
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

    def differing(others: Iterable[Tree], names: list[str]) -> list[str]:
        for other in others:
            same = other.folder_id(folder) == folder_id
            names = (
                []
                if same
                else [n for n in names if other.folder_id(f"{folder}/{n}") != head.folder_id(f"{folder}/{n}")]
            )
        return names

    names = differing(map(repo.tree, tips), head.names(folder))
    if upstream.tips:
        return differing([repo.tree(repo.merge_base([repo.head], tips))], names) if names else []

    def not_closed() -> list[str]:
        found = (
            (name, repo.objects.get(f"{head.folder_id(join(folder, name))}:{layout.SESSION}"))
            for name in head.names(folder)
        )
        return [name for name, blob in found if blob and not session.surely_closed(blob[1] or b"")]

    return [*names, *cache.remember(f"not closed\0{folder_id}", not_closed)]


def _untracked_candidates(workspace: Workspace) -> list[str]:
    repo, landing = workspace.repo, workspace.upstream.landing
    names = workspace.untracked_ids()
    if not names:
        return []
    # A closed ledger that nothing here has used since the last landing is history.
    last = repo.last_time(landing) if landing else 0
    roots = [*filter(None, [workspace.outside]), os.path.join(repo.root, workspace.paths.folder)]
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


def own_live(workspace: Workspace) -> list[Home]:
    """Live sessions that were not set aside, and did not come unchanged from the remote's default branch."""
    staged = workspace.paths.touched(workspace.repo.staged)
    names = {*_tracked_candidates(workspace), *_untracked_candidates(workspace), *staged} - set(workspace.state.aside)
    if workspace.repo.merge_heads:
        names -= set(staged) - set(workspace.paths.touched(workspace.repo.own_changes()))
    return [home for home in map(workspace.home, sorted(names)) if home and is_live(workspace, home)]
