"""The working tree as git would store it, and digests of what a change does to a file."""

import contextlib
import os
from collections.abc import Iterator, Mapping, Sequence

from ledgergate.repo.errors import LedgergateError
from ledgergate.repo.git import Git, join_z, split_z
from ledgergate.repo.repository import Repository
from ledgergate.repo.snapshot import FILE, SUBMODULE, Change, Entry


def untracked(repo: Repository, *folders: str) -> list[str]:
    """Files that `git add -A` would add. Nested repositories are left out."""
    output = repo.git.run("--literal-pathspecs", "ls-files", "-z", "--others", "--exclude-standard", "--", *folders)
    return [path for path in split_z(output) if not path.endswith("/")]


@contextlib.contextmanager
def scratch_index(repo: Repository, copy: bool) -> Iterator[Git]:
    import shutil
    import tempfile

    with tempfile.TemporaryDirectory() as folder:
        index = os.path.join(folder, "index")
        if copy:
            with contextlib.suppress(FileNotFoundError):
                # The index's own time tells git which entries to distrust, so the copy keeps it.
                shutil.copy2(os.path.join(repo.git_dir, "index"), index)
        yield repo.git.on_index(index)


def working_changes(repo: Repository, against: str | None, also: Sequence[str]) -> list[Change]:
    """Tracked files, and the untracked ones in `also`, as they are on disk: filters and modes applied by git."""
    with scratch_index(repo, copy=True) as git:
        git.env["GIT_LITERAL_PATHSPECS"] = "1"
        quiet = ("-c", "core.safecrlf=false", "-c", "core.splitIndex=false")
        git.run(*quiet, "add", "-u")
        if also:
            git.run(*quiet, "update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=join_z([*also]))
        return repo.index_changes(against, git)


def _two_trees(repo: Repository, *sides: Mapping[int, Entry]) -> list[str]:
    """Made up, to get every diff from one process, under numbers that need no quoting."""
    listings = ("".join(f"{FILE} blob {entry.oid}\t{n}\n" for n, entry in side.items()) for side in sides)
    trees = repo.git.text("mktree", "--missing", "--batch", stdin="\n".join(listings).encode()).split()
    if len(trees) != 2:
        raise LedgergateError("git mktree gave an unexpected answer")
    return trees


def renames(repo: Repository, changes: Sequence[Change]) -> dict[str, Change]:
    """For each added path that git would take for a rename, the deletion that goes with it."""
    gone = {n: old for n, (_, old, new) in enumerate(changes) if old and not new and old.mode != SUBMODULE}
    added = {n: new for n, (_, old, new) in enumerate(changes) if new and not old and new.mode != SUBMODULE}
    if not (gone and added):
        return {}
    found = repo.git.text("diff-tree", "-M", "--diff-filter=R", "--name-status", *_two_trees(repo, gone, added)).split()
    return {changes[int(new)].path: changes[int(old)] for old, new in zip(found[1::3], found[2::3], strict=True)}


def digests(repo: Repository, pairs: Sequence[tuple[Entry | None, Entry | None]]) -> list[str | None]:
    """For each old and new entry, a digest of the lines removed and added, without their positions.

    None where there are no two texts to compare: a new, deleted or binary file, or a submodule.
    """
    import hashlib

    usable = {n: (old, new) for n, (old, new) in enumerate(pairs) if old and new and SUBMODULE not in (old[0], new[0])}
    if not usable:
        return [None] * len(pairs)
    trees = _two_trees(repo, *({n: pair[side] for n, pair in usable.items()} for side in (0, 1)))
    options = ("-U0", "--text", "--no-renames", "--no-indent-heuristic", "--diff-algorithm=histogram")
    git = Git(repo.root, {name: value for name, value in repo.git.env.items() if name != "GIT_DIFF_OPTS"})
    result: dict[int, str | None] = {n: hashlib.sha256().hexdigest() for n in usable}
    for section in (b"\n" + git.run("diff-tree", "-p", *options, *trees)).split(b"\ndiff --git a/")[1:]:
        lines = section.partition(b"\n@@")[2].split(b"\n")[1:]
        changed = b"\n".join(line for line in lines if line[:1] in (b"+", b"-", b"\\"))
        result[int(section.partition(b" ")[0])] = None if b"\0" in changed else hashlib.sha256(changed).hexdigest()
    return [result.get(n) for n in range(len(pairs))]
