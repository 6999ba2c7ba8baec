"""A git command that names the clone's own hooks. Gemini's shell turns the hooks off, so there it has to."""

import os
import shlex
from collections.abc import Iterable, Iterator
from itertools import pairwise

from ledgergate.hooks.agent import commands
from ledgergate.hooks.agent.commands import Call
from ledgergate.repo import settings
from ledgergate.repo.git import foreign_environment
from ledgergate.repo.repository import NotARepository, Repository

_GATED = ("commit", "merge", "push")
_CHANGE_NOTHING = {"--abort", "--dry-run", "--help", "-h"}
_KEY = "core.hookspath"


def _git_commands(steps: Iterable[tuple[Call, str]], usual: str) -> Iterator[tuple[dict[str, str], list[str], str]]:
    """Of each: its settings, its words from the subcommand on, and its folder. That is `usual` if it can't be told."""
    for call, folder in steps:
        if call.program == "git":
            given, words = commands.split_git(call.arguments)
            options = call.arguments[: len(call.arguments) - len(words)]
            moves = (value for option, value in pairwise(options) if option == "-C")
            folder = os.path.join(folder, *map(os.path.expanduser, moves))
            yield given, words, folder if os.path.isdir(folder) else usual


def _repository(folder: str) -> Repository | None:
    try:
        return Repository(folder, foreign_environment())
    except NotARepository:
        return None


def named_rightly(steps: Iterable[tuple[Call, str]], usual: str) -> set[str]:
    """The values of `-c core.hooksPath` that lead to the hooks which git would run anyway."""
    return {
        value
        for given, _, folder in _git_commands(steps, usual)
        if (value := given.get(_KEY))
        and (repo := _repository(folder))
        and os.path.realpath(os.path.join(repo.root, value)) == os.path.realpath(settings.hooks_folder(repo))
    }


def left_off(steps: Iterable[tuple[Call, str]], usual: str) -> str | None:
    """How to write the first command that would pass our hooks by, in a shell that turns them off."""
    from ledgergate.install import doctor

    for given, words, folder in _git_commands(steps, usual):
        is_dry = _CHANGE_NOTHING.intersection(words) or (words[:1] == ["push"] and "-n" in words)
        if words and words[0] in _GATED and _KEY not in given and not is_dry:
            repo = _repository(folder)
            if repo and doctor.has_any(repo):
                return shlex.join(["git", *settings.hooks_option(repo), words[0]])
    return None
