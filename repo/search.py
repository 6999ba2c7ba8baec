"""Questions about history and the files in it, each answered by one git command."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from ledgergate.repo import message
from ledgergate.repo.git import split_z
from ledgergate.repo.repository import Repository

_MESSAGES = ("log", "-z", "--no-show-signature", "--no-notes", "--encoding=UTF-8", "--format=%B")


class Dated(NamedTuple):
    time: int
    commit: str


def _naming(session: str) -> tuple[str, ...]:
    escaped = re.sub(r"[][\\.*^$]", r"\\\g<0>", session)
    return "--basic-regexp", "-i", f"--grep=^ *{message.SESSION_TRAILER}: *{escaped} *$"


def _newest(repo: Repository, *arguments: str) -> Dated | None:
    found = repo.git.text("rev-list", "-1", "--timestamp", *arguments, "--").split()
    return Dated(int(found[0]), found[1]) if found else None


def newest_naming(
    repo: Repository, session: str, tips: Iterable[str], known: Iterable[str] = (), since: int = 0
) -> Dated | None:
    """The newest commit with this session's trailer that the tips have, and `known` has not."""
    return _newest(repo, f"--max-age={max(since, 0)}", *_naming(session), *tips, "--not", *known)


def oldest_naming(repo: Repository, session: str, tip: str) -> str | None:
    return repo.git.text("rev-list", *_naming(session), tip, "--").rpartition("\n")[2] or None


def newest_by(repo: Repository, email: str, tips: Iterable[str], since: int) -> Dated | None:
    return _newest(repo, "--fixed-strings", "-i", f"--author=<{email}>", f"--max-age={since}", *tips)


def newest_changing(repo: Repository, path: str, tips: Iterable[str], first_parent: bool = False) -> str | None:
    """With `first_parent`, that is the merge which brought the change, if there was one."""
    options = ["--first-parent"] if first_parent else []
    return repo.git.text("rev-list", "-1", *options, *tips, "--", f":(literal){path}") or None


def oldest_changing(repo: Repository, path: str, tip: str) -> str | None:
    return repo.git.text("rev-list", "--topo-order", tip, "--", f":(literal){path}").rpartition("\n")[2] or None


def once_had(repo: Repository, tip: str, path: str, blob: str) -> bool:
    """Whether a file had this content anywhere in the tip's history."""
    options = ("-1", "--no-show-signature", "--format=%H", "--no-patch", "--diff-merges=first-parent")
    return bool(repo.git.text("log", *options, f"--find-object={blob}", tip, "--", f":(literal){path}"))


def messages_since(repo: Repository, tip: str, first: str | None, pattern: str) -> list[message.Message]:
    """Those that match a basic regular expression, from the commit `first` on."""
    earlier = [f"{first}^@"] if first else []
    output = repo.git.run(*_MESSAGES, "--basic-regexp", f"--grep={pattern}", tip, "--not", *earlier, "--")
    return [message.parse(body) for body in split_z(output)]


def branch_messages(repo: Repository, tip: str, known: Iterable[str]) -> list[message.Message]:
    """Those with a session's trailer, newest first, along the first parents until `known` is reached."""
    search = ("--first-parent", "--fixed-strings", "-i", f"--grep={message.SESSION_TRAILER}")
    return [message.parse(body) for body in split_z(repo.git.run(*_MESSAGES, *search, tip, "--not", *known, "--"))]


def staged_renames(repo: Repository, since: str) -> list[tuple[str, str]]:
    """The old and new path of each file that the index has renamed since a commit."""
    fields = split_z(
        repo.git.run("diff-index", "--cached", "-M", "--diff-filter=R", "--name-status", "-z", since, "--")
    )
    return list(zip(fields[1::3], fields[2::3], strict=True))


def staged_files_named(repo: Repository, name: str) -> list[str]:
    return split_z(repo.git.run("ls-files", "-z", "--", f"*/{name}"))


def committed_files_named(repo: Repository, name: str, commit: str) -> list[str]:
    listed = split_z(repo.git.run("ls-tree", "-r", "-z", "--name-only", commit))
    return [path for path in listed if path.endswith(f"/{name}")]
