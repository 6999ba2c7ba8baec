"""Writing to the index without taking along what the user has not staged."""

import os

from .git import Git, join_z
from .repository import Repository
from .snapshot import FILE, LINK, Change, Entry


def _pending_index(repo: Repository) -> Git | None:
    """During `git commit -- PATHS`, hooks get a throwaway index. This is the one that git will keep."""
    given = os.path.basename(repo.git.env.get("GIT_INDEX_FILE", ""))
    pending = os.path.join(repo.git_dir, "index.lock")
    return repo.git.on_index(pending) if given.startswith("next-index-") and os.path.exists(pending) else None


def lasting_index(repo: Repository) -> Git:
    """The index that git keeps once the commit is made."""
    return _pending_index(repo) or repo.git


def store(repo: Repository, path: str, data: bytes) -> str:
    """Write a blob from what `Repository.blob` would return for it."""
    how = f"--path={path}" if repo.has_filters else "--no-filters"
    return repo.git.text("hash-object", "-w", "--stdin", how, stdin=data)


def store_file(repo: Repository, path: str) -> Entry:
    """Write the blob that `git add` would."""
    if repo.working.mode(path) == LINK:
        target = os.fsencode(os.readlink(os.path.join(repo.root, path)))
        return Entry(LINK, repo.git.text("hash-object", "-w", "--stdin", "--no-filters", stdin=target))
    mode = "100755" if os.stat(os.path.join(repo.root, path)).st_mode & 0o100 else FILE
    return Entry(mode, repo.git.text("hash-object", "-w", "--", path))


def apply(repo: Repository, changes: list[Change], index: Git | None = None) -> None:
    """Put the new entries in an index: by default, the one that the commit is made from."""
    git = index or repo.git
    removed = Entry("0", "0" * len(repo.empty_tree))
    rows = [f"{(change.new or removed).mode} {(change.new or removed).oid}\t{change.path}" for change in changes]
    git.run("update-index", "-z", "--index-info", stdin=join_z(rows))
    # Such an entry forgets that a sparse checkout leaves its file out.
    if repo.settings.get("core.sparsecheckout") == "true":
        _skip_worktree(git, [c.path for c in changes if c.new and not repo.working.mode(c.path)])
    if not (index and repo.read_only):  # There, forgetting means copying the index anew.
        repo.forget_index()


def apply_to_commit(repo: Repository, changes: list[Change]) -> None:
    """Stage them for the commit being made, and in the index that git keeps after it."""
    if repo.read_only:
        add(repo, [change.path for change in changes])
        return
    if pending := _pending_index(repo):
        apply(repo, changes, pending)
    apply(repo, changes)


def left_out_of_commit(repo: Repository) -> list[Change]:
    """During `git commit -- PATHS`, all else that is staged."""
    pending = _pending_index(repo)
    staged = repo.index_changes(repo.head, pending) if pending else []
    return [change for change in staged if change.new != repo.index.entry(change.path)]


def ignore_working_files(repo: Repository, paths: list[str]) -> None:
    _skip_worktree(repo.git, paths)


def _skip_worktree(git: Git, paths: list[str]) -> None:
    if paths:
        git.run("update-index", "--skip-worktree", "-z", "--stdin", stdin=join_z(paths))


def add(repo: Repository, paths: list[str]) -> None:
    """Stage whole files, ignored or not, inside a sparse checkout or not."""
    if not paths:
        return
    if repo.read_only:
        repo.read_only.stage_later(paths)
    else:
        repo.git.run("update-index", "--add", "--remove", "-z", "--stdin", stdin=join_z(paths))
    repo.forget_index()
