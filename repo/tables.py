"""Large entries of the cache, which hold something of every ledger and are brought up to date in place.

A table says what each of its rows was made from: an object's id, or the stamp of a file. Its user checks that on
every run, so a table that is old, missing, damaged or read-only costs time and nothing else.
"""

import contextlib
import functools
import marshal
import os
import stat
import time
from _blake2 import blake2s
from collections.abc import Callable, Mapping
from typing import Any, TypeVar, cast

from . import cache

_T = TypeVar("_T")
# What changes whenever the content does: a tree's id, or a file's mtime, ctime, size and inode, as in git's index.
# None stands for content that has no such sign, and must be read each time.
Stamp = str | tuple[int, int, int, int] | None

_SECOND = 10**9
# A file may be written twice in one tick of its clock. Some file systems tick every two seconds.
_FINE_TICK, _COARSE_TICK = _SECOND // 20, 2 * _SECOND
_CODE_FOLDERS = ("ledger", "repo", "report", "sessions")


def load(name: str) -> Any:
    """None where there is no such table, or other code made it."""
    kept = cache.recall(_key(name), is_renewed=True)
    return kept[1] if kept and kept[0] == _code() else None


def save(name: str, table: Any) -> None:
    cache.keep(_key(name), (_code(), table))


def latest(name: str, source: object, compute: Callable[[], _T]) -> _T:
    """A result that `source` determines. Only the last one is kept."""
    kept = load(name)
    if kept and kept[0] == source:
        return cast(_T, kept[1])
    value = compute()
    save(name, (source, value))
    return value


def by_stamp(name: str, stamps: Mapping[str, Stamp], compute: Callable[[str], _T | None]) -> dict[str, _T | None]:
    """A value for each name, computed only where the stamp is new. A value of None is asked for again."""
    names, now = list(stamps), list(stamps.values())
    old_names, before, values = load(name) or ((), (), ())
    if old_names == names and before == now and None not in now:
        return dict(zip(names, values, strict=True))
    known = {
        key: value for key, stamp, value in zip(old_names, before, values, strict=True) if stamp == stamps.get(key)
    }
    found = {key: known[key] if stamp and key in known else compute(key) for key, stamp in stamps.items()}
    now = [None if found[key] is None else stamp for key, stamp in stamps.items()]
    if (old_names, before) != (names, now):
        save(name, (names, now, list(found.values())))
    return found


def file_stamps(folder: str, file: str) -> dict[str, Stamp]:
    """The stamp of `file` in each subfolder that has one. A link, and a file that was only just written, get None."""
    found: dict[str, Stamp] = {}
    now = time.time_ns()
    fine, coarse = now - _FINE_TICK, now - _COARSE_TICK
    with contextlib.ExitStack() as stack:
        try:
            entries = stack.enter_context(os.scandir(folder))
        except OSError:
            return found
        prefix, opened = f"{folder}/", None
        if os.stat in os.supports_dir_fd:  # It spares the system a walk from the root for each file.
            prefix, opened = "", os.open(folder, os.O_RDONLY)
            stack.callback(os.close, opened)
        for entry in entries:
            try:
                status = os.lstat(f"{prefix}{entry.name}/{file}", dir_fd=opened)
            except OSError:
                continue
            written, changed = status.st_mtime_ns, status.st_ctime_ns
            limit = fine if changed % 10**7 else coarse
            is_sure = written < limit and changed < limit and stat.S_ISREG(status.st_mode) and not entry.is_symlink()
            found[entry.name] = (written, changed, status.st_size, status.st_ino) if is_sure else None
    return found


def digest(stamps: Mapping[str, Stamp]) -> bytes:
    """Version 2 of the format writes equal values alike, whichever of them are one object."""
    return blake2s(marshal.dumps(dict(stamps), 2)).digest()


def _key(name: str) -> str:
    return f"table\0{name}"


@functools.cache
def _code() -> bytes:
    """More code goes into a table than into a parse, and no hook should have to look at all of it."""
    return cache.fingerprint(cache.code_stamp(_CODE_FOLDERS))
