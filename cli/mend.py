"""`mend`: settle a merge conflict in a ledger."""

import argparse

from ..repo import edits
from ..sessions import current, editor, mending
from . import context
from .arguments import Commands


def register(commands: Commands) -> None:
    commands.add("mend", run, "settle merge conflicts in ledgers, keeping what both sides recorded", "ledgergate mend")


def run(args: argparse.Namespace) -> int:
    workspace = context.open_workspace(args)
    now = current.for_command(workspace, args.session).location
    names = {
        now and now.id,
        *map(workspace.paths.session_of, edits.inside(workspace.repo, workspace.paths.folder).paths),
    }
    mended = []
    for location in filter(None, map(workspace.on_disk, sorted(filter(None, names)))):
        with editor.editing(workspace, location) as edit:
            mended += [f"Mended {location.shown}/{name}" for name in mending.mend(edit)]
    context.say(*(mended or ["No ledger has a conflict."]))
    if mended:
        context.suggest("ledgergate status", "Go on with the merge or the rebase. To see what the session still needs")
    return 0
