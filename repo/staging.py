"""Writing to the index without taking along what the user has not staged."""

import os

from .git import Git, join_z
from .repository import Repository
from .snapshot import Change, Entry


def _pending_index(repo: Repository) -> Git | None:
    """Return the index that git will keep, if this is `git commit -- PATHS`, whose hooks get a throwaway one."""
    given = os.path.basename(repo.git.env.get("GIT_INDEX_FILE", ""))
    pending = os.path.join(repo.git_dir, "index.lock")
    return repo.git.on_index(pending) if given.startswith("next-index-") and os.path.exists(pending) else None


def lasting_index(repo: Repository) -> Git:
    """Return the index that git keeps once the commit is made."""
    return _pending_index(repo) or repo.git


def store(repo: Repository, path: str, data: bytes) -> str:
    """Write a blob from what `Repository.blob` would return for it."""
    how = f"--path={path}" if repo.has_filters else "--no-filters"
    return repo.git.text("hash-object", "-w", "--stdin", how, stdin=data)


def put(repo: Repository, changes: list[Change], index: Git, *options: str) -> None:
    """Put the new entries in an index. `options` are git's own."""
    removed = Entry("0", "0" * len(repo.empty_tree))
    rows = [f"{(change.new or removed).mode} {(change.new or removed).oid}\t{change.path}" for change in changes]
    index.run(*options, "update-index", "-z", "--index-info", stdin=join_z(rows))


def apply(repo: Repository, changes: list[Change], index: Git | None = None) -> None:
    """Stage the new entries: by default, in the index that the commit is made from."""
    put(repo, changes, index or repo.git)
    # Such an entry forgets that a sparse checkout leaves its file out.
    if repo.settings.get("core.sparsecheckout") == "true":
        skip_worktree(index or repo.git, [c.path for c in changes if c.new and not repo.working.mode(c.path)])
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
    """Return what is staged, and what `git commit -- PATHS` leaves out."""
    pending = _pending_index(repo)
    staged = repo.index_changes(repo.head, pending) if pending else []
    return [change for change in staged if change.new != repo.index.entry(change.path)]


def skip_worktree(git: Git, paths: list[str]) -> None:
    if paths:
        git.run("update-index", "--skip-worktree", "-z", "--stdin", stdin=join_z(paths))


def add(repo: Repository, paths: list[str]) -> None:
    """Stage whole files, ignored or not. Under `git commit -- PATHS`, they go into both of its indexes."""
    if not paths:
        return
    if repo.read_only:
        repo.read_only.stage_later(paths)
    else:
        for index in filter(None, (_pending_index(repo), repo.git)):
            index.run("update-index", "--add", "--remove", "-z", "--stdin", stdin=join_z(paths))
    repo.forget_index()
