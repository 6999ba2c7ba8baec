"""Choosing a session's plan from what its branch shows. A wrong plan is worse than none."""

import contextlib
import posixpath
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple, Protocol

from ledgergate.adapters import archive, names, registry
from ledgergate.adapters.model import NativePlan, Project
from ledgergate.adapters.registry import Adapter
from ledgergate.repo.errors import LedgergateError

_MOST_READ = 24  # plans that one branch touches; more is a sweep through them all, and then only the name counts
_ORIGIN = r"(?mi)^\W*(?:origin|source|(?:design )?spec|design|brainstorm)[\w ]{0,12}\W*:.*"
# What the branch did to a plan.
_EDITED, _ADVANCED, _EXTENDED, _WROTE = range(4)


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


class Search:
    """Each answer is one plan if it is found, and several if they are equally likely."""

    def __init__(self, spine: Adapter | None, project: Project, clues: Clues):
        """With no `spine`, a plan of any spine will do, and so it takes more to be sure of it."""
        self._spine, self._project, self._clues = spine, project, clues
        self._readings: dict[Found, NativePlan | None] = {}

    def first(self) -> list[Found]:
        ways: list[Callable[[], list[Found]]] = [self.on_branch, self._by_branch_name, self._by_title]
        if self._spine:
            ways += [self._marked_as_current, self._nearest_name]
        return next(filter(None, (way() for way in ways)), [])

    def on_branch(self) -> list[Found]:
        """What it wrote comes before what it carried on with, and a corrected word makes no plan a session's."""

        def counts(found: Found, what: int) -> bool:
            plan = self._read(found)
            if plan and plan.moves_on and plan.tasks:  # The part that is being worked on speaks for itself.
                return False
            if self._spine or names.is_same_work(self._clues.session, found.path):
                return True
            is_written_here = what == _WROTE and not self._clues.is_ignored(found.path)
            is_history = self._is_finished(found) and not (is_written_here or self._clues.branch_has_work)
            return what > _EDITED and not (is_history and not self._is_recent(found.path))

        ranked = {found: what for found, what in self._touched.items() if counts(found, what)}
        final = self._final(found for found, what in ranked.items() if what > _EDITED)
        named = (found for found in final if names.is_same_work(self._clues.session, found.path))
        alike = [found for found in named if not self._is_finished(found)]
        pool = alike or final or list(ranked)
        best = max((ranked[found] for found in pool), default=0)
        return self._likeliest([found for found in pool if ranked[found] == best])

    def moved(self, adapter: Adapter, old: str) -> list[Found]:
        """Where a plan that is gone went: to an archive, or wherever git saw it go."""
        same = archive.places(adapter, self._project, old)
        new = self._clues.renamed(old) if len(same) != 1 else None
        if new and (self._project.is_file(new) or self._project.is_dir(new)):
            same = [new]
        return [Found(adapter, path) for path in same]

    def successors(self, adapter: Adapter, plan: NativePlan) -> list[Found]:
        """The plans made from a brainstorm or spec: those that name it, have its slug, or are new and add to it."""
        own, origin = names.words(plan.path), _ORIGIN + re.escape(posixpath.basename(plan.path))
        new = {found.path for found, what in self._touched.items() if what == _WROTE}
        paths = [
            path
            for path in dict.fromkeys([*archive.plans_beside(adapter, self._project, plan.path), *sorted(new)])
            if path != plan.path
        ]
        later = [path for path in paths if (names.date(path) or "9") >= names.date(plan.path)]
        for group in (
            [path for path in later if re.search(origin, self._project.peek(path)[:4000])],
            [path for path in later if own and own == names.words(path)],
            [path for path in later if own and own < names.words(path) and path in new],
        ):
            if found := self._final(self._owned(adapter, path) or Found(adapter, path) for path in group):
                return found
        return []

    def instead_of(self, plan: NativePlan) -> list[Found]:
        """What takes the place of a plan that was found, and not named."""
        others = [found for found, what in self._touched.items() if found.path != plan.path and what > _EDITED]
        if plan.preliminary or plan.moves_on:
            return self._likeliest(self._final(others) or (others if plan.moves_on else []))
        newcomers, has_work = (
            self._final(one for one in others if self._is_recent(one.path)),
            self._clues.session_has_work,
        )
        written = [found for found in newcomers if self._touched[found] == _WROTE]
        better = self._likeliest([found for found in written if self._is_better(found, plan)])
        if not plan.is_settled:
            return better
        following = self._next_after(plan, [one for one in newcomers if not has_work or self._has_begun(one)])
        return following or [found for found in better if not self._is_finished(found)]

    def _is_better(self, new: Found, plan: NativePlan) -> bool:
        """A plan that is being carried out stays, unless the new one has the session's name."""
        new_likeness, likeness = (names.likeness(self._clues.session, path) for path in (new.path, plan.path))
        is_guess = not any(found.path == plan.path and what > _EDITED for found, what in self._touched.items())
        if is_guess and not (self._clues.session_has_work and plan.has_begun):
            return new_likeness[0] or not self._clues.session_has_work
        is_untouched = not (self._clues.session_has_work or self._is_recent(plan.path))
        return new_likeness > likeness or (is_untouched and new_likeness == likeness)

    def _by_branch_name(self) -> list[Found]:
        branch, found = self._clues.branch, []
        for adapter in self._adapters if branch else ():
            same = [path for path in self._find(adapter) if posixpath.basename(path) == posixpath.basename(branch)]
            with self._tolerance():
                paths = same or filter(None, [adapter.for_branch(self._project, branch)])
                found += [Found(adapter, path) for path in paths]
        return found if self._spine else [one for one in found if not self._is_finished(one)]

    def _by_title(self) -> list[Found]:
        """An older plan is the session's only if it is still to be carried out, and the title says so."""
        session = self._clues.session
        at_root = [Found(adapter, path) for adapter in self._adapters for path in self._find(adapter)]
        offered = [*at_root, *self._offered(self._clues.named_alike)]
        alike = [self._owned(*found) for found in offered if names.is_same_work(session, found.path)]
        for found in self._plans_of(self._clues.just_planned)[:_MOST_READ]:
            if (plan := self._read(found)) and not plan.moves_on and names.is_about(session, plan.path, plan.title):
                alike.append(found)
        unfinished = [found for found in dict.fromkeys(alike) if found and not self._is_finished(found)]
        in_use = [found for found in unfinished if self._is_in_use(found) and not self._clues.was_taken(found.path)]
        return self._likeliest(in_use)

    def _marked_as_current(self) -> list[Found]:
        marked = ((adapter, adapter.current(self._project)) for adapter in self._adapters)
        return [Found(adapter, path) for adapter, path in marked if path]

    def _nearest_name(self) -> list[Found]:
        assert self._spine
        paths = names.closest(self._clues.session, self._find(self._spine))
        owned = (self._owned(self._spine, path) for path in paths if not self._clues.is_taken(path))
        return self._likeliest([found for found in owned if found])

    def _likeliest(self, found: list[Found]) -> list[Found]:
        """Each test narrows the choice, unless it would leave none."""
        tests: Sequence[Callable[[list[Found]], list[Found]]] = (
            lambda left: self._closest(self._final(left)) or self._closest(left),
            self._final,
            lambda left: [one for one in left if not ((plan := self._read(one)) and plan.moves_on)],
            lambda left: [one for one in left if self._has_begun(one) and self._clues.session_has_work],
            lambda left: [one for one in left if not self._is_finished(one)],
            lambda left: [one for one in left if self._is_recent(one.path)],
            lambda left: [one for one in left if self._is_where_workflow_stands(one)],
        )
        for test in tests:
            found = (test(found) or found) if len(found) > 1 else found
        return found

    def _next_after(self, finished: NativePlan, found: list[Found]) -> list[Found]:
        """A session goes on to a plan that is not finished, or to a later one that is, and so never back."""
        unfinished = [one for one in found if not self._is_finished(one)]
        later = [one for one in found if names.order(one.path) > names.order(finished.path)]
        return self._likeliest(unfinished) or sorted(later, key=lambda one: names.order(one.path))[:1]

    def _closest(self, found: list[Found]) -> list[Found]:
        paths = names.closest(self._clues.session, [one.path for one in found])
        return [one for one in found if one.path in paths]

    def _final(self, found: Iterable[Found]) -> list[Found]:
        """Without brainstorms, specs and whole projects. One that can't be read may be a plan, and is reported."""
        return [one for one in found if not ((plan := self._read(one)) and (plan.preliminary or plan.moves_on))]

    def _is_finished(self, found: Found) -> bool:
        return bool((plan := self._read(found)) and plan.is_settled)

    def _has_begun(self, found: Found) -> bool:
        return bool((plan := self._read(found)) and plan.has_begun)

    def _is_recent(self, path: str) -> bool:
        return any(f"{other}/".startswith(f"{path}/") for other in self._clues.recent)

    def _is_in_use(self, found: Found) -> bool:
        """An archive is searched for a plan that moved, and for no other."""
        files = self._project.walk(found.path)[:1] or [found.path]
        return "/archive/" not in found.path and found in self._offered(files)

    def _is_where_workflow_stands(self, found: Found) -> bool:
        path = None
        with self._tolerance():
            path = found.adapter.current(self._project)
        whole, plan = (self._read(Found(found.adapter, path)) if path else None), self._read(found)
        is_its_phase = whole and plan and whole.moves_on and plan.phase and whole.phase == plan.phase
        return path == found.path or bool(is_its_phase)

    @cached_property
    def _adapters(self) -> list[Adapter]:
        return [self._spine] if self._spine else registry.usable()

    @cached_property
    def _touched(self) -> dict[Found, int]:
        """The plans that the branch changed and that no other session has, with what it did to each."""
        found = self._plans_of(self._clues.changed)
        if len(found) > _MOST_READ:
            new = [one for one in found if not self._existed(one.path)]
            found = new if len(new) <= _MOST_READ else self._closest(found)[:_MOST_READ]
        return {one: self._what_changed(one) for one in found if not self._clues.is_taken(one.path)}

    def _existed(self, path: str) -> bool:
        return self._clues.before.is_file(path) or self._clues.before.is_dir(path)

    def _what_changed(self, found: Found) -> int:
        if not self._existed(found.path):
            return _WROTE
        old, new = _try_reading(found, self._clues.before), self._read(found)
        if not (old and new) or new.moves_on:
            return _EDITED
        if not new.preliminary and (old.preliminary or (new.tasks and not old.tasks)):
            return _WROTE
        if len(new.tasks) > len(old.tasks):
            return _EXTENDED
        progress = [(plan.tasks_done, plan.checkboxes_done, plan.records) for plan in (old, new)]
        is_filled_in = found.adapter.reads_folders and any(
            path.startswith(f"{found.path}/") and not self._existed(path) for path in self._clues.changed
        )
        return _ADVANCED if progress[0] != progress[1] or (is_filled_in and not old.is_settled) else _EDITED

    def _offered(self, paths: Collection[str]) -> list[Found]:
        """Each plan that an adapter takes one of the files to belong to. Two spines may share a folder."""
        found = []
        for adapter in self._adapters if paths else ():
            with self._tolerance():
                found += [Found(adapter, path) for path in sorted(adapter.plans_of(self._project, paths))]
        return found

    def _plans_of(self, paths: Collection[str]) -> list[Found]:
        return list(dict.fromkeys(filter(None, (self._owned(*found) for found in self._offered(paths)))))

    def _owned(self, adapter: Adapter, path: str) -> Found | None:
        """With the spine whose plan it is, if that is among those searched."""
        owner = registry.detect(self._project, path)
        if owner.name != registry.NONE:
            return Found(owner, path) if owner in self._adapters else None
        if self._spine:
            return Found(adapter, path)
        is_in_plan_dir = path.startswith(tuple(f"{folder}/" for folder in self._project.plan_dirs))
        return Found(registry.reader(registry.MARKDOWN), path) if is_in_plan_dir and path.endswith(".md") else None

    def _find(self, adapter: Adapter) -> list[str]:
        with self._tolerance():
            return adapter.find(self._project)
        return []

    def _tolerance(self) -> contextlib.AbstractContextManager[None]:
        """The failure of an adapter is reported only to a session of its spine."""
        return contextlib.nullcontext() if self._spine else contextlib.suppress(LedgergateError)

    def _read(self, found: Found) -> NativePlan | None:
        if found not in self._readings:
            self._readings[found] = _try_reading(found, self._project)
        return self._readings[found]


def _try_reading(found: Found, project: Project) -> NativePlan | None:
    try:
        return found.adapter.read(project, found.path)
    except LedgergateError:
        return None
