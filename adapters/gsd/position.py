"""The phase that a project is at: the one that `STATE.md` names, unless the summaries show that it lags."""

from typing import NamedTuple

from . import plans
from .phases import Phases
from .state import StatedPosition


class Position(NamedTuple):
    phase: str | None
    folder: str  # empty until the phase has one
    warnings: list[str]


def find(phases: Phases, state: StatedPosition) -> Position:
    stated = _meant(phases, state.named)
    folders = phases.folders_of(stated) if stated else []
    position = Position(stated, folders[0] if folders else "", [])
    if stated or not state.is_between_milestones:
        position = _caught_up(phases, position, is_silent=not state.named)
    if not position.phase:
        return position
    declared = _meant(phases, state.declared)
    if stated and declared and position.phase == stated and declared != stated:
        message = f"STATE.md names phase {declared} in its front matter, and phase {stated} below it"
        position.warnings.append(message)
    return position


def _meant(phases: Phases, possible: list[str]) -> str | None:
    """Return the first of the possible phases that the project has, or else the first plain number."""
    live = [phase for phase in possible if phases.is_live(phase)]
    known = live or [phase for phase in possible if phase in phases.listed or phases.folders_of(phase)]
    # Phase 0 means that none has begun, unless there is such a phase.
    numbered = [phase for phase in possible if phase[0].isdigit()]
    return known[0] if known else next((p for p in numbered if "-" not in p and p != "0"), None)


def _caught_up(phases: Phases, stated: Position, *, is_silent: bool) -> Position:
    """Return the position, moved on to a later phase that has a summary. One with only plans has not begun."""
    project = phases.project
    folder = next((path for path in phases.later_than(stated.phase) if plans.summaries_in(project, path)), None)
    if not folder:
        return stated
    later = Position(phases.folders[folder], folder, [])
    is_finished = all(plan.is_done for plan in plans.in_folder(project, folder))
    if not stated.phase:
        return stated if is_finished and is_silent and project.is_file(f"{phases.root}/STATE.md") else later
    own = plans.in_folder(project, stated.folder) if stated.folder else []
    is_newly_inserted = not own and "." in stated.phase
    if all(plan.is_done for plan in own) and not is_newly_inserted:
        return later
    # Work may go back to an earlier phase, and may leave one behind unfinished.
    number, other = stated.phase, phases.folders[folder]
    went_back = is_finished and not _was_closed(phases, number, stated.folder, own)
    message = f"STATE.md names phase {number}, which is unfinished, and phase {other} has a summary"
    taken = stated if went_back else later
    return taken._replace(warnings=[f"{message}; phase {number if went_back else other} was read"])


def _was_closed(phases: Phases, number: str, folder: str, own: list[plans.PhasePlan]) -> bool:
    """Whether a phase was closed with no summary for each plan: by one for them all, or by the roadmap's tick alone."""
    if any(plan.summary for plan in own):
        return False
    is_ticked = any(mention.is_ticked and not mention.is_shipped for mention in phases.listed.get(number, []))
    return is_ticked or bool(folder and plans.summaries_in(phases.project, folder))
