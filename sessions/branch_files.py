"""The files that a session's branch wrote or changed, committed or not, and the plans among them."""

import os
from functools import cached_property

from ..adapters import finding, places
from ..adapters.finding import PlanCandidate
from ..adapters.model import NativePlan, Project
from ..adapters.registry import Adapter
from ..ledger import reader
from ..ledger.reader import Ledger, LedgerLocation
from ..repo import content, search
from ..repo.snapshot import Layered, join
from . import branch_point, liveness
from .workspace import Workspace

_MOST_FOLDERS = 40  # that are searched for ignored plans


class BranchFiles:
    """A branch's files. A hook sees what is committed, staged or ignored, and a command the whole working tree."""

    def __init__(self, workspace: Workspace, ledger: Ledger):
        self._workspace, self._repo, self._ledger = workspace, workspace.repo, ledger
        self.project = Project(workspace.files_with_main, workspace.config.plan_dirs)

    @cached_property
    def _base(self) -> str | None:
        return branch_point.base_commit(self._workspace, self._ledger)

    @property
    def at_base(self) -> Project:
        return Project(self._repo.tree(self._base), self.project.plan_dirs)

    @cached_property
    def changed(self) -> set[str]:
        """The files that are new or differ from the base, without those that only moved to an archive."""
        committed, staged = self._repo.diff(self._base, self._repo.head), self._repo.staged
        in_base = {change.path: change.old for change in (*staged, *committed)}
        in_index = {change.path: change.new for change in (*committed, *staged)}
        differing = {path for path in in_index if in_index[path] != in_base[path]}
        # What a merge brings from the base differs from HEAD too, and is no edit.
        differing |= self._edited.difference(in_index if self._repo.merge_heads else ())
        deleted = {path for path in differing if not self._repo.working.mode(path)}
        moved = set(map(places.name_in_archive, deleted))
        changed = {path for path in differing if places.name_in_archive(path) not in moved}
        if self._ignored:
            base_time = self._repo.last_time([self._base]) if self._base else 0
            changed.update(self.ignored_since(min(base_time, self._workspace.began(self._ledger.location))))
        return changed

    def _plans(self, spine: Adapter | None) -> list[PlanCandidate]:
        """Return the plans that the branch changed, without those that another of its sessions follows."""
        found = finding.plans_of(self.project, self.changed, spine)
        others = self.other_ledgers() if found else ()
        return [one for one in found if not any(self._is_kept_by(other, one.path) for other in others)]

    def _is_kept_by(self, other: LedgerLocation, plan: str) -> bool:
        """Whether another session follows a plan. One that is completed does so until the plan changes again."""
        fields, repo = reader.read_session(other), self._repo
        if fields.plan != plan or fields.status == "superseded":
            return False
        is_committed = other.tracked and other.id not in self._workspace.paths.touched(repo.staged)
        if not (fields.claims_completion and is_committed and repo.head):
            return True
        closing = search.newest_changing(repo, other.prefix, [repo.head])
        since = {*(change.path for change in (*repo.diff(closing, repo.head), *repo.staged)), *self._edited}
        return not any(path == plan or path.startswith(f"{plan}/") for path in since)

    def preferred_plans(self, spine: Adapter | None) -> list[PlanCandidate]:
        return finding.preferred(self.project, self.at_base, self._plans(spine))

    def full_plans(self, spine: Adapter | None) -> list[PlanCandidate]:
        """Return the branch's plans that are no brainstorm or spec."""
        return finding.without_preliminary(self.project, self._plans(spine))

    def plans_replacing(self, plan: NativePlan, spine: Adapter | None) -> list[PlanCandidate]:
        """Return what takes the place of a picked brainstorm or spec, or of a plan that the branch has not changed."""
        found = self.preferred_plans(spine) if plan.preliminary else self._plans(spine)
        if plan.path in (one.path for one in found):
            return []
        return finding.preferred(self.project, self.at_base, found)

    def plans_made_from(self, spec: NativePlan, spine: Adapter | None) -> list[PlanCandidate]:
        """Return the branch's plans that mention the file of a brainstorm or spec."""
        return [one for one in self.full_plans(spine) if os.path.basename(spec.path) in self.project.peek(one.path)]

    def marked_as_current(self, spine: Adapter | None) -> list[PlanCandidate]:
        branch = (self._repo.working_branch or "").removeprefix("refs/heads/")
        path = spine.current(self.project, branch) if spine else None
        return [PlanCandidate(spine, path)] if spine and path else []

    def other_ledgers(self) -> list[LedgerLocation]:
        """Return the other ledgers that the branch has changed, and the live ones that git does not track."""
        workspace = self._workspace
        changed = map(workspace.locate, filter(None, set(map(workspace.paths.session_of, self.changed))))
        untracked = filter(None, map(workspace.locate, workspace.untracked_ids()))
        found = [*changed, *(one for one in untracked if liveness.is_live(workspace, one))]
        return [one for one in found if one and one.id != self._ledger.id]

    def ignored_since(self, moment: float) -> list[str]:
        """Return the files of ignored plans that were written since then. Git has no record of them."""
        return [path for path in self._ignored if (self.project.modified(path) or 0) >= moment]

    @cached_property
    def _edited(self) -> set[str]:
        return set() if self._workspace.staged else self._workspace.edits.paths

    @cached_property
    def _ignored(self) -> list[str]:
        """The files of ignored plans, at the root and in the subprojects where work goes on."""
        repo, main = self._repo, self._workspace.main
        here = repo.relative(os.path.realpath(os.getcwd())) or ""
        staged = (change.path for change in repo.staged)
        roots = places.folders_above([join(here, "."), self._ledger.session.plan or "", *staged, *sorted(self._edited)])
        # Looking on disk takes no git process.
        disk = Project(Layered(repo.working, main.repo.working) if main else repo.working, self.project.plan_dirs)
        untracked = [plan for plan in finding.in_subprojects(disk, roots[:_MOST_FOLDERS]) if not repo.index.mode(plan)]
        return [file for plan in content.ignored(repo, untracked) for file in disk.walk(plan) or [plan]]
