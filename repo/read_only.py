"""Working in a repository whose git directory can't be written, as in a coding agent's sandbox.

Our git calls write their objects to a temporary folder, and see an index in which the ledger is staged. So the rest of
the code works as it does anywhere. What must last goes to the stand-in, until `unstaged.take_over` moves it home.
"""

import atexit
import contextlib
import os
import shutil
import tempfile

from . import files, unstaged
from .errors import LedgergateError
from .git import ON_SCRATCH_INDEX, Git
from .stand_in import StandIn

has_left_staging = False  # in this process, which says so once at its end
_folder: str | None = None


class ReadOnly:
    """Redirects our git calls. This process's environment, which checks and reviewers inherit, stays as it is."""

    def __init__(self, git: Git, git_dir: str, common_dir: str):
        self._git = git
        self._own_index = git.index_file(git_dir)
        self.stand_in = StandIn(Git(git.cwd, git.env), git_dir)
        self.variables: dict[str, str] = {}  # that a git command needs to read and write objects
        self._scratch: str | None = None
        if shared := _temporary_folder(git.cwd):
            self._scratch = tempfile.mkdtemp(dir=shared)
            self.variables = self._redirection(shared, common_dir)
            git.env.update(self.variables)
        self._with_own_index = git.on_index(self._own_index)
        self.refresh_index()

    def _redirection(self, shared: str, common_dir: str) -> dict[str, str]:
        """Return the variables that have git write its objects below `shared`."""
        # A repository that is opened again in one command must still have the objects that were written before.
        env = self._git.env
        written = os.path.join(shared, str(os.stat(common_dir).st_ino))
        os.makedirs(written, exist_ok=True)
        real = env.get("GIT_OBJECT_DIRECTORY") or os.path.join(common_dir, "objects")
        alternates = filter(None, [_quoted(real), env.get("GIT_ALTERNATE_OBJECT_DIRECTORIES")])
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
        """Return a temporary folder of this object's own, or refuse if none can be written."""
        if not self._scratch:
            message = "the git directory is read-only, and no temporary folder can be written in its place"
            fix = "run this outside the sandbox, or set TMPDIR to a folder that can be written"
            raise LedgergateError(message, fix=fix)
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


def _temporary_folder(root: str) -> str | None:
    """Return this process's temporary folder, or None where none can be written. `root` is the working tree's."""
    global _folder
    if _folder is None:
        try:
            _folder = tempfile.mkdtemp(prefix="ledgergate-")
        except OSError:
            return None
        atexit.register(clean_up)
        # Python's last resort is the current folder, where git would take temporary files for work.
        if os.path.realpath(_folder).startswith(root + os.sep):
            files.write_atomic(os.path.join(_folder, ".gitignore"), b"*\n", lasting=False)
            tempfile.tempdir = _folder
    return _folder


def clean_up() -> None:
    if _folder:
        shutil.rmtree(_folder, ignore_errors=True)


def _quoted(path: str) -> str:
    """Return a path in the quotes that git reads in a list of paths."""
    return '"' + path.replace("\\", "\\\\").replace('"', '\\"') + '"'
