"""The command line: parsing it, and handing over to one command."""

import argparse
import sys

from ledgergate import __version__, failure
from ledgergate.cli import (
    check,
    close,
    decide,
    demo,
    evidence,
    fields,
    install,
    lessons,
    listing,
    plan,
    review,
    start,
    status,
    verify,
)
from ledgergate.cli.arguments import Commands, add_place

# In the order of the help.
_GROUPS = (start, verify, review, close, status, listing, fields, decide, evidence, plan, check, lessons, install, demo)
_DESCRIPTION = "Git hooks that hold a coding agent to its plan, its review and its lessons."
_EXAMPLES = """a session, from start to push:
  ledgergate start "Export orders as CSV"
  ledgergate verify -- pytest
  ledgergate review ship
  ledgergate close --lesson "Quote every field"
  git add -A && git commit -m "Export orders as CSV" && git push

exit status: 0 fine, 1 refused or errors found, 2 wrong usage, config or environment"""


def _completion(args: argparse.Namespace) -> int:
    import shtab

    print(shtab.complete(build_parser(), args.shell))
    return 0


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="ledgergate",
        description=_DESCRIPTION,
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"ledgergate {__version__}")
    add_place(parser, None)
    commands = Commands(parser)
    for group in _GROUPS:
        group.register(commands)
    completion = commands.add(
        "completion", _completion, "print a completion script", 'eval "$(ledgergate completion bash)"', place=False
    )
    completion.add_argument("shell", choices=("bash", "zsh", "tcsh"), help="the shell to complete in")
    return parser


def main(argv: list[str]) -> int:
    parser = build_parser()
    args = parser.parse_args(argv)
    if "run" not in args:
        parser.print_help(sys.stderr)
        return 2
    return failure.handled(lambda: args.run(args))
