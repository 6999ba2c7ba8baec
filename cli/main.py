"""The command line: parsing it, and handing over to one command."""

import argparse
import importlib
import sys
from collections.abc import Iterable

from .. import __version__, failure
from .arguments import Commands, add_place

# Each module and its commands, in the order of the help. A command imports only its own module.
MODULES = {
    "init": ("init",),
    "start": ("start", "use"),
    "finish": ("finish",),
    "verify": ("verify",),
    "review": ("review",),
    "close": ("close",),
    "abandon": ("abandon",),
    "status": ("status", "brief"),
    "listing": ("list",),
    "fields": ("set",),
    "decide": ("decide", "waive"),
    "evidence": ("evidence", "redact"),
    "mend": ("mend",),
    "plan": ("sync", "plan"),
    "check": ("check", "explain"),
    "report": ("report",),
    "lessons": ("lessons",),
    "install": ("install", "uninstall", "doctor"),
    "hooked_git": ("git",),
    "demo": ("demo",),
}
_DESCRIPTION = "Git hooks that hold a coding agent to its plan, its review and its lessons."
_EXAMPLES = """once, in a project:
  ledgergate init

a session, from start to push:
  ledgergate start "Export orders as CSV"          # optional
  ledgergate finish --lesson "Quote every field"   # formatters, checks, review, close
  git add -A && git commit -m "Export orders as CSV" && git push

exit status: 0 fine, 1 refused or errors found, 2 wrong usage, config or environment"""


def _completion(args: argparse.Namespace) -> int:
    import shtab

    print(shtab.complete(build_parser(), args.shell))
    return 0


def build_parser(modules: Iterable[str] = MODULES) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="ledgergate",
        description=_DESCRIPTION,
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"ledgergate {__version__}")
    add_place(parser, None)
    commands = Commands(parser)
    for module in modules:
        importlib.import_module(f"ledgergate.cli.{module}").register(commands)
    completion = commands.add(
        "completion", _completion, "print a completion script", 'eval "$(ledgergate completion bash)"', place=False
    )
    completion.add_argument("shell", choices=("bash", "zsh", "tcsh"), help="the shell to complete in")
    return parser


def main(argv: list[str]) -> int:
    own = [module for module, commands in MODULES.items() if argv and argv[0] in commands]
    parser = build_parser(own or MODULES)
    args = parser.parse_args(argv)
    if "run" not in args:
        parser.print_help(sys.stderr)
        return 2
    args.words = argv
    return failure.handled(lambda: _run(args))


def _run(args: argparse.Namespace) -> int:
    status: int = args.run(args)
    read_only = sys.modules.get("ledgergate.repo.read_only")  # It is loaded only where it is needed.
    if read_only and read_only.has_left_staging:
        sys.stdout.flush()
        print("note: git's index is read-only here, so staging the ledger is left to the user", file=sys.stderr)
    return status
