"""The phases of one project or workstream: which folder, and which part of which roadmap, belongs to a number."""

import functools
import posixpath
import re

from ...ledger.markdown import HEADING, ROW
from ..model import Project
from . import front_matter, ids, layout, roadmap
from .ids import PhaseId
from .roadmap import Entry

_SAYS_PHASE = rf"(?i)(?:{ids.PHASE_WORD})[-_ ]?\d"
_BEFORE_THE_SLUG = r"^(?:[A-Za-z][\w.]*-)?[\d.]*[A-Za-z]?-"


class Phases:
    def __init__(self, project: Project, top: str, root: str):
        self.project, self.top, self.root = project, top, root
        self._roadmap = functools.cache(self._entries_by_number)

    def _entries_by_number(self, path: str) -> dict[str, list[Entry]]:
        found: dict[str, list[Entry]] = {}
        for entry in roadmap.entries(self.project, path):
            found.setdefault(entry.id.number, []).append(entry)
        return found

    @property
    def listed(self) -> dict[str, list[Entry]]:
        return self._roadmap(f"{self.root}/ROADMAP.md")

    def is_live(self, number: str) -> bool:
        """Whether the roadmap has it in a milestone that is not shipped. A table of progress has them all."""
        entries = self.listed.get(number, [])
        described = [entry for entry in entries if entry.kind != ROW] or entries
        return any(not entry.is_shipped for entry in described)

    @functools.cached_property
    def folders(self) -> dict[str, PhaseId]:
        """Those in `phases/`."""
        paths = layout.folders_in(self.project, f"{self.root}/phases")
        return {path: phase for path in paths if (phase := self.id_of(path))}

    def id_of(self, folder: str) -> PhaseId | None:
        """`02-01-import` is phase 2-01, and `02-10-best-sellers` phase 2. The roadmap or the plans say which."""
        name = posixpath.basename(folder)
        if not _may_be_a_phase(folder):
            return None
        possible = ids.in_name(name)
        if len(possible) == 1:
            return possible[0]
        listed = self._roadmap(self._roadmaps_of(folder)[0])
        if not possible:
            spelled = f"-{ids.normal(name)}-"
            return max((PhaseId(n) for n in listed if not n[0].isdigit() and f"-{n}-" in spelled), default=None)
        names = [posixpath.basename(path) for path in layout.files_of(self.project, folder) if layout.is_plan(path)]
        planned = {phase.number for name in names for phase in ids.in_name(name)[1:]}
        return next((p for known in (listed, planned) for p in possible if p.number in known), possible[-1])

    def folders_of(self, phase: PhaseId) -> list[str]:
        """The likeliest first. There is more than one only if nothing tells them apart."""
        found = [path for path, own in self.folders.items() if own.number == phase.number]
        # A phase that the roadmap still describes has not been archived: such a folder there is an older one.
        if not found and not self.is_live(phase.number):
            return self._archived(phase)
        found = [path for path in found if self._is_of_milestone(self.folders[path], phase)]
        names = [entry.title for entry in self._best(self.listed.get(phase.number, []), phase, "")]
        scores = {path: max((ids.likeness(name, _slug(path)) for name in names), default=0) for path in found}
        best = [path for path in found if scores[path] == max(scores.values())]
        return sorted(best, key=lambda path: not any(map(layout.is_plan, layout.files_of(self.project, path))))

    def _archived(self, phase: PhaseId) -> list[str]:
        shelves = self._in_milestones("-phases")
        folders = (path for shelf in shelves for path in layout.folders_in(self.project, shelf))
        return next(([path] for path in folders if (own := self.id_of(path)) and own.number == phase.number), [])

    def _in_milestones(self, ending: str) -> list[str]:
        """The latest first."""
        paths = [path for path in self.project.children(f"{self.root}/milestones") if path.endswith(ending)]
        return sorted(paths, key=lambda path: ids.order(posixpath.basename(path)), reverse=True)

    def folder_named(self, name: str, *, exactly: bool) -> str | None:
        """The folder for a number and a slug, as in a branch's name."""
        if exact := [path for path in self.folders if f"-{posixpath.basename(path)}".endswith(f"-{name}")]:
            return exact[0] if len(exact) == 1 else None
        found = next(filter(None, map(self.folders_of, [] if exactly else ids.in_name(name))), [])
        return found[0] if len(found) == 1 and found[0] in self.folders else None

    @functools.cached_property
    def _milestone(self) -> str:
        state = self.project.text(f"{self.root}/STATE.md")
        found = re.search(r"\d{1,9}", front_matter.entry(state, "milestone").text)
        return ids.normal(found[0]) if found else ""

    def _is_of_milestone(self, other: PhaseId, phase: PhaseId) -> bool:
        """In the bracket convention, the code names the milestone."""
        if not re.fullmatch(r"\w+\.\d\d+", other.code):
            return True
        wanted = phase.code.partition(".")[2] or self._milestone
        return not wanted or ids.normal(other.code.partition(".")[2]) == ids.normal(wanted)

    def _roadmaps_of(self, folder: str) -> list[str]:
        """An archived phase is in its milestone's roadmap."""
        shelf = posixpath.dirname(folder)
        own = (f"{shelf.removesuffix('phases')}ROADMAP.md", f"{shelf}/ROADMAP.md") if folder else ()
        return [*dict.fromkeys((*filter(self.project.is_file, own), f"{self.root}/ROADMAP.md"))]

    def entries_of(self, phase: PhaseId, folder: str) -> list[Entry]:
        """What the roadmaps say of a phase, the fullest first."""
        name = _slug(folder)
        own, *others = self._roadmaps_of(folder)
        found = self._best(self._roadmap(own).get(phase.number, []), phase, name)
        if layout.locate(folder).is_archived and not others:
            # Milestones may each count from 1.
            found = [entry for entry in found if entry.is_shipped or ids.likeness(entry.title, name) >= 0]
        if any(entry.kind == HEADING and entry.goal for entry in found):
            return found
        name = f"{name} {found[0].title}" if found else name
        for path in (*others, *self._in_milestones("-ROADMAP.md")):
            more = self._best(self._roadmap(path).get(phase.number, []), phase, name) if path != own else []
            least = 1 if self.is_live(phase.number) else 0
            if more := [entry for entry in more if ids.likeness(entry.title, name) >= least]:
                return sorted([*found, *more], key=lambda entry: entry.kind != HEADING)
        return found

    def _best(self, entries: list[Entry], phase: PhaseId, name: str) -> list[Entry]:
        """Those of one milestone, headings first."""
        entries = [entry for entry in entries if self._is_of_milestone(entry.id, phase)]

        def fit(entry: Entry) -> tuple[bool, bool, bool, int]:
            likeness = ids.likeness(entry.title, name)
            return entry.kind != ROW, likeness > 0, not entry.is_shipped, likeness

        ranked = sorted(entries, key=fit, reverse=True)
        same = [entry for entry in ranked if _are_one_phase(entry, ranked[0])]
        return sorted(same, key=lambda entry: entry.kind != HEADING)

    def later_than(self, phase: PhaseId | None) -> list[str]:
        """The folders of the current milestone's later phases, last one first."""
        after = ids.order(phase.number) if phase else []
        code = phase.code if phase else ""
        numbers = {own.number for path, own in self.folders.items() if not layout.is_backlog(path)}
        later = [number for number in numbers if ids.order(number) > after]
        if self.listed:
            later = [number for number in later if self._is_of_this_milestone(number)]
        folders = (self.folders_of(PhaseId(number, code)) for number in sorted(later, key=ids.order, reverse=True))
        return [found[0] for found in folders if found and not self._is_left_over(found[0])]

    def _is_of_this_milestone(self, number: str) -> bool:
        milestone, is_prefixed, _ = number.partition("-")
        return self.is_live(number) and not (is_prefixed and self._milestone not in ("", milestone))

    def _is_left_over(self, folder: str) -> bool:
        """From a shipped milestone, whose numbers the current one uses again."""
        phase, name = self.folders[folder], _slug(folder)
        live = (entry for entry in self.listed.get(phase.number, []) if not entry.is_shipped and entry.kind != ROW)
        if any(ids.likeness(entry.title, name) > 0 for entry in live):
            return False
        shipped = [entry for entry in self.listed.get(phase.number, []) if entry.is_shipped]
        shipped += [
            entry for path in self._in_milestones("-ROADMAP.md") for entry in self._roadmap(path).get(phase.number, [])
        ]
        return any(ids.likeness(entry.title, name) > 0 for entry in shipped)


def _are_one_phase(entry: Entry, other: Entry) -> bool:
    likeness = ids.likeness(entry.title, other.title)
    return likeness > 0 or (entry.is_shipped == other.is_shipped and (likeness == 0 or entry.kind != other.kind))


def _slug(folder: str) -> str:
    return re.sub(_BEFORE_THE_SLUG, "", posixpath.basename(folder))


def _may_be_a_phase(folder: str) -> bool:
    if layout.is_in_phases(folder) or re.match(_SAYS_PHASE, posixpath.basename(folder)):
        return True
    place = layout.locate(folder)
    return not posixpath.dirname(folder).endswith("quick") and (place.is_archived or "/" not in place.below)
