"""A step that mends a finding. It is data here, and becomes a line for a shell in `report/`."""

from collections.abc import Iterable
from typing import NamedTuple

LEDGERGATE, GIT = "ledgergate", "git"


class Placeholder(str):
    """An argument that stands for the user's own words."""


WORDS = Placeholder("...")


class Fix(NamedTuple):
    program: str | None  # None where only an edit by hand can mend it; the one argument then says which
    arguments: tuple[str, ...]


def ledgergate(*arguments: str) -> Fix:
    return Fix(LEDGERGATE, arguments)


def git(*arguments: str, paths: Iterable[str] = ()) -> Fix:
    """Return a git step. `paths` start at the root, wherever the user stands."""
    # A second colon keeps a mark from reading as git's magic.
    pathspecs = [(":/" if path[0].isalnum() or path[0] in "._" else ":/:") + path for path in paths]
    return Fix(GIT, (*arguments, "--", *pathspecs) if pathspecs else arguments)


def by_hand(instruction: str) -> Fix:
    return Fix(None, (instruction,))
