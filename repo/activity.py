"""Who made which commit and when, for many branches in one git process. Only the ledgers' changes are read."""

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from . import message, tables
from .git import Git
from .repository import Repository, parse_sides
from .snapshot import Change

# Each of these undoes a setting that a user may have for reading logs.
_PLAIN = ("--no-show-signature", "--no-notes", "--no-color", "--no-relative", "--no-follow", "--encoding=UTF-8")
_RAW = ("--raw", "-z", "--no-abbrev", "--no-renames", "--root")
_FORMAT = "--format=%x01%H %at %ct %P%n%aN%n%B"


class Step(NamedTuple):
    oid: str
    parents: tuple[str, ...]
    author: str  # the name, by the mailmap
    written: int
    committed: int
    message: message.Message
    changes: list[Change]  # of the files that were asked for; none for a merge


class Naming(NamedTuple):
    """The commits that have a session's trailer."""

    author: str  # of the first
    written: int  # this and the rest are of the last
    committed: int
    is_checkpoint: bool


def between(repo: Repository, tips: Iterable[str], known: Iterable[str], names: Iterable[str]) -> list[Step]:
    """What the tips have and `known` has not, parents first, with what each did to files of these names."""
    options = (*_RAW, "--full-history", "--sparse", "--topo-order", "--reverse")
    return list(_log(repo, options, tips, known, [f"*/{name}" for name in names]))


def last_changing(repo: Repository, tips: Iterable[str], folder: str, most: int) -> list[Step]:
    """The newest commits that changed a folder, newest first."""
    return list(_log(repo, (*_RAW, f"--max-count={most}"), tips, (), [f":(literal){folder}"]))


def namings(repo: Repository, tips: Iterable[str], known: Iterable[str] = ()) -> dict[str, Naming]:
    """By the session's id."""
    found: dict[str, Naming] = {}
    for step in _log(repo, ("--fixed-strings", "-i", f"--grep={message.SESSION_TRAILER}"), tips, known, ()):
        for name in step.message.sessions:
            last = found.get(name) or Naming("", step.written, step.committed, step.message.checkpoint)
            found[name] = last._replace(author=step.author)
    return found


def landed_namings(repo: Repository, landing: Sequence[str]) -> dict[str, Naming]:
    """Like `namings`. It reads all of history, so it is kept until a tip moves."""
    mailmap = repo.tree(repo.head).entry(".mailmap")
    source = (tuple(landing), repo.shallow_commits, mailmap and mailmap.oid)
    rows = tables.latest("namings", source, lambda: {name: tuple(row) for name, row in namings(repo, landing).items()})
    return dict(zip(rows, map(Naming._make, rows.values()), strict=True))


def _log(
    repo: Repository, options: Iterable[str], tips: Iterable[str], known: Iterable[str], paths: Iterable[str]
) -> Iterator[Step]:
    wanted = "".join(f"{tip}\n" for tip in tips)
    if not wanted:
        return
    revisions = wanted + "".join(f"^{oid}\n" for oid in known)
    git = Git(repo.root, {**repo.git.env, "GIT_FLUSH": "0"})
    fields = git.stream(
        "log", *_PLAIN, "-z", _FORMAT, *options, "--stdin", "--", *paths, separator=b"\0", stdin=revisions.encode()
    )
    step = None
    for field in fields:
        if step and field.lstrip(b"\n").startswith(b":"):
            step.changes.append(Change(os.fsdecode(next(fields)), *parse_sides(field)))
        elif field.lstrip(b"\n").startswith(b"\x01"):
            yield from [step] if step else ()
            numbers, author, body = field.lstrip(b"\n\x01").decode(errors="replace").split("\n", 2)
            oid, written, committed, *parents = numbers.rstrip().split(" ")
            step = Step(oid, tuple(parents), author, int(written or 0), int(committed or 0), message.parse(body), [])
    yield from [step] if step else ()
