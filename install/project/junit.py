"""What makes a usual test command a suite: its option for JUnit XML, and the files that are its tests."""

import re
import shutil
from collections.abc import Callable
from typing import NamedTuple

from ...repo import globs
from .survey import Survey

_FILE = '"$LEDGERGATE_JUNIT"'
_FOLDERS = ("tests", "test", "testing", "__tests__", "spec", "specs")
# nextest takes the file's path only from a config.
_NEXTEST = (
    f"""printf '[profile.default.junit]\\npath = "%s"\\n' {_FILE} > "$LEDGERGATE_JUNIT.toml" && """
    'cargo nextest run --workspace --no-fail-fast --tool-config-file "junit:$LEDGERGATE_JUNIT.toml"'
)


class Measured(NamedTuple):
    command: str
    tests: list[str]  # from the project's folder, at any depth
    junit: str = ""

    def as_check(self, prefix: str, folder: str) -> dict[str, object]:
        """Return the check's keys. `prefix` goes before the command, and `folder` ends in a slash."""
        tests = [f"{folder}**/{pattern}" if folder or "/" in pattern.rstrip("/") else pattern for pattern in self.tests]
        return {"run": prefix + self.command, "tests": tests, **({"junit": folder + self.junit} if self.junit else {})}


def _test_files(survey: Survey, *names: str) -> list[str]:
    """Return the folders that hold files with these names, and the names of those that lie beside the code."""
    found = []
    for name in names:
        for path in (path for path in survey.paths if globs.matches(path.rpartition("/")[2], (name,))):
            found.append(next((f"{part}/" for part in path.split("/")[:-1] if part in _FOLDERS), name))
    return sorted(set(found), key=lambda pattern: (not pattern.endswith("/"), pattern))


def _pytest(survey: Survey, command: str) -> Measured | None:
    tests = [*_test_files(survey, "test_*.py", "*_test.py"), "conftest.py"]
    return Measured(f"{command} --junitxml={_FILE}", tests) if command.endswith("pytest -q") else None


def _vitest(survey: Survey, command: str) -> Measured | None:
    # The options go to the script's last command.
    if not re.search(r'"test"\s*:\s*"(?:[^"]*[ &;])?vitest(?: (?:[^"&|;\\]|\\.)*)?"', survey.text("package.json")):
        return None
    options = f"--reporter=default --reporter=junit --outputFile.junit={_FILE}"
    names = ("*.test.*", "*.spec.*")
    tests = list(dict.fromkeys([*_test_files(survey, *names), *names, "__snapshots__/", "__mocks__/"]))
    return Measured(f"{command}{' --' if command.startswith('npm ') else ''} {options}", tests)


def _go(survey: Survey, command: str) -> Measured | None:
    found = Measured(f"gotestsum --junitfile {_FILE} -- ./...", ["*_test.go", "testdata/"])
    return found if shutil.which("gotestsum") else None


def _rust(survey: Survey, command: str) -> Measured | None:
    docs = " && cargo test --workspace --doc" if survey.matching(r"(?:.*/)?src/lib\.rs") else ""  # It runs none.
    return Measured(_NEXTEST + docs, ["tests/"]) if shutil.which("cargo-nextest") else None


def _maven(survey: Survey, command: str) -> Measured:
    return Measured(command, ["src/test/"], "**/target/surefire-reports/TEST-*.xml")


def _gradle(survey: Survey, command: str) -> Measured:
    # A task that is up to date writes no results.
    run = command.removesuffix(" test") + " cleanTest test --continue"
    return Measured(run, ["src/test/", "src/testFixtures/"], "**/build/test-results/**/*.xml")


OF_KIND: dict[str, Callable[[Survey, str], Measured | None]] = {
    "python": _pytest,
    "node": _vitest,
    "go": _go,
    "rust": _rust,
    "maven": _maven,
    "gradle": _gradle,
}
