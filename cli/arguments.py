"""Declaring commands and their arguments."""

import argparse
import re
from collections.abc import Callable

from ..ledger import placeholders
from ..repo.declared import GATE_NAME


def add_place(parser: argparse.ArgumentParser, default: str | None) -> None:
    parser.add_argument("--session", metavar="ID", default=default, help="use this session, not the current one")
    parser.add_argument(
        "--dir", metavar="FOLDER", default=default, help="the folder of ledgers, if outside the repository"
    )


def text(value: str) -> str:
    if not value.strip():
        raise argparse.ArgumentTypeError("must not be empty")
    return value


def words(value: str) -> str:
    """Return an argument that the ledger will record, unless it is a placeholder, as in a pasted fix line."""
    if placeholders.is_placeholder(text(value)):
        raise argparse.ArgumentTypeError(f"{value!r} is a placeholder; put real words in its place")
    return value


def real_words(value: str) -> str:
    """Return a lesson, a reason or a name, unless it is a placeholder or says nothing, as "none" does."""
    if placeholders.says_nothing(words(value)):
        raise argparse.ArgumentTypeError(f"{value!r} says nothing; put real words in its place")
    return value


def gate_name(value: str) -> str:
    if not re.fullmatch(GATE_NAME, value):
        raise argparse.ArgumentTypeError("a gate's name is one word, such as tests, UI or security")
    return value


class Joined(argparse.Action):
    """An option for someone's words. Given twice, both are kept."""

    def __call__(self, parser: object, namespace: argparse.Namespace, values: object, option: object = None) -> None:
        earlier = getattr(namespace, self.dest)
        setattr(namespace, self.dest, f"{earlier}\n{values}" if earlier else values)


class Commands:
    def __init__(self, parser: argparse.ArgumentParser):
        self._parsers = parser.add_subparsers(title="commands", metavar="COMMAND")

    def add(
        self, name: str, run: Callable[[argparse.Namespace], int], summary: str, *examples: str, place: bool = True
    ) -> argparse.ArgumentParser:
        parser = self._parsers.add_parser(
            name,
            help=summary,
            description=f"{summary[0].upper()}{summary[1:]}.",
            epilog="examples:\n" + "\n".join(f"  {example}" for example in examples),
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        parser.set_defaults(run=run)
        if place:
            add_place(parser, argparse.SUPPRESS)
        return parser
