"""husky, and any other folder in the working tree that `core.hooksPath` names. Its scripts are the user's own."""

import os
import re
from functools import partial

from ...repo import inventory, settings, text
from ...repo.repository import Repository
from .. import calls, marked, scripts
from ..journal import Journal

NAME = "hooks folder"
_SHELL = r"#!\s*\S*?(?:/|\benv\s+(?:-S\s+)?)(?:ba|da|z|k|a)?sh\b"
_SET_UP = r'"(?:prepare|postinstall)"\s*:\s*"[^"]*?\bhusky(?: install)?(?: +([\w.][\w./-]*))?(?![\w./-])'


def is_generated(folder: str) -> bool:
    """Whether this is husky 9's folder `_`, whose scripts run the user's in the folder above."""
    return os.path.basename(folder) == "_"


def users_folder(folder: str) -> str:
    return os.path.dirname(folder) if is_generated(folder) else folder


def in_use(repo: Repository) -> str | None:
    """Return the user's hooks folder in the working tree, if git has been told of one."""
    folder = os.path.realpath(settings.hooks_folder(repo))
    is_gits = f"{folder}{os.sep}".startswith(f"{os.path.realpath(repo.common_dir)}{os.sep}")
    return users_folder(folder) if repo.relative(folder) is not None and not is_gits else None


def find(repo: Repository) -> str | None:
    if folder := in_use(repo):
        return folder
    named = re.search(_SET_UP, scripts.read(os.path.join(repo.root, "package.json")))
    tracked = inventory.tracked(repo, ":(glob).husky/*", ":(glob)*/.husky/*")
    others = inventory.tracked(repo, ":(glob)*/commit-msg", ":(glob)*/*/commit-msg")
    tracked += (path for path in others if calls.is_in(scripts.read(os.path.join(repo.root, path))))
    folder = (named[1] or ".husky") if named else os.path.dirname(min(tracked, key=len, default=""))
    return os.path.join(repo.root, folder) if folder and ".." not in folder else None


def calls_us(folder: str, stage: str) -> bool:
    return calls.is_in(scripts.read(os.path.join(folder, stage)))


def install(journal: Journal, folder: str) -> None:
    is_run_by_git = folder == os.path.realpath(settings.hooks_folder(journal.repo))
    for stage in calls.HOOKS:
        script = scripts.read(path := os.path.join(folder, stage))
        is_shell = re.match(_SHELL, script) or (not script.startswith("#!") and "\0" not in script)
        is_off = is_run_by_git and not os.access(path, os.X_OK) and marked.BEGIN not in script
        # Behind a link there is often one script for every hook.
        if os.path.lexists(path) and (os.path.islink(path) or is_off or not is_shell):
            scripts.keep(journal, path, stage)
            journal.write(path, scripts.forwarder(scripts.call_of_kept(stage)), executable=True)
        journal.edit(path, partial(_with_our_lines, stage=stage), is_run_by_git or not os.path.exists(path))


def remove(journal: Journal, folder: str) -> None:
    for stage in calls.HOOKS:
        journal.take_out(os.path.join(folder, stage), marked.strip)


def _with_our_lines(script: str, stage: str) -> str:
    """Return a script with our lines on top, since the user's may end in `exit`. Only husky 8's own come first."""
    if calls.is_in(script):
        return script
    script = marked.strip(script) or "#!/bin/sh\n"
    top = enumerate(text.split_lines(script)[:10], 1)
    after = max((n for n, line in top if "_/husky.sh" in line or (n == 1 and line.startswith("#!"))), default=0)
    return text.insert_lines(script, after, calls.ahead_of_the_users(stage))
