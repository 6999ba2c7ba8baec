"""A session's authoritative plan: found, read, and rendered as its index."""

import functools
import os
import posixpath
from typing import TYPE_CHECKING

from ..adapters import plan_index, registry
from ..adapters.model import NativePlan, Project
from ..ledger import fields, inline, layout, plan_file
from ..ledger.reader import Ledger
from ..ledger.session import PHASE
from ..repo.config import Config
from ..repo.errors import LedgergateError
from ..repo.repository import Repository
from ..repo.snapshot import OutsideRepository, Snapshot
from ..rules.facts import PlanFacts
from .workspace import Workspace

if TYPE_CHECKING:
    from ..adapters.candidates import Found
    from ..adapters.discovery import Search


def _named_path(repo: Repository, ledger: Ledger, files: Snapshot) -> str | None:
    """The field's path from the root. People also write it absolute, or from the ledger's folder."""
    path = ledger.session.plan
    if not path:
        return None
    if os.path.isabs(path):
        return repo.relative(os.path.realpath(path)) or path
    path = posixpath.normpath(path)
    beside = posixpath.normpath(f"{ledger.location.shown}/{path}")
    if path == layout.PLAN or beside == ledger.shown(layout.PLAN) or path == ledger.shown(layout.PLAN):
        return path if path == layout.PLAN and files.is_file(path) and ledger.session.spine != registry.NONE else None
    return beside if path.startswith("../") and not beside.startswith(("../", "/")) else path


def own_plan(ledger: Ledger) -> PlanFacts:
    location = ledger.location
    if not ledger.has_plan:
        return PlanFacts()
    try:
        plan = registry.get(registry.NONE).read(Project(location.files), location.path(layout.PLAN))
        missing = plan_file.missing_parts(location.files.text(plan.path) or "")
    except LedgergateError as error:
        error.path = ledger.shown(layout.PLAN)
        return PlanFacts(error=error)
    return PlanFacts(plan._replace(link=ledger.shown(layout.PLAN)), missing_parts=tuple(missing))


def _remembered(ledger: Ledger, path: str) -> frozenset[str]:
    return plan_index.remembered(Project(ledger.location.files).peek(ledger.location.path(layout.PLAN)), path)


def _open_in_index(ledger: Ledger) -> int:
    return plan_index.left_open(Project(ledger.location.files).peek(ledger.location.path(layout.PLAN)))


def subjects(
    repo: Repository, files: Snapshot, folder: str, tip: str | None, session: str | None, path: str
) -> list[str]:
    from . import plan_commits

    return plan_commits.subjects(repo, files, folder, tip, session, path)


def _read(
    repo: Repository,
    config: Config,
    ledger: Ledger,
    files: Snapshot,
    tip: str | None,
    found: "tuple[registry.Adapter, str]",
) -> NativePlan:
    adapter, path = found
    files.resolve(path)
    history = functools.partial(subjects, repo, files, posixpath.dirname(ledger.location.prefix), tip, ledger.id)
    plan = adapter.read(Project(files, config.plan_dirs, _remembered(ledger, path), history), path)
    # Where the session has touched no part of a project, what is on record there is of other work.
    return plan._replace(records=()) if plan.moves_on and ledger.is_plan_found else plan


def _adapter(ledger: Ledger, project: Project, path: str | None) -> registry.Adapter | None:
    """None where the ledger's own plan.md is the plan."""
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


def _trouble(error: LedgergateError) -> PlanFacts:
    if isinstance(error, OutsideRepository):
        error.path = None
    return PlanFacts(error=error, expected=True)


def where_now(adapter: registry.Adapter, project: Project, path: str) -> str | None:
    """The plan's own path, or its place in an archive."""
    if project.exists(path):
        return path
    from ..adapters import archive

    found = archive.places(adapter, project, path)
    return found[0] if len(found) == 1 else None


def in_commit(repo: Repository, config: Config, ledger: Ledger, files: Snapshot) -> PlanFacts:
    """The plan that is named. One that a commit lacks may be untracked, and the commit can't tell."""
    try:
        path = _named_path(repo, ledger, files)
        if not (adapter := _adapter(ledger, Project(files, config.plan_dirs), path)):
            return own_plan(ledger)
        files.resolve(path or "")
        place = where_now(adapter, Project(files, config.plan_dirs), path) if path else None
        return (
            PlanFacts(_read(repo, config, ledger, files, None, (adapter, place)), expected=True)
            if place
            else PlanFacts(open_in_index=_open_in_index(ledger))
        )
    except LedgergateError as error:
        return _trouble(error)


def in_workspace(workspace: Workspace, ledger: Ledger) -> PlanFacts:
    """A plan that is not named, or is gone, is looked for."""
    try:
        return _Locator(workspace, ledger).facts()
    except LedgergateError as error:
        return _trouble(error)


def ignored_files_of(workspace: Workspace, ledger: Ledger) -> list[str] | None:
    """Where the plan is only on disk, the ignored files of any plan that were written since the session began."""
    path = ledger.session.plan
    if not path or workspace.repo.index.mode(path) or not Project(workspace.files_with_main).is_dir(path):
        return None
    from .clues import Clues

    return Clues(workspace, ledger).ignored_in_session


def passed_over(workspace: Workspace, ledger: Ledger) -> NativePlan | None:
    """The plan that a session would have adopted, had it not been told to follow no spine."""
    locator = _Locator(workspace, ledger)
    try:
        found = locator.search(None).on_branch()
        return locator.read(found[0]) if found else None
    except LedgergateError:
        return None


class _Locator:
    def __init__(self, workspace: Workspace, ledger: Ledger):
        self._workspace, self._ledger = workspace, ledger
        # Nothing is adopted by a session that is over.
        self._is_open = ledger.is_plan_found and not ledger.session.claims_completion
        self._takes_any_spine = self._is_open and bool(ledger.pins.found and ledger.pins.found.any_spine)

    def facts(self) -> PlanFacts:
        workspace, ledger = self._workspace, self._ledger
        path = _named_path(workspace.repo, ledger, workspace.files)
        adapter = _adapter(ledger, Project(workspace.files, workspace.config.plan_dirs), path)
        if not adapter:
            found = self.search(None).first() if self._takes_any_spine else []
            return self._chosen(found) if len(found) == 1 else own_plan(ledger)._replace(candidates=_paths(found))
        if path and workspace.files_for(path).exists(path):
            return self._or_what_follows(adapter, self.read((adapter, path)))
        moved = self.search(adapter).moved(adapter, path) if path else []
        return self._chosen(moved or self._search_as_asked(adapter).first())

    def search(self, spine: registry.Adapter | None) -> "Search":
        from ..adapters.discovery import Search
        from .clues import Clues

        clues = Clues(self._workspace, self._ledger)
        return Search(spine, clues.project, clues)

    def read(self, found: "tuple[registry.Adapter, str]") -> NativePlan:
        workspace = self._workspace
        files = workspace.files_for(found[1])
        return _read(workspace.repo, workspace.config, self._ledger, files, workspace.repo.head, found)

    def _search_as_asked(self, adapter: registry.Adapter) -> "Search":
        return self.search(None if self._takes_any_spine else adapter)

    def _chosen(self, found: "list[Found]") -> PlanFacts:
        if len(found) != 1:
            return PlanFacts(candidates=_paths(found), expected=True, open_in_index=_open_in_index(self._ledger))
        plan = self.read(found[0])
        return self._or_what_follows(found[0].adapter, plan) if plan.preliminary else PlanFacts(plan, expected=True)

    def _or_what_follows(self, adapter: registry.Adapter, plan: NativePlan) -> PlanFacts:
        """A brainstorm or spec gives way to the plan made from it, and a plan that was found to a better one."""
        is_under_way = self._workspace.staged and not (
            plan.moves_on or plan.is_settled or may_bring_plan(self._workspace)
        )
        if not plan.preliminary and (is_under_way or not self._is_open):
            return PlanFacts(plan, expected=True)
        search = self._search_as_asked(adapter)
        later = search.successors(adapter, plan) if plan.preliminary and not adapter.reads_folders else []
        later = later or (search.instead_of(plan) if self._is_open else [])
        if len(later) == 1:
            return PlanFacts(self.read(later[0]), expected=True)
        return PlanFacts(plan, _paths(later) if plan.preliminary or plan.moves_on else (), expected=True)


def may_bring_plan(workspace: Workspace) -> bool:
    """Whether the commit being made adds a ledger's file or a planning document. Most don't, and so need no search."""
    added = (change.path for change in workspace.repo.staged if not change.old)
    return any(workspace.paths.is_record(path) or workspace.paths.is_planning(path) for path in added)


def _paths(found: "list[Found]") -> tuple[str, ...]:
    return tuple(one.path for one in found)


def is_moved(workspace: Workspace, ledger: Ledger, plan: NativePlan) -> bool:
    return _named_path(workspace.repo, ledger, workspace.files) != plan.path


def is_news(workspace: Workspace, ledger: Ledger, found: PlanFacts) -> bool:
    """Whether the ledger lacks what no later commit could tell it: which plan, or progress whose record may go."""
    plan = found.plan
    if not (plan and found.expected):
        return False
    return is_moved(workspace, ledger, plan) or _remembered(ledger, plan.path) != frozenset(plan.remember)


def render(workspace: Workspace, ledger: Ledger, plan: NativePlan) -> str:
    is_closed = ledger.session.status == "completed"
    phase = "completed" if is_closed else inline.shorten(fields.bare(ledger.session.value(PHASE)), 60)
    return plan_index.render(plan, link_from(workspace, ledger, plan.link), phase, is_closed)


def link_from(workspace: Workspace, ledger: Ledger, path: str) -> str:
    """A path from the root, as seen from the ledger's folder."""
    # A linked worktree goes away, and a ledger outside the repository stays.
    root = workspace.main.repo.root if workspace.outside and workspace.main else workspace.repo.root
    # A ledger that is read from the main worktree is merged with the plan later, at the same place.
    folder = ledger.location.shown if workspace.outside else os.path.join(root, ledger.location.prefix)
    return os.path.relpath(os.path.join(root, path), os.path.join(root, folder)).replace(os.sep, "/")
