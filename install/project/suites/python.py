"""The test command of a Python project."""

import posixpath
import re
import shlex
import shutil
from typing import Any

from ledgergate.install.project.suites.suite import Place, Suite
from ledgergate.install.project.survey import table

MANIFEST = (
    r"pyproject\.toml|setup\.(?:py|cfg)|tox\.(?:ini|toml)|pytest\.(?:ini|toml)|requirements\.txt|Pipfile|manage\.py"
)
RUNNERS = r"pytest|py\.test|unittest|\btox\b|\bnox\b|\bhatch\b|manage\.py"
_SETTINGS = ("pytest.ini", ".pytest.ini", "pytest.toml", "pyproject.toml", "tox.ini", "setup.cfg")
_PYTEST_SECTION = r"(?m)^\[(?:tool[.:])?pytest[].]"
_COLLECTED = r"test_.*\.py|.*_test\.py"  # by pytest, unless it is told otherwise
_TEST_FILE = r"test.*\.py|.*_tests?\.py"
_NOT_OWN = r"(?:^|/)(?:\.[^/]*|examples?|samples?|vendor|third_party|node_modules|templates?|build|dist|venv)/"
_COMPILING = r"maturin|scikit_build|mesonpy"


def find(place: Place) -> Suite | None:
    project = place.survey.toml(place.path("pyproject.toml"))
    source = next(filter(place.has, ("pyproject.toml", "setup.py", "setup.cfg", "tox.ini", "manage.py")), None)
    settings = next((name for name in _SETTINGS if _configures_pytest(place, name)), None)
    tests = _test_files(place, place.text(settings) if settings else "")
    if not (source or settings or tests):
        return None
    shown = place.path(settings or source or tests[0])
    if not tests and "--doctest" not in (place.text(settings) if settings else ""):
        return Suite("pytest -q", shown, "there is no Python test yet")
    uses_pytest = bool(settings) or _uses_pytest(place, tests)
    runs = [_pytest(place, tests, settings)] if uses_pytest else _unittest(place, tests)
    manager, lock = _manager(place, project, uses_pytest)
    if not manager and (whole := _hatch(place, project) or _tox(place, uses_pytest)):
        suite = whole
    else:
        variables = _search_path(place, project, settings, bool(manager), uses_pytest)
        venv = "" if manager else venv_first(place)
        command = " && ".join(" ".join(filter(None, [venv, variables, manager, run])) for run in runs)
        suite = Suite(command, lock or shown, program="" if venv else (manager or runs[0]).split()[0])
    command = " && ".join(leaving_no_files(place, run) for run in suite.command.split(" && "))
    return suite._replace(command=command)


def leaving_no_files(place: Place, command: str) -> str:
    """Bytecode that git does not ignore would count as work."""
    return (
        command if place.survey.is_ignored(place.path("__pycache__/a.pyc")) else f"PYTHONDONTWRITEBYTECODE=1 {command}"
    )


def venv_first(place: Place) -> str:
    """Uses the project's environment, activated or not. Whoever has none there gets what is on their PATH."""
    venv = _venv(place)
    return f'PATH="$PWD/{venv}/bin:$PATH"' if venv else ""


def _venv(place: Place) -> str:
    """From the project's folder. A subproject may share the root's."""
    up = "../" * len(place.folder.split("/")) if place.folder else ""
    names = [f"{start}{name}" for start in dict.fromkeys(["", up]) for name in (".venv", "venv", "env")]
    signs = ("pyvenv.cfg", "bin/python", "bin/pytest")
    return next((name for name in names for sign in signs if place.survey.is_on_disk(place.path(f"{name}/{sign}"))), "")


def _configures_pytest(place: Place, name: str) -> bool:
    return place.has(name) and ("pytest" in name or bool(re.search(_PYTEST_SECTION, place.text(name))))


def _test_files(place: Place, settings: str) -> list[str]:
    names = r".*\.py" if "python_files" in settings else _TEST_FILE
    named = (path for path in place.paths if re.fullmatch(names, posixpath.basename(path)))
    own = (path for path in named if not re.search(_NOT_OWN, path))
    return [path for path in own if re.search(r"(?m)^\s*(?:(?:async )?def test|class .*TestCase)", place.text(path))]


def _uses_pytest(place: Place, tests: list[str]) -> bool:
    """Else they are all for unittest, which needs nothing installed."""
    sign = r"(?m)^(?:(?:async )?def test_|import pytest|from pytest|class Test\w*(?:\(\))?:)"
    if any(path.endswith("conftest.py") for path in place.paths) or any(re.search(sign, place.text(p)) for p in tests):
        return True
    lists = (path for path in place.paths if re.fullmatch(rf"{MANIFEST}|[^/]*requirements.*\.(?:txt|in)", path))
    is_at_hand = _is_in_venv(place, "pytest") or shutil.which("pytest")
    return bool(is_at_hand) and any("pytest" in place.text(path) for path in lists)


def _pytest(place: Place, tests: list[str], settings: str | None) -> str:
    """Left to itself it would also collect the tests of examples and of other projects, or miss `tests.py`."""
    told = place.text(settings) if settings else ""
    if not tests or "testpaths" in told:
        return "pytest -q"
    collected = [path for path in tests if "python_files" in told or re.fullmatch(_COLLECTED, posixpath.basename(path))]
    start = re.escape(f"{place.folder}/" if place.folder else "")
    below = place.survey.matching(rf"{start}(?:[^./][^/]*/)*(?:test_[^/]*|[^/]*_test)\.py")
    tops = sorted({path.split("/")[0] for path in collected})
    has_strangers = any(re.sub(start, "", path, count=1).split("/")[0] not in tops for path in below)
    return shlex.join(["pytest", "-q", *(tests if not collected else tops if has_strangers else [])])


def _unittest(place: Place, tests: list[str]) -> list[str]:
    """Its discovery enters only packages, so each other folder of tests takes a run of its own."""
    if place.has("manage.py"):
        return ["python3 manage.py test"]
    runs = []
    for folder, name in map(posixpath.split, tests):
        while folder and place.has(f"{folder}/__init__.py"):
            folder = posixpath.dirname(folder)
        pattern = [] if name.startswith("test") else ["-p", "*_test*.py"]
        options = [*(["-s", folder] if folder else []), *pattern]
        runs.append(shlex.join(["python3", "-m", "unittest", *(["discover", *options] if options else [])]))
    return list(dict.fromkeys(runs))


def _manager(place: Place, project: dict[str, Any], uses_pytest: bool) -> tuple[str, str]:
    """What runs a command in the project's environment, and the file that shows it."""
    tool, pyproject = table(project, "tool"), place.path("pyproject.toml")
    uv = f"uv run{_pytest_for_uv(place, project) if uses_pytest else ''}"
    if project and (locks := place.upwards("uv.lock")):
        return uv, locks[0]
    for lock, manager in (("poetry.lock", "poetry run"), ("pdm.lock", "pdm run"), ("Pipfile", "pipenv run")):
        if place.has(lock):
            return manager, place.path(lock)
    if "poetry" in tool:
        return "poetry run", pyproject
    if table(tool, "pdm").keys() - {"build", "version"}:  # Those two are of its build backend, which anyone may use.
        return "pdm run", pyproject
    return (uv, pyproject) if "uv" in tool else ("", "")


def _pytest_for_uv(place: Place, project: dict[str, Any]) -> str:
    """By itself uv installs only the dependencies and the default groups."""

    def has_pytest(requirements: Any) -> bool:
        return isinstance(requirements, list) and any(re.match(r"pytest\b", str(one)) for one in requirements)

    uv, groups = table(project, "tool", "uv"), table(project, "dependency-groups")
    defaults = uv.get("default-groups", ["dev"])
    usual = [groups[name] for name in groups if defaults == "all" or name in str(defaults).split("'")]
    if any(map(has_pytest, [table(project, "project").get("dependencies"), uv.get("dev-dependencies"), *usual])):
        return ""
    for option, sets in (("--group", groups), ("--extra", table(project, "project", "optional-dependencies"))):
        if names := [name for name in sets if has_pytest(sets[name])]:
            return f" {option} {shlex.quote(min(names, key=lambda name: not name.startswith('test')))}"
    return " --with pytest"


def _hatch(place: Place, project: dict[str, Any]) -> Suite | None:
    """Only its environments say that a project uses it. Many just build with hatchling."""
    source = place.path("hatch.toml" if place.has("hatch.toml") else "pyproject.toml")
    environments = table(place.survey.toml(source), "envs") or table(project, "tool", "hatch", "envs")
    if "hatch-test" in environments:
        return Suite("hatch test", source, program="hatch")
    for name, environment in environments.items():
        scripts = table(environment, "scripts")
        wanted = ("test", "tests", *(["run"] if name.startswith("test") else []))
        if script := next((script for script in wanted if script in scripts), None):
            target = script if name == "default" else f"{name}:{script}"
            return Suite(f"hatch run {shlex.quote(target)}", source, program="hatch")
    holding = (name for name, environment in environments.items() if "pytest" in str(environment))
    if holder := next(holding, None):
        target = "pytest" if holder == "default" else f"{holder}:pytest"
        return Suite(f"hatch run {shlex.quote(target)} -q", source, program="hatch")
    return None


def _tox(place: Place, uses_pytest: bool) -> Suite | None:
    """It installs what the tests need, but is slow. So an environment that has pytest comes first."""
    base = r"(?ms)^\[(?:testenv|env_run_base|tool\.tox\.env_run_base)\]\s*$(?:(?!^\[[a-z]).)*?^\s*commands\s*="
    names = ("tox.ini", "setup.cfg", "pyproject.toml", "tox.toml")
    if not (name := next((name for name in names if re.search(base, place.text(name))), None)):
        return None
    can_do_without = not uses_pytest or shutil.which("pytest")
    if _is_in_venv(place, "pytest") or (can_do_without and not (_is_in_venv(place, "tox") or shutil.which("tox"))):
        return None
    if any(".egg-info/" in path for path in place.paths):
        return None  # Its build would rewrite those files at every run, and so make the check due again.
    suite = Suite("tox -e py", place.path(name), program="tox", output=(".tox",))
    return suite._replace(command=f"{venv_first(place)} tox -e py", program="") if _is_in_venv(place, "tox") else suite


def _is_in_venv(place: Place, program: str) -> bool:
    return bool((venv := _venv(place)) and place.survey.is_on_disk(place.path(f"{venv}/bin/{program}")))


def _search_path(place: Place, project: dict[str, Any], settings: str | None, is_managed: bool, is_pytest: bool) -> str:
    """So that the tests import the working copy, installed or not. `python -m` has the folder itself already."""
    backend = str(table(project, "build-system").get("build-backend", ""))
    is_installed = is_managed and backend and table(project, "tool", "poetry").get("package-mode") is not False
    if is_installed or re.search(_COMPILING, backend) or (settings and "pythonpath" in place.text(settings)):
        return ""
    modules = place.survey.matching(re.escape(place.path("src")) + r"/.*\.py")
    if not modules:
        return "PYTHONPATH=." if is_pytest else ""
    imports_src = any(re.search(r"(?m)^(?:from|import) src\b", place.text(path)) for path in _test_files(place, ""))
    return "PYTHONPATH=.:src" if imports_src and is_pytest else "PYTHONPATH=src"
