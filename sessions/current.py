"""The current session: the one that a commit, or a command, belongs to. It follows the branch."""

import os
from collections.abc import Callable, Iterable
from typing import NamedTuple

from ..ledger import layout, reader
from ..ledger.reader import LedgerLocation
from ..repo import history, search
from ..repo.commits import keys_of
from ..repo.snapshot import Change
from . import liveness
from .paths import location_in
from .workspace import Workspace


class Resolution(NamedTuple):
    location: LedgerLocation | None = None
    candidates: tuple[str, ...] = ()  # several, so none was picked
    unknown: str | None = None  # a name that is no session's


def named_in_environment() -> str | None:
    return os.environ.get("LEDGERGATE_SESSION", "").strip() or None


def resolve(workspace: Workspace, named: str | None, touched: Iterable[str] = ()) -> Resolution:
    """Return a commit's session: the named one, else the live one whose ledger it changes, else the branch's."""
    if named:
        location = workspace.locate(named)
        return Resolution(location) if location else Resolution(unknown=named)
    live = [location for name in touched if (location := _live(workspace, name))]
    if readable := [location for location in live if reader.read_session(location).status]:
        return _preferred(workspace, readable)
    if chosen_here := _live(workspace, workspace.selected_on_branch):
        return Resolution(chosen_here)
    return _of_new_branch(workspace, live)


def for_command(workspace: Workspace, named: str | None = None) -> Resolution:
    """Return a command's session. Unlike a commit's, that may be a selected one that has landed."""
    found = resolve(workspace, named or named_in_environment())
    if any(found):
        return found
    selected = (workspace.locate(name) for name in (workspace.selected_on_branch, workspace.selected) if name)
    return Resolution(next((one for one in selected if one and not _is_elsewhere(workspace, one)), None))


def abandoned_with(workspace: Workspace, changes: Callable[[], Iterable[Change]]) -> LedgerLocation | None:
    """Return the selected session if it was abandoned, and the changes have all that it did to some file.

    With no owner, that work would pass. Under `require_session` it is refused anyway.
    """
    name = None if workspace.config.require_session else workspace.selected_on_branch or workspace.selected
    location = workspace.locate(name) if name else None
    if not location or reader.read_session(location).status != "superseded":
        return None
    from ..repo import digests

    repo, tried = workspace.repo, reader.read_pins(location).tried
    files = ((tried[path], new) for path, _, new in changes() if path in tried)
    is_its_work = any(pin.entry == new or digests.is_part(repo, pin.base, pin.entry, new) for pin, new in files)
    return location if is_its_work else None


def vanished(workspace: Workspace, found: Resolution) -> str | None:
    """Return the selected session, if a stash, a reset or a switch has taken it away before it landed."""
    name = workspace.selected_on_branch or (None if any(found) else workspace.state.selected)
    if not name or (found.location and found.location.id == name):
        return None
    if location := workspace.locate(name):
        return name if _is_elsewhere(workspace, location) and liveness.is_live(workspace, location) else None
    if workspace.moved_to(name) not in (None, workspace.repo.root) or _is_done_on_its_branch(workspace, name):
        return None
    repo, base = workspace.repo, workspace.base.commits
    path = workspace.paths.in_ledger(name, layout.SESSION)
    tips = [*base, *filter(None, [repo.head])]
    has_left_by_commit = tips and search.newest_changing(repo, path, tips)
    has_landed = base and not has_left_by_commit and search.newest_naming(repo, name, base)
    return None if has_left_by_commit or has_landed else name


def _is_done_on_its_branch(workspace: Workspace, name: str) -> bool:
    """Whether a branch that has the session selected has it completed."""
    repo = workspace.repo
    own = (ref for ref, selected in workspace.state.branches.items() if selected == name and ref in repo.refs)
    tips = [repo.refs[ref].commit for ref in own]
    return liveness.landed_copy(repo, tips, workspace.paths.folder, name) is not None


def is_stranded(workspace: Workspace, name: str) -> bool:
    """Whether an open session's ledger went into a worktree that was thrown away, together with its branch."""
    root, repo = workspace.moved_to(name), workspace.repo
    if not root or os.path.isdir(root) or not os.path.isdir(workspace.spare_of(name)) or workspace.locate(name):
        return False
    tips = {ref.commit for ref in repo.refs.values()}
    return not (tips and search.newest_changing(repo, workspace.paths.in_ledger(name, layout.SESSION), tips))


def _live(workspace: Workspace, name: str | None) -> LedgerLocation | None:
    location = workspace.locate(name) if name else None
    return location if location and liveness.is_live(workspace, location) else None


def _only(locations: list[LedgerLocation]) -> Resolution:
    """Return the one readable ledger among these, or else all as candidates."""
    readable = [location for location in locations if reader.read_session(location).status] or locations
    if len(readable) == 1:
        return Resolution(readable[0])
    return Resolution(candidates=tuple(location.id for location in readable))


def _preferred(workspace: Workspace, touched: list[LedgerLocation]) -> Resolution:
    if len(touched) > 1:
        by_name = {location.id: location for location in touched}
        for name in (workspace.selected_on_branch, workspace.selected):
            if name in by_name:
                return Resolution(by_name[name])
    return _only(touched)


def _of_new_branch(workspace: Workspace, touched: list[LedgerLocation]) -> Resolution:
    """Return the session of a branch that has none selected: the last one selected, unless its commits name another."""
    selected = _live(workspace, workspace.selected)
    if selected and _is_elsewhere(workspace, selected):
        selected = None
    if selected and workspace.state.selected_at in (None, workspace.repo.head):
        return Resolution(selected)
    present = (*touched, *liveness.own_live(workspace), *filter(None, [selected]))
    candidates = {location.id: location for location in present if not _is_elsewhere(workspace, location)}
    named, left_behind = _named_by_commits(workspace, candidates)
    if selected and selected.id not in named:
        return Resolution(selected)
    going_on = [name for name in named if name not in left_behind]
    # A ledger that no commit names yet is as likely as any that one does.
    if going_on and (selected or set(named) == set(candidates)):
        return Resolution(candidates[going_on[0]])
    return _only([location for name, location in candidates.items() if name not in left_behind])


def _named_by_commits(workspace: Workspace, candidates: dict[str, LedgerLocation]) -> tuple[list[str], set[str]]:
    """Return the candidates that the branch's commits name, newest first, and the completed ones that it has left."""
    if not candidates or not workspace.repo.head:
        return [], set()
    messages = search.branch_messages(workspace.repo, workspace.repo.head, workspace.base.commits)
    named = [name for message in messages for name in message.sessions if name in candidates]
    if not (messages and messages[0].says_none):
        return named, set()
    return named, {name for name in set(named) if reader.read_session(candidates[name]).status == "completed"}


def _took_in_another_branch(workspace: Workspace, location: LedgerLocation) -> bool:
    """Whether its ledger is in no commit here, and the commits that it took in are only where it is selected."""
    repo = workspace.repo
    if not repo.head or location_in(repo.tree(repo.head), workspace.paths.folder, location.id):
        return False
    if not (keys := {key for mark in reader.read(location).pins.commits for key in keys_of(mark)}):
        return False

    def has_them(tips: Iterable[str]) -> bool:
        return any(commit.keys & keys for commit in history.load(repo, tips, workspace.base.branch_commits))

    states = (place.state for place in (workspace, workspace.main) if place)
    homes = [repo.commit(ref) for state in states for ref, name in state.branches.items() if name == location.id]
    return has_them(filter(None, homes)) and not has_them([repo.head, *repo.incoming])


def _had_work_in_main(workspace: Workspace, location: LedgerLocation) -> bool:
    """Whether this worktree was made without work that the session had committed by then, and so for other work."""
    repo, tip = workspace.repo, workspace.main.repo.head if workspace.main else None
    if not (tip and repo.head):
        return False
    for commit in history.load(repo, [tip], [repo.head]):
        if location.id in commit.message.sessions and workspace.paths.work(commit.changes):
            return repo.written_before(commit.oid, repo.last_time([commit.oid]), repo.made_at)
    return False


def _is_elsewhere(workspace: Workspace, location: LedgerLocation) -> bool:
    """Whether a session's commits are only on another branch. A ledger that is in no commit lies on every branch."""
    repo = workspace.repo
    is_inherited = repo.is_linked and location.id == workspace.selected != workspace.state.selected
    if workspace.selected_on_branch == location.id or (repo.squashing and (is_inherited or not repo.incoming)):
        return False
    if _took_in_another_branch(workspace, location):
        return True
    if location.tracked or is_inherited:
        return not location.tracked and _had_work_in_main(workspace, location)
    heads = [*filter(None, [repo.head]), *repo.incoming]
    start = reader.read(location).pins.start
    if start and start.commit and repo.commit(start.commit) and not repo.merge_base(heads, [start.commit]):
        return True
    tips = {ref.commit for name, ref in repo.refs.items() if name.startswith("refs/heads/")}.difference(heads)
    if not tips or not heads:
        return False
    has_commits_there = search.newest_naming(repo, location.id, tips, heads)
    return bool(has_commits_there and not search.newest_naming(repo, location.id, heads, workspace.base.branch_commits))
