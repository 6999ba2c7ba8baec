"""Changing a ledger: under the lock, one whole file at a time, and staged at the end."""

import contextlib
import os
import time
from collections.abc import Callable, Iterator

from ledgergate.ledger import layout, pins, reader
from ledgergate.ledger.reader import Home, Ledger
from ledgergate.repo import content, files, limits, staging
from ledgergate.repo.errors import LedgergateError
from ledgergate.repo.git import index_locked
from ledgergate.repo.snapshot import Folder
from ledgergate.rules import planning
from ledgergate.rules.rule import Finding
from ledgergate.sessions import refresh
from ledgergate.sessions.workspace import Workspace, disk_path


class Editor:
    def __init__(self, workspace: Workspace, home: Home):
        self.workspace, self.home = workspace, home
        self._written: list[str] = []

    @property
    def ledger(self) -> Ledger:
        return reader.read(self.home)

    def edit(self, name: str, change: Callable[[str], str]) -> None:
        refresh.write(self.home, name, change)
        self._written.append(disk_path(self.home, name))

    def put(self, path: str, data: bytes) -> None:
        files.write_atomic(path, data)
        self._written.append(path)

    def include(self, *names: str) -> None:
        """Stage these too, though they are not written."""
        self._written += [disk_path(self.home, name) for name in names if self.home.files.is_file(self.home.path(name))]

    def check_readable(self) -> Ledger:
        """Before the first write, so that a command does all of its work or none. Damaged pins are simply made anew."""
        ledger = self.ledger
        for error in ledger.errors:
            if error.path == ledger.shown(layout.SESSION) or isinstance(error, pins.NewerFormat):
                raise error
        return ledger

    def put_pins(self, new: pins.Pins) -> None:
        data = pins.dump(new).encode()
        if len(data) > limits.PINS_BYTES:
            raise LedgergateError("too many files have changed to pin them", fix="ignore generated files in .gitignore")
        self.put(disk_path(self.home, pins.NAME), data)

    def stage(self) -> None:
        """What was written, and the rest of a ledger that is new: half a ledger in a commit would be a false one."""
        assert isinstance(self.home.files, Folder)
        places = (self.workspace, self.workspace.main)
        repo = next((place.repo for place in places if place and place.repo.root == self.home.files.root), None)
        if not repo or not self._written:
            return
        repo.forget_index()
        written = [path for path in map(repo.relative, self._written) if path and repo.working.mode(path)]
        folder = repo.working.resolve(self.home.prefix)
        new = set(content.untracked(repo, folder, *written))
        session = f"{folder}/{layout.SESSION}"
        is_tracked = session in new or repo.index.entry(session)
        if is_tracked:
            # An ignore rule for `*.json` must not part a verdict from its pins.
            known = [path for path in written if repo.index.entry(path) or path == f"{folder}/{pins.NAME}"]
            staging.add(repo, sorted({*known, *(new if session in new else new & {*written, *_own_files(folder)})}))
        self.home = self.home._replace(tracked=bool(is_tracked) and repo is self.workspace.repo)
        self._written = []

    def refresh_index(self) -> tuple[bool, list[Finding]]:
        """Whether the index changed, and any trouble with the plan."""
        self.stage()
        workspace, ledger = self.workspace, self.ledger
        if refresh.is_frozen(workspace, ledger):
            return False, []
        prepared = refresh.prepare(workspace, ledger)
        changed, obstacles = refresh.apply(workspace, self.home, prepared.edits, direct=True)
        if changed and not self.home.tracked:
            self.include(*prepared.edits)
        plan = prepared.plan
        findings = [*planning.trouble(ledger, plan), *obstacles, *planning.inconsistencies(ledger, plan)]
        return changed, refresh.settle(workspace, ledger, findings)


def _own_files(folder: str) -> list[str]:
    return [f"{folder}/{name}" for name in (layout.PLAN, layout.DECISIONS, layout.LESSONS, pins.NAME)]


def wait_for_index(workspace: Workspace) -> None:
    """Fail before writing, so that running the command again does not record it twice."""
    lock, deadline = os.path.join(workspace.repo.git_dir, "index.lock"), time.monotonic() + 2
    while os.path.exists(lock) and "GIT_INDEX_FILE" not in os.environ and not workspace.outside:
        if time.monotonic() > deadline:
            raise index_locked(lock)
        time.sleep(0.05)


def lock(workspace: Workspace) -> contextlib.AbstractContextManager[None]:
    return files.locked(os.path.join(workspace.repo.common_dir, "ledgergate", "lock"))


@contextlib.contextmanager
def editing(workspace: Workspace, home: Home, wait: bool = True) -> Iterator[Editor]:
    with lock(workspace):
        if wait:
            wait_for_index(workspace)
        workspace.repo.forget_index()
        files.sweep(disk_path(home))
        editor = Editor(workspace, home)
        yield editor
        editor.stage()
