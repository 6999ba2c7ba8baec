"""Whether each hook will really run in this clone. It follows the scripts, and runs none of the user's."""

import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

from ledgergate.install import entries, hooks_path, large_files, lefthook, marked, pre_commit, scripts
from ledgergate.repo import alias, lfs, settings
from ledgergate.repo.errors import LedgergateError
from ledgergate.repo.repository import Repository
from ledgergate.repo.settings import hooks_folder
from ledgergate.report import program
from ledgergate.report.gap import Gap

_INSTALL = "ledgergate install"
_TURNED_OFF = "this shell turns git's hooks off"
_WITH_HOOKS = "ledgergate git commit ...  # and so for each merge and push"
_ASKED = "LEDGERGATE_ASKED_BY_DOCTOR"  # so that two installations don't ask each other without end
_Test = Callable[[list[str]], bool]  # of whether a program works


class Health(NamedTuple):
    hook: str
    runs: bool
    message: str
    fix: str | None = None


class _Broken(LedgergateError):
    def __init__(self, message: str, fix: str = _INSTALL):
        super().__init__(message, fix=fix)


def _starts(command: list[str]) -> bool:
    return _answers(tuple(command))


@cache
def _answers(command: tuple[str, ...]) -> bool:
    try:
        return not subprocess.run([*command, "--version"], capture_output=True, timeout=30).returncode
    except (OSError, subprocess.TimeoutExpired):
        return False


def _is_there(command: list[str]) -> bool:
    """Our scripts and git both look on PATH as well."""
    return bool(shutil.which(command[0]) or shutil.which("git-ledgergate"))


def _check_program(command: list[str], works: _Test) -> None:
    if not (command and works(command)):
        raise _Broken(f"its environment is gone or broken: {shlex.join(command)} does not run")
    if works is _starts and _is_too_old(tuple(command)):
        raise _Broken(f"it calls another ledgergate, {shlex.join(command)}, which is too old for the config")


@cache
def _is_too_old(command: tuple[str, ...]) -> bool:
    """Every release's `doctor` ends by reading the config, and exits 2 at a key that it does not know."""
    if list(map(os.path.realpath, command)) == list(map(os.path.realpath, program.command())) or _ASKED in os.environ:
        return False
    done = subprocess.run([*command, "doctor"], capture_output=True, env={**os.environ, _ASKED: "1"})
    return done.returncode == 2 and b"unknown key" in done.stderr


def check_alias(repo: Repository, works: _Test = _starts) -> None:
    if definition := repo.settings.get(alias.KEY):
        _check_program(alias.program_in(definition), works)
    elif on_path := shutil.which("git-ledgergate"):
        _check_program([on_path], works)
    else:
        raise _Broken("it calls `git ledgergate`, which is not set up in this clone")


def _check_switch(name: str) -> None:
    if os.environ.get(name) in ("0", "false"):
        raise _Broken(f"{name}={os.environ[name]} is set", f"unset {name}")


def _install_command(repo: Repository, folder: str) -> str:
    if hooks_path.is_husky(folder):
        return "npx husky"
    return f"{_INSTALL} --server" if repo.bare else _INSTALL


def _under_manager(repo: Repository, path: str, stage: str, manager: str, works: _Test) -> tuple[str, str | None]:
    script = scripts.read(path)
    if not pre_commit.interpreter_exists(script):
        raise _Broken(
            f"the environment that {manager} was installed from is gone",
            _INSTALL if manager == "pre-commit" else "prek install",
        )
    has_script = scripts.owner(f"{path}.legacy") == "ledgergate" and os.access(f"{path}.legacy", os.X_OK)
    if has_script:
        _check_program(scripts.program_in(scripts.read(f"{path}.legacy")), works)
    if has_script and works is _is_there:  # Our script runs whatever the config says, and parsing that is slow.
        return f"runs through {manager}", None
    config = pre_commit.read_config(repo)
    entry = next((h for h in entries.hooks_in(config) if h.get("id") == f"ledgergate-{scripts.HOOKS[stage]}"), None)
    if (
        not config
        and "--skip-on-missing-config" not in script
        and not os.path.exists(os.path.join(repo.root, "prek.toml"))
    ):
        raise _Broken(f"{manager} has no {pre_commit.CONFIG}")
    if entry and hooks_path.calls_us(str(entry.get("entry", ""))):
        check_alias(repo, works)
    if has_script:
        return f"runs through {manager}", None
    if not entry or not {stage, stage.removeprefix("pre-")} & set(entry.get("stages") or [stage]):
        raise _Broken(f"{manager} runs here, and its config does not have this hook")
    limits = {
        "pre-commit": "an unstaged edit beside the index will ask for staging",
        "pre-push": "it is told of one ref of a push at most, and of none whose commits the remote already has",
    }
    return (
        (f"runs through {manager} alone: {limits[stage]}", _INSTALL)
        if stage in limits
        else (f"runs through {manager}", None)
    )


def _trace(repo: Repository, folder: str, stage: str, works: _Test) -> tuple[str, str | None]:
    path = os.path.join(folder, stage)
    owner, shown = scripts.owner(path), repo.relative(path) or path
    for name in ("SKIP", "PREK_SKIP"):
        if f"ledgergate-{scripts.HOOKS.get(stage)}" in re.split(r"[\s,]+", os.environ.get(name, "")):
            raise _Broken(f"{name} names it", f"unset {name}")
    if not owner and (manager := pre_commit.registered(repo, stage)):
        return _under_manager(repo, path, stage, manager, works)
    if not owner:
        raise _Broken(f"there is no {shown}", _install_command(repo, folder))
    if not os.access(path, os.X_OK):
        raise _Broken(f"{shown} is not executable", f"chmod +x {shlex.quote(shown)}")
    if marked.BEGIN in (script := scripts.read(hooks_path.user_script(folder, stage))):
        if ".husky" in folder:
            _check_switch("HUSKY")
        # Each of husky's scripts finds the user's by its own name.
        if hooks_path.is_husky(folder) and not (owner == "user" and re.search(r"\$\{?0", scripts.read(path))):
            raise _Broken(f"{shown} is no longer husky's script", _install_command(repo, folder))
        if not hooks_path.calls_us(script):
            raise _Broken("its line is commented out")
        check_alias(repo, works)
        return f"runs from {repo.relative(hooks_path.user_script(folder, stage))}", None
    if owner == "ledgergate":
        _check_program(scripts.program_in(scripts.read(path)), works)
        return f"runs from {shown}", None
    if owner in pre_commit.MANAGERS:
        return _under_manager(repo, path, stage, owner, works)
    own_config = scripts.read(os.path.join(repo.root, lefthook.OWN_CONFIG))
    if owner == "lefthook" and lefthook.is_in_config(repo) and f"{stage}:" in own_config:
        _check_switch("LEFTHOOK")
        check_alias(repo, works)
        return "runs through lefthook", None
    raise _Broken(
        f"{shown} is {'another script' if owner == 'user' else f'from {owner}'}, which does not call ledgergate"
    )


def _of_large_files_under_lefthook(repo: Repository, folder: str) -> tuple[str, str | None]:
    config = scripts.read(path := lefthook.config_path(repo))
    if lefthook.skips_lfs(config) and not (lfs.is_called_by(config) or large_files.is_called_by_another(folder)):
        raise _Broken("lefthook is told not to upload its files", f"take skip_lfs out of {repo.relative(path)}")
    return "uploads through lefthook", None


def _of_large_files(repo: Repository, folder: str) -> tuple[str, str | None]:
    large_files.check_program()
    path = os.path.join(folder, "pre-push")
    owner = scripts.owner(path)
    if owner == "lefthook":
        return _of_large_files_under_lefthook(repo, folder)
    if large_files.is_called_by_another(folder) or lfs.is_its_own_hook(scripts.read(path)):
        return "uploads from its own line in a pre-push script", None
    if owner in pre_commit.MANAGERS and lfs.is_called_by(scripts.read(f"{path}.legacy")):
        return f"uploads through {owner}", None
    script = f"{path}.legacy" if owner in pre_commit.MANAGERS else hooks_path.user_script(folder, "pre-push")
    if owner and (scripts.owner(script) == "ledgergate" or hooks_path.calls_us(scripts.read(script))):
        return "uploads from our pre-push hook", None
    raise _Broken("no pre-push hook uploads its files", _INSTALL)


def health(name: str, follow: Callable[[], tuple[str, str | None]]) -> Health:
    try:
        return Health(name, True, *follow())
    except LedgergateError as error:
        return Health(name, False, str(error), error.fix)


def examine(repo: Repository, works: _Test = _starts) -> list[Health]:
    folder, stages = hooks_folder(repo), [scripts.SERVER_HOOK] if repo.bare else list(scripts.HOOKS)
    return [health(stage, partial(_trace, repo, folder, stage, works)) for stage in stages]


def examine_large_files(repo: Repository) -> list[Health]:
    """Nothing, where Git LFS is not set up."""
    return (
        [health("git-lfs", partial(_of_large_files, repo, hooks_folder(repo)))] if large_files.is_set_up(repo) else []
    )


def has_any(repo: Repository) -> bool:
    return any(one.runs for one in examine(repo, _is_there))


def examine_shell(repo: Repository) -> list[Health]:
    return [Health("this shell", False, _TURNED_OFF, _WITH_HOOKS)] if settings.shell_turns_hooks_off(repo) else []


def gap(repo: Repository, are_turned_off: bool | None = None) -> Gap | None:
    """The hooks that won't run here, as far as their files tell. No program is started to find out.

    `are_turned_off` says whether git will be run with its hooks off. By default, our own shell tells.
    """
    try:
        broken = [one for one in examine(repo, _is_there) if not one.runs]
    except (OSError, ValueError):  # A script that can't be read must not stop the command that only mentions it.
        return None
    if not broken and (settings.shell_turns_hooks_off(repo) if are_turned_off is None else are_turned_off):
        return Gap(list(scripts.HOOKS), _TURNED_OFF, _WITH_HOOKS)
    return Gap([one.hook for one in broken], broken[0].message, broken[0].fix or _INSTALL) if broken else None
