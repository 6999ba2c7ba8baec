"""Results of pure parsers, kept by their input, so that a hook need not import the parser again.

An entry carries a checksum of its key and its value. One that is missing or damaged is computed anew.
"""

import contextlib
import functools
import marshal
import os
import sys
from _blake2 import blake2s  # What `hashlib` offers, without the time that it takes to load OpenSSL.
from collections.abc import Callable
from typing import TypeVar, cast

from ledgergate import __version__

_T = TypeVar("_T")
_ENTRIES = 1000
_folder: str | None = None


def use_folder(folder: str | None) -> None:
    global _folder
    _folder = folder


def remember(key: str, compute: Callable[[], _T]) -> _T:
    """`key` must determine the result, which must be made of built-in types."""
    if _folder is None:
        return compute()
    name = blake2s(f"{_stamp()}\0{key}".encode("utf-8", "surrogatepass")).hexdigest()
    path = os.path.join(_folder, name)
    with contextlib.suppress(OSError), open(path, "rb") as file:
        checksum, payload = file.read(32), file.read()
        if checksum == blake2s(name.encode() + payload).digest():
            return cast(_T, marshal.loads(payload))
    value = compute()
    payload = marshal.dumps(value)  # type: ignore[arg-type]
    with contextlib.suppress(OSError):
        os.makedirs(_folder, exist_ok=True)
        # Pruning on one write in 256 keeps the listing off the usual path.
        if name.startswith("00"):
            _prune(_folder)
        with open(path, "wb") as out:
            out.write(blake2s(name.encode() + payload).digest() + payload)
    return value


@functools.cache
def _stamp() -> str:
    """Changes with each installation, so that no result outlives the code that made it."""
    return f"{__version__} {sys.hexversion} {os.stat(__file__).st_ctime_ns}"


def _prune(folder: str) -> None:
    entries = sorted(os.scandir(folder), key=lambda entry: entry.stat().st_mtime)
    for entry in entries[:-_ENTRIES]:
        os.unlink(entry.path)
