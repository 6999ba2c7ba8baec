"""How to call this installation, from a hook or from the user's shell."""

import os
import shlex
import sys


def command() -> list[str]:
    """Return the words that start this installation, whatever is on PATH."""
    folders = (os.path.dirname(os.path.abspath(sys.argv[0])), os.path.dirname(sys.executable))
    scripts = (os.path.join(folder, "ledgergate.exe" if os.name == "nt" else "ledgergate") for folder in folders)
    script = next((path for path in scripts if os.path.isfile(path)), None)
    return [script] if script else [sys.executable, "-m", "ledgergate"]


def as_typed() -> str:
    """Return `ledgergate` if the user's own PATH has it, and otherwise the full command."""
    import shutil

    # Git puts its folder in front of the user's PATH, and a hook manager puts its own before that.
    folders = os.environ.get("PATH", "").split(os.pathsep)
    if (marker := os.environ.get("GIT_EXEC_PATH")) in folders:
        folders = folders[len(folders) - folders[::-1].index(marker) :]
    return "ledgergate" if shutil.which("ledgergate", path=os.pathsep.join(folders)) else shlex.join(command())


def runnable(step: str) -> str:
    """Return a step with the `ledgergate` at its start, if any, written as the user must type it."""
    return as_typed() + step.removeprefix("ledgergate") if step.startswith("ledgergate ") else step
