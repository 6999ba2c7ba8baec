"""How the working tree differs from the index, asked of git once by a command that then changes nothing.

Thousands of ledgers are a hundred thousand files, and each look at them all is most of such a command's time.
"""

import contextlib
import functools
import os
import threading
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from . import cache, tables
from .errors import LedgergateError
from .git import ON_SCRATCH_INDEX, Git, join_z, split_z
from .repository import Repository
from .snapshot import Change, Entry

_STATUS = ("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
# With these, git notes in the index which folders have no untracked file, and opens only those that have changed.
_NOTING_FOLDERS = ("-c", "core.untrackedCache=true", "-c", "status.showUntrackedFiles=all", *ON_SCRATCH_INDEX)
_LARGE_INDEX_BYTES = 1 << 20


@contextlib.contextmanager
def looking_once(repo: Repository) -> Iterator[None]:
    """Meanwhile, `content` answers from one look at the working tree."""
    earlier, repo.edits = repo.edits, repo.edits or Edits(repo)
    try:
        yield
    finally:
        repo.edits = earlier


class Edits:
    def __init__(self, repo: Repository):
        self._repo, self._settings = repo, repo.settings
        self._output: bytes | None = None
        self._ahead: threading.Thread | None = None
        self.file_stamps = functools.cache(tables.file_stamps)

    def start(self) -> None:
        """Let git look while the command does its other work."""

        def look() -> None:
            with contextlib.suppress(LedgergateError):  # It comes again when the answer is needed.
                self._output = self._status()

        self._ahead = threading.Thread(target=look)
        self._ahead.start()

    def _status(self) -> bytes:
        output = _status_by_copy(self._repo, self._settings)
        return self._repo.git.run(*_STATUS) if output is None else output

    @cached_property
    def _rows(self) -> list[tuple[str, str]]:
        """The two letters of `git status`, and the path."""
        if self._ahead:
            self._ahead.join()
        return [(row[:2], row[3:]) for row in split_z(self._status() if self._output is None else self._output)]

    @property
    def paths(self) -> set[str]:
        """As `content.edited_paths`."""
        return {path for _, path in self._rows}

    @property
    def untracked(self) -> list[str]:
        """As `content.untracked`."""
        return [path for letters, path in self._rows if letters == "??" and not path.endswith("/")]

    def changes(self, also: Sequence[str]) -> list[Change] | None:
        """As `content.working_changes`, in an index of only the edited files. None where that takes the whole index."""
        from . import content

        repo = self._repo
        edited = {path: letters for letters, path in self._rows if letters[1] not in " ?"}
        is_plain = all(letters[0] in " MTA" and letters[1] in "MTD" for letters in edited.values())
        reads_index = repo.settings.get("core.sparsecheckout") == "true" or any(
            os.path.basename(path) == ".gitattributes" for path in edited
        )
        if not is_plain or reads_index or repo.index.mode(".gitmodules"):
            return None
        staged = repo.staged
        entries = {change.path: change.new for change in staged} | dict.fromkeys([*edited, *also])
        if edited or also:
            with content.scratch_index(repo, copy=False) as git:
                known = [(path, entry) for path in {*edited, *also} if (entry := repo.index.entry(path))]
                rows = [f"{entry.mode} {entry.oid}\t{path}" for path, entry in known]
                git.run(*ON_SCRATCH_INDEX, "update-index", "-z", "--index-info", stdin=join_z(rows))
                content.take_as_on_disk(git, [*edited, *also])
                for described, _, path in (row.partition("\t") for row in split_z(git.run("ls-files", "-z", "-s"))):
                    entries[path] = Entry(*described.split()[:2])
        head = repo.tree(repo.head)
        changes = (Change(path, head.entry(path), entries[path]) for path in sorted(entries, key=os.fsencode))
        return [change for change in changes if change.old != change.new]


def _status_by_copy(repo: Repository, settings: Mapping[str, str]) -> bytes | None:
    """Git can keep what it knows of folders only in an index, and the user's is not ours to write. So it gets a copy.

    The copy serves while neither it nor the index has been written by anybody else. None where there can't be one.
    """
    real, copy = os.path.join(repo.git_dir, "index"), os.path.join(repo.git_dir, "ledgergate", "index")
    is_unwanted = settings.get("core.untrackedcache", "").lower() in ("false", "no", "off", "0")
    is_special = "GIT_INDEX_FILE" in repo.git.env or any(map(settings.get, ("core.splitindex", "core.fsmonitor")))
    has_submodules = repo.working.mode(".gitmodules")  # Git would write to their own indexes.
    try:
        if is_unwanted or is_special or has_submodules or os.path.getsize(real) < _LARGE_INDEX_BYTES:
            return None
        # It has a name of its own while in use, so that two commands never meet in it.
        own, key, index = f"{copy}.{os.getpid()}", f"copy of the index\0{copy}", _stamp(real)
        try:
            with contextlib.suppress(FileNotFoundError):
                os.replace(copy, own)
            if not os.path.exists(own) or cache.recall(key) != (index, _stamp(own)):
                _copy(real, own)
            git = Git(repo.root, {**repo.git.env, "GIT_INDEX_FILE": own})
            del git.env["GIT_OPTIONAL_LOCKS"]
            output = git.run(*_NOTING_FOLDERS, "-c", f"core.hooksPath={os.devnull}", *_STATUS)
            cache.keep(key, (index, _stamp(own)))
            os.replace(own, copy)
            return output
        finally:
            with contextlib.suppress(FileNotFoundError):
                os.unlink(own)
    except (OSError, LedgergateError):
        return None


def _stamp(index: str) -> tuple[int, int, int, bytes]:
    """An index ends in a checksum of itself."""
    with open(index, "rb") as file:
        status = os.fstat(file.fileno())
        file.seek(max(status.st_size - 32, 0))
        return status.st_mtime_ns, status.st_size, status.st_ino, file.read()


def _copy(real: str, copy: str) -> None:
    import shutil

    os.makedirs(os.path.dirname(copy), exist_ok=True)
    shutil.copy2(real, copy)  # The index's own time tells git which entries to distrust, so the copy keeps it.
