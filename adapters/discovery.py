"""Finding a session's plan when its ledger names none, or one that is gone."""

import posixpath
import re
from collections.abc import Callable, Collection
from typing import NamedTuple

from ledgergate.adapters import registry
from ledgergate.adapters.model import NativePlan, Project
from ledgergate.adapters.registry import Adapter
from ledgergate.repo.errors import LedgergateError

_DATE = r"\d{4}-\d\d-\d\d"
_FILLER = {"feat", "fix", "refactor", "chore", "plan", "design", "spec", "implementation", "requirements", "brainstorm"}
_FILLER |= {"md", "html", "a", "an", "the", "add", "to", "for", "of", "and", "in"}


class Clues(NamedTuple):
    session: str
    branch: Callable[[], str]
    changed: Callable[[], Collection[str]]  # on this branch, committed or not
    renamed: Callable[[str], str | None]
    taken: Callable[[], Collection[str]]  # the plans of other sessions on this branch


def _words(name: str) -> frozenset[str]:
    return (
        frozenset(word for word in re.findall(r"[^\W_]+", posixpath.basename(name).lower()) if not word.isdigit())
        - _FILLER
    )


def _date(name: str) -> str:
    found = re.search(_DATE, posixpath.basename(name))
    return found[0] if found else ""


def _closest(session: str, paths: list[str]) -> list[str]:
    """Those whose name is most like the session's, by slug and then by date. A date alone is no likeness."""
    wanted = _words(session)

    def likeness(path: str) -> tuple[bool, bool, int]:
        shared = wanted & _words(path)
        if not shared or (len(shared) * 2 <= len(wanted | _words(path)) and shared not in (wanted, _words(path))):
            return False, False, 0
        return True, _date(path) == _date(session), len(shared) + (wanted == _words(path))

    best = max(map(likeness, paths), default=(False,))
    return [path for path in paths if best[0] and likeness(path) == best]


def _is_preliminary(adapter: Adapter, project: Project, path: str) -> bool:
    try:
        return adapter.read(project, path).preliminary
    except LedgergateError:
        return False


def _moved(project: Project, paths: list[str], old: str, clues: Clues) -> list[str]:
    def ends_like(path: str, wanted: str) -> bool:
        return bool(re.fullmatch(rf"(?:{_DATE}-)?{re.escape(posixpath.basename(wanted))}", posixpath.basename(path)))

    folder, name = posixpath.split(old)
    inside = [f"{path}/{name}" for path in paths if ends_like(path, folder) and project.is_file(f"{path}/{name}")]
    same = inside or [path for path in paths if ends_like(path, old)]
    if len(same) != 1 and (new := clues.renamed(old)) and (project.is_file(new) or project.is_dir(new)):
        return [new]
    return same


def search(adapter: Adapter, project: Project, old: str | None, clues: Clues) -> list[str]:
    """One path if the plan is found, several if they are equally likely."""
    if old and (moved := _moved(project, adapter.find(project), old, clues)):
        return moved
    if current := adapter.current(project):
        return [current]
    paths = adapter.find(project)
    if not paths:
        return []
    if named := [path for path in paths if posixpath.basename(path) == clues.branch()]:
        return named
    if touched := _likeliest(adapter, project, _touched(paths, clues.changed()), clues):
        return touched
    return _likeliest(adapter, project, _closest(clues.session, paths), clues)


def _touched(paths: list[str], changed: Collection[str]) -> list[str]:
    """The plans that changed, or that are folders in which something did."""
    return [path for path in paths if path in changed or any(other.startswith(f"{path}/") for other in changed)]


def _likeliest(adapter: Adapter, project: Project, paths: list[str], clues: Clues) -> list[str]:
    """Those that no other spine claims and no other session has taken.

    Among several, one named like the session wins, and then a plan wins over a brainstorm or spec.
    """
    own = [path for path in paths if registry.detect(project, path).name in (adapter.name, registry.NONE)]
    free = [path for path in own if path not in clues.taken()]
    if len(free) <= 1:
        return free
    final = [path for path in free if not _is_preliminary(adapter, project, path)]
    return _closest(clues.session, final) or _closest(clues.session, free) or final or free


def successors(adapter: Adapter, project: Project, plan: NativePlan) -> list[str]:
    """The plans made from a brainstorm or spec: those that name it, else those with its slug."""
    name = posixpath.basename(plan.path)
    later = [path for path in adapter.find(project) if path != plan.path and (_date(path) or "9") >= _date(plan.path)]
    origin = rf"(?mi)^\W*(?:origin|source|(?:design )?spec|design|brainstorm)[\w ]{{0,12}}\W*:.*{re.escape(name)}"
    for group in (
        [path for path in later if re.search(origin, project.peek(path)[:4000])],
        [path for path in later if _words(path) and _words(path) == _words(plan.path)],
    ):
        if found := [path for path in group if not _is_preliminary(adapter, project, path)]:
            return found
    return []
