"""The spines that are known: built in, or offered by another package through an entry point."""

import contextlib
import functools
import importlib
import posixpath
from collections.abc import Callable, Collection, Iterator
from typing import Any

from ..repo import cache
from ..repo.errors import LedgergateError, nearest
from . import places, reuse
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
_DOCUMENTS = (".md", ".markdown", ".html", ".htm", ".json")
# All documents in these are planning documents. The adapters say so too, but a hook need not load them to hear it.
_USUAL_FOLDERS = (".planning/", "openspec/", "docs/superpowers/")
# What else the built-in spines' steps write.
_DATA = (".yaml", ".yml", ".lock", ".jsonl", ".txt", "/.gitkeep", "/active-workstream")


class AdapterFailed(LedgergateError):
    """A fault in an adapter's own code, and not in a file that it read."""


class Adapter:
    """A spine's module, with defaults for what it leaves out. Whatever goes wrong in it becomes a plain error."""

    def __init__(self, name: str, load: Callable[[], Any], label: str = ""):
        """Most commits leave their plan as it was last read, so the module is loaded when it is first needed."""
        self.name, self._load, self._label = name, load, label

    @functools.cached_property
    def module(self) -> Any:
        return self._load()

    @property
    def label(self) -> str:
        def own() -> str:
            return str(getattr(self.module, "LABEL", self.name))

        return self._label or (cache.remember(f"label\0{self.name}", own) if self.name in BUILT_IN else own())

    @property
    def skill_mode(self) -> int:
        return getattr(self.module, "SKILL_MODE", 4)

    @property
    def reads_folders(self) -> bool:
        """False where a plan is always one file."""
        return getattr(self.module, "READS_FOLDERS", True)

    @property
    def keeps_records(self) -> bool:
        return getattr(self.module, "KEEPS_RECORDS", self.name not in BUILT_IN)

    def find(self, project: Project) -> list[str]:
        with _guarded(self.name):
            return [posixpath.normpath(path) for path in dict.fromkeys(self.module.find(project))]

    def current(self, project: Project) -> str | None:
        with _guarded(self.name):
            path = self.module.current(project) if hasattr(self.module, "current") else None
            return posixpath.normpath(path) if path else None

    def claims(self, project: Project, path: str) -> bool:
        with _guarded(self.name):
            if hasattr(self.module, "claims"):
                return bool(self.module.claims(project, path))
            return path in self.find(project)

    def plans_of(self, project: Project, paths: Collection[str]) -> set[str]:
        """The plans that these files are, or are parts of."""
        with _guarded(self.name):
            if hasattr(self.module, "plan_of"):
                found = (self.module.plan_of(project, path) for path in paths)
                return {posixpath.normpath(plan) for plan in found if plan}
            return set(self.find(project)).intersection([*paths, *places.folders_above(paths)])

    def for_branch(self, project: Project, branch: str) -> str | None:
        with _guarded(self.name):
            path = self.module.for_branch(project, branch) if hasattr(self.module, "for_branch") else None
            return posixpath.normpath(path) if path else None

    def lessons(self, project: Project) -> list[str]:
        with _guarded(self.name):
            paths = self.module.lessons(project) if hasattr(self.module, "lessons") else ()
            return [posixpath.normpath(path) for path in paths]

    def is_planning(self, project: Project, path: str) -> bool:
        with _guarded(self.name):
            return hasattr(self.module, "is_planning") and bool(self.module.is_planning(project, path))

    def is_planning_data(self, project: Project, path: str) -> bool:
        with _guarded(self.name):
            return hasattr(self.module, "is_planning_data") and bool(self.module.is_planning_data(project, path))

    def read(self, project: Project, path: str) -> NativePlan:
        # Another package's adapter may read by other ways, or change unseen.
        if self.name not in BUILT_IN and self.name in _offered():
            return self._read_anew(project, path)
        return reuse.read(self.name, project, path, lambda watched: self._read_anew(watched, path))

    def _read_anew(self, project: Project, path: str) -> NativePlan:
        with _guarded(self.name):
            try:
                plan = self.module.read(project, path)
            except LedgergateError as error:
                raise error.at(path) from None
            if not isinstance(plan, NativePlan) or not all(isinstance(task, Task) for task in plan.tasks):
                raise TypeError("read() must return a NativePlan, whose tasks are Tasks")
            if not all(isinstance(record, Record) and record.outcome in _OUTCOMES for record in plan.records):
                raise TypeError(f"a NativePlan's records must be Records, whose outcome is one of {_OUTCOMES}")
            records = [Record(str(r.path), r.outcome, str(r.summary), str(r.remedy), int(r.line)) for r in plan.records]
            texts = (plan.title, plan.goal, plan.phase or "", plan.phase_name, plan.link, *plan.acceptance, *plan.risks)
            named = (*plan.warnings, *plan.remember, *(text for task in plan.tasks for text in task[:2]))
            if not all(isinstance(text, str) for text in (*texts, *named)):
                raise TypeError("a NativePlan's texts must be strings")
            counts = {"checkboxes_total": int(plan.checkboxes_total), "checkboxes_done": int(plan.checkboxes_done)}
            return plan._replace(spine=self.name, path=path, link=plan.link or path, records=records, **counts)  # type: ignore[arg-type]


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
    """For a search among plans. One that can't be read is not found, but an adapter that fails may hide the plan."""
    try:
        yield
    except AdapterFailed:
        raise
    except LedgergateError:
        pass


@functools.cache
def _offered() -> dict[str, str]:
    """Each spine's entry point. Looking takes a hook half as long again, so it is done when a package has changed."""

    def look() -> dict[str, str]:
        from importlib.metadata import entry_points

        return {point.name: point.value for point in entry_points(group=GROUP) if point.name not in BUILT_IN}

    return cache.remember(f"adapters\0{cache.packages_stamp()}", look)


def _built_in_first() -> Iterator[str]:
    """Other packages are looked for only if it comes to them."""
    yield from BUILT_IN
    yield from _offered()


def names() -> list[str]:
    return list(_built_in_first())


def canonical(name: str | None) -> str | None:
    """The name that `get` knows for a spine that a ledger calls by an alias. Any other name is returned as it is."""
    return None if name is None else _ALIASES.get(name, name)


@functools.cache
def get(name: str) -> Adapter:
    if name in BUILT_IN:
        return Adapter(name, lambda: importlib.import_module(f"{__package__}.{BUILT_IN[name]}"))
    if name not in _offered():
        raise LedgergateError(f"unknown spine {name!r}; did you mean {nearest(name, names())!r}?")
    from importlib.metadata import EntryPoint

    with _guarded(name):
        module = EntryPoint(name, _offered()[name], GROUP).load()
    return Adapter(name, lambda: module)


@functools.cache
def reader(name: str) -> Adapter:
    """For a plan that is named. Where its spine has no adapter, it is read as plain Markdown."""
    if name in BUILT_IN or name in _offered():
        return get(name)
    return Adapter(
        name, lambda: get(NONE).module, label="Markdown" if name == MARKDOWN else f"{name}, read as plain Markdown"
    )


def is_meant_as_known(name: str) -> bool:
    """Whether it is a known spine's name, or looks like a slip for one."""
    if name in BUILT_IN or name in _offered():
        return True
    import difflib

    return bool(difflib.get_close_matches(name, names(), cutoff=0.8)) or any(k.startswith(name) for k in names())


def usable() -> list[Adapter]:
    """One that can't be loaded stops no other."""
    found = []
    for name in names():
        with contextlib.suppress(LedgergateError):
            found += [get(name)] if name != NONE else []
    return found


def _ask_each(question: str, project: Project, path: str) -> str | None:
    for name in _built_in_first():
        with contextlib.suppress(LedgergateError):  # One broken adapter stops no other.
            if getattr(get(name), question)(project, path):
                return name
    return None


def detect(project: Project, path: str) -> Adapter:
    return get(_ask_each("claims", project, path) or NONE)


def is_planning(project: Project, path: str) -> bool:
    """Whether a file is a planning document, and so not work."""
    if not path.lower().endswith(_DOCUMENTS):
        return path.endswith(_DATA) and any(get(name).is_planning_data(project, path) for name in BUILT_IN)
    if path.startswith("docs/plans/") and path.endswith(".md"):
        return True
    return path.startswith((*_USUAL_FOLDERS, *(f"{folder}/" for folder in project.plan_dirs))) or bool(
        _ask_each("is_planning", project, path)
    )
