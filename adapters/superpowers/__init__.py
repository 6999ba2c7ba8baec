"""Superpowers: specs and plans, with progress from ticked steps and from its `progress.md`.

Most hooks find their plan in the cache, so `reading` is imported late.
"""

import posixpath
import re

from ...ledger import layout
from ...repo.snapshot import join
from .. import places
from ..model import NativePlan, Project, remember
from ..places import stem
from . import progress

LABEL = "Superpowers"
SKILL_MODE = 2
READS_FOLDERS = False
_SHARED = "docs/plans"  # Compound Engineering writes here too
_FOLDERS = ("docs/superpowers/plans", "docs/superpowers/specs", _SHARED)
_OWN_FOLDER = r"superpowers/(?!(?:.*/)?docs/plans/)"
_SPEC_LINE = (
    r"(?mi)^[^\w\n]*(?:\w+ )?(?:spec|design|.{0,4}(?:规格|设计|設計|仕様)|спек|дизайн)[\w /]{0,12}\W{0,4}[:：].*"
)


def is_planning(project: Project, path: str) -> bool:
    for folder in ("docs/superpowers", ".superpowers", _SHARED):
        subproject = places.owner(path, folder)
        if subproject is not None and not layout.is_sample(subproject):
            # A website may have pages and data about its price plans.
            return folder != _SHARED or places.is_dated(path) or _has_marks(project, path)
    return False


def plan_of(project: Project, path: str) -> str | None:
    if not path.endswith(".md") or places.is_boilerplate(path):
        return None
    owners = (places.owner(path, folder) for folder in _FOLDERS)
    is_own = any(subproject is not None and not layout.is_sample(subproject) for subproject in owners)
    return path if is_own or places.is_below(path, project.plan_dirs) else None


def find(project: Project) -> list[str]:
    paths = (path for folder in (*_FOLDERS, *project.plan_dirs) for path in project.walk(folder))
    return [path for path in paths if plan_of(project, path)]


def current(project: Project) -> str | None:
    """Return the plan that has a progress folder, if only one has. The workflow deletes it when the plan is done."""
    names = set(map(posixpath.basename, project.children(progress.FOLDER)))
    under_way = {path for path in find(project) if stem(path) in names}
    return under_way.pop() if len(under_way) == 1 else None


def claims(project: Project, path: str) -> bool:
    if not project.is_file(path) or places.owner(path, "docs/brainstorms") is not None:
        return False
    return bool(re.search(_OWN_FOLDER, path)) or _has_marks(project, path)


def _has_marks(project: Project, path: str) -> bool:
    from . import reading

    return reading.has_marks(project.peek(path), path)


def read(project: Project, path: str) -> NativePlan:
    text, spec_path = project.text(path), _spec_path(project, path) or ""
    spec_text = project.text(spec_path) if spec_path else ""
    recorded = progress.done(project, path)
    finished = project.remembered if recorded is None else recorded

    def parse() -> NativePlan:
        from . import reading

        return reading.read(text, path, spec_text, spec_path, finished)

    plan = remember((__name__, path, text, spec_text, sorted(finished)), parse)
    return plan._replace(is_recalled=recorded is None and bool(plan.remember))


def _spec_path(project: Project, path: str) -> str | None:
    """Return the spec that the plan's opening names, or else the design that has the plan's name."""
    head = project.text(path)[:4000]
    named = re.findall(r"(?<![\w./-])[\w./-]+\.md", "\n".join(re.findall(_SPEC_LINE, head)))
    here = posixpath.dirname(path)
    base = re.sub(r"-(?:implementation(?:-plan)?|plan)$", "", stem(path))
    beside = [join(here, folder, f"{base}-design.md") for folder in ("../specs", "")]
    linked = [join(folder, name) for folder in (progress.subproject(path), "", here) for name in named]
    choices = (posixpath.normpath(choice) for choice in (*linked, *beside))
    return next((choice for choice in choices if choice != path and project.is_file(choice)), None)
