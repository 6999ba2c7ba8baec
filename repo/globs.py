"""Patterns of paths, as git's pathspecs have them: `*` crosses folders, and a folder stands for all that is in it.

A name with no slash is found at any depth, and `**/` may stand for no folder at all, as in `.gitignore`.
"""

import fnmatch
import functools
import re


def matches(path: str, patterns: tuple[str, ...]) -> bool:
    return bool(patterns and _any_of(patterns).match(path))


@functools.cache
def _any_of(patterns: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile("|".join(fnmatch.translate(form) for pattern in patterns for form in _forms(pattern)))


def _forms(pattern: str) -> set[str]:
    """Return the `fnmatch` patterns that together match what one of ours does."""
    from_root = pattern.lstrip("/")
    whole = {from_root, from_root.replace("**/", "")}
    if "/" not in pattern:
        whole.add(f"*/{pattern}")
    return whole | {f"{form}/*" for form in whole}
