"""The one place where an error becomes a message and an exit status."""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


def handled(work: "Callable[[], int]") -> int:
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    try:
        status = work()
        sys.stdout.flush()
        return status
    except KeyboardInterrupt:
        sys.stderr.write("ledgergate: interrupted; every file is whole, so run it again\n")
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except Exception as error:
        if os.environ.get("LEDGERGATE_DEBUG"):
            raise
        _tell(error)
        return 2


def _tell(error: Exception) -> None:
    from .repo.errors import LedgergateError
    from .report.terminal import printable

    if isinstance(error, LedgergateError):
        message, fix = str(error), error.fix
    elif isinstance(error, OSError):
        message, fix = f"{error.filename or 'the system reported'}: {error.strerror or error}", None
    else:
        message = f"internal error: {type(error).__name__}: {error}"
        fix = "run it again with LEDGERGATE_DEBUG=1, and report what it prints"
    first, *more = message.split("\n")
    sys.stderr.write(
        "".join([f"ledgergate: error: {printable(first)}\n", *(f"  {printable(line)}\n" for line in more)])
    )
    if fix:
        from .report import program

        call = f"{program.as_typed()} " if fix.startswith("ledgergate ") else "ledgergate "
        sys.stderr.write(f"  fix: {printable(fix.replace('ledgergate ', call, 1))}\n")
