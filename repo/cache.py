"""The one cache: results that are kept by the content they were made of, so that a hook need not import a parser.

An entry carries a checksum of its key and its value. One that is missing or damaged is computed anew.
"""

import contextlib
import functools
import marshal
import os
import sys
from _blake2 import blake2s  # What `hashlib` offers, without the time that it takes to load OpenSSL.
from collections.abc import Callable, Iterator
from typing import Any, TypeVar, cast

from .. import __version__

_T = TypeVar("_T")
_MOST_ENTRIES = 50_000
_MOST_BYTES = 64 * 1024 * 1024
# The code that results are computed with.
_OWN_FOLDERS = ("adapters", "ledger", "repo", "sessions")
_LIBRARIES = ("mistune", "ruamel/yaml")
_folder: str | None = None


def use_folder(folder: str | None) -> None:
    global _folder
    _folder = folder


def fingerprint(text: str) -> bytes:
    return blake2s(text.encode("utf-8", "surrogatepass")).digest()


def remember(key: str, compute: Callable[[], _T]) -> _T:
    """Return the result for a key, which must determine it. The result must be made of built-in types."""
    if found := look_up(key):
        return cast(_T, found[0])
    put(key, value := compute())
    return value


def look_up(key: str) -> tuple[Any] | None:
    """Return the value that was put under a key, as the only item of a tuple, or None."""
    if _folder is not None:
        name = _name(key)
        with contextlib.suppress(OSError), open(os.path.join(_folder, name), "rb") as file:
            checksum, payload = file.read(32), file.read()
            if checksum == blake2s(name.encode() + payload).digest():
                return (marshal.loads(payload),)
    return None


def put(key: str, value: Any) -> None:
    if _folder is None:
        return
    name, payload = _name(key), marshal.dumps(value)
    with contextlib.suppress(OSError):
        os.makedirs(_folder, exist_ok=True)
        if name.startswith("00"):  # Pruning on one write in 256 keeps the listing off the usual path.
            _prune(_folder)
        with open(os.path.join(_folder, name), "wb") as out:
            out.write(blake2s(name.encode() + payload).digest() + payload)


def own_file(key: str) -> str | None:
    """Return the path of an entry that the caller writes and checks itself, or None if there is no cache."""
    if _folder is None:
        return None
    with contextlib.suppress(OSError):
        os.makedirs(_folder, exist_ok=True)
    return os.path.join(_folder, _name(key))


def _name(key: str) -> str:
    return fingerprint(f"{_code_stamp()}\0{key}").hex()


@functools.cache
def _code_stamp() -> str:
    """Return a text that changes when our code or a library's does, so that no result outlives the code."""
    root = os.path.dirname(os.path.dirname(__file__))
    stamps = [file_stamp(path) for folder in _OWN_FOLDERS for path in _sources(f"{root}/{folder}")]
    for library in _LIBRARIES:  # Importing one, or asking for its version, is too slow for a hook.
        copies = (file_stamp(f"{folder or '.'}/{library}/__init__.py") for folder in sys.path)
        stamps.append(next(filter(None, copies), None))
    return fingerprint(f"{__version__} {sys.hexversion} {stamps}").hex()


def _sources(folder: str) -> Iterator[str]:
    for name in sorted(os.listdir(folder)):
        if name.endswith(".py"):
            yield f"{folder}/{name}"
        elif name != "__pycache__" and os.path.isdir(f"{folder}/{name}"):
            yield from _sources(f"{folder}/{name}")


def file_stamp(path: str) -> tuple[int, int, int] | None:
    """Return a value that changes when a file is written, or None if there is none."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    # An installer may keep a file's mtime, and on Windows an edit keeps its ctime.
    return status.st_ctime_ns, status.st_mtime_ns, status.st_size


@functools.cache  # However much a run writes, it lists the folder once.
def _prune(folder: str) -> None:
    """Delete the oldest entries that are over either limit."""
    newest_first = sorted(os.scandir(folder), key=lambda entry: entry.stat().st_mtime_ns, reverse=True)
    size = 0
    for count, entry in enumerate(newest_first, 1):
        size += entry.stat().st_size
        if count > _MOST_ENTRIES or size > _MOST_BYTES:
            os.unlink(entry.path)


def packages_stamp() -> str:
    """Return a text that changes when a package is installed or removed."""
    return repr([(folder, file_stamp(folder or ".")) for folder in sys.path])
