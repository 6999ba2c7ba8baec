"""`git ledgergate`, where it is an alias. Git runs an alias at the top of the working tree, and we go back."""

import os
import shlex

from . import probe

KEY = "alias.ledgergate"
# GIT_PREFIX itself won't do: whatever runs below another alias or a hook inherits one that is not about it.
PREFIX = "LEDGERGATE_PREFIX"
GONE = "ledgergate: error: its environment is gone. Install it again, then run: ledgergate install"
_CALL = f'{PREFIX}="$GIT_PREFIX" '


def definition(program: list[str]) -> str:
    """Return the alias. Without its program it exits 1, since 2 from an agent's hook would deny the mending command."""
    return f"![ -x {shlex.quote(program[0])} ] || {{ echo '{GONE}' >&2; exit 1; }}; {_CALL}{shlex.join(program)}"


def program_in(alias: str) -> list[str]:
    try:
        return shlex.split(alias.removeprefix("!").rpartition(_CALL)[2])
    except ValueError:
        return []


def go_back(prefix: str) -> None:
    """Go to the folder that git was run in, with the environment that a command typed there would have."""
    named, found = os.environ.get("GIT_DIR"), probe.git_dir()
    if named and found and "GIT_WORK_TREE" not in os.environ and os.path.realpath(named) == os.path.realpath(found):
        # Git sets it in a linked worktree or a submodule. With it, any folder would be taken for the top.
        del os.environ["GIT_DIR"]
    elif prefix and (named or "GIT_WORK_TREE" in os.environ):
        os.environ.update(GIT_DIR=os.path.abspath(named or ".git"), GIT_WORK_TREE=os.getcwd())
    if prefix:
        os.chdir(prefix)
        os.environ["PWD"] = os.getcwd()
