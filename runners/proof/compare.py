"""What the results of two runs say about the tests. Nothing here reads or runs anything."""

import posixpath
import re
from collections import Counter
from collections.abc import Collection, Iterable
from typing import NamedTuple

from .junit import FAILED, PASSED, SKIPPED, Case, Results


class Trial(NamedTuple):
    """One run on a scratch copy."""

    results: Results
    status: int = 0


def having(results: Results, *wanted: str) -> set[Case]:
    return {test for test, result in results.items() if result in wanted}


def unloaded(tests: Results, trial: Trial, edited: Collection[str]) -> set[Case]:
    """Return those of the tests that could not be loaded or compiled, in a trial of the same test files.

    A runner leaves them out of a run that fails, and may add an entry for their file. Of the absent tests, those of the
    files that it names and of the `edited` files count. If there are none such and a file was edited, all do.
    """
    failed = having(trial.results, FAILED)
    errors, reached = failed.difference(tests), list(tests) if trial.status else []
    if failed and not errors:
        # The failures may be all that is wrong, and the runner may have stopped at the last of them.
        last, groups = next(reversed(trial.results)), {test.group for test in trial.results}
        reached = reached[: reached.index(last)] if last in failed and reached else reached
        reached = [test for test in reached if test.group not in groups]
    present = set(map(_without_parameters, trial.results))
    absent = {test for test in reached if _without_parameters(test) not in present}
    return (of_files(absent, edited) | stood_for(absent, errors)) or (absent if edited or errors else set())


def of_files(tests: Iterable[Case], paths: Iterable[str]) -> set[Case]:
    """Return the tests whose group names one of the files, as `tests.test_price.TestTax` and `price.test.ts` do."""
    stems = set(map(_stem, paths))
    return {test for test in tests if not stems.isdisjoint(_words(test))}


def files_of(tests: Iterable[Case], paths: Iterable[str]) -> list[str]:
    words = {word for test in tests for word in _words(test)}
    return [path for path in paths if _stem(path) in words]


def stood_for(tests: Iterable[Case], errors: Iterable[Case]) -> set[Case]:
    """Return the tests of the files that these entries say could not be loaded. Such an entry is named as its file."""
    files = {error.name for error in errors if error.group in ("", error.name)}
    if not files:
        return set()
    prefixes = tuple(f"{name}." for name in files)
    return {test for test in tests if test.name not in files and f"{test.group}.".startswith(prefixes)}


def lost(base: Results, tip: Results) -> tuple[set[Case], set[Case]]:
    """Return the tests that ran at the base and are gone, and those that are skipped now.

    A test has only moved if a new one has its name.
    """
    arrived = Counter((_own_name(test), result == SKIPPED) for test, result in tip.items() if test not in base)
    arrived.subtract((_own_name(test), True) for test in having(base, SKIPPED) if test not in tip)
    gone, skipped = set(), having(base, PASSED, FAILED) & having(tip, SKIPPED)
    for test in sorted(having(base, PASSED, FAILED).difference(tip)):
        if arrived[_own_name(test), False] > 0:
            arrived[_own_name(test), False] -= 1
        elif arrived[_own_name(test), True] > 0:
            arrived[_own_name(test), True] -= 1
            skipped.add(test)
        elif base[test] == PASSED or not stood_for(tip, [test]):
            gone.add(test)
    return gone, skipped


def renumbered(base: Results, again: Results, tip: Results) -> set[Case]:
    """Return the cases whose id differs in two runs of the same test files, as a random one does, and none is lost."""
    ran = (having(results, PASSED, FAILED) for results in (base, again, tip))
    before, then, now = (Counter(map(_without_parameters, tests)) for tests in ran)
    steady = {name for name, number in before.items() if number <= min(then[name], now[name])}
    return {test for test in base if test not in again and _without_parameters(test) in steady}


def new_ones(tip: Results, base: Results) -> set[Case]:
    """Return the tests that the base has neither as they are, nor in another file."""
    departed = {_own_name(test) for test in base if test not in tip}
    return {test for test in tip if test not in base and _own_name(test) not in departed}


def outside_test_files(tip: Results, base: Results, trial: Trial) -> set[Case]:
    """Return the new or moved tests that did not come to a trial along with the test files."""
    known = {_without_parameters(test) for test in (*base, *trial.results)}
    return {test for test in having(tip, PASSED) if _without_parameters(test) not in known}


def _stem(path: str) -> str:
    return posixpath.basename(path).partition(".")[0]


def _words(test: Case) -> list[str]:
    return [word for word in re.split(r"[./\\:$]", test.group) if word]


def _without_parameters(test: Case) -> tuple[str, str]:
    return test.group, test.name.partition("[")[0]


def _own_name(test: Case) -> str:
    return test.name.rpartition(" > ")[2]  # Vitest puts the names of the enclosing blocks first.
