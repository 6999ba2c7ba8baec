"""The hook manager above this process, and the unstaged changes that it has taken away as a patch."""

import os
import re

from . import content, staging
from .processes import ancestors
from .repository import Repository
from .snapshot import Change


def _patch_folders() -> list[str]:
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    prek = os.environ.get("PREK_HOME") or os.path.join(os.environ.get("LOCALAPPDATA") or cache, "prek")
    return [os.environ.get("PRE_COMMIT_HOME") or os.path.join(cache, "pre-commit"), os.path.join(prek, "patches")]


def stashed_patches(repo: Repository) -> list[str]:
    """pre-commit and prek name theirs after their process. Neither promises to; a test holds pre-commit to it."""
    above = {str(pid) for pid in ancestors()}
    patches = []
    for folder in filter(os.path.isdir, _patch_folders()):
        names = (re.fullmatch(r"(?:patch)?\d+-(\d+)(?:\.patch)?", name) for name in sorted(os.listdir(folder)))
        patches += [os.path.join(folder, name[0]) for name in names if name and name[1] in above][-1:]
    lefthook = (os.path.join(folder, "info", "lefthook-unstaged.patch") for folder in {repo.git_dir, repo.common_dir})
    return [*patches, *filter(os.path.exists, lefthook)]


def _apply(patch: str, path: str, *options: str) -> tuple[str, ...]:
    pattern = re.sub(r"[][*?\\]", r"\\\g<0>", path)
    return ("apply", "--whitespace=nowarn", *options, f"--include={pattern}", patch)


def has(repo: Repository, patch: str, path: str) -> bool:
    return bool(repo.git.attempt(*_apply(patch, path, "--numstat")).stdout)


def would_be_lost(repo: Repository, patches: list[str], change: Change) -> bool:
    """Whether an unstaged edit could not be put back once `change` is made."""
    for patch in patches:
        if not has(repo, patch, change.path):
            continue
        if "lefthook" in os.path.basename(patch):  # Its patch has no context, so it would apply at the wrong line.
            return True
        with content.scratch_index(repo, copy=False) as git:
            staging.apply(repo, [change], git)
            if git.attempt(*_apply(patch, change.path, "--cached", "--check")).returncode:
                return True
    return False
