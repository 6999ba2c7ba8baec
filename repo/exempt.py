"""The config's `exempt`: whose commits, which paths and which reverts need no session."""

import fnmatch
from typing import Any, NamedTuple

from . import declared, globs
from .errors import LedgergateError


class Exempt(NamedTuple):
    authors: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    reverts: bool = False
    is_proposed: bool = False  # not written in the config: only the branch says so, and the base does not yet

    def __bool__(self) -> bool:
        return bool(self.authors or self.paths or self.reverts)

    def has_author(self, name: str, email: str) -> bool:
        # Brackets are part of a bot's name, so `*` is the only wildcard.
        patterns = (author.lower().replace("[", "[[]").replace("?", "[?]") for author in self.authors)
        forms = (name.lower(), email.lower(), f"{name} <{email}>".lower())
        return any(fnmatch.fnmatchcase(form, pattern) for pattern in patterns for form in forms)

    def has_path(self, path: str) -> bool:
        return globs.matches(path, self.paths)


def parse(value: Any, lines: declared.Lines) -> Exempt:
    if not isinstance(value, dict):
        raise LedgergateError("exempt must be a mapping with `authors`, `paths` or `reverts`", line=lines["exempt"])
    declared.refuse_unknown(value, ("authors", "paths", "reverts"), "exempt", lines)
    given = {key: item for key, item in value.items() if item not in (*declared.NOTHING, [])}
    reverts = declared.SWITCHES.get(str(given.get("reverts", "false")).strip().lower())
    if reverts is None:
        raise LedgergateError("reverts must be true or false", line=lines["exempt.reverts"])
    return Exempt(
        _authors(given["authors"], lines["exempt.authors"]) if "authors" in given else (),
        _paths(given["paths"], lines["exempt.paths"]) if "paths" in given else (),
        reverts,
    )


def _authors(value: Any, line: int) -> tuple[str, ...]:
    items = value if isinstance(value, list) else [value]
    if not all(isinstance(item, str) and item.strip() for item in items):
        raise LedgergateError('authors must be a list of names or addresses, such as ["dependabot[bot]"]', line=line)
    declared.refuse_curly_quotes(items, line)
    return tuple(item.strip() for item in items)


def _paths(value: Any, line: int) -> tuple[str, ...]:
    """Return the patterns, of which one with any slash starts at the root. Too wide a match would let work through."""
    items = value if isinstance(value, list) else [value]
    patterns = declared.patterns(items, line)
    return tuple(f"/{pattern}" if "/" in item else pattern for item, pattern in zip(items, patterns, strict=True))
