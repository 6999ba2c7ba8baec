"""Every session that a clone knows of, once: on its branches, in its worktrees and in the base, with what holds it."""

import contextlib
import os
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from ..ledger import layout, reader
from ..ledger.reader import LedgerLocation
from ..repo import activity
from ..repo.activity import Naming
from ..repo.errors import LedgergateError
from ..repo.repository import Repository
from ..repo.snapshot import Folder
from ..sessions import inventory, liveness, summaries
from ..sessions.summaries import Summary
from ..sessions.workspace import Workspace
from . import sightings
from .branches import Branch, Branches, checked_out, distinct
from .holds import CLOSED, Hold, of_ledger, of_verdict
from .sightings import OF_THE_BASE, Sighting
from .verdict import Verdict

_MOST_COMMITS = 500  # that are searched for the author of a landed session which no trailer names
_IN_A_WORKTREE = "in a worktree"  # the identity of a session whose commits name a ledger that is only there
_UNCOMMITTED = "ledger not committed"


class Listed(NamedTuple):
    id: str
    path: str
    summary: Summary | None  # None where its ledger is in no commit, and in no worktree of this clone
    branches: tuple[Branch, ...]
    author: str | None  # of its first commit
    time: int | None  # of its last
    hold: Hold
    identity: Hashable = OF_THE_BASE


class _Local(NamedTuple):
    """A ledger that says other than its worktree's last commit does."""

    workspace: Workspace
    location: LedgerLocation
    is_committed: bool  # in some other state


class Overview:
    def __init__(self, repo: Repository, here: Workspace | None, others: Sequence[Workspace]):
        """`here` is this working tree, and `others` are the clone's other ones."""
        self._repo, self._here, self._others = repo, here, others
        places = (place.repo for place in (here, *others) if place)
        self._branches = Branches(repo, [one.head for one in places if one.head and not one.working_branch])
        self._inventory = inventory.take(here) if here else None

    def sessions(self) -> list[Listed]:
        """Those under way come first, and in each part the newest is first."""
        rows = _merged(self._with_worktrees(list(self._on_branches())))
        going_on = {row.id for row in rows if row.identity == OF_THE_BASE}
        rows += (row for name, row in self._in_base.items() if name not in going_on)
        rows += self._landed_in_no_commit({row.id for row in rows})
        return sorted(rows, key=lambda row: (not row.hold.is_over, row.time or 0, row.id), reverse=True)

    @cached_property
    def _namings(self) -> dict[str, Naming]:
        return activity.landed_namings(self._repo, self._branches.upstream.landing)

    @cached_property
    def _in_base(self) -> dict[str, Listed]:
        repo, branches, folder = self._repo, self._branches, self._branches.folder
        known, rows = branches.upstream, dict[str, Listed]()
        closed = CLOSED if known.base or not known.has_remote else Hold(trouble="no protected branch is fetched")
        for place, commit in enumerate(branches.base):
            where = tuple(filter(None, [branches.name_of_base(commit)]))
            for name, summary in summaries.in_commit(repo, repo.tree(commit), folder, place).items():
                is_over = summary.status in ("completed", "superseded")
                if name in rows and (rows[name].hold.is_over or not is_over):
                    continue
                location = None if is_over else liveness.location_in(repo.tree(commit), folder, name)
                hold = of_ledger(location, branches.config) if location else closed
                author, time = self._last_seen(name)
                rows[name] = Listed(name, f"{folder}/{name}", summary, where, author, time, hold)
        return rows

    def _last_seen(self, name: str) -> tuple[str | None, int | None]:
        """A session's author and time, as the base's history has them."""
        naming = self._namings.get(name)
        return (naming.author, naming.written) if naming else self._unnamed.get(name, (None, None))

    @cached_property
    def _unnamed(self) -> dict[str, tuple[str | None, int | None]]:
        """The author and time of the ledgers that the base's last commits changed."""
        found: dict[str, tuple[str | None, int | None]] = {}
        for step in activity.last_changing(self._repo, self._branches.base, self._branches.folder, _MOST_COMMITS):
            for name in filter(None, {layout.session_of(c.path, self._branches.folder) for c in step.changes}):
                found[name] = (step.author, found[name][1] if name in found else step.written)
        return found

    def _on_branches(self) -> Iterator[Listed]:
        by_session: dict[Hashable, list[Sighting]] = {}
        for tip in self._branches.tips():
            for one in sightings.on(self._branches, tip, self._namings):
                by_session.setdefault((one.id, one.identity), []).append(one)
        found = [one for group in by_session.values() for one in sightings.at_home(group)]
        by_place: dict[Workspace | None, list[tuple[Sighting, LedgerLocation | None]]] = {}
        for one in found:
            local = None if one.location else self._kept_out_of_git(one.id)
            by_place.setdefault(local and local.workspace, []).append((one, local.location if local else one.location))
        for place, group in by_place.items():
            tips = {one.tip.commit: one.tip for one, _ in group if not one.tip.trouble}
            verdicts = self._branches.verdicts(tips.values(), place and place.reopened())
            rows = (self._judged(one, location, verdicts.get(one.tip.commit)) for one, location in group)
            yield from filter(None, rows)

    def _kept_out_of_git(self, name: str) -> _Local | None:
        """A ledger that is in no commit is known only to the worktree that has it.

        That may be on another branch, from where the session seems to have landed.
        """
        if found := [one for one in self._locals if one.location.id == name and not one.is_committed]:
            return found[-1]
        for workspace in filter(None, (self._here, *self._others)):
            with contextlib.suppress(LedgergateError):
                if (location := workspace.locate(name)) and not location.tracked:
                    return _Local(workspace, location, is_committed=False)
        return None

    def _judged(
        self, one: Sighting, location: LedgerLocation | None, verdict: Verdict | LedgergateError | None
    ) -> Listed | None:
        facts = verdict.facts.session(one.id) if isinstance(verdict, Verdict) else None
        if one.has_landed and not (facts and facts.review.stale):
            return None
        if isinstance(verdict, Verdict):
            hold = of_verdict(verdict, one.id, location)
        else:
            alone = of_ledger(location, one.tip.config) if location else Hold()
            hold = Hold(alone.rules, trouble=one.tip.trouble or f"it can't be judged: {verdict}")
        path = location.shown if location else f"{one.tip.folder}/{one.id}"
        summary = summaries.of(reader.read_session(location)) if location else None
        author, time = one.steps[0].author, one.steps[-1].written
        identity = _IN_A_WORKTREE if location and not one.location else one.identity
        return Listed(one.id, path, summary, distinct(one.tip.branches), author, time, hold, identity)

    @cached_property
    def _locals(self) -> list[_Local]:
        found: dict[tuple[str, str], _Local] = {}
        for workspace in filter(None, (self._here, *self._others)):
            # Another worktree may have a broken config, and says so itself.
            with contextlib.suppress(LedgergateError):
                for location in self._unlanded(workspace):
                    repo, files = workspace.repo, location.files
                    committed = liveness.location_in(repo.tree(repo.head), workspace.paths.folder, location.id)
                    said = [_said_by(one) for one in (location, committed) if one]
                    is_own = isinstance(files, Folder) and files.root in (repo.root, workspace.outside)
                    if isinstance(files, Folder) and is_own and (not committed or said[0] != said[1]):
                        found.setdefault((files.root, location.prefix), _Local(workspace, location, bool(committed)))
        return list(found.values())

    def _unlanded(self, workspace: Workspace) -> Iterable[LedgerLocation]:
        if workspace is not self._here or not self._inventory:
            return liveness.own_live(workspace)
        given_up = (name for name, summary in self._inventory.summaries.items() if summary.status == "superseded")
        news = (name for name in given_up if name not in self._in_base or not self._in_base[name].hold.is_over)
        return [*self._inventory.live.values(), *filter(None, map(workspace.locate, news))]

    def _with_worktrees(self, rows: list[Listed]) -> list[Listed]:
        """What a worktree has not committed stands in place of what its branch says."""
        judged = {row.id for row in rows if row.identity == _IN_A_WORKTREE}
        for local in self._locals:
            if local.is_committed or local.location.id not in judged:
                row = self._uncommitted(local)
                earlier = [one for one in rows if one.id == row.id and row.branches[0] in one.branches]
                if earlier and local.is_committed:
                    row = row._replace(author=earlier[0].author, identity=earlier[0].identity)
                    rest = tuple(branch for branch in earlier[0].branches if branch not in row.branches)
                    rows.remove(earlier[0])
                    rows += [earlier[0]._replace(branches=rest)] if rest else []
                rows.append(row)
        return rows

    def _uncommitted(self, local: _Local) -> Listed:
        workspace, location, is_committed = local
        fields, name = reader.read_session(location), location.id
        hold = Hold(of_ledger(location, workspace.config).rules, trouble=_UNCOMMITTED)
        if fields.status == "superseded" and not is_committed:
            hold = Hold(is_over=True)
        homes = [ref for ref, chosen in workspace.state.branches.items() if chosen == name and ref in self._repo.refs]
        is_everywhere = homes and not location.tracked  # A ledger that git does not track lies on every branch.
        branch = Branch("", homes[0].removeprefix("refs/heads/")) if is_everywhere else checked_out(workspace)
        path = location.shown if workspace is self._here else os.path.join(workspace.repo.root, location.shown)
        author, time = workspace.repo.own_author[0] or None, int(liveness.last_written(location))
        identity = OF_THE_BASE if is_committed else reader.read_pins(location).start or path
        return Listed(name, path, summaries.of(fields), (branch,), author, time, hold, identity)

    def _landed_in_no_commit(self, listed: set[str]) -> Iterator[Listed]:
        """The rest of what plain `list` shows: work that has landed, and whose ledger git ignores."""
        found, base = self._inventory, self._branches.base
        where = tuple(filter(None, map(self._branches.name_of_base, base[:1])))
        for name, summary in found.summaries.items() if found else ():
            if found and name not in listed:
                author, time = self._last_seen(name)
                if location := found.live.get(name):  # It is the main worktree's, or only in the index.
                    hold = Hold(of_ledger(location, self._branches.config).rules, trouble=_UNCOMMITTED)
                    yield Listed(name, location.shown, summary, (), author, time, hold)
                else:
                    yield Listed(name, found.shown(name), summary, where, author, time, CLOSED)


def current_among(rows: Iterable[Listed], name: str, branch: Branch) -> Listed | None:
    """The row of the current session, which other branches may have in another state."""
    return max((row for row in rows if row.id == name), key=lambda row: branch in row.branches, default=None)


def _said_by(location: LedgerLocation) -> object:
    return summaries.of(reader.read_session(location)), reader.read_pins(location)


def _merged(rows: Iterable[Listed]) -> list[Listed]:
    """One row for the branches on which a session stands the same."""
    found: dict[Hashable, Listed] = {}
    for row in rows:
        stage = row.summary and (row.summary.status, row.summary.verdict)
        other = found.get(key := (row.id, row.identity, stage, row.hold), row)
        newest = max(other, row, key=lambda one: one.time or 0)
        found[key] = newest._replace(branches=distinct([*other.branches, *row.branches]))
    return list(found.values())
