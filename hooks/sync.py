"""The pre-commit hook's entry point: a fresh index of the plan in the commit being made."""

import sys

from ledgergate.rules import notices
from ledgergate.rules.rule import errors
from ledgergate.sessions import committing
from ledgergate.sessions.workspace import Workspace


def run(workspace: Workspace, direct: bool) -> int:
    refreshed = committing.prepare(workspace, direct)
    findings = [finding for done in refreshed for finding in notices.of_sync_hook(done.facts, bool(done.changed))]
    if findings:
        from ledgergate.report import findings as finding_text
        from ledgergate.report import terminal

        title = f"commit refused for session {errors(findings)[0].session}" if errors(findings) else None
        sys.stderr.write(finding_text.render(workspace, findings, terminal.painter(sys.stderr), title))
    return int(bool(errors(findings)))
