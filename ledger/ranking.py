"""Ranking short texts against a query, by BM25."""

import math
import re
from collections import Counter
from collections.abc import Sequence

_COMMON = {"a", "an", "and", "are", "as", "at", "be", "by", "for", "from", "in", "is", "it", "not", "of", "on", "or"}
_COMMON |= {"that", "the", "this", "to", "with", "add", "fix", "none", "recorded"}


def _stem(word: str) -> str:
    """Enough to let `retries` meet `retry`, and `caching` meet `cache`."""
    word = re.sub(r"(?<=\w{2})(?:ies|ied)$", "y", word)
    word = re.sub(r"(?<=\w{3})(?:ing|ed|(?<!s)s)$", "", word)
    return re.sub(r"(\w)\1$", r"\1", re.sub(r"(?<=\w{3})e$", "", word))


def terms(text: str) -> list[str]:
    words = Counter(re.findall(r"[^\W_]+", text.lower()))
    return [stem for word, times in words.items() if word not in _COMMON for stem in [_stem(word)] * times]


def scores(query: str, texts: Sequence[str]) -> list[float]:
    counted = [Counter(terms(text)) for text in texts]
    average = sum(counts.total() for counts in counted) / (len(counted) or 1) or 1
    result = [0.0] * len(texts)
    for term in set(terms(query)):
        holders = [number for number, counts in enumerate(counted) if term in counts]
        rarity = math.log(1 + (len(texts) - len(holders) + 0.5) / (len(holders) + 0.5))
        for number in holders:
            times, length = counted[number][term], counted[number].total()
            result[number] += rarity * times * 2.2 / (times + 1.2 * (0.25 + 0.75 * length / average))
    return result
