"""The terms by which short texts are ranked against a query."""

import functools
import re
from collections import Counter

_COMMON = {"a", "an", "and", "are", "as", "at", "be", "by", "for", "from", "in", "is", "it", "not", "of", "on", "or"}
_COMMON |= {"that", "the", "this", "to", "with", "add", "fix", "none", "recorded"}


@functools.cache
def _stem(word: str) -> str:
    """Enough to let `retries` meet `retry`, and `caching` meet `cache`."""
    word = re.sub(r"(?<=\w{2})(?:ies|ied)$", "y", word)
    word = re.sub(r"(?<=\w{3})(?:ing|ed|(?<!s)s)$", "", word)
    return re.sub(r"(\w)\1$", r"\1", re.sub(r"(?<=\w{3})e$", "", word))


def terms(text: str) -> list[str]:
    words = Counter(re.findall(r"[^\W_]+", text.lower()))
    return [stem for word, times in words.items() if word not in _COMMON for stem in [_stem(word)] * times]
