"""Working in a repository whose git directory can't be written, as in a coding agent's sandbox.

Our git calls write their objects to a temporary folder, and see an index in which the ledger is staged. So the rest of
the code works as it does anywhere. What must last goes to the stand-in, until `take_over.py` moves it home.
"""

import contextlib
import os
import shutil
from collections.abc import Iterable

from . import files, temporary, unstaged
from .errors import LedgergateError
from .git import ON_SCRATCH_INDEX, Git
from .stand_in import OBJECTS, StandIn

has_left_staging = False  # in this process, which says so once at its end


class ReadOnly:
    """It changes the environment of `git`, and never that of this process, which checks and reviewers inherit."""

    def __init__(self, git: Git, git_dir: str, common_dir: str):
        self._git = git
        self._own_index = os.path.join(git.cwd, git.env.get("GIT_INDEX_FILE") or os.path.join(git_dir, "index"))
        self.stand_in = StandIn(Git(git.cwd, git.env), git_dir)
        self.variables: dict[str, str] = {}  # that a git command needs to read and write objects
        self._scratch: str | None = None
        if shared := temporary.folder(git.cwd):
            import tempfile

            self._scratch = tempfile.mkdtemp(dir=shared)
            self.variables = self._redirection(shared, common_dir)
            git.env.update(self.variables)
        self._with_own_index = git.on_index(self._own_index)
        self.refresh_index()

    def _redirection(self, shared: str, common_dir: str) -> dict[str, str]:
        """A repository that is opened again in one command still has the objects that were written before."""
        env = self._git.env
        written = os.path.join(shared, str(os.stat(common_dir).st_ino))
        os.makedirs(written, exist_ok=True)
        readable = [env.get("GIT_OBJECT_DIRECTORY") or os.path.join(common_dir, "objects")]
        if self.stand_in.is_ours() and self.stand_in.names(OBJECTS):
            readable.append(self.stand_in.path(OBJECTS))
        alternates = filter(None, [*map(_quoted, readable), env.get("GIT_ALTERNATE_OBJECT_DIRECTORIES")])
        count = int(env.get("GIT_CONFIG_COUNT") or 0)
        return {
            "GIT_OBJECT_DIRECTORY": written,
            "GIT_ALTERNATE_OBJECT_DIRECTORIES": os.pathsep.join(alternates),
            # The filter of Git LFS stores a copy of each file that git reads.
            "GIT_CONFIG_COUNT": str(count + 1),
            f"GIT_CONFIG_KEY_{count}": "lfs.storage",
            f"GIT_CONFIG_VALUE_{count}": os.path.join(shared, "lfs"),
        }

    def scratch(self) -> str:
        """A temporary folder of this object's own."""
        if not self._scratch:
            raise temporary.missing()
        return self._scratch

    def refresh_index(self) -> None:
        """Let `git` see the index as it would be, if commands could have staged what they wrote."""
        index = self._own_index
        if waiting := unstaged.waiting(self.stand_in, self._with_own_index):
            index, draft = (os.path.join(self.scratch(), name) for name in ("index", "draft"))
            with contextlib.suppress(FileNotFoundError):
                # The index's own time tells git which entries to distrust, so the copy keeps it.
                shutil.copy2(self._own_index, draft)
            unstaged.stage(self._git.on_index(draft), list(waiting), *ON_SCRATCH_INDEX)
            os.replace(draft, index)
        self._git.env["GIT_INDEX_FILE"] = index

    def stage_later(self, paths: list[str]) -> None:
        global has_left_staging
        has_left_staging |= unstaged.note(self.stand_in, self._with_own_index, paths)

    def keep_blobs(self, oids: Iterable[str]) -> None:
        """For a later command to show a diff from. Without them, a file is only reviewed whole once more."""
        written = self.variables.get("GIT_OBJECT_DIRECTORY")
        with contextlib.suppress(LedgergateError):
            for oid in oids:
                data = files.read_bytes(os.path.join(written, oid[:2], oid[2:])) if written else None
                if data and not os.path.exists(self.stand_in.path(OBJECTS, oid[:2], oid[2:])):
                    self.stand_in.write(data, OBJECTS, oid[:2], oid[2:])


def _quoted(path: str) -> str:
    """As git reads one path in a list, whatever it contains."""
    return '"' + path.replace("\\", "\\\\").replace('"', '\\"') + '"'
