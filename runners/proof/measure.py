"""Which runs a proof needs, and what follows from them."""

from collections.abc import Iterable
from typing import Protocol

from ...ledger import inline
from ...ledger.proof import Proof
from ...rules.rule import count
from .. import masking
from . import compare
from .compare import Trial, having
from .junit import FAILED, PASSED, SKIPPED, Case, Results

OLD, NEW = "old", "new"
UNFIT = "unfit"  # in a kept run, a test that fails on a scratch copy whatever the code
_ID_LENGTH = 300


class Unknown(Exception):
    """Its text says why nothing can be proved."""


class Lab(Protocol):
    """Runs a suite on scratch copies of one change."""

    old_test_files: list[str]  # those that changed, as far as the base has them
    new_test_files: list[str]  # those that changed, as far as the tip has them
    changes_code: bool

    def base(self) -> Trial:
        """Return the base's own run, which may be a kept one."""

    def keep(self, results: Results) -> None: ...

    def run(self, tests: str, code: str) -> Trial: ...

    def require_own_code(self, unspoiled: Trial) -> None:
        """Raise Unknown unless the probe shows that a run loads the copy's code."""

    def unknown(self, why: str) -> Unknown:
        """Return the error for a run that went wrong, with what the copy lacked."""


def proof(lab: Lab, tip: Results, of_fix: bool) -> Proof:
    """Return the proof of a change, whose suite passed in the working tree with the results `tip`."""
    steps = _Steps(lab, tip, of_fix)
    try:
        steps.run_the_base()
        steps.run_the_old_tests()
        steps.run_the_new_tests()
        steps.doubt_an_empty_result()
    except Unknown as why:
        return steps.so_far()._replace(reason=str(why), fail_first=())
    return steps.so_far()


class _Steps:
    """Each step adds to the lists, so that one which ends in Unknown loses nothing that was found before."""

    def __init__(self, lab: Lab, tip: Results, of_fix: bool):
        self._lab, self._tip, self._of_fix = lab, tip, of_fix
        self._changes_tests = bool(lab.old_test_files or lab.new_test_files)
        self._first, self._broken, self._gone, self._skipped = (set[Case]() for _ in range(4))
        self._uncompared = set(lab.old_test_files)

    def so_far(self) -> Proof:
        first, broken, gone, skipped = map(_ids, (self._first, self._broken, self._gone, self._skipped))
        return Proof("", first, broken, gone, skipped, tuple(sorted(self._uncompared)), self._of_fix)

    def run_the_base(self) -> None:
        self._base = self._lab.base()
        self._gone, self._skipped = compare.lost(self._base.results, self._tip)
        if not having(self._base.results, FAILED):
            self._lab.keep(self._base.results)

    def run_the_old_tests(self) -> None:
        lab, base, tip = self._lab, self._base.results, self._tip
        if not (self._changes_tests and base):
            trial = Trial(tip)
        else:
            trial = lab.run(OLD, NEW) if lab.changes_code else self._base
        # A file that the base could not load tells only here which tests it has.
        late = compare.stood_for(having(trial.results, PASSED, FAILED), having(base, FAILED))
        old = {test: result for test, result in base.items() if result != SKIPPED} | dict.fromkeys(late, FAILED)
        self._red = having(old, FAILED)
        failed = having(trial.results, FAILED).intersection(old)
        self._old_failing = failed | compare.unloaded(old, trial, lab.old_test_files)
        self._broken = self._old_failing & having(old, PASSED)
        renumbered = compare.renumbered(base, trial.results, tip)
        gone, self._skipped = compare.lost(base | old, tip)
        # A test that seems to have moved, and that the new code's settings don't run as it was, was not tried.
        untried = having(old, PASSED).difference(tip, trial.results, gone, self._skipped, self._broken, renumbered)
        self._gone = (gone - renumbered) | (untried - compare.of_files(untried, lab.old_test_files))
        never_loaded = compare.stood_for(tip, failed)
        self._uncompared = set(compare.files_of(untried | never_loaded, lab.old_test_files))

    def run_the_new_tests(self) -> None:
        lab, base, passing = self._lab, self._base.results, having(self._tip, PASSED)
        if not self._changes_tests:
            self._trial = self._base
        else:
            self._trial = lab.run(NEW, OLD) if lab.changes_code or self._red else Trial(self._tip)
        self._unloaded = compare.unloaded(self._tip, self._trial, lab.new_test_files) & passing
        # An old test says nothing of the change by sharing a file with a new import.
        failing = having(self._trial.results, FAILED) | (self._unloaded & compare.new_ones(self._tip, base))
        unfit = having(base, UNFIT)
        first = (failing & passing) - unfit
        # A test may fail on a copy for lack of something that the working tree has. Then it says nothing of the code.
        is_in_doubt = self._red & self._old_failing or unfit or not having(base, PASSED) or not self._changes_tests
        if first and is_in_doubt:
            unfit |= first - having(lab.run(NEW, NEW).results, PASSED)
            if self._red and self._red <= unfit:
                lab.keep(base | dict.fromkeys(self._red, UNFIT))
        self._first, self._unfit = first - unfit, unfit
        self._broken |= (self._old_failing & passing) - unfit
        self._uncompared.update(compare.files_of(unfit, lab.old_test_files))

    def doubt_an_empty_result(self) -> None:
        """If no test fails first, that must not be the scratch copy's doing."""
        lab, base = self._lab, self._base.results
        if self._first or not lab.changes_code:
            return
        if unfit := self._unfit.difference(base):
            raise lab.unknown(f"on a scratch copy, {_some(unfit)} can't pass even with the change")
        if self._unloaded - self._unfit:
            raise Unknown(f"{_some(self._unloaded)} can't be loaded on the old code, and no new test fails there")
        if outside := compare.outside_test_files(self._tip, base, self._trial):
            raise Unknown(f"`tests` lacks the file of {_some(outside)}, which can't be tried on the old code")
        # Two runs that differ only in their code, and in their results, have shown what the probe would.
        if not self._broken - self._red and (self._changes_tests or self._of_fix):
            lab.require_own_code(self._trial)


def _some(tests: set[Case]) -> str:
    return _ids([min(tests)])[0] + (f" and {count(len(tests) - 1, 'other test')}" if len(tests) > 1 else "")


def _ids(tests: Iterable[Case]) -> tuple[str, ...]:
    masked = masking.mask("\n".join(map(str, sorted(tests)))).splitlines()
    return tuple(inline.shorten(line, _ID_LENGTH) for line in masked)
