"""Installing beside lefthook. It rewrites the hook scripts whenever its config changes, so we go in its config."""

import os

from ledgergate.install import marked, scripts
from ledgergate.install.journal import Journal
from ledgergate.repo.repository import Repository

OWN_CONFIG = ".lefthook-ledgergate.yml"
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


def _commands(stage: str, kept: bool) -> str:
    # Without files of its own, a command is skipped when nothing is staged or when a push has no new files.
    always = f" # {{files}}'\n      files: echo {OWN_CONFIG}\n"
    if stage == "pre-push":
        always += "      use_stdin: true\n"
    arguments = {"pre-commit": "", "commit-msg": ' --direct "{1}"', "pre-push": " --direct"}[stage]
    commands = f"{stage}:\n  commands:\n    ledgergate:\n"
    commands += f"      run: 'git ledgergate hook {scripts.HOOKS[stage]}{arguments}{always}"
    if kept:
        call = f'hook="$(git rev-parse --git-path hooks)/../{scripts.KEPT}/{stage}"; [ ! -x "$hook" ] || "$hook" {{0}}'
        commands += f"    before-ledgergate:\n      run: '{call}{always}"
    return commands


def install(journal: Journal, folder: str, model: str) -> None:
    repo, commands = journal.repo, [f"{scripts.SIGNATURE}\n"]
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
        commands.append(_commands(stage, os.path.lexists(kept)))
    journal.write(os.path.join(repo.root, OWN_CONFIG), "".join(commands).encode())
