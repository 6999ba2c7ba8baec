"""Whether a change to a file is the change that a pin recorded. See `repo/digests.py` for digests and deltas."""

from collections.abc import Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from ..ledger.pins import Pin, PinSet
from ..repo.commits import Pair, Version
from ..repo.snapshot import Entry


class Comparisons(NamedTuple):
    digests: Mapping[Pair, Sequence[str]] = MappingProxyType({})  # each that a pin of this change may have
    deltas: Mapping[Pair, int | None] = MappingProxyType({})


class Likeness:
    """Looks up comparisons. One that is missing is no match, and is noted so that a door can supply it."""

    def __init__(self, known: Comparisons):
        self._known = known
        self.missing_digests: set[Pair] = set()
        self.missing_deltas: set[Pair] = set()

    def digests(self, before: Entry, after: Entry) -> Sequence[str]:
        if (before, after) not in self._known.digests:
            self.missing_digests.add((before, after))
        return self._known.digests.get((before, after), ())

    def delta(self, before: Entry | None, after: Entry | None) -> int | None:
        if (before, after) not in self._known.deltas:
            self.missing_deltas.add((before, after))
        return self._known.deltas.get((before, after))

    def is_as_pinned(self, path: str, pins: PinSet, changes: Iterable[Pair]) -> bool:
        """Whether any of these changes gives the pinned file, or is the pinned change made to another version."""
        if path not in pins:
            return False
        pin, began_with, changes = pins[path], reviewed_from(path, pins)[1], list(changes)
        if any(after == pin.entry for _, after in changes):
            return True
        return any(
            pin.digest in self.digests(before, after)
            for before, after in changes
            if before and after and may_be_carried_over(pin, began_with, before, after)
        )


def reviewed_from(path: str, pins: PinSet) -> Version:
    """Return the version that a pinned change began with: under its old name, if the work renamed the file."""
    source = pins[path].source
    return (source, pins[source].base) if source and source in pins else (path, pins[path].base)


def may_be_carried_over(pin: Pin, began_with: Entry | None, before: Entry, after: Entry) -> bool:
    """Whether `before` to `after` may be the pinned change, made to another version, so that its digest decides."""
    # A digest has no positions. So on the very version that was reviewed, only the reviewed result will do.
    if not (pin.digest and pin.entry) or before == began_with:
        return False
    has_kept_mode = began_with is None or pin.entry.mode == began_with.mode
    return after.mode == (before.mode if has_kept_mode else pin.entry.mode)
