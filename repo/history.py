"""Commits with what each one changed, read in a fixed number of git processes."""

import functools
import os
from collections.abc import Iterable, Iterator

from . import message
from .commits import UNCOMMITTED, Commit, Edit, made_by_author
from .errors import LedgergateError
from .git import WITHOUT_DRIVER, Git
from .repository import Repository, parse_sides
from .snapshot import Change

# Each of these undoes a setting that a user may have for reading logs.
_PLAIN = ("--no-show-signature", "--no-notes", "--no-color", "--no-mailmap", "--no-relative", "--no-follow")
_RAW = ("--raw", "-z", "--no-abbrev", "--ignore-submodules=none", "--root", "--encoding=UTF-8")
_LOG = (*WITHOUT_DRIVER, "log", *_PLAIN, *_RAW, "--format=%x01%H %at %P%n%ae%n%an%n%B", "--stdin")
_IN_FULL = ("-c", "--combined-all-paths", "-M", "-l1000", "--topo-order", "--reverse")


def load(repo: Repository, tips: Iterable[str], base: Iterable[str]) -> list[Commit]:
    """Return the commits that the tips have and no commit of `base` has, parents first."""
    revisions = _between(tips, base)
    return list(_load(repo, revisions)) if revisions else []


def read_ahead(repo: Repository, tips: Iterable[str], base: Iterable[str]) -> None:
    """Start git on what `load` will be asked for."""
    if revisions := _between(tips, base):
        repo.git.start(*_LOG, *_IN_FULL, "--", stdin=revisions)


def unreached(repo: Repository, tips: Iterable[str], base: Iterable[str]) -> set[str]:
    """Return the ids of the commits that `load` would give."""
    revisions = _between(tips, base)
    return set(repo.git.lasting("rev-list", "--stdin", "--", stdin=revisions).decode().split()) if revisions else set()


def newest(repo: Repository, tips: Iterable[str], most: int) -> list[Commit]:
    """Return the last commits of the tips, newest first."""
    revisions = _between(tips, ())
    return list(_log(repo.git, ("--no-renames", f"--max-count={most}"), revisions)) if revisions else []


def with_renames(repo: Repository, tip: str, base: Iterable[str], most: int) -> Iterator[Commit]:
    """Yield the last commits that have one parent and that `base` lacks. Where git would have to fetch, it fails."""
    options = ("-M", "-l1000", "--min-parents=1", "--max-parents=1", f"--max-count={most}")
    return _log(Git(repo.root, {**repo.git.env, "GIT_ALLOW_PROTOCOL": "none"}), options, _between([tip], base))


def uncommitted(repo: Repository, changes: Iterable[Change], stated: message.Message) -> Commit:
    """Return the commit that these changes to HEAD would make."""
    parents = tuple(filter(None, [repo.head, *repo.merge_heads]))
    others = [repo.tree(head) for head in repo.merge_heads]
    edits = []
    for path, old, new in changes:
        before = ((path, old), *((path, tree.entry(path)) for tree in others))
        if (path, new) not in before:
            edits.append(Edit(path, new, before))
    if edits and (merged := repo.automatic_merge):
        edits = [edit._replace(is_automatic=merged.entry(edit.path) == edit.new) for edit in edits]
    return Commit(UNCOMMITTED, parents, stated, edits, made_by_author(edits))


def own_changes(repo: Repository) -> list[Change]:
    """Return what the commit being made adds. For a merge, that is what neither a parent nor git's own merge has."""
    return list(uncommitted(repo, repo.staged, message.Message()).changes)


@functools.lru_cache(maxsize=4)  # A command asks for the same range at each of its steps.
def _load(repo: Repository, revisions: bytes) -> list[Commit]:
    commits = list(_log(repo.git, _IN_FULL, revisions))
    by_hand = _merged_by_hand(repo, [commit.oid for commit in commits if len(commit.parents) == 2 and commit.edits])
    for at, commit in enumerate(commits):
        if commit.oid in by_hand:
            edits = [edit._replace(is_automatic=edit.path not in by_hand[commit.oid]) for edit in commit.edits]
            commits[at] = commit._replace(edits=edits, changes=made_by_author(edits))
    return commits


def _between(tips: Iterable[str], base: Iterable[str]) -> bytes:
    """Return git's input for a range, or nothing where the range is plainly empty."""
    left_out = dict.fromkeys(base)
    wanted = [tip for tip in dict.fromkeys(tips) if tip not in left_out]
    return "".join(f"{line}\n" for line in (*wanted, *(f"^{oid}" for oid in left_out))).encode() if wanted else b""


def _merged_by_hand(repo: Repository, merges: list[str]) -> dict[str, set[str]]:
    """Return, for each merge, the paths at which it differs from what git makes of its parents."""
    if not merges:
        return {}
    try:
        redone = _log(repo.git, ("--no-walk", "--remerge-diff", "--no-renames"), _between(merges, ()))
        return {commit.oid: {edit.path for edit in commit.edits} for commit in redone}
    except LedgergateError:  # Redoing a merge writes objects. Without it, a file merged from both sides counts.
        return {}


def _log(git: Git, options: Iterable[str], revisions: bytes) -> Iterator[Commit]:
    fields = git.stream(*_LOG, *options, "--", separator=b"\0", stdin=revisions)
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
    """Read one record of `--raw` output. A merge or a rename names a path for each side, and any other names one."""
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
    numbers, email, name, body = header.lstrip(b"\n\x01").decode(errors="replace").split("\n", 3)
    oid, time, *parents = numbers.rstrip().split(" ")
    return Commit(oid, tuple(parents), message.parse(body), edits, made_by_author(edits), name, email, int(time or 0))
