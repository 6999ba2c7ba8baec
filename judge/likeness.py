"""Comparing a change to a file with the change that a pin recorded."""

from collections.abc import Iterable, Mapping

from ..ledger.pins import Pin, PinSet
from ..repo import digests
from ..repo.digests import Pair
from ..repo.history import Version
from ..repo.repository import Repository
from ..repo.snapshot import Entry


class Likeness:
    """Digests and deltas, each computed once. Digests are asked for first and computed together."""

    def __init__(self, repo: Repository):
        self._repo = repo
        self._digests: dict[Pair, list[str]] = {}
        self._deltas: dict[Pair, int | None] = {}
        self.waiting: set[Pair] = set()

    def digests(self, before: Entry, after: Entry) -> list[str]:
        """Each that a pin of this change may have. There is none until `compute_waiting` has run."""
        if (before, after) not in self._digests:
            self.waiting.add((before, after))
        return self._digests.get((before, after), [])

    def compute_waiting(self) -> None:
        pairs, self.waiting = list(self.waiting), set()
        found = [digests.digests(self._repo, pairs, algorithm=name) for name in digests.STORED_ALGORITHMS]
        for pair, *forms in zip(pairs, *found, strict=True):
            self._digests[pair] = list(dict.fromkeys(filter(None, forms)))

    def delta(self, before: Entry | None, after: Entry | None) -> int | None:
        if (before, after) not in self._deltas:
            self._deltas[before, after] = digests.delta(self._repo, before, after)
        return self._deltas[before, after]

    def unlike(self, pins: PinSet, readings: Mapping[str, Iterable[Pair]]) -> list[str]:
        """The paths for which no reading of the change, as a file before and after, is what the pins recorded."""

        def is_like(path: str, before: Entry | None, after: Entry | None) -> bool:
            pin = pins.get(path)
            if not pin or pin.entry == after:
                return bool(pin)
            if not (before and after and may_be_carried_over(pin, reviewed_from(path, pins)[1], before, after)):
                return False
            return pin.digest in self.digests(before, after)

        def find() -> list[str]:
            return [path for path, pairs in readings.items() if not any(is_like(path, *pair) for pair in pairs)]

        found = find()
        if self.waiting:
            self.compute_waiting()
            return find()
        return found


def reviewed_from(path: str, pins: PinSet) -> Version:
    """The version that a pinned change began with: under its old name, if the work renamed the file."""
    source = pins[path].source
    return (source, pins[source].base) if source and source in pins else (path, pins[path].base)


def may_be_carried_over(pin: Pin, began_with: Entry | None, before: Entry, after: Entry) -> bool:
    """Whether `before` to `after` may be the pinned change, made to another version, so that its digest decides.

    A digest has no positions. On the very version that was reviewed, only the reviewed result will do.
    The mode must be the reviewed one, or upstream's if the work left it alone.
    """
    if not (pin.digest and pin.entry) or before == began_with:
        return False
    kept_mode = began_with is None or pin.entry.mode == began_with.mode
    return after.mode == (before.mode if kept_mode else pin.entry.mode)
