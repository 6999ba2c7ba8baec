"""The phase that a project is at: the one that `STATE.md` names, unless the summaries show that it lags."""

import posixpath
from typing import NamedTuple

from . import plans
from .ids import PhaseId
from .phases import Phases
from .state import State


class Position(NamedTuple):
    phase: PhaseId | None
    folder: str  # empty until the phase has one
    warnings: list[str]


def find(phases: Phases, state: State) -> Position:
    stated = _meant(phases, state.named)
    folders = phases.folders_of(stated) if stated else []
    position = Position(stated, folders[0] if folders else "", [])
    if stated or not state.is_between_milestones:
        position = _caught_up(phases, position, is_silent=not state.named)
    if not position.phase:
        return position
    declared = _meant(phases, state.declared)
    if stated and declared and position.phase == stated and declared.number != stated.number:
        message = f"STATE.md names phase {declared.number} in its front matter, and phase {stated.number} below it"
        position.warnings.append(message)
    if len(folders := phases.folders_of(position.phase)) > 1:
        names = " and ".join(map(posixpath.basename, folders))
        position.warnings.append(f"{names} are each phase {position.phase.number}; the first was read")
    return position


def _meant(phases: Phases, possible: list[PhaseId]) -> PhaseId | None:
    live = [phase for phase in possible if phases.is_live(phase.number)]
    known = live or [phase for phase in possible if phase.number in phases.listed or phases.folders_of(phase)]
    # Phase 0 means that none has begun, unless there is such a phase.
    numbered = [phase for phase in possible if phase.number[0].isdigit()]
    return known[0] if known else next((p for p in numbered if "-" not in p.number and p.number != "0"), None)


def _caught_up(phases: Phases, stated: Position, *, is_silent: bool) -> Position:
    """A later phase with a summary has begun. One with only plans has not."""
    project = phases.project
    folder = next((path for path in phases.later_than(stated.phase) if plans.summaries_in(project, path)), None)
    if not folder:
        return stated
    later = Position(phases.folders[folder], folder, [])
    is_finished = all(plan.is_done for plan in plans.in_folder(project, folder))
    if not stated.phase:
        return stated if is_finished and is_silent and project.is_file(f"{phases.root}/STATE.md") else later
    own = plans.in_folder(project, stated.folder) if stated.folder else []
    is_newly_inserted = not own and "." in stated.phase.number
    if all(plan.is_done for plan in own) and not is_newly_inserted:
        return later
    # Work may go back to an earlier phase, and may leave one behind unfinished.
    number, other = stated.phase.number, phases.folders[folder].number
    went_back = is_finished and not _was_closed(phases, number, stated.folder, own)
    message = f"STATE.md names phase {number}, which is unfinished, and phase {other} has a summary"
    taken = stated if went_back else later
    return taken._replace(warnings=[f"{message}; phase {number if went_back else other} was read"])


def _was_closed(phases: Phases, number: str, folder: str, own: list[plans.Plan]) -> bool:
    """Whether a phase was closed with no summary for each plan: by one for them all, or by the roadmap's tick alone."""
    if any(plan.summary for plan in own):
        return False
    is_ticked = any(entry.is_ticked and not entry.is_shipped for entry in phases.listed.get(number, []))
    return is_ticked or bool(folder and plans.summaries_in(phases.project, folder))
