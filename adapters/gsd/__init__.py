"""GSD: the state, the roadmap, the plans and the verdicts in `.planning/`, read together.

Most hooks only ask about paths, or find their plan in the cache, so `reading` is imported late.
"""

import posixpath
import re

from ...ledger.layout import is_sample
from ..model import NativePlan, Project, remember
from . import layout
from .layout import TOP

LABEL = "GSD"
SKILL_MODE = 3
KEEPS_RECORDS = True
_DATA = r"\.gitkeep|active-workstream|current-agent-id\.txt|.*\.(?:ya?ml|jsonl)|(?:milestone|\.\w+)?\.lock"
# GSD writes these as it runs. Another program keeps its plans in that folder.
_RUN_STATE = (".gsd/dispatch-isolation-sentinel.json", ".gsd/milestone.lock")


def claims(project: Project, path: str) -> bool:
    return TOP in path.split("/")


def is_planning(project: Project, path: str) -> bool:
    return claims(project, path) or path in _RUN_STATE


def is_planning_data(project: Project, path: str) -> bool:
    if path in _RUN_STATE:
        return True
    is_data = re.fullmatch(_DATA, posixpath.basename(path))
    return bool(is_data) and claims(project, path) and not is_sample(layout.locate(path).subproject)


def current(project: Project) -> str | None:
    return TOP if project.is_dir(TOP) else None


def find(project: Project) -> list[str]:
    """Return the folders of all plans. Archived ones are among them, so that a move can be followed."""
    return [folder for root in layout.roots(project) for folder in layout.plan_folders(project, root)]


def plan_of(project: Project, path: str) -> str | None:
    if not claims(project, path):
        return None
    place = layout.locate(path)
    if is_sample(place.subproject) or not place.is_live:
        return None
    if folder := layout.plan_folder(project, place):
        return None if layout.is_backlog(folder) else folder
    return path if layout.is_plan(path) and "/" in place.below else None


def lessons(project: Project) -> list[str]:
    roots = layout.roots(project)
    phases = (folder for root in roots for folder in layout.folders_in(project, f"{root}/phases"))
    learnings = [path for folder in phases for path in project.children(folder) if path.endswith("LEARNINGS.md")]
    return [*learnings, *filter(project.is_file, (f"{root}/RETROSPECTIVE.md" for root in roots))]


def read(project: Project, path: str) -> NativePlan:
    def parse() -> NativePlan:
        from . import reading

        return reading.read(project, path)

    place = layout.locate(path)
    folder = layout.plan_folder(project, place) if place.below else None
    if not folder:  # A whole project's reading may rest on any of its files, so it is not kept.
        return parse()
    files = [*project.walk(folder), *layout.roadmaps(project, place.root, folder)]
    files += layout.in_milestones(project, place.root, "-ROADMAP.md")
    texts = {file: project.peek(file) for file in files if file.lower().endswith(".md")}
    return remember((__name__, path, texts), parse)
