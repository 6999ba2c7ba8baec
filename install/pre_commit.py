"""Beside pre-commit, or prek, which reads the same config. Either runs our script first."""

import os
import re
import shlex
import subprocess
import sys
import tempfile
from typing import Any

from ..repo import files, settings, text
from ..repo.errors import LedgergateError
from ..repo.git import foreign_environment
from ..repo.repository import Repository
from . import calls, entries, scripts, yaml_text
from .journal import Journal

CONFIG = ".pre-commit-config.yaml"


def config_path(repo: Repository) -> str:
    """prek reads a config of its own first, and also the shorter ending."""
    paths = [os.path.join(repo.root, name) for name in ("prek.toml", CONFIG, CONFIG.replace(".yaml", ".yml"))]
    return next(filter(os.path.exists, paths), paths[1])


def has_entry(repo: Repository, stage: str) -> bool:
    return bool(re.search(rf"(?m)^[^#\n]*ledgergate-{calls.HOOKS[stage]}", scripts.read(config_path(repo))))


def runs(repo: Repository, folder: str, stage: str) -> bool:
    """Whether git runs either of them at a stage: by its script, or since git 2.54 by git's config."""
    if scripts.owner(os.path.join(folder, stage)) in scripts.RUN_LEGACY:
        return True
    return any(
        re.search(r"hook-impl|pre[-_]commit hook", one) for one in settings.configured_hook_commands(repo, stage)
    )


def interpreter_exists(script: str) -> bool:
    found = re.search(r"(?m)^(?:INSTALL_PYTHON|PREK)=(.*)$", script)
    return not found or os.access("".join(shlex.split(found[1])), os.X_OK)


def install(journal: Journal, folder: str) -> None:
    """Add our entries. pre-commit is set up only at a stage where the project has a hook of its own for it to run."""
    repo, path = journal.repo, config_path(journal.repo)
    if path.endswith(".toml"):
        return
    journal.edit(path, entries.added)
    config = yaml_text.document(text.decode(files.read_bytes(path) or b""))
    has_prek = any(scripts.owner(os.path.join(folder, stage)) == "prek" for stage in calls.HOOKS)
    for stage in calls.HOOKS:
        hook = os.path.join(folder, stage)
        is_new = not has_prek and _is_asked_for(config, stage) and not runs(repo, folder, stage)
        if is_new and scripts.owner(hook) not in (None, "ledgergate"):
            scripts.keep(journal, hook, stage)
        if is_new and scripts.owner(f"{hook}.legacy") == "user":  # Nothing ran it, and it must not come to life.
            journal.move(f"{hook}.legacy", f"{hook}.legacy.unused")
        if is_new or (journal.has_written(hook) and not interpreter_exists(scripts.read(hook))):
            journal.write(hook, _its_script(os.path.basename(path), stage), executable=True)


def stages_without_config(repo: Repository) -> list[str]:
    """Those at which a script that `pre-commit install` wrote fails, since there is no config."""
    if repo.bare or os.path.exists(config_path(repo)):
        return []
    folder = settings.hooks_folder(repo)
    found = {stage: scripts.read(os.path.join(folder, stage)) for stage in calls.HOOKS}
    return [stage for stage, script in found.items() if f"={CONFIG}" in script and "--skip-on-missing" not in script]


def _is_asked_for(config: dict[str, Any], stage: str) -> bool:
    """Whether the project has a hook at a stage. One that names no stage would run at any, and is not woken there."""
    named = [hook.get("stages") or config.get("default_stages") for hook in entries.others(config)]
    names = (stage, stage.removeprefix("pre-"))  # its older name too
    is_named = any(name in stages for stages in named if isinstance(stages, list) for name in names)
    if stage in (config.get("default_install_hook_types") or ["pre-commit"]):
        return is_named or not all(named)
    return is_named and all(named)


def _its_script(config: str, stage: str) -> bytes:
    """pre-commit writes it, but not in place: there it would move or overwrite the user's files unrecorded."""
    with tempfile.TemporaryDirectory() as folder:
        # The user's cache is of no use here, and may be read-only.
        environment = {**foreign_environment(), "PRE_COMMIT_HOME": os.path.join(folder, "cache")}
        command = (sys.executable, "-m", "pre_commit", "init-templatedir", "--config", config, "-t", stage, folder)
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
        if not (made := files.read_bytes(os.path.join(folder, "hooks", stage))):
            raise LedgergateError(f"pre-commit could not write its hook: {done.stdout}{done.stderr}".strip())
    return made
