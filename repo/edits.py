"""How the files on disk differ from HEAD, as git would store them."""

import os
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from . import content
from .git import ON_SCRATCH_INDEX, split_z
from .repository import Repository
from .snapshot import Change, Entry

_STATUS = ("status", "--porcelain=v2", "-z", "--no-renames", "--ignore-submodules=none")
_OTHERS = ("ls-files", "-z", "--others", "--exclude-standard")
_CHUNK = 1 << 20
_MANY_LEDGERS = 200


class Edits(NamedTuple):
    """One look at the working tree."""

    staged: list[Change]  # each tracked file that differs anywhere, as HEAD and the index have it
    unstaged: list[str]  # those that are otherwise on disk
    untracked: list[str]
    nested: list[str]  # untracked folders that are repositories of their own
    dirty_submodules: list[str]  # those with changes that are in no commit of theirs

    @property
    def paths(self) -> set[str]:
        return {*(change.path for change in self.staged), *self.untracked}


def outside(repo: Repository, folder: str) -> Edits:
    """Return the edits outside the folder of ledgers."""
    pathspec = ("--", f":(top,exclude,literal){folder}")
    if len(repo.tree(repo.head).rows(folder)) < _MANY_LEDGERS:
        return _parse(split_z(repo.git.run(*_STATUS, "--untracked-files=all", *pathspec)))
    # `git status` enters the folder even so to find untracked files, and with thousands that is most of its time.
    others = (*_OTHERS, f"--exclude=/{content.literal_pattern(folder)}/")
    repo.git.start(*others)
    rows = split_z(repo.git.run(*_STATUS, "--untracked-files=no", *pathspec))
    return _parse([*rows, *(f"? {path}" for path in split_z(repo.git.run(*others)))])


def inside(repo: Repository, folder: str) -> Edits:
    return _parse(split_z(repo.git.run(*_STATUS, "--untracked-files=all", "--", f":(top,literal){folder}")))


def _parse(rows: Iterable[str]) -> Edits:
    edits = Edits([], [], [], [], [])
    for row in rows:
        if row.startswith("? "):
            (edits.nested if row.endswith("/") else edits.untracked).append(row[2:])
        elif row.startswith("1 "):
            _, letters, submodule, head_mode, index_mode, _, head_id, index_id, path = row.split(" ", 8)
            edits.staged.append(Change(path, _entry(head_mode, head_id), _entry(index_mode, index_id)))
            if letters[1] != ".":
                edits.unstaged.append(path)
            if submodule[2:] != "..":
                edits.dirty_submodules.append(path)
        elif row.startswith("u "):  # A conflict. The second side is ours.
            _, _, _, _, mode, _, _, _, oid, _, path = row.split(" ", 10)
            edits.staged.append(Change(path, _entry(mode, oid), None))
            edits.unstaged.append(path)
    return edits


def _entry(mode: str, oid: str) -> Entry | None:
    return Entry(mode, oid) if int(mode) else None


def changes(repo: Repository, edits: Edits, untracked: Sequence[str] = (), patches: Sequence[str] = ()) -> list[Change]:
    """Return what `git add` would stage of the tracked files and of `untracked`, each as a change to HEAD.

    `patches` hold edits that a hook manager has taken off the disk.
    """
    to_read = [*edits.unstaged, *untracked]
    if patches:
        return _staged_on_a_copy(repo, to_read, patches)
    found = {change.path: change for change in edits.staged}
    if to_read:
        # A command looks several times, and the files are mostly as they were.
        state = (repo.head, *edits.staged, *((path, _state_on_disk(repo, path)) for path in to_read))
        if state not in repo.stored_edits:
            repo.stored_edits[state] = {change.path: change for change in _staged_on_a_copy(repo, to_read)}
        stored = repo.stored_edits[state]
        found.update({path: stored.get(path, Change(path, None, None)) for path in to_read})
    return [found[path] for path in sorted(found, key=os.fsencode) if found[path].old != found[path].new]


def _staged_on_a_copy(repo: Repository, paths: Sequence[str], patches: Sequence[str] = ()) -> list[Change]:
    with content.scratch_index(repo, copy=True) as git:
        content.take_as_on_disk(git, paths)
        for patch in patches:
            git.attempt(*ON_SCRATCH_INDEX, "apply", "--cached", "--whitespace=nowarn", patch)
        return repo.index_changes(repo.head, git)


def _state_on_disk(repo: Repository, path: str) -> object:
    """Return a value that is the same only while a file's mode and bytes are."""
    from hashlib import blake2b

    full = os.path.join(repo.root, path)
    if not os.path.lexists(full):
        return None
    if os.path.islink(full) or not os.path.isfile(full):
        return object()
    digest = blake2b()
    with open(full, "rb") as file:
        while chunk := file.read(_CHUNK):
            digest.update(chunk)
        return os.fstat(file.fileno()).st_mode, digest.digest()
