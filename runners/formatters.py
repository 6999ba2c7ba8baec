"""Running the formatters."""

import time

from ..repo import policy
from ..sessions import unrecorded
from ..sessions.workspace import Workspace
from . import commit_hook, process
from .execution import Command, execute
from .watcher import Watcher


def run(workspace: Workspace, watcher: Watcher) -> bool:
    """Run the formatters, and return whether they succeeded. A branch may mend or move the base's."""
    required, own = workspace.config.formatters, workspace.own_config.formatters
    if _format_with(workspace, required, watcher):
        return True
    if own == required or not (own or policy.is_all_of(unrecorded.work(workspace))):
        return False
    watcher.note("that is the base's formatter, and this branch changes `formatters`; its own are run instead")
    return _format_with(workspace, own, watcher)


def _format_with(workspace: Workspace, scripts: tuple[str, ...], watcher: Watcher) -> bool:
    """Run the scripts, and return whether all succeed. Many exit 1 after a change, so each gets a second run."""
    for script in scripts:
        if script == commit_hook.NAME and not commit_hook.is_there(workspace.repo):
            watcher.note("this clone has no pre-commit hook, so that has formatted nothing")
            continue
        command, started = Command(process.in_shell(script), workspace.repo.root, script), time.monotonic()
        watcher.begin("format", command.shown)
        if script == commit_hook.NAME:
            status = commit_hook.run(workspace.repo, workspace.paths.folder, watcher)
        else:
            status = execute(command, watcher, edits=True)[0] and execute(command, watcher, edits=True)[0]
        workspace.look_again()
        outcome = f"failed (exit {status}, " if status else "done ("
        watcher.end(not status, f"format {outcome}{time.monotonic() - started:.1f} s)")
        if status:
            return False
    return True
