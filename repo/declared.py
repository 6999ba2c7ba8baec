"""What the config declares to be run: checks, formatters and reviewers."""

import re
from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple

from . import cache, globs
from .errors import LedgergateError, nearest

PROGRAMS = ("claude", "codex", "gemini", "pi")
COMMAND, PERSON = "command", "person"
GATE_NAME = r"[A-Za-z][A-Za-z0-9_-]{0,39}"
NOTHING = ("", "~", "null")  # how YAML writes that a key has no value
SWITCHES = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_TIMEOUT, _CHECK_TIMEOUT = 900.0, 3600.0
_SECONDS = {"": 1, "s": 1, "m": 60, "h": 3600}

Lines = Mapping[str, int]  # as `yaml.load` gives them


class Suite(NamedTuple):
    """What makes a check a suite."""

    tests: tuple[str, ...]  # patterns of the files that are tests, and not code
    junit: str = ""  # a pattern of the files that it writes; empty for the one that its environment names


class Check(NamedTuple):
    run: str
    paths: tuple[str, ...] = ()  # none: every path
    timeout: float = _CHECK_TIMEOUT
    suite: Suite | None = None
    # The rest is not written in the config. It says how the branch differs from the base: see `policy.py`.
    proposed: str | None = None  # the branch's own command, where that is another; empty if it drops the check
    lacking: str = ""  # a file that `run` names, which the base has and the branch has not
    has_moved: bool = False  # `proposed` is `run`, with a file's new path in the place of each one that is lacking
    proposed_suite: Suite | None = None  # as the branch's own config has it

    def among(self, paths: Iterable[str]) -> tuple[str, ...]:
        """Return the paths that this check is for."""
        return tuple(path for path in paths if not self.paths or globs.matches(path, self.paths))


class Reviewer(NamedTuple):
    use: str  # one of PROGRAMS, COMMAND or PERSON
    command: str = ""
    model: str = ""
    timeout: float = _TIMEOUT
    is_proposed: bool = False  # only the branch lists it, and the base lists others

    @property
    def key(self) -> str:
        """The name that a ledger knows this reviewer by."""
        return f"{COMMAND}:{fingerprint(self.command)}" if self.command else self.use


def fingerprint(command: str) -> str:
    """Return what a ledger knows a command by, since its copy of the text may be masked."""
    return cache.fingerprint(command).hex()[:16]


def named_paths(command: str) -> list[str]:
    """Return the words of a command that could be paths in the repository."""
    words = (word.removeprefix("./").rstrip("/") for word in re.findall(r"[\w./@+-]+", command))
    return [word for word in words if word.strip(".") and not word.startswith(("/", "-", ".."))]


def formatters(value: Any, lines: Lines) -> tuple[str, ...]:
    return tuple(_command(item, "a formatter", lines[place]) for place, item in _items(value, "formatters"))


def checks(value: Any, lines: Lines) -> dict[str, Check]:
    if not isinstance(value, dict):
        message = "checks must be a mapping of names to commands, such as `tests: pytest -q`"
        raise LedgergateError(message, line=lines["checks"])
    found: dict[str, Check] = {}
    for name, declared in value.items():
        place = f"checks.{name}"
        if not re.fullmatch(GATE_NAME, name) or name.lower() in found:
            raise LedgergateError("each check needs a name of its own, in one word such as tests", line=lines[place])
        options = declared if isinstance(declared, dict) else {"run": declared}
        refuse_unknown(options, ("run", "paths", "timeout", "tests", "junit"), place, lines)
        paths = patterns(options["paths"], lines[f"{place}.paths"]) if "paths" in options else ()
        timeout = _timeout(options["timeout"], lines[f"{place}.timeout"]) if "timeout" in options else _CHECK_TIMEOUT
        run, suite = _command(options.get("run"), f"the check {name}", lines[place]), _suite(options, place, lines)
        found[name.lower()] = Check(run, paths, timeout, suite, proposed_suite=suite)
    return found


def _suite(options: Mapping[str, Any], place: str, lines: Lines) -> Suite | None:
    if "junit" in options and "tests" not in options:
        raise LedgergateError("`junit` needs `tests`, the files that are tests", line=lines[f"{place}.junit"])
    if "tests" not in options:
        return None
    tests = patterns(options["tests"], lines[f"{place}.tests"], "tests")
    if "junit" not in options:
        return Suite(tests)
    junit = options["junit"].strip().removeprefix("./") if isinstance(options["junit"], str) else ""
    if any(part in (*NOTHING, ".", "..") or re.search(r"[{\\:\0]|.\*\*|\*\*.", part) for part in junit.split("/")):
        message = 'junit must be one path or pattern in the repository, such as "build/test-results/**/*.xml"'
        raise LedgergateError(message, line=lines[f"{place}.junit"])
    refuse_curly_quotes([junit], lines[f"{place}.junit"])
    return Suite(tests, junit)


def reviewers(value: Any, lines: Lines) -> tuple[Reviewer, ...]:
    return tuple(_reviewer(item, place, lines) for place, item in _items(value, "reviewers"))


def _reviewer(declared: Any, place: str, lines: Lines) -> Reviewer:
    options, line = declared if isinstance(declared, dict) else {"use": declared}, lines[place]
    refuse_unknown(options, ("use", COMMAND, "model", "timeout"), place, lines)
    if ("use" in options) == (COMMAND in options):
        raise LedgergateError("a reviewer needs either `use` or `command`", line=line)
    model = options.get("model", "")
    if not isinstance(model, str) or model.startswith("-") or not model.isprintable():
        raise LedgergateError("a reviewer's model must be a name", line=lines[f"{place}.model"])
    timeout = _timeout(options["timeout"], lines[f"{place}.timeout"]) if "timeout" in options else _TIMEOUT
    if COMMAND in options:
        return Reviewer(COMMAND, _command(options[COMMAND], "a reviewer's `command`", line), model.strip(), timeout)
    use = str(options["use"]).strip().lower()
    if use not in (*PROGRAMS, PERSON):
        message = f"unknown reviewer {use!r}; it must be {', '.join(PROGRAMS)}, {PERSON}, or {{command: ...}}"
        raise LedgergateError(message, line=line)
    return Reviewer(use, "", model.strip(), timeout)


def _items(value: Any, key: str) -> list[tuple[str, Any]]:
    """Return each item with its place among the lines. A single value stands for a list of one."""
    return [(f"{key}.{at}", item) for at, item in enumerate(value)] if isinstance(value, list) else [(key, value)]


def refuse_unknown(keys: Iterable[str], known: Collection[str], place: str, lines: Lines) -> None:
    for key in keys:
        if key not in known:
            message = f"unknown key {key!r}; did you mean {nearest(key, known)!r}?"
            raise LedgergateError(message, line=lines[f"{place}.{key}" if place else key])


def _command(value: Any, what: str, line: int) -> str:
    if not isinstance(value, str) or value.strip() in NOTHING or "\0" in value:
        message = f"{what} must be a command; put it in quotes if it has a colon, a comma or a bracket"
        raise LedgergateError(message, line=line)
    unquoted = "" if value.isascii() else re.sub(r"'[^']*'|\"[^\"]*\"|\s#.*", "", value.strip())
    if not set(unquoted).isdisjoint("\xa0‘’“”"):
        raise LedgergateError(f"{what} has a no-break space or a curly quote, which a shell can't read", line=line)
    return value.strip()


def refuse_curly_quotes(items: Iterable[str], line: int) -> None:
    """Refuse a name in curly quotes. YAML takes them for part of it, and it then matches nothing."""
    if any(item.strip()[0] in "‘’“”" for item in items):
        raise LedgergateError("a name here is in curly quotes; type plain ones", line=line)


def patterns(value: Any, line: int, key: str = "paths") -> tuple[str, ...]:
    """Return patterns without their outer slashes. One that could never match would turn its check off unsaid."""
    items = value if isinstance(value, list) else [value]
    found = tuple(item.strip().removeprefix("./").strip("/") if isinstance(item, str) else "" for item in items)
    if not found or any(not pattern or pattern[0] == "!" or {"{", "\\"} & set(pattern) for pattern in found):
        raise LedgergateError(f'{key} must be a list such as ["*.py", src], with no `!`, `{{` or `\\`', line=line)
    refuse_curly_quotes(found, line)
    return tuple("*" if pattern == "." else pattern for pattern in found)


def _timeout(value: Any, line: int) -> float:
    found = re.fullmatch(r"([0-9]{1,6}(?:\.[0-9]+)?) ?([smh]?)", str(value).strip())
    if not found or not float(found[1]):
        raise LedgergateError("timeout must be a number of seconds, or a time such as 10m", line=line)
    return float(found[1]) * _SECONDS[found[2]]
