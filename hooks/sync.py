"""The pre-commit hook's entry point: a fresh index of the plan in the commit being made."""

import contextlib
import sys

from ..ledger import layout
from ..repo import git, history, seen
from ..repo.errors import LedgergateError
from ..rules import notices
from ..rules.rule import errors
from ..sessions import committing
from ..sessions.workspace import Workspace


def run(workspace: Workspace, direct: bool) -> int:
    if workspace.repo.stand_in:
        from ..repo import late_staging

        if late_staging.before_commit(workspace.repo, direct):
            sys.stderr.write("ledgergate: staged the ledger, which was written where git's index is read-only\n")
    if recovered := committing.fetch_ledger(workspace):
        from ..report import plan_news

        sys.stderr.write(f"ledgergate: {plan_news.recovered(recovered)}\n")
    refreshed = committing.prepare(workspace, direct)
    if seen.exist(workspace.repo.common_dir):
        _name_builders(workspace, [done.facts.ledger.id for done in refreshed], direct)
    findings = [finding for done in refreshed for finding in notices.of_sync_hook(done.facts, bool(done.changed))]
    if any(done.changed for done in refreshed) and git.MERGE_DRIVER not in workspace.repo.settings:
        _register_merge_driver(workspace)
    if news := [done.adopted for done in refreshed if done.adopted]:
        from ..report import plan_news

        sys.stderr.writelines(f"ledgergate: {plan_news.named(plan)}\n" for plan in news)
    if findings:
        from ..report import findings as finding_text
        from ..report import terminal

        title = f"commit refused for session {errors(findings)[0].session}" if errors(findings) else None
        sys.stderr.write(finding_text.render(workspace, findings, terminal.painter(sys.stderr), title))
    return int(bool(errors(findings)))


def _name_builders(workspace: Workspace, sessions: list[str], direct: bool) -> None:
    """Record the builders if the commit changes session.md anyway. Else parallel checkpoints would conflict in it."""
    changed = {change.path for change in history.own_changes(workspace.repo)}
    if len(sessions) == 1 and workspace.paths.in_ledger(sessions[0], layout.SESSION) in changed:
        from ..runners import intake

        intake.name_builders_in_commit(workspace, sessions[0], direct)


def _register_merge_driver(workspace: Workspace) -> None:
    """Register the driver in a clone in which `install` was never run. Failing at it stops no commit."""
    from ..install import merge_driver
    from ..install.journal import Journal
    from ..sessions import editor

    with contextlib.suppress(LedgergateError), editor.lock(workspace):
        merge_driver.register(Journal(workspace.repo))
