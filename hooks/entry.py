"""A run from an entry in a pre-commit config, where no script of ours ran before it. It puts the scripts in place."""

import os
import sys

from ..install import calls, setup
from ..repo import inventory, upstream
from ..repo.errors import LedgergateError
from ..repo.repository import Repository


def put_scripts_in_place(name: str) -> bool:
    """Whether the stage of this hook got one. Failing at it stops no commit."""
    stage = next(stage for stage, ours in calls.HOOKS.items() if ours == name)
    try:
        placed = setup.from_entry(Repository(os.getcwd()), stage)
    except (LedgergateError, OSError) as error:
        sys.stderr.write(f"ledgergate: its scripts could not be put in git's hooks folder: {error}\n")
        return False
    if placed:
        sys.stderr.write(f"ledgergate: put its script in git's hooks folder for {', '.join(placed)}\n")
    return stage in placed


def of_untold_refs() -> int:
    """A manager tells of one ref of a push. So that push passes only if every branch and tag here would."""
    from ..judge import base, push

    repo = Repository(os.getcwd())
    updates = [base.Update(f"refs/heads/{tip}", "", tip) for tip in inventory.local_tips(repo)]
    targets = [target.as_protected() for target in base.in_clone(repo, updates, upstream.home(repo))]
    if not any(verdict.refuses for _, verdict in push.verdicts(repo, targets)):
        return 0
    sys.stderr.write(
        "ledgergate: this clone has unfinished work, and pre-commit did not say whether the push has it.\n"
        "  fix: push again; from now on, ledgergate is told of every ref\n"
    )
    return 1
