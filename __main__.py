"""The `ledgergate` program. Hooks branch off before the command line's imports are paid for."""

import sys


def main() -> int:
    argv = sys.argv[1:]
    if argv[:1] == ["hook"]:
        from ledgergate.hooks.main import main as run_hook

        return run_hook(argv[1:])
    from ledgergate.cli.main import main as run_command

    return run_command(argv)


if __name__ == "__main__":
    sys.exit(main())
