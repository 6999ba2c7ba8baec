"""A session's authoritative plan: found, read, and rendered as its index."""

import functools
import os
import posixpath
from collections.abc import Callable
from typing import TYPE_CHECKING

from ledgergate.adapters import plan_index, registry
from ledgergate.adapters.model import NativePlan, Project
from ledgergate.ledger import fields, inline, layout, plan_file, reader
from ledgergate.ledger.reader import Ledger
from ledgergate.ledger.session import PHASE
from ledgergate.repo.config import Config
from ledgergate.repo.errors import LedgergateError
from ledgergate.repo.repository import Repository
from ledgergate.repo.snapshot import OutsideRepository, Snapshot
from ledgergate.rules.facts import PlanFacts
from ledgergate.sessions.workspace import Workspace

if TYPE_CHECKING:
    from ledgergate.adapters import discovery


def subjects(repo: Repository, tip: str | None, path: str, session: str | None) -> list[str]:
    """Of the commits that name a unit since `path` was added, leaving out those of other sessions."""
    from ledgergate.repo import search

    added = search.oldest_changing(repo, path, tip) if tip else None
    if not tip or not (added or session):
        return []
    messages = search.messages_since(repo, tip, added, "(U[0-9]")
    return [m.subject for m in messages if m.session == session or (added and None in (m.session, session))]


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


def changed_on_branch(workspace: Workspace, ledger: Ledger) -> set[str]:
    from ledgergate.repo import content
    from ledgergate.sessions import branch_point

    differing = workspace.repo.index_changes(branch_point.base_commit(workspace, ledger))
    return {*(change.path for change in differing if change.new), *content.untracked(workspace.repo)}


def _clues(workspace: Workspace, ledger: Ledger) -> "discovery.Clues":
    from ledgergate.adapters import discovery
    from ledgergate.repo import search

    repo = workspace.repo
    changed = functools.cache(lambda: changed_on_branch(workspace, ledger))

    @functools.cache
    def taken() -> set[str]:
        locations = map(workspace.locate, {workspace.paths.session_of(path) or "" for path in changed()} - {ledger.id})
        others = [reader.read_session(location) for location in locations if location]
        return {other.plan for other in others if other.plan and other.status != "superseded"}

    def renamed(old: str) -> str | None:
        last = search.newest_changing(repo, old, [repo.head]) if repo.head else None
        is_in_head = repo.tree(repo.head).mode(old)
        before = last if is_in_head or not last else repo.commit(f"{last}^")
        for source, target in search.staged_renames(repo, before) if before else ():
            if source == old or source.startswith(f"{old}/"):
                return target.removesuffix(source[len(old) :])
        return None

    return discovery.Clues(ledger.id, lambda: (repo.branch or "").rpartition("/")[2], changed, renamed, taken)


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


def locate(
    repo: Repository,
    config: Config,
    ledger: Ledger,
    files: Snapshot,
    tip: str | None,
    workspace: Workspace | None = None,
) -> PlanFacts:
    """With a workspace, a plan that is not named, or is gone, is looked for."""
    spine, project = registry.canonical(ledger.session.spine), Project(files, config.plan_dirs)

    def read(adapter: registry.Adapter, path: str) -> NativePlan:
        files.resolve(path)
        history = functools.partial(subjects, repo, tip, session=ledger.id)
        return adapter.read(Project(files, config.plan_dirs, _remembered(ledger, path), history), path)

    try:
        path = _named_path(repo, ledger, files)
        if spine == registry.NONE or not (spine or path):
            return own_plan(ledger)
        exists = bool(path and files.exists(path))
        adapter = registry.get(spine) if spine else registry.detect(project, path or "")
        if not workspace:  # A plan that a commit lacks may be untracked, and the commit can't tell.
            return PlanFacts(read(adapter, path), expected=True) if path and exists else PlanFacts()
        found = [path] if path and exists else _search(workspace, ledger, adapter, project, path)
        return _chosen(found, functools.partial(read, adapter), adapter, project)
    except LedgergateError as error:
        if isinstance(error, OutsideRepository):
            error.path = None
        return PlanFacts(error=error, expected=True)


def _search(
    workspace: Workspace, ledger: Ledger, adapter: registry.Adapter, project: Project, gone: str | None
) -> list[str]:
    from ledgergate.adapters import discovery

    return discovery.search(adapter, project, gone, _clues(workspace, ledger))


def _chosen(
    found: list[str], read: Callable[[str], NativePlan], adapter: registry.Adapter, project: Project
) -> PlanFacts:
    """The plan, if there is just one. A brainstorm or spec gives way to the plan that was made from it."""
    if len(found) != 1:
        return PlanFacts(candidates=tuple(found), expected=True)
    plan = read(found[0])
    if not plan.preliminary:
        return PlanFacts(plan, expected=True)
    from ledgergate.adapters import discovery

    later = discovery.successors(adapter, project, plan)
    return PlanFacts(read(later[0]), expected=True) if len(later) == 1 else PlanFacts(plan, tuple(later), expected=True)


def in_workspace(workspace: Workspace, ledger: Ledger) -> PlanFacts:
    return locate(workspace.repo, workspace.config, ledger, workspace.files, workspace.repo.head, workspace)


def is_moved(workspace: Workspace, ledger: Ledger, plan: NativePlan) -> bool:
    return _named_path(workspace.repo, ledger, workspace.files) != plan.path


def render(workspace: Workspace, ledger: Ledger, plan: NativePlan) -> str:
    root = workspace.repo.root
    # A ledger that is read from the main worktree is merged with the plan later, at the same place.
    folder = ledger.location.shown if workspace.outside else os.path.join(root, ledger.location.prefix)
    target = os.path.relpath(os.path.join(root, plan.link), os.path.join(root, folder)).replace(os.sep, "/")
    return plan_index.render(plan, target, inline.shorten(fields.bare(ledger.session.value(PHASE)), 60))
