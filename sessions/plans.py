"""A session's authoritative plan: picked, read, and rendered as its index."""

import contextlib
import functools
import os
import posixpath
from typing import TYPE_CHECKING

from ..adapters import plan_index, registry
from ..adapters.model import NativePlan, Project
from ..adapters.registry import Adapter
from ..ledger import fields, inline, layout, plan_file, secrets
from ..ledger.reader import Ledger
from ..ledger.session import PHASE
from ..repo.config import Config
from ..repo.errors import LedgergateError
from ..repo.repository import Repository
from ..repo.snapshot import OutsideRepository, Snapshot
from ..rules.facts import PlanFacts
from .workspace import Workspace

if TYPE_CHECKING:
    from ..adapters.finding import PlanCandidate


def in_commit(repo: Repository, config: Config, ledger: Ledger, files: Snapshot) -> PlanFacts:
    """Return the plan that the ledger names, as a commit has it. Where the commit lacks it, the index speaks for it."""
    project = Project(files, config.plan_dirs, _done_in_index(ledger, ledger.session.plan or ""))
    try:
        path = _named_path(repo, ledger, files)
        if not (adapter := _adapter(ledger, project, path)):
            return own_plan(ledger)
        files.resolve(path or "")
        if path and (place := where_now(adapter, project, path)):
            return PlanFacts(_read(ledger, project, adapter, place), expected=True)
        return PlanFacts(open_in_index=plan_index.left_open(_index(ledger)))
    except LedgergateError as error:
        return _unreadable(error)


def in_workspace(workspace: Workspace, ledger: Ledger) -> PlanFacts:
    """Return the session's plan as it is here: the one that the ledger names, or the one that takes its place."""
    try:
        path = _named_path(workspace.repo, ledger, workspace.files)
        project = Project(workspace.files_for(path or ""), workspace.config.plan_dirs)
        adapter = _adapter(ledger, project, path)
        plan = None
        if adapter and path:
            workspace.files.resolve(path)
            place = where_now(adapter, project, path)
            plan = _read_here(workspace, ledger, adapter, place) if place else None
        found = _candidates(workspace, ledger, adapter, plan, is_gone=bool(adapter and path and not plan))
        if len(found) == 1:
            return PlanFacts(_read_here(workspace, ledger, *found[0]), expected=True)
    except LedgergateError as error:
        return _unreadable(error)
    candidates = tuple(one.path for one in found)
    if not adapter:
        return own_plan(ledger)._replace(candidates=candidates)
    return PlanFacts(plan, candidates, expected=True, open_in_index=0 if plan else plan_index.left_open(_index(ledger)))


def _candidates(
    workspace: Workspace, ledger: Ledger, adapter: Adapter | None, plan: NativePlan | None, is_gone: bool
) -> "list[PlanCandidate]":
    """Return the plans that the session would take instead of `plan`, which is what it has now."""
    is_ours_to_pick = ledger.is_plan_found and not ledger.session.claims_completion
    takes_any_spine = is_ours_to_pick and bool(ledger.pins.found and ledger.pins.found.any_spine)
    if not (adapter or takes_any_spine):
        return []
    if plan and not plan.preliminary:
        # Only a session with a spine can have taken the workflow's current plan, which is a stand-in.
        may_be_stand_in = is_ours_to_pick and not takes_any_spine
        if not may_be_stand_in or (workspace.staged and not plan.moves_on and not may_bring_plan(workspace)):
            return []
    from .branch_files import BranchFiles

    branch, spine = BranchFiles(workspace, ledger), None if takes_any_spine else adapter
    if is_gone:
        return branch.full_plans(spine)
    if not plan:
        return branch.preferred_plans(spine) or branch.marked_as_current(spine)
    return branch.plans_replacing(plan, spine) if is_ours_to_pick else branch.plans_made_from(plan, spine)


def ignored_files_of(workspace: Workspace, ledger: Ledger) -> list[str] | None:
    """Return the ignored files of plans written in the session. None unless its plan is an untracked folder."""
    path = ledger.session.plan
    if not path or workspace.repo.index.mode(path) or not Project(workspace.files_with_main).is_dir(path):
        return None
    from .branch_files import BranchFiles

    return BranchFiles(workspace, ledger).ignored_since(workspace.began(ledger.location))


def where_now(adapter: Adapter, project: Project, path: str) -> str | None:
    """Return a plan's own path, or its path in an archive, or None if it is gone."""
    if project.exists(path):
        return path
    from ..adapters import finding

    return finding.in_archive(adapter, project, path)


def _named_path(repo: Repository, ledger: Ledger, files: Snapshot) -> str | None:
    """Return `Authoritative plan` as a path from the root. None if it is empty, or names the ledger's own plan.md."""
    path = ledger.session.plan
    if not path:
        return None
    if os.path.isabs(path):
        return repo.relative(os.path.realpath(path)) or path
    path = posixpath.normpath(path)
    if path == layout.PLAN and files.is_file(path) and ledger.session.spine != registry.NONE:
        return path
    from_ledger = posixpath.normpath(f"{ledger.location.shown}/{path}")
    if path == layout.PLAN or ledger.shown(layout.PLAN) in (path, from_ledger):
        return None
    return from_ledger if path.startswith("../") and not from_ledger.startswith(("../", "/")) else path


def own_plan(ledger: Ledger) -> PlanFacts:
    """Return the ledger's own plan.md as the plan."""
    location = ledger.location
    if not ledger.has_plan:
        return PlanFacts()
    try:
        plan = _read_own(ledger)
        missing = plan_file.missing_parts(location.files.text(plan.path) or "")
    except LedgergateError as error:
        error.path = ledger.shown(layout.PLAN)
        return PlanFacts(error=error)
    return PlanFacts(plan._replace(link=ledger.shown(layout.PLAN)), missing_parts=tuple(missing))


def _read_own(ledger: Ledger) -> NativePlan:
    return registry.get(registry.NONE).read(Project(ledger.location.files), ledger.location.path(layout.PLAN))


def criteria(ledger: Ledger, plan: NativePlan | None) -> list[str]:
    """Return the acceptance criteria of the session's plan, and then those of the ledger's own plan.md."""
    stated = list(plan.acceptance if plan else ())
    if ledger.has_plan and not (plan and plan.link == ledger.shown(layout.PLAN)):
        with contextlib.suppress(LedgergateError):  # `plan-missing` tells of one that is the plan and can't be read.
            stated += _read_own(ledger).acceptance
    return list(dict.fromkeys(inline.one_line(secrets.mask(item)) for item in stated))


def binding_criteria(ledger: Ledger, plan: NativePlan | None) -> list[str]:
    """Return the criteria that a review is held to. A whole project's become its next phase's once this one is done."""
    return criteria(ledger, None if plan and plan.moves_on else plan)


def _adapter(ledger: Ledger, project: Project, path: str | None) -> Adapter | None:
    """Return the adapter for the session's plan. None where the ledger's own plan.md is the plan."""
    spine = registry.canonical(ledger.session.spine)
    if spine == registry.NONE or not (spine or path):
        return None
    if not spine:
        return registry.detect(project, path or "")
    found = ledger.pins.found
    if path and found and found.any_spine and found.plan != path:  # The spine came with a plan that was replaced.
        owner = registry.detect(project, path)
        return registry.reader(spine) if owner.name == registry.NONE else owner
    if path:
        return registry.reader(spine)
    return registry.get(spine) if registry.is_meant_as_known(spine) else None


def _read_here(workspace: Workspace, ledger: Ledger, adapter: Adapter, path: str) -> NativePlan:
    history = functools.partial(subjects, workspace, ledger.id)
    project = Project(workspace.files_for(path), workspace.config.plan_dirs, _done_in_index(ledger, path), history)
    return _read(ledger, project, adapter, path)


def _read(ledger: Ledger, project: Project, adapter: Adapter, path: str) -> NativePlan:
    plan = adapter.read(project, path)
    # A session that stands at a whole project has changed no phase, so the records there are of other work.
    return plan._replace(records=()) if plan.moves_on and ledger.is_plan_found else plan


def subjects(workspace: Workspace, session: str | None, path: str) -> list[str]:
    from . import plan_commits

    return plan_commits.subjects(workspace, session, path)


def _unreadable(error: LedgergateError) -> PlanFacts:
    if isinstance(error, OutsideRepository):
        error.path = None
    return PlanFacts(error=error, expected=True)


def _index(ledger: Ledger) -> str:
    return Project(ledger.location.files).peek(ledger.location.path(layout.PLAN))


def _done_in_index(ledger: Ledger, path: str) -> frozenset[str]:
    return plan_index.remembered(_index(ledger), path)


def may_bring_plan(workspace: Workspace) -> bool:
    """Whether the commit being made adds a file to a ledger, or a planning document."""
    added = (change.path for change in workspace.repo.staged if not change.old)
    return any(workspace.paths.is_record(path) or workspace.paths.is_planning(path) for path in added)


def is_moved(workspace: Workspace, ledger: Ledger, plan: NativePlan) -> bool:
    """Whether the ledger names another path than the plan's."""
    return _named_path(workspace.repo, ledger, workspace.files) != plan.path


def is_news(workspace: Workspace, ledger: Ledger, found: PlanFacts) -> bool:
    """Whether the ledger lacks the plan's path, or progress whose record the workflow may delete."""
    plan = found.plan
    if not (plan and found.expected):
        return False
    return is_moved(workspace, ledger, plan) or _done_in_index(ledger, plan.path) != frozenset(plan.remember)


def render(workspace: Workspace, ledger: Ledger, plan: NativePlan) -> str:
    """Return the plan's index."""
    is_closed = ledger.session.status == "completed"
    phase = "completed" if is_closed else inline.shorten(fields.bare(ledger.session.value(PHASE)), 60)
    return plan_index.render(plan, link_from(workspace, ledger, plan.link), phase, is_closed)


def link_from(workspace: Workspace, ledger: Ledger, path: str) -> str:
    """Return a path from the root as a link from the ledger's folder."""
    # A linked worktree goes away, and a ledger outside the repository stays.
    root = workspace.main.repo.root if workspace.outside and workspace.main else workspace.repo.root
    # A ledger that is read from the main worktree is merged with the plan later, at the same place.
    folder = ledger.location.shown if workspace.outside else os.path.join(root, ledger.location.prefix)
    return os.path.relpath(os.path.join(root, path), os.path.join(root, folder)).replace(os.sep, "/")
