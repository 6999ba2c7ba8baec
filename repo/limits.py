"""Bounds on what is read, so that no file can make a hook hang or run out of memory."""

from .errors import LedgergateError

FILE_BYTES = 4 * 1024 * 1024
PINS_BYTES = 64 * 1024 * 1024
SCANNED_BYTES = 48 * 1024 * 1024  # of an evidence file, for secrets
SUMMED_BYTES = 4 * 1024 * 1024  # of a work file whose lines are compared here, and not by git
JUNIT_BYTES = 50 * 1024 * 1024  # of all that one run writes
JUNIT_NESTING = 200
COPIED_BYTES = 128 * 1024 * 1024  # of ignored files, into a scratch copy
FILE_LINES = 60_000
NESTING = 16
YAML_BYTES = 64 * 1024
YAML_NODES = 5_000


def file_bytes(path: str) -> int:
    """Return the most bytes that are read of a file."""
    return PINS_BYTES if path.endswith("/pins.json") else FILE_BYTES


def too_large(path: str) -> LedgergateError:
    return LedgergateError(
        f"the file is over the limit of {file_bytes(path) >> 20} MiB", path=path, fix="split or shorten it"
    )


def too_deep(line: int | None) -> LedgergateError:
    return LedgergateError(f"nesting is over the limit of {NESTING} levels", line=line, fix="flatten it")
