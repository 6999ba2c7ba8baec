"""A run from an entry in a pre-commit config, where no script of ours ran before it. It puts the scripts in place."""

import os
import sys

from ..install import calls, setup
from ..repo import bases, inventory
from ..repo.errors import LedgergateError
from ..repo.repository import Repository


def put_scripts_in_place(name: str) -> bool:
    """Write our hook scripts, and return whether this hook's stage got one. Failing at it stops no commit."""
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
    """Return 1 if any branch or tag here would be refused. A manager tells of only one ref of a push."""
    from ..judge.doors import push, targets

    repo = Repository(os.getcwd())
    updates = [targets.Update(f"refs/heads/{tip}", "", tip) for tip in inventory.local_tips(repo)]
    refs = [target.as_protected() for target in targets.in_clone(repo, updates, bases.home(repo))]
    if not any(judged.verdict.refuses for judged in push.verdicts(repo, refs)):
        return 0
    sys.stderr.write(
        "ledgergate: this clone has unfinished work, and pre-commit did not say whether the push has it.\n"
        "  fix: push again; from now on, ledgergate is told of every ref\n"
    )
    return 1
