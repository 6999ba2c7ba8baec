"""Our hooks in an agent harness's settings, beside those already there."""

import hashlib
import json
import os
import re
from collections.abc import Iterator
from importlib import resources
from typing import Any, NamedTuple

from ledgergate.install import calls
from ledgergate.install.journal import Journal
from ledgergate.repo import files, text
from ledgergate.repo.errors import LedgergateError

_MOMENTS = ("start", "guard", "stop")
# The `_wording` of each skill that a release has installed. A clone may have any of them.
_RELEASED_SKILLS = {
    "c0051183e3e4e45005302ea2264f8aded27a2555c961acad334fa6ab8598c85e",
    "8c4eb6927c69805e317b90b82fda24137f91bc3ce7a39402a4532a5df3b02470",
}


class Harness(NamedTuple):
    settings: str
    skills: str
    events: tuple[str, str, str]  # at the start, before a shell command, at the stop
    matcher: str | None  # None: its lists are flat
    timeout: int


HARNESSES = {
    "claude": Harness(
        ".claude/settings.json", ".claude/skills", ("SessionStart", "PreToolUse", "Stop"), "Bash|PowerShell", 30
    ),
    "codex": Harness(".codex/hooks.json", ".agents/skills", ("SessionStart", "PreToolUse", "Stop"), "Bash", 30),
    "gemini": Harness(
        ".gemini/settings.json",
        ".gemini/skills",
        ("SessionStart", "BeforeTool", "AfterAgent"),
        "run_shell_command",
        30_000,
    ),
    "cursor": Harness(
        ".cursor/hooks.json", ".cursor/skills", ("sessionStart", "beforeShellExecution", "stop"), None, 30
    ),
}


def _parse(old: str) -> dict[str, Any]:
    try:
        settings = json.loads(old) if old.strip() else {}
    except (ValueError, RecursionError) as error:
        message = f"not valid JSON: {getattr(error, 'msg', 'it is nested too deeply')}"
        raise LedgergateError(
            message, line=getattr(error, "lineno", 1), fix="correct it, and take out any comments"
        ) from None
    hooks = settings.get("hooks", {}) if isinstance(settings, dict) else None
    if not isinstance(hooks, dict):
        raise LedgergateError("expected an object whose `hooks` is an object", line=1)
    return dict(settings)


def _dump(settings: dict[str, Any], old: str) -> str:
    indent = re.search(r"(?m)^[ \t]+(?=\")", old)
    new = json.dumps(settings, indent=indent[0] if indent else 2, ensure_ascii=False) + "\n"

    def as_it_was(listed: re.Match[str]) -> str:
        """A formatter keeps a short list on one line."""
        one_line = re.sub(r"\n\s*", "", re.sub(r",\n\s*", ", ", listed[0]))
        return one_line if one_line in old else listed[0]

    return re.sub(r"\[\n(?:.*[^[{\n]\n)+?[ \t]*\]", as_it_was, new).replace("\n", text.line_ending(old))


def _call(moment: str, name: str) -> str:
    return f"git ledgergate hook agent {moment} {name}"


def _with_ours(old: str, name: str) -> str:
    harness, settings = HARNESSES[name], _parse(old)
    if not harness.matcher:
        settings.setdefault("version", 1)
    for moment, event in zip(_MOMENTS, harness.events, strict=True):
        entries = settings.setdefault("hooks", {}).setdefault(event, [])
        if not isinstance(entries, list):
            raise LedgergateError(f"`hooks.{event}` must be a list", line=1)
        if "ledgergate hook agent" not in json.dumps(entries):
            entry: dict[str, Any] = {"command": calls.in_any_shell(_call(moment, name)), "timeout": harness.timeout}
            if event == "stop":
                entry["loop_limit"] = 1  # Cursor's own bound on objections.
            matcher = {"matcher": harness.matcher} if moment == "guard" else {}
            entries.append({**matcher, "hooks": [{"type": "command", **entry}]} if harness.matcher else entry)
    return old if settings == _parse(old) else _dump(settings, old)


def _without_ours(old: str) -> str:
    def kept(entries: list[Any]) -> list[Any]:
        result = []
        for entry in entries:
            if "ledgergate hook agent" not in json.dumps(entry):
                result.append(entry)
            elif isinstance(entry, dict) and isinstance(entry.get("hooks"), list) and (inner := kept(entry["hooks"])):
                result.append({**entry, "hooks": inner})
        return result

    settings = _parse(old)
    hooks = {event: kept(value) if isinstance(value, list) else value for event, value in settings["hooks"].items()}
    settings["hooks"] = {event: value for event, value in hooks.items() if value != [] or not settings["hooks"][event]}
    return _dump(settings, old)


def _skill() -> bytes:
    return resources.files("ledgergate.install").joinpath("SKILL.md").read_bytes()


def _wording(skill: bytes) -> str:
    """A digest that leaves out what a Markdown formatter or a checkout changes."""
    return hashlib.sha256(re.sub(rb"[\s\\*_-]|\d+\.", b"", skill)).hexdigest()


def _is_our_skill(content: bytes) -> bool:
    return _wording(content) in {_wording(_skill()), *_RELEASED_SKILLS}


def _skill_path(journal: Journal, harness: Harness) -> str:
    return os.path.join(journal.repo.root, harness.skills, "ledgergate", "SKILL.md")


def install(journal: Journal, name: str) -> None:
    harness = HARNESSES[name]
    journal.edit(os.path.join(journal.repo.root, harness.settings), lambda old: _with_ours(old, name))
    # A skill that the team has reworded is theirs.
    if not os.path.exists(_skill_path(journal, harness)):
        journal.write(_skill_path(journal, harness), _skill())


def bring_up_to_date(journal: Journal) -> None:
    """Of every harness that was set up. A command or a skill that the team has reworded stays."""
    for name, harness in HARNESSES.items():
        path = os.path.join(journal.repo.root, harness.settings)
        new = old = files.read_bytes(path) or b""
        for call in (_call(moment, name) for moment in _MOMENTS):
            new = new.replace(json.dumps(call).encode(), json.dumps(calls.in_any_shell(call)).encode())
        if new != old:
            journal.write(path, new)
        skill = files.read_bytes(_skill_path(journal, harness)) or b""
        if _is_our_skill(skill) and _wording(skill) != _wording(_skill()):
            journal.write(_skill_path(journal, harness), _skill())


def outdated_skills(root: str) -> Iterator[str]:
    """A line on each skill that was reworded before there was `finish`, and so could not be renewed."""
    for name, harness in HARNESSES.items():
        path = f"{harness.skills}/ledgergate/SKILL.md"
        if (skill := files.read_bytes(os.path.join(root, path))) and b"finish --" not in skill:
            yield f"{path} has your edits, and was left as it is. It does not tell agents to run `ledgergate finish`."
            yield f"For today's text, move it away and run `ledgergate install --agent {name}`."


def remove_leftovers(journal: Journal) -> None:
    """From files that were edited since, or that came with a clone."""
    for harness in HARNESSES.values():
        path = os.path.join(journal.repo.root, harness.settings)
        if b"ledgergate hook agent" in (old := files.read_bytes(path) or b""):
            try:
                journal.replace(path, text.edit(old, _without_ours))
            except LedgergateError as error:
                raise error.at(harness.settings) from None
        if _is_our_skill(files.read_bytes(_skill_path(journal, harness)) or b""):
            journal.replace(_skill_path(journal, harness), None)
