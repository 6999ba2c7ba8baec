"""What a path alone says about a planning document."""

import posixpath
import re
from collections.abc import Iterable

_DATED = r"\d{4}-?\d\d-?\d\d(?!\d)"
_BOILERPLATE = r"(?i)[._]?(?:readme(?:\.[\w-]+)?|index|agents|claude|gemini|(?:.*[._])?template)"
_TEMPLATE = r"(?i)(?:^|/)[._]*templates?/|-template\.\w+$"


def is_dated(path: str) -> bool:
    return bool(re.match(_DATED, posixpath.basename(path)))


def without_date(name: str) -> str:
    return re.sub(rf"^{_DATED}-", "", name)


def stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]


def name_in_archive(path: str) -> str:
    """Return the end of a file's path that a move to an archive keeps: a dated name, or else folder and name."""
    folder, name = posixpath.split(path)
    return name if is_dated(name) else f"{without_date(posixpath.basename(folder))}/{name}"


def is_boilerplate(path: str) -> bool:
    """Whether a file is a README, an index, a template or a note to agents, and so no plan or lesson."""
    return not is_dated(path) and bool(re.fullmatch(_BOILERPLATE, stem(path)) or re.search(_TEMPLATE, path))


def is_below(path: str, folders: Iterable[str]) -> bool:
    return any(path.startswith(f"{folder}/") for folder in folders)


def is_part(path: str, plan: str) -> bool:
    """Whether a file is the plan, or lies in the plan's folder."""
    return f"{path}/".startswith(f"{plan}/")


def ancestors(path: str) -> list[str]:
    """Return the folders above a path, the nearest first. The last is the root, whose name is empty."""
    parts = path.split("/")
    return ["/".join(parts[:size]) for size in reversed(range(len(parts)))]


def folders_above(paths: Iterable[str]) -> list[str]:
    """Return the root and every folder above these paths. A subproject may begin at each."""
    return list(dict.fromkeys(["", *(folder for path in paths for folder in reversed(ancestors(path)))]))


def owner(path: str, folder: str) -> str | None:
    """Return the subproject whose `folder` holds a path: empty for the root, and None if there is no such folder."""
    before, found, _ = f"/{path}".partition(f"/{folder}/")
    return before[1:] if found else None
