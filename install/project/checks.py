"""`checks`: the root project's tests, or if it has none, those of the projects in its subfolders."""

import posixpath
import re
import shlex
import shutil
from collections.abc import Iterator
from typing import NamedTuple

from ...ledger.layout import is_sample
from . import suites
from .suites import Kind
from .survey import Choice, Survey, listed

COMMENT = "Each must pass on the final content."
_NO_PROJECT = r"(?:^|/)(?:[._][^/]*|docs?|demos?|e2e|bench\w*|fuzz|third[-_]party|deps|build|dist|.*\{\{.*)/"
_NOT_OWN_TESTS = r"(?:^|/)(?:\.[^/]*|examples?|samples?|fixtures?|templates?|vendor|third[-_]party|venv)/"
_NO_TEST = "no test file was found"
_MOST_PROJECTS = 6
# What a test runner writes, if the project's marker file has these words.
_OUTPUT = {r"\b(?:nyc|c8|tap)\b|--coverage": ("/coverage/", ".nyc_output/", ".tap/"), r"--cov\b": (".coverage",)}


class _Found(NamedTuple):
    kind: Kind
    folder: str
    marker: str
    command: str
    doubt: str


def find(survey: Survey) -> Choice:
    every = list(_in_folder(survey, ""))
    if all(found.doubt == _NO_TEST for found in every):
        every = _in_subfolders(survey) or every
    sure = [found for found in every if not found.doubt] if len(every) <= _MOST_PROJECTS else []
    advice = [
        f"Unsure of {found.marker}: {found.doubt or 'it is one of many projects'}. With this command or a better one, "
        f"run: ledgergate init --check {shlex.quote(f'{_name(found, every)}={found.command}')}"
        for found in [found for found in every if found not in sure][:3]
    ]
    if not sure:
        advice = advice or ["To name the test command: ledgergate init --check tests=COMMAND"]
        return Choice(None, "none, so only the review holds the work", advice)
    value = {_name(found, sure): found.command for found in sure}
    lines = [f"{_name(found, sure)}: {found.command} (from {found.marker})" for found in sure]
    comment = f"{COMMENT} From {listed((found.marker for found in sure), 3)}."
    return Choice(value, "\n".join(lines), [*dict.fromkeys(_lacking(survey, sure)), *advice], comment)


def output(survey: Survey) -> Iterator[str]:
    """Patterns of what the project's tools write as they test. One that starts with a slash lies beside the marker."""
    for kind in suites.KINDS:
        for path in (
            path for path in survey.matching(rf"(?:.*/)?(?:{kind.marker})") if not re.search(_NOT_OWN_TESTS, path)
        ):
            more = (one for sign, patterns in _OUTPUT.items() if re.search(sign, survey.text(path)) for one in patterns)
            top = posixpath.dirname(f"/{path}").rstrip("/")
            yield from (top + one if one.startswith("/") else one for one in (*kind.output, *more))


def _in_folder(survey: Survey, folder: str) -> Iterator[_Found]:
    start = f"{folder}/" if folder else ""
    below = [path.removeprefix(start) for path in survey.paths if path.startswith(start)]
    has_other = False
    for kind in (*suites.KINDS, suites.MAKE):
        marker = min(filter(re.compile(kind.marker).fullmatch, below), key=lambda path: "/" in path, default=None)
        if not marker or (kind is suites.MAKE and has_other) or not (suite := kind.suite(survey, folder)):
            continue
        # Other runners find the members of a workspace. pytest would only stumble on the projects below.
        others = tuple(f"{top}/" for top in _marked(below, kind)) if kind is suites.PYTHON else ()
        tests = (path for path in below if re.search(kind.tests, path) and not path.startswith(others))
        doubt = suite.doubt if any(not re.search(_NOT_OWN_TESTS, path) for path in tests) else _NO_TEST
        has_other = True
        command = f"cd {shlex.quote(re.sub('^-', './-', folder))} && {suite.command}" if folder else suite.command
        yield _Found(kind, folder, start + marker, command, doubt)


def _marked(paths: list[str], kind: Kind) -> set[str]:
    """The subfolders with a marker that could be projects."""
    folders = {top for top, name in map(posixpath.split, paths) if top and re.fullmatch(kind.marker, name)}
    packages = {posixpath.dirname(path) for path in paths if path.endswith("/__init__.py")}
    return {top for top in folders - packages if not is_sample(top)}


def _in_subfolders(survey: Survey) -> list[_Found]:
    folders = {top for kind in suites.KINDS for top in _marked(survey.paths, kind) if top.count("/") < 2}
    found: list[_Found] = []
    for folder in sorted(folders):
        if not re.search(_NO_PROJECT, f"{folder}/") and not any(folder.startswith(f"{one.folder}/") for one in found):
            found += (one for one in _in_folder(survey, folder) if one.doubt != _NO_TEST)
    return found


def _name(found: _Found, among: list[_Found]) -> str:
    has_twin = sum(other.folder == found.folder for other in among) > 1
    words = re.findall(r"[a-z0-9]+", f"{found.folder} {found.kind.name * has_twin}".lower()) if len(among) > 1 else []
    name = "-".join(["tests", *words])
    return name if len(name) < 36 and (found.folder.isascii() or len(among) == 1) else f"tests-{among.index(found) + 1}"


def _lacking(survey: Survey, chosen: list[_Found]) -> Iterator[str]:
    for found in chosen:
        program = next(word for word in found.command.rpartition(" && ")[2].split() if "=" not in word)
        if "/bin:" not in found.command and not shutil.which(program):
            yield f"{program} is not on PATH. Install it before `finish`."
        is_installed = any(survey.is_on_disk(posixpath.join(top, "node_modules")) for top in (found.folder, ""))
        if found.kind.name == "node" and "ependencies" in survey.text(found.marker) and not is_installed:
            yield f"Run `{program} install` before `finish`."
