"""A session's authoritative plan: found, read, and rendered as its index."""

import functools
import os
import posixpath

from ledgergate.adapters import discovery, index, registry
from ledgergate.adapters.model import NativePlan, Project
from ledgergate.ledger import fields, inline, layout, plan_file, reader
from ledgergate.ledger.reader import Ledger
from ledgergate.ledger.session import PHASE
from ledgergate.repo import content, message
from ledgergate.repo.config import Config
from ledgergate.repo.errors import LedgergateError
from ledgergate.repo.git import split_z
from ledgergate.repo.repository import Repository
from ledgergate.repo.snapshot import OutsideRepository, Snapshot
from ledgergate.rules.facts import PlanFacts
from ledgergate.sessions import branch_point
from ledgergate.sessions.workspace import Workspace


def subjects(repo: Repository, tip: str | None, path: str, session: str | None) -> list[str]:
    """Of the commits since `path` was added, leaving out those of other sessions."""
    if not tip:
        return []
    added = repo.git.text("rev-list", "--topo-order", tip, "--", f":(literal){path}").split()[-1:]
    if not added and not session:
        return []
    span = (f"{added[0]}^@",) if added else ()
    log = ("log", "-z", "--no-show-signature", "--format=%B", "--basic-regexp", r"--grep=(U[0-9]")
    bodies = map(message.parse, split_z(repo.git.run(*log, tip, "--not", *span, "--")))
    return [m.subject for m in bodies if m.session == session or (added and None in (m.session, session))]


def _named_path(repo: Repository, ledger: Ledger, files: Snapshot) -> str | None:
    """The field's path from the root. People also write it absolute, or from the ledger's folder."""
    path = ledger.session.plan
    if not path:
        return None
    if os.path.isabs(path):
        return repo.relative(os.path.realpath(path)) or path
    path = posixpath.normpath(path)
    beside = posixpath.normpath(f"{ledger.home.shown}/{path}")
    if path == layout.PLAN or beside == ledger.shown(layout.PLAN) or path == ledger.shown(layout.PLAN):
        return path if path == layout.PLAN and files.is_file(path) and ledger.session.spine != registry.NONE else None
    return beside if path.startswith("../") and not beside.startswith(("../", "/")) else path


def _clues(workspace: Workspace, ledger: Ledger) -> discovery.Clues:
    repo = workspace.repo

    @functools.cache
    def changed() -> set[str]:
        differing = repo.index_changes(branch_point.base_commit(workspace, ledger))
        return {*(change.path for change in differing if change.new), *content.untracked(repo)}

    @functools.cache
    def taken() -> set[str]:
        homes = map(workspace.home, {workspace.paths.session_of(path) or "" for path in changed()} - {ledger.id})
        others = [reader.read_session(home) for home in homes if home]
        return {other.plan for other in others if other.plan and other.status != "superseded"}

    def renamed(old: str) -> str | None:
        last = repo.git.text("rev-list", "-1", repo.head, "--", f":(literal){old}") if repo.head else None
        before = last if repo.tree(repo.head).mode(old) else repo.commit(f"{last}^") if last else None
        moves = (
            split_z(
                repo.git.run("diff-index", "--cached", "-M", "--diff-filter=R", "--name-status", "-z", before, "--")
            )
            if before
            else []
        )
        for source, target in zip(moves[1::3], moves[2::3], strict=True):
            if source == old or source.startswith(f"{old}/"):
                return target.removesuffix(source[len(old) :])
        return None

    return discovery.Clues(ledger.id, lambda: (repo.branch or "").rpartition("/")[2], changed, renamed, taken)


def _own_plan(ledger: Ledger) -> PlanFacts:
    home = ledger.home
    if not ledger.has_plan:
        return PlanFacts()
    try:
        plan = registry.get(registry.NONE).read(Project(home.files), home.path(layout.PLAN))
        missing = plan_file.missing_parts(home.files.text(plan.path) or "")
    except LedgergateError as error:
        error.path = ledger.shown(layout.PLAN)
        return PlanFacts(error=error)
    return PlanFacts(plan._replace(link=ledger.shown(layout.PLAN)), missing_parts=tuple(missing))


def _remembered(ledger: Ledger, path: str) -> frozenset[str]:
    return index.remembered(Project(ledger.home.files).peek(ledger.home.path(layout.PLAN)), path)


def locate(
    repo: Repository,
    config: Config,
    ledger: Ledger,
    files: Snapshot,
    tip: str | None,
    workspace: Workspace | None = None,
) -> PlanFacts:
    """With a workspace, a plan that is not named, or is gone, is looked for."""
    spine = ledger.session.spine

    def read(adapter: registry.Adapter, path: str) -> NativePlan:
        history = functools.partial(subjects, repo, tip, session=ledger.id)
        return adapter.read(Project(files, config.plan_dirs, _remembered(ledger, path), history), path)

    try:
        path = _named_path(repo, ledger, files)
        if spine == registry.NONE or not (spine or path):
            return _own_plan(ledger)
        project = Project(files, config.plan_dirs)
        exists = bool(path and files.exists(path))
        adapter = registry.get(spine) if spine else registry.detect(project, path or "")
        found = [path] if path and exists else []
        if not found and workspace:
            found = discovery.search(adapter, project, path, _clues(workspace, ledger))
        elif not found:
            return PlanFacts()  # It may be untracked, and a commit can't tell.
        if len(found) != 1:
            return PlanFacts(candidates=tuple(found), expected=True)
        files.resolve(found[0])
        plan = read(adapter, found[0])
        later = discovery.successors(adapter, project, plan) if plan.preliminary and workspace else []
        if len(later) == 1:
            plan = read(adapter, later[0])
        return PlanFacts(plan, tuple(later) if len(later) > 1 else (), expected=True)
    except LedgergateError as error:
        if isinstance(error, OutsideRepository):
            error.path = None
        return PlanFacts(error=error, expected=True)


def in_workspace(workspace: Workspace, ledger: Ledger) -> PlanFacts:
    return locate(workspace.repo, workspace.config, ledger, workspace.files, workspace.repo.head, workspace)


def is_moved(workspace: Workspace, ledger: Ledger, plan: NativePlan) -> bool:
    return _named_path(workspace.repo, ledger, workspace.files) != plan.path


def render(workspace: Workspace, ledger: Ledger, plan: NativePlan) -> str:
    root = workspace.repo.root
    # A ledger that is read from the main worktree is merged with the plan later, at the same place.
    folder = ledger.home.shown if workspace.outside else os.path.join(root, ledger.home.prefix)
    target = os.path.relpath(os.path.join(root, plan.link), os.path.join(root, folder)).replace(os.sep, "/")
    return index.render(plan, target, inline.shorten(fields.bare(ledger.session.value(PHASE)), 60))
