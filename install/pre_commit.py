"""Living beside pre-commit, or prek, which reads the same config. Either runs our script first.

Our `repo: local` entries in that config tell a clone without ledgergate that it lacks it.
"""

import os
import re
import shlex
from typing import Any

from ..repo import settings
from ..repo.errors import LedgergateError
from ..repo.repository import Repository
from . import calls, marked, scripts, yaml_text
from .journal import Journal

CONFIG = ".pre-commit-config.yaml"
_NAMES = {"sync": "plan index", "commit": "commit gate", "push": "push gate"}
_STAGES = {f"ledgergate-{name}": stage for stage, name in calls.HOOKS.items()}
# Our hooks bring two more stages, and a hook that names none would run in each of them.
_NEW_CONFIG = """\
---
default_install_hook_types: [pre-commit, commit-msg, pre-push]
default_stages: [pre-commit]
repos:
"""
# hooks/handover.py leaves this file. Taking it here saves starting Python a second time.
_HAS_PASSED = """\
passed=ledgergate-{name}.0.$PPID$GIT_AUTHOR_DATE
rm "${{GIT_DIR:-.git}}/$passed" 2>/dev/null && exit
"""


def config_path(repo: Repository) -> str:
    # prek reads a config of its own first, and also the shorter ending.
    paths = [os.path.join(repo.root, name) for name in ("prek.toml", CONFIG, CONFIG.replace(".yaml", ".yml"))]
    return next(filter(os.path.exists, paths), paths[1])


def has_entry(repo: Repository, stage: str) -> bool:
    return bool(re.search(rf"(?m)^[^#\n]*ledgergate-{calls.HOOKS[stage]}", scripts.read(config_path(repo))))


def runs(repo: Repository, folder: str, stage: str) -> bool:
    """Whether git runs either manager at a stage: by its script, or since git 2.54 by git's config."""
    if scripts.owner(os.path.join(folder, stage)) in scripts.RUN_LEGACY:
        return True
    return bool(re.search(r"hook-impl|pre[-_]commit hook", "\n".join(settings.configured_hook_commands(repo, stage))))


def interpreter_exists(script: str) -> bool:
    found = re.search(r"(?m)^(?:INSTALL_PYTHON|PREK)=(.*)$", script)
    return not found or os.access("".join(shlex.split(found[1])), os.X_OK)


def lacks_config(repo: Repository, folder: str, stage: str) -> bool:
    """Whether the script that `pre-commit install` wrote at a stage fails, since there is no config."""
    script = scripts.read(os.path.join(folder, stage))
    return f"={CONFIG}" in script and "--skip-on-missing" not in script and not os.path.exists(config_path(repo))


def install(journal: Journal, path: str) -> None:
    if not path.endswith(".toml"):
        journal.edit(path, with_entries)


def with_entries(config: str) -> str:
    present = _ids(config)
    source = {"repo": "local", "hooks": [_entry(stage) for name, stage in _STAGES.items() if name not in present]}
    return yaml_text.put(config or _NEW_CONFIG, ["repos"], [source], is_marked=True) if source["hooks"] else config


def without_entries(config: str) -> str:
    """Return the config without our marked lines, or as it is if a hook of the user's would go with them."""
    stripped = marked.strip(config)
    try:
        if _ids(stripped) != [name for name in _ids(config) if name not in _STAGES]:
            return config
    except LedgergateError:
        return config
    return stripped if yaml_text.load(stripped).get("repos") else re.sub(r"(?m)^repos:(?! *\[)", "repos: []", stripped)


def _ids(config: str) -> list[str]:
    try:
        return [str(hook["id"]) for source in yaml_text.load(config).get("repos") or [] for hook in source["hooks"]]
    except (TypeError, KeyError):
        raise LedgergateError("`repos` must be a list of repositories, each with a list of hooks", line=1) from None


def _entry(stage: str) -> dict[str, Any]:
    name = calls.HOOKS[stage]
    script = calls.ONLY_IN_A_COMMIT if stage == "pre-commit" else ""
    script += _HAS_PASSED.format(name=name) if stage != "pre-push" else ""
    script += calls.if_installed(f'  git ledgergate hook {name} "$@"\n', stage)
    entry = {
        "id": f"ledgergate-{name}",
        "name": f"ledgergate {_NAMES[name]}",
        "entry": f"sh -c '\n{script.rstrip()}' sh\n",
    }
    keys = {"language": "system", "stages": [stage], "always_run": True, "pass_filenames": stage == "commit-msg"}
    # A manager hides what a passing hook says, and at pre-commit ours may say that ledgergate is missing.
    return entry | keys | ({"verbose": True} if stage == "pre-commit" else {})
