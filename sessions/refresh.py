"""Refreshing a ledger's index, in the staged and the working copy separately."""

import os
from collections.abc import Callable
from typing import NamedTuple

from ledgergate.ledger import inline, layout, plan_file, reader, session, session_edit
from ledgergate.ledger.reader import Home, Ledger
from ledgergate.repo import files, staging, text
from ledgergate.repo.errors import LedgergateError
from ledgergate.repo.snapshot import FILE, LINK, Change, Entry
from ledgergate.rules import catalog, planning
from ledgergate.rules.facts import Facts, PlanFacts
from ledgergate.rules.rule import Finding
from ledgergate.sessions import liveness, plans
from ledgergate.sessions.workspace import Workspace, disk_path

Edit = Callable[[str], str]


class Refresh(NamedTuple):
    plan: PlanFacts
    edits: dict[str, Edit]  # by file name. Each is applied to the staged and the working copy separately.


def is_frozen(workspace: Workspace, ledger: Ledger) -> bool:
    """Closed in HEAD, and not reopened since."""
    if ledger.session.status in session.OPEN:
        return False
    if not ledger.home.tracked or not ledger.session.status:
        return True
    committed = liveness.home_in(workspace.repo.tree(workspace.repo.head), workspace.paths.folder, ledger.id)
    return bool(committed and reader.read_session(committed).status in ("completed", "superseded"))


def plan_field(path: str) -> str:
    """In backticks where the bare path would be read as something else."""
    is_plain = session.parse(f"- {session.PLAN}: {path}\n").plan == path and inline.as_text(path) == path
    return path if is_plain else f"`{inline.one_line(path)}`"


def prepare(workspace: Workspace, ledger: Ledger, known: PlanFacts | None = None) -> Refresh:
    """`known` is the plan, where the caller has read it already."""
    facts = known or plans.in_workspace(workspace, ledger)
    plan = facts.plan
    if not (plan and facts.expected):
        return Refresh(facts, {})
    block = plans.render(workspace, ledger, plan)
    edits: dict[str, Edit] = {
        layout.PLAN: lambda old: plan_file.splice(old or f"# {inline.as_text(ledger.id)}\n", block)
    }

    def fill_in(old: str) -> str:
        # The working copy may name another plan already, which is the user's to stage.
        is_same = session.parse(text.normalize(old)).plan == ledger.session.plan
        return session_edit.set_field(old, session.PLAN, plan_field(plan.path)) if is_same else old

    if plans.is_moved(workspace, ledger, plan):
        edits[layout.SESSION] = fill_in
    return Refresh(facts, edits)


def edited(home: Home, name: str, edit: Edit) -> bytes | None:
    """The file's new content, or None if it would stay as it is."""
    try:
        old = home.files.read(home.path(name))
        new = text.edit(old or b"", edit)
    except LedgergateError as error:
        error.path = f"{home.shown}/{name}"
        raise
    return None if new == old else new


def write(home: Home, name: str, edit: Edit) -> bool:
    new = edited(home, name, edit)
    if new is not None:
        files.write_atomic(disk_path(home, name), new)
    return new is not None


def apply(workspace: Workspace, home: Home, edits: dict[str, Edit], direct: bool) -> tuple[bool, list[Finding]]:
    """Whether anything changed, and why not if it could not. `direct`: no manager has hidden unstaged edits."""
    try:
        return _apply(workspace, home, edits, direct)
    except LedgergateError as error:
        if not error.path:
            raise
        return False, [_failure(error)]


def _apply(workspace: Workspace, home: Home, edits: dict[str, Edit], direct: bool) -> tuple[bool, list[Finding]]:
    repo = workspace.repo
    if not home.tracked:
        return any([write(home, name, edit) for name, edit in edits.items()]), []  # noqa: C419
    staged, working = home._replace(files=repo.index), home._replace(files=repo.working)
    changes, on_disk = [], {}
    for name, edit in edits.items():
        path = home.path(name)
        old, has_file = repo.index.entry(path), repo.working.mode(path)
        if LINK in (old and old.mode, has_file):
            raise LedgergateError(
                "the file is a symbolic link, so it is not rewritten", path=path, fix="make it a file"
            )
        # A file that is untracked is the user's to stage, and one that is deleted is the user's to restore.
        if (old or not has_file) and (data := edited(staged, name, edit)) is not None:
            changes.append(Change(path, old, Entry(old.mode if old else FILE, staging.store(repo, path, data))))
        is_staged_too = any(change.path == path for change in changes)
        if (
            (has_file or not old)
            and (is_staged_too or direct or not old)
            and (data := edited(working, name, edit)) is not None
        ):
            on_disk[path] = data
    if changes and not direct:
        from ledgergate.repo import hidden_edits as manager

        patches = manager.stashed_patches(repo)
        if lost := [change.path for change in changes if manager.would_be_lost(repo, patches, change)]:
            return False, [planning.needs_staging(lost)]
    # The files first: if the disk is full, nothing is staged that the working tree lacks.
    for path, data in on_disk.items():
        files.write_atomic(os.path.join(repo.root, path), data)
    if changes:
        if pending := staging.pending_index(repo):
            staging.apply(repo, pending, changes)
        staging.apply(repo, repo.git, changes)
    return bool(changes or on_disk), []


def settle(workspace: Workspace, ledger: Ledger, findings: list[Finding]) -> list[Finding]:
    """Apply the config and the session's waivers to what a refresh found."""
    if not findings:
        return []
    facts = Facts(ledger, workspace.config, (), None, None, {}, False, PlanFacts())
    return catalog.settle(findings, workspace.config, facts)


def _failure(error: LedgergateError) -> Finding:
    return planning.INDEX_STALE.at(error.path, error.line or 1, error.message, error.fix or "correct it")


def staleness(ledger: Ledger, refresh: Refresh) -> list[Finding]:
    try:
        changed = [name for name, edit in refresh.edits.items() if edited(ledger.home, name, edit) is not None]
    except LedgergateError as error:
        return [_failure(error)]
    return [planning.stale_index(ledger.shown(changed[0]))] if changed else []
