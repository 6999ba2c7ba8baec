"""The formatter `pre-commit-hook`: whatever the clone's own hook would do to the edits at the commit."""

import os

from ledgergate.repo import content, rehearsal
from ledgergate.repo.repository import Repository
from ledgergate.repo.snapshot import Change
from ledgergate.runners import process
from ledgergate.runners.watcher import Watcher

NAME = "pre-commit-hook"
# Ours would write to the ledger, and the other one judges the branch, which may yet change before the commit.
_SKIPPED = "ledgergate-sync,no-commit-to-branch"
_MOST_RUNS = 6


def run(repo: Repository, watcher: Watcher) -> int:
    """Gives the exit status of the first run that changes nothing. Under `fail_fast`, each formatter takes a run."""
    status, before = 0, _edits(repo)
    for _ in range(_MOST_RUNS if before else 0):
        with rehearsal.all_staged(repo) as index:
            command = ["env", f"GIT_INDEX_FILE={index}", *_skipping(), *rehearsal.HOOK]
            status = process.stream(command, repo.root, watcher, has_input=False)[0]
        if (after := _edits(repo)) == before:
            break
        before = after
        watcher.note("the hook changed files, so it is run again")
    return status


def _edits(repo: Repository) -> list[Change]:
    return content.working_changes(repo, content.untracked(repo))


def _skipping() -> list[str]:
    """prek reads its own variable in place of the other, where that is set."""
    names = ["SKIP", *(["PREK_SKIP"] if "PREK_SKIP" in os.environ else [])]
    return [f"{name}={','.join(filter(None, [os.environ.get(name), _SKIPPED]))}" for name in names]
