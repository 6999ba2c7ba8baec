"""The repository and the session that a command works on, and saying things to the user."""

import argparse
import json
import os
import sys

from ledgergate.ledger.reader import Home
from ledgergate.repo import config, quoting
from ledgergate.repo.errors import LedgergateError
from ledgergate.repo.repository import Repository
from ledgergate.report import findings as report
from ledgergate.report import program
from ledgergate.rules.catalog import RULES
from ledgergate.rules.rule import Rule
from ledgergate.sessions import current as resolution
from ledgergate.sessions.workspace import Workspace


def open_workspace(args: argparse.Namespace) -> Workspace:
    repo = Repository(os.getcwd())
    if repo.bare:
        raise LedgergateError("this command needs a working tree", fix="run it in a clone")
    return Workspace(repo, staged=False, directory=args.dir)


def no_such_session(workspace: Workspace, name: str) -> LedgergateError:
    names = [home.id for home in workspace.homes()]
    guess = f"; did you mean {config.nearest(name, names)}?" if names else ""
    return LedgergateError(f"there is no session {name}{guess}", fix="ledgergate list")


def current(workspace: Workspace, args: argparse.Namespace) -> Home:
    found = resolution.for_command(workspace, args.session)
    if found.home:
        return found.home
    if found.unknown:
        raise no_such_session(workspace, found.unknown)
    if found.candidates:
        listed = "\n".join(found.candidates)
        raise LedgergateError(
            f"several sessions are live:\n{listed}", fix=f"ledgergate use {quoting.word(found.candidates[-1])}"
        )
    raise LedgergateError("there is no current session", fix='ledgergate start "TITLE", or select one with `use ID`')


def inside(workspace: Workspace, typed: str) -> str:
    """A path as typed, from the root. It may not leave the repository, not even through a link."""
    whole = os.path.abspath(typed)
    path = workspace.repo.relative(whole)
    path = workspace.repo.relative(os.path.realpath(whole)) if path is None else path
    if path and not os.path.lexists(whole) and os.path.exists(os.path.join(workspace.repo.root, typed)):
        path = os.path.normpath(typed).replace(os.sep, "/")
    if path is None:
        raise LedgergateError(f"{typed} is outside the repository")
    workspace.repo.working.resolve(path)
    return path


def rule(name: str) -> Rule:
    if name not in RULES:
        raise LedgergateError(f"there is no rule {name!r}; did you mean {config.nearest(name, RULES)!r}?")
    return RULES[name]


def say(*lines: str) -> None:
    for line in lines:
        print(report.printable(line))


def suggest(command: str, lead: str = "Next") -> None:
    if command.startswith("ledgergate "):
        command = program.as_typed() + command.removeprefix("ledgergate")
    print(f"{lead}: {report.painter(sys.stdout)('cyan', report.printable(command))}")


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))
