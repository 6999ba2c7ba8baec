"""This process's temporary folder, for what git would write to a git directory that is read-only."""

import atexit
import os

from .errors import LedgergateError

_folder: str | None = None


def folder(root: str) -> str | None:
    """None where nothing can be written. `root` is that of the working tree."""
    global _folder
    if _folder is None:
        import tempfile

        try:
            _folder = tempfile.mkdtemp(prefix="ledgergate-")
        except OSError:
            return None
        atexit.register(remove)
        # Python's last resort is the current folder, where git would take temporary files for work.
        if os.path.realpath(_folder).startswith(root + os.sep):
            with open(os.path.join(_folder, ".gitignore"), "w") as file:
                file.write("*\n")
            tempfile.tempdir = _folder
    return _folder


def missing() -> LedgergateError:
    return LedgergateError(
        "the git directory is read-only, and no temporary folder can be written in its place",
        fix="run this outside the sandbox, or set TMPDIR to a folder that can be written",
    )


def remove() -> None:
    if _folder:
        import shutil

        shutil.rmtree(_folder, ignore_errors=True)
