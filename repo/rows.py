"""The entries of one of git's tree objects."""

import functools
import itertools
import os
import re
from collections.abc import Iterator

from .errors import LedgergateError
from .git import Objects

_LARGE_FOLDER_BYTES = 16 * 1024
_MOST_SEARCHES = 8  # which together take about as long as reading every entry


class Rows:
    """One folder as git stores it. In a large one, a few names are found sooner than all are read."""

    def __init__(self, data: bytes, oid_bytes: int):
        self._data, self._oid_bytes = data, oid_bytes
        self._searches_left = _MOST_SEARCHES if len(data) > _LARGE_FOLDER_BYTES else 0
        self._found: dict[bytes, tuple[bytes, bytes] | None] = {}

    @functools.cached_property
    def by_name(self) -> dict[bytes, tuple[bytes, bytes]]:
        """The mode and id of each entry."""
        self._searches_left = 0
        rows = re.findall(rb"(?s)(\d+) ([^\0]+)\0(.{%d})" % self._oid_bytes, self._data) if self._data else []
        return {row[1]: (row[0], row[2]) for row in rows}

    def get(self, name: bytes) -> tuple[bytes, bytes] | None:
        if self._searches_left and name not in self._found:
            self._searches_left -= 1
            self._found[name] = self._search(name)
        return self._found[name] if name in self._found else self.by_name.get(name)

    def _search(self, name: bytes) -> tuple[bytes, bytes] | None:
        """The same bytes may stand inside a longer name or an id, so whole entries must lead up to a match."""
        data = self._data
        at = data.find(b" %s\0" % name)
        if at < 0:
            return None
        leading = re.compile(rb"(?s)(?:[^\0]+\0.{%d})*" % self._oid_bytes).match(data, 0, at)
        mode, oid_at = data[leading.end() if leading else 0 : at], at + len(name) + 2
        return (mode, data[oid_at : oid_at + self._oid_bytes]) if mode.isdigit() else self.by_name.get(name)

    def names(self) -> Iterator[bytes]:
        """The first comes at once, for those who only ask whether there is any."""
        if self._data:
            yield self._data[self._data.index(b" ") + 1 : self._data.index(b"\0")]
            yield from itertools.islice(self.by_name, 1, None)

    @functools.cached_property
    def decoded_names(self) -> list[str]:
        """Every name, decoded in one call. No name has a slash."""
        found = re.findall(rb"(?s)\d+ ([^\0]+)\0.{%d}" % self._oid_bytes, self._data) if self._data else []
        return os.fsdecode(b"/".join(found)).split("/") if found else []

    def unlike(self, other: "Rows") -> list[bytes]:
        """The names of the entries that the other lacks, or has otherwise."""
        if self._data == other._data:
            return []
        whole = re.compile(rb"(?s)[^\0]+\0.{%d}" % self._oid_bytes)
        differing = set(whole.findall(self._data)).difference(whole.findall(other._data))
        return [row[row.index(b" ") + 1 : -self._oid_bytes - 1] for row in differing]


@functools.lru_cache(maxsize=64)  # Commits mostly share their folders.
def read_rows(objects: Objects, name: str | None) -> Rows:
    found = objects.get(name, limit=1 << 30) if name else None
    if name and not found:
        raise LedgergateError(f"git does not have the tree {name}", fix="git fetch")
    oid, data = found or ("", b"")
    return Rows(data or b"", len(oid) // 2)
