"""Whether the agent hooks that were installed will really run. No harness is started to find out."""

import os
import re
from functools import partial

from ..repo import content, search
from ..repo.errors import LedgergateError
from ..repo.repository import Repository
from . import agent_settings, codex_trust, doctor, scripts
from .agent_settings import MARK
from .harnesses import HARNESSES
from .journal import Journal

_SWITCHED_OFF = r'"(disableAllHooks)"\s*:\s*true|"(hooksConfig)"\s*:\s*\{[^{}]*"enabled"\s*:\s*false'


def examine(repo: Repository) -> list[doctor.Health]:
    names = [name for name, harness in HARNESSES.items() if not repo.bare and _was_installed(repo, harness.file)]
    return [doctor.health(name, partial(_trace, repo, name)) for name in names]


def is_ignored(repo: Repository, name: str) -> bool:
    path = HARNESSES[name].file
    return bool(content.ignored(repo, [path])) and not repo.index.entry(path)


def _was_installed(repo: Repository, file: str) -> bool:
    """Whether a harness's file should have our hooks. Those that a commit took out are meant to be gone."""
    path, head = os.path.join(repo.root, file), repo.tree(repo.head)
    if MARK in scripts.read(path) or (head.entry(file) and MARK.encode() in (head.content(file) or b"")):
        return True
    return Journal(repo).has_written(path) and not (repo.head and search.ever_had(repo, file, MARK))


def _trace(repo: Repository, name: str) -> str:
    harness, again = HARNESSES[name], f"ledgergate install --agent {name}"
    if name == "codex" and (main := repo.main_worktree):
        repo, again = main, f"run `{again}` in {main.root}, whose hooks Codex uses in every worktree"
    source = scripts.read(os.path.join(repo.root, harness.file))
    if MARK not in source:
        raise LedgergateError(f"{harness.file} {'does not call ledgergate' if source else 'is missing'}", fix=again)
    try:
        settings = agent_settings.parse(source, name) if harness.hooks else {}
    except LedgergateError as error:
        raise error.at(harness.file) from None
    for event, hook in harness.hooks.items():
        if not agent_settings.runs_ours(settings, event, hook):
            problem = f"{harness.file} does not run `{MARK} {hook.moment}` at {event}"
            raise LedgergateError(problem, fix=f"take out any hook of ours at that event, and then: {again}")
    for path in (harness.file, harness.file.replace(".json", ".local.json")):
        if switch := re.search(_SWITCHED_OFF, scripts.read(os.path.join(repo.root, path))):
            raise LedgergateError(f"`{switch[1] or switch[2]}` in {path} switches every hook off", fix="take it out")
    doctor.check_alias(repo)
    untrusted = codex_trust.untrusted(repo.root, settings) if name == "codex" else None
    if untrusted:
        problem = f"Codex skips our hook at {', '.join(untrusted)}: it is new, changed since you trusted it, or off"
        raise LedgergateError(problem, fix=codex_trust.STEP)
    condition = harness.condition if untrusted is None else ""
    unshared = "git ignores that file, so other clones and worktrees lack it" if is_ignored(repo, name) else ""
    return "; ".join(filter(None, [f"runs from {harness.file}", condition, unshared]))
