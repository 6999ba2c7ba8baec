"""The table from a marker file to the usual test command of its kind of project."""

import re
import shutil
from collections.abc import Callable
from typing import NamedTuple

from ...repo.errors import LedgergateError
from .. import json_text
from .survey import Survey


class Usual(NamedTuple):
    """A project's usual test command."""

    command: str
    doubt: str = ""  # why the user must confirm it


class Kind(NamedTuple):
    name: str
    marker: str  # a pattern of files, from the project's folder
    tests: str  # a pattern that is found in the path of a test
    suite: Callable[[Survey], Usual | None]  # None where the marker is of no project.
    output: tuple[str, ...] = ()  # what it writes, as in .gitignore; a first slash stands for its own folder


_NODE_LOCKS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}
_PYTHON_LOCKS = {"uv.lock": "uv", "poetry.lock": "poetry", "pdm.lock": "pdm", "Pipfile": "pipenv"}
_PYTHON_MARKER = r"pyproject\.toml|setup\.(?:py|cfg)|(?:tox|pytest)\.ini|manage\.py|requirements[^/]*\.txt|Pipfile"
_DOUBTFUL_SCRIPTS = {
    r"^\s*(?:echo [^&;|]*(?:&& exit \d)?|true|exit \d|:)?\s*$": "runs no test",
    r"(?:\|\||;)\s*(?:true|:|exit 0|echo\b[^;&|]*)\s*$": "hides a failure",
    r"--watch(?:All|-all)?(?![\w=-]| false)|\b(?:nodemon|vitest (?:watch|dev)|ng test$)": "may never end",
}


def _by_lock(survey: Survey, locks: dict[str, str]) -> str:
    """Return the tool whose lock file is in the project's folder, or else at the root, as a workspace has it."""
    own = [tool for name, tool in locks.items() if survey.has(name)]
    at_root = [tool for name, tool in locks.items() if survey.root_has(name)]
    return next(iter(own + at_root), "")


def _node(survey: Survey) -> Usual | None:
    text = survey.text("package.json")
    named = re.search(r'"packageManager"\s*:\s*"(pnpm|yarn|bun)@', text)
    manager = named[1] if named else _by_lock(survey, _NODE_LOCKS) or "npm"
    command = "bun run test" if manager == "bun" else f"{manager} test"  # `bun test` is not the script.
    try:
        script = str(json_text.load(text or "?", allows_comments=False)["scripts"]["test"])
    except LedgergateError as error:
        return Usual(command, str(error.at(f"{survey.folder}package.json")))
    except (KeyError, TypeError):
        return None
    doubt = next((f"its `test` script {why}" for sign, why in _DOUBTFUL_SCRIPTS.items() if re.search(sign, script)), "")
    return Usual(f"CI=true {command}" if "react-scripts" in script else command, doubt)  # It watches otherwise.


def _python(survey: Survey) -> Usual:
    settings = "".join(map(survey.text, survey.matching(_PYTHON_MARKER)))
    venv = next((name for name in (".venv", "venv") if survey.is_on_disk(f"{name}/pyvenv.cfg")), "")
    tool = _by_lock(survey, _PYTHON_LOCKS) or ("poetry" if "[tool.poetry]" in settings else "")
    run = "PYTHONPATH=src" if survey.matching(r"src/.*\.py") else "PYTHONPATH=."  # The tests import the working copy.
    if shutil.which(tool):  # Whoever lacks it has made an environment another way.
        is_extra = tool == "uv" and "pytest" not in re.sub(r"(?s)\[project\.optional-dep.*?(?=\n\[|$)", "", settings)
        run += " uv run --all-extras" if is_extra else f" {tool} run"
    elif venv:
        run = f'PATH="$PWD/{venv}/bin:$PATH" {run}'  # It need not be activated, and a teammate needs none.
    if survey.has("manage.py") and "pytest" not in settings:
        return Usual(f"{run} python3 manage.py test")
    if not survey.matching(r"(?:.*/)?(?:test_[^/]*|[^/]*_test)\.py"):
        return Usual(f"{run} pytest -q", "no file is named as pytest expects")
    has_pytest = shutil.which("pytest") or survey.is_on_disk(f"{venv or '.'}/bin/pytest")
    is_sure = "pytest" in settings or survey.has("pytest.ini") or has_pytest
    return Usual(f"{run} pytest -q", "" if is_sure else "no file names a test runner, and pytest is not here")


def _rust(survey: Survey) -> Usual:
    has_test = any(re.search(r"#\[[\w:]*test\b|//[/!] ```", survey.text(path)) for path in survey.matching(r".*\.rs"))
    return Usual("cargo test --workspace", "" if has_test else "it has no test yet")


def _make(survey: Survey) -> Usual | None:
    text = survey.text("Makefile").replace("\\\n", " ") + "\n"
    if not re.search(r"(?m)^test *:(?!=)", text):
        return None
    # Beside a folder `test`, make takes a target of that name for done, unless it is phony.
    command = "make test" if re.search(r"(?m)^\.PHONY *:.*\stest\s", text) else "make -B test"
    is_idle = re.search(r"(?m)^test *: *\n(?:\t@?(?:echo|true|-).*\n)*(?!\t)", text)
    return Usual(command, "its target can't fail" if is_idle else "")


def _wrapped(wrapper: str, program: str, arguments: str) -> Callable[[Survey], Usual]:
    # A wrapper is a shell script, which often loses its executable bit.
    return lambda survey: Usual(f"{f'bash {wrapper}' if survey.has(wrapper) else program} {arguments}")


_JVM_TESTS = r"(?:^|/)src/\w*[tT]est/"
_NODE_TESTS = r"(?i)(?:^|[/._-])(?:tests?|specs?)(?:[/._-].*)?\.(?:[cm]?[jt]sx?|coffee)$"
_PYTHON_TESTS = r"(?:^|/)(?:test_[^/]*|[^/]*_test|tests?)\.py$"
_GRADLE_MARKER = r"(?:build|settings)\.gradle(?:\.kts)?"
KINDS = [
    Kind("python", rf"{_PYTHON_MARKER}|tests?/test_[^/]*\.py", _PYTHON_TESTS, _python, ("__pycache__/",)),
    Kind("node", r"package\.json", _NODE_TESTS, _node, ("node_modules/",)),
    Kind("rust", r"Cargo\.toml", r"\.rs$", _rust, ("/target/",)),
    Kind("go", r"go\.mod", r"_test\.go$", lambda survey: Usual("go test ./...")),
    Kind("maven", r"pom\.xml", _JVM_TESTS, _wrapped("mvnw", "mvn", "-B test"), ("/target/",)),
    Kind("gradle", _GRADLE_MARKER, _JVM_TESTS, _wrapped("gradlew", "gradle", "test"), (".gradle/", "/build/")),
]
MAKE = Kind("make", "Makefile", "", _make)  # for a project of none of those kinds
