"""Which workflows a project uses, from its plans and from what each workflow puts there when it is set up."""

import contextlib
import re
from collections.abc import Collection
from typing import NamedTuple

from ..ledger.layout import is_sample
from ..repo.errors import LedgergateError
from . import places, registry
from .model import Project

_OWN_FOLDERS = {
    "gsd": (".planning",),
    "spec-kit": (".specify",),
    "openspec": ("openspec",),
    "superpowers": ("docs/superpowers", ".superpowers"),
    "compound-engineering": (".compound-engineering",),
}
# These come as plugins of Claude Code, which a project may turn on for everybody.
_PLUGINS, _PLUGIN_SETTINGS = ("superpowers", "compound-engineering"), ".claude/settings.json"
# Their steps have the agent commit after each task, long before a review.
_COMMIT_AS_THEY_BUILD = ("gsd", "spec-kit", "superpowers", "compound-engineering")


class Usage(NamedTuple):
    label: str
    sign: str  # a path that shows it
    commits_as_it_builds: bool


def of(project: Project, paths: Collection[str]) -> list[Usage]:
    """Return the workflows in use. `paths` are the project's files, through which a subproject's plans are found."""
    documents = [path for path in paths if path.endswith((".md", ".html")) and not is_sample(places.ancestors(path)[0])]
    signs = ((one, _set_up(one.name, project) or _plan(one, project, documents)) for one in registry.usable())
    return [Usage(adapter.label, sign, adapter.name in _COMMIT_AS_THEY_BUILD) for adapter, sign in signs if sign]


def _set_up(name: str, project: Project) -> str | None:
    if name in _PLUGINS and re.search(rf'"{name}@[^"]*"\s*:\s*true', project.peek(_PLUGIN_SETTINGS)):
        return _PLUGIN_SETTINGS
    return next(filter(project.is_dir, _OWN_FOLDERS.get(name, ())), None)


def _plan(adapter: registry.Adapter, project: Project, documents: list[str]) -> str | None:
    """Return one of a spine's plans. Two spines may share a folder, so it must be one that this spine claims."""
    with contextlib.suppress(LedgergateError):
        plans = sorted(adapter.plans_of(project, documents))
        return next((plan for plan in plans if registry.detect(project, plan) is adapter), None)
    return None
