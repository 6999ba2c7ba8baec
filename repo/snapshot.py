"""One way to read files, whether they are in a commit, the index or a folder."""

import os
import stat
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from . import limits, text
from .errors import LedgergateError
from .listings import Listing, Listings

FILE, FOLDER, LINK, SUBMODULE = "100644", "040000", "120000", "160000"
_HOPS = 40
_MOST_SINGLE_FOLDERS = 12  # that are listed one by one in a commit, before all of them are


class Entry(NamedTuple):
    mode: str
    oid: str


class Change(NamedTuple):
    path: str
    old: Entry | None
    new: Entry | None


class OutsideRepository(LedgergateError):
    pass


def join(*parts: str) -> str:
    return "/".join(part for part in parts if part)


class Snapshot(ABC):
    """Paths are relative, with forward slashes. Symbolic links are followed, but never out of the snapshot."""

    @abstractmethod
    def mode(self, path: str) -> str | None:
        """Return FOLDER, LINK or a file's mode, without following links."""

    @abstractmethod
    def content(self, path: str) -> bytes | None:
        """Return a file's bytes or a link's target, or None past the size limit."""

    @abstractmethod
    def listing(self, path: str) -> Iterable[str]: ...

    def modified(self, path: str) -> float | None:
        """Return when a file was last written. Only files on disk have such a time."""
        return None

    def resolve(self, path: str) -> str:
        """Return the path with its links followed. Raise OutsideRepository where it leaves the snapshot."""
        done: list[str] = []
        rest, hops = path.split("/"), 0
        outside = OutsideRepository("the path leaves the repository", path=path)
        if os.path.isabs(path) or "\0" in path:
            raise outside
        while rest:
            part = rest.pop(0)
            if part.lower() == ".git" or (part == ".." and not done):
                raise outside
            if part == "..":
                done.pop()
            elif part not in ("", "."):
                done.append(part)
                if self.mode("/".join(done)) == LINK:
                    target, hops = os.fsdecode(self.content("/".join(done)) or b""), hops + 1
                    if os.path.isabs(target) or hops > _HOPS:
                        raise outside
                    done.pop()
                    rest[:0] = target.split("/")
        return "/".join(done)

    def is_dir(self, path: str) -> bool:
        return self.mode(self.resolve(path)) == FOLDER

    def is_file(self, path: str) -> bool:
        return self.mode(self.resolve(path)) not in (None, FOLDER, SUBMODULE)

    def exists(self, path: str) -> bool:
        return self.mode(self.resolve(path)) is not None

    def read(self, path: str) -> bytes | None:
        real = self.resolve(path)
        if self.mode(real) in (None, FOLDER, SUBMODULE):
            return None
        data = self.content(real)
        if data is None:
            raise limits.too_large(path)
        return data

    def text(self, path: str) -> str | None:
        data = self.read(path)
        try:
            return None if data is None else text.decode(data)
        except LedgergateError as error:
            raise error.at(path) from None

    def names(self, path: str) -> list[str]:
        """Return what is directly in a folder. A folder that links out of the snapshot has nothing."""
        return sorted(self._names(path))

    def _names(self, path: str) -> Iterable[str]:
        try:
            real = self.resolve(path)
        except OutsideRepository:
            return []
        return self.listing(real) if self.mode(real) == FOLDER else []

    def is_filled(self, path: str) -> bool:
        return any(True for _ in self._names(path))

    def files(self, path: str) -> Iterator[str]:
        """Yield every file below a folder. Links are listed, not entered."""
        for name in self.names(path):
            child = join(path, name)
            if self.mode(join(self.resolve(path), name)) == FOLDER:
                yield from self.files(child)
            elif name != ".git":
                yield child


class Stored(Snapshot):
    """Content that git holds, and so has object ids."""

    def __init__(self, blob: Callable[[Entry, str], bytes | None]):
        self.blob = blob

    @abstractmethod
    def entry(self, path: str) -> Entry | None:
        """Return a file's mode and blob, or None for a folder."""

    def content(self, path: str) -> bytes | None:
        entry = self.entry(path)
        return None if entry is None else self.blob(entry, path)


class Tree(Stored):
    """The files of a commit. `root` is the id of its tree, and both are None where there is no commit."""

    def __init__(
        self, listings: Listings, blob: Callable[[Entry, str], bytes | None], commit: str | None, root: str | None
    ):
        super().__init__(blob)
        self._listings, self.commit, self._root = listings, commit, root
        self._folders: dict[str, Listing] = {}
        self._processes = 0

    def rows(self, folder: str) -> Listing:
        """Return what is directly in a folder. Two rows are equal only if all that they stand for is."""
        if folder not in self._folders:
            oid = self.folder_id(folder)
            if self._root and self._processes == _MOST_SINGLE_FOLDERS:
                self._listings.read_all_below(self._root)
                self._processes += 1
            before = self._listings.processes
            self._folders[folder] = self._listings.of(oid) if oid else {}
            self._processes += self._listings.processes - before
        return self._folders[folder]

    def _row(self, path: str) -> Entry | None:
        parent, _, name = path.rpartition("/")
        row = self.rows(parent).get(name)
        return Entry(row[:6], row.rpartition(" ")[2]) if row else None

    def folder_id(self, path: str) -> str | None:
        if not path:
            return self._root
        row = self._row(path)
        return row.oid if row and row.mode == FOLDER else None

    def entry(self, path: str) -> Entry | None:
        row = self._row(path)
        return row if row and row.mode != FOLDER else None

    def mode(self, path: str) -> str | None:
        row = self._row(path) if path else Entry(FOLDER, "")
        return row.mode if row else None

    def listing(self, path: str) -> Iterable[str]:
        return self.rows(path).keys()


class Patched(Stored):
    """A snapshot with changes laid over it. The index is HEAD with the staged changes."""

    def __init__(self, under: Stored, changes: Iterable[Change]):
        super().__init__(under.blob)
        self._under = under
        self.changed = {change.path: change.new for change in changes}
        self._added: dict[str, set[str]] = {}
        self._thinned: set[str] = set()
        for path, new in self.changed.items():
            while path:
                path, _, name = path.rpartition("/")
                if new:
                    self._added.setdefault(path, set()).add(name)
                else:
                    self._thinned.add(path)

    def entry(self, path: str) -> Entry | None:
        return self.changed[path] if path in self.changed else self._under.entry(path)

    def mode(self, path: str) -> str | None:
        if path in self._added:
            return FOLDER
        if path in self.changed:
            entry = self.changed[path]
            return entry.mode if entry else None
        is_emptied = path and path in self._thinned and not any(True for _ in self.listing(path))
        return None if is_emptied else self._under.mode(path)

    def listing(self, path: str) -> Iterator[str]:
        added = self._added.get(path, set())
        yield from added
        kept = (name for name in self._under.listing(path) if name not in added)
        yield from (name for name in kept if self.mode(join(path, name))) if path in self._thinned else kept


class Folder(Snapshot):
    def __init__(self, root: str):
        self.root = root

    def mode(self, path: str) -> str | None:
        try:
            found = os.lstat(os.path.join(self.root, path)).st_mode
        except OSError:
            return None
        # A pipe or a device would block a reader for ever.
        return {stat.S_IFDIR: FOLDER, stat.S_IFLNK: LINK, stat.S_IFREG: FILE}.get(stat.S_IFMT(found))

    def content(self, path: str) -> bytes | None:
        full = os.path.join(self.root, path)
        try:
            if os.path.islink(full):
                here = os.path.realpath(os.path.dirname(full))
                return os.fsencode(os.path.relpath(os.path.realpath(full), here).replace(os.sep, "/"))
            with open(full, "rb") as file:
                data = file.read(limits.file_bytes(path) + 1)
        except OSError as error:
            raise LedgergateError(f"the file cannot be read: {error.strerror}", path=path) from None
        return None if len(data) > limits.file_bytes(path) else data

    def listing(self, path: str) -> Iterator[str]:
        with os.scandir(os.path.join(self.root, path)) as entries:
            yield from (entry.name for entry in entries)

    def modified(self, path: str) -> float | None:
        try:
            return os.lstat(os.path.join(self.root, path)).st_mtime
        except OSError:
            return None


class Subfolder(Snapshot):
    """One folder of a snapshot, as if it were the root."""

    def __init__(self, whole: Snapshot, folder: str):
        self._whole, self._folder = whole, folder

    def mode(self, path: str) -> str | None:
        return self._whole.mode(join(self._folder, path))

    def content(self, path: str) -> bytes | None:
        return self._whole.content(join(self._folder, path))

    def listing(self, path: str) -> Iterable[str]:
        return self._whole.listing(join(self._folder, path))

    def modified(self, path: str) -> float | None:
        return self._whole.modified(join(self._folder, path))


class Untracked(Snapshot):
    """The files of a working tree that its index lacks, ignored or not."""

    def __init__(self, working: Snapshot, index: Snapshot):
        self._working, self._index = working, index

    def mode(self, path: str) -> str | None:
        mode, tracked = self._working.mode(path), self._index.mode(path)
        if mode == tracked == FOLDER:
            return FOLDER if any(True for _ in self.listing(path)) else None
        return None if tracked else mode

    def content(self, path: str) -> bytes | None:
        return self._working.content(path)

    def listing(self, path: str) -> Iterator[str]:
        return (name for name in self._working.listing(path) if self.mode(join(path, name)))

    def modified(self, path: str) -> float | None:
        return self._working.modified(path)


class Layered(Snapshot):
    """The first snapshot that has a path supplies it: the index, then untracked files."""

    def __init__(self, *layers: Snapshot):
        self._layers = layers

    def mode(self, path: str) -> str | None:
        return next(filter(None, (layer.mode(path) for layer in self._layers)), None)

    def content(self, path: str) -> bytes | None:
        return next(layer for layer in self._layers if layer.mode(path)).content(path)

    def listing(self, path: str) -> Iterable[str]:
        seen = set()
        for name in (name for layer in self._layers if layer.mode(path) == FOLDER for name in layer.listing(path)):
            if name not in seen:
                seen.add(name)
                yield name

    def modified(self, path: str) -> float | None:
        return next(filter(None, (layer.modified(path) for layer in self._layers)), None)
