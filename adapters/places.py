"""What a path alone says about a planning document."""

import posixpath
import re
from collections.abc import Iterable

_DATED = r"\d{4}-?\d\d-?\d\d(?!\d)"
_FURNITURE = r"(?i)[._]?(?:readme(?:\.[\w-]+)?|index|agents|claude|gemini|(?:.*[._])?template)"
_TEMPLATE = r"(?i)(?:^|/)[._]*templates?/|-template\.\w+$"


def is_dated(path: str) -> bool:
    return bool(re.match(_DATED, posixpath.basename(path)))


def is_furniture(path: str) -> bool:
    """A README, index, template or note to agents, which stands among the documents of a folder."""
    name = posixpath.splitext(posixpath.basename(path))[0]
    return not is_dated(path) and bool(re.fullmatch(_FURNITURE, name) or re.search(_TEMPLATE, path))


def is_below(path: str, folders: Iterable[str]) -> bool:
    return any(path.startswith(f"{folder}/") for folder in folders)


def is_part(path: str, plan: str) -> bool:
    """Whether a file is the plan, or lies in the plan's folder."""
    return f"{path}/".startswith(f"{plan}/")


def ancestors(path: str) -> list[str]:
    """The folders above a path, the nearest first. The last is the root, which is empty."""
    parts = path.split("/")
    return ["/".join(parts[:size]) for size in reversed(range(len(parts)))]


def folders_above(paths: Iterable[str]) -> list[str]:
    """Where the projects that hold these paths may begin: the root, and then each folder on the way down."""
    return list(dict.fromkeys(["", *(folder for path in paths for folder in reversed(ancestors(path)))]))


def owner(path: str, folder: str) -> str | None:
    """The subproject whose `folder` holds a path: empty for the root, and None where there is no such folder."""
    before, found, _ = f"/{path}".partition(f"/{folder}/")
    return before[1:] if found else None
