"""The commit gate's entry point, run at commit-msg."""

import os
import sys

from ..judge.doors import commit, trailers
from ..repo import files, message
from ..repo.errors import LedgergateError
from ..rules import occasions
from ..sessions import selection
from ..sessions.workspace import Workspace

_CHECKPOINT = "ledgergate: this is only a checkpoint: the work is not cleared, and no protected branch takes it yet\n"


def _template(settings: dict[str, str]) -> str:
    path = settings.get("commit.template")
    saved = files.read_bytes(os.path.expanduser(path)) if path else None
    return (saved or b"").decode(errors="surrogateescape")


def run(workspace: Workspace, message_file: str, direct: bool) -> int:
    saved = files.read_bytes(message_file)
    if saved is None:
        raise LedgergateError(f"there is no commit message at {message_file}")
    settings, raw = workspace.repo.settings, saved.decode(errors="surrogateescape")
    comment = settings.get("core.commentstring") or settings.get("core.commentchar") or "#"
    is_edited = os.environ.get("GIT_EDITOR") != ":"
    cleanup = settings.get("commit.cleanup", "default")
    draft = message.Draft(raw, comment, is_edited, cleanup)
    stated = message.parse(draft.body)
    commitment = commit.judge_index(workspace, stated, direct)
    verdict, ledger = commitment.verdict, commitment.ledger
    if verdict.findings:
        from ..report import gates, terminal

        sys.stderr.write(gates.of_commit(workspace, verdict, ledger, terminal.painter(sys.stderr)))
        if verdict.refuses:
            return 1
    # A trailer would keep git from aborting on an empty message, or on a template that was not filled in.
    if not draft.has_only(_template(settings) if is_edited else "") and (
        added := trailers.to_add(workspace, stated, commitment)
    ):
        present = message.trailers_in(workspace.repo.git, message_file)
        if stated.says_none and ledger:
            draft = message.Draft(message.without_none(raw), comment, is_edited, cleanup)
            present = message.without_none(present)
        written = draft.with_trailers(added, has_trailers=bool(present.strip()))
        files.write_atomic(message_file, written.encode(errors="surrogateescape"), lasting=False)
    if any(map(occasions.passes_only_as_checkpoint, verdict.facts.sessions)):
        sys.stderr.write(_CHECKPOINT)
    if ledger and commitment.selects_its_session:
        selection.follow_commit(workspace, ledger)
    elif verdict.facts.vanished:
        selection.leave_behind(workspace, verdict.facts.vanished)
    return 0
