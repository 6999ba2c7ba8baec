"""`checks`: the root project's tests, or if it has none, those of the projects in its subfolders."""

import re
import shlex
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from . import junit, suites
from .survey import Choice, Survey

COMMENT = "Each must pass on the final content."
_NOT_OWN = r"(?:^|/)(?:\.[^/]*|examples?|samples?|fixtures?|templates?|vendor|third[-_]party|venv)/"
_NO_PROJECT = r"(?:^|/)(?:docs?|demos?|e2e|bench\w*|tests?|testdata)/"
_NO_TEST = "no test file was found"
_MOST_PROJECTS = 6


class _Found(NamedTuple):
    kind: str
    folder: str  # with a last slash; empty for the root
    marker: str
    command: str
    doubt: str
    as_suite: dict[str, object] | None  # the check's keys, where its runner can write JUnit XML


def find(survey: Survey) -> Choice:
    found = _in_folder(survey)
    if all(one.doubt == _NO_TEST for one in found):
        found = _in_subfolders(survey) or found
    checks, reasons, advice = {}, [], []
    for name, one in zip(_names(found), found, strict=True):
        if one.doubt:
            step = f"ledgergate init --check {shlex.quote(f'{name}={one.command}')}"
            advice.append(f"Unsure of {one.marker}: {one.doubt}. With this command or a better one, run: {step}")
        else:
            checks[name] = one.as_suite or one.command
            reasons.append(f"{name}: {one.as_suite['run'] if one.as_suite else one.command} (from {one.marker})")
            if not one.as_suite:
                reasons.append("  its tests are not measured, since that takes JUnit XML and the key `tests`")
    if checks:
        return Choice(checks, "\n".join(reasons), advice, COMMENT)
    advice = advice[:_MOST_PROJECTS] or ["To name the test command: ledgergate init --check tests=COMMAND"]
    return Choice(None, "none, so only the review holds the work", advice)


def output(survey: Survey) -> Iterator[str]:
    """Yield the patterns for .gitignore of what the projects' tools write as they test."""
    for kind, folder in _projects(survey):
        yield from (f"/{folder}{one}" if folder and one.startswith("/") else one for one in kind.output)


def _projects(survey: Survey) -> Iterator[tuple[suites.Kind, str]]:
    """Yield the kind and the folder of each marker file, such as `go.mod`."""
    for kind in suites.KINDS:
        for path in survey.paths:
            if (found := re.fullmatch(rf"(?:(.*?)/)??(?:{kind.marker})", path)) and not re.search(_NOT_OWN, path):
                yield kind, found[1] or ""


def _in_subfolders(survey: Survey) -> list[_Found]:
    """Return the suites that have tests, one or two folders down. A project's suite stands for those below it."""
    found: list[_Found] = []
    for folder in sorted({folder for _, folder in _projects(survey) if folder and folder.count("/") < 2}):
        is_member = any(folder.startswith(one.folder) for one in found)
        if not (is_member or re.search(_NO_PROJECT, f"{folder}/")):
            found += [one for one in _in_folder(survey.below(folder)) if one.doubt != _NO_TEST]
    if len(found) > _MOST_PROJECTS:
        return [one._replace(doubt=f"it is one of {len(found)} projects") for one in found]
    return found


def _in_folder(survey: Survey) -> list[_Found]:
    return list(_suites(survey, suites.KINDS)) or list(_suites(survey, [suites.MAKE]))


def _suites(survey: Survey, kinds: list[suites.Kind]) -> Iterator[_Found]:
    folder = re.sub("^-", "./-", survey.folder.rstrip("/"))
    for kind in kinds:
        markers = sorted(survey.matching(kind.marker), key=lambda path: "/" in path)
        if markers and (suite := kind.suite(survey)):
            prefix = f"cd {shlex.quote(folder)} && " if folder else ""
            measured = junit.OF_KIND[kind.name](survey, suite.command) if kind.name in junit.OF_KIND else None
            as_suite = measured.as_check(prefix, survey.folder) if measured else None
            doubt = suite.doubt if _has_test(survey, kind) else _NO_TEST
            yield _Found(kind.name, survey.folder, survey.folder + markers[0], prefix + suite.command, doubt, as_suite)


def _names(found: list[_Found]) -> Iterator[str]:
    """Yield each suite's name: `tests` for the only sure one, and else one such as `tests-web` or `tests-go`."""
    sure, taken = [one for one in found if not one.doubt], Counter[str]()
    for one in found:
        words = re.findall(r"[a-z0-9]+", one.folder.lower()[:24]) or [one.kind]
        name = "tests" if len(found) == 1 or sure == [one] else "-".join(["tests", *words])
        taken[name] += 1
        yield name if taken[name] == 1 else f"{name}_{taken[name]}"


def _has_test(survey: Survey, kind: suites.Kind) -> bool:
    # Other runners find the members of a workspace. pytest would only stumble on the projects below.
    markers = survey.matching(r".*/(?:pyproject\.toml|setup\.py)") if kind.name == "python" else []
    below = tuple(f"{path.rpartition('/')[0]}/" for path in markers)
    own = (path for path in survey.paths if not (path.startswith(below) or re.search(_NOT_OWN, path)))
    return any(re.search(kind.tests, path) for path in own)
