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

    changed_tests: list[str]  # the files
    edited_tests: list[str]  # those of them that the base has
    changes_code: bool

    def base(self) -> Trial:
        """Return the base's own run, which may be a kept one."""

    def keep(self, results: Results) -> None: ...

    def run(self, tests: str, code: str) -> Trial: ...

    def require_own_code(self, unspoiled: Trial) -> None:
        """Raise Unknown unless the probe shows that a run loads the copy's code."""


def proof(lab: Lab, tip: Results, of_fix: bool) -> Proof:
    """Return the proof of a change, whose suite passed in the working tree with the results `tip`."""
    found = Proof(uncompared=tuple(lab.edited_tests), of_fix=of_fix)
    try:
        base = lab.base()
        gone, skipped = compare.lost(base.results, tip)
        found = found._replace(gone=_ids(gone), skipped=_ids(skipped))
        if not having(base.results, FAILED):
            lab.keep(base.results)
        old_failing = _old_failing(lab, base)
        found = found._replace(broken=_ids(old_failing & having(base.results, PASSED)))
        runs = _Runs(lab, base, old_failing, tip)
        found = found._replace(broken=_ids(runs.broken), uncompared=runs.uncompared)
        return found._replace(fail_first=_ids(runs.shown_to_fail_first(of_fix)))
    except Unknown as why:
        return found._replace(reason=str(why))


def _old_failing(lab: Lab, base: Trial) -> set[Case]:
    """Return the old tests that fail on the new code."""
    old = {test: result for test, result in base.results.items() if result != SKIPPED}
    if not (old and lab.changed_tests):
        return set()
    return compare.failing(old, lab.run(OLD, NEW) if lab.changes_code else base, lab.edited_tests)


class _Runs:
    """The new tests on the old code, and where that leaves a doubt, on the new code as a control."""

    def __init__(self, lab: Lab, base: Trial, old_failing: set[Case], tip: Results):
        self._lab, self._base, self._tip = lab, base, tip
        passing, red = having(tip, PASSED), having(base.results, FAILED)
        if not lab.changed_tests:
            self._new_on_old = base
        else:
            self._new_on_old = lab.run(NEW, OLD) if lab.changes_code or red else Trial(tip)
        self._first = compare.failing(tip, self._new_on_old, lab.changed_tests) & passing
        unfit = having(base.results, UNFIT)
        self._first -= unfit
        # A test may fail on a copy for lack of something that the working tree has. Then it says nothing of the code.
        never_passed = self._first & red & old_failing if lab.changed_tests else self._first
        if self._first and (never_passed or unfit or not having(base.results, PASSED)):
            unfit |= self._first - having(lab.run(NEW, NEW).results, PASSED)
            self._first -= unfit
            if red and red <= unfit:
                lab.keep(base.results | dict.fromkeys(red, UNFIT))
        self._new_unfit = unfit.difference(base.results)
        self.broken = {test for test in old_failing - unfit if test not in red or test in passing}
        self._differs = bool(self._first or self.broken - red)
        self.uncompared = tuple(path for path in lab.edited_tests if compare.of_files(unfit, [path]))

    def shown_to_fail_first(self, of_fix: bool) -> set[Case]:
        """Return the tests that fail first. If there are none, that must not be the scratch copy's doing."""
        lab = self._lab
        if self._first or not lab.changes_code:
            return self._first
        if self._new_unfit:
            raise Unknown(f"on a scratch copy, {_some(self._new_unfit)} can't pass even with the change")
        if outside := compare.outside_test_files(self._tip, self._base.results, self._new_on_old):
            raise Unknown(f"`tests` lacks the file of {_some(outside)}, which can't be tried on the old code")
        # Two runs that differ only in their code, and in their results, have shown what the probe would.
        if not self._differs and (lab.changed_tests or of_fix):
            lab.require_own_code(self._new_on_old)
        return set()


def _some(tests: set[Case]) -> str:
    others = f" and {count(len(tests) - 1, 'other')}" if len(tests) > 1 else ""
    return f"the new test {_ids([min(tests)])[0]}{others}"


def _ids(tests: Iterable[Case]) -> tuple[str, ...]:
    masked = masking.mask("\n".join(map(str, sorted(tests)))).splitlines()
    return tuple(line if len(line) <= _ID_LENGTH else inline.shorten(line, _ID_LENGTH) for line in masked)
