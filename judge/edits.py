"""What a change does to a ledger's files: secrets that it adds, and lessons that it rewrites."""

from collections.abc import Iterator
from itertools import zip_longest

from ledgergate.ledger import lessons, secrets
from ledgergate.repo import limits, text
from ledgergate.repo.errors import LedgergateError
from ledgergate.repo.repository import Repository
from ledgergate.repo.snapshot import SUBMODULE, Change, Entry


def as_text(data: bytes | None) -> str:
    """A log may hold a stray NUL, and a secret beside it is a secret still."""
    try:
        return text.decode(data or b"")
    except LedgergateError:
        return (data or b"").decode("latin-1")


def blob_text(repo: Repository, entry: Entry | None) -> str:
    found = repo.objects.get(entry.oid, limits.SCANNED_BYTES) if entry and entry.mode != SUBMODULE else None
    return as_text(found[1] if found else None)


def secrets_in(content: str, before: str = "") -> Iterator[tuple[int, str]]:
    """The line and kind of each secret that `before` does not have."""
    for secret in secrets.find(content)[:20]:
        if content[secret.start : secret.end] not in before:
            yield content.count("\n", 0, secret.start) + 1, secret.kind


def added_secrets(repo: Repository, change: Change) -> list[tuple[int, str]]:
    content = blob_text(repo, change.new)
    return list(secrets_in(content, blob_text(repo, change.old))) if secrets.find(content) else []


def is_written(content: str) -> bool:
    try:
        return lessons.parse(content).fault is None
    except LedgergateError:
        return False


def rewritten_line(before: str, after: str) -> int | None:
    """The first changed line of written lessons. White space at the ends and the removal of a secret don't count."""
    old, new = ([line.rstrip() for line in content.rstrip().split("\n")] for content in (before, after))
    if old == new or not is_written(before) or (secrets.find(before) and not secrets.find(after) and is_written(after)):
        return None
    return next(number for number, pair in enumerate(zip_longest(old, new), 1) if pair[0] != pair[1])
