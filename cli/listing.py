"""`list`: every session, a line each."""

import argparse
import sys

from ..repo.errors import LedgergateError
from ..report import listing, terminal
from ..sessions import current, inventory
from ..sessions.workspace import Workspace
from . import context
from .arguments import Commands

_NONE = "There are no sessions."


def register(commands: Commands) -> None:
    parser = commands.add("list", run, "list the sessions", "ledgergate list --json", "ledgergate list --all")
    parser.add_argument(
        "--all", action="store_true", help="also those on other branches, local and fetched, with what blocks each"
    )
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> int:
    if args.all:
        return _run_all(args)
    workspace = context.open_workspace(args)
    now = current.for_command(workspace, args.session).location
    found = inventory.take(workspace)
    if args.json:
        context.print_json(listing.as_json(found, now.id if now else None))
    elif found.summaries:
        print(listing.as_text(workspace, found, now.id if now else None, terminal.painter(sys.stdout)))
    else:
        context.say(_NONE)
    return 0


def _run_all(args: argparse.Namespace) -> int:
    from ..judge.doors import branches

    repo = context.open_repository()
    here = None if repo.bare else Workspace(repo, staged=False, directory=args.dir)
    try:
        now = current.for_command(here, args.session).location if here and here.paths else None
    except LedgergateError as error:
        print(f"note: only commits are listed, since {terminal.printable(str(error))}", file=sys.stderr)
        here = now = None
    others = branches.readable(Workspace(other, staged=False) for other in repo.other_worktrees())
    rows = branches.Listing(repo, [*filter(None, [here]), *others]).sessions()
    # Other branches may have the current session in another state.
    own = [row for row in rows if now and row.id == now.id]
    marked = max(own, key=lambda row: bool(here and branches.checked_out(here) in row.branches), default=None)
    if args.json:
        context.print_json(listing.all_as_json(rows, marked))
    elif rows:
        if sys.stdout.isatty():  # There the last lines are those that stay in view.
            rows.reverse()
        print(listing.all_as_text(rows, marked, terminal.painter(sys.stdout)))
    else:
        context.say(_NONE)
    return 0
