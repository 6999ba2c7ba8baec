"""Our hooks in the JSON settings of a harness that runs commands, beside those already there."""

import json
import re
from typing import Any

from ..repo.errors import LedgergateError
from . import calls, json_text
from .harnesses import HARNESSES, Hook

MARK = "ledgergate hook agent"


def parse(source: str, name: str) -> dict[str, Any]:
    settings = json_text.load(source, HARNESSES[name].allows_comments)
    hooks = settings.get("hooks", {}) if isinstance(settings, dict) else None
    if not isinstance(hooks, dict):
        raise LedgergateError("expected an object whose `hooks` is an object", line=1)
    for event in HARNESSES[name].hooks:
        if not isinstance(hooks.get(event, []), list):
            raise LedgergateError(f"`hooks.{event}` must be a list", line=1)
    return dict(settings)


def _is_ours(entry: Any) -> bool:
    return MARK in json.dumps(entry)


def runs_ours(settings: dict[str, Any], event: str, hook: Hook) -> bool:
    """Whether an event has our command, not commented out, and for the harness's shell if it is about tools."""
    shell = hook.tools.lstrip("^(").partition("|")[0]  # The first tool of our pattern.
    for group in filter(_is_ours, settings.get("hooks", {}).get(event, [])):
        matcher = str(group.get("matcher") or "*") if isinstance(group, dict) else ""
        is_for_shell = "*" in matcher or shell in matcher
        if is_for_shell and re.search(rf'"command": "(?:[^#"\\]|\\.)*{MARK} {hook.moment}\b', json.dumps(group)):
            return True
    return False


def _command(hook: Hook, name: str) -> str:
    if name == "cursor":  # It takes only JSON for an answer, also from a clone without ledgergate.
        otherwise = json.dumps({"additional_context": calls.NOT_HERE} if hook.moment == "start" else {})
    else:
        otherwise = calls.NOT_HERE if hook.moment == "start" else ""
    # A broken program may exit 2, which at a stop would send the agent back to work without end.
    call = f"git {MARK} {hook.moment} {name}"
    return calls.in_any_shell(call if hook.moment == "guard" else f"{call} || exit 1", otherwise)


def _entry(event: str, name: str) -> dict[str, Any]:
    harness, hook = HARNESSES[name], HARNESSES[name].hooks[event]
    entry: dict[str, Any] = {"command": _command(hook, name), "timeout": harness.timeout}
    matcher = {"matcher": hook.tools} if hook.tools else {}
    if not harness.is_flat:
        return {**matcher, "hooks": [{"type": "command", **entry}]}
    return {**entry, **matcher, **({"loop_limit": 1} if hook.moment == "stop" else {})}  # Cursor's bound on objections.


def with_ours(source: str, name: str) -> str:
    settings = parse(source, name)
    if HARNESSES[name].is_flat:
        settings.setdefault("version", 1)
    for event in HARNESSES[name].hooks:
        if not _is_ours(settings.get("hooks", {}).get(event)):
            settings.setdefault("hooks", {}).setdefault(event, []).append(_entry(event, name))
    return json_text.rewritten(source, settings)


def without_ours(source: str, name: str) -> str:
    def kept(entries: list[Any]) -> list[Any]:
        result = []
        for entry in entries:
            if not _is_ours(entry):
                result.append(entry)
            elif isinstance(entry, dict) and isinstance(entry.get("hooks"), list) and (inner := kept(entry["hooks"])):
                result.append({**entry, "hooks": inner})
        return result

    settings = parse(source, name)
    before = settings.get("hooks", {})
    after = {event: kept(value) if isinstance(value, list) else value for event, value in before.items()}
    if after != before:
        settings["hooks"] = {event: value for event, value in after.items() if value != [] or not before[event]}
    return json_text.rewritten(source, settings)
