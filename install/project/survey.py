"""The project's files, as each finder reads them, and what a finder gives back."""

import copy
import os
import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from ...repo import content, inventory
from ...repo.errors import LedgergateError
from ...repo.repository import Repository
from ...repo.snapshot import Snapshot


class Choice(NamedTuple):
    value: Any  # None where there is nothing to write
    reason: str  # what was chosen and from what, or what was not found
    advice: Sequence[str] = ()  # what the user may do about it
    comment: str = ""  # for the config


class Survey:
    def __init__(self, repo: Repository, is_adopted: bool):
        """List the files. In an adopted project only tracked ones count, so that every clone finds the same."""
        self.repo, self.is_adopted = repo, is_adopted
        self.folder = ""  # what the paths start from, with a last slash; empty for the root
        self.files: Snapshot = repo.index if is_adopted else repo.working
        paths = inventory.tracked(repo)
        if not is_adopted:
            paths = [path for path in (*paths, *content.untracked(repo)) if self.is_on_disk(path)]
        self.paths = sorted(path for path in paths if "node_modules/" not in path)
        self.has = self.root_has = frozenset(paths).__contains__

    def below(self, folder: str) -> "Survey":
        """Return the survey of a subfolder, whose paths start from there."""
        part = copy.copy(self)
        part.folder = f"{self.folder}{folder}/"
        part.paths = [path.removeprefix(f"{folder}/") for path in self.paths if path.startswith(f"{folder}/")]
        part.has = frozenset(part.paths).__contains__
        return part

    def matching(self, pattern: str, words: str = "") -> list[str]:
        """Return the files whose path matches a pattern, and in which the pattern `words` is found."""
        named = filter(re.compile(pattern).fullmatch, self.paths)
        return [path for path in named if not words or re.search(words, self.text(path))]

    def is_on_disk(self, path: str) -> bool:
        """Whether a path exists, even if git ignores it."""
        return os.path.lexists(os.path.join(self.repo.root, self.folder, path))

    def is_ignored(self, path: str) -> bool:
        return bool(content.ignored(self.repo, [self.folder + path]))

    def text(self, path: str) -> str:
        """Return a file's text, or "" if it is missing or can't be read."""
        try:
            return (self.files.text(self.folder + path) or "") if self.has(path) else ""
        except (LedgergateError, OSError):
            return ""


def listed(names: Iterable[str], most: int = 6) -> str:
    distinct = list(dict.fromkeys(names))
    return ", ".join(distinct[:most]) + (f" and {len(distinct) - most} more" if len(distinct) > most else "")
