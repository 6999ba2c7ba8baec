"""The formatter `pre-commit-hook`: whatever the clone's own hook would do to the edits at the commit."""

import os

from ..repo import edits, files, rehearsal, settings
from ..repo.repository import Repository
from ..repo.snapshot import Change
from ..sessions.paths import is_export
from . import process
from .watcher import Watcher

NAME = "pre-commit-hook"
# Ours would write to the ledger, and the other one judges the branch, which may yet change before the commit.
_OURS, _OF_BRANCH = "ledgergate-sync", "no-commit-to-branch"
_CONFIGS = (".pre-commit-config.yaml", ".pre-commit-config.yml", "prek.toml")
_MOST_RUNS = 6  # Under `fail_fast`, each formatter takes a run.


def is_there(repo: Repository) -> bool:
    script = os.path.join(settings.hooks_folder(repo), "pre-commit")
    return os.access(script, os.X_OK) or bool(settings.configured_hook_commands(repo, "pre-commit"))


def run(repo: Repository, ledgers: str, watcher: Watcher) -> int:
    """Run the hook until it changes nothing, and return its exit status."""
    if not (before := _edits(repo)):
        return 0
    for _ in range(_MOST_RUNS):
        with rehearsal.all_staged(repo) as variables:
            variables |= settings.with_hooks_on(repo)  # The config has asked for this hook by name.
            command = ["env", *map("=".join, variables.items()), *_skipping(repo), *rehearsal.HOOK]
            status, output = process.stream(command, repo.root, watcher, has_input=False, edits=True)
        if (after := _edits(repo)) == before:
            break
        before = after
        watcher.note("the hook changed files, so it is run again")
    if status and f"{ledgers}/" in output:
        watcher.note(f"it names a ledger's file, which is not yours to mend; have that step leave out {ledgers}/")
    return status


def _edits(repo: Repository) -> list[Change]:
    """Return the working tree's changes, without a tracker's export, which its hook writes anew at every run."""
    look = edits.inside(repo, "")
    changes = edits.changes(repo, look, look.untracked)
    return [change for change in changes if not is_export(change.path)]


def _skipping(repo: Repository) -> list[str]:
    """Return the variables that make a hook manager skip our hook and the one that judges the branch."""
    # prek reads its own variable in place of SKIP, where that is set, and warns of an id that it lacks.
    configs = b"".join(files.read_bytes(os.path.join(repo.root, name)) or b"" for name in _CONFIGS)
    skipped = [_OURS, _OF_BRANCH] if _OF_BRANCH.encode() in configs else [_OURS]
    names = ["SKIP", "PREK_SKIP"] if "PREK_SKIP" in os.environ else ["SKIP"]
    return [f"{name}={','.join(filter(None, [os.environ.get(name), *skipped]))}" for name in names]
