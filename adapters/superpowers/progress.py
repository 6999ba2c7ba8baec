"""The `progress.md` in which Superpowers notes each task that it has finished."""

import posixpath
import re
from typing import NamedTuple

from ...repo.snapshot import join
from .. import places
from ..model import Project
from ..places import stem

FOLDER = ".superpowers/sdd"
TASK_ID = r"[A-Z]{0,2}-?\d+(?:[.-]\d+)*[A-Za-z]?|[A-Z]"
_ENTRY = rf"[-*+ ]*(?i:task) +({TASK_ID})\**:\** +\**(?i:(completed?)(?![\w-])|(blocked|fix[ -]round)\b)?"
_FIRST_HEADER = r"(?i)\bplan\**:\**\s*(.+)"
_LATER_HEADER = r"(?i)(?:#.*\b|\W*)plan(?: file)?\**:\W*\S+\.md|#.*\bplans/\S+\.md"
_ELSEWHERE = r"[/~]|\.\./|\w:/|.*worktrees?/"  # a path that starts outside the working tree


class _Run(NamedTuple):
    """The lines about one plan."""

    plan: str  # as its header names it; empty without one
    done: dict[str, None]  # in the order of the lines


def subproject(path: str) -> str:
    """Return the folder in which the workflow ran to write a document."""
    return places.owner(path, "docs") or ""


def done(project: Project, path: str) -> frozenset[str] | None:
    """Return the ids, in lower case, of a plan's finished tasks. None if no file is about this plan."""
    bases = list(dict.fromkeys((subproject(path), "")))
    for folder in (f"{FOLDER}/{stem(path)}", FOLDER):
        for base in bases:
            place = join(base, folder, "progress.md")
            runs = _runs(project.text(place)) if project.is_file(place) else []
            if own := [run for run in runs if run.plan and _is_same(project, run.plan, base, path)]:
                return frozenset(own[-1].done)
            if runs and not runs[-1].plan:
                found = frozenset(runs[-1].done)
                if folder != FOLDER or _is_recent(project, place, path, found):
                    return found
    return None


def _is_recent(project: Project, place: str, path: str, found: frozenset[str]) -> bool:
    """Whether a file that names no plan is this plan's: it is no older, or the index has been following it."""
    if project.remembered and project.remembered <= found:
        return True
    written, planned = project.modified(place), project.modified(path)
    return written is None or planned is None or written >= planned


def _runs(text: str) -> list[_Run]:
    """Split the lines by plan. A run starts at a header that names another plan, or where the numbers restart."""
    if not text.strip():
        return []
    runs = [_Run("", {})]
    for number, whole in enumerate(text.strip().split("\n")):
        line, run = whole[:500], runs[-1]
        if entry := re.match(_ENTRY, line):
            name = entry[1].lower()
            if entry[2] and len(run.done) > 1 and _is_first(name) and name == next(iter(run.done)):
                runs.append(_Run(run.plan, {name: None}))
            elif entry[2]:
                run.done[name] = None
            elif entry[3]:
                run.done.pop(name, None)
        elif (plan := _plan_named(line, is_first=not number)) and plan != run.plan:
            runs.append(_Run(plan, {}))
    return runs


def _is_first(name: str) -> bool:
    return all(digits.lstrip("0") in ("", "1") for digits in re.findall(r"\d+", name))


def _plan_named(line: str, is_first: bool) -> str:
    if is_first and (found := re.search(_FIRST_HEADER, line)):
        names = [name.strip() for name in re.split(r"[`\"']| \(| [—–] ", found[1]) if name.strip()]
        return next((name for name in names if name.endswith(".md")), None) or _file_in(line) or found[1].strip()
    return _file_in(line) if re.match(_LATER_HEADER, line) else ""


def _file_in(line: str) -> str:
    words = (word.rstrip(".") for word in re.split(r"[\s`\"'()\[\]*,;]", line))
    return next((word for word in words if word.endswith(".md")), "")


def _is_same(project: Project, named: str, base: str, path: str) -> bool:
    """Whether a header, in a file of the subproject `base`, means this plan and not one of its name elsewhere."""
    named = posixpath.normpath(named.replace("\\", "/"))
    if posixpath.basename(named) not in (posixpath.basename(path), stem(path)):
        return False
    if re.match(_ELSEWHERE, named):
        parts = [part for part in named.split("/") if part not in ("", "..")]
        tails = ("/".join(parts[start:]) for start in range(len(parts)))
        named = next((tail for tail in tails if project.is_file(tail)), path if base else "/".join(parts[-1:]))
    if subproject(named):
        return subproject(path) in (subproject(named), join(base, subproject(named)))
    return base == subproject(path) or not project.is_file(named)
