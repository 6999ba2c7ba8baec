"""The `ledgergate` program. Hooks branch off before the command line's imports are paid for."""

import gc
import os
import sys


def _hook(argv: list[str]) -> int:
    """The guard runs before each of an agent's commands, and needs nothing that git's hooks import."""
    if argv[:1] == ["agent"]:
        from .hooks.agent.main import main as answer_agent

        return answer_agent(argv[1:])
    from .hooks.main import main as answer_git

    return answer_git(argv)


def main() -> int:
    argv = sys.argv[1:]
    prefix = os.environ.pop("LEDGERGATE_PREFIX", None)  # from our git alias
    if argv[:1] == ["hook"]:
        # A hook is short and makes few cycles. Collecting them, and tearing down at exit, would be a sixth of its time.
        gc.disable()
        status = _hook(argv[1:])
        for stream in filter(None, (sys.stdout, sys.stderr)):
            stream.flush()
        if read_only := sys.modules.get("ledgergate.repo.read_only"):
            read_only.clean_up()
        os._exit(status)
    if prefix is not None:
        from .repo import alias

        alias.go_back(prefix)
    # Most of a command's objects are its modules', which live to the end. So collect seldom, and not at all at exit.
    gc.set_threshold(100_000)
    from .cli.main import main as run_command

    status = run_command(argv)
    gc.freeze()
    return status


if __name__ == "__main__":
    sys.exit(main())
