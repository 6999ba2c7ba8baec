"""Running a suite on scratch copies of a change, each in a temporary folder that is then removed."""

import os
import tempfile
import time
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from pathlib import Path

from ...ledger import inline, rounds
from ...repo import cache, copies, declared, globs
from ...repo.declared import Suite
from ...repo.errors import LedgergateError
from ...repo.git import foreign_environment
from ...repo.repository import Repository
from ...repo.snapshot import FILE, Change, Entry
from ...sessions.paths import Paths
from .. import process
from ..execution import Command
from ..watcher import Watcher
from . import junit, probe
from .compare import Trial, having
from .junit import PASSED, Case, Results
from .measure import NEW, OLD, UNFIT, Unknown
from .surroundings import Surroundings

_NAMES = {
    (OLD, OLD): "the base's own run",
    (OLD, NEW): "the old tests on the new code",
    (NEW, OLD): "the new tests on the old code",
    (NEW, NEW): "the new tests on the new code",
}
_SHOWN_LINES = 20
_LEAST_WAIT, _TIMES_THE_BASE = 60, 10  # A test of an endless loop hangs on the old code.


class Copier:
    """Makes copies of a commit with some edits, without its ledgers. `changes` are the work, since the base."""

    def __init__(
        self,
        repo: Repository,
        paths: Paths,
        commit: str | None,
        changes: Sequence[Change],
        edits: Iterable[Change] = (),
    ):
        self.repo, self.paths, self.changes, self._commit = repo, paths, changes, commit
        committed = repo.diff(None, commit, f":(top,exclude,literal){paths.folder}")
        self.files = _with({}, ((path, new) for path, _, new in (*committed, *edits)))

    @cached_property
    def surroundings(self) -> Surroundings:
        changed = [change.path for change in self.changes if probe.is_code(change.path)]
        return Surroundings(self.repo.root, copies.ignored(self.repo, self.paths.folder), changed)

    def make(self, folder: str, files: dict[str, Entry]) -> tuple[str, dict[str, str]]:
        """Write a copy into an empty folder. Return its root, and the environment for a command there."""
        beside = Path(folder).resolve()
        root = beside / "copy" / os.path.basename(self.repo.root)
        root.parent.mkdir()
        copies.make(self.repo, str(root), self._commit, files)
        return str(root), self.surroundings.add_to(root, beside, foreign_environment())


def folder() -> "tempfile.TemporaryDirectory[str]":
    return tempfile.TemporaryDirectory(prefix="ledgergate-scratch-", ignore_cleanup_errors=True)


class ScratchLab:
    """The `Lab` of real runs. The base is the copier's content with its changes taken back."""

    def __init__(self, copier: Copier, name: str, command: Command, suite: Suite, watcher: Watcher):
        self._copier, self._name, self._command, self._suite, self._watcher = copier, name, command, suite, watcher
        self._named = declared.named_paths(command.script or "")
        tests = [one for one in copier.changes if globs.matches(one.path, suite.tests)]
        self.old_test_files = [one.path for one in tests if one.old]
        self.new_test_files = [one.path for one in tests if one.new]
        # A script that comes with the suite is needed to run it at all.
        code = (one for one in set(copier.changes).difference(tests) if one.old or one.path not in self._named)
        self._tests, self._code = tests, sorted(code)
        self.changes_code = bool(self._code)
        self._timeout, self._output, self._base_seconds = command.timeout, "", 0.0
        self._is_kept = False

    def _files(self, tests: str, code: str) -> dict[str, Entry]:
        taken_back = [*(self._tests if tests == OLD else ()), *(self._code if code == OLD else ())]
        return _with(self._copier.files, ((path, old) for path, old, _ in taken_back))

    @cached_property
    def _key(self) -> str:
        """What the base's run is kept by: the command, and the work that it saw."""
        work = {path: entry for path, entry in self._files(OLD, OLD).items() if self._copier.paths.is_work(path)}
        return f"{self._command.script}\0{self._suite}\0{rounds.content_of(dict(sorted(work.items())))}"

    def base(self) -> Trial:
        if kept := self._kept_base():
            self._is_kept, (trial, self._base_seconds) = True, kept
        else:
            started, trial = time.monotonic(), self.run(OLD, OLD)
            self._base_seconds = time.monotonic() - started
            has_tests = any(globs.matches(path, self._suite.tests) for path in self._files(OLD, OLD))
            if trial.status and has_tests and not trial.results:
                raise self.unknown("the base's own run failed on a scratch copy, before any test")
        self._timeout = min(self._timeout or 1e9, _LEAST_WAIT + _TIMES_THE_BASE * round(self._base_seconds))
        return trial

    def _kept_base(self) -> tuple[Trial, float] | None:
        """Return the base's run as `keep` left it, and the seconds that it took."""
        if not (found := cache.look_up(f"base run\0{self._key}")):
            return None
        seconds, rows, lacking = found[0]
        if lacking is not None and lacking != self._copier.surroundings.left_out:
            return None
        return Trial({Case(*test): result for test, result in rows}), seconds

    def keep(self, results: Results) -> None:
        if not self._is_kept:
            rows = [(tuple(test), result) for test, result in results.items()]
            # A test is unfit only for a copy that lacks the same.
            lacking = self._copier.surroundings.left_out if UNFIT in results.values() else None
            cache.put(f"base run\0{self._key}", (self._base_seconds, rows, lacking))

    def run(self, tests: str, code: str) -> Trial:
        return self._run(_NAMES[tests, code], self._files(tests, code))

    def require_own_code(self, unspoiled: Trial) -> None:
        files = self._files(NEW, OLD)
        code = (path for path in files if path not in self._named and not globs.matches(path, self._suite.tests))
        spoiled = probe.targets(code, [one.path for one in self._code] if self._tests else ())
        key = f"probe\0{self._key}\0{probe.places(spoiled)}"
        if cache.look_up(key):
            return
        if not spoiled:
            raise Unknown("the base has no source file with which to show that a scratch run loads its own code")
        if having(unspoiled.results, PASSED) <= having(self._run("the probe", files, spoiled).results, PASSED):
            places = inline.shorten(", ".join(probe.places(spoiled)), 120)
            raise Unknown(f"the tests pass on a scratch copy with {places} spoiled, so they don't load it from there")
        cache.put(key, True)

    def _run(self, what: str, files: dict[str, Entry], spoiled: Collection[str] = ()) -> Trial:
        self._watcher.begin(f"proof of {self._name}", what)
        try:
            with process.signals_as_exits(), folder() as scratch:
                root, variables = self._copier.make(scratch, files)
                for path in spoiled:
                    if files[path].mode.startswith(FILE[:3]):  # A link may lead out of the copy.
                        Path(root, path).write_bytes(probe.SPOILED)
                return self._run_in(root, variables, what)
        except (OSError, LedgergateError) as error:
            cause = error.strerror if isinstance(error, OSError) else "git failed"
            self._watcher.note(str(error))
            raise Unknown(f"no scratch copy could be made: {cause}") from None

    def _run_in(self, root: str, variables: dict[str, str], what: str) -> Trial:
        with junit.outlet(root, self._suite.junit) as outlet:
            # Otherwise one file that pytest can't import keeps all the others from running.
            options = f"{variables.get('PYTEST_ADDOPTS', '')} --continue-on-collection-errors"
            variables |= {"PYTEST_ADDOPTS": options, **outlet.variables}
            command, silent = self._command.arguments, _Silent(self._watcher)
            status, self._output = process.stream(command, root, silent, False, False, self._timeout, variables)
            if status == process.ENDED:
                raise self.unknown(f"the run of {what} did not end within {self._timeout:g} s")
            try:
                return Trial(outlet.read(), status)
            except junit.BadResults as error:
                if status and isinstance(error, junit.NoResults):
                    return Trial({}, status)
                raise self.unknown(f"in {what}, {error}") from None

    def unknown(self, why: str) -> Unknown:
        """Show the end of the last run's output, which the ledger does not get, and return the error."""
        if lines := self._output.splitlines()[-_SHOWN_LINES:]:
            self._watcher.output(2, "".join(f"{line}\n" for line in lines).encode(errors="replace"))
        lacking = inline.shorten(inline.one_line(", ".join(self._copier.surroundings.left_out)), 120)
        return Unknown(f"{why}; the copy lacks {lacking}" if lacking else why)


class _Silent(Watcher):
    """Passes on only the time. Tests are meant to fail here, and their output would read as a fault."""

    def __init__(self, watcher: Watcher):
        self._watcher = watcher

    def tick(self) -> None:
        self._watcher.tick()


def _with(files: dict[str, Entry], versions: Iterable[tuple[str, Entry | None]]) -> dict[str, Entry]:
    return {path: entry for path, entry in {**files, **dict(versions)}.items() if entry}
