"""The project's files, as each finder reads them, and what a finder gives back."""

import json
import os
import re
import sys
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from ledgergate.install import marked
from ledgergate.repo import content, inventory
from ledgergate.repo.errors import LedgergateError
from ledgergate.repo.repository import Repository
from ledgergate.repo.snapshot import OutsideRepository, Snapshot

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib


class Choice(NamedTuple):
    value: Any  # None where there is nothing to write
    reason: str  # what was chosen and from what, or what was not found
    advice: Sequence[str] = ()  # what the user may do about it
    comment: str = ""  # for the config


class Survey:
    def __init__(self, repo: Repository, is_adopted: bool):
        """Of a project that `is_adopted`, only what git tracks is read, so that every clone finds the same."""
        self.repo, self.is_adopted = repo, is_adopted
        self.files: Snapshot = repo.index if is_adopted else repo.working
        paths = inventory.tracked(repo)
        if not is_adopted:
            paths = [path for path in (*paths, *content.untracked(repo)) if self.is_on_disk(path)]
        self.paths = sorted(paths)
        self._known = frozenset(paths)

    def has(self, path: str) -> bool:
        return path in self._known

    def first(self, paths: Iterable[str]) -> str | None:
        return next(filter(self.has, paths), None)

    def matching(self, pattern: str) -> list[str]:
        return list(filter(re.compile(pattern).fullmatch, self.paths))

    def is_on_disk(self, path: str) -> bool:
        """Also where git ignores it."""
        return os.path.lexists(os.path.join(self.repo.root, path))

    def is_ignored(self, path: str) -> bool:
        return bool(content.ignored(self.repo, [path]))

    def text(self, path: str) -> str:
        """Empty where the project has no such file."""
        try:
            return (self.files.text(path) or "") if self.has(path) else ""
        except OutsideRepository:
            return ""

    def peek(self, path: str) -> str:
        """For looking through many files: one that can't be read is empty."""
        try:
            return self.text(path)
        except LedgergateError:
            return ""

    def json(self, path: str) -> dict[str, Any]:
        return json_object(self.text(path), path)

    def toml(self, path: str) -> dict[str, Any]:
        try:
            return dict(tomllib.loads(self.text(path)))
        except (ValueError, RecursionError) as error:
            place = re.search(r" \(at line (\d+).*", str(error))
            line = int(place[1]) if place else self.text(path).rstrip().count("\n") + 1
            raise _broken(f"not valid TOML: {str(error).partition(' (at ')[0]}", path, line) from None

    def yaml(self, path: str) -> dict[str, Any]:
        try:
            return marked.document(self.text(path))
        except LedgergateError as error:
            raise _broken(error.message, path, error.line) from None


def json_object(text: str, path: str) -> dict[str, Any]:
    try:
        found = json.loads(text) if text.strip() else {}
    except (ValueError, RecursionError) as error:
        message = f"not valid JSON: {getattr(error, 'msg', 'it is nested too deeply')}"
        raise _broken(message, path, getattr(error, "lineno", 1)) from None
    if not isinstance(found, dict):
        raise _broken("expected a JSON object", path, 1)
    return found


def _broken(message: str, path: str, line: int | None) -> LedgergateError:
    return LedgergateError(message, path=path, line=line, fix="correct it and run this again; nothing was changed")


def table(value: Any, *keys: str) -> dict[str, Any]:
    """The mapping below these keys. Empty where there is none, or something else stands there."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def listed(names: Iterable[str], most: int = 6) -> str:
    distinct = list(dict.fromkeys(names))
    return ", ".join(distinct[:most]) + (f" and {len(distinct) - most} more" if len(distinct) > most else "")
