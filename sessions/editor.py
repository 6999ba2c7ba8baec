"""Changing a ledger: under the lock, one whole file at a time, and staged at the end."""

import contextlib
import os
import time
from collections.abc import Callable, Iterator

from ..ledger import conflicts, layout, pins, reader
from ..ledger.reader import Ledger, LedgerLocation
from ..ledger.session import OPEN
from ..repo import content, files, limits, staging
from ..repo.errors import LedgergateError
from ..repo.git import index_locked
from ..repo.repository import Repository
from ..repo.snapshot import Folder
from ..rules.facts import PlanFacts
from . import refresh
from .workspace import Workspace, disk_path


class Editor:
    def __init__(self, workspace: Workspace, location: LedgerLocation):
        self.workspace, self.location = workspace, location
        self._written: list[str] = []

    @property
    def ledger(self) -> Ledger:
        return reader.read(self.location)

    def edit(self, name: str, change: Callable[[str], str]) -> None:
        refresh.write(self.location, name, change)
        self._written.append(disk_path(self.location, name))

    def try_edit(self, name: str, change: Callable[[str], str]) -> None:
        """Raise what `edit` would, and write nothing."""
        refresh.rewritten(self.location, name, change)

    def put(self, path: str, data: bytes) -> None:
        files.write_atomic(path, data)
        self._written.append(path)

    def include(self, *names: str) -> None:
        """Have `stage` take these files of the ledger too, though they were not written."""
        self._written += [
            disk_path(self.location, name) for name in names if self.location.files.is_file(self.location.path(name))
        ]

    def check_readable(self) -> Ledger:
        """Return the ledger, or raise before anything is written. Damaged pins are simply made anew."""
        ledger = self.ledger
        for error in ledger.errors:
            if error.path == ledger.shown(layout.SESSION) or isinstance(error, pins.NewerFormat | conflicts.Conflict):
                raise error
        return ledger

    def put_pins(self, new: pins.Pins) -> None:
        was_fix = new.was_fix or reader.read_session(self.location).is_fix
        data = pins.dump(new._replace(was_fix=was_fix)).encode()
        if len(data) > limits.PINS_BYTES:
            raise LedgergateError("too many files have changed to pin them", fix="ignore generated files in .gitignore")
        self.put(disk_path(self.location, pins.NAME), data)

    def stage(self) -> None:
        """Stage what was written, in whichever worktree holds the ledger, unless git ignores it."""
        assert isinstance(self.location.files, Folder)
        places = (self.workspace, self.workspace.main)
        repo = next((place.repo for place in places if place and place.repo.root == self.location.files.root), None)
        if not repo or not self._written:
            return
        repo.forget_index()
        written = [path for path in map(repo.relative, self._written) if path and repo.working.mode(path)]
        to_stage = _to_stage(repo, repo.working.resolve(self.location.prefix), written)
        staging.add(repo, sorted(to_stage or ()))
        self.location = self.location._replace(tracked=to_stage is not None and repo is self.workspace.repo)
        self._written = []

    def refresh_plan_index(self, known: PlanFacts | None = None) -> refresh.Refresh:
        self.stage()
        done = refresh.refresh(self.workspace, self.ledger, direct=True, known=known)
        if not self.location.tracked:
            self.include(*done.changed)
        return done


def _to_stage(repo: Repository, folder: str, written: list[str]) -> set[str] | None:
    """Return the files to stage, or None for a ledger that git ignores.

    The ledger's own files go together whatever is ignored: a rule for `*.json` must not part a verdict from its pins.
    """
    names = (layout.SESSION, layout.PLAN, layout.DECISIONS, layout.LESSONS, layout.REVIEWS, pins.NAME)
    own = {path for path in (f"{folder}/{name}" for name in names) if repo.working.mode(path)}
    known = {path for path in written if path in own or repo.index.entry(path)}
    known |= {path for path in own if not repo.index.entry(path)}
    if repo.index.entry(f"{folder}/{layout.SESSION}"):
        others = set(written) - known
        return known.union(content.untracked(repo, *others) if others else ())
    new = set(content.untracked(repo, folder, *written))
    return known | new if f"{folder}/{layout.SESSION}" in new else None


def wait_for_index(workspace: Workspace) -> None:
    """Wait until git's index is free. Failing before any write means that a second run records nothing twice."""
    lock, deadline = os.path.join(workspace.repo.git_dir, "index.lock"), time.monotonic() + 2
    while os.path.exists(lock) and "GIT_INDEX_FILE" not in os.environ and not workspace.outside:
        if time.monotonic() > deadline:
            raise index_locked(lock)
        time.sleep(0.05)


@contextlib.contextmanager
def lock(workspace: Workspace) -> Iterator[None]:
    repo = workspace.repo
    path = os.path.join(repo.common_dir, "ledgergate", "lock")
    if not repo.read_only:
        with files.locked(path):
            yield
        return
    with files.locked_as_it_is(path), repo.read_only.stand_in.locked():
        # Fail before writing, so that a command does all of its work or none.
        repo.require_scratch_space()
        repo.read_only.stand_in.check_usable()
        yield


@contextlib.contextmanager
def editing(workspace: Workspace, location: LedgerLocation, wait: bool = True) -> Iterator[Editor]:
    with lock(workspace):
        if wait:
            wait_for_index(workspace)
        workspace.repo.forget_index()
        files.sweep(disk_path(location))
        editor = Editor(workspace, location)
        yield editor
        editor.stage()
        drop_spare_if_closed(workspace, location)


def drop_spare_if_closed(workspace: Workspace, location: LedgerLocation) -> None:
    """Delete the spare copy of a closed ledger, so that it does not come back when its worktree is removed."""
    if os.path.isdir(spare := workspace.spare_of(location.id)) and reader.read_session(location).status not in OPEN:
        import shutil

        shutil.rmtree(spare, ignore_errors=True)
