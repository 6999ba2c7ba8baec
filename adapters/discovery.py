"""Choosing a session's plan from what its branch shows. A wrong plan is worse than none."""

import posixpath
import re
from collections.abc import Callable, Iterable, Sequence

from . import archive, names
from .candidates import EDITED, MOST_READ, WROTE, Candidates, Clues, Found
from .model import NativePlan, Project
from .registry import Adapter

_ORIGIN = r"(?mi)^\W*(?:origin|source|(?:design )?spec|design|brainstorm)[\w ]{0,12}\W*:.*"


class Search:
    """Each answer is one plan if it is found, and several if they are equally likely."""

    def __init__(self, spine: Adapter | None, project: Project, clues: Clues):
        """With no `spine`, a plan of any spine will do, and so it takes more to be sure of it."""
        self._spine, self._project, self._clues = spine, project, clues
        self._known = Candidates(spine, project, clues)

    def first(self) -> list[Found]:
        ways: list[Callable[[], list[Found]]] = [self.on_branch, self._by_branch_name, self._by_title]
        if self._spine:
            ways += [self._marked_as_current, self._nearest_name]
        return next(filter(None, (way() for way in ways)), [])

    def on_branch(self) -> list[Found]:
        """What it wrote comes before what it carried on with, and a corrected word makes no plan a session's."""

        def counts(found: Found, what: int) -> bool:
            plan = self._known.read(found)
            if plan and plan.moves_on and plan.tasks:  # The part that is being worked on speaks for itself.
                return False
            if self._spine or names.is_same_work(self._clues.session, found.path):
                return True
            is_written_here = what == WROTE and not self._clues.is_ignored(found.path)
            is_history = self._known.is_finished(found) and not (is_written_here or self._clues.branch_has_work)
            return what > EDITED and not (is_history and not self._known.is_recent(found.path))

        ranked = {found: what for found, what in self._known.touched.items() if counts(found, what)}
        final = self._worked_on(found for found, what in ranked.items() if what > EDITED)
        named = (found for found in final if names.is_same_work(self._clues.session, found.path))
        alike = [found for found in named if not self._known.is_finished(found)]
        pool = alike or final or list(ranked)
        best = max((ranked[found] for found in pool), default=0)
        return self._likeliest([found for found in pool if ranked[found] == best])

    def moved(self, adapter: Adapter, old: str) -> list[Found]:
        """Where a plan that is gone went: to an archive, or wherever git saw it go."""
        same = archive.places(adapter, self._project, old)
        new = self._clues.renamed(old) if len(same) != 1 else None
        if new and self._project.exists(new):
            same = [new]
        return [Found(adapter, path) for path in same]

    def successors(self, adapter: Adapter, plan: NativePlan) -> list[Found]:
        """The plans made from a brainstorm or spec: those that name it, have its slug, or are new and add to it."""
        own, origin = names.words(plan.path), _ORIGIN + re.escape(posixpath.basename(plan.path))
        new = {found.path for found, what in self._known.touched.items() if what == WROTE}
        paths = sorted(new.union(archive.plans_beside(adapter, self._project, plan.path)) - {plan.path})
        later = [path for path in paths if (names.date(path) or "9") >= names.date(plan.path)]
        for group in (
            [path for path in later if re.search(origin, self._project.peek(path)[:4000])],
            [path for path in later if own and own == names.words(path)],
            [path for path in later if own and own < names.words(path) and path in new],
        ):
            if found := self._known.final(self._known.owned(adapter, path) or Found(adapter, path) for path in group):
                return found
        return []

    def instead_of(self, plan: NativePlan) -> list[Found]:
        """What takes the place of a plan that was found, and not named."""
        others = [found for found, what in self._known.touched.items() if found.path != plan.path and what > EDITED]
        if plan.preliminary or plan.moves_on:
            return self._likeliest(self._worked_on(others) or (others if plan.moves_on else []))
        newcomers = self._known.final(one for one in others if self._known.is_recent(one.path))
        has_work = self._clues.session_has_work
        written = [found for found in newcomers if self._known.touched[found] == WROTE]
        better = self._likeliest([found for found in written if self._is_better(found, plan)])
        following = [one for one in newcomers if plan.is_settled and (not has_work or self._known.has_begun(one))]
        return self._next_after(plan, following) or better

    def _worked_on(self, touched: Iterable[Found]) -> list[Found]:
        """The plans proper. With no work on the branch, an older one was only marked as finished in passing."""
        final = self._known.final(touched)
        if self._clues.branch_has_work:
            return final
        return [found for found in final if self._known.touched[found] == WROTE or not self._known.is_finished(found)]

    def _is_better(self, new: Found, plan: NativePlan) -> bool:
        """A plan that is being carried out stays, unless the new one has the session's name."""
        new_likeness, likeness = (names.likeness(self._clues.session, path) for path in (new.path, plan.path))
        is_guess = not any(found.path == plan.path and what > EDITED for found, what in self._known.touched.items())
        if is_guess and not (self._clues.session_has_work and plan.has_begun):
            return new_likeness[0] or not self._clues.session_has_work
        if self._known.is_finished(new):
            return False
        is_untouched = not (self._clues.session_has_work or self._known.is_recent(plan.path))
        return new_likeness > likeness or (is_untouched and new_likeness == likeness)

    def _by_branch_name(self) -> list[Found]:
        branch, found = self._clues.branch, []
        for adapter in self._known.adapters if branch else ():
            same = [
                path for path in self._known.find(adapter) if posixpath.basename(path) == posixpath.basename(branch)
            ]
            with self._known.tolerance():
                paths = same or filter(None, [adapter.for_branch(self._project, branch)])
                found += [Found(adapter, path) for path in paths]
        return found if self._spine else [one for one in found if not self._known.is_finished(one)]

    def _by_title(self) -> list[Found]:
        """An older plan is the session's only if it is still to be carried out, and the title says so."""
        session = self._clues.session
        at_root = [Found(adapter, path) for adapter in self._known.adapters for path in self._known.find(adapter)]
        offered = [*at_root, *self._known.offered(self._clues.named_alike)]
        alike = [self._known.owned(*found) for found in offered if names.is_same_work(session, found.path)]
        for found in self._known.plans_of(self._clues.just_planned)[:MOST_READ]:
            if (
                (plan := self._known.read(found))
                and not plan.moves_on
                and names.is_about(session, plan.path, plan.title)
            ):
                alike.append(found)
        unfinished = [found for found in dict.fromkeys(alike) if found and not self._known.is_finished(found)]
        in_use = [
            found for found in unfinished if self._known.is_in_use(found) and not self._clues.was_taken(found.path)
        ]
        return self._likeliest(in_use)

    def _marked_as_current(self) -> list[Found]:
        marked = ((adapter, adapter.current(self._project)) for adapter in self._known.adapters)
        return [Found(adapter, path) for adapter, path in marked if path]

    def _nearest_name(self) -> list[Found]:
        assert self._spine
        paths = names.closest(self._clues.session, self._known.find(self._spine))
        owned = (self._known.owned(self._spine, path) for path in paths if not self._clues.is_taken(path))
        return self._likeliest([found for found in owned if found])

    def _likeliest(self, found: list[Found]) -> list[Found]:
        """Each test narrows the choice, unless it would leave none."""
        tests: Sequence[Callable[[list[Found]], list[Found]]] = (
            lambda left: self._known.closest(self._known.final(left)) or self._known.closest(left),
            self._known.final,
            lambda left: [one for one in left if not ((plan := self._known.read(one)) and plan.moves_on)],
            lambda left: [one for one in left if self._known.has_begun(one) and self._clues.session_has_work],
            lambda left: [one for one in left if not self._known.is_finished(one)],
            lambda left: [one for one in left if self._known.is_recent(one.path)],
            lambda left: [one for one in left if self._known.is_where_workflow_stands(one)],
        )
        for test in tests:
            found = (test(found) or found) if len(found) > 1 else found
        return found

    def _next_after(self, finished: NativePlan, found: list[Found]) -> list[Found]:
        """A session goes on to a plan that is not finished, or to a later one that is, and so never back."""
        unfinished = [one for one in found if not self._known.is_finished(one)]
        later = [one for one in found if names.order(one.path) > names.order(finished.path)]
        return self._likeliest(unfinished) or sorted(later, key=lambda one: names.order(one.path))[:1]
