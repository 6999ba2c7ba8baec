"""Reading a plan only when it may have changed. Most commits leave it as it was, and each has two hooks."""

from collections.abc import Callable, Sequence
from typing import Any, cast

from ..repo import cache
from ..repo.errors import LedgergateError
from .model import NativePlan, Project, Record, Task

Question = tuple[str, str]  # a method of `Project`, and the path that it was given


class _Watched(Project):
    """Notes all that an adapter asks, with a fingerprint of each answer."""

    def __init__(self, project: Project):
        self._project, self.plan_dirs, self.remembered = project, project.plan_dirs, project.remembered
        self.subjects = lambda path: self._ask("subjects", path)
        self.asked: dict[Question, bytes | None] = {}

    def _ask(self, method: str, path: str) -> Any:
        self.asked[method, path] = None  # If it raises, this matches no later answer.
        answer = getattr(self._project, method)(path)
        self.asked[method, path] = cache.fingerprint(repr(answer))
        return answer

    def text(self, path: str) -> str:
        return str(self._ask("text", path))

    def is_file(self, path: str) -> bool:
        return bool(self._ask("is_file", path))

    def is_dir(self, path: str) -> bool:
        return bool(self._ask("is_dir", path))

    def children(self, folder: str) -> list[str]:
        return list(self._ask("children", folder))

    def walk(self, folder: str) -> list[str]:
        return list(self._ask("walk", folder))

    def modified(self, path: str) -> float | None:
        return cast("float | None", self._ask("modified", path))


def read(spine: str, project: Project, path: str, read_anew: Callable[[Project], NativePlan]) -> NativePlan:
    """The last reading, if the project still gives the same answer to all that was asked of it then."""
    key = f"plan\0{spine}\0{path}\0{list(project.plan_dirs)}\0{sorted(project.remembered)}"
    if kept := cache.recall(key):
        asked, fields = kept
        if _answers_alike(project, asked):
            plan = NativePlan(*fields)
            return plan._replace(tasks=[*map(Task._make, plan.tasks)], records=[*map(Record._make, plan.records)])
    watched = _Watched(project)
    plan = read_anew(watched)
    plain_tasks: Sequence[Any] = [tuple(task) for task in plan.tasks]
    plain_records: Sequence[Any] = [tuple(record) for record in plan.records]
    cache.keep(key, (watched.asked, tuple(plan._replace(tasks=plain_tasks, records=plain_records))))
    return plan


def _answers_alike(project: Project, asked: dict[Question, bytes | None]) -> bool:
    try:
        answers = ((getattr(project, method)(path), known) for (method, path), known in asked.items())
        return all(cache.fingerprint(repr(answer)) == known for answer, known in answers)
    except LedgergateError:
        return False
