"""A reading of a whole project, a phase, a quick task or one plan."""

import posixpath
from collections.abc import Iterator

from ...ledger.markdown import HEADING
from ..document import Document, stem, task_title
from ..model import NativePlan, Project, Task
from . import ids, layout, plan_text, plans, position, records, state
from .ids import PhaseId
from .phases import Phases
from .plans import Plan
from .roadmap import Entry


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
        is_planned = any(map(layout.is_plan, layout.files_of(project, folder)))
        return _read_phase(phases, phase, folder)._replace(link=folder, preliminary=not is_planned)
    return _read_task(project, folder)


def _tasks(project: Project, found: list[Plan]) -> list[Task]:
    titles = (task_title(f"{plan.id} {plan_text.goal(project.text(plan.path), plan.path)}") for plan in found)
    return [
        Task(plan.id, title, plan.is_done, started=bool(plan.summary) and not plan.is_done)
        for plan, title in zip(found, titles, strict=True)
    ]


def _progress(project: Project, folder: str, found: list[Plan], reading: NativePlan) -> NativePlan:
    """A reading, with all that the files in its folder add."""
    return reading._replace(
        tasks=_tasks(project, found),
        records=records.of_folder(project, folder, found),
        warnings=[*reading.warnings, *plans.halts(found), *plans.strays(project, folder, found)],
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
    phase = phases.id_of(folder) if folder else None
    return reading._replace(
        tasks=_tasks(project, own or [plans.paired(project, path, plans.summaries_in(project, home), [])]),
        phase=phase.number if phase else None,
        warnings=[*reading.warnings, *plans.halts(own)],
        records=records.of_folder(project, home, found) if folder else (),
    )


def _read_task(project: Project, folder: str) -> NativePlan:
    """A quick task, or any other folder that is no phase."""
    found = plans.in_folder(project, folder)
    if found:
        return _progress(project, folder, found, _read_text(project, found[0].path)._replace(link=found[0].path))
    is_planned = any(map(layout.is_plan, layout.files_of(project, folder)))
    reading = NativePlan(posixpath.basename(folder), _goal_in_context(project, folder), preliminary=not is_planned)
    return _progress(project, folder, found, reading)


def _goal_in_context(project: Project, folder: str) -> str:
    """From the notes of the discussion that comes before a plan."""
    notes = (Document.open(project, path) for path in project.children(folder) if path.endswith("CONTEXT.md"))
    return next((document.paragraph("(?:phase|task) boundary") for document in notes), "")


def _read_phase(phases: Phases, phase: PhaseId, folder: str) -> NativePlan:
    project = phases.project
    entries = phases.entries_of(phase, folder)
    found = plans.in_folder(project, folder) if folder else []
    described = [entry for entry in entries if entry.kind == HEADING] or entries
    name = entries[0].title if entries else f"Phase {phase.number}"
    total, ticked = entries[0].section.boxes if entries else (0, 0)
    goal = next(filter(None, _goals(project, entries, found, folder)), "")
    is_missed = not entries and bool(phases.listed) and not layout.locate(folder).is_archived
    reading = NativePlan(
        name,
        goal,
        next(filter(None, (entry.acceptance for entry in described)), []),
        next(filter(None, (entry.risks for entry in entries)), []),
        checkboxes_total=total,
        checkboxes_done=ticked,
        phase=phase.number,
        phase_name=name,
        warnings=[f"ROADMAP.md has no phase {phase.number}"] if is_missed else [*_early_ticks(entries, found)],
    )
    return _progress(project, folder, found, reading) if folder else reading


def _goals(project: Project, entries: list[Entry], found: list[Plan], folder: str) -> Iterator[str]:
    yield from (entry.goal for entry in entries)
    yield from (entry.description for entry in entries)
    yield from (plan_text.goal(project.text(plan.path), plan.path) for plan in found[:1])
    if folder:
        yield _goal_in_context(project, folder)


def _early_ticks(entries: list[Entry], found: list[Plan]) -> Iterator[str]:
    """Ticks that lag behind the summaries are usual. One that is ahead of them may hide work."""
    left = [plan.id for plan in found if not plan.summary]
    if left and any(entry.is_ticked for entry in entries):
        yield f"ROADMAP.md ticks phase {entries[0].id.number}, but there is no summary for {', '.join(left)}"
        return
    ticked = {name for entry in entries for name in entry.ticked_plans}
    yield from (f"plan {name} has no summary, but ROADMAP.md ticks it" for name in left if ids.normal(name) in ticked)


def _read_project(phases: Phases) -> NativePlan:
    """The phase that the work is at, or the project as a whole while it is at none."""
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
        warnings=[*reading.warnings, *at.warnings, *_no_active_workstream(project, top, root)],
        link=next(filter(project.is_file, main_files), root),
        moves_on=True,
    )


def _project_goal(about: Document) -> str:
    return about.paragraph("what this is", "core value", "vision") or about.goal() or about.lead()


def _no_active_workstream(project: Project, top: str, root: str) -> Iterator[str]:
    if root == top and not project.is_file(f"{top}/STATE.md") and (streams := layout.workstreams(project, top)):
        names = ", ".join(map(posixpath.basename, streams))
        yield f"none of the workstreams ({names}) is active; name one's folder as the plan"
