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
        """Raises what `edit` would, and writes nothing. For an edit that other writes come before."""
        refresh.rewritten(self.location, name, change)

    def put(self, path: str, data: bytes) -> None:
        files.write_atomic(path, data)
        self._written.append(path)

    def include(self, *names: str) -> None:
        """Stage these too, though they are not written."""
        self._written += [
            disk_path(self.location, name) for name in names if self.location.files.is_file(self.location.path(name))
        ]

    def check_readable(self) -> Ledger:
        """Before the first write, so that a command does all of its work or none. Damaged pins are simply made anew."""
        ledger = self.ledger
        for error in ledger.errors:
            if error.path == ledger.shown(layout.SESSION) or isinstance(error, pins.NewerFormat | conflicts.Conflict):
                raise error
        return ledger

    def put_pins(self, new: pins.Pins) -> None:
        data = pins.dump(new).encode()
        if len(data) > limits.PINS_BYTES:
            raise LedgergateError("too many files have changed to pin them", fix="ignore generated files in .gitignore")
        self.put(disk_path(self.location, pins.NAME), data)
        if read_only := self.workspace.repo.read_only:
            read_only.keep_blobs({pin.entry.oid for one in new.sets.values() for pin in one.values() if pin.entry})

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
    """What was written, and the rest of a ledger that is new: half a ledger in a commit would be a false one.

    None for a ledger that git ignores.
    """
    new = set(content.untracked(repo, folder, *written))
    # An ignore rule for `*.json` must not part a verdict from its pins.
    known = {path for path in written if repo.index.entry(path) or path == f"{folder}/{pins.NAME}"}
    if f"{folder}/{layout.SESSION}" in new:
        return known | new
    if not repo.index.entry(f"{folder}/{layout.SESSION}"):
        return None
    own = {f"{folder}/{name}" for name in (layout.PLAN, layout.DECISIONS, layout.LESSONS, layout.REVIEWS, pins.NAME)}
    return known | (new & {*written, *own})


def wait_for_index(workspace: Workspace) -> None:
    """Fail before writing, so that running the command again does not record it twice."""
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
    """A session that came to its end in a worktree must not come back when that is removed."""
    if os.path.isdir(spare := workspace.spare_of(location.id)) and reader.read_session(location).status not in OPEN:
        import shutil

        shutil.rmtree(spare, ignore_errors=True)
