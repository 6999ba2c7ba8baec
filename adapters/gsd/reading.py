"""A reading of a whole project, a phase, a quick task or one plan."""

import posixpath
from collections.abc import Iterator

from ...ledger.markdown import HEADING
from ..document import Document
from ..model import NativePlan, Project, Task
from ..outline import task_title
from ..places import stem
from . import ids, layout, plan_text, plans, position, records, state
from .phases import Phases
from .plans import PhasePlan
from .roadmap import Mention


def read(project: Project, path: str) -> NativePlan:
    place = layout.locate(path)
    folder = layout.plan_folder(project, place) if place.below else None
    phases = Phases(project, place.top, place.root)
    if project.is_file(path) and (layout.is_plan(path) or (not folder and "/" in place.below)):
        return _read_plan(phases, path, folder)
    if not folder:
        root = layout.active_root(project, place.top) if place.root == place.top else place.root
        return _read_project(Phases(project, place.top, root))
    if phase := phases.id_of(folder):
        reading = _read_phase(phases, phase, folder)._replace(link=folder)
    else:
        reading = _read_task(project, folder)
    return reading._replace(preliminary=not layout.holds_a_plan(project, folder))


def _tasks(project: Project, found: list[PhasePlan]) -> list[Task]:
    titles = (task_title(f"{plan.id} {plan_text.goal(project.text(plan.path), plan.path)}") for plan in found)
    return [
        Task(plan.id, title, plan.is_done, started=bool(plan.summary) and not plan.is_done)
        for plan, title in zip(found, titles, strict=True)
    ]


def _progress(project: Project, folder: str, found: list[PhasePlan], reading: NativePlan) -> NativePlan:
    """Add a folder's tasks, records and warnings to a reading."""
    return reading._replace(
        tasks=_tasks(project, found),
        records=records.of_folder(project, folder, found),
        warnings=[*reading.warnings, *plans.halts(found), *plans.strays(project, folder, found)],
        unread=[*plans.unread(project, folder)],
    )


def _read_text(project: Project, path: str) -> NativePlan:
    text = project.text(path)
    document = Document.parse(text, path)
    total, ticked = document.boxes
    return NativePlan(
        f"{posixpath.basename(posixpath.dirname(path).removesuffix('/plans'))}: {stem(path)}",
        plan_text.goal(text, path),
        plan_text.acceptance(text, path),
        document.risks(),
        checkboxes_total=total,
        checkboxes_done=ticked,
    )


def _read_plan(phases: Phases, path: str, folder: str | None) -> NativePlan:
    project = phases.project
    reading = _read_text(project, path)
    if not layout.is_plan(path):
        return reading
    home = posixpath.dirname(path).removesuffix("/plans")
    found = plans.in_folder(project, home)
    own = [plan for plan in found if plan.path == path]
    if not own:
        reading = reading._replace(warnings=["the plan is superseded, so GSD does not count it"])
    return reading._replace(
        tasks=_tasks(project, own or [plans.paired(project, path, plans.summaries_in(project, home), [])]),
        phase=phases.id_of(folder) if folder else None,
        warnings=[*reading.warnings, *plans.halts(own)],
        records=records.of_folder(project, home, found) if folder else (),
    )


def _read_task(project: Project, folder: str) -> NativePlan:
    """Read a quick task, or any other folder that is no phase."""
    found = plans.in_folder(project, folder)
    if found:
        return _progress(project, folder, found, _read_text(project, found[0].path)._replace(link=found[0].path))
    return _progress(project, folder, found, NativePlan(posixpath.basename(folder), _goal_in_context(project, folder)))


def _goal_in_context(project: Project, folder: str) -> str:
    """Return the goal in the notes of the discussion that comes before a plan."""
    notes = (Document.open(project, path) for path in project.children(folder) if path.endswith("CONTEXT.md"))
    return next((document.paragraph("(?:phase|task) boundary") for document in notes), "")


def _read_phase(phases: Phases, phase: str, folder: str) -> NativePlan:
    project = phases.project
    mentions = phases.mentions_of(phase, folder)
    found = plans.in_folder(project, folder) if folder else []
    described = [one for one in mentions if one.kind == HEADING] or mentions
    name = mentions[0].title if mentions else f"Phase {phase}"
    total, ticked = mentions[0].section.boxes if mentions else (0, 0)
    goal = next(filter(None, _goals(project, mentions, found, folder)), "")
    is_missed = not mentions and bool(phases.listed) and not layout.locate(folder).is_archived
    reading = NativePlan(
        name,
        goal,
        next(filter(None, (one.acceptance for one in described)), []),
        next(filter(None, (one.risks for one in mentions)), []),
        checkboxes_total=total,
        checkboxes_done=ticked,
        phase=phase,
        phase_name=name,
        warnings=[f"ROADMAP.md has no phase {phase}"] if is_missed else [*_early_ticks(mentions, found)],
    )
    return _progress(project, folder, found, reading) if folder else reading


def _goals(project: Project, mentions: list[Mention], found: list[PhasePlan], folder: str) -> Iterator[str]:
    yield from (one.goal for one in mentions)
    yield from (one.description for one in mentions)
    yield from (plan_text.goal(project.text(plan.path), plan.path) for plan in found[:1])
    if folder:
        yield _goal_in_context(project, folder)


def _early_ticks(mentions: list[Mention], found: list[PhasePlan]) -> Iterator[str]:
    """Warn where the roadmap ticks work that has no summary. Ticks that only lag are usual."""
    left = [plan.id for plan in found if not plan.summary]
    if left and any(one.is_ticked for one in mentions):
        yield f"ROADMAP.md ticks phase {mentions[0].phase}, but there is no summary for {', '.join(left)}"
        return
    ticked = {name for one in mentions for name in one.ticked_plans}
    yield from (f"plan {name} has no summary, but ROADMAP.md ticks it" for name in left if ids.normal(name) in ticked)


def _read_project(phases: Phases) -> NativePlan:
    """Read the phase that the work is at, or the project as a whole while it is at none."""
    project, top, root = phases.project, phases.top, phases.root
    stated = state.read(project.text(f"{root}/STATE.md"), f"{root}/STATE.md")
    at = position.find(phases, stated)
    about = Document.open(
        project, f"{root}/PROJECT.md" if project.is_file(f"{root}/PROJECT.md") else f"{top}/PROJECT.md"
    )
    reading = _read_phase(phases, at.phase, at.folder) if at.phase else NativePlan("Project")
    main_files = (f"{root}/ROADMAP.md", f"{root}/STATE.md", f"{top}/PROJECT.md")
    return reading._replace(
        title=about.title or reading.title,
        goal=reading.goal or _project_goal(about) or Document.open(project, main_files[0]).stated_goal(),
        risks=reading.risks or (stated.concerns if at.phase else []),
        warnings=[*reading.warnings, *at.warnings],
        unread=[*reading.unread, *_unknown_position(phases, stated, at.phase)],
        link=next(filter(project.is_file, main_files), root),
        moves_on=True,
    )


def _project_goal(about: Document) -> str:
    return about.paragraph("what this is", "core value", "vision") or about.goal() or about.lead()


def _unknown_position(phases: Phases, stated: state.StatedPosition, phase: str | None) -> Iterator[str]:
    """Describe why the current phase, or its folder, is not known."""
    project, top = phases.project, phases.top
    if phases.root == top and not project.is_file(f"{top}/STATE.md") and (streams := layout.workstreams(project, top)):
        yield f"none of the workstreams ({', '.join(map(posixpath.basename, streams))}) is active or named as the plan"
    elif phase and len(folders := phases.folders_of(phase)) > 1:
        yield f"{' and '.join(map(posixpath.basename, folders))} are each phase {phase}, and only the first was read"
    elif not phase and phases.folders and stated.is_silent and project.is_file(f"{phases.root}/STATE.md"):
        yield "no current phase was found in STATE.md"
