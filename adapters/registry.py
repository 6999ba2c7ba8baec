"""The spines that are known: built in, or offered by another package through an entry point."""

import contextlib
import functools
import importlib
import posixpath
from collections.abc import Collection, Iterator
from typing import Any

from ..repo import cache
from ..repo.errors import LedgergateError, nearest
from . import places
from .model import NativePlan, Project, Record, Task

NONE = "none"
MARKDOWN = "markdown"  # the spine of a plan that no workflow claims. Like any with no adapter, it is read as it is.
GROUP = "ledgergate.adapters"
# In the order in which they are asked whether a plan is theirs.
BUILT_IN = {
    "gsd": "gsd",
    "spec-kit": "spec_kit",
    "openspec": "openspec",
    "superpowers": "superpowers",
    "compound-engineering": "compound_engineering",
    NONE: "no_spine",
}
_ALIASES = {"ce": "compound-engineering", "speckit": "spec-kit"}
_OUTCOMES = ("passed", "failed", "open")
_UNREAD = Task("?", "The part of the plan that could not be read")
_DOCUMENTS = (".md", ".markdown", ".html", ".htm", ".json")
# All documents in these are planning documents. The adapters say so too, but a hook need not load them to hear it.
_USUAL_FOLDERS = (".planning", "openspec", "docs/superpowers")
# What else the built-in spines' steps write.
_DATA = (".yaml", ".yml", ".lock", ".jsonl", ".txt", "/.gitkeep", "/active-workstream")


class AdapterFailed(LedgergateError):
    """A fault in an adapter's own code, and not in a file that it read."""


class Adapter:
    """A spine's module, with defaults for what it leaves out. Whatever goes wrong in it becomes a plain error."""

    def __init__(self, name: str, module: Any, label: str = ""):
        self.name, self._module = name, module
        self.label = label or str(getattr(module, "LABEL", name))
        self.skill_mode: int = getattr(module, "SKILL_MODE", 4)
        self.reads_folders: bool = getattr(module, "READS_FOLDERS", True)
        self.keeps_records: bool = getattr(module, "KEEPS_RECORDS", name not in BUILT_IN)

    def says(self, question: str, project: Project, path: str) -> bool:
        """Ask the module `claims`, `is_planning` or `is_planning_data` about a path."""
        with _guarded(self.name):
            if hasattr(self._module, question):
                return bool(getattr(self._module, question)(project, path))
            return question == "claims" and path in self.find(project)

    def find(self, project: Project) -> list[str]:
        with _guarded(self.name):
            return [posixpath.normpath(path) for path in dict.fromkeys(self._module.find(project))]

    def plans_of(self, project: Project, paths: Collection[str]) -> set[str]:
        """Return the plans that these files are, or are parts of."""
        with _guarded(self.name):
            if hasattr(self._module, "plan_of"):
                found = (self._module.plan_of(project, path) for path in paths)
                return {posixpath.normpath(plan) for plan in found if plan}
            return set(self.find(project)).intersection([*paths, *places.folders_above(paths)])

    def current(self, project: Project, branch: str) -> str | None:
        """Return the plan that the workflow marks as current, for this branch or else for the project."""
        with _guarded(self.name):
            path = self._module.for_branch(project, branch) if hasattr(self._module, "for_branch") else None
            if not path and hasattr(self._module, "current"):
                path = self._module.current(project)
            return posixpath.normpath(path) if path else None

    def lessons(self, project: Project) -> list[str]:
        with _guarded(self.name):
            paths = self._module.lessons(project) if hasattr(self._module, "lessons") else ()
            return [posixpath.normpath(path) for path in paths]

    def read(self, project: Project, path: str) -> NativePlan:
        with _guarded(self.name):
            try:
                plan = _checked(self._module.read(project, path))
            except LedgergateError as error:
                raise error.at(path) from None
        warnings = [*plan.warnings, *(f"{part}, so the plan is not shown as done" for part in plan.unread)]
        tasks = [*plan.tasks, _UNREAD] if plan.unread and plan.is_done else plan.tasks
        return plan._replace(spine=self.name, path=path, link=plan.link or path, tasks=tasks, warnings=warnings)


def _checked(plan: object) -> NativePlan:
    """Return what another package's adapter read, or raise `TypeError` if it would fail further on."""
    if not isinstance(plan, NativePlan) or not all(isinstance(task, Task) for task in plan.tasks):
        raise TypeError("read() must return a NativePlan, whose tasks are Tasks")
    if not all(isinstance(record, Record) and record.outcome in _OUTCOMES for record in plan.records):
        raise TypeError(f"a NativePlan's records must be Records, whose outcome is one of {_OUTCOMES}")
    texts = [plan.title, plan.goal, plan.phase or "", plan.phase_name, plan.link, *plan.acceptance, *plan.risks]
    texts += [*plan.warnings, *plan.remember, *plan.unread, *(text for task in plan.tasks for text in task[:2])]
    if not all(isinstance(text, str) for text in texts):
        raise TypeError("a NativePlan's texts must be strings")
    records = [Record(str(r.path), r.outcome, str(r.summary), str(r.remedy), int(r.line)) for r in plan.records]
    total, done = int(plan.checkboxes_total), int(plan.checkboxes_done)
    return plan._replace(records=records, checkboxes_total=total, checkboxes_done=done)


@contextlib.contextmanager
def _guarded(name: str) -> Iterator[None]:
    try:
        yield
    except LedgergateError:
        raise
    except (Exception, SystemExit) as error:
        message = f"the adapter for the spine {name} failed: {type(error).__name__}: {error}"
        fix = "upgrade or uninstall the package that provides it, or go on without a plan: `ledgergate set spine none`"
        raise AdapterFailed(message, fix=fix) from None


@contextlib.contextmanager
def passing_over_bad_files() -> Iterator[None]:
    """Go on with a search when a file can't be read. An adapter's own fault still stops it."""
    try:
        yield
    except AdapterFailed:
        raise
    except LedgergateError:
        pass


@functools.cache
def _offered() -> dict[str, str]:
    """Return the entry point of each spine that another package offers."""
    # Looking would make a hook half as slow again, so it is done only when a package has changed.

    def look() -> dict[str, str]:
        from importlib.metadata import entry_points

        return {point.name: point.value for point in entry_points(group=GROUP) if point.name not in BUILT_IN}

    return cache.remember(f"adapters\0{cache.packages_stamp()}", look)


def _names() -> Iterator[str]:
    """Yield every spine's name. Other packages are looked for only after the built-in ones."""
    yield from BUILT_IN
    yield from _offered()


def canonical(name: str | None) -> str | None:
    """Return a spine's name for an alias such as `ce`. Any other name is returned as it is."""
    return None if name is None else _ALIASES.get(name, name)


@functools.cache
def get(name: str) -> Adapter:
    if name in BUILT_IN:
        return Adapter(name, importlib.import_module(f"{__package__}.{BUILT_IN[name]}"))
    if name not in _offered():
        raise LedgergateError(f"unknown spine {name!r}; did you mean {nearest(name, list(_names()))!r}?")
    from importlib.metadata import EntryPoint

    with _guarded(name):
        return Adapter(name, EntryPoint(name, _offered()[name], GROUP).load())


@functools.cache
def reader(name: str) -> Adapter:
    """Return a spine's adapter, or the one for plain Markdown if the spine has none."""
    if name in BUILT_IN or name in _offered():
        return get(name)
    label = "Markdown" if name == MARKDOWN else f"{name}, read as plain Markdown"
    return Adapter(name, importlib.import_module(f"{__package__}.{BUILT_IN[NONE]}"), label)


def is_meant_as_known(name: str) -> bool:
    """Whether a name is a known spine's, or looks like a slip for one."""
    if name in BUILT_IN or name in _offered():
        return True
    import difflib

    known = list(_names())
    return bool(difflib.get_close_matches(name, known, cutoff=0.8)) or any(one.startswith(name) for one in known)


def usable() -> list[Adapter]:
    """Return the adapter of every workflow, without those that can't be loaded."""
    found = []
    for name in _names():
        with contextlib.suppress(LedgergateError):
            found.append(get(name))
    return [adapter for adapter in found if adapter.name != NONE]


def _first_to_say(question: str, project: Project, path: str) -> str | None:
    for name in _names():
        with contextlib.suppress(LedgergateError):  # One broken adapter stops no other.
            if get(name).says(question, project, path):
                return name
    return None


def detect(project: Project, path: str) -> Adapter:
    """Return the adapter whose plan a path is, or that of no spine."""
    return get(_first_to_say("claims", project, path) or NONE)


def is_planning(project: Project, path: str) -> bool:
    """Whether a file is a planning document, and so not work."""
    if not path.lower().endswith(_DOCUMENTS):
        return path.endswith(_DATA) and any(get(name).says("is_planning_data", project, path) for name in BUILT_IN)
    if path.startswith("docs/plans/") and path.endswith(".md"):
        return True
    if places.is_below(path, (*_USUAL_FOLDERS, *project.plan_dirs)):
        return True
    return bool(_first_to_say("is_planning", project, path))
