"""The door of `list --all`: each branch is judged as if it were pushed to a protected ref. Nothing is checked out."""

import contextlib
import os
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ...ledger import layout, pins, reader
from ...ledger.reader import LedgerLocation
from ...repo import bases, history, policy, search
from ...repo import config as configs
from ...repo.bases import Branch
from ...repo.commits import Commit
from ...repo.config import Config
from ...repo.errors import LedgergateError
from ...repo.repository import Repository
from ...rules import occasions
from ...rules.catalog import RULES, in_order
from ...rules.facts import SessionFacts
from ...rules.rule import Finding, errors
from ...sessions import archive, inventory, liveness
from ...sessions.archive import Summary
from ...sessions.paths import location_in, sessions_folder
from ...sessions.workspace import Workspace
from ..proposal import ledgers_changed
from . import targets
from .push import Push
from .targets import Target

_MOST_COMMITS = 500  # of the base, that are searched for the author of a landed session


class Listed(NamedTuple):
    id: str
    path: str
    summary: Summary | None  # None where its ledger is in no commit, and in no worktree of this clone
    branches: tuple[Branch, ...]
    author: str | None = None  # of its first commit
    time: int | None = None  # of its last
    blockers: tuple[str, ...] = ()  # the rules that refuse it, in the order in which to mend them
    waits_for: tuple[str, ...] = ()  # where none does: the other sessions for which its branch is refused
    trouble: str = ""  # why the judge could not be asked
    is_over: bool = False  # it has landed, or was given up


class Listing:
    def __init__(self, repo: Repository, worktrees: Sequence[Workspace]):
        """`worktrees` are those of the clone whose config can be read, with this one first."""
        self._repo, self._worktrees = repo, worktrees
        self._default = next(iter(bases.of(repo, None).commits), None)
        self._config = policy.config_at(repo, self._default, RULES) or Config()
        self._base = bases.of(repo, self._config.protected)
        self._folder = sessions_folder(self._config, repo.tree(self._default), self._ledgers_of_base)
        newest = history.newest(repo, self._base.commits, _MOST_COMMITS)
        self._commits_in_base = _by_session(newest[::-1], self._folder)
        self._branches: dict[str, list[Branch]] = {}
        local = map(checked_out, worktrees)  # One with a detached HEAD is no branch of git's.
        for branch in (*local, *(one for remote in ("", *bases.remotes(repo)) for one in bases.branches(repo, remote))):
            if branch.commit and branch not in self._branches.setdefault(branch.commit, []):
                self._branches[branch.commit].append(branch)
        self._in_base = {row.id: row for commit in reversed(self._base.commits) for row in self._of_base(commit)}

    def sessions(self) -> list[Listed]:
        """Return a row for each session. Those under way come first, and in each part the newest is first."""
        rows = _merged(self._with_worktrees(_on_their_own_branches(self._on_branches())))
        listed = {row.id for row in rows}
        rows += (row for name, row in (self._outside_git() | self._in_base).items() if name not in listed)
        return sorted(rows, key=lambda row: (not row.is_over, row.time or 0, row.id), reverse=True)

    def _ledgers_of_base(self) -> list[str]:
        return search.committed_files_named(self._repo, layout.SESSION, self._default) if self._default else []

    def _landed(self, name: str, path: str, summary: Summary, commit: str | None) -> Listed:
        """Return the row of a session that the base has, under the name of the base's branch at that commit."""
        others = sorted(self._branches.get(commit or "", ()), key=lambda branch: not branch.remote)
        where = [one for one in (*self._base.branches, *others) if one.commit == commit]
        row = Listed(name, path, summary, tuple(where[:1]), is_over=summary.is_closed)
        commits = self._commits_in_base.get(name)
        return row._replace(author=commits[0].author_name, time=commits[-1].time) if commits else row

    def _of_base(self, commit: str) -> Iterator[Listed]:
        for name, summary in archive.summaries(self._repo, commit, self._folder).items():
            row = self._landed(name, f"{self._folder}/{name}", summary, commit)
            if summary.is_closed and self._base.has_remote and not self._base.branches:
                row = row._replace(is_over=False, trouble="no protected branch is fetched")
            location = None if summary.is_closed else location_in(self._repo.tree(commit), self._folder, name)
            yield row._replace(blockers=_rules(_as_if_it_had_work(location, self._config)))

    def _outside_git(self) -> dict[str, Listed]:
        """Return the sessions of this worktree that are over. The base lacks those whose ledgers git ignores."""
        if not self._worktrees:
            return {}
        found = inventory.take(self._worktrees[0])
        over = (name for name in found.summaries if name not in found.live and name not in self._in_base)
        return {name: self._landed(name, found.paths[name], found.summaries[name], self._default) for name in over}

    def _on_branches(self) -> Iterator[tuple[Listed, tuple[bool, int]]]:
        """Yield each session of each branch, with how far the branch has gone on from it."""
        every = [Target("", tip, self._config, True, self._base.commits, ()) for tip in self._branches]
        pushes = {here: Push(self._repo, every, here) for here in (None, *self._worktrees)} if every else {}
        for target in every:
            commits = pushes[None].between(target.base, target.tip)
            if not (by_session := _by_session(commits, self._folder)):
                continue
            # A ledger that is in no commit is known only to the worktree that has it.
            tree = self._repo.tree(target.tip)
            absent = [name for name in by_session if not location_in(tree, self._folder, name)]
            here = next((one for one in self._worktrees if any(map(one.on_disk, absent))), None)
            position = {commit.oid: at for at, commit in enumerate(commits)}
            last = max(position[own[-1].oid] for own in by_session.values())
            for row in self._judged(pushes[here], target, commits, by_session, here):
                at = position[by_session[row.id][-1].oid]
                yield row, (at < last, len(commits) - at)

    def _judged(
        self,
        push: Push,
        target: Target,
        commits: list[Commit],
        by_session: dict[str, list[Commit]],
        here: Workspace | None,
    ) -> Iterator[Listed]:
        repo, faults, trouble = self._repo, list[Finding](), ""
        with_work: set[str] = set()
        try:
            if repo.shallow_commits and not all(commit.parents for commit in commits):
                raise LedgergateError("this clone is too shallow to tell")
            config = targets.config_of_base(repo, self._default, target.tip)
            verdict = push.judge(target._replace(config=config), target.base, commits).verdict
            faults, with_work = errors(verdict.findings), {one.ledger.id for one in verdict.facts.sessions if one.work}
        except LedgergateError as error:
            trouble = f"{configs.NAME} can't be read" if error.path == configs.NAME else str(error)
        refused: dict[str | None, list[Finding]] = {}
        for finding in faults:
            refused.setdefault(finding.session, []).append(finding)
        for name, own in by_session.items():
            location = location_in(repo.tree(target.tip), self._folder, name) or (here.on_disk(name) if here else None)
            is_removed = not location and any(name in ledgers_changed(commit, self._folder) for commit in own)
            if is_removed or not layout.is_id(name) or self._has_landed(name, location, own, name in refused):
                continue
            blockers = [*refused.get(name, ()), *refused.get(None, ())]
            blockers += () if name in with_work else _as_if_it_had_work(location, self._config)
            summary = archive.summary_of(location) if location else None
            is_over = bool(summary and summary.status == "superseded" and not blockers)
            waits_for = () if blockers or is_over else tuple(filter(None, refused))
            path, branches = location.shown if location else f"{self._folder}/{name}", tuple(self._branches[target.tip])
            yield Listed(
                name,
                path,
                summary,
                branches,
                own[0].author_name,
                own[-1].time,
                _rules(blockers),
                waits_for,
                trouble,
                is_over,
            )

    def _has_landed(self, name: str, location: LedgerLocation | None, own: list[Commit], is_refused: bool) -> bool:
        """Whether a branch has nothing of a session but what a squash or a rebase has brought into the base."""
        if name not in self._in_base:
            landed = self._commits_in_base.get(name)
            return bool(landed and landed[-1].time >= own[-1].time and not is_refused)
        if not self._in_base[name].is_over:
            return False
        paths = [f"{self._folder}/{name}/{file}" for file in (layout.SESSION, pins.NAME)]
        trees = [self._repo.tree(commit) for commit in self._base.commits]
        as_landed = {(path, tree.entry(path)) for path in paths for tree in trees if tree.entry(path)}
        has_gone_on = any((change.path, change.old) in as_landed for commit in own for change in commit.changes)
        has_new_work = is_refused and location and reader.read_session(location).claims_completion
        return not (has_gone_on or has_new_work)

    def _with_worktrees(self, rows: list[Listed]) -> list[Listed]:
        """Put what a worktree has not committed in the place of what its branch says."""
        for workspace in self._worktrees:
            repo, branch = workspace.repo, checked_out(workspace)
            for location in filter(None, (workspace.on_disk(one.id) for one in liveness.own_live(workspace))):
                committed = location_in(repo.tree(repo.head), workspace.paths.folder, location.id)
                is_judged = not (committed or location.tracked) and any(row.id == location.id for row in rows)
                if is_judged or (committed and _said_by(committed) == _said_by(location)):
                    continue
                rows = [_without(row, branch) if row.id == location.id else row for row in rows]
                path = location.shown if workspace is self._worktrees[0] else os.path.join(repo.root, location.shown)
                row = Listed(location.id, path, archive.summary_of(location), (branch,), repo.identity("AUTHOR")[0])
                row = row._replace(time=int(liveness.last_written(location)), trouble="ledger not committed")
                rows.append(row._replace(blockers=_rules(_as_if_it_had_work(location, workspace.config))))
        return [row for row in rows if row.branches]


def checked_out(workspace: Workspace) -> Branch:
    repo = workspace.repo
    return Branch("", (repo.working_branch or "HEAD").removeprefix("refs/heads/"), repo.head or "")


def readable(workspaces: Iterable[Workspace]) -> Iterator[Workspace]:
    """Yield those whose config can be read. Another worktree with a broken one says so itself."""
    for workspace in workspaces:
        with contextlib.suppress(LedgergateError):
            if workspace.paths:
                yield workspace


def _by_session(commits: Iterable[Commit], folder: str) -> dict[str, list[Commit]]:
    """Return the commits that name each session or change its ledger."""
    found: dict[str, list[Commit]] = {}
    for commit in commits:
        for name in {*commit.message.sessions, *ledgers_changed(commit, folder)}:
            found.setdefault(name, []).append(commit)
    return found


def _as_if_it_had_work(location: LedgerLocation | None, config: Config) -> list[Finding]:
    """Return what would refuse an open session's work. A gate passes a session that has none yet."""
    if not location or reader.read_session(location).status in ("completed", "superseded"):
        return []
    return errors(occasions.to_push_work(SessionFacts(reader.read(location), config), protected=True))


def _rules(findings: Iterable[Finding]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(finding.rule for finding in in_order(findings)))


def _said_by(location: LedgerLocation) -> object:
    return archive.summary_of(location), reader.read_pins(location)


def _without(row: Listed, branch: Branch) -> Listed:
    return row._replace(branches=tuple(one for one in row.branches if one != branch))


def _on_their_own_branches(found: Iterable[tuple[Listed, tuple[bool, int]]]) -> list[Listed]:
    """Keep each session on the branches that have gone least far from it, and not on those stacked on them."""
    by_session: dict[object, list[tuple[Listed, tuple[bool, int]]]] = {}
    for row, distance in found:
        by_session.setdefault((row.id, row.author), []).append((row, distance))
    rows = []
    for group in by_session.values():
        least = min(distance for _, distance in group)
        own = {branch.name for row, distance in group if distance == least for branch in row.branches}
        rows += [row._replace(branches=tuple(one for one in row.branches if one.name in own)) for row, _ in group]
    return rows


def _merged(rows: Iterable[Listed]) -> list[Listed]:
    """Make one row of the branches on which a session stands the same. Local branches come first."""
    found: dict[object, Listed] = {}
    for row in rows:
        stage = row.summary and (row.summary.status, row.summary.verdict)
        key = row._replace(path="", summary=None, branches=(), time=None), stage
        other = found.get(key, row)
        newest = max(other, row, key=lambda one: one.time or 0)
        found[key] = newest._replace(branches=tuple(sorted({*other.branches, *row.branches})))
    return list(found.values())
