"""Questions about files that git answers on an index or a tree that is thrown away."""

import contextlib
import os
import re
from collections.abc import Iterator, Sequence

from . import limits, staging
from .git import ON_SCRATCH_INDEX, Git, join_z, split_z
from .repository import Repository
from .snapshot import SUBMODULE, Change, Entry, Patched, Tree


def untracked(repo: Repository, *folders: str) -> list[str]:
    """Return the files that `git add -A` would add. Nested repositories are left out."""
    output = repo.git.run("--literal-pathspecs", "ls-files", "-z", "--others", "--exclude-standard", "--", *folders)
    return [path for path in split_z(output) if not path.endswith("/")]


def ignored(repo: Repository, paths: list[str]) -> set[str]:
    """Return the paths that git ignores. They need not exist."""
    if not paths:
        return set()
    return set(split_z(repo.git.attempt("check-ignore", "--no-index", "-z", "--stdin", stdin=join_z(paths)).stdout))


@contextlib.contextmanager
def scratch_index(repo: Repository, copy: bool, index: str | None = None) -> Iterator[Git]:
    """Yield git on an index that is thrown away: empty, or a copy of the one that a commit would be made from.

    `index` is a path for it, which the caller removes.
    """
    import shutil
    import tempfile

    repo.require_scratch_space()
    with tempfile.TemporaryDirectory() as folder:
        index = index or os.path.join(folder, "index")
        if copy:
            with contextlib.suppress(FileNotFoundError):
                # The index's own time tells git which entries to distrust, so the copy keeps it.
                shutil.copy2(repo.git.index_file(repo.git_dir), index)
        yield repo.git.on_index(index)


def take_as_on_disk(git: Git, paths: Sequence[str]) -> None:
    """Put files into a scratch index as they are on disk. One that is gone is removed from it."""
    options = ("--add", "--remove", "--replace", "-z", "--stdin")
    git.run(*ON_SCRATCH_INDEX, "update-index", *options, stdin=join_z([*paths]))


def literal_pattern(path: str) -> str:
    """Return the glob that matches only this path."""
    return re.sub(r"[][*?\\]", r"\\\g<0>", path)


def flagged_edits(repo: Repository, except_folder: str) -> list[str]:
    """Return the files that differ on disk while `--assume-unchanged` or `--skip-worktree` has git say otherwise."""
    rows = split_z(repo.git.run("ls-files", "-z", "-v", "--", f":(top,exclude,literal){except_folder}"))
    flagged = [row[2:] for row in rows if row[0] == "S" or row[0].islower()]
    is_sparse = repo.settings.get("core.sparsecheckout") == "true"
    paths = [path for path in flagged if not is_sparse or repo.working.mode(path)]
    if not paths:
        return []
    with scratch_index(repo, copy=True) as git:
        # Written anew, an entry has neither flag, and no time that git would trust.
        entries = [f"{entry.mode} {entry.oid}\t{path}" for path in paths if (entry := repo.index.entry(path))]
        git.run(*ON_SCRATCH_INDEX, "update-index", "-z", "--index-info", stdin=join_z(entries))
        take_as_on_disk(git, paths)
        on_disk = Patched(repo.tree(repo.head), repo.index_changes(repo.head, git))
    return [path for path in paths if on_disk.entry(path) != repo.index.entry(path)]


def marked_generated(repo: Repository, tree: Tree, paths: Sequence[str]) -> set[str]:
    """Return the paths that a commit's own `.gitattributes` mark `linguist-generated`."""
    folders = {path[: at + 1] for path in paths for at, letter in enumerate(path) if letter == "/"}
    names = [f"{folder}.gitattributes" for folder in ("", *folders)]
    files = [Change(name, None, entry) for name in names if (entry := tree.entry(name))]
    if not (paths and any(b"linguist-generated" in (tree.content(file.path) or b"") for file in files)):
        return set()
    with scratch_index(repo, copy=False) as git:
        staging.put(repo, files, git)
        marks = _generated_marks(git, paths, "--cached")
    return {path for path, mark in marks.items() if mark in (b"set", b"true")}


def without_generated_mark(repo: Repository, paths: Sequence[str]) -> list[str]:
    """Return the paths for which the project neither sets nor unsets `linguist-generated`. They need not exist."""
    return [path for path, mark in _generated_marks(repo.git, paths).items() if mark == b"unspecified"]


def _generated_marks(git: Git, paths: Sequence[str], *options: str) -> dict[str, bytes]:
    """Return what git says of each path's `linguist-generated`, leaving out the user's own attributes."""
    asked = ("check-attr", *options, "-z", "--stdin", "linguist-generated")
    rows = git.run("-c", f"core.attributesFile={os.devnull}", *asked, stdin=join_z([*paths])).split(b"\0")
    return dict(zip(paths, rows[2::3], strict=True))


@contextlib.contextmanager
def _scratch_files(contents: Sequence[bytes]) -> Iterator[list[str]]:
    """Yield the path of a temporary file for each content."""
    import tempfile

    with tempfile.TemporaryDirectory() as folder:
        paths = [os.path.join(folder, str(number)) for number in range(len(contents))]
        for path, data in zip(paths, contents, strict=True):
            with open(path, "wb") as file:
                file.write(data)
        yield paths


def scratch_blobs(repo: Repository, contents: Sequence[bytes]) -> list[str]:
    """Store each content as a blob, and return their ids."""
    if not contents:
        return []
    repo.require_scratch_space()
    with _scratch_files(contents) as paths:
        listed = os.fsencode("\n".join(paths))
        return repo.git.text("hash-object", "-w", "--no-filters", "--stdin-paths", stdin=listed).split()


def sides_of_conflict(repo: Repository, path: str) -> list[bytes]:
    """Return our version and theirs of a file that is being merged, or nothing."""
    sides = [repo.git.attempt("cat-file", "--filters", f":{stage}:{path}") for stage in (2, 3)]
    return [] if any(side.returncode for side in sides) else [side.stdout for side in sides]


def sizes(repo: Repository, entries: Sequence[Entry]) -> list[int]:
    """Return the bytes of each blob, or 0 for what this clone lacks."""
    asked = "".join(f"{entry.oid}\n" for entry in entries).encode()
    rows = repo.git.text("cat-file", "--batch-check=%(objectsize)", stdin=asked).split("\n") if entries else []
    return [int(row) if row.isdigit() else 0 for row in rows]


def loses_merged_lines(repo: Repository, start: Entry, ours: Entry, theirs: Entry) -> bool:
    """Whether `ours` lacks a change from `start` to `theirs` that git would have merged with no conflict."""
    versions = [repo.objects.get(entry.oid) for entry in (ours, start, theirs)]
    texts = [found[1] for found in versions if found and found[1] is not None]
    if len(texts) < len(versions):
        return False
    with _scratch_files(texts) as paths:
        merged = repo.git.attempt("merge-file", "-p", "--ours", *paths)
    return not merged.returncode and merged.stdout != texts[0]  # It fails on a binary file, which has no lines.


def patch_text(repo: Repository, changes: Sequence[Change], coloured: bool) -> bytes:
    """Return the changes as `git diff` shows them."""
    return repo.git.run("diff-tree", "-p", "--color=always" if coloured else "--no-color", *_two_sides(repo, changes))


def patches(repo: Repository, changes: Sequence[Change], folder: str = "") -> dict[str, bytes]:
    """Return each file's diff. Its content says whether it is text, so that no attribute in the work can hide it.

    `folder` is put before each path, and ends in a slash.
    """
    found, prefixes = {}, (f"--src-prefix=a/{folder}", f"--dst-prefix=b/{folder}")
    texts = [change for change in changes if not any(_is_binary(repo, entry) for entry in change[1:])]
    for group, options in ((texts, ["--text"]), (sorted(set(changes) - set(texts)), [])):
        if not group:
            continue
        shape = ("-r", "-M", "--raw", "-z", "-p", "-U8", "--ignore-submodules=none", *prefixes, *options)
        output = repo.git.run("diff-tree", *shape, *_two_sides(repo, group))
        listing, _, whole = output.partition(b"\0\0")
        fields, sections = iter(listing.split(b"\0")), iter(re.split(rb"(?m)^(?=diff --git )", whole)[1:])
        for record in fields:
            kind = record.split()[-1][:1]
            paths = [next(fields) for _ in range(2 if kind == b"R" else 1)]
            # Git shows a file that becomes a link as one deletion and one addition.
            found[folder + os.fsdecode(paths[-1])] = next(sections) + (next(sections) if kind == b"T" else b"")
    return dict(sorted(found.items()))


def _is_binary(repo: Repository, entry: Entry | None) -> bool:
    return bool(entry and entry.mode != SUBMODULE and b"\0" in (repo.objects.beginning(entry.oid) or b""))


def _two_sides(repo: Repository, changes: Sequence[Change]) -> list[str]:
    """Return two trees, with only the old and only the new versions."""
    sides = [Change(f"old/{path}", None, old) for path, old, _ in changes if old]
    sides += [Change(f"new/{path}", None, new) for path, _, new in changes if new]
    with scratch_index(repo, copy=False) as git:
        staging.put(repo, sides, git)
        both = git.text("write-tree", "--missing-ok")
    found = (repo.objects.get(f"{both}:{side}", limit=limits.SCANNED_BYTES) for side in ("old", "new"))
    return [tree[0] if tree else repo.empty_tree for tree in found]
