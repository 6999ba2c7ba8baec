"""Commits with what each one changed, read in a fixed number of git processes."""

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from . import cache, message
from .errors import LedgergateError
from .git import WITHOUT_DRIVER, Git
from .repository import Repository, parse_sides
from .snapshot import Change, Entry

# Each of these undoes a setting that a user may have for reading logs.
_PLAIN = ("--no-show-signature", "--no-notes", "--no-color", "--no-mailmap", "--no-relative", "--encoding=UTF-8")
_RAW = ("--raw", "-z", "--no-abbrev", "--ignore-submodules=none", "--root", "--format=%x01%H %at %P%n%ae%n%an%n%B")
_RENAMES = ("-M", "-l1000")
UNCOMMITTED = ""  # the id of a commit that is not made yet

# One state of one file: its path, and its mode and blob or None where there is no such file.
Version = tuple[str, Entry | None]


class Edit(NamedTuple):
    path: str
    new: Entry | None
    before: tuple[Version, ...]  # in each parent; under its old path if it was renamed
    is_automatic: bool = False  # git's own merge of the parents made it

    @property
    def old(self) -> Entry | None:
        """What the first parent has at this path."""
        path, entry = self.before[0]
        return entry if path == self.path else None


class Commit(NamedTuple):
    oid: str
    parents: tuple[str, ...]
    message: message.Message
    edits: Sequence[Edit]  # for a merge, only the files that differ from every parent
    changes: Sequence[Change]  # what its author changed: the edits, less what git merged by itself
    author: str = ""  # the address, in lower case
    time: int = 0
    author_name: str = ""

    @property
    def mark(self) -> str:
        """What a ledger knows it by. Unlike its id, this outlasts a rebase and a new message."""
        return cache.fingerprint(f"{self.author}\0{self.time}").hex()[:16]


def _authors_changes(edits: Iterable[Edit]) -> list[Change]:
    return [Change(edit.path, edit.old, edit.new) for edit in edits if not edit.is_automatic]


def load(repo: Repository, tips: Iterable[str], known: Iterable[str]) -> list[Commit]:
    """What the tips have and no commit of `known` has, parents first."""
    revisions = _between(tips, known)
    if not revisions:
        return []
    commits = list(_log(repo, ("-c", "--combined-all-paths", *_RENAMES, "--topo-order", "--reverse"), revisions))
    by_hand = _merged_by_hand(repo, [commit.oid for commit in commits if len(commit.parents) == 2 and commit.edits])

    def marked(commit: Commit) -> Commit:
        edits = [edit._replace(is_automatic=edit.path not in by_hand[commit.oid]) for edit in commit.edits]
        return commit._replace(edits=edits, changes=_authors_changes(edits))

    return [marked(commit) if commit.oid in by_hand else commit for commit in commits]


def unreached(repo: Repository, tips: Iterable[str], known: Iterable[str]) -> set[str]:
    """The ids of the commits that `load` would give."""
    revisions = _between(tips, known)
    return set(repo.git.text("rev-list", "--stdin", "--", stdin=revisions).split()) if revisions else set()


def uncommitted(repo: Repository, changes: Iterable[Change], stated: message.Message) -> Commit:
    """The commit that these changes to HEAD would make."""
    parents = tuple(filter(None, [repo.head, *repo.merge_heads]))
    others = [repo.tree(head) for head in repo.merge_heads]
    edits = []
    for path, old, new in changes:
        before = ((path, old), *((path, tree.entry(path)) for tree in others))
        if (path, new) not in before:
            edits.append(Edit(path, new, before))
    if edits and (merged := repo.automatic_merge):
        edits = [edit._replace(is_automatic=merged.entry(edit.path) == edit.new) for edit in edits]
    return Commit(UNCOMMITTED, parents, stated, edits, _authors_changes(edits))


def ancestry(commits: Sequence[Commit], tips: Iterable[str]) -> set[str]:
    """The tips, and what they have of `commits`, which come parents first, and the parents of those."""
    found = set(tips)
    for commit in reversed(commits):
        if commit.oid in found:
            found.update(commit.parents)
    return found


def _between(tips: Iterable[str], known: Iterable[str]) -> bytes:
    """Git's input for a range, or nothing where the range is plainly empty."""
    left_out = dict.fromkeys(known)
    wanted = [tip for tip in dict.fromkeys(tips) if tip not in left_out]
    return "".join(f"{line}\n" for line in (*wanted, *(f"^{oid}" for oid in left_out))).encode() if wanted else b""


def _merged_by_hand(repo: Repository, merges: list[str]) -> dict[str, set[str]]:
    """For each merge, the paths at which it differs from what git makes of its parents."""
    if not merges:
        return {}
    try:
        redone = _log(repo, ("--no-walk", "--remerge-diff", "--no-renames"), _between(merges, ()))
        return {commit.oid: {edit.path for edit in commit.edits} for commit in redone}
    except LedgergateError:  # Redoing a merge writes objects. Without it, a file merged from both sides counts.
        return {}


def _log(repo: Repository, options: Iterable[str], revisions: bytes) -> Iterator[Commit]:
    git = Git(repo.root, {**repo.git.env, "GIT_FLUSH": "0"})  # Or each commit would be a write of its own.
    fields = git.stream(
        *WITHOUT_DRIVER, "log", *_PLAIN, *_RAW, *options, "--stdin", "--", separator=b"\0", stdin=revisions
    )
    header = b""
    edits: list[Edit] = []
    for field in fields:
        if field.lstrip(b"\n").startswith(b":"):
            edits += _edits(field, fields)
        elif field.lstrip(b"\n").startswith(b"\x01"):
            if header:
                yield _commit(header, edits)
            header, edits = field, []
    if header:
        yield _commit(header, edits)


def _edits(record: bytes, fields: Iterator[bytes]) -> list[Edit]:
    """One record of `--raw` output. A merge or a rename names a path for each side, and any other names one."""
    *olds, new = parse_sides(record)
    path = os.fsdecode(next(fields))
    if len(olds) > 1:
        *old_paths, path = (path, *(os.fsdecode(next(fields)) for _ in olds))
        return [Edit(path, new, tuple(zip(old_paths, olds, strict=True)))]
    before = ((path, olds[0]),)
    if b" R" in record:
        return [Edit(path, None, before), Edit(os.fsdecode(next(fields)), new, before)]
    return [Edit(path, new, before)]


def _commit(header: bytes, edits: list[Edit]) -> Commit:
    numbers, author, name, body = header.lstrip(b"\n\x01").decode(errors="replace").split("\n", 3)
    oid, time, *parents = numbers.rstrip().split(" ")
    return Commit(
        oid, tuple(parents), message.parse(body), edits, _authors_changes(edits), author.lower(), int(time or 0), name
    )
