"""A copy of the project in another folder, with any versions of its files. The repository is only read."""

import os
import shutil
from collections.abc import Mapping

from . import content, staging
from .git import ON_SCRATCH_INDEX, Git, foreign_environment, split_z
from .repository import Repository
from .snapshot import SUBMODULE, Change, Entry

_WITHOUT_HOOKS = ("-c", f"core.hooksPath={os.devnull}")


def ignored(repo: Repository, except_folder: str) -> list[str]:
    """Return what git ignores in the working tree, with a folder in the place of all that it holds."""
    options = ("-z", "--others", "--ignored", "--exclude-standard", "--directory")
    found = split_z(repo.git.run("ls-files", *options, "--", f":(top,exclude,literal){except_folder}"))
    return [path.rstrip("/") for path in found]


def make(repo: Repository, folder: str, commit: str | None, files: Mapping[str, Entry]) -> None:
    """Write the files into a new clone whose HEAD is `commit`, since builds ask git for a version or for the root."""
    outside = Git(os.path.dirname(folder), foreign_environment())
    outside.run(*_WITHOUT_HOOKS, "clone", "--quiet", "--shared", "--no-checkout", "--template=", repo.root, folder)
    if commit:
        Git(folder, outside.env).run(*_WITHOUT_HOOKS, "update-ref", "--no-deref", "HEAD", commit)
    # The repository itself writes them, since its settings have the filters.
    with content.scratch_index(repo, copy=False) as git:
        staging.put(repo, [Change(path, None, entry) for path, entry in files.items()], git, *ON_SCRATCH_INDEX)
        git.run(*ON_SCRATCH_INDEX, "checkout-index", "--all", f"--prefix={folder}/")
        if files:
            shutil.copy(git.index_file(repo.git_dir), os.path.join(folder, ".git", "index"))
    for path, entry in files.items():
        if entry.mode == SUBMODULE and os.path.exists(os.path.join(repo.root, path, ".git")):
            inner = Repository(os.path.join(repo.root, path), outside.env)
            own = {one.path: one.new for one in inner.diff(None, entry.oid) if one.new}
            make(inner, os.path.join(folder, path), entry.oid, own)
