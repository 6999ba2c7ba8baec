"""`.ledgergate.yaml`."""

import posixpath
import re
from collections.abc import Collection, Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from . import declared, exempt, yaml
from .declared import Check, Reviewer
from .errors import LedgergateError, nearest
from .exempt import Exempt
from .snapshot import Snapshot

NAME = ".ledgergate.yaml"
CHOICES = {"checkpoints": ("marked", "build", "never"), "lessons_gate": ("commit", "push")}
SEVERITIES = ("error", "warning", "off")
_DECLARED = {
    "formatters": declared.formatters,
    "checks": declared.checks,
    "reviewers": declared.reviewers,
    "exempt": exempt.parse,
}


class Config(NamedTuple):
    sessions_dir: str | None = None
    evidence_dir: str | None = None
    protected: tuple[str, ...] | None = None
    checkpoints: str = "marked"
    lessons_gate: str = "commit"
    waivers: bool = True
    require_session: bool = False
    require_pinned_review: bool = False
    trailer: bool = True
    plan_dirs: tuple[str, ...] = ()
    rules: Mapping[str, str] = MappingProxyType({})
    formatters: tuple[str, ...] = ()
    checks: Mapping[str, Check] = MappingProxyType({})
    reviewers: tuple[Reviewer, ...] = ()
    exempt: Exempt = Exempt()

    @property
    def has_gates(self) -> bool:
        """Whether it declares anything that work must pass."""
        return bool(self.checks or self.reviewers)

    @property
    def scripts(self) -> set[str]:
        """The words of its commands that could be files in the repository."""
        commands = (*self.formatters, *(c.run for c in self.checks.values()), *(one.command for one in self.reviewers))
        return {path for command in commands for path in declared.named_paths(command)}


def load(files: Snapshot, rule_names: Collection[str]) -> Config:
    text = None
    try:
        text = files.text(NAME)
        return Config() if text is None else _parse(text, rule_names)
    except LedgergateError as error:
        if unseen := _no_break_space(text or ""):
            error.fix = f"line {unseen} has a no-break space; type a plain one, then stage {NAME}"
        error.fix = error.fix or f"correct that line, then stage {NAME}"
        raise error.at(NAME) from None


def _no_break_space(text: str) -> int | None:
    """Return the line of the first no-break space before any quote or comment. Text copied from a page has them."""
    found = re.search("^[^#'\"\n]*\xa0", text, re.MULTILINE)
    return text.count("\n", 0, found.end()) + 1 if found else None


def _parse(text: str, rule_names: Collection[str]) -> Config:
    document, lines = yaml.load(text)
    if not isinstance(document or {}, dict):
        raise LedgergateError("expected `key: value` lines", line=1)
    values: dict[str, Any] = {}
    for key, value in (document or {}).items():
        declared.refuse_unknown([key], Config._fields, "", lines)
        if value in declared.NOTHING:
            continue
        if key in _DECLARED:
            values[key] = _DECLARED[key](value, lines)
            continue
        try:
            values[key] = _rules(value, rule_names, lines) if key == "rules" else _value(key, value)
        except ValueError as error:
            raise LedgergateError(f"{key} must be {error}", line=lines[key]) from None
    return Config(**values)


def _value(key: str, value: Any) -> object:
    if key in ("protected", "plan_dirs"):
        items = [value] if isinstance(value, str) else value
        if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
            raise ValueError("a list of names")
        return tuple(map(_folder, items) if key == "plan_dirs" else items)
    if key.endswith("_dir"):
        return _folder(value)
    word = str(value).strip().lower()
    if key in CHOICES:
        if word not in CHOICES[key]:
            raise ValueError(f"one of {', '.join(CHOICES[key])}")
        return word
    if word not in declared.SWITCHES:
        raise ValueError("true or false")
    return declared.SWITCHES[word]


def _folder(value: Any) -> str:
    path = posixpath.normpath(value.strip().replace("\\", "/")) if isinstance(value, str) else ""
    if path.split("/")[0] in ("", ".", "..", ".git") or path[1:2] == ":" or "\0" in path:
        raise ValueError("a folder inside the repository (for ledgers outside it, use LEDGERGATE_DIR or --dir)")
    return path


def _rules(value: Any, known: Collection[str], lines: dict[str, int]) -> dict[str, str]:
    if not isinstance(value, dict):
        raise ValueError("a mapping of rule names to error, warning or off")
    for name, severity in value.items():
        line = lines[f"rules.{name}"]
        if name not in known:
            raise LedgergateError(f"unknown rule {name!r}; did you mean {nearest(name, known)!r}?", line=line)
        if str(severity).lower() not in SEVERITIES:
            raise LedgergateError(f"{name} must be one of {', '.join(SEVERITIES)}", line=line)
    return {name: severity.lower() for name, severity in value.items()}
