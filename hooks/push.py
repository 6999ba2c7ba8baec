"""The push gate's entry points: pre-push in a clone, and pre-receive on a server."""

import sys
from collections.abc import Iterable

from ..judge.doors import push, targets
from ..judge.doors.targets import Update
from ..repo.repository import Repository
from ..sessions.workspace import Workspace


def from_clone(here: Workspace, rows: list[list[str]], remote: str | None) -> int:
    """Judge a push. Each row is git's: local ref, local commit, remote ref, remote commit."""
    updates = [Update(ref, old, new) for _, new, ref, old in rows]
    return _tell(here, push.verdicts(here.repo, targets.in_clone(here.repo, updates, remote), here))


def on_server(repo: Repository, rows: list[list[str]]) -> int:
    """Judge a push. Each row is git's: old commit, new commit, ref."""
    updates = [Update(ref, old, new) for old, new, ref in rows]
    return _tell(None, push.verdicts(repo, targets.on_server(repo, updates)))


def _tell(here: Workspace | None, verdicts: Iterable[push.JudgedRef]) -> int:
    is_refused = False
    for target, _, verdict in verdicts:
        if verdict.findings:
            from ..report import gates, terminal

            sys.stderr.write(gates.of_push(here, target.ref, verdict, terminal.painter(sys.stderr)))
            is_refused |= verdict.refuses
    return int(is_refused)
