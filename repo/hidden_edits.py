"""The hook manager above this process, and the unstaged changes that it has taken away as a patch."""

import os
import re
from collections.abc import Iterable

from . import content
from .processes import ancestors
from .repository import Repository


def _patch_folders() -> list[str]:
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    prek = os.environ.get("PREK_HOME") or os.path.join(os.environ.get("LOCALAPPDATA") or cache, "prek")
    return [os.environ.get("PRE_COMMIT_HOME") or os.path.join(cache, "pre-commit"), os.path.join(prek, "patches")]


def stashed_patches(repo: Repository) -> list[str]:
    """Return the paths of the patches in which a manager above this process keeps unstaged edits."""
    # pre-commit and prek name theirs after their process. Neither promises to; a test holds pre-commit to it.
    above = {str(pid) for pid in ancestors()}
    patches = []
    for folder in filter(os.path.isdir, _patch_folders()):
        names = (re.fullmatch(r"(?:patch)?\d+-(\d+)(?:\.patch)?", name) for name in sorted(os.listdir(folder)))
        patches += [os.path.join(folder, name[0]) for name in names if name and name[1] in above][-1:]
    lefthook = (os.path.join(folder, "info", "lefthook-unstaged.patch") for folder in {repo.git_dir, repo.common_dir})
    return [*patches, *filter(os.path.exists, lefthook)]


def among(repo: Repository, paths: Iterable[str]) -> list[str]:
    """Return the paths whose unstaged edits a manager has hidden. It may lose them if a hook changes the file."""
    patches = stashed_patches(repo)

    def has(patch: str, path: str) -> bool:
        only = f"--include={content.literal_pattern(path)}"
        return bool(repo.git.attempt("apply", "--whitespace=nowarn", "--numstat", only, patch).stdout)

    return [path for path in paths if any(has(patch, path) for patch in patches)]
