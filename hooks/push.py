"""The push gate's entry points: pre-push in a clone, and pre-receive on a server."""

import os
import sys
from collections.abc import Iterable

from ..judge import base, push
from ..judge.base import Target, Update
from ..judge.verdict import Verdict
from ..repo.repository import Repository
from ..sessions.workspace import Workspace


def from_clone(here: Workspace, rows: list[list[str]], remote: str | None) -> int:
    """Each row is git's: local ref, local commit, remote ref, remote commit."""
    updates = [Update(ref, old, new) for _, new, ref, old in rows]
    return _tell(here, push.verdicts(here.repo, base.in_clone(here.repo, updates, remote), here))


def on_server(repo: Repository, rows: list[list[str]]) -> int:
    """Each row is git's: old commit, new commit, ref."""
    from ..install import journal

    targets = list(base.on_server(repo, [Update(ref, old, new) for old, new, ref in rows]))
    record = journal.record_path(repo)
    # A first push brings a whole past. After it, a push can't date the installation by adding a hook config.
    has_history = any(target.base for target in targets)
    installed = int(os.stat(record).st_mtime) if has_history and os.path.exists(record) else float("inf")
    return _tell(None, push.verdicts(repo, targets, installed=installed))


def _tell(here: Workspace | None, verdicts: Iterable[tuple[Target, Verdict]]) -> int:
    is_refused = False
    for target, verdict in verdicts:
        if verdict.findings:
            from ..report import gates, terminal

            sys.stderr.write(gates.of_push(here, target.ref, verdict, terminal.painter(sys.stderr)))
            is_refused |= verdict.refuses
    return int(is_refused)
