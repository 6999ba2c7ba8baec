"""Choosing how to hook in, by the project's files, and undoing either way."""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..repo import alias
from ..repo.errors import LedgergateError
from ..repo.repository import Repository
from ..repo.settings import has_hooks_path, hooks_folder
from ..report import program
from . import agents, calls, managers, marked, merge_driver, pre_commit, scripts
from .journal import Journal
from .managers import husky, lefthook

_WORKTREES = "/.claude/worktrees/\n/.gemini/worktrees/\n/.worktrees/"  # `git add -A` would add each as a submodule.


class Installed(NamedTuple):
    how: str
    changed: list[str]
    problems: list[LedgergateError]  # each of a config that could not be edited

    @property
    def shared(self) -> list[str]:
        """The changed files that are in the working tree."""
        return [path for path in self.changed if not (path.startswith(".git/") or os.path.isabs(path))]


def in_clone(repo: Repository, harnesses: Sequence[str]) -> Installed:
    if repo.bare:
        raise LedgergateError("this repository has no working tree", fix="ledgergate install --server")
    repo.require_writable("installing the hooks")
    journal, folder, found = Journal(repo), hooks_folder(repo), managers.found(repo)
    if os.path.realpath(folder) == repo.root and not repo.settings.get("core.hookspath"):
        raise LedgergateError("core.hooksPath is empty, so git runs no hooks", fix="git config --unset core.hooksPath")
    agents.install(journal, harnesses)
    problems: list[LedgergateError] = []
    for manager, path in found or ([] if has_hooks_path(repo) else [(pre_commit, pre_commit.config_path(repo))]):
        try:
            manager.install(journal, path)
        except LedgergateError as error:
            problems.append(error)
            found = [other for other in found if other[0] is not manager]
    if _is_gits_own(repo, folder):
        for stage in _stages_without_us(repo, folder):
            scripts.place(journal, folder, stage)
    elif not husky.in_use(repo):
        scripts.place_over(journal, folder)
    journal.configure(alias.KEY, alias.definition(program.command()))
    _configure_git(journal)
    places = (f"{repo.relative(path)}{'/' if os.path.isdir(path) else ''}" for _, path in found)
    return Installed(f"in {' and '.join(places) or 'this clone'}", list(dict.fromkeys(journal.changed)), problems)


def from_entry(repo: Repository, stage: str) -> list[str]:
    """Install for an entry in a pre-commit config, which has just been run. Return the stages that got a script."""
    journal, folder, placed = Journal(repo), hooks_folder(repo), []
    if repo.read_only or not _is_gits_own(repo, folder) or not pre_commit.runs(repo, folder, stage):
        return []
    for one in _stages_without_us(repo, folder):
        script = scripts.read(scripts.place_of(folder, one))
        is_outdated = scripts.FOR_ENTRY in script and scripts.program_in(script) != program.command()
        if pre_commit.has_entry(repo, one) and (is_outdated or scripts.SIGNATURE not in script):
            scripts.place(journal, folder, one, for_entry=True)
            placed.append(one)
    if placed:
        _configure_git(journal)
    return placed


def on_server(repo: Repository) -> list[str]:
    if not repo.bare:
        raise LedgergateError("--server is for a bare repository", fix="run it in the repository that is pushed to")
    repo.require_writable("installing the hook")
    journal = Journal(repo)
    scripts.place(journal, hooks_folder(repo), scripts.SERVER_HOOK)
    return journal.changed


def remove(repo: Repository) -> list[str]:
    repo.require_writable("removing the hooks")
    journal, found = Journal(repo), managers.found(repo)
    folder = hooks_folder(repo) if repo.bare else os.path.join(repo.common_dir, "hooks")
    journal.restore_files()
    # What the journal could not restore was edited since, was moved by a manager, or came with a clone.
    for stage in (*calls.HOOKS, scripts.SERVER_HOOK):
        hook = os.path.join(folder, stage)
        if scripts.owner(hook) == "lefthook" and scripts.KEPT in scripts.read(f"{hook}.old"):
            journal.replace(hook, None)  # It took the place of the user's own script for our sake.
        for path in (hook, f"{hook}.legacy", f"{hook}.old"):
            if scripts.owner(path) == "ledgergate":
                journal.replace(path, None)
        journal.take_out(hook, marked.strip)
    for manager, path in found:
        manager.remove(journal, path)
    if not repo.bare:
        journal.take_out(pre_commit.config_path(repo), pre_commit.without_entries)
        for name in ("attributes", "exclude"):
            journal.take_out(os.path.join(repo.common_dir, "info", name), marked.strip)
        agents.remove_leftovers(journal)
    journal.restore_the_rest()
    for place in (folder, *(path for manager, path in found if manager is husky)):
        scripts.forget_neighbours(place)
    return list(dict.fromkeys(journal.changed))


def _is_gits_own(repo: Repository, folder: str) -> bool:
    return os.path.realpath(folder) == os.path.realpath(os.path.join(repo.common_dir, "hooks"))


def _stages_without_us(repo: Repository, folder: str) -> Iterator[str]:
    """Yield the stages at which no manager's script leads to our line, and which so need our own script."""
    config = lefthook.find(repo)
    for stage in calls.HOOKS:
        path = os.path.join(folder, stage)
        is_lefthooks = config and scripts.owner(path) == "lefthook" and lefthook.calls_us(config, stage)
        if not (is_lefthooks or calls.is_in(scripts.read(path))):
            yield stage


def _configure_git(journal: Journal) -> None:
    merge_driver.register(journal)
    exclude = os.path.join(journal.repo.common_dir, "info", "exclude")
    journal.edit(exclude, lambda old: marked.block(_WORKTREES) + marked.strip(old))
