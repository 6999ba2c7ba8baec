"""How a committed file calls the program. It is shell, since it must also run in a clone that has no ledgergate.

Git finds the program on PATH, or by the alias that `install` sets. A clone with neither is let through. One whose alias
leads nowhere has lost its environment, and fails. The lines are short, for the linters of the file that they go in.
"""

import re
import textwrap

from . import marked

HOOKS = {"pre-commit": "sync", "commit-msg": "commit", "pre-push": "push"}  # git's stage, and our name for it
HAS_ALIAS = "git config alias.ledgergate >/dev/null"
IS_ON_PATH = "command -v git-ledgergate >/dev/null"
IS_INSTALLED = f"{IS_ON_PATH} || {HAS_ALIAS}"  # The first starts no process.
# Git names the index to the hooks of every commit. A manager that is run by hand, as in a lint job, is given none.
ONLY_IN_A_COMMIT = 'test -n "$GIT_INDEX_FILE" || exit 0\n'
NOT_HERE = "This project uses ledgergate, which this clone lacks. Get ledgergate, then run: ledgergate install"
_NOT_CHECKED = """\
echo "ledgergate: this commit was not checked." \\
  "Get ledgergate, then run: ledgergate install" >&2
"""


def is_in(script: str) -> bool:
    return bool(re.search(r"(?m)^[^#\n]*git ledgergate hook", script))


def if_installed(lines: str, stage: str) -> str:
    """Return shell that runs `lines` if ledgergate is here. Else only pre-commit, which every manager has, says so."""
    otherwise = f"else\n{textwrap.indent(_NOT_CHECKED, '  ')}" if stage == "pre-commit" else ""
    return f"if {HAS_ALIAS} ||\n  {IS_ON_PATH}; then\n{lines}{otherwise}fi\n"


def ahead_of_the_users(stage: str) -> str:
    """Return our marked lines for the top of a user's script. They pass git's input on to the lines below."""
    call = f'git ledgergate hook {HOOKS[stage]} --direct "$@" || exit\n'
    if stage == "pre-push":
        call = f"""refs=$(cat)\n  printf '%s\\n' "$refs" | {call}  [ -z "$refs" ] || exec <<REFS\n$refs\nREFS\n"""
    return marked.block(if_installed(f"  {call}", stage))


def in_any_shell(call: str, otherwise: str = "") -> str:
    """Return a call as one line with no `$`, for git's own shell, since a harness may read it with PowerShell.

    Without ledgergate it prints `otherwise`, in which a double quote is written in octal, to pass either shell.
    """
    text = otherwise.replace('"', r"\42")
    leave = f"{{ printf '{text}\\n'; exit 0; }}" if otherwise else "exit 0"
    return f'git -c "alias.if-installed=!{IS_INSTALLED} || {leave}; {call}" if-installed'
