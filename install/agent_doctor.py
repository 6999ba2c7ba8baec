"""Whether the agent hooks that were installed will really run. No harness is started to find out."""

import contextlib
import os
import re
from functools import partial
from typing import Any

from ..repo import content, files, search, text
from ..repo.errors import LedgergateError
from ..repo.repository import Repository
from . import agent_settings, codex_trust, doctor, json_text
from .agent_settings import MARK
from .doctor import Health
from .harnesses import HARNESSES, Harness
from .journal import Journal

_CLAUDE_LOCAL = ".claude/settings.local.json"


def examine(repo: Repository) -> list[Health]:
    names = [name for name, harness in HARNESSES.items() if not repo.bare and _was_installed(repo, harness)]
    return [doctor.health(name, partial(_trace, repo, name)) for name in names]


def is_ignored(repo: Repository, name: str) -> bool:
    path = HARNESSES[name].file
    return bool(content.ignored(repo, [path])) and not repo.index.entry(path)


def _was_installed(repo: Repository, harness: Harness) -> bool:
    """Hooks that a commit took out are meant to be gone."""
    path, head = os.path.join(repo.root, harness.file), repo.tree(repo.head)
    committed = head.content(harness.file) if head.entry(harness.file) else None
    on_disk = files.read_bytes(path) if os.path.isfile(path) else None
    if any(MARK in text.readings(data)[0] for data in (on_disk, committed) if data):
        return True
    return Journal(repo).has_written(path) and not (repo.head and search.ever_had(repo, harness.file, MARK))


def _read(repo: Repository, path: str) -> str:
    try:
        return text.decode(files.read_bytes(os.path.join(repo.root, path)) or b"")
    except OSError as error:
        raise LedgergateError(f"{path}: {error.strerror}") from None


def _trace(repo: Repository, name: str) -> tuple[str, str | None]:
    harness, again = HARNESSES[name], f"ledgergate install --agent {name}"
    if name == "codex" and (main := repo.main_worktree()):
        repo, again = main, f"run `{again}` in {main.root}, whose hooks Codex uses in every worktree"
    try:
        source = _read(repo, harness.file)
        settings = agent_settings.parse(source, name) if harness.hooks else {}
    except LedgergateError as error:
        raise (error.at(harness.file) if error.line else error) from None
    if MARK not in source:
        problem = "does not call ledgergate" if source else "is missing"
        raise LedgergateError(f"{harness.file} {problem}", fix=again)
    for event in harness.hooks:
        _check_event(harness, list(agent_settings.ours_at(settings, event)), event, again)
    _check_switches(repo, name, settings)
    doctor.check_alias(repo)
    runs = "; ".join(filter(None, [f"runs from {harness.file}", "" if name == "codex" else harness.condition]))
    if name == "codex" and (untrusted := codex_trust.untrusted(repo, settings)) is None:
        return f"{runs}, once you have trusted the folder and each hook", codex_trust.STEP
    if name == "codex" and untrusted:
        problem = f"Codex skips our hook at {', '.join(untrusted)}: it is new, changed since you trusted it, or off"
        raise LedgergateError(problem, fix=codex_trust.STEP)
    if is_ignored(repo, name):
        return f"{runs}; git ignores that file, so other clones and worktrees lack it", None
    return runs, None


def _check_event(harness: Harness, ours: list[tuple[Any, Any]], event: str, again: str) -> None:
    """Our command may be gone or commented out. The first tool of its pattern is the harness's shell."""
    hook, where = harness.hooks[event], f"our {event} hook in {harness.file}"
    if not ours:
        raise LedgergateError(f"{harness.file} has no hook of ours at {event}", fix=again)
    if not any(re.search(rf"(?m)^[^#\n]*{MARK} {hook.moment}\b", str(entry.get("command"))) for _, entry in ours):
        raise LedgergateError(f"{where} does not run `{MARK} {hook.moment}`", fix=f"take it out, and then: {again}")
    shell, patterns = re.search(r"\w+", hook.tools), [str(group.get("matcher") or "*") for group, _ in ours]
    if shell and not any(shell[0] in pattern or "*" in pattern for pattern in patterns):
        raise LedgergateError(f"the `matcher` of {where} leaves out {shell[0]}", fix=f"set it to {hook.tools}")


def _check_switches(repo: Repository, name: str, settings: dict[str, Any]) -> None:
    """Only the project's files are read. A user's own settings may switch hooks off too."""
    path = HARNESSES[name].file
    with contextlib.suppress(LedgergateError):
        local = json_text.load(_read(repo, _CLAUDE_LOCAL), allows_comments=False) if name == "claude" else {}
        if isinstance(local, dict) and "disableAllHooks" in local:
            path, settings = _CLAUDE_LOCAL, local
    is_off = isinstance(gemini := settings.get("hooksConfig"), dict) and gemini.get("enabled") is False
    if is_off or settings.get("disableAllHooks") is True:
        key = "hooksConfig.enabled" if is_off else "disableAllHooks"
        raise LedgergateError(f"`{key}` in {path} switches every hook off", fix="take that key out")
