"""Running a command. Whatever ends the wait for it, a signal or a time-out, ends it and its children too."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from typing import IO, Any, NamedTuple

from . import masking
from .watcher import Watcher

_KEPT_BYTES = 64 * 1024  # more than is recorded, so that a secret is seen whole before the cut
_CAPTURED_BYTES = 16 * 1024 * 1024
ENDED = 124  # the status that `timeout` gives
_MARK = "LEDGERGATE_RUN"  # in a command's environment, by which its children are known once their parent has gone
_TICK, _GRACE, _PATIENCE = 0.2, 2.0, 30.0  # seconds
_ENDING_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP", "SIGQUIT") if hasattr(signal, name)]


class Captured(NamedTuple):
    status: int
    out: str
    err: str
    ended_because: str = ""  # if we ended it


class _Overrun(Exception):
    """Its text says which limit the command went past."""


class _Started(subprocess.Popen[bytes]):
    def __init__(self, command: list[str], folder: str, environment: Mapping[str, str], **streams: Any):
        self.mark, self.began = os.urandom(8).hex(), time.time()
        marked = {**environment, _MARK: f"{environment.get(_MARK, '')} {self.mark}"}
        if os.name == "nt":
            command = [located(command[0], environment.get("PATH")), *command[1:]]
        super().__init__(command, cwd=folder, env=marked, **streams)


def in_shell(script: str) -> list[str]:
    """Return the command for a script, in which a failing line fails the script and a failing stage its pipeline."""
    return ["bash", "-eo", "pipefail", "-c", script]


def located(name: str, path: str | None) -> str:
    """Return a program's path for Windows, which by the name alone finds only an `.exe`, and so not `npm.cmd`."""
    if os.path.dirname(name):
        return name
    # The `bash` on PATH is often the door to WSL, which has none of the user's tools. Git brings its own.
    if name == "bash" and (git := shutil.which("git", path=path)):
        above = os.path.dirname(os.path.dirname(git))
        own = os.pathsep.join(os.path.join(folder, "bin") for folder in (above, os.path.dirname(above)))
        if found := shutil.which(name, path=own):
            return found
    return shutil.which(name, path=path) or name


def stream(
    command: list[str],
    folder: str,
    watcher: Watcher,
    has_input: bool,
    edits: bool = False,
    timeout: float | None = None,
    environment: Mapping[str, str] = os.environ,
) -> tuple[int, str]:
    """Run a command, passing its output to the watcher. Return its exit status, and the masked end of its output.

    A command that `edits` the work is given time to end by itself after a signal. lint-staged, for one, then takes all
    the edits away and puts them back, and must not be ended between the two.
    """
    kept, lock = bytearray(), threading.Lock()

    def pump(source: IO[bytes], descriptor: int) -> None:
        pending = b""
        while chunk := os.read(source.fileno(), 1 << 16):
            watcher.output(descriptor, chunk)
            # Whole lines only, so that the other stream can't land in the middle of a secret.
            whole, newline, pending = (pending + chunk).rpartition(b"\n")
            pending = pending[-_KEPT_BYTES:]
            with lock:
                kept.extend(whole + newline)
                del kept[: -_KEPT_BYTES - 1]
        with lock:
            if pending:
                kept.extend(pending + b"\n")

    sys.stdout.flush()
    pipe, stdin = subprocess.PIPE, None if has_input else subprocess.DEVNULL
    with signals_as_exits():
        process = _Started(command, folder, environment, stdin=stdin, stdout=pipe, stderr=pipe)
        sources = ((process.stdout, 1), (process.stderr, 2))
        pumps = [threading.Thread(target=pump, args=pair, daemon=True) for pair in sources]
        try:
            status = _wait(process, watcher, timeout, pumps, _PATIENCE if edits else 0)
        except _Overrun as overrun:
            watcher.note(f"{overrun}; if it needs longer, raise that in .ledgergate.yaml")
            status = ENDED
    for thread in pumps:
        thread.join(timeout=2)  # A server that the command left running may hold the pipes open.
    with lock:
        output = kept.decode(errors="replace")
        was_cut = len(kept) > _KEPT_BYTES and "\n" in output.rstrip()
    return status, masking.clean(output.partition("\n")[2] if was_cut else output)


def capture(
    command: list[str], folder: str, stdin: str, environment: Mapping[str, str], timeout: float, watcher: Watcher
) -> Captured:
    """Run a command and return all of its output. Files stand in for pipes, which its children could hold open."""
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:

        def refuse_flood() -> None:
            if any(os.fstat(file.fileno()).st_size > _CAPTURED_BYTES for file in (out, err)):
                raise _Overrun(f"it printed more than {_CAPTURED_BYTES >> 20} MiB")

        given.write(stdin.encode(errors="replace"))
        given.seek(0)
        with signals_as_exits():
            process = _Started(command, folder, environment, stdin=given, stdout=out, stderr=err)
            try:
                status = _wait(process, watcher, timeout, [], look=refuse_flood)
            except _Overrun as overrun:
                return Captured(ENDED, _written(out), _written(err), str(overrun))
        return Captured(status, _written(out), _written(err))


def _written(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read(_CAPTURED_BYTES).decode("utf-8-sig", errors="replace")


def _wait(
    process: _Started,
    watcher: Watcher,
    timeout: float | None,
    pumps: list[threading.Thread],
    patience: float = 0,
    look: Callable[[], None] = lambda: None,
) -> int:
    """Return the exit status as a shell gives it. `look` is called a few times a second, and once at the end."""
    started = time.monotonic()
    waiter = threading.Thread(target=process.wait, daemon=True)  # `wait` with a time-out polls, and so is late.
    try:
        for thread in (waiter, *pumps):
            thread.start()
        while waiter.is_alive():
            if timeout and time.monotonic() - started > timeout:
                raise _Overrun(f"it did not end within its `timeout` of {timeout:g} s")
            look()
            watcher.tick()
            waiter.join(_TICK)
        look()
    except BaseException:
        try:
            if patience:
                watcher.note("waiting for it to leave your files in order; interrupt again to end it at once")
                # The pipes stay open while any of its children runs, also one whose parent the signal has ended.
                deadline = time.monotonic() + patience
                for thread in filter(threading.Thread.is_alive, pumps):
                    thread.join(max(deadline - time.monotonic(), 0))
        finally:
            _end_with_children(process)
        raise
    return process.returncode if process.returncode >= 0 else 128 - process.returncode


def _end_with_children(process: _Started) -> None:
    """End a command and all that it started. It shares our process group, so that it keeps the terminal."""
    import psutil

    family = []
    with contextlib.suppress(psutil.Error):
        family = [parent := psutil.Process(process.pid), *parent.children(recursive=True)]
    for other in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            is_new = other.create_time() > process.began - _GRACE and other not in family
            if is_new and process.mark in other.environ().get(_MARK, ""):
                family.append(other)
    for stop in (psutil.Process.terminate, psutil.Process.kill):
        for member in family:
            with contextlib.suppress(psutil.Error):
                stop(member)
        family = psutil.wait_procs(family, timeout=_GRACE)[1]


@contextlib.contextmanager
def signals_as_exits() -> Iterator[None]:
    """Raise SystemExit on a signal that would end Python with no clean-up. An ignored signal stays ignored."""

    def leave(number: int, frame: object) -> None:
        raise SystemExit(128 + number)

    taken = [number for number in _ENDING_SIGNALS if signal.getsignal(number) == signal.SIG_DFL]
    for number in taken:
        signal.signal(number, leave)
    try:
        yield
    finally:
        for number in taken:
            signal.signal(number, signal.SIG_DFL)
