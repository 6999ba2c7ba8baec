"""The plans that a session might have: whose each is, how it reads, and what the branch did to it."""

import contextlib
from collections.abc import Collection, Iterable
from functools import cached_property
from typing import NamedTuple, Protocol

from . import names, places, registry
from .model import NativePlan, Project
from .registry import Adapter

MOST_READ = 24  # plans that one branch touches; more is a sweep through them all, and then only the name counts
# What the branch did to a plan.
EDITED, ADVANCED, EXTENDED, WROTE = range(4)


class Clues(Protocol):
    """What git and the other ledgers know. Each is worked out when it is first asked for."""

    @property
    def session(self) -> str: ...
    @property
    def branch(self) -> str: ...
    @property
    def changed(self) -> Collection[str]:
        """The files that the branch added or changed, committed or not. One that only moved is not among them."""

    @property
    def recent(self) -> Collection[str]:
        """Those of them that changed since the session began, or were not committed then."""

    @property
    def before(self) -> Project:
        """As it was before the branch."""

    @property
    def just_planned(self) -> Collection[str]:
        """The files of the last commits before the branch, as far back as those changed no work."""

    @property
    def named_alike(self) -> Collection[str]:
        """The documents whose path has a word of the session's title."""

    @property
    def branch_has_work(self) -> bool: ...
    @property
    def session_has_work(self) -> bool: ...
    def is_ignored(self, path: str) -> bool: ...
    def renamed(self, path: str) -> str | None: ...
    def is_taken(self, path: str) -> bool:
        """Whether another session of this branch has the plan."""

    def was_taken(self, path: str) -> bool:
        """Whether any other session has it, or ever had."""


class Found(NamedTuple):
    adapter: Adapter
    path: str


class Candidates:
    def __init__(self, spine: Adapter | None, project: Project, clues: Clues):
        """Those of one spine, or with none given, of all."""
        self._spine, self._project, self._clues = spine, project, clues
        self._readings: dict[Found, NativePlan | None] = {}

    @cached_property
    def adapters(self) -> list[Adapter]:
        return [self._spine] if self._spine else registry.usable()

    @cached_property
    def touched(self) -> dict[Found, int]:
        """The plans that the branch changed and that no other session has, with what it did to each."""
        found = self.plans_of(self._clues.changed)
        if len(found) > MOST_READ:
            new = [one for one in found if not self._existed(one.path)]
            found = new if len(new) <= MOST_READ else self.closest(found)[:MOST_READ]
        return {one: self._what_changed(one) for one in found if not self._clues.is_taken(one.path)}

    def find(self, adapter: Adapter) -> list[str]:
        with self.tolerance():
            return adapter.find(self._project)
        return []

    def offered(self, paths: Collection[str]) -> list[Found]:
        """Each plan that an adapter takes one of the files to belong to. Two spines may share a folder."""
        found = []
        for adapter in self.adapters if paths else ():
            with self.tolerance():
                found += [Found(adapter, path) for path in sorted(adapter.plans_of(self._project, paths))]
        return found

    def plans_of(self, paths: Collection[str]) -> list[Found]:
        return list(dict.fromkeys(filter(None, (self.owned(*found) for found in self.offered(paths)))))

    def owned(self, adapter: Adapter, path: str) -> Found | None:
        """With the spine whose plan it is, if that is among those searched."""
        owner = registry.detect(self._project, path)
        if owner.name != registry.NONE:
            return Found(owner, path) if owner in self.adapters else None
        if self._spine:
            return Found(adapter, path)
        is_in_plan_dir = places.is_below(path, self._project.plan_dirs)
        return Found(registry.reader(registry.MARKDOWN), path) if is_in_plan_dir and path.endswith(".md") else None

    def read(self, found: Found) -> NativePlan | None:
        if found not in self._readings:
            self._readings[found] = _try_reading(found, self._project)
        return self._readings[found]

    def final(self, found: Iterable[Found]) -> list[Found]:
        """Without brainstorms, specs and whole projects. One that can't be read may be a plan, and is reported."""
        return [one for one in found if not ((plan := self.read(one)) and (plan.preliminary or plan.moves_on))]

    def closest(self, found: list[Found]) -> list[Found]:
        paths = names.closest(self._clues.session, [one.path for one in found])
        return [one for one in found if one.path in paths]

    def is_finished(self, found: Found) -> bool:
        return bool((plan := self.read(found)) and plan.is_settled)

    def has_begun(self, found: Found) -> bool:
        return bool((plan := self.read(found)) and plan.has_begun)

    def is_recent(self, path: str) -> bool:
        return any(places.is_part(other, path) for other in self._clues.recent)

    def is_in_use(self, found: Found) -> bool:
        """An archive is searched for a plan that moved, and for no other."""
        files = self._project.walk(found.path)[:1] or [found.path]
        return "/archive/" not in found.path and found in self.offered(files)

    def is_where_workflow_stands(self, found: Found) -> bool:
        path = None
        with self.tolerance():
            path = found.adapter.current(self._project)
        whole, plan = (self.read(Found(found.adapter, path)) if path else None), self.read(found)
        is_its_phase = whole and plan and whole.moves_on and plan.phase and whole.phase == plan.phase
        return path == found.path or bool(is_its_phase)

    def tolerance(self) -> contextlib.AbstractContextManager[None]:
        """A file that can't be read is reported only to a session of its spine."""
        return contextlib.nullcontext() if self._spine else registry.passing_over_bad_files()

    def _existed(self, path: str) -> bool:
        return self._clues.before.exists(path)

    def _what_changed(self, found: Found) -> int:
        if not self._existed(found.path):
            return WROTE
        old, new = _try_reading(found, self._clues.before), self.read(found)
        if not (old and new) or new.moves_on:
            return EDITED
        if not new.preliminary and (old.preliminary or (new.tasks and not old.tasks)):
            return WROTE
        if len(new.tasks) > len(old.tasks):
            return EXTENDED
        progress = [(plan.tasks_done, plan.checkboxes_done, plan.records) for plan in (old, new)]
        is_filled_in = found.adapter.reads_folders and any(
            path.startswith(f"{found.path}/") and not self._existed(path) for path in self._clues.changed
        )
        return ADVANCED if progress[0] != progress[1] or (is_filled_in and not old.is_settled) else EDITED


def _try_reading(found: Found, project: Project) -> NativePlan | None:
    with registry.passing_over_bad_files():
        return found.adapter.read(project, found.path)
    return None
