"""What an adapter is given, and what it returns. All of it is public."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ledgergate.repo.errors import LedgergateError
from ledgergate.repo.snapshot import OutsideRepository, Snapshot, join


class Task(NamedTuple):
    id: str
    title: str
    done: bool = False
    started: bool = False  # some of its steps are ticked


class NativePlan(NamedTuple):
    """Every text is plain words. The index escapes them."""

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

    @property
    def tasks_done(self) -> int:
        return sum(task.done for task in self.tasks)

    @property
    def next_task(self) -> Task | None:
        return next((task for task in self.tasks if not task.done), None)

    @property
    def left_open(self) -> int:
        """Open tasks of a plan that tracks its progress. One with no ticks at all tracks nothing."""
        if self.tasks:
            return len(self.tasks) - self.tasks_done if any(t.done or t.started for t in self.tasks) else 0
        return self.checkboxes_total - self.checkboxes_done if self.checkboxes_done else 0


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
        self.subjects = subjects  # of the session's commits since a path was added

    def text(self, path: str) -> str:
        """Decoded, with LF line ends. Empty where there is no such file."""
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

    def children(self, folder: str) -> list[str]:
        """The paths directly in a folder, sorted."""
        return [join(folder, name) for name in self._files.names(folder)]

    def walk(self, folder: str) -> list[str]:
        """The paths of all files below a folder."""
        return list(self._files.files(folder))

    def peek(self, path: str) -> str:
        """Like `text`, for looking through candidates: a file that can't be read is empty."""
        try:
            return self.text(path)
        except LedgergateError:
            return ""
