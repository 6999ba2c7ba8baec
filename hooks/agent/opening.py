"""Opening the repository that an agent works in. Few of the guard's calls need it, so it is imported late."""

from ...repo.git import foreign_environment
from ...repo.repository import Repository
from ...sessions.workspace import Workspace


def workspace(folder: str) -> Workspace:
    return Workspace(Repository(folder, foreign_environment()), staged=False)
