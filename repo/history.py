"""Ranges of commits with what each changed, through GitPython, in a fixed number of git processes."""

from collections.abc import Iterable, Iterator
from typing import IO, NamedTuple

from ledgergate.repo import message
from ledgergate.repo.errors import LedgergateError
from ledgergate.repo.repository import RAW, Repository, parse_change
from ledgergate.repo.snapshot import Change

# Each of these undoes a setting that a user may have for reading logs.
_PLAIN = ("--no-show-signature", "--no-notes", "--no-color", "--no-mailmap", "--no-relative", "--encoding=UTF-8")


class Commit(NamedTuple):
    oid: str
    parents: tuple[str, ...]
    author: str
    time: int
    message: message.Message
    changes: tuple[Change, ...]  # for a merge, only what it adds beyond its parents


def _fields(repo: Repository, args: Iterable[str], revisions: Iterable[str]) -> Iterator[bytes]:
    """NUL-separated output, streamed. Only `Git.execute` works in SHA-256 repositories."""
    import subprocess

    import git

    process = git.Git(repo.root).execute(
        ["git", *args, "--stdin", "--"], as_process=True, istream=subprocess.PIPE, env=repo.git.env
    )
    process.stdin.write("".join(f"{revision}\n" for revision in revisions).encode())
    process.stdin.close()
    stdout: IO[bytes] = process.stdout
    rest = b""
    while chunk := stdout.read(1 << 16):
        *whole, rest = (rest + chunk).split(b"\0")
        yield from whole
    yield rest
    try:
        process.wait()
    except git.GitCommandError as error:
        raise LedgergateError(f"git could not read the history: {error.stderr.strip()}") from None


def _log(repo: Repository, options: Iterable[str], revisions: Iterable[str]) -> Iterator[Commit]:
    fields = _fields(repo, ("log", *_PLAIN, *RAW, "--root", "--format=%x01%H %at %P%n%ae%n%B", *options), revisions)
    header, changes = b"", []
    for field in fields:
        if field.lstrip(b"\n").startswith(b":"):
            changes.append(parse_change(field, next(fields)))
        elif field.lstrip(b"\n").startswith(b"\x01"):
            if header:
                yield _commit(header, changes)
            header, changes = field, []
    if header:
        yield _commit(header, changes)


def _commit(header: bytes, changes: list[Change]) -> Commit:
    numbers, author, body = header.lstrip(b"\n\x01").decode(errors="replace").split("\n", 2)
    oid, time, *parents = numbers.rstrip().split(" ")
    return Commit(oid, tuple(parents), author.lower(), int(time or 0), message.parse(body), tuple(changes))


def commits(repo: Repository, tip: str, known: Iterable[str]) -> list[Commit]:
    """What `tip` has and no commit of `known` has, parents first."""
    found = list(_log(repo, ("-c", "--topo-order", "--reverse"), [tip, *(f"^{oid}" for oid in known)]))
    merges = [commit.oid for commit in found if len(commit.parents) == 2 and commit.changes]
    if not merges:
        return found
    try:
        remerged = _log(repo, ("--no-walk", "--remerge-diff"), merges)
        by_hand = {commit.oid: {change.path for change in commit.changes} for commit in remerged}
    except LedgergateError:  # Git before 2.36 can't redo a merge; a file merged from both sides then counts.
        return found
    return [
        commit._replace(changes=tuple(change for change in commit.changes if change.path in by_hand[commit.oid]))
        if commit.oid in by_hand
        else commit
        for commit in found
    ]
