"""Git commands that would pass our hooks by, in a shell that turns git's hooks off."""

from ...install import doctor
from ...repo import settings
from ...repo.git import foreign_environment
from ...repo.repository import NotARepository, Repository
from .commands import ProgramCall

_CHANGE_NOTHING = {"--abort", "--dry-run", "--help", "-h"}


def is_ungated(call: ProgramCall, folder: str) -> bool:
    """Whether a call is a plain commit, merge or push, and `folder` is in a repository that has our hooks."""
    action, *rest = call.arguments or [""]
    is_dry = _CHANGE_NOTHING.intersection(rest) or (action == "push" and "-n" in rest)
    if call.program != "git" or action not in settings.GATED_COMMANDS or is_dry:
        return False
    try:
        return doctor.has_any(Repository(folder, foreign_environment()))
    except NotARepository:
        return False
