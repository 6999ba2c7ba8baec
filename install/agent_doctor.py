"""Whether the agent hooks that were installed will really run. No harness is started to find out."""

import os
import re
from collections.abc import Collection, Iterator
from functools import partial
from typing import Any

from ledgergate.install import agent_settings, codex_trust, doctor, json_text
from ledgergate.install.agent_settings import MARK
from ledgergate.install.doctor import Health
from ledgergate.install.harnesses import HARNESSES, Harness
from ledgergate.install.journal import Journal
from ledgergate.repo import content, files, search, text
from ledgergate.repo.errors import LedgergateError
from ledgergate.repo.repository import Repository

_CLAUDE_LOCAL = ".claude/settings.local.json"


def examine(repo: Repository) -> list[Health]:
    if repo.bare:
        return []
    names = [name for name, harness in HARNESSES.items() if _was_installed(repo, harness)]
    return [doctor.health(name, partial(_trace, repo, name)) for name in names]


def is_ignored(repo: Repository, name: str) -> bool:
    path = HARNESSES[name].file
    return bool(content.ignored(repo, [path])) and not repo.index.entry(path)


def advice(installed: Collection[str], changed: Collection[str] = ()) -> Iterator[str]:
    """After an install. Codex wants to be asked again whenever its file has changed."""
    for name, harness in HARNESSES.items():
        if name == "codex" and (name in installed or harness.file in changed):
            yield f"Codex skips a hook that is new or changed, and does not say so: {codex_trust.STEP}."
        elif name in installed and _conditions(harness):
            yield f"{_conditions(harness)}."


def _conditions(harness: Harness) -> str:
    """What it takes for a harness to load the hooks, which no file here tells."""
    where = " only when it is started at the top of the working tree" if harness.needs_the_top else ""
    when = f"{', and' if where else ' only'} once the folder is trusted" if harness.needs_trust else ""
    return f"{harness.title} loads our hooks{where}{when}" if where or when else ""


def _names_us(data: bytes | None) -> bool:
    return MARK in text.readings(data or b"")[0]


def _was_installed(repo: Repository, harness: Harness) -> bool:
    """Hooks that a commit took out are meant to be gone."""
    path = os.path.join(repo.root, harness.file)
    head = repo.tree(repo.head)
    if (os.path.isfile(path) and _names_us(files.read_bytes(path))) or (
        head.entry(harness.file) and _names_us(head.content(harness.file))
    ):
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
    missing = [event for event in harness.hooks if not any(agent_settings.ours_at(settings, event))]
    if needed := [event for event in missing if event not in harness.watching]:
        raise LedgergateError(f"{harness.file} has no hook of ours at {' or '.join(needed)}", fix=again)
    _check_switches(repo, name, settings)
    _check_tools(harness, settings)
    _check_commands(harness, settings, again)
    doctor.check_alias(repo)
    runs = "; ".join(filter(None, [f"runs from {harness.file}", _conditions(harness)]))
    if name == "codex" and (untrusted := codex_trust.untrusted(repo, settings)) is None:
        return f"{runs}, once you have trusted the folder and each hook", codex_trust.STEP
    if name == "codex" and untrusted:
        problem = f"Codex skips our hook at {', '.join(untrusted)}: it is new, changed since you trusted it, or off"
        raise LedgergateError(problem, fix=codex_trust.STEP)
    if missing or (harness.hooks and agent_settings.renewed(source, name) != source):
        return f"runs from {harness.file} as an earlier release set it up, which does not see who builds", again
    if is_ignored(repo, name):
        return f"{runs}; git ignores that file, so other clones and worktrees lack it", None
    return runs, None


def _check_commands(harness: Harness, settings: dict[str, Any], again: str) -> None:
    """One may be commented out, or call us for another moment."""
    for event, hook in harness.hooks.items():
        lines = [str(entry.get("command")) for _, entry in agent_settings.ours_at(settings, event)]
        if lines and not any(re.search(rf"(?m)^[^#\n]*{MARK} {hook.moment}\b", line) for line in lines):
            problem = f"our {event} hook in {harness.file} does not run `{MARK} {hook.moment}`"
            raise LedgergateError(problem, fix=f"take that hook out, and then: {again}")


def _check_switches(repo: Repository, name: str, settings: dict[str, Any]) -> None:
    """Only the project's files are read. A user's own settings may switch hooks off too."""
    path = HARNESSES[name].file
    if name == "claude":
        try:
            local = json_text.load(_read(repo, _CLAUDE_LOCAL), allows_comments=False)
        except LedgergateError:
            local = {}
        if isinstance(local, dict) and "disableAllHooks" in local:
            path, settings = _CLAUDE_LOCAL, local
    gemini = settings.get("hooksConfig")
    for key, is_off in (
        ("disableAllHooks", settings.get("disableAllHooks") is True),
        ("hooksConfig.enabled", isinstance(gemini, dict) and gemini.get("enabled") is False),
    ):
        if is_off:
            raise LedgergateError(f"`{key}` in {path} switches every hook off", fix="take that key out")


def _check_tools(harness: Harness, settings: dict[str, Any]) -> None:
    """The first tool of each pattern is the harness's shell."""
    for event, hook in harness.hooks.items():
        shell = re.search(r"\w+", hook.tools)
        patterns = [str(group.get("matcher") or "*") for group, _ in agent_settings.ours_at(settings, event)]
        if shell and not any(shell[0] in pattern or "*" in pattern for pattern in patterns):
            problem = f"the `matcher` of our {event} hook in {harness.file} leaves out {shell[0]}"
            raise LedgergateError(problem, fix=f"set it to {hook.tools}")
