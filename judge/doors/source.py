"""Where a door reads its facts from."""

from typing import NamedTuple

from ...repo.config import Config
from ...repo.repository import Repository
from ...sessions.paths import Paths
from ...sessions.workspace import Workspace


class Source(NamedTuple):
    repo: Repository
    config: Config
    paths: Paths
    here: Workspace | None  # the clone, which also knows ledgers that are in no commit; None in CI and on a server


def of(workspace: Workspace) -> Source:
    return Source(workspace.repo, workspace.config, workspace.paths, workspace)
