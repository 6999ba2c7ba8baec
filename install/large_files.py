"""Uploading the files of Git LFS from our pre-push hook, where that has taken the place of its own."""

import os
import re
import shutil

from ..repo import lfs
from ..repo.errors import LedgergateError
from ..repo.repository import Repository
from ..repo.settings import hooks_folder
from . import scripts
from .managers import husky, lefthook

_STAGE = "pre-push"


def is_set_up(repo: Repository) -> bool:
    """Whether there may be files to upload. A clone without Git LFS has only pointers."""
    if repo.bare or not lfs.is_in_use(repo.root, repo.git_dir):
        return False
    return bool(shutil.which("git-lfs")) or ("filter.lfs.clean" in repo.settings and lfs.is_in_attributes(repo.root))


def upload_if_left_to_us(remote: list[str], pushed: list[list[str]]) -> int:
    repo = Repository(os.getcwd())
    if not is_set_up(repo) or _is_called_by_another(hooks_folder(repo)):
        return 0
    _check_program()
    return lfs.upload(remote, pushed)


def trace(repo: Repository) -> str:
    """Return what uploads the files, or raise why nothing does."""
    _check_program()
    folder, config = hooks_folder(repo), scripts.read(lefthook.find(repo) or "")
    first = scripts.read(scripts.place_of(folder, _STAGE))
    if _is_called_by_another(folder) or (lfs.is_called_by(first) and scripts.SIGNATURE not in first):
        return "uploads from its own line in a pre-push script"
    if scripts.owner(os.path.join(folder, _STAGE)) == "lefthook":
        if re.search(r"(?m)^skip_lfs\s*[:=]\s*true", config) and not lfs.is_called_by(config):
            raise LedgergateError("lefthook is told not to upload its files", fix="take skip_lfs out of its config")
        return "uploads through lefthook"
    if scripts.SIGNATURE in first or (first and husky.calls_us(husky.users_folder(folder), _STAGE)):
        return "uploads from our pre-push hook"
    raise LedgergateError("no pre-push hook uploads its files")


def _is_called_by_another(folder: str) -> bool:
    """Whether a script of the user's uploads at a push. A line added to ours, or to a manager's, is never reached."""
    own = os.path.join(husky.users_folder(folder), _STAGE)
    paths = [own] if scripts.owner(own) == "user" else []
    shared = scripts.read(os.path.join(folder, ".forwards-to"))
    if os.access(kept := os.path.join(shared or scripts.kept_folder(os.path.dirname(own)), _STAGE), os.X_OK):
        paths.append(kept)
    return any(lfs.is_called_by(scripts.read(path)) for path in paths)


def _check_program() -> None:
    if not shutil.which("git-lfs"):
        raise LedgergateError("this repository uses Git LFS, and git-lfs is not on PATH", fix="install Git LFS")
