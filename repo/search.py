"""Questions about history and the files in it, each answered by one git command."""

import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from . import message
from .git import split_z
from .repository import Repository

_MESSAGES = ("log", "-z", "--no-show-signature", "--no-notes", "--encoding=UTF-8", "--format=%B")


class Dated(NamedTuple):
    time: int
    commit: str


class Logged(NamedTuple):
    oid: str
    author: str
    message: message.Message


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


def ever_had(repo: Repository, path: str, words: str) -> bool:
    """Whether the file had these words in some commit of HEAD's."""
    return bool(repo.git.text("log", "-1", "--format=%H", f"-S{words}", "HEAD", "--", f":(literal){path}"))


def oldest_changing(repo: Repository, path: str, tip: str) -> str | None:
    return repo.git.text("rev-list", "--topo-order", tip, "--", f":(literal){path}").rpartition("\n")[2] or None


def once_had(repo: Repository, tip: str, path: str, blob: str) -> bool:
    """Whether a file had this content anywhere in the tip's history."""
    options = ("-1", "--no-show-signature", "--format=%H", "--no-patch", "--diff-merges=first-parent")
    return bool(repo.git.text("log", *options, f"--find-object={blob}", tip, "--", f":(literal){path}"))


def all_changing(repo: Repository, path: str, tip: str) -> set[str]:
    return set(repo.git.text("rev-list", tip, "--", f":(literal){path}").split())


def author(repo: Repository, commit: str) -> str:
    return repo.git.text("rev-list", "-1", "--no-commit-header", "--format=%ae", commit, "--").lower()


def logged_since(repo: Repository, tip: str, first: str | None, *patterns: str) -> list[Logged]:
    """The commits whose message matches a basic regular expression, newest first, back to the commit `first`."""
    earlier = [f"{first}^@"] if first else []
    search = ("--format=%H %ae%n%B", "--topo-order", "--basic-regexp", *(f"--grep={pattern}" for pattern in patterns))
    rows = (row.partition("\n") for row in split_z(repo.git.run(*_MESSAGES, *search, tip, "--not", *earlier, "--")))
    return [Logged(head.split(" ")[0], head.partition(" ")[2].lower(), message.parse(body)) for head, _, body in rows]


def additions_since(repo: Repository, tip: str, first: str, folder: str) -> dict[str, list[str]]:
    """The files that each commit added below a folder, from the commit `first` on."""
    options = ("--format=%x01%H", "--root", "-M", "--diff-filter=A", "--name-only")
    output = repo.git.run(*_MESSAGES, *options, tip, "--not", f"{first}^@", "--", f":(literal){folder}")
    return {commit: paths for commit, *paths in _with_files(output)}


def _with_files(output: bytes) -> list[list[str]]:
    """Each commit's line and then its files, from `log --name-only` with a format that begins with `%x01`."""
    return [row for part in output.split(b"\x01") if (row := split_z(part.replace(b"\0\n", b"\0")))]


def last_own_changes(repo: Repository, tip: str, since: int) -> dict[str, Dated]:
    """For each file, the newest commit that changed it and has our name or address. A host may change the other."""
    name, email = repo.own_author
    own = ("--fixed-strings", "-i", f"--author={name} <", f"--author=<{email}>", f"--max-age={max(since, 0)}")
    output = repo.git.run(*_MESSAGES, "--format=%x01%ct %H", "--no-renames", "--name-only", *own, tip, "--")
    rows = reversed(_with_files(output))
    return {path: Dated(int(head.split()[0]), head.split()[1]) for head, *paths in rows for path in paths}


def descendants(repo: Repository, tip: str, commits: Collection[str]) -> set[str]:
    """Those in the tip's history that come after any of the commits."""
    if not commits:
        return set()
    ancestor = repo.git.maybe("merge-base", "--octopus", *commits)
    found = set(commits)
    options = ("--topo-order", "--reverse", "--parents")
    for row in repo.git.text("rev-list", *options, tip, "--not", *filter(None, [ancestor]), "--").split("\n"):
        commit, *parents = row.split(" ")
        if not found.isdisjoint(parents):
            found.add(commit)
    return found.difference(commits)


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


def staged_files_with(repo: Repository, words: str, folder: str) -> list[str]:
    options = ("--cached", "-l", "-z", "--no-color", "--fixed-strings", "-e", words)
    return split_z(repo.git.attempt("grep", *options, "--", f":(literal){folder}").stdout)


def committed_files_named(repo: Repository, name: str, commit: str) -> list[str]:
    listed = split_z(repo.git.run("ls-tree", "-r", "-z", "--name-only", commit))
    return [path for path in listed if path.endswith(f"/{name}")]
