"""A folder's plans, each with the summary that GSD's own tools would pair it with."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from ..model import Project
from ..places import stem
from . import front_matter, ids, layout

_SUMMARY = r"(?:/|-)SUMMARY\.md$"
_NESTED_SUMMARY = r"(?i)/plans/(?:[^/]*-)?SUMMARY-\d[^/]*\.md$"
_PHASE_AND_PLAN = r"(?i)(?:^|-)((?:\d{2,}[a-z]?|\d[a-z])(?:\.\d+)*)(?:-((?:\d\d[a-z]?|\d[a-z])(?:\.\d+)*))?(?=-|$)"
_PLAN_ID = rf"{ids.NUMBER}(?:-\d{{1,9}}[a-z]?(?:\.\d{{1,9}})?)+(?=-|$)"


class PhasePlan(NamedTuple):
    path: str
    summary: str  # its path, or empty
    status: str  # of the summary

    @property
    def id(self) -> str:
        found = re.match(_PLAN_ID, stem(self.path))
        return found[0] if found else re.sub(r"-PLAN$|^PLAN-", "", stem(self.path))

    @property
    def is_done(self) -> bool:
        return bool(self.summary) and self.status != "blocked"


def summaries_in(project: Project, folder: str) -> list[str]:
    paths = layout.files_of(project, folder)
    return [path for path in paths if re.search(_NESTED_SUMMARY if _is_nested(path) else _SUMMARY, path)]


def _is_nested(path: str) -> bool:
    return posixpath.dirname(path).endswith("/plans")


def _plan_files(project: Project, folder: str) -> list[str]:
    paths = filter(layout.is_plan, layout.files_of(project, folder))
    return sorted(paths, key=lambda path: layout.order(stem(path)))


def in_folder(project: Project, folder: str) -> list[PhasePlan]:
    """Return a folder's plans, without those that are superseded."""
    paths, summaries = _plan_files(project, folder), summaries_in(project, folder)
    # Outside a phase, a lone plan's summary may have any name.
    others = summaries if len(paths) == 1 and not layout.is_in_phases(folder) else []
    kept = (path for path in paths if _status(project, path) != "superseded")
    return [paired(project, path, summaries, others) for path in kept]


def paired(project: Project, path: str, summaries: list[str], others: list[str]) -> PhasePlan:
    """Return a plan with its summary: one of its own name, or else one of `others`."""
    twins = [name for name in _summary_names(path) if name in summaries] or others
    readings = [PhasePlan(path, twin, _status(project, twin)) for twin in twins]
    return max(readings, key=lambda plan: plan.is_done, default=PhasePlan(path, "", ""))


def _status(project: Project, path: str) -> str:
    return front_matter.entry(project.text(path), "status").text.lower()


def _summary_names(plan: str) -> list[str]:
    name = stem(plan)
    names = [re.sub(r"(?i)PLAN", "SUMMARY", name, count=1), re.sub(r"PLAN$", "SUMMARY", name), f"{name}-SUMMARY"]
    if numbered := re.match(r"(?i)(\d+)-PLAN-(\d+)", name):
        names.append(f"{numbered[1]}-{numbered[2]}-SUMMARY")
    if (found := re.search(_PHASE_AND_PLAN, name)) and found[2]:
        names.append(f"{found[1]}-{found[2]}-SUMMARY")
    return [f"{posixpath.dirname(plan)}/{name}.md" for name in dict.fromkeys(names)]


def unread(project: Project, folder: str) -> Iterator[str]:
    """Describe each file that reads like a plan, under a name that GSD does not give one."""
    for path in layout.files_of(project, folder):
        name = posixpath.basename(path)
        may_be_plan = re.search(r"(?i)plan.*\.md$", name) and not re.search(layout.ABOUT_A_PLAN, name)
        if may_be_plan and not layout.is_plan(path) and re.search(r"(?m)^\s{0,9}<task[ >]", project.peek(path)):
            yield f"{name} has tasks, but not a plan's name"


def halts(plans: list[PhasePlan]) -> Iterator[str]:
    for plan in plans:
        if plan.status == "halted":
            yield f"plan {plan.id} halted before its end; it counts as done, as it does for GSD"


def strays(project: Project, folder: str, plans: list[PhasePlan]) -> Iterator[str]:
    """Warn of a summary under the wrong name, which leaves open a plan that may be done."""
    if all(plan.summary for plan in plans):
        return
    claimed = {name for path in _plan_files(project, folder) for name in _summary_names(path)}
    if names := [posixpath.basename(path) for path in summaries_in(project, folder) if path not in claimed]:
        yield f"no plan has the name of {', '.join(names)}, so none counts as done by it"
