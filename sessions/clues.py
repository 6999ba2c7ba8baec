"""What git and the other ledgers can tell about which plan is a session's."""

import os
import posixpath
from collections.abc import Collection, Iterator
from functools import cached_property

from ..adapters import names, places, registry
from ..adapters.model import Project
from ..ledger import layout, reader, session
from ..ledger.reader import Ledger, LedgerLocation
from ..repo import content, search
from ..repo.snapshot import join
from . import branch_point, liveness
from .workspace import Workspace

_MOST_FOLDERS = 40  # that are looked into for plans which git does not track
_MOST_PLANNING_COMMITS = 8


class Clues:
    """See `adapters.candidates.Clues`. A hook never lists the whole tree: it looks where the branch changed it."""

    def __init__(self, workspace: Workspace, ledger: Ledger):
        self._workspace, self._repo, self._ledger = workspace, workspace.repo, ledger
        self.session = ledger.id
        self.branch = (workspace.repo.working_branch or "").removeprefix("refs/heads/")

    @cached_property
    def project(self) -> Project:
        return Project(self._workspace.files_with_main, self._workspace.config.plan_dirs)

    @cached_property
    def changed(self) -> Collection[str]:
        written_since = self._repo.last_time([self._base]) if self._ignored and self._base else 0
        return {*self._on_branch, *self._ignored_since(min(written_since, self._began))}

    @cached_property
    def recent(self) -> Collection[str]:
        return {*(path for path in self._in_session if path in self._on_branch), *self.ignored_in_session}

    @property
    def ignored_in_session(self) -> list[str]:
        return self._ignored_since(self._began)

    @cached_property
    def before(self) -> Project:
        return Project(self._repo.tree(self._base), self._workspace.config.plan_dirs)

    @cached_property
    def just_planned(self) -> Collection[str]:
        repo, commit, paths = self._repo, self._base, set[str]()
        for _ in range(0 if self._workspace.staged else _MOST_PLANNING_COMMITS):
            if not commit or not (parents := repo.parents(commit)):
                break
            changes = repo.diff(parents[0], commit)
            if any(self._workspace.paths.is_work(change.path) for change in changes):
                break
            paths.update(change.path for change in changes if change.new)
            commit = parents[0]
        return paths

    @cached_property
    def named_alike(self) -> Collection[str]:
        if self._workspace.staged:  # The title and the older plans are as they were at `start`.
            return ()
        wanted = {*names.words(self.session), "phases/"}
        documents = search.staged_files_named(self._repo, "*.md")
        return [path for path in documents if any(word in path.lower() for word in wanted)]

    @cached_property
    def branch_has_work(self) -> bool:
        return any(map(self._workspace.paths.is_work, self._on_branch))

    @cached_property
    def session_has_work(self) -> bool:
        """An untracked file may be a stray, so it does not count."""
        is_work = self._workspace.paths.is_work
        if any(is_work(change.path) for change in self._repo.staged):
            return True
        return any(is_work(path) and self._repo.index.entry(path) for path in self.recent)

    def is_ignored(self, path: str) -> bool:
        return any(places.is_part(other, path) for other in self._ignored)

    def renamed(self, path: str) -> str | None:
        repo = self._repo
        last = search.newest_changing(repo, path, [repo.head]) if repo.head else None
        is_in_head = repo.tree(repo.head).mode(path)
        before = last if is_in_head or not last else repo.commit(f"{last}^")
        for source, target in search.staged_renames(repo, before) if before else ():
            if places.is_part(source, path):
                return target.removesuffix(source[len(path) :])
        return None

    def is_taken(self, path: str) -> bool:
        """A session that was closed before this one began leaves to it what has changed since."""
        paths = self._workspace.paths
        on_branch = {paths.session_of(changed) or "" for changed in self._on_branch}
        for other in self._naming(path, {*on_branch, *self._workspace.untracked_ids_with(posixpath.basename(path))}):
            is_earlier = not any(paths.session_of(changed) == other.id for changed in self.recent)
            is_past = is_earlier and reader.read_session(other).status not in session.OPEN
            if not (is_past and any(places.is_part(changed, path) for changed in self.recent)):
                return True
        return False

    def was_taken(self, path: str) -> bool:
        paths = self._workspace.paths
        holding = search.staged_files_with(self._repo, path, paths.folder)
        ids = {
            *(paths.session_of(file) or "" for file in holding),
            *self._workspace.untracked_ids_with(posixpath.basename(path)),
        }
        return any(self._naming(path, ids))

    def _naming(self, path: str, ids: set[str]) -> Iterator[LedgerLocation]:
        """Those of the other sessions whose plan this is, unless they were superseded."""
        for location in filter(None, map(self._workspace.locate, sorted(ids - {self.session}))):
            if posixpath.basename(path) in Project(location.files).peek(location.path(layout.SESSION)):
                fields = reader.read_session(location)
                if fields.plan == path and fields.status != "superseded":
                    yield location

    @cached_property
    def _began(self) -> float:
        return liveness.began(self._workspace, self._ledger.location)

    @cached_property
    def _base(self) -> str | None:
        return branch_point.for_plans(self._workspace, self._ledger)

    @cached_property
    def _on_branch(self) -> set[str]:
        """A branch that forked from another, or merged one, did not bring the plans which that one has."""
        paths = self._differing_from(self._base)
        if any(map(self._workspace.paths.is_planning, paths)):
            for fork in branch_point.of_other_work(self._workspace, self._ledger, self._base):
                paths &= self._differing_from(fork)
        return paths

    @cached_property
    def _in_session(self) -> set[str]:
        start = self._ledger.pins.start
        began_at = start.commit if start and start.commit and self._repo.commit(start.commit) else self._base
        return self._on_branch if began_at == self._base else self._differing_from(began_at)

    def _differing_from(self, commit: str | None) -> set[str]:
        """The files that are there and are not as in the commit, leaving out plans that only moved."""
        repo = self._repo
        in_index = (change.path for change in (*repo.diff(commit, repo.head), *repo.staged))
        paths = {*in_index, *self._unstaged, *self._untracked}
        gone = {path for path in paths if not self._workspace.files.mode(path)}
        put_away = [path for path in gone if registry.is_planning(self.before, path)]
        if not (commit and put_away):
            return paths - gone
        renamed = {target for _, target in search.staged_renames(repo, commit)}
        # Git sees no move until it is staged.
        ends = set(map(names.undated_end, put_away))
        return {path for path in paths - gone - renamed if names.undated_end(path) not in ends}

    @cached_property
    def _unstaged(self) -> set[str]:
        return set() if self._workspace.staged else content.edited_paths(self._repo)

    @cached_property
    def _off_index(self) -> list[str]:
        """The files of plans that git does not track, at the root and in the subprojects where work goes on."""
        repo = self._repo
        here = repo.relative(os.path.realpath(os.getcwd())) or ""
        nearby = [join(here, "."), self._ledger.session.plan or "", *(change.path for change in repo.staged)]
        roots = places.folders_above([*nearby, *sorted(self._unstaged)])[:_MOST_FOLDERS]
        plans: set[str] = set()
        for adapter in registry.usable():
            with registry.passing_over_bad_files():
                for root in roots:
                    project = self.project.within(root) if root else self.project
                    plans.update(join(root, path) for path in adapter.find(project))
        loose = (path for path in sorted(plans) if not repo.index.mode(path))
        return [file for path in loose for file in (self.project.walk(path) or [path])]

    @cached_property
    def _ignored(self) -> Collection[str]:
        return content.ignored(self._repo, self._off_index)

    @property
    def _untracked(self) -> list[str]:
        return [path for path in self._off_index if path not in self._ignored and self._repo.working.mode(path)]

    def _ignored_since(self, moment: float) -> list[str]:
        """Git knows nothing of these files, so their times have to do."""
        return [path for path in self._ignored if (self.project.modified(path) or 0) >= moment]
