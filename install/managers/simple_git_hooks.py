"""simple-git-hooks. At each `npm install` it writes the hooks that its config lists, and deletes the others."""

import os
import re
from collections.abc import Callable
from functools import partial
from typing import Any

from ...repo.errors import LedgergateError
from ...repo.repository import Repository
from .. import calls, json_text, marked, scripts
from ..journal import Journal

NAME = "simple-git-hooks"
# In the order in which it looks for them.
_CONFIGS = [f"{dot}{NAME}.{end}" for ends in (("cjs", "js", "mjs"), ("json",)) for dot in (".", "") for end in ends]


def find(repo: Repository) -> str | None:
    package = os.path.join(repo.root, "package.json")
    in_package = package if re.search(rf'"{NAME}"\s*:\s*\{{', scripts.read(package)) else None
    return next(filter(os.path.exists, (os.path.join(repo.root, name) for name in _CONFIGS)), in_package)


def calls_us(path: str, stage: str) -> bool:
    return f"git ledgergate hook {calls.HOOKS[stage]}" in scripts.read(path)


def install(journal: Journal, path: str) -> None:
    def with_ours(command: str, stage: str) -> str:
        return command if calls.is_in(command) else calls.ahead_of_the_users(stage) + marked.strip(command)

    for stage in calls.HOOKS if "preserveUnused" in scripts.read(path) else ():
        hook = os.path.join(journal.repo.common_dir, "hooks", stage)
        if stage not in scripts.read(path) and scripts.owner(hook) in ("user", *scripts.RUN_LEGACY):
            fix = f"have {os.path.basename(path)} run that script's command at {stage}, and run this again"
            raise LedgergateError(f"with our line, {NAME} would overwrite your own {stage} hook", fix=fix)
    if path.endswith(".json"):
        journal.edit(path, partial(_changed, path=path, change=with_ours))
    elif not all(calls_us(path, stage) for stage in calls.HOOKS):
        fix = f'move its commands to "{NAME}" in package.json, and run this again'
        raise LedgergateError("this config is a program, which can't be edited", path=os.path.basename(path), fix=fix)


def remove(journal: Journal, path: str) -> None:
    if path.endswith(".json"):
        journal.take_out(path, partial(_changed, path=path, change=lambda command, _: marked.strip(command)))


def _changed(source: str, path: str, change: Callable[[str, str], str]) -> str:
    whole: Any = json_text.load(source, allows_comments=False)
    commands = whole.get(NAME) if isinstance(whole, dict) and os.path.basename(path) == "package.json" else whole
    if not isinstance(commands, dict) or not all(isinstance(commands.get(stage, ""), str) for stage in calls.HOOKS):
        raise LedgergateError(f"expected an object with a command of {NAME} for each hook", line=1)
    for stage in calls.HOOKS:
        commands[stage] = change(commands.get(stage, ""), stage)
        if not commands[stage]:
            del commands[stage]
    return json_text.rewritten(source, whole)
