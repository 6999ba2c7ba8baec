"""The ledger's files that commands would have staged, had git's index not been read-only.

They are staged late, since a commit with a ledger's older copy would be judged by verdicts that no longer hold.
"""

import os
from pathlib import PurePosixPath

from .git import ON_SCRATCH_INDEX, Git, join_z, split_z
from .snapshot import FILE, Folder, OutsideRepository
from .stand_in import StandIn

_SESSION = "session.md"


def note(stand_in: StandIn, index: Git, paths: list[str]) -> bool:
    """Note the files that differ from the index, to be staged later, and return whether there were any."""
    blobs = _blobs(index, paths)
    new = edited(index, {path: blobs.get(path, "") for path in paths if _is_file(index, path)})
    if new:
        stand_in.save_unstaged(stand_in.unstaged() | new)
    return bool(new)


def waiting(stand_in: StandIn, index: Git) -> dict[str, str]:
    """Return the noted files that nobody has staged since, each with its blob in the index."""
    noted = {path: oid for path, oid in stand_in.unstaged().items() if _is_file(index, path)}
    blobs = _blobs(index, list(noted))
    # A new ledger belongs with work that was put in a stash, and not with what is committed meanwhile.
    of_ledgers = _of_ledgers(index, list(noted), new_too=not stand_in.may_be_stashed())
    return {path: noted[path] for path in of_ledgers if blobs.get(path, "") == noted[path]}


def edited(index: Git, blobs: dict[str, str]) -> dict[str, str]:
    """Return the files of `blobs` that have another content on disk."""
    on_disk = index.text(*ON_SCRATCH_INDEX, "hash-object", "--", *blobs).split() if blobs else []
    return {path: oid for (path, oid), now in zip(blobs.items(), on_disk, strict=True) if oid != now}


def stage(index: Git, paths: list[str], *options: str) -> None:
    if paths:
        index.run(*options, "update-index", "--add", "-z", "--stdin", stdin=join_z(paths))


def take_over(git: Git, git_dir: str) -> StandIn | None:
    """Empty the stand-in into a git directory that is writable again. Return it if files still wait to be staged."""
    stand_in = StandIn(git, git_dir)
    if not stand_in.is_ours():
        return None
    with stand_in.locked():
        stand_in.move_state_home()
        # A hook may be given another index, which is thrown away if the commit is refused.
        if waiting(stand_in, git.on_index(os.path.join(git_dir, "index"))) or stand_in.may_be_stashed():
            return stand_in
        stand_in.remove()
    return None


def _blobs(index: Git, paths: list[str]) -> dict[str, str]:
    """Return each path's blob in the index. A path with a conflict gets a word that is no blob's id."""
    rows = split_z(index.run("--literal-pathspecs", "ls-files", "-z", "-s", "--", *paths)) if paths else []
    described = ((path, fields.split()) for fields, _, path in (row.partition("\t") for row in rows))
    return {path: oid if side == "0" else "unmerged" for path, (_, oid, side) in described}


def _is_file(index: Git, path: str) -> bool:
    working = Folder(index.cwd)
    try:
        return working.resolve(path) == path and working.mode(path) == FILE
    except (OutsideRepository, ValueError):
        return False


def _of_ledgers(index: Git, paths: list[str], new_too: bool) -> list[str]:
    """Return the paths in a ledger that git does not ignore, or in a folder of evidence with such a ledger's name."""
    above = {str(folder) for path in paths for folder in PurePosixPath(path).parents[:-1]}
    sessions = [path for path in (f"{folder}/{_SESSION}" for folder in above) if _is_file(index, path)]
    if not sessions:
        return []
    kinds = ("-c", "-o") if new_too else ("-c",)
    listed = index.run("--literal-pathspecs", "ls-files", "-z", *kinds, "--exclude-standard", "--", *sessions)
    names = {PurePosixPath(path).parent.name for path in split_z(listed)}
    return [path for path in paths if names.intersection(path.split("/")[:-1])]
