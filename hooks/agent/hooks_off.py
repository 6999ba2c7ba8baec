"""A git command that would pass our hooks by, in a shell that turns git's hooks off."""

import os
from collections.abc import Iterable
from itertools import pairwise

from ...install import doctor
from ...repo import settings
from ...repo.git import foreign_environment
from ...repo.repository import NotARepository, Repository
from . import commands
from .commands import Call

_CHANGE_NOTHING = {"--abort", "--dry-run", "--help", "-h"}


def first_ungated(steps: Iterable[tuple[Call, str]], usual: str) -> str | None:
    """Its subcommand. A command is taken to run in `usual` if its folder can't be told, or is yet to be made."""
    for call, folder in steps:
        words = commands.split_git(call.arguments)[1] if call.program == "git" else []
        is_dry = _CHANGE_NOTHING.intersection(words) or (words[:1] == ["push"] and "-n" in words)
        if words and words[0] in settings.GATED_COMMANDS and not is_dry:
            options = pairwise(call.arguments[: -len(words)])
            folder = os.path.join(folder, *(os.path.expanduser(value) for name, value in options if name == "-C"))
            if _has_our_hooks(folder if os.path.isdir(folder) else usual):
                return words[0]
    return None


def _has_our_hooks(folder: str) -> bool:
    try:
        return doctor.has_any(Repository(folder, foreign_environment()))
    except NotARepository:
        return False
