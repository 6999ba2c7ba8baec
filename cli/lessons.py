"""`lessons`: searching what earlier work taught."""

import argparse
import sys

from ..report import terminal
from ..sessions import recall
from . import context
from .arguments import Commands


def register(commands: Commands) -> None:
    lessons = commands.add(
        "lessons", run, "search past lessons, a workflow's own too, best match first", "ledgergate lessons csv quoting"
    )
    lessons.add_argument("query", nargs="*", help="words to look for; without any, the newest are shown")
    lessons.add_argument("--limit", type=int, default=10, metavar="N", help="how many to show; by default 10")


def run(args: argparse.Namespace) -> int:
    found = recall.search(context.open_workspace(args), " ".join(args.query), max(args.limit, 0))
    paint = terminal.painter(sys.stdout)
    shown = (map(terminal.printable, lesson) for lesson in found)
    print(
        "\n\n".join(f"{paint('bold', source)}\n  {text}\n  {paint('dim', path)}" for source, path, text in shown)
        or "No lessons were found."
    )
    return 0
