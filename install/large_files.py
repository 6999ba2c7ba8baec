"""Git LFS that is set up after us finds the place of its pre-push hook taken, so ours calls it."""

import os
import shutil

from ledgergate.install import hooks_path, scripts
from ledgergate.repo import lfs
from ledgergate.repo.errors import LedgergateError
from ledgergate.repo.repository import Repository
from ledgergate.repo.settings import hooks_folder

_STAGE = "pre-push"


def is_called_by_another(folder: str) -> bool:
    """By a script of the user's that runs at a push. A line added to ours, or to a manager's, is never reached."""
    own = hooks_path.user_script(folder, _STAGE)
    paths = [own] if scripts.owner(own) == "user" else []
    shared = scripts.read(os.path.join(folder, ".forwards-to"))
    if os.access(kept := os.path.join(shared or scripts.kept_folder(os.path.dirname(own)), _STAGE), os.X_OK):
        paths.append(kept)
    return any(lfs.is_called_by(scripts.read(path)) for path in paths)


def is_set_up(repo: Repository) -> bool:
    """A clone of someone who never installed Git LFS has only pointers, and nothing to upload."""
    if repo.bare or not lfs.is_in_use(repo.root, repo.git_dir):
        return False
    return bool(shutil.which("git-lfs")) or ("filter.lfs.clean" in repo.settings and lfs.is_in_attributes(repo.root))


def check_program() -> None:
    if not shutil.which("git-lfs"):
        raise LedgergateError(
            "this repository uses Git LFS, and git-lfs is not on PATH", fix="install Git LFS, or put it on PATH"
        )


def upload_if_left_to_us(remote: list[str], pushed: list[list[str]]) -> int:
    repo = Repository(os.getcwd())
    if not is_set_up(repo) or is_called_by_another(hooks_folder(repo)):
        return 0
    check_program()
    return lfs.upload(remote, pushed)
