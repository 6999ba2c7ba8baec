"""What is where in `.planning/`, told from names alone."""

import posixpath
import re
from typing import NamedTuple

from ..model import Project

TOP = ".planning"
_ARCHIVES = ("milestones", "archive", "archived", "archives")
_NOTES = ("codebase", "debug", "intel", "notes", "research", "seeds", "templates", "threads", "todos")
_SHELF = r"(?:.*-)?(?:phases|quick)"  # each folder in it is a plan: `phases`, `quick`, `v1.0-phases`
_PLAN = r"(?i)(?:^|-)PLAN(?:-\d.*)?\.md$"
_NESTED_PLAN = r"(?i)(?:^|-)PLAN-\d.*\.md$"
ABOUT_A_PLAN = r"(?i:-PLAN-REVIEW|-OUTLINE|\.pre-bounce)\.md$|-SUMMARY\.md$"
_BACKLOG = r"(?:[A-Za-z]\w*[-.])?999(?!\d)"
_NOT_A_FOLDER = (".md", ".json", ".gitkeep")


class PlanningPath(NamedTuple):
    top: str  # the `.planning` folder
    root: str  # the same, or the workstream that the path is in
    below: str  # the rest of the path

    @property
    def subproject(self) -> str:
        return posixpath.dirname(self.top)

    @property
    def is_archived(self) -> bool:
        return any(part in _ARCHIVES for part in self.below.split("/")[:2])

    @property
    def is_live(self) -> bool:
        return not self.is_archived and self.below.partition("/")[0] not in _NOTES


def locate(path: str) -> PlanningPath:
    parts = path.split("/")
    top = parts.index(TOP) + 1 if TOP in parts else len(parts)
    in_stream = len(parts) > top + 1 and parts[top] == "workstreams" and not parts[top + 1].endswith(_NOT_A_FOLDER)
    root = top + 2 if in_stream else top
    return PlanningPath("/".join(parts[:top]), "/".join(parts[:root]), "/".join(parts[root:]))


def is_plan(path: str) -> bool:
    folder, name = posixpath.split(path)
    is_nested = folder.endswith("/plans")
    return bool(re.search(_NESTED_PLAN if is_nested else _PLAN, name)) and not re.search(ABOUT_A_PLAN, name)


def is_backlog(folder: str) -> bool:
    return is_in_phases(folder) and bool(re.match(_BACKLOG, posixpath.basename(folder)))


def is_in_phases(folder: str) -> bool:
    return posixpath.dirname(folder).endswith(("/phases", "-phases"))


def folders_in(project: Project, parent: str) -> list[str]:
    return [path for path in project.children(parent) if not path.endswith(_NOT_A_FOLDER) and project.is_dir(path)]


def files_of(project: Project, folder: str) -> list[str]:
    """Return the files in a folder and in its `plans/`, among which are its plans and summaries."""
    paths = project.children(folder)
    return [*paths, *project.children(f"{folder}/plans")] if f"{folder}/plans" in paths else paths


def holds_a_plan(project: Project, folder: str) -> bool:
    return any(map(is_plan, files_of(project, folder)))


def _is_shelf(folder: str) -> bool:
    return bool(re.fullmatch(_SHELF, posixpath.basename(folder)))


def plan_folder(project: Project, place: PlanningPath) -> str | None:
    """Return the phase, quick task or other folder with a plan that a path is, or is in."""
    parts = place.below.split("/")
    folders = ["/".join((place.root, *parts[:end])) for end in range(1, len(parts) + 1)]
    if folders[-1].endswith(_NOT_A_FOLDER) or not project.is_dir(folders[-1]):
        folders.pop()
    for folder in folders:
        if _is_shelf(posixpath.dirname(folder)):
            return folder
    others = (folder for folder in reversed(folders) if not _is_shelf(folder) and not folder.endswith("/plans"))
    return next((folder for folder in others if holds_a_plan(project, folder)), None)


def plan_folders(project: Project, parent: str, depth: int = 3) -> list[str]:
    """Return the folders of plans below a folder, as deep as `milestones/v1/phases/`."""
    found = []
    for folder in folders_in(project, parent):
        if _is_shelf(folder):
            found += [path for path in folders_in(project, folder) if not is_backlog(path)]
        elif posixpath.basename(folder) in (*_NOTES, "workstreams", "plans"):
            continue
        elif holds_a_plan(project, folder):
            found.append(folder)
        elif depth > 1:
            found += plan_folders(project, folder, depth - 1)
    return found


def roadmaps(project: Project, root: str, folder: str) -> list[str]:
    """Return the roadmaps that may describe a phase: its milestone's if it is archived, and then the project's."""
    shelf = posixpath.dirname(folder)
    own = (f"{shelf.removesuffix('phases')}ROADMAP.md", f"{shelf}/ROADMAP.md") if folder else ()
    return [*dict.fromkeys((*filter(project.is_file, own), f"{root}/ROADMAP.md"))]


def in_milestones(project: Project, root: str, ending: str) -> list[str]:
    """Return the archived files or folders whose name has this ending, the latest milestone first."""
    paths = [path for path in project.children(f"{root}/milestones") if path.endswith(ending)]
    return sorted(paths, key=lambda path: order(posixpath.basename(path)), reverse=True)


def order(name: str) -> list[tuple[int, str]]:
    """Return the key that sorts phases, plans and milestones by their numbers."""
    return [(int(digits), letter) for digits, letter in re.findall(r"(\d{1,9})([A-Z]?)", name.upper())]


def workstreams(project: Project, top: str) -> list[str]:
    return folders_in(project, f"{top}/workstreams")


def roots(project: Project) -> list[str]:
    return [TOP, *workstreams(project, TOP)] if project.is_dir(TOP) else []


def active_root(project: Project, top: str) -> str:
    """Return the folder of the active workstream, or `top` if there is none."""
    streams = workstreams(project, top)
    named = f"{top}/workstreams/{project.peek(f'{top}/active-workstream').strip()}"
    if named in streams:
        return named
    return streams[0] if len(streams) == 1 and not project.is_file(f"{top}/STATE.md") else top
