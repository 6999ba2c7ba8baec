"""Atomic writes, and the lock that orders them."""

import contextlib
import errno
import os
import sys
from collections.abc import Iterator

from .errors import LedgergateError


def read_bytes(path: str) -> bytes | None:
    try:
        with open(path, "rb") as file:
            return file.read()
    except (FileNotFoundError, NotADirectoryError):
        return None


def cannot_write(path: str, error: OSError) -> LedgergateError:
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        fix = "free some disk space and run it again"
    else:
        fix = "make the folder writable, or keep ledgers elsewhere with --dir FOLDER"
    return LedgergateError(f"cannot write {path}: {error.strerror}", fix=fix)


def write_atomic(path: str, data: bytes, mode: int | None = None, lasting: bool = True) -> None:
    """Replace a file in one step. Unless it is `lasting`, it need not outlive a crash of the machine."""
    path = os.path.realpath(path)
    folder, name = os.path.split(path)
    temporary = os.path.join(folder, f".{name}.{os.getpid()}.partial")
    try:
        os.makedirs(folder, exist_ok=True)
        with open(temporary, "wb") as file:
            file.write(data)
            file.flush()
            if lasting:
                os.fsync(file.fileno())
        if mode is None and os.path.exists(path):
            mode = os.stat(path).st_mode
        if mode is not None:
            os.chmod(temporary, mode & 0o7777)
        os.replace(temporary, path)
    except OSError as error:
        raise cannot_write(path, error) from None
    finally:
        with contextlib.suppress(OSError):
            os.unlink(temporary)


def sweep(folder: str) -> None:
    """Remove what a killed writer left behind. Only safe under the lock."""
    for parent, _, names in os.walk(folder):
        for name in names:
            if name.startswith(".") and name.endswith(".partial"):
                with contextlib.suppress(OSError):
                    os.unlink(os.path.join(parent, name))


@contextlib.contextmanager
def locked(path: str) -> Iterator[None]:
    """Hold the operating system's lock on a file. A holder that is killed leaves nothing to clean up."""
    try:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        handle = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
    except OSError as error:
        raise cannot_write(path, error) from None
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(handle, msvcrt.LK_LOCK, 1)
        else:
            import fcntl

            fcntl.flock(handle, fcntl.LOCK_EX)
        yield
    finally:
        os.close(handle)


@contextlib.contextmanager
def locked_as_it_is(path: str) -> Iterator[None]:
    """Hold the operating system's lock on a file or a folder that can't be written, if it exists."""
    with contextlib.ExitStack() as stack:
        if sys.platform != "win32":
            import fcntl

            with contextlib.suppress(OSError):  # Some network file systems lock only what is open for writing.
                handle = os.open(path, os.O_RDONLY)
                stack.callback(os.close, handle)
                fcntl.flock(handle, fcntl.LOCK_EX)
        yield
