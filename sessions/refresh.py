"""Refreshing a ledger's index of its plan, in the staged and the working copy separately."""

import os
from collections.abc import Callable
from typing import NamedTuple

from ..adapters import plan_index, registry
from ..adapters.model import NativePlan
from ..ledger import inline, layout, pins, plan_file, reader, session
from ..ledger.reader import Ledger, LedgerLocation
from ..repo import files, staging, text
from ..repo.errors import LedgergateError
from ..repo.snapshot import FILE, LINK, Change, Entry
from ..rules.facts import PlanFacts, SessionFacts
from . import plans
from .paths import location_in
from .workspace import Workspace, disk_path

Rewrite = Callable[[str], str]


class Refresh(NamedTuple):
    facts: SessionFacts  # with the plan, and whatever kept its index from being refreshed
    changed: tuple[str, ...] = ()  # names of the ledger's files
    adopted: NativePlan | None = None  # the plan, if session.md has just come to name it


def is_frozen(workspace: Workspace, ledger: Ledger) -> bool:
    """Whether the session is closed in HEAD, and was not reopened since."""
    if ledger.session.status in session.OPEN:
        return False
    if not ledger.location.tracked or not ledger.session.status:
        return True
    committed = location_in(workspace.repo.tree(workspace.repo.head), workspace.paths.folder, ledger.id)
    return bool(committed and reader.read_session(committed).status in ("completed", "superseded"))


def plan_field(path: str) -> str:
    """Return a path as the value of `Authoritative plan`: in backticks if it would be misread without."""
    is_plain = session.parse(f"- {session.PLAN}: {path}\n").plan == path and inline.as_text(path) == path
    return path if is_plain else f"`{inline.one_line(path)}`"


def write(location: LedgerLocation, name: str, rewrite: Rewrite) -> bool:
    """Rewrite a file of the ledger on disk, and return whether it changed."""
    new = rewritten(location, name, rewrite)
    if new is not None:
        files.write_atomic(disk_path(location, name), new)
    return new is not None


def examine(workspace: Workspace, ledger: Ledger, known: PlanFacts | None = None) -> SessionFacts:
    """Return the plan, and whether its index is fresh. `known` is the plan, if the caller has read it."""
    if is_frozen(workspace, ledger):
        return SessionFacts(ledger, workspace.config)
    found = known or plans.in_workspace(workspace, ledger)
    try:
        rewrites = _rewrites(workspace, ledger, found).items()
        stale = (name for name, rewrite in rewrites if rewritten(ledger.location, name, rewrite) is not None)
        found = found._replace(stale_index=next(map(ledger.shown, stale), None))
    except LedgergateError as error:
        found = found._replace(index_error=error)
    return SessionFacts(ledger, workspace.config, plan=found)


def refresh(workspace: Workspace, ledger: Ledger, direct: bool, known: PlanFacts | None = None) -> Refresh:
    """Bring the index up to date. `direct` says that no hook manager has hidden unstaged edits."""
    if not known and is_frozen(workspace, ledger):
        return Refresh(SessionFacts(ledger, workspace.config))
    location, found = ledger.location, known or plans.in_workspace(workspace, ledger)
    rewrites = _rewrites(workspace, ledger, found)
    changed: list[str] = []
    try:
        if location.tracked:
            changed, blocked_by = write_both_copies(workspace, location, rewrites, direct)
            found = found._replace(index_blocked_by=tuple(blocked_by))
        else:
            changed = [name for name, rewrite in rewrites.items() if write(location, name, rewrite)]
    except LedgergateError as error:
        if not error.path:
            raise
        found = found._replace(index_error=error)
    adopted = found.plan if layout.SESSION in changed else None
    return Refresh(SessionFacts(ledger, workspace.config, plan=found), tuple(changed), adopted)


def _rewrites(workspace: Workspace, ledger: Ledger, found: PlanFacts) -> dict[str, Rewrite]:
    """Return the edits by file name: the index in plan.md, and the path and spine of a plan that is new or moved."""
    plan = found.plan
    if not (plan and found.expected):
        return {}
    block = plans.render(workspace, ledger, plan)

    def put_index(old: str) -> str:
        if plan_index.says_the_same(text.normalize(plan_file.block(old)), block):
            return old
        return plan_file.splice(old or f"# {inline.as_text(ledger.id)}\n", block)

    def name_plan(old: str) -> str:
        from ..ledger import session_edit

        # The working copy may name another plan already, which is the user's to stage.
        if session.parse(text.normalize(old)).plan != ledger.session.plan:
            return old
        if ledger.session.spine and registry.canonical(ledger.session.spine) != plan.spine:
            old = with_spine(old, registry.reader(plan.spine))
        return session_edit.set_field(old, session.PLAN, plan_field(plan.path))

    def note_as_found(old: str) -> str:
        stored = pins.parse(old)
        return pins.dump(stored._replace(found=stored.found._replace(plan=plan.path))) if stored.found else old

    if not plans.is_moved(workspace, ledger, plan):
        return {layout.PLAN: put_index}
    noting = {pins.NAME: note_as_found} if ledger.is_plan_found else {}
    return {layout.PLAN: put_index, layout.SESSION: name_plan, **noting}


def with_spine(old: str, adapter: registry.Adapter) -> str:
    """Return session.md with that spine, and with its skill mode if the ledger has the field."""
    from ..ledger import session_edit

    new = session_edit.set_field(old, session.SPINE, adapter.name)
    has_mode = session.SKILL_MODE in session.parse(text.normalize(old)).found
    return session_edit.set_field(new, session.SKILL_MODE, str(adapter.skill_mode)) if has_mode else new


def rewritten(location: LedgerLocation, name: str, rewrite: Rewrite) -> bytes | None:
    """Return the file's new content, or None if it would stay as it is."""
    try:
        old = location.files.read(location.path(name))
        new = text.edit(old or b"", rewrite)
    except LedgergateError as error:
        error.path = f"{location.shown}/{name}"
        raise
    return None if new == old else new


def write_both_copies(
    workspace: Workspace, location: LedgerLocation, rewrites: dict[str, Rewrite], direct: bool
) -> tuple[list[str], list[str]]:
    """Return the names of the files that were rewritten, and the paths where an unstaged edit could be lost."""
    repo = workspace.repo
    to_stage: dict[str, Change] = {}
    to_write: dict[str, bytes] = {}
    for name, rewrite in rewrites.items():
        if change := _staged_copy(workspace, location, name, rewrite):
            to_stage[name] = change
        # Under a manager, a tracked file is only ever changed together with its staged copy.
        may_write = direct or change or not repo.index.entry(location.path(name))
        if may_write and (data := _working_copy(workspace, location, name, rewrite)) is not None:
            to_write[name] = data
    if to_stage and not direct:
        from ..repo import hidden_edits

        if at_risk := hidden_edits.among(repo, (change.path for change in to_stage.values())):
            return [], at_risk
    # The files first: if the disk is full, nothing is staged that the working tree lacks.
    for name, data in to_write.items():
        files.write_atomic(os.path.join(repo.root, location.path(name)), data)
    if to_stage:
        staging.apply_to_commit(repo, list(to_stage.values()))
    return [*{**to_stage, **to_write}], []


def _staged_copy(workspace: Workspace, location: LedgerLocation, name: str, rewrite: Rewrite) -> Change | None:
    """Return the change to git's index, if one is due. An untracked file is the user's to stage."""
    repo, path = workspace.repo, location.path(name)
    old, on_disk = repo.index.entry(path), repo.working.mode(path)
    if LINK in (old and old.mode, on_disk):
        raise LedgergateError("the file is a symbolic link, so it is not rewritten", path=path, fix="make it a file")
    data = None if on_disk and not old else rewritten(location._replace(files=repo.index), name, rewrite)
    if data is None:
        return None
    return Change(path, old, Entry(old.mode if old else FILE, staging.store(repo, path, data)))


def _working_copy(workspace: Workspace, location: LedgerLocation, name: str, rewrite: Rewrite) -> bytes | None:
    """Return the file's new content, if any is due. A deleted file is the user's to restore."""
    repo, path = workspace.repo, location.path(name)
    is_deleted = repo.index.entry(path) and not repo.working.mode(path)
    return None if is_deleted else rewritten(location._replace(files=repo.working), name, rewrite)
