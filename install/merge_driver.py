"""Registering the merge driver that keeps two versions of a plan's index from conflicting. It is local to a clone."""

import os
import shlex

from ..ledger import layout
from ..repo import git
from ..report import program
from . import marked
from .journal import Journal

# Whatever folder holds the ledgers, each has a date in front. On a file with no index, the driver merges as git does.
_PATTERNS = (
    f"**/[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9]*/{layout.PLAN}",
    f"{layout.DEFAULT_FOLDER}/*/{layout.PLAN}",
)


def register(journal: Journal) -> None:
    # The driver only makes the three versions agree on the index. Git merges them, also if the program is gone.
    agree = shlex.join(program.command()).replace("%", "%%") + " hook merge %O %A %B"
    journal.configure(git.MERGE_DRIVER, f"{agree} 2>/dev/null; {git.PLAIN_MERGE}")
    lines = marked.block("\n".join(f"{pattern} merge={git.MERGE_NAME}" for pattern in _PATTERNS))
    # The later line wins, so these go first, and a rule of the user's own still holds.
    journal.edit(os.path.join(journal.repo.common_dir, "info", "attributes"), lambda old: lines + marked.strip(old))
