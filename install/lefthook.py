"""Installing beside lefthook. It rewrites the hook scripts whenever its config changes, so we go in its config."""

import functools
import io
import os
import re
import textwrap
from typing import Any

from ledgergate.install import calls, marked, scripts
from ledgergate.install.journal import Journal
from ledgergate.repo import lfs, text
from ledgergate.repo.errors import LedgergateError
from ledgergate.repo.repository import Repository

OWN_CONFIG = ".lefthook-ledgergate.yml"
_OURS, _KEPT = "ledgergate", "before-ledgergate"  # the commands in it
LOCAL_CONFIG = "lefthook-local.yml"
_YAML_CONFIGS = [f"{start}lefthook.{end}" for start in ("", ".", ".config/") for end in ("yml", "yaml")]


def config_path(repo: Repository) -> str:
    """Beside a config in TOML or JSON, lefthook still reads a local one in YAML."""
    paths = [os.path.join(repo.root, name) for name in _YAML_CONFIGS]
    return next(filter(os.path.exists, paths), os.path.join(repo.root, LOCAL_CONFIG))


def template(folder: str) -> str | None:
    """One of lefthook's scripts, if it is in use."""
    paths = (os.path.join(folder, name) for name in sorted(os.listdir(folder) if os.path.isdir(folder) else ()))
    return next(
        (path for path in paths if "." not in os.path.basename(path) and scripts.owner(path) == "lefthook"), None
    )


def is_in_config(repo: Repository) -> bool:
    return OWN_CONFIG in scripts.read(config_path(repo)) and os.path.exists(os.path.join(repo.root, OWN_CONFIG))


def skips_lfs(config: str) -> bool:
    """Otherwise lefthook runs Git LFS's hooks by itself."""
    return bool(re.search(r"(?m)^skip_lfs:\s*true", config))


def _call(stage: str) -> str:
    arguments = {"pre-commit": "", "commit-msg": ' --direct "{1}"', "pre-push": " --direct"}[stage]
    return f"git ledgergate hook {scripts.HOOKS[stage]}{arguments}"


def _script(stage: str, name: str) -> str:
    """Without `{files}` of its own, a command is skipped when nothing is staged or when a push has no new files."""
    if name == _KEPT:
        kept = f"hooks=$(git rev-parse --git-path hooks)\nhook=$hooks/../{scripts.KEPT}/{stage}\n"
        return kept + '[ ! -x "$hook" ] || "$hook" {0} # {files}\n'
    start = calls.ONLY_IN_A_COMMIT if stage == "pre-commit" else ""
    return start + calls.if_installed(f"  {_call(stage)} # {{files}}\n", stage)


def _released_script(stage: str, name: str) -> str:
    kept = f'hook="$(git rev-parse --git-path hooks)/../{scripts.KEPT}/{stage}"; [ ! -x "$hook" ] || "$hook" {{0}}'
    return f"{kept if name == _KEPT else _call(stage)} # {{files}}"


def _command(stage: str, name: str) -> Any:
    keys = f"run: |\n{textwrap.indent(_script(stage, name), '  ')}files: echo {OWN_CONFIG}\n"
    return marked.document(keys + ("use_stdin: true\n" if stage == "pre-push" else ""))


def _mapping(parent: dict[str, Any], key: str) -> dict[str, Any]:
    if not isinstance(found := parent.get(key) or {}, dict):
        raise LedgergateError(f"`{key}` must be a mapping", line=1, fix="delete the file, and install again")
    return found


def _with_commands(old: str, wanted: list[tuple[str, str]]) -> str:
    """Adds the commands that are missing, and renews a `run` that is still as released. The user's edits stay."""
    from ruamel.yaml import YAML

    config, is_changed = marked.document(old), False
    for stage in scripts.HOOKS:
        commands = _mapping(_mapping(config, stage), "commands")
        for name in (_OURS, _KEPT):
            if name not in commands and (stage, name) in wanted:
                commands[name] = _command(stage, name)
            elif str(_mapping(commands, name).get("run")).split() == _released_script(stage, name).split():
                commands[name]["run"] = _command(stage, name)["run"]
            else:
                continue
            config[stage] = _mapping(config, stage)
            config[stage]["commands"], is_changed = commands, True
    if not is_changed:
        return old
    out, writer = io.StringIO(), YAML(typ="rt", pure=True)
    writer.indent(mapping=2, sequence=4, offset=2)
    writer.width = 4096
    writer.dump(config, out)
    body = out.getvalue().replace(f"{scripts.SIGNATURE}\n", "", 1)
    return f"---\n{scripts.SIGNATURE}\n{body}".replace("\n", text.line_ending(old))


def bring_up_to_date(journal: Journal) -> None:
    if os.path.exists(path := os.path.join(journal.repo.root, OWN_CONFIG)):
        journal.edit(path, functools.partial(_with_commands, wanted=[]))


def install(journal: Journal, folder: str, model: str) -> None:
    repo, wanted = journal.repo, [(stage, _OURS) for stage in scripts.HOOKS]
    config = config_path(repo)
    if OWN_CONFIG not in scripts.read(config):
        journal.edit(config, lambda old: marked.add_to_list(old, "extends", f"- {OWN_CONFIG}\n"))
    for stage in scripts.HOOKS:
        hook, kept = os.path.join(folder, stage), os.path.join(scripts.kept_folder(folder), stage)
        if scripts.owner(hook) not in (None, "lefthook", "ledgergate"):
            scripts.keep(journal, hook, stage)
        if scripts.owner(hook) != "lefthook":
            script = scripts.read(model).replace(f'run "{os.path.basename(model)}"', f'run "{stage}"')
            journal.write(hook, os.fsencode(script), executable=True)
        is_run_by_lefthook = lfs.is_its_own_hook(scripts.read(kept)) and not skips_lfs(scripts.read(config))
        if os.path.lexists(kept) and not is_run_by_lefthook:
            wanted.append((stage, _KEPT))
    journal.edit(os.path.join(repo.root, OWN_CONFIG), functools.partial(_with_commands, wanted=wanted))
