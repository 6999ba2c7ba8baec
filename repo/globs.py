"""Patterns of paths, in the dialect of `.gitignore`."""

import functools
import re

from . import cache


def matches(path: str, patterns: tuple[str, ...]) -> bool:
    return any(expression.search(path) for expression in _compiled(patterns))


def expression_of(pattern: str) -> str | None:
    """Return the regular expression of a pattern, or None for one that git would never match."""

    def translate() -> str | None:
        from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

        try:
            expression, includes = GitIgnoreSpecPattern.pattern_to_regex(pattern)
        except ValueError:
            return None
        return expression if includes else None

    return cache.remember(f"glob\0{pattern}", translate)


@functools.cache
def _compiled(patterns: tuple[str, ...]) -> list[re.Pattern[str]]:
    return [re.compile(expression, re.DOTALL) for expression in map(expression_of, patterns) if expression]
