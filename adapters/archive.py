"""Finding a plan that its workflow has put away. An archive keeps the name, with at most a date in front."""

import posixpath
import re

from ..repo.snapshot import join
from . import names
from .model import Project
from .places import ancestors
from .registry import Adapter


def plans_beside(adapter: Adapter, project: Project, path: str) -> list[str]:
    """The spine's plans in the innermost project that holds this path."""
    for root in ancestors(path):
        if found := adapter.find(project.within(root)):
            return [join(root, one) for one in found]
    return []


def places(adapter: Adapter, project: Project, gone: str) -> list[str]:
    """Where a plan may be now. For one file of a plan, that is the same file in the folder that moved."""
    plans, parts = plans_beside(adapter, project, gone), gone.split("/")
    for depth in reversed(range(max(len(parts) - 2, 1), len(parts) + 1)):
        name = rf"(?:{names.DATE}-)?{re.escape(parts[depth - 1])}"
        moved = (join(plan, *parts[depth:]) for plan in plans if re.fullmatch(name, posixpath.basename(plan)))
        if found := list(filter(project.exists, moved)):
            return found
    return []
