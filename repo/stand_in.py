"""A folder in the working tree for what must outlast a command while the git directory is read-only.

A sandbox may give each command a temporary folder of its own, so that is no place for it.
"""

import contextlib
import json
import os
import shutil
from collections.abc import Mapping

from . import cache, files
from . import state as states
from .errors import LedgergateError
from .git import Git
from .probe import STAND_IN

_IGNORE, _CLONE, _STATE, _UNSTAGED = ".gitignore", "clone", "state", "unstaged"


class StandIn:
    """The folder. A commit can bring one of this name too, so only one that was made in this clone is used."""

    def __init__(self, git: Git, git_dir: str):
        self._git, self._git_dir = git, git_dir
        self._folder = os.path.join(git.cwd, STAND_IN)
        self._is_examined = False

    def _path(self, name: str) -> str:
        return os.path.join(self._folder, name)

    def is_ours(self) -> bool:
        if not os.path.isfile(self._path(_CLONE)):
            return False
        self._is_examined = self._is_examined or self._is_plain_and_untracked()
        return self._is_examined and files.read_bytes(self._path(_CLONE)) == self._mark()

    def _mark(self) -> bytes:
        """Return this clone's mark. It outlasts a move, and nobody who writes a commit elsewhere knows it."""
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

    def _read(self, name: str) -> bytes | None:
        return files.read_bytes(self._path(name)) if self.is_ours() else None

    def _write(self, data: bytes, name: str) -> None:
        if not self.is_ours():
            self.check_usable()
            files.write_atomic(self._path(_IGNORE), b"*\n")
            files.write_atomic(self._path(_CLONE), self._mark())
        files.write_atomic(self._path(name), data)

    def state(self) -> states.State:
        """Return the state that was saved here, unless the one in the git directory has changed since."""
        real = states.stored(self._git_dir)
        made_from, _, own = (self._read(_STATE) or b"").partition(b"\n")
        state = states.parse(real)
        return states.parse(own)._replace(moved=state.moved) if made_from == _fingerprint(real) else state

    def save_state(self, state: states.State) -> None:
        self._write(_fingerprint(states.stored(self._git_dir)) + b"\n" + states.dump(state), _STATE)

    def move_state_home(self) -> None:
        if (state := self.state()) != states.load(self._git_dir):
            states.save(self._git_dir, state)
        self._discard(_STATE)

    def unstaged(self) -> dict[str, str]:
        """Return each file that a command would have staged, with the blob that the index had for it then."""
        try:
            return {path: oid for path, oid in json.loads(self._read(_UNSTAGED) or b"{}").items() if type(oid) is str}
        except (ValueError, AttributeError, RecursionError):
            return {}

    def may_be_stashed(self) -> bool:
        """Whether a stash was made since files were left unstaged. They will wait again when it is popped."""
        made = self._git.maybe("rev-list", "-1", "--timestamp", "refs/stash", "--") if self.unstaged() else None
        return bool(made and int(made.split()[0]) >= int(os.path.getmtime(self._path(_UNSTAGED))))

    def save_unstaged(self, unstaged: Mapping[str, str]) -> None:
        self._write(json.dumps(unstaged, indent=1).encode(), _UNSTAGED)

    def _discard(self, *names: str) -> None:
        for path in map(self._path, names):
            with contextlib.suppress(OSError):
                if os.path.isdir(path):
                    shutil.rmtree(path)
                else:
                    os.unlink(path)

    def remove(self) -> None:
        """Delete the folder, in such an order that git ignores whatever is left if this is cut short."""
        with contextlib.suppress(OSError):
            self._discard(*set(os.listdir(self._folder)) - {_CLONE, _IGNORE}, _CLONE, _IGNORE)
            os.rmdir(self._folder)

    def locked(self) -> contextlib.AbstractContextManager[None]:
        """Lock the git directory itself. It is always there, and a lock needs no right to write."""
        return files.locked_as_it_is(self._git_dir)


def _fingerprint(data: bytes) -> bytes:
    return cache.fingerprint(data.decode("latin-1")).hex().encode()
