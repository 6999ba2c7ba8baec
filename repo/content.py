"""The working tree as git would store it."""

import contextlib
import os
from collections.abc import Iterator, Sequence

from ledgergate.repo import staging
from ledgergate.repo.git import Git, join_z, split_z
from ledgergate.repo.repository import Repository
from ledgergate.repo.snapshot import Change, Entry

_QUIET = ("-c", "core.safecrlf=false", "-c", "core.splitIndex=false")


def untracked(repo: Repository, *folders: str) -> list[str]:
    """Files that `git add -A` would add. Nested repositories are left out."""
    output = repo.git.run("--literal-pathspecs", "ls-files", "-z", "--others", "--exclude-standard", "--", *folders)
    return [path for path in split_z(output) if not path.endswith("/")]


@contextlib.contextmanager
def scratch_index(repo: Repository, copy: bool) -> Iterator[Git]:
    """An index that is thrown away: empty, or a copy of the one that a commit would be made from."""
    import shutil
    import tempfile

    with tempfile.TemporaryDirectory() as folder:
        index = os.path.join(folder, "index")
        if copy:
            real = os.path.join(repo.root, repo.git.env.get("GIT_INDEX_FILE") or os.path.join(repo.git_dir, "index"))
            with contextlib.suppress(FileNotFoundError):
                # The index's own time tells git which entries to distrust, so the copy keeps it.
                shutil.copy2(real, index)
        yield repo.git.on_index(index)


def working_changes(repo: Repository, also: Sequence[str] = (), patches: Sequence[str] = ()) -> list[Change]:
    """How the files on disk differ from HEAD, with filters and modes applied by git.

    That is the tracked files, and the untracked ones in `also`. `patches` hold edits that a hook manager has hidden.
    """
    with scratch_index(repo, copy=True) as git:
        git.env["GIT_LITERAL_PATHSPECS"] = "1"
        git.run(*_QUIET, "add", "-u")
        if also:
            git.run(*_QUIET, "update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=join_z([*also]))
        for patch in patches:
            git.attempt(*_QUIET, "apply", "--cached", "--whitespace=nowarn", patch)
        return repo.index_changes(repo.head, git)


def edited_paths(repo: Repository) -> set[str]:
    """Where the working tree differs from HEAD, new files included."""
    rows = split_z(repo.git.run("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"))
    return {row[3:] for row in rows}


def loses_merged_lines(repo: Repository, start: Entry, ours: Entry, theirs: Entry) -> bool:
    """Whether `ours` lacks a change from `start` to `theirs` that git would have merged with no conflict."""
    import tempfile

    versions = [repo.objects.get(entry.oid) for entry in (ours, start, theirs)]
    texts = [found[1] for found in versions if found and found[1] is not None]
    if len(texts) < len(versions):
        return False
    with tempfile.TemporaryDirectory() as folder:
        paths = [os.path.join(folder, name) for name in ("ours", "start", "theirs")]
        for path, text in zip(paths, texts, strict=True):
            with open(path, "wb") as file:
                file.write(text)
        merged = repo.git.attempt("merge-file", "-p", "--ours", *paths)
    return not merged.returncode and merged.stdout != texts[0]  # It fails on a binary file, which has no lines.


def patch_text(repo: Repository, changes: Sequence[Change], coloured: bool) -> bytes:
    """The changes as `git diff` shows them."""
    trees = []
    for entries in ([change.old for change in changes], [change.new for change in changes]):
        with scratch_index(repo, copy=False) as git:
            staging.apply(repo, [Change(c.path, None, entry) for c, entry in zip(changes, entries, strict=True)], git)
            trees.append(git.text("write-tree", "--missing-ok"))
    return repo.git.run("diff-tree", "-p", "--color=always" if coloured else "--no-color", *trees)
