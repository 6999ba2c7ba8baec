"""Which documents have which terms, and ranking them against a query by BM25. It is made of built-in types."""

import math
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence


class WordIndex:
    def __init__(self, names: Sequence[str | None] = (), lengths: Sequence[int] = (), holders: object = None):
        self._names = list(names)  # by a document's number; None once it is removed
        self._lengths = list(lengths)
        # For each term, the number of a document once for each time that it has the term.
        self._holders: dict[str, bytes] = holders if isinstance(holders, dict) else {}

    @property
    def stored(self) -> tuple[list[str | None], list[int], dict[str, bytes]]:
        """The arguments that make this index again."""
        return self._names, self._lengths, self._holders

    @property
    def is_mostly_removed(self) -> bool:
        return self._names.count(None) * 2 > len(self._names)

    def add(self, documents: Iterable[tuple[str, Sequence[str]]]) -> None:
        """Each is a name and its terms."""
        added: dict[str, array[int]] = defaultdict(lambda: array("I"))
        for number, (name, terms) in enumerate(documents, len(self._names)):
            self._names.append(name)
            self._lengths.append(len(terms))
            for term in terms:
                added[term].append(number)
        for term, numbers in added.items():
            self._holders[term] = self._holders.get(term, b"") + numbers.tobytes()

    def remove(self, names: set[str]) -> None:
        for number in [number for number, name in enumerate(self._names) if name in names] if names else ():
            self._names[number], self._lengths[number] = None, 0

    def names(self) -> list[str]:
        return [name for name in self._names if name is not None]

    def having(self, terms: Iterable[str]) -> set[str]:
        """The documents that have any of the terms."""
        return {name for term in terms for number in self._counts(term) if (name := self._names[number])}

    def scores(self, terms: Iterable[str]) -> dict[str, float]:
        """For each document that has any of the terms."""
        total = len(self._names) - self._names.count(None)
        average = sum(self._lengths) / (total or 1) or 1
        found: dict[int, float] = defaultdict(float)
        for term in sorted(set(terms)):
            counts = self._counts(term)
            rarity = math.log(1 + (total - len(counts) + 0.5) / (len(counts) + 0.5))
            for number, times in counts.items():
                found[number] += rarity * times * 2.2 / (times + 1.2 * (0.25 + 0.75 * self._lengths[number] / average))
        return {self._names[number] or "": score for number, score in found.items()}

    def _counts(self, term: str) -> dict[int, int]:
        counts = Counter(array("I", self._holders.get(term, b"")))
        return {number: times for number, times in counts.items() if self._names[number] is not None}
