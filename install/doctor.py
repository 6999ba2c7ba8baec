"""Whether each hook will really run in this clone. It follows the scripts, and runs none of the user's."""

import os
import re
import shlex
import shutil
import subprocess
from typing import NamedTuple

from ledgergate.install import hooks_path, lefthook, marked, pre_commit, scripts, setup
from ledgergate.repo.errors import LedgergateError
from ledgergate.repo.repository import Repository
from ledgergate.repo.settings import hooks_folder

_INSTALL = "ledgergate install"


class Health(NamedTuple):
    hook: str
    runs: bool
    message: str
    fix: str | None = None


class _Broken(LedgergateError):
    def __init__(self, message: str, fix: str = _INSTALL):
        super().__init__(message, fix=fix)


def _check_program(command: list[str]) -> None:
    try:
        works = (
            bool(command) and not subprocess.run([*command, "--version"], capture_output=True, timeout=30).returncode
        )
    except (OSError, subprocess.TimeoutExpired):
        works = False
    if not works:
        raise _Broken(f"its environment is gone or broken: {shlex.join(command)} does not run")


def _check_alias(repo: Repository) -> None:
    alias = repo.settings.get(setup.ALIAS)
    if not alias and not shutil.which("git-ledgergate"):
        raise _Broken("it calls `git ledgergate`, which is not set up in this clone")
    _check_program(shlex.split(alias.removeprefix("!")) if alias else ["git-ledgergate"])


def _check_switch(name: str) -> None:
    if os.environ.get(name) in ("0", "false"):
        raise _Broken(f"{name}={os.environ[name]} is set", f"unset {name}")


def _install_command(repo: Repository, folder: str) -> str:
    if hooks_path.is_husky(folder):
        return "npx husky"
    return f"{_INSTALL} --server" if repo.bare else _INSTALL


def _under_manager(repo: Repository, path: str, stage: str, manager: str) -> tuple[str, str | None]:
    script = scripts.read(path)
    if not pre_commit.interpreter_exists(script):
        raise _Broken(
            f"the environment that {manager} was installed from is gone",
            _INSTALL if manager == "pre-commit" else "prek install",
        )
    config = pre_commit.read_config(repo)
    entry = next((h for h in pre_commit.hooks_in(config) if h.get("id") == f"ledgergate-{scripts.HOOKS[stage]}"), None)
    if (
        not config
        and "--skip-on-missing-config" not in script
        and not os.path.exists(os.path.join(repo.root, "prek.toml"))
    ):
        raise _Broken(f"{manager} has no {pre_commit.CONFIG}")
    if entry and str(entry.get("entry", "")).startswith("git ledgergate"):
        _check_alias(repo)
    if scripts.owner(f"{path}.legacy") == "ledgergate" and os.access(f"{path}.legacy", os.X_OK):
        _check_program(scripts.program_in(scripts.read(f"{path}.legacy")))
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


def _trace(repo: Repository, folder: str, stage: str) -> tuple[str, str | None]:
    path = os.path.join(folder, stage)
    owner, shown = scripts.owner(path), repo.relative(path) or path
    for name in ("SKIP", "PREK_SKIP"):
        if f"ledgergate-{scripts.HOOKS.get(stage)}" in re.split(r"[\s,]+", os.environ.get(name, "")):
            raise _Broken(f"{name} names it", f"unset {name}")
    if not owner and (manager := pre_commit.registered(repo, stage)):
        return _under_manager(repo, path, stage, manager)
    if not owner:
        raise _Broken(f"there is no {shown}", _install_command(repo, folder))
    if not os.access(path, os.X_OK):
        raise _Broken(f"{shown} is not executable", f"chmod +x {shlex.quote(shown)}")
    if marked.BEGIN in (script := scripts.read(hooks_path.user_script(folder, stage))):
        if ".husky" in folder:
            _check_switch("HUSKY")
        if not re.search(r"(?m)^[^#\n]*git ledgergate hook", script):
            raise _Broken("its line is commented out")
        _check_alias(repo)
        return f"runs from {repo.relative(hooks_path.user_script(folder, stage))}", None
    if owner == "ledgergate":
        _check_program(scripts.program_in(scripts.read(path)))
        return f"runs from {shown}", None
    if owner in pre_commit.MANAGERS:
        return _under_manager(repo, path, stage, owner)
    own_config = scripts.read(os.path.join(repo.root, lefthook.OWN_CONFIG))
    if (
        owner == "lefthook"
        and lefthook.OWN_CONFIG in scripts.read(lefthook.config_path(repo))
        and f"{stage}:" in own_config
    ):
        _check_switch("LEFTHOOK")
        _check_alias(repo)
        return "runs through lefthook", None
    raise _Broken(
        f"{shown} is {'another script' if owner == 'user' else f'from {owner}'}, which does not call ledgergate"
    )


def examine(repo: Repository) -> list[Health]:
    folder, results = hooks_folder(repo), []
    for stage in [scripts.SERVER_HOOK] if repo.bare else scripts.HOOKS:
        try:
            results.append(Health(stage, True, *_trace(repo, folder, stage)))
        except LedgergateError as error:
            results.append(Health(stage, False, str(error), error.fix))
    return results
