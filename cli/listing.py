"""`list`: every session, a line each."""

import argparse
import sys

from ledgergate.cli import context
from ledgergate.cli.arguments import Commands
from ledgergate.ledger import reader, session
from ledgergate.report import findings as report
from ledgergate.report import symbols
from ledgergate.sessions import current as resolution
from ledgergate.sessions import liveness, plans


def register(commands: Commands) -> None:
    listing = commands.add("list", run, "list the sessions", "ledgergate list --json")
    listing.add_argument("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> int:
    workspace = context.open_workspace(args)
    now = resolution.for_command(workspace, args.session).home
    rows, bars = [], []
    for home in workspace.homes():
        read = reader.read_session(home)
        live = liveness.is_live(workspace, home)
        plan = plans.in_workspace(workspace, reader.read(home)).plan if live else None
        bars.append(symbols.bar(plan, 10))
        rows.append(
            {
                "id": home.id,
                "path": home.shown,
                "status": read.status,
                "phase": read.choice(session.PHASE),
                "spine": read.spine,
                "verdict": read.choice(session.VERDICT),
                "lessons": read.choice(session.LESSONS),
                "live": live,
                "current": bool(now and now.id == home.id),
            }
        )
    if args.json:
        context.print_json(rows)
    elif not rows:
        context.say("There are no sessions.")
    else:
        paint, width = report.painter(sys.stdout), max(len(report.printable(str(row["id"]))) for row in rows)
        print(paint("bold", f"  {'SESSION':<{width}}  {'STATUS':<11} {'REVIEW':<8} PROGRESS"))
        for row, bar in zip(rows, bars, strict=True):
            mark, name = "*" if row["current"] else " ", report.printable(str(row["id"]))
            line = (
                f"{mark} {name:<{width}}  {row['status'] or 'unreadable':<11} {row['verdict'] or '-':<8} {bar}".rstrip()
            )
            print(line if row["live"] else paint("dim", line))
    return 0
