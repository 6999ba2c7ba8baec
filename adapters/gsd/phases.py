"""The phases of one project or workstream: which folder, and which part of which roadmap, belongs to a number."""

import functools
import posixpath
import re

from ...ledger.markdown import HEADING, ROW
from ..model import Project
from . import ids, layout, roadmap
from .roadmap import Mention

_SAYS_PHASE = rf"(?i)(?:{ids.PHASE_WORD})[-_ ]?\d"
_BEFORE_THE_SLUG = r"^(?:[A-Za-z][\w.]*-)?[\d.]*[A-Za-z]?-"


class Phases:
    def __init__(self, project: Project, top: str, root: str):
        self.project, self.top, self.root = project, top, root
        self._roadmap = functools.cache(self._by_number)

    def _by_number(self, path: str) -> dict[str, list[Mention]]:
        found: dict[str, list[Mention]] = {}
        for one in roadmap.mentions(self.project, path):
            found.setdefault(one.phase, []).append(one)
        return found

    @property
    def listed(self) -> dict[str, list[Mention]]:
        return self._roadmap(f"{self.root}/ROADMAP.md")

    def is_live(self, number: str) -> bool:
        """Whether the roadmap has a phase in a milestone that is not shipped."""
        mentions = self.listed.get(number, [])
        described = [one for one in mentions if one.kind != ROW] or mentions
        return any(not one.is_shipped for one in described)

    @functools.cached_property
    def folders(self) -> dict[str, str]:
        """The number of each folder in `phases/`."""
        paths = layout.folders_in(self.project, f"{self.root}/phases")
        return {path: phase for path in paths if (phase := self.id_of(path))}

    def id_of(self, folder: str) -> str | None:
        """Return a folder's phase. The roadmap or the plans tell `02-01-import` (2-01) from `02-10-tips` (2)."""
        name = posixpath.basename(folder)
        if not _may_be_a_phase(folder):
            return None
        possible = ids.in_name(name)
        if len(possible) == 1:
            return possible[0]
        listed = self._roadmap(layout.roadmaps(self.project, self.root, folder)[0])
        if not possible:
            spelled = f"-{ids.normal(name)}-"
            return max((n for n in listed if not n[0].isdigit() and f"-{n}-" in spelled), default=None)
        names = [posixpath.basename(path) for path in layout.files_of(self.project, folder) if layout.is_plan(path)]
        planned = {phase for name in names for phase in ids.in_name(name)[1:]}
        return next((p for known in (listed, planned) for p in possible if p in known), possible[-1])

    def folders_of(self, phase: str) -> list[str]:
        """Return a phase's folder, or several if the roadmap's name for it does not tell them apart."""
        found = [path for path, own in self.folders.items() if own == phase]
        # A phase that the roadmap still describes has not been archived: such a folder there is an older one.
        if not found and not self.is_live(phase):
            return self._archived(phase)
        names = [one.title for one in _of_one_milestone(self.listed.get(phase, []), "")]
        scores = {path: max((ids.likeness(name, _slug(path)) for name in names), default=0) for path in found}
        best = [path for path in found if scores[path] == max(scores.values())]
        return sorted(best, key=lambda path: not layout.holds_a_plan(self.project, path))

    def _archived(self, phase: str) -> list[str]:
        shelves = layout.in_milestones(self.project, self.root, "-phases")
        folders = (path for shelf in shelves for path in layout.folders_in(self.project, shelf))
        return next(([path] for path in folders if self.id_of(path) == phase), [])

    def mentions_of(self, phase: str, folder: str) -> list[Mention]:
        """Return what the roadmaps say of a phase, the fullest mention first."""
        name = _slug(folder)
        own, *others = layout.roadmaps(self.project, self.root, folder)
        found = _of_one_milestone(self._roadmap(own).get(phase, []), name)
        if layout.locate(folder).is_archived and not others:
            # Milestones may each count from 1.
            found = [one for one in found if one.is_shipped or ids.likeness(one.title, name) >= 0]
        if any(one.kind == HEADING and one.goal for one in found):
            return found
        name = f"{name} {found[0].title}" if found else name
        for path in (*others, *layout.in_milestones(self.project, self.root, "-ROADMAP.md")):
            more = _of_one_milestone(self._roadmap(path).get(phase, []), name) if path != own else []
            least = 1 if self.is_live(phase) else 0
            if more := [one for one in more if ids.likeness(one.title, name) >= least]:
                return sorted([*found, *more], key=lambda one: one.kind != HEADING)
        return found

    def later_than(self, phase: str | None) -> list[str]:
        """Return the folders of the current milestone's later phases, the last one first."""
        numbers = {number for path, number in self.folders.items() if not layout.is_backlog(path)}
        later = [number for number in numbers if layout.order(number) > layout.order(phase or "")]
        if self.listed:
            later = list(filter(self.is_live, later))
        folders = (self.folders_of(number) for number in sorted(later, key=layout.order, reverse=True))
        return [found[0] for found in folders if found and not self._is_left_over(found[0])]

    def _is_left_over(self, folder: str) -> bool:
        """Whether a folder is of a shipped milestone, whose numbers the current one uses again."""
        phase, name = self.folders[folder], _slug(folder)
        live = (one for one in self.listed.get(phase, []) if not one.is_shipped and one.kind != ROW)
        if any(ids.likeness(one.title, name) > 0 for one in live):
            return False
        shipped = [one for one in self.listed.get(phase, []) if one.is_shipped]
        for path in layout.in_milestones(self.project, self.root, "-ROADMAP.md"):
            shipped += self._roadmap(path).get(phase, [])
        return any(ids.likeness(one.title, name) > 0 for one in shipped)


def _of_one_milestone(mentions: list[Mention], name: str) -> list[Mention]:
    """Return the mentions of the phase with this name, headings first. Milestones may each count from 1."""

    def fit(one: Mention) -> tuple[bool, bool, bool, int]:
        likeness = ids.likeness(one.title, name)
        return one.kind != ROW, likeness > 0, not one.is_shipped, likeness

    ranked = sorted(mentions, key=fit, reverse=True)
    same = [one for one in ranked if _are_one_phase(one, ranked[0])]
    return sorted(same, key=lambda one: one.kind != HEADING)


def _are_one_phase(one: Mention, other: Mention) -> bool:
    likeness = ids.likeness(one.title, other.title)
    return likeness > 0 or (one.is_shipped == other.is_shipped and (likeness == 0 or one.kind != other.kind))


def _slug(folder: str) -> str:
    return re.sub(_BEFORE_THE_SLUG, "", posixpath.basename(folder))


def _may_be_a_phase(folder: str) -> bool:
    if layout.is_in_phases(folder) or re.match(_SAYS_PHASE, posixpath.basename(folder)):
        return True
    place = layout.locate(folder)
    return not posixpath.dirname(folder).endswith("quick") and (place.is_archived or "/" not in place.below)
