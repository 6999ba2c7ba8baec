"""The clone's own note of each block and of what followed it, which outlasts a ledger that no commit has."""

import contextlib
import json
import os
from typing import NamedTuple

from ..ledger import rounds
from ..ledger.rounds import Round
from ..repo import files
from ..repo.repository import Repository


class Noted(NamedTuple):
    given: Round
    branch: str | None
    head: str | None


def _path(repo: Repository) -> str:
    return os.path.join(repo.common_dir, "ledgergate", "rounds.jsonl")


def add(repo: Repository, session: str, given: Round) -> None:
    """Append a round, under the lock. A read-only git directory keeps no note."""
    if not repo.read_only:
        record = rounds.to_record(given._replace(origin=given.origin or session))
        line = json.dumps({"round": record, "branch": repo.working_branch, "head": repo.head})
        files.write_atomic(_path(repo), (files.read_bytes(_path(repo)) or b"") + f"{line}\n".encode())


def read(repo: Repository) -> list[Noted]:
    found = []
    for line in (files.read_bytes(_path(repo)) or b"").splitlines():
        with contextlib.suppress(ValueError, TypeError, KeyError, AttributeError):
            row = json.loads(line)
            found.append(Noted(rounds.from_record(row["round"]), row["branch"], row["head"]))
    return found
