"""`list`: every session, a line each."""

import argparse
import sys

from ledgergate.adapters import registry
from ledgergate.cli import context
from ledgergate.cli.arguments import Commands
from ledgergate.ledger import reader, session
from ledgergate.report import symbols, terminal
from ledgergate.sessions import current, liveness, plans


def register(commands: Commands) -> None:
    listing = commands.add("list", run, "list the sessions", "ledgergate list --json")
    listing.add_argument("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> int:
    workspace = context.open_workspace(args)
    now = current.for_command(workspace, args.session).location
    rows, bars = [], []
    for location in workspace.locations():
        fields = reader.read_session(location)
        live = liveness.is_live(workspace, location)
        plan = plans.in_workspace(workspace, reader.read(location)).plan if live else None
        bars.append(symbols.bar(plan, 10))
        rows.append(
            {
                "id": location.id,
                "path": location.shown,
                "status": fields.status,
                "phase": fields.choice(session.PHASE),
                "spine": registry.canonical(fields.spine),
                "verdict": fields.choice(session.VERDICT),
                "lessons": fields.choice(session.LESSONS),
                "live": live,
                "current": bool(now and now.id == location.id),
            }
        )
    if args.json:
        context.print_json(rows)
    elif not rows:
        context.say("There are no sessions.")
    else:
        paint, width = terminal.painter(sys.stdout), max(len(terminal.printable(str(row["id"]))) for row in rows)
        print(paint("bold", f"  {'SESSION':<{width}}  {'STATUS':<11} {'REVIEW':<8} PROGRESS"))
        for row, bar in zip(rows, bars, strict=True):
            mark, name = "*" if row["current"] else " ", terminal.printable(str(row["id"]))
            line = (
                f"{mark} {name:<{width}}  {row['status'] or 'unreadable':<11} {row['verdict'] or '-':<8} {bar}".rstrip()
            )
            print(line if row["live"] else paint("dim", line))
    return 0
