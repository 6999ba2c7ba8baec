"""The table from a marker file to the usual test command of its kind of project."""

import re
import shlex
import shutil
from collections.abc import Callable
from typing import NamedTuple

from ...repo.errors import LedgergateError
from ...repo.snapshot import join
from .. import json_text
from .survey import Survey


class Suite(NamedTuple):
    command: str
    doubt: str = ""  # why the user must confirm it


class Kind(NamedTuple):
    name: str
    marker: str  # a pattern of files, from the project's folder
    tests: str  # a pattern that is found in the path of a test
    suite: Callable[[Survey, str], Suite | None]  # for the project in a folder. None where the marker is of no project.
    output: tuple[str, ...] = ()  # what it writes, as git ignores it


_NODE_LOCKS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}
_PYTHON_LOCKS = {"uv.lock": "uv", "poetry.lock": "poetry", "pdm.lock": "pdm", "Pipfile": "pipenv"}
_PYTHON_MARKER = r"pyproject\.toml|setup\.(?:py|cfg)|(?:tox|pytest)\.ini|manage\.py|requirements[^/]*\.txt|Pipfile"
_DOUBTFUL_SCRIPTS = {
    r"^\s*(?:echo [^&;|]*(?:&& exit \d)?|true|exit \d|:)?\s*$": "runs no test",
    r"(?:\|\||;)\s*(?:true|:|exit 0|echo\b[^;&|]*)\s*$": "hides a failure",
    r"--watch(?:All|-all)?(?![\w=-]| false)|\b(?:nodemon|vitest (?:watch|dev)|ng test$)": "may never end",
}


def _by_lock(survey: Survey, folder: str, locks: dict[str, str]) -> str:
    return next((tool for top in (folder, "") for name, tool in locks.items() if survey.has(join(top, name))), "")


def _node(survey: Survey, folder: str) -> Suite | None:
    text = survey.text(path := join(folder, "package.json"))
    named = re.search(r'"packageManager"\s*:\s*"(pnpm|yarn|bun)@', text + survey.text("package.json"))
    manager = named[1] if named else _by_lock(survey, folder, _NODE_LOCKS) or "npm"
    command = "bun run test" if manager == "bun" else f"{manager} test"  # `bun test` is not the script.
    try:
        script = str(json_text.load(text or "?", allows_comments=False)["scripts"]["test"])
    except LedgergateError as error:
        return Suite(command, str(error.at(path)))
    except (KeyError, TypeError):
        return None
    doubt = next((f"its `test` script {why}" for sign, why in _DOUBTFUL_SCRIPTS.items() if re.search(sign, script)), "")
    return Suite(f"CI=true {command}" if "react-scripts" in script else command, doubt)  # It watches otherwise.


def _python(survey: Survey, folder: str) -> Suite:
    """PYTHONPATH has the tests import the working copy. A `.venv` need not be activated, and a teammate needs none."""
    start = re.escape(f"{folder}/" if folder else "")
    settings = "".join(map(survey.text, survey.matching(rf"{start}(?:{_PYTHON_MARKER})")))
    venv = next((name for name in (".venv", "venv") if survey.is_on_disk(join(folder, name, "pyvenv.cfg"))), "")
    tool = _by_lock(survey, folder, _PYTHON_LOCKS) or ("poetry" if "[tool.poetry]" in settings else "")
    tool = tool if shutil.which(tool) else ""  # Whoever lacks it has made an environment another way.
    path = "PYTHONPATH=src" if survey.matching(rf"{start}src/.*\.py") else "PYTHONPATH=."
    run = f"{path} {tool} run" if tool else f'PATH="$PWD/{venv}/bin:$PATH" {path}' if venv else path
    if survey.has(join(folder, "manage.py")) and "pytest" not in settings:
        return Suite(f"{run} python3 manage.py test")
    if not survey.matching(rf"{start}(?:.*/test_[^/]*|test_[^/]*|.*_test)\.py"):
        named = (path.removeprefix(f"{folder}/") for path in survey.matching(rf"{start}(?:.*/)?tests?\.py"))
        return Suite(" ".join([f"{run} pytest -q", *map(shlex.quote, named)]), "no file is named as pytest expects")
    if "pytest" in settings or survey.has(join(folder, "pytest.ini")):
        is_extra = tool == "uv" and "pytest" not in re.sub(r"(?s)\[project\.optional-dep.*?(?=\n\[|$)", "", settings)
        return Suite(f"{run} {'--all-extras ' * is_extra}pytest -q")
    if not tool and (shutil.which("pytest") or (venv and survey.is_on_disk(join(folder, venv, "bin/pytest")))):
        return Suite(f"{run} pytest -q")
    return Suite(f"{run} python3 -m unittest discover -s tests", "no file names a test runner, and pytest is not here")


def _rust(survey: Survey, folder: str) -> Suite:
    code = (path for path in survey.paths if path.endswith(".rs") and path.startswith(folder))
    has_test = any(re.search(r"#\[[\w:]*test\b|//[/!] ```", survey.text(path)) for path in code)
    return Suite("cargo test --workspace", "" if has_test else "it has no test yet")


def _make(survey: Survey, folder: str) -> Suite | None:
    """Beside a folder `test`, make takes a target of that name for done, unless it is phony."""
    text = survey.text(join(folder, "Makefile")).replace("\\\n", " ") + "\n"
    command = "make test" if re.search(r"(?m)^\.PHONY *:.*\stest\s", text) else "make -B test"
    is_idle = re.search(r"(?m)^test *: *\n(?:\t@?(?:echo|true|-).*\n)*(?!\t)", text)
    return Suite(command, "its target can't fail" * bool(is_idle)) if re.search(r"(?m)^test *:(?!=)", text) else None


def _wrapped(wrapper: str, program: str, arguments: str) -> Callable[[Survey, str], Suite]:
    """A wrapper is a shell script, which often loses its executable bit."""
    return lambda survey, top: Suite(f"{f'bash {wrapper}' if survey.has(join(top, wrapper)) else program} {arguments}")


_JVM_TESTS = r"(?:^|/)src/\w*[tT]est/"
_NODE_TESTS = r"(?i)(?:^|[/._-])(?:tests?|specs?)(?:[/._-].*)?\.(?:[cm]?[jt]sx?|coffee)$"
_PYTHON_TESTS = r"(?:^|/)(?:test_[^/]*|[^/]*_test|tests?)\.py$"
_GRADLE_MARKER = r"(?:build|settings)\.gradle(?:\.kts)?"
PYTHON = Kind("python", rf"{_PYTHON_MARKER}|tests?/test_[^/]*\.py", _PYTHON_TESTS, _python, ("__pycache__/",))
KINDS = (
    PYTHON,
    Kind("node", r"package\.json", _NODE_TESTS, _node, ("node_modules/",)),
    Kind("rust", r"Cargo\.toml", r"\.rs$", _rust, ("/target/",)),
    Kind("go", r"go\.mod", r"_test\.go$", lambda survey, folder: Suite("go test ./...")),
    Kind("maven", r"pom\.xml", _JVM_TESTS, _wrapped("mvnw", "mvn", "-B test"), ("/target/",)),
    Kind("gradle", _GRADLE_MARKER, _JVM_TESTS, _wrapped("gradlew", "gradle", "test"), (".gradle/", "/build/")),
)
MAKE = Kind("make", "Makefile", "", _make)  # for a project of none of those kinds
