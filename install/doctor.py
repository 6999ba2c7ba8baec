"""Whether each hook will really run in this clone. It follows the scripts, and runs none of the user's."""

import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Callable
from functools import cache, partial
from types import ModuleType
from typing import NamedTuple

from ..repo import alias, settings
from ..repo.errors import LedgergateError
from ..repo.repository import Repository
from ..repo.settings import hooks_folder
from ..report.gap import Gap
from . import calls, large_files, managers, pre_commit, scripts
from .managers import husky, lefthook

INSTALL = "ledgergate install"
_TURNED_OFF = "this shell turns git's hooks off"
_WITH_HOOKS = "ledgergate git commit ...  # and so for each merge and push"
_Test = Callable[[tuple[str, ...]], bool]  # of whether a program works


class Health(NamedTuple):
    hook: str
    runs: bool
    message: str
    fix: str | None = None


def health(name: str, follow: Callable[[], str]) -> Health:
    """Return the health of a hook. `follow` says how it runs, or raises why it does not."""
    try:
        return Health(name, True, follow())
    except LedgergateError as error:
        return Health(name, False, str(error), error.fix or INSTALL)


@cache
def _starts(command: tuple[str, ...]) -> bool:
    try:
        return not subprocess.run([*command, "--version"], capture_output=True, timeout=30).returncode
    except (OSError, subprocess.TimeoutExpired):
        return False


def _is_there(command: tuple[str, ...]) -> bool:
    # Our scripts and git both look on PATH as well.
    return bool(shutil.which(command[0]) or shutil.which("git-ledgergate"))


def _check_program(command: list[str], works: _Test) -> None:
    if not (command and works(tuple(command))):
        raise LedgergateError(f"its environment is gone or broken: {shlex.join(command)} does not run")


def check_alias(repo: Repository, works: _Test = _starts) -> None:
    definition, on_path = repo.settings.get(alias.KEY), shutil.which("git-ledgergate")
    if not (definition or on_path):
        raise LedgergateError("it calls `git ledgergate`, which is not set up in this clone")
    _check_program(alias.program_in(definition) if definition else [str(on_path)], works)


def _check_variable(name: str, *values: str) -> None:
    if set(values).intersection(re.split(r"[\s,]+", os.environ.get(name, ""))):
        raise LedgergateError(f"{name}={os.environ[name]} is set", fix=f"unset {name}")


def _trace(repo: Repository, folder: str, stage: str, works: _Test) -> str:
    """Return what runs our hook at a stage, or raise why nothing does."""
    path, place = os.path.join(folder, stage), scripts.place_of(folder, stage)
    owner, shown = scripts.owner(path), repo.relative(path) or path
    for name in ("SKIP", "PREK_SKIP"):
        _check_variable(name, f"ledgergate-{calls.HOOKS.get(stage)}")
    if husky.is_generated(folder) and not re.search(r"\$\{?0", scripts.read(path)):  # It finds the user's by its name.
        raise LedgergateError(f"{shown} is not husky's script" if owner else f"there is no {shown}", fix="npx husky")
    if owner and not os.access(path, os.X_OK):
        raise LedgergateError(f"{shown} is not executable", fix=f"chmod +x {shlex.quote(shown)}")
    if not pre_commit.interpreter_exists(scripts.read(path)) and not shutil.which(str(owner)):
        raise LedgergateError(f"the environment that {owner} was installed from is gone", fix=f"{owner} install")
    if owner == "pre-commit" and pre_commit.lacks_config(repo, folder, stage):
        raise LedgergateError(f"pre-commit has no {pre_commit.CONFIG}")
    if calls.is_in(scripts.read(own := os.path.join(husky.users_folder(folder), stage))):
        switch, off = ("HUSKY", "0") if ".husky" in folder else ("SKIP_SIMPLE_GIT_HOOKS", "1")
        _check_variable(switch, off)
        check_alias(repo, works)
        return f"runs from {repo.relative(own) or own}"
    if scripts.owner(place) == "ledgergate" and os.access(place, os.X_OK):
        _check_program(scripts.program_in(scripts.read(place)), works)
        return f"runs from {repo.relative(place) or place}"
    if owner == "lefthook" and (config := lefthook.find(repo)) and lefthook.calls_us(config, stage):
        _check_variable("LEFTHOOK", "0", "false")
        _check_variable("LEFTHOOK_EXCLUDE", "ledgergate")
        lefthook.require_unskipped(repo, stage)
        check_alias(repo, works)
        return "runs through lefthook"
    if not repo.bare and pre_commit.has_entry(repo, stage) and pre_commit.runs(repo, folder, stage):
        return "runs from its entry in the pre-commit config, which will put our script in place"
    problem = f"{shown} does not call ledgergate" if owner else f"there is no {shown}"
    raise LedgergateError(problem, fix=f"{INSTALL} --server" if repo.bare else INSTALL)


def examine(repo: Repository, works: _Test = _starts) -> list[Health]:
    folder, stages = hooks_folder(repo), [scripts.SERVER_HOOK] if repo.bare else list(calls.HOOKS)
    return [health(stage, partial(_trace, repo, folder, stage, works)) for stage in stages]


def examine_around(repo: Repository) -> list[Health]:
    """Examine what else bears on the hooks: a manager that will write them anew, the shell, and Git LFS."""
    found = [health(one.NAME, partial(_trace_manager, repo, one, path)) for one, path in managers.found(repo)]
    if settings.shell_turns_hooks_off(repo):
        found.append(Health("this shell", False, _TURNED_OFF, _WITH_HOOKS))
    return found + examine_large_files(repo)


def _trace_manager(repo: Repository, manager: ModuleType, config: str) -> str:
    if lacking := [stage for stage in calls.HOOKS if not manager.calls_us(config, stage)]:
        raise LedgergateError(f"{repo.relative(config)} does not call ledgergate at {', '.join(lacking)}")
    return f"{repo.relative(config)} calls ledgergate"


def examine_large_files(repo: Repository) -> list[Health]:
    return [health("git-lfs", partial(large_files.trace, repo))] if large_files.is_set_up(repo) else []


def has_any(repo: Repository) -> bool:
    return any(one.runs for one in examine(repo, _is_there))


def gap(repo: Repository, are_turned_off: bool | None = None) -> Gap | None:
    """Return the hooks that won't run here, as far as their files tell. It starts git once at most.

    `are_turned_off` says whether git will be run with its hooks off. By default, our own shell tells.
    """
    try:
        broken = [one for one in examine(repo, _is_there) if not one.runs]
    except (OSError, ValueError):  # A script that can't be read must not stop the command that only mentions it.
        return None
    if not broken and (settings.shell_turns_hooks_off(repo) if are_turned_off is None else are_turned_off):
        return Gap(list(calls.HOOKS), _TURNED_OFF, _WITH_HOOKS)
    return Gap([one.hook for one in broken], broken[0].message, broken[0].fix or INSTALL) if broken else None
