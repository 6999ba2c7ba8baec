"""What an adapter is given, and what it returns."""

from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple

from ..repo import cache, yaml
from ..repo.errors import LedgergateError
from ..repo.snapshot import OutsideRepository, Snapshot, Subfolder, join


class Task(NamedTuple):
    id: str
    title: str
    done: bool = False
    started: bool = False  # some of its steps are ticked


class Record(NamedTuple):
    """A verdict that the workflow itself wrote down about a plan's work."""

    path: str
    outcome: Literal["passed", "failed", "open"]  # evidence, a refusal of completion, and a warning
    summary: str  # as in "the verification found gaps"
    remedy: str = ""  # the workflow's own step that would settle it
    line: int = 1


class NativePlan(NamedTuple):
    """A workflow's own plan, as its adapter read it. Every text is plain words, which the index escapes."""

    title: str
    goal: str = ""
    acceptance: Sequence[str] = ()
    risks: Sequence[str] = ()
    tasks: Sequence[Task] = ()
    checkboxes_total: int = 0
    checkboxes_done: int = 0
    phase: str | None = None  # the number, where the workflow numbers its phases
    phase_name: str = ""
    warnings: Sequence[str] = ()
    preliminary: bool = False  # a brainstorm or spec, which gives way to the plan made from it
    remember: Sequence[str] = ()  # ids of tasks done by a record that other clones may lack
    link: str = ""  # the file to link to, where the plan is a folder
    spine: str = ""  # filled in for the adapter
    path: str = ""  # filled in for the adapter
    records: Sequence[Record] = ()
    moves_on: bool = False  # the path is a whole project's, and this is the part that the workflow is at
    is_recalled: bool = False  # the record of progress is not here, so the tasks are as the index last had them
    unread: Sequence[str] = ()  # each part in a layout that the adapter does not know; the plan is then not done
    review_focus: Sequence[str] = ()  # what the plan asks its reviewer to look at

    @property
    def tasks_done(self) -> int:
        return sum(task.done for task in self.tasks)

    @property
    def next_task(self) -> Task | None:
        return next((task for task in self.tasks if not task.done), None)

    @property
    def is_done(self) -> bool:
        return not self.next_task if self.tasks else 0 < self.checkboxes_total == self.checkboxes_done

    @property
    def may_be_finished(self) -> bool:
        """Whether only the last task is open, and the workflow deleted the record that would have marked it."""
        return self.is_recalled and len(self.tasks) - self.tasks_done == 1

    @property
    def has_begun(self) -> bool:
        return any(task.done or task.started for task in self.tasks) if self.tasks else self.checkboxes_done > 0

    @property
    def left_open(self) -> int:
        """The number of open tasks. It is 0 for a plan with none done, whose progress nobody keeps."""
        done = self.tasks_done if self.tasks else self.checkboxes_done
        total = len(self.tasks) or self.checkboxes_total
        return total - done if done and not self.may_be_finished else 0


def remember(sources: object, read: Callable[[], NativePlan]) -> NativePlan:
    """Return a plan from the cache, so that a hook need not load a parser. `sources` is all that `read` rests on."""

    def plain() -> tuple[Any, ...]:
        plan: Any = read()
        return tuple(plan._replace(tasks=[*map(tuple, plan.tasks)], records=[*map(tuple, plan.records)]))

    plan = NativePlan(*cache.remember(f"plan\0{sources!r}", plain))
    return plan._replace(tasks=[*map(Task._make, plan.tasks)], records=[*map(Record._make, plan.records)])


class Project:
    """The repository as it will be committed, with its untracked files. Paths start at its root."""

    def __init__(
        self,
        files: Snapshot,
        plan_dirs: Sequence[str] = (),
        remembered: frozenset[str] = frozenset(),
        subjects: Callable[[str], Sequence[str]] = lambda path: (),
    ):
        self._files = files
        self.plan_dirs = plan_dirs
        self.remembered = remembered  # `NativePlan.remember`, as the index last recorded it
        self.subjects = subjects  # of the commits that carry out a plan; `Revert "..."` for one that was undone

    def text(self, path: str) -> str:
        """Return a file's text, with LF line ends. Empty if there is no such file."""
        return self._files.text(path) or ""

    def is_file(self, path: str) -> bool:
        try:
            return self._files.is_file(path)
        except OutsideRepository:
            return False

    def is_dir(self, path: str) -> bool:
        try:
            return self._files.is_dir(path)
        except OutsideRepository:
            return False

    def exists(self, path: str) -> bool:
        return self.is_file(path) or self.is_dir(path)

    def folder_of(self, path: str) -> str:
        """Return a folder itself, or the folder that a file is in."""
        return path if self.is_dir(path) else path.rpartition("/")[0]

    def children(self, folder: str) -> list[str]:
        """Return the paths directly in a folder, sorted."""
        return [join(folder, name) for name in self._files.names(folder)]

    def walk(self, folder: str) -> list[str]:
        """Return the paths of all files below a folder."""
        return list(self._files.files(folder))

    def modified(self, path: str) -> float | None:
        """Return when a file on disk was last written. None in a commit, which keeps no such time."""
        return self._files.modified(path)

    def within(self, folder: str) -> "Project":
        """Return a subproject, whose paths start at that folder."""
        return Project(Subfolder(self._files, folder)) if folder else self

    def settings(self, path: str) -> dict[str, Any]:
        """Return the mapping in a YAML file. Empty if there is none, or it can't be read."""
        try:
            settings = yaml.load(self.text(path))[0] if self.is_file(path) else None
        except LedgergateError:
            return {}
        return settings if isinstance(settings, dict) else {}

    def peek(self, path: str) -> str:
        """Return a file's text, or an empty one if it can't be read."""
        try:
            return self.text(path)
        except LedgergateError:
            return ""
