"""Installing through pre-commit, or beside prek, which reads the same config."""

import functools
import os
import re
import shlex
import subprocess
import sys
import tempfile
from typing import Any

from ledgergate.install import entries, marked, scripts, short_cuts
from ledgergate.install.journal import Journal
from ledgergate.repo import files, hook_files, settings, text
from ledgergate.repo.errors import LedgergateError
from ledgergate.repo.git import foreign_environment
from ledgergate.repo.repository import Repository

CONFIG = ".pre-commit-config.yaml"
MANAGERS = ("pre-commit", "prek")


def config_path(repo: Repository) -> str:
    """prek also reads the shorter ending."""
    paths = [os.path.join(repo.root, name) for name in (CONFIG, CONFIG.replace(".yaml", ".yml"))]
    return next(filter(os.path.exists, paths), paths[0])


def read_config(repo: Repository) -> dict[str, Any]:
    path = config_path(repo)
    try:
        config = marked.document(text.decode(files.read_bytes(path) or b""))
        entries.hooks_in(config)
    except LedgergateError as error:
        raise error.at(os.path.basename(path)) from None
    return config


def bring_up_to_date(journal: Journal) -> None:
    if "ledgergate-" in scripts.read(path := config_path(journal.repo)):
        journal.edit(path, entries.brought_up_to_date)


def registered(repo: Repository, stage: str) -> str | None:
    """The manager that runs from git's config, as it can since git 2.54. It then has no script, and runs no other."""
    for command in settings.configured_hook_commands(repo, stage):
        if "hook-impl" in command or re.search(r"pre[-_]commit hook", command):
            return "prek" if "prek" in command else "pre-commit"
    return None


def _is_asked_for(config: dict[str, Any], stage: str) -> bool:
    return stage in (config.get("default_install_hook_types") or ())


def _would_wake_others(config: dict[str, Any], stage: str) -> bool:
    """Whether installing this stage would start to run the user's hooks where they never asked for them."""
    if _is_asked_for(config, stage):
        return False
    others = [hook for hook in entries.hooks_in(config) if not str(hook.get("id")).startswith("ledgergate-")]
    return any("stages" not in hook for hook in others) and stage in (config.get("default_stages") or [stage])


@functools.cache
def _manager_scripts(config: str) -> dict[str, bytes]:
    """pre-commit writes them, but not in place: there it would move or overwrite the user's files unrecorded."""
    with tempfile.TemporaryDirectory() as folder:
        options = [option for stage in scripts.HOOKS for option in ("--hook-type", stage)]
        # The user's cache is of no use here, and may be read-only.
        environment = {**foreign_environment(), "PRE_COMMIT_HOME": os.path.join(folder, "cache")}
        command = (sys.executable, "-m", "pre_commit", "init-templatedir", "--config", config, *options, folder)
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
        made = {stage: files.read_bytes(os.path.join(folder, "hooks", stage)) or b"" for stage in scripts.HOOKS}
    if not all(made.values()):
        raise LedgergateError(f"pre-commit could not write its hooks: {done.stdout}{done.stderr}".strip())
    return made


def install(journal: Journal, folder: str) -> None:
    repo = journal.repo
    missing = entries.missing(read_config(repo))
    has_prek = any(scripts.owner(os.path.join(folder, stage)) == "prek" for stage in scripts.HOOKS)
    stands_alone = _scripts_stand_alone(repo)
    if missing and not stands_alone:
        journal.edit(config_path(repo), lambda old: entries.added(old, missing))
    config = read_config(repo)
    for stage in scripts.HOOKS:
        hook = os.path.join(folder, stage)
        is_wanted = not (has_prek or stands_alone) and (stage == "pre-commit" or not _would_wake_others(config, stage))
        # Our own script, which an earlier install wrote, makes way once the config asks for the stage.
        may_take_over = scripts.owner(hook) != "ledgergate" or _is_asked_for(config, stage)
        _set_up_manager(journal, hook, stage, is_wanted and may_take_over)
        place_ahead(journal, hook, stage)
        if scripts.owner(hook) == "pre-commit":
            lines = _short_cut(repo, config, scripts.read(hook), stage)
            journal.edit(hook, functools.partial(short_cuts.put, lines=lines), executable=True)


def _short_cut(repo: Repository, config: dict[str, Any], script: str, stage: str) -> str:
    if stage == "pre-push":
        return short_cuts.FOR_PUSH
    name = os.path.basename(config_path(repo))
    if config and f"--config={name} " in script and entries.has_only_ours(config, stage):
        return short_cuts.for_commit(name, hook_files.blob_id(repo, name))
    return ""


def _scripts_stand_alone(repo: Repository) -> bool:
    """Whether an entry in the config would not be read, or would run ahead of our script."""
    if os.path.exists(os.path.join(repo.root, "prek.toml")):
        return True
    return any(registered(repo, stage) for stage in scripts.HOOKS)


def _set_up_manager(journal: Journal, hook: str, stage: str, is_wanted: bool) -> None:
    """Mend a manager's script that would not run. Where there is none and one `is_wanted`, write pre-commit's."""
    owner = scripts.owner(hook)
    if owner == "pre-commit" and not interpreter_exists(scripts.read(hook)):
        _write_manager_script(journal, hook, stage)
    elif owner in MANAGERS:
        if not os.access(hook, os.X_OK):
            journal.write(hook, os.fsencode(scripts.read(hook)), executable=True)
    elif is_wanted:
        if owner in ("user", "lefthook"):
            scripts.keep(journal, hook, stage)
        # A `.legacy` hook that nothing ran must not come to life.
        if scripts.owner(f"{hook}.legacy") == "user":
            journal.move(f"{hook}.legacy", f"{hook}.legacy.unused")
        _write_manager_script(journal, hook, stage)


def _write_manager_script(journal: Journal, hook: str, stage: str) -> None:
    config_name = os.path.basename(config_path(journal.repo))
    journal.write(hook, _manager_scripts(config_name)[stage], executable=True)


def place_ahead(journal: Journal, hook: str, stage: str) -> None:
    """Both managers run `.legacy` before they hide unstaged changes, and give it all of git's input."""
    scripts.place_shim(journal, f"{hook}.legacy" if scripts.owner(hook) in MANAGERS else hook, stage)


def stages_without_config(repo: Repository) -> list[str]:
    """Those at which a script that `pre-commit install` wrote fails, since there is no config."""
    if repo.bare or os.path.exists(config_path(repo)):
        return []
    paths = {stage: os.path.join(settings.hooks_folder(repo), stage) for stage in scripts.HOOKS}
    theirs = {stage: scripts.read(path) for stage, path in paths.items() if scripts.owner(path) == "pre-commit"}
    return [stage for stage, script in theirs.items() if CONFIG in script and "--skip-on-missing" not in script]


def interpreter_exists(script: str) -> bool:
    found = re.search(r"(?m)^(?:INSTALL_PYTHON|PREK)=(.*)$", script)
    return not found or os.access("".join(shlex.split(found[1])), os.X_OK)
