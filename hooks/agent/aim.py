"""Whether a command is aimed at a repository that has nothing to do with ledgergate. If unknown, it is not."""

import os
from itertools import pairwise

from ...repo import seen
from . import commands
from .commands import Call

_FOR_EVERY_REPOSITORY = {"--global", "--system", "--file", "-f"}
_SIGNS = (".ledgergate.yaml", ".agent-work/sessions")


class Aim:
    """It follows one script, which starts in `folder`."""

    def __init__(self, folder: str):
        self._start = folder
        self._made: set[str] = set()  # the repositories that the script itself makes
        self._last: Call | None = None
        # A `cd` that may not have run counts only for the commands that `&&` ties to it.
        self._in_block = self._has_doubtful_cd = self._is_lost = False

    def follow(self, call: Call) -> None:
        if self._last and self._last.end != "&&" and self._has_doubtful_cd:
            self._is_lost = True
        if call.program in ("cd", "pushd"):
            is_conditional = self._in_block or (self._last is not None and self._last.end in ("&&", "||"))
            self._has_doubtful_cd |= is_conditional or call.end in ("&", "|")
        self._last, self._in_block = call, self._in_block or call.is_in_block
        subcommand, *rest = (call.program == "git" and commands.split_git(call.arguments)[1]) or [""]
        if subcommand == "init":
            named = [word for before, word in pairwise(["", *rest]) if before != "-b" and not word.startswith("-")]
            self._made.add(self._path(call, *named[-1:]))

    def is_elsewhere(self, call: Call, file: str | None = None) -> bool:
        """Of the command, or of a file that it changes."""
        if call.program in commands.EXPORTS:  # It lasts, and the next command may be for any repository.
            return False
        if "config" in call.arguments and _FOR_EVERY_REPOSITORY.intersection(call.arguments):
            return False
        path = self._path(call, *filter(None, [file]))
        place = None if "$" in path or self._is_lost else seen.place_of(os.path.realpath(path))
        made = [top for top in self._made if f"{path}{os.sep}".startswith(f"{top}{os.sep}")]
        if any(not os.path.lexists(os.path.join(top, ".git")) for top in made):
            return True
        return bool(place and (file or os.path.exists(path)) and not _has_ledgergate(place))

    def _path(self, call: Call, *below: str) -> str:
        own = call.arguments[: -len(commands.split_git(call.arguments)[1]) or None] if call.program == "git" else []
        options = list(pairwise(part for word in own for part in word.split("=", 1)))
        folders = [value for name, value in options if name == "-C"]
        git_dirs = [call.variables.get("GIT_DIR", ""), *(value for name, value in options if name == "--git-dir")]
        parts = (call.folder, *folders, *(below or git_dirs[-1:]))
        return os.path.normpath(os.path.join(self._start, *(call.expanded(part) for part in parts)))


def _has_ledgergate(place: seen.Place) -> bool:
    signs = [os.path.join(place.root, sign) for sign in _SIGNS]
    return any(map(os.path.exists, [*signs, os.path.join(place.common_dir, "ledgergate", "install.json")]))
