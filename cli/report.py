"""`report`: what a range of commits did, for the reviewer of its pull request."""

import argparse
import sys

from ..repo import edits
from ..report import comment, model
from . import context, ranges
from .arguments import Commands


def register(commands: Commands) -> None:
    parser = commands.add(
        "report",
        run,
        "tell a pull request's reviewer what was checked and reviewed, and what was not; exits 0 whatever the verdict",
        "ledgergate report",
        "ledgergate report --range origin/main..HEAD --format json",
        place=False,
    )
    parser.add_argument("--range", metavar="A..B", help="these commits; by default, from the base up to HEAD")
    parser.add_argument(
        "--protected",
        action=argparse.BooleanOptionalAction,
        help="whether they are bound for a protected ref; by default, unless their branch is known not to be one",
    )
    parser.add_argument("--to", metavar="BRANCH", help="the branch that they are bound for, where A does not name that")
    parser.add_argument("--format", choices=("markdown", "json"), default="markdown", help="by default markdown")


def run(args: argparse.Namespace) -> int:
    repo = context.open_repository()
    span = ranges.typed(repo, args.range, args.to) if args.range else ranges.of_head(repo, args.to)
    is_protected = ranges.is_bound_for_protected(repo, span) if args.protected is None else args.protected
    has_edits = not (args.range or repo.bare) and bool(edits.inside(repo, "").paths)
    ref = ranges.judged(repo, span, is_protected)
    report = model.of(
        ref,
        to=span.branch,
        protected=is_protected,
        tip=span.tip,
        uncommitted=has_edits,
        landed_on=ranges.landed_on(repo, span, ref),
    )
    if args.format == "json":
        context.print_json(report)
    else:
        # As bytes, since its size is counted in UTF-8 with one byte for a line's end, whatever the console's are.
        sys.stdout.buffer.write(comment.write(report).encode())
    return 0
