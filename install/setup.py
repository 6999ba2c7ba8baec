"""Choosing how to install in this repository, and undoing any of the ways."""

import os
from collections.abc import Sequence

from ledgergate.install import agents, entries, hooks_path, lefthook, marked, merge_driver, pre_commit, scripts
from ledgergate.install.journal import Journal
from ledgergate.repo import alias, config, files, text
from ledgergate.repo.errors import LedgergateError
from ledgergate.repo.repository import Repository
from ledgergate.repo.settings import has_hooks_path, hooks_folder
from ledgergate.report import program


def in_clone(repo: Repository, checkpoints: str | None, harnesses: Sequence[str]) -> tuple[str, list[str]]:
    """How it was installed, and the files that changed."""
    if repo.bare:
        raise LedgergateError("this repository has no working tree", fix="ledgergate install --server")
    repo.require_writable("installing the hooks")
    journal, folder = Journal(repo), hooks_folder(repo)
    if os.path.realpath(folder) == repo.root and not repo.settings.get("core.hookspath"):
        raise LedgergateError("core.hooksPath is empty, so git runs no hooks", fix="git config --unset core.hooksPath")
    # Files that may turn out to be unreadable come first, while nothing has changed yet.
    agents.install(journal, harnesses)
    for kind in (pre_commit, lefthook, hooks_path, agents):
        kind.bring_up_to_date(journal)
    real, standard = os.path.realpath(folder), os.path.join(os.path.realpath(repo.common_dir), "hooks")
    if model := lefthook.template(folder):
        how = "through lefthook"
        lefthook.install(journal, folder, model)
    elif real == standard and not has_hooks_path(repo) and not _awaits_its_manager(repo):
        pre_commit.install(journal, folder)
        owner = scripts.owner(os.path.join(folder, "pre-commit"))
        how = f"through {owner}" if owner in pre_commit.MANAGERS else "in .git/hooks"
    elif real == standard:
        how = "in .git/hooks"
        for stage in scripts.HOOKS:
            pre_commit.place_ahead(journal, os.path.join(folder, stage), stage)
    elif repo.relative(real) is not None and real != os.path.realpath(hooks_path.override_folder(repo)):
        how = "through husky" if ".husky" in real.split(os.sep) else f"in {repo.relative(real)}"
        hooks_path.install_inside(journal, real)
    else:
        shared = scripts.read(os.path.join(folder, ".forwards-to")) or folder
        how = f"ahead of the shared hooks in {shared}"
        hooks_path.install_over(journal, shared)
    journal.configure(alias.KEY, alias.definition(program.command()))
    merge_driver.register(journal)
    if checkpoints:
        # The user's own setting from here on, so `uninstall` leaves it.
        path = os.path.join(repo.root, config.NAME)
        old = files.read_bytes(path) or b""
        if (new := text.edit(old, lambda old: marked.set_key(old, "checkpoints", checkpoints))) != old:
            journal.replace(path, new)
    return how, list(dict.fromkeys(journal.changed))


def _awaits_its_manager(repo: Repository) -> bool:
    """Whether the team calls us from husky or lefthook, which a new clone has yet to set up."""
    if "ledgergate-" in scripts.read(pre_commit.config_path(repo)):
        return False
    return lefthook.is_in_config(repo) or bool(hooks_path.committed_scripts(repo))


def on_server(repo: Repository) -> list[str]:
    if not repo.bare:
        raise LedgergateError("--server is for a bare repository", fix="run it in the repository that is pushed to")
    repo.require_writable("installing the hook")
    journal = Journal(repo)
    scripts.place_shim(journal, os.path.join(hooks_folder(repo), scripts.SERVER_HOOK), scripts.SERVER_HOOK)
    return journal.changed


def remove(repo: Repository) -> list[str]:
    repo.require_writable("removing the hooks")
    journal, folder = Journal(repo), os.path.realpath(hooks_folder(repo))
    journal.restore_files()
    places = [hooks_path.user_script(folder, stage) for stage in (*scripts.HOOKS, scripts.SERVER_HOOK)]
    own = [*places, *(f"{place}.legacy" for place in places), os.path.join(repo.root, lefthook.OWN_CONFIG)]
    for path in own:
        if scripts.owner(path) == "ledgergate":
            journal.replace(path, None)
    # What the journal could not restore was edited since, or came with a clone.
    strippers = dict.fromkeys([*places, lefthook.config_path(repo), merge_driver.attributes_path(repo)], marked.strip)
    for path, strip in {**strippers, pre_commit.config_path(repo): _without_entries}.items():
        if marked.BEGIN in scripts.read(path):
            journal.replace(path, text.edit(files.read_bytes(path) or b"", strip))
    if not repo.bare:
        agents.remove_leftovers(journal)
    journal.restore_the_rest()
    scripts.forget_neighbours(os.path.dirname(places[0]))
    return list(dict.fromkeys(journal.changed))


def _without_entries(old: str) -> str:
    """pre-commit rejects a `repos` that is left with no value."""
    new = entries.removed(old)
    if "repos:" in new and marked.document(new).get("repos", []) is None:
        return new.replace("repos:", "repos: []", 1)
    return new
