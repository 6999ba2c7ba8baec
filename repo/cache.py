"""Results of pure parsers, kept by their input, so that a hook need not import the parser again.

An entry carries a checksum of its key and its value. One that is missing or damaged is computed anew.
"""

import contextlib
import functools
import marshal
import os
import sys
from _blake2 import blake2s  # What `hashlib` offers, without the time that it takes to load OpenSSL.
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar, cast

from .. import __version__

_T = TypeVar("_T")
# A push of 1,000 sessions reads about 3,000 files, and the next push must still find them all.
_MOST_ENTRIES = 10_000
_MOST_BYTES = 64 * 1024 * 1024
# The code that results are computed with. Looking at every folder would cost each hook a millisecond.
PARSER_FILES = (
    "ledger/evidence.py",
    "ledger/field_forms.py",
    "ledger/fields.py",
    "ledger/inline.py",
    "ledger/layout.py",
    "ledger/lessons.py",
    "ledger/markdown.py",
    "ledger/placeholders.py",
    "ledger/secrets.py",
    "ledger/session.py",
    "ledger/session_reader.py",
    "ledger/values.py",
    "ledger/verification.py",
    "repo/cache.py",
    "repo/errors.py",
    "repo/limits.py",
    "repo/text.py",
    "repo/yaml.py",
    "sessions/liveness.py",
)
_PARSER_FOLDER = "adapters"  # with the packages in it
_PARSER_LIBRARIES = ("mistune", "ruamel/yaml")
_folder: str | None = None


def use_folder(folder: str | None) -> None:
    global _folder
    _folder = folder


@contextlib.contextmanager
def paused() -> Iterator[None]:
    """Nothing is recalled or kept meanwhile."""
    folder = _folder
    use_folder(None)
    try:
        yield
    finally:
        use_folder(folder)


def remember(key: str, compute: Callable[[], _T]) -> _T:
    """`key` must determine the result, which must be made of built-in types by the parsers named above."""
    if kept := recall(key):
        return cast(_T, kept[0])
    value = compute()
    keep(key, (value,))
    return value


def recall(key: str, is_renewed: bool = False) -> Any:
    """What was last kept under a key, or None. An entry that `is_renewed` counts as new when the cache is pruned."""
    if _folder is None:
        return None
    name = _name(key)
    with contextlib.suppress(OSError), open(os.path.join(_folder, name), "rb") as file:
        checksum, payload = file.read(32), file.read()
        if checksum == blake2s(name.encode() + payload).digest():
            if is_renewed:
                with contextlib.suppress(OSError):
                    os.utime(file.name)
            return marshal.loads(payload)
    return None


def keep(key: str, value: Any) -> None:
    if _folder is None:
        return
    name, payload = _name(key), marshal.dumps(value)
    with contextlib.suppress(OSError):
        os.makedirs(_folder, exist_ok=True)
        # Pruning on one write in 256 keeps the listing off the usual path.
        if name.startswith("00"):
            _prune_once(_folder)
        with open(os.path.join(_folder, name), "wb") as out:
            out.write(blake2s(name.encode() + payload).digest() + payload)


def fingerprint(text: str) -> bytes:
    return blake2s(text.encode("utf-8", "surrogatepass")).digest()


def _name(key: str) -> str:
    return fingerprint(f"{_stamp()}\0{key}").hex()


@functools.cache
def _stamp() -> str:
    """Changes when a parser is edited or installed anew, so that no result outlives the code that made it."""
    root = os.path.dirname(os.path.dirname(__file__))
    paths = [f"{root}/{name}" for name in PARSER_FILES] + _sources(f"{root}/{_PARSER_FOLDER}")
    ours = [_file_stamp(path) for path in paths]
    libraries = [_library_stamp(library) for library in _PARSER_LIBRARIES]
    return f"{__version__} {sys.hexversion} {ours} {libraries}"


def code_stamp(folders: Iterable[str]) -> str:
    """Changes when any module in these folders of the package does."""
    root = os.path.dirname(os.path.dirname(__file__))
    return repr([_file_stamp(path) for folder in folders for path in _sources(f"{root}/{folder}")])


def _sources(folder: str) -> list[str]:
    found = []
    for name in sorted(os.listdir(folder)):
        if name.endswith(".py"):
            found.append(f"{folder}/{name}")
        elif name != "__pycache__" and os.path.isdir(f"{folder}/{name}"):
            found += _sources(f"{folder}/{name}")
    return found


def _library_stamp(library: str) -> tuple[int, int, int] | None:
    """Of the copy that an import would find. Importing it, or asking for its version, is too slow for a hook."""
    for folder in sys.path:
        if stamp := _file_stamp(f"{folder or '.'}/{library}/__init__.py"):
            return stamp
    return None


def _file_stamp(path: str) -> tuple[int, int, int] | None:
    """Follows links, of which a strict editable install is made.

    An installer may keep a file's mtime, and on Windows an edit keeps its ctime, so both count.
    """
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_ctime_ns, status.st_mtime_ns, status.st_size


@functools.cache
def _prune_once(folder: str) -> None:
    """Delete the oldest entries that are over either limit. However much a run writes, it lists the folder once."""
    with contextlib.suppress(OSError):
        newest_first = sorted(os.scandir(folder), key=lambda entry: entry.stat().st_mtime_ns, reverse=True)
        size = 0
        for count, entry in enumerate(newest_first, 1):
            size += entry.stat().st_size
            if count > _MOST_ENTRIES or size > _MOST_BYTES:
                os.unlink(entry.path)


def packages_stamp() -> str:
    """Changes when a package is installed or removed, since that changes a folder on Python's path."""
    return repr([(folder, _file_stamp(folder or ".")) for folder in sys.path])
