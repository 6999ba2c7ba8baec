"""The test target of a Makefile."""

import re
import shutil

from ledgergate.install.project.suites import python
from ledgergate.install.project.suites.suite import Place, Suite, why_it_proves_nothing

_NAMES = ("GNUmakefile", "makefile", "Makefile")  # in the order in which make looks
MANIFEST = "|".join(_NAMES)
_TOOLS = r"python3?|pytest|tox|nox|coverage|uv|poetry|npm|pnpm|yarn|cargo|go|gotestsum"
_TARGETS = ("test", "tests", "check")


def find(place: Place) -> Suite | None:
    name, rules = _read(place)
    if not (target := next((target for target in _TARGETS if target in rules), None)):
        return None
    # Make takes a folder of the target's name for the finished target, and would run nothing.
    is_shadowed = place.survey.is_on_disk(place.path(target)) and target not in rules.get(".PHONY", ([], []))[0]
    command, steps = f"make -B {target}" if is_shadowed else f"make {target}", _steps(rules, target, set())
    venv = ""
    if re.search(rf"(?i)python|{python.RUNNERS}", "\n".join(steps)):
        venv = python.venv_first(place)
        command = python.leaving_no_files(place, f"{venv} {command}".strip())
    problems = [why_it_proves_nothing(_as_shell(step)) for step in steps]
    problem = "" if "" in problems else max(problems, default="runs no test", key=lambda one: "hides" in one)
    if re.search(r"--watch\b(?!=false)|\b(?:ptw|watchexec|entr|cargo watch)\b", "\n".join(steps)):
        problem = "watches, and never ends"
    called = (found[1] for step in steps if (found := re.match(rf"[@+-]*({_TOOLS})(?: |$)", step)) and not venv)
    program = next((one for one in called if not shutil.which(one)), "make")
    return Suite(command, place.path(name), problem and f"its `{target}` target {problem}", program=program)


def recipe(place: Place) -> str:
    """All that the test target runs."""
    rules = _read(place)[1]
    return next(("\n".join(_steps(rules, target, set())) for target in _TARGETS if target in rules), "")


def _read(place: Place) -> tuple[str, dict[str, tuple[list[str], list[str]]]]:
    """The file's name, and each target's prerequisites and lines."""
    name = next(filter(place.has, _NAMES), _NAMES[-1])
    rules: dict[str, tuple[list[str], list[str]]] = {}
    targets: list[str] = []
    included = " ".join(re.findall(r"(?m)^-?include +([^#\n]*)", place.text(name))).split()
    text = "\n".join(map(place.text, [name, *filter(place.has, included)])).replace("\\\n", " ")
    variables = dict(re.findall(r"(?m)^(\w+) *[:?]*= *(.*)", text))
    for line in re.sub(r"\$[({](\w+)[)}]", lambda used: variables.get(used[1], used[0]), text).split("\n"):
        if line.startswith("\t"):
            for target in targets if not line.lstrip("\t @").startswith("#") else ():
                rules[target][1].append(line.strip())
        elif rule := re.match(r"([^:=#]+)::?(?![:=])([^;#=]*)(?:;(.*)|#.*)?$", line):
            targets = rule[1].split()
            for target in targets:
                needs, lines = rules.setdefault(target, ([], []))
                needs += rule[2].replace("|", " ").split()
                lines += filter(None, [(rule[3] or "").strip()])
    return name, rules


def _steps(rules: dict[str, tuple[list[str], list[str]]], target: str, seen: set[str]) -> list[str]:
    """A prerequisite whose rule is in another file stands for itself."""
    if target in seen or target not in rules:
        return [] if target in seen else [f"make {target}"]
    seen.add(target)
    needs, lines = rules[target]
    return [*(step for need in needs for step in _steps(rules, need, seen)), *filter(None, lines)]


def _as_shell(line: str) -> str:
    """Make ignores the failure of a line that starts with a hyphen."""
    command = line.lstrip("@+- ")
    return f"{command} || true" if "-" in line.removesuffix(command) else command
