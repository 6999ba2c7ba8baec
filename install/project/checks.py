"""`checks`: the tests of each project in the repository."""

import posixpath
import re
import shlex
import shutil
from collections.abc import Collection, Iterator
from types import ModuleType
from typing import NamedTuple

from ledgergate.adapters import places
from ledgergate.install.project.suites import go, make, node, python, rust
from ledgergate.install.project.suites.suite import Place, Suite
from ledgergate.install.project.survey import Choice, Survey, listed
from ledgergate.ledger.layout import is_sample

TESTS = "tests"
COMMENT = "Each must pass on the final content."
_KINDS = (make, python, node, rust, go)
_NO_PROJECT = r"(?:^|/)(?:[._][^/]*|docs?|demos?|benchmarks?|benches|fuzz|third[-_]party|deps|build|dist|.*\{\{.*)/"
_BY_HAND = f"`ledgergate init --check {TESTS}=COMMAND`"


class _Found(NamedTuple):
    kind: ModuleType
    place: Place
    suite: Suite


def find(survey: Survey) -> Choice:
    every = [found for kind in _KINDS for found in _of_kind(survey, kind)]
    chosen = _without_repeats([found for found in every if not found.suite.problem], every)
    # A package.json that only holds tools is no news beside real tests.
    faulty = [one.suite for one in every if one.suite.problem and not (chosen and "has no `" in one.suite.problem)]
    problems = [f"No check for {suite.source}: {suite.problem}." for suite in faulty[:5]]
    if not chosen:
        hint = f"Once `{faulty[0].command}` can pass and fail, run this again. Or" if faulty else "To"
        reason = "no test command was found, so only the review holds the work"
        return Choice(None, reason, [*problems, f"{hint} name one: {_BY_HAND}"])
    value: dict[str, str] = {}
    for found in chosen:
        value[_name(found, chosen, value)] = _command(found)
    lines = (f"{name}: {value[name]} (from {one.suite.source})" for name, one in zip(value, chosen, strict=True))
    advice = dict.fromkeys(line for found in chosen for line in _advice(found))
    comment = f"{COMMENT} From {listed((found.suite.source for found in chosen), 3)}."
    return Choice(value, "\n".join(lines), [*advice, *problems], comment)


def _of_kind(survey: Survey, kind: ModuleType) -> Iterator[_Found]:
    """The root is looked at even with no manifest: a folder of tests makes a Python project."""
    manifests = map(posixpath.split, survey.matching(rf"(?:.*/)?(?:{kind.MANIFEST})"))
    # Inside a package, `setup.py` is a module like any other.
    folders = {top for top, name in manifests if not (name == "setup.py" and survey.has(f"{top}/__init__.py"))}
    owned: dict[str, list[str]] = {"": []} | {
        folder: [] for folder in folders if not (is_sample(folder) or re.search(_NO_PROJECT, f"{folder}/"))
    }
    for path in survey.paths:
        folder = next(folder for folder in places.ancestors(path) if folder in owned)
        owned[folder].append(path[len(folder) :].lstrip("/"))
    covered: list[str] = []
    for folder in sorted(owned):
        if any(not above or places.is_part(folder, above) for above in covered):
            continue
        place = Place(survey, folder, owned[folder])
        if suite := kind.find(place):
            covered += [folder] if suite.covers_below and not suite.problem else []
            yield _Found(kind, place, suite)


def _without_repeats(usable: list[_Found], every: list[_Found]) -> list[_Found]:
    """A Makefile is the project's own word on how its tests are run, so it stands for those that it runs."""
    kept = list(usable)
    for target in (found for found in usable if found.kind is make):
        recipe = make.recipe(target.place)
        ran = [found for found in every if found is not target and _is_run_by(found, target.place.folder, recipe)]
        has_nothing_to_run = ran and all(found.suite.problem for found in ran)
        has_rival = any(found.place.folder == target.place.folder and found.kind is not make for found in usable)
        is_for_more = re.search(r"\bdocker\b", recipe) or (target.suite.command.endswith(" check") and not ran)
        lacks_a_program = ran and not shutil.which(target.suite.program)
        dropped = [target] if has_nothing_to_run or (has_rival and (is_for_more or lacks_a_program)) else ran
        kept = [found for found in kept if all(found is not other for other in dropped)]
    return sorted(kept, key=lambda found: found.place.folder)


def _is_run_by(found: _Found, folder: str, recipe: str) -> bool:
    if found.place.folder == folder:
        return found.kind is not make and bool(re.search(found.kind.RUNNERS, recipe))
    below = posixpath.relpath(found.place.folder or ".", folder or ".")
    return not below.startswith("..") and bool(re.search(rf"(?<![\w-]){re.escape(below)}(?![\w-])", recipe))


def _name(found: _Found, chosen: list[_Found], taken: Collection[str]) -> str:
    folder = found.place.folder
    is_alone = sum(other.place.folder == folder for other in chosen) == 1
    kind = "" if is_alone else found.kind.__name__.rpartition(".")[2]
    words = re.findall(r"[a-z0-9]+", f"{posixpath.basename(folder)} {kind}".lower()) if len(chosen) > 1 else []
    name = "-".join([TESTS, *words])[:36]
    return next(one for one in (name, *(f"{name}-{n}" for n in range(2, len(taken) + 3))) if one not in taken)


def _command(found: _Found) -> str:
    folder = re.sub(r"^-", "./-", found.place.folder)
    return f"cd {shlex.quote(folder)} && {found.suite.command}" if folder else found.suite.command


def _advice(found: _Found) -> Iterator[str]:
    suite, place = found.suite, found.place
    if suite.program and not shutil.which(suite.program):
        yield f"{suite.program} is not on PATH. Install it before `finish`, or name another command: {_BY_HAND}"
    if suite.remark:
        yield suite.remark
    for folder in suite.output:
        if not place.survey.is_ignored(place.path(f"{folder}/file")):
            yield f"Add {folder}/ to .gitignore, or what is written there counts as work."
