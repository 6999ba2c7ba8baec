"""Questions about history and the files in it, each answered by one git command."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from . import message
from .git import split_z
from .repository import Repository

_MESSAGES = ("log", "-z", "--no-show-signature", "--no-notes", "--encoding=UTF-8", "--format=%B")


class Logged(NamedTuple):
    oid: str
    message: message.Message


def _naming(session: str) -> tuple[str, ...]:
    escaped = re.sub(r"[][\\.*^$]", r"\\\g<0>", session)
    return "--basic-regexp", "-i", f"--grep=^ *{message.SESSION_TRAILER}: *{escaped} *$"


def newest_naming(repo: Repository, session: str, tips: Iterable[str], base: Iterable[str] = ()) -> str | None:
    """Return the newest commit with this session's trailer that the tips have, and `base` has not."""
    return repo.git.lasting("rev-list", "-1", *_naming(session), *tips, "--not", *base, "--").decode().strip() or None


def sessions_named(repo: Repository, tip: str, base: Iterable[str]) -> set[str]:
    """Return the sessions named by the commits that the tip has, and `base` has not."""
    return {name for one in branch_messages(repo, tip, base, first_parent=False) for name in one.sessions}


def oldest_naming(repo: Repository, session: str, tip: str) -> str | None:
    return repo.git.text("rev-list", *_naming(session), tip, "--").rpartition("\n")[2] or None


def newest_changing(repo: Repository, path: str, tips: Iterable[str], first_parent: bool = False) -> str | None:
    """Return the last commit to change a file. With `first_parent`, that is the merge which brought the change."""
    options = ["--first-parent"] if first_parent else []
    return repo.git.text("rev-list", "-1", *options, *tips, "--", f":(literal){path}") or None


def ever_had(repo: Repository, path: str, words: str) -> bool:
    """Whether the file had these words in some commit of HEAD's."""
    return bool(repo.git.text("log", "-1", "--format=%H", f"-S{words}", "HEAD", "--", f":(literal){path}"))


def oldest_changing(repo: Repository, path: str, tip: str) -> str | None:
    found = repo.git.lasting("rev-list", "--topo-order", tip, "--", f":(literal){path}").split()
    return found[-1].decode() if found else None


def once_had(repo: Repository, tip: str, path: str, blob: str) -> bool:
    """Whether a file had this content anywhere in the tip's history."""
    options = ("-1", "--no-show-signature", "--format=%H", "--no-patch", "--diff-merges=first-parent")
    return bool(repo.git.text("log", *options, f"--find-object={blob}", tip, "--", f":(literal){path}"))


def author(repo: Repository, commit: str) -> str:
    return repo.git.text("rev-list", "-1", "--no-commit-header", "--format=%ae", commit, "--").lower()


def logged_since(repo: Repository, tip: str, first: str | None, *patterns: str) -> list[Logged]:
    """Return the commits whose message matches a basic regular expression, newest first, back to the commit `first`."""
    earlier = [f"{first}^@"] if first else []
    search = ("--format=%H%n%B", "--topo-order", "--basic-regexp", *(f"--grep={pattern}" for pattern in patterns))
    rows = (row.partition("\n") for row in split_z(repo.git.lasting(*_MESSAGES, *search, tip, "--not", *earlier, "--")))
    return [Logged(oid, message.parse(body)) for oid, _, body in rows]


def branch_messages(
    repo: Repository, tip: str, base: Iterable[str], first_parent: bool = True
) -> list[message.Message]:
    """Return the messages with a session's trailer, newest first, from the tip until `base` is reached."""
    search = ["--fixed-strings", "-i", f"--grep={message.SESSION_TRAILER}"]
    search += ["--first-parent"] if first_parent else []
    return [message.parse(body) for body in split_z(repo.git.lasting(*_MESSAGES, *search, tip, "--not", *base, "--"))]


def staged_files_named(repo: Repository, name: str) -> list[str]:
    return split_z(repo.git.run("ls-files", "-z", "--", f"*/{name}"))


def committed_files_named(repo: Repository, name: str, commit: str) -> list[str]:
    listed = split_z(repo.git.run("ls-tree", "-r", "-z", "--name-only", commit))
    return [path for path in listed if path.endswith(f"/{name}")]
