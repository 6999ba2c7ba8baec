"""`status` and `brief`: where the current session stands."""

import argparse
import sys

from ..install import doctor
from ..judge.doors import working_tree
from ..report import brief, status, terminal
from ..rules.records import FIELD_INVALID
from ..rules.rule import errors
from ..sessions import current
from . import context
from .arguments import Commands


def register(commands: Commands) -> None:
    parser = commands.add(
        "status", run_status, "show the current session's gates, its progress and the next command", "ledgergate status"
    )
    parser.add_argument("--json", action="store_true", help="print JSON")
    commands.add(
        "brief", run_brief, "print what an agent needs to resume, in under 2,000 characters", "ledgergate brief"
    )


def run_status(args: argparse.Namespace) -> int:
    workspace = context.open_workspace(args)
    found = current.for_command(workspace, args.session)
    if found.unknown:
        raise context.no_such_session(workspace, found.unknown)
    standing = working_tree.standing(workspace, found)
    gap = doctor.gap(workspace.repo)
    if args.json:
        context.print_json(status.as_json(workspace, standing, gap))
    else:
        if gap:
            context.say(gap.line())
        print(status.as_text(workspace, standing, terminal.painter(sys.stdout)), end="")
    return int(any(finding.rule == FIELD_INVALID.name for finding in errors(standing.own_findings)))


def run_brief(args: argparse.Namespace) -> int:
    workspace = context.open_workspace(args)
    if args.session and not workspace.locate(args.session):
        raise context.no_such_session(workspace, args.session)
    print(brief.write(workspace, doctor.gap(workspace.repo), args.session), end="")
    return 0
