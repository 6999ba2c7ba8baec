"""A folder in the working tree for what must outlast a command while the git directory is read-only.

A sandbox may give each command a temporary folder of its own, so that is no place for it.
"""

import contextlib
import json
import os
import re
from collections.abc import Mapping

from . import cache, files
from . import state as states
from .errors import LedgergateError
from .git import Git
from .repository import STAND_IN

COMMANDS, OBJECTS, STATE = "commands", "objects", "state"
_IGNORE, _CLONE, _UNSTAGED = ".gitignore", "clone", "unstaged"


class StandIn:
    """A commit can bring a folder of this name, too. Only one that was made in this clone is read, or written to."""

    def __init__(self, git: Git, git_dir: str):
        self._git, self._git_dir = git, git_dir
        self._folder = os.path.join(git.cwd, STAND_IN)
        self._is_examined = False

    def path(self, *names: str) -> str:
        return os.path.join(self._folder, *names)

    def is_ours(self) -> bool:
        if not os.path.isfile(self.path(_CLONE)):
            return False
        self._is_examined = self._is_examined or self._is_plain_and_untracked()
        return self._is_examined and files.read_bytes(self.path(_CLONE)) == self._mark()

    def _mark(self) -> bytes:
        """It outlasts a move of the clone, and nobody who writes a commit or a patch elsewhere knows it."""
        return str(os.stat(self._git_dir).st_ino).encode()

    def _is_plain_and_untracked(self) -> bool:
        if os.path.islink(self._folder) or not os.path.isdir(self._folder):
            return False
        for parent, folders, names in os.walk(self._folder):
            if any(os.path.islink(os.path.join(parent, name)) for name in (*folders, *names)):
                return False
        return not self._git.run("ls-files", "--", f":(icase,literal){STAND_IN}")

    def check_usable(self) -> None:
        if not os.path.lexists(self._folder) or self.is_ours():
            return
        # A command that was killed while it made or removed the folder leaves only hidden files.
        if self._is_plain_and_untracked() and all(name.startswith(".") for name in os.listdir(self._folder)):
            return
        raise LedgergateError(
            f"the git directory is read-only, and {STAND_IN}, which would stand in for it, was not made in this clone",
            fix=f"remove {STAND_IN}, with `git rm -r` outside the sandbox if git tracks it",
        )

    def read(self, *names: str) -> bytes | None:
        return files.read_bytes(self.path(*names)) if self.is_ours() else None

    def write(self, data: bytes, *names: str, mode: int | None = None) -> None:
        if not self.is_ours():
            self.check_usable()
            files.write_atomic(self.path(_IGNORE), b"*\n")
            files.write_atomic(self.path(_CLONE), self._mark())
        files.write_atomic(self.path(*names), data, mode)

    def names(self, *folder: str) -> list[str]:
        """Of what is named by a hash, as typed commands and git's objects are."""
        found = os.listdir(self.path(*folder)) if os.path.isdir(self.path(*folder)) else []
        return [name for name in found if re.fullmatch("[0-9a-f]+", name)]

    def state(self) -> states.State:
        """The state in the git directory is the newer one, if it has changed since ours was made from it."""
        real = states.stored(self._git_dir)
        made_from, _, own = (self.read(STATE) or b"").partition(b"\n")
        state = states.parse(real)
        return states.parse(own)._replace(moved=state.moved) if made_from == _fingerprint(real) else state

    def save_state(self, state: states.State) -> None:
        self.write(_fingerprint(states.stored(self._git_dir)) + b"\n" + states.dump(state), STATE)

    def unstaged(self) -> dict[str, str]:
        """Each file that a command would have staged, and the blob that the index had for it then, if any."""
        try:
            return {path: oid for path, oid in json.loads(self.read(_UNSTAGED) or b"{}").items() if type(oid) is str}
        except (ValueError, AttributeError, RecursionError):
            return {}

    def may_be_stashed(self) -> bool:
        """Whether a stash was made since files were left unstaged. They will wait again when it is popped."""
        made = self._git.maybe("rev-list", "-1", "--timestamp", "refs/stash", "--") if self.unstaged() else None
        return bool(made and int(made.split()[0]) >= int(os.path.getmtime(self.path(_UNSTAGED))))

    def save_unstaged(self, unstaged: Mapping[str, str]) -> None:
        self.write(json.dumps(unstaged, indent=1).encode(), _UNSTAGED)

    def discard(self, *names: str) -> None:
        import shutil

        for path in map(self.path, names):
            with contextlib.suppress(OSError):
                shutil.rmtree(path) if os.path.isdir(path) else os.unlink(path)

    def remove(self) -> None:
        """In such an order that git ignores whatever is left if this is cut short."""
        with contextlib.suppress(OSError):
            self.discard(*set(os.listdir(self._folder)) - {_CLONE, _IGNORE}, _CLONE, _IGNORE)
            os.rmdir(self._folder)

    def locked(self) -> contextlib.AbstractContextManager[None]:
        """The git directory itself is the lock: it is always there, and a lock needs no right to write."""
        return files.locked_as_it_is(self._git_dir)


def _fingerprint(data: bytes) -> bytes:
    return cache.fingerprint(data.decode("latin-1")).hex().encode()
