"""What a change does to the ledgers as records: secrets that it adds, and lessons that it rewrites."""

from collections.abc import Iterable, Iterator
from itertools import islice, zip_longest

from ...ledger import layout, lessons, reader, secrets
from ...repo import limits, text
from ...repo.errors import LedgergateError
from ...repo.repository import Repository
from ...repo.snapshot import SUBMODULE, Entry, Snapshot, Stored
from ...rules.facts import UNSCANNED, RewrittenLessons, Secret
from ...sessions.paths import location_in
from ..proposal import LedgerEdits, Proposal
from .source import Source

_MOST_SECRETS = 20  # that are reported for one file


def added_secrets(origin: Source, proposal: Proposal) -> Iterator[Secret]:
    repo = origin.repo
    for commit in proposal.judged:
        for edit in commit.edits:
            if edit.new and not edit.is_automatic and origin.paths.is_record(edit.path):
                earlier = (_content(repo, entry) for _, entry in edit.before)
                data = _content(repo, edit.new)
                for line, kind in [(1, UNSCANNED)] if data is None else _secrets_in(data, filter(None, earlier)):
                    is_new = commit.oid not in proposal.pushed
                    yield Secret(edit.path, line, kind, commit.oid or None, not commit.parents, is_new)


def secrets_on_disk(files: Snapshot, folder: str, shown: str) -> Iterator[Secret]:
    """Yield the secrets in a folder's files, whoever put them there. `shown` is the folder as messages name it."""
    from ...sessions.evidence import files_on_disk

    for name, path in files_on_disk(files, folder):
        with open(path, "rb") as file:
            found = _secrets_in(file.read(limits.SCANNED_BYTES), ())
        yield from (Secret(f"{shown}/{name}", line, kind) for line, kind in found)


def rewritten_lessons(
    origin: Source, proposal: Proposal, edits: LedgerEdits, files: Stored, name: str
) -> RewrittenLessons | None:
    """Return where the lessons at the tip differ from those that were first written, if they do."""
    repo, path = origin.repo, proposal.path_of(name, layout.LESSONS)
    if proposal.is_one_commit and not any(one.path == path and one.old for one in proposal.commits[-1].changes):
        return None
    removals = {commit.oid for commit, edit in edits.get(proposal.path_of(name, layout.SESSION), []) if not edit.new}
    first_change, written, is_new = None, "", False
    for commit, edit in edits.get(path, []):
        if commit.oid in removals or commit.oid in proposal.before_adoption or commit.oid in proposal.reverts:
            first_change = None
        elif edit.old:
            is_new |= commit.oid not in proposal.pushed
            if not first_change and _is_written(before := _text(repo, edit.old)):
                first_change, written = commit, before
    if not first_change or not (line := _first_changed_line(written, _text(repo, files.entry(path)))):
        return None
    is_clash = not first_change.oid and _are_two_sessions(origin, name, first_change.parents)
    return RewrittenLessons(line, first_change.oid or None, not files.entry(path), is_new, is_clash)


def _are_two_sessions(origin: Source, name: str, commits: Iterable[str]) -> bool:
    locations = filter(None, (location_in(origin.repo.tree(commit), origin.paths.folder, name) for commit in commits))
    return len({reader.read_pins(location).start for location in locations} - {None}) > 1


def _content(repo: Repository, entry: Entry | None) -> bytes | None:
    """Return a blob, or None for a file that is too large to search."""
    found = repo.objects.get(entry.oid, limits.SCANNED_BYTES) if entry and entry.mode != SUBMODULE else None
    return found[1] if found else b""


def _text(repo: Repository, entry: Entry | None) -> str:
    """Return a file's text. One in a wrong encoding has none, so that saving it as UTF-8 is no rewrite."""
    try:
        return text.decode(_content(repo, entry) or b"")
    except LedgergateError:
        return ""


def _secrets_in(data: bytes, earlier: Iterable[bytes]) -> list[tuple[int, str]]:
    """Return the line and kind of each secret that no earlier version of the file has."""
    found = [(reading, secret) for reading in text.readings(data) for secret in secrets.find(reading)]
    if not found:
        return []
    old_readings = (reading for content in earlier for reading in text.readings(content))
    known = {reading[secret.start : secret.end] for reading in old_readings for secret in secrets.find(reading)}
    new = ((reading, secret) for reading, secret in found if reading[secret.start : secret.end] not in known)
    return [(reading.count("\n", 0, secret.start) + 1, secret.kind) for reading, secret in islice(new, _MOST_SECRETS)]


def _is_written(content: str) -> bool:
    try:
        return lessons.parse(content).fault is None
    except LedgergateError:
        return False


def _first_changed_line(before: str, after: str) -> int | None:
    """Return the first line that differs. White space at line ends, and the removal of a secret, don't count."""
    old, new = ([line.rstrip() for line in content.rstrip().split("\n")] for content in (before, after))
    if old == new or (secrets.find(before) and not secrets.find(after) and _is_written(after)):
        return None
    return next(number for number, pair in enumerate(zip_longest(old, new), 1) if pair[0] != pair[1])
