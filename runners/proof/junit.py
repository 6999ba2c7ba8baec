"""A suite's results, read from the JUnit XML that one run wrote."""

import contextlib
import os
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, ParseError

from ...ledger import inline
from ...repo import limits

VARIABLE = "LEDGERGATE_JUNIT"
PASSED, FAILED, SKIPPED = "passed", "failed", "skipped"
_NOT_RUN = ("notrun", "disabled", "skipped")  # as googletest and CTest say it
_CHUNK = 1 << 16


class Case(NamedTuple):
    """One test."""

    group: str  # its class or its file, as the runner has it
    name: str
    repeat: int = 1  # counts the tests that have the same group and name

    def __str__(self) -> str:
        return (f"{self.group}::" if self.group else "") + self.name + (f" #{self.repeat}" if self.repeat > 1 else "")


Results = dict[Case, str]


class BadResults(Exception):
    """Its text says what is wrong, in words that follow "is no pass:"."""


class NoResults(BadResults):
    pass


class Outlet:
    """Where a run that is about to begin in `root` will write. A file that it leaves as it is does not count."""

    def __init__(self, root: str, pattern: str, folder: str):
        self._root, self._pattern, self._own = root, pattern, Path(folder, "junit.xml")
        self.variables = {VARIABLE: str(self._own)}
        self._before = self._stamps()

    def _stamps(self) -> dict[Path, tuple[int, int]]:
        paths = Path(self._root).glob(self._pattern) if self._pattern else [self._own]
        return {path: (path.stat().st_ctime_ns, path.stat().st_mtime_ns) for path in paths if path.is_file()}

    def read(self) -> Results:
        place = self._pattern or f"${VARIABLE}"
        written = sorted(path for path, stamp in self._stamps().items() if self._before.get(path) != stamp)
        if not written:
            raise NoResults(f"it wrote no JUnit XML to {place}")
        if sum(path.stat().st_size for path in written) > limits.JUNIT_BYTES:
            limit = limits.JUNIT_BYTES >> 20
            raise BadResults(f"its JUnit XML is over the limit of {limit} MiB; keep the tests' output out of it")
        reader = _Reader(self._root)
        for path in written:
            reader.read(path, path.relative_to(self._root).as_posix() if self._pattern else place)
        return reader.results


@contextlib.contextmanager
def outlet(root: str, pattern: str) -> Iterator[Outlet]:
    with tempfile.TemporaryDirectory(prefix="ledgergate-junit-") as folder:
        yield Outlet(root, pattern, folder)


def counts(results: Results) -> str:
    numbers = Counter(results.values())
    return ", ".join(f"{numbers[result]} {result}" for result in (PASSED, FAILED, SKIPPED) if numbers[result])


class _Reader:
    """The parser's target. It holds one test at a time, and none of the output that a file has."""

    def __init__(self, root: str):
        from junitparser import TestCase

        self._as_test: Callable[[Element], TestCase] = TestCase.fromelem
        self.results: Results = {}
        self._root, self._repeats = root + os.sep, Counter[tuple[str, str]]()
        self._open: list[Element] = []

    def read(self, path: Path, shown: str) -> None:
        from defusedxml.ElementTree import DefusedXMLParser

        target: Any = self
        parser = DefusedXMLParser(target=target)
        try:
            with path.open("rb") as file:
                while chunk := file.read(_CHUNK):
                    parser.feed(chunk)
            parser.close()
        except ParseError as error:
            raise BadResults(f"its JUnit XML is cut short or damaged, at {shown}:{error.position[0]}") from None
        except (ValueError, LookupError):
            raise BadResults(f"{shown} declares an entity or an encoding, which is not read") from None
        except OSError as error:
            raise BadResults(f"{shown} can't be read: {error.strerror}") from None

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        element = Element(tag, attributes if tag == "testcase" else {})
        if self._open and self._open[-1].tag == "testcase" and self._open[-1].find(tag) is None:
            self._open[-1].append(element)
        self._open.append(element)
        if len(self._open) > limits.JUNIT_NESTING:
            raise BadResults(f"its JUnit XML is nested over the limit of {limits.JUNIT_NESTING} levels")

    def end(self, tag: str) -> None:
        element = self._open.pop()
        if tag in ("error", "failure") and self._open and self._open[-1].tag == "testsuite":
            self.results[Case("", "the suite itself")] = FAILED
        elif tag == "testcase":
            test = self._as_test(element)
            names = (self._plain(test.classname), self._plain(test.name))
            self._repeats[names] += 1
            result = PASSED if test.is_passed else FAILED if test.is_failure or test.is_error else SKIPPED
            result = SKIPPED if result == PASSED and element.get("status") in _NOT_RUN else result
            self.results[Case(*names, self._repeats[names])] = result

    def _plain(self, name: str | None) -> str:
        """Return a name as it is in any copy of the project."""
        return inline.one_line((name or "").replace(self._root, ""))
