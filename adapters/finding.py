"""Finding plans: those that some files belong to, those in a subproject, and one that moved to an archive."""

import posixpath
from collections.abc import Collection, Iterable
from typing import NamedTuple

from ..repo.snapshot import join
from . import places, registry
from .model import Project
from .registry import Adapter


class PlanCandidate(NamedTuple):
    adapter: Adapter
    path: str


def plans_of(project: Project, paths: Collection[str], spine: Adapter | None) -> list[PlanCandidate]:
    """Return the plans that the files belong to, of one spine or, with None, of any."""
    plans: set[str] = set()
    for adapter in [spine] if spine else registry.usable():
        with registry.passing_over_bad_files():
            plans |= adapter.plans_of(project, paths)
    return [PlanCandidate(reader, path) for path in sorted(plans) if (reader := _reader(project, path, spine))]


def _reader(project: Project, path: str, spine: Adapter | None) -> Adapter | None:
    """Return the adapter that reads a plan, or None if the plan is not of the spine. Two spines may share a folder."""
    owner = registry.detect(project, path)
    if owner.name != registry.NONE:
        return owner if spine in (None, owner) else None
    if spine:
        return spine
    is_in_plan_dir = places.is_below(path, project.plan_dirs) and path.endswith(".md")
    return registry.reader(registry.MARKDOWN) if is_in_plan_dir else None


def preferred(project: Project, base: Project, found: list[PlanCandidate]) -> list[PlanCandidate]:
    """Narrow several plans down to those that the branch wrote or moved on, and then to those that are no spec."""
    if len(found) > 1:
        found = [one for one in found if not _is_only_corrected(project, base, one)] or found
    if len(found) > 1:
        found = without_preliminary(project, found) or found
    return found


def _is_only_corrected(project: Project, base: Project, plan: PlanCandidate) -> bool:
    """Whether the base has the plan, with as much of it done."""
    with registry.passing_over_bad_files():
        if base.exists(plan.path):
            old, new = (plan.adapter.read(files, plan.path) for files in (base, project))
            return (old.tasks_done, old.checkboxes_done) == (new.tasks_done, new.checkboxes_done)
    return False


def without_preliminary(project: Project, found: list[PlanCandidate]) -> list[PlanCandidate]:
    """Leave out brainstorms and specs. A file that can't be read stays, so that its error is reported."""
    preliminary = set()
    for one in found:
        with registry.passing_over_bad_files():
            if one.adapter.read(project, one.path).preliminary:
                preliminary.add(one)
    return [one for one in found if one not in preliminary]


def in_subprojects(project: Project, roots: Iterable[str]) -> list[str]:
    """Return the paths of every spine's plans in these folders. The root's name is empty."""
    plans: set[str] = set()
    for root in roots:
        for adapter in registry.usable():
            with registry.passing_over_bad_files():
                plans.update(join(root, path) for path in adapter.find(project.within(root)))
    return sorted(plans)


def in_archive(adapter: Adapter, project: Project, gone: str) -> str | None:
    """Return where a plan, or a file in a plan's folder, is now. An archive keeps the name, or puts a date in front."""
    plans: list[str] = []
    for root in places.ancestors(gone):
        if plans := [join(root, path) for path in adapter.find(project.within(root))]:
            break
    parts = gone.split("/")
    for depth in reversed(range(max(len(parts) - 2, 1), len(parts) + 1)):
        for plan in reversed(plans):  # the latest archive first
            name, moved = posixpath.basename(plan), join(plan, *parts[depth:])
            if parts[depth - 1] in (name, places.without_date(name)) and project.exists(moved):
                return moved
    return None
