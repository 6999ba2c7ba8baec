"""Ranking short texts against a query."""

import functools
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

_COMMON = {"a", "an", "and", "are", "as", "at", "be", "by", "for", "from", "in", "is", "it", "not", "of", "on", "or"}
_COMMON |= {"that", "the", "this", "to", "with", "add", "fix", "none", "recorded"}


@functools.cache
def _stem(word: str) -> str:
    """Return a word without its ending: enough to let `retries` meet `retry`, and `caching` meet `cache`."""
    word = re.sub(r"(?<=\w{2})(?:ies|ied)$", "y", word)
    word = re.sub(r"(?<=\w{3})(?:ing|ed|(?<!s)s)$", "", word)
    return re.sub(r"(\w)\1$", r"\1", re.sub(r"(?<=\w{3})e$", "", word))


def terms(text: str) -> dict[str, int]:
    """Return how often a text has each term."""
    return dict(Counter(_stem(word) for word in re.findall(r"[^\W_]+", text.lower()) if word not in _COMMON))


def scores(documents: Mapping[str, Mapping[str, int]], query: Iterable[str]) -> dict[str, float]:
    """Return the BM25 score of each document that has a term of the query."""
    lengths = {name: sum(counts.values()) for name, counts in documents.items()}
    average = sum(lengths.values()) / (len(documents) or 1) or 1
    found: dict[str, float] = defaultdict(float)
    for term in sorted(query):
        having = {name: counts[term] for name, counts in documents.items() if term in counts}
        rarity = math.log(1 + (len(documents) - len(having) + 0.5) / (len(having) + 0.5))
        for name, times in having.items():
            found[name] += rarity * times * 2.2 / (times + 1.2 * (0.25 + 0.75 * lengths[name] / average))
    return found
