"""The one fatal error type."""

from collections.abc import Collection


class LedgergateError(Exception):
    """Bad input, config or environment. Shown as a message, never as a traceback."""

    def __init__(self, message: str, *, path: str | None = None, line: int | None = None, fix: str | None = None):
        super().__init__(message)
        self.message = message
        self.path = path
        self.line = line
        self.fix = fix

    def __str__(self) -> str:
        if self.path is None:
            return self.message
        return f"{self.path}:{self.line or 1}: {self.message}"

    def at(self, path: str) -> "LedgergateError":
        """Return the same error with a path, unless it has one."""
        return LedgergateError(self.message, path=self.path or path, line=self.line, fix=self.fix)


def nearest(word: str, known: Collection[str]) -> str:
    """Return the known word that is most like `word`, for a "did you mean"."""
    import difflib

    return difflib.get_close_matches(word, list(known), n=1, cutoff=0)[0]
