"""Showing what is running. On a terminal, one line keeps the time, below the command's own output."""

import contextlib
import os
import shutil
import sys
import threading
import time

from ..ledger import inline
from ..report import fixes, symbols, terminal
from ..runners.watcher import Watcher
from ..sessions.workspace import Workspace

_ERASE_LINE = "\r\x1b[K"
_BAR = b"  | "
_REMINDER = 30  # seconds between lines where there is no terminal


class Progress(Watcher):
    """Shows a step on standard error. A `quiet` one leaves a command's output as it is, and tells only the end.

    One that `is_aside` sends all of a command's output there too, since scripts read the standard output.
    """

    def __init__(self, workspace: Workspace | None, quiet: bool = False, is_aside: bool = False):
        self._workspace, self._quiet, self._is_aside = workspace, quiet, is_aside
        self._is_terminal = sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
        self._lock = threading.Lock()
        self._step, self._started, self._reminded = "", 0.0, 0
        self._is_drawn, self._is_mid_line = False, False

    def begin(self, name: str, detail: str) -> None:
        self._step, self._started, self._reminded = name, time.monotonic(), 0
        if not self._quiet:
            self._line(symbols.mark("running", sys.stderr), f"{name}: {inline.shorten(inline.one_line(detail), 200)}")

    def tick(self) -> None:
        seconds = int(time.monotonic() - self._started)
        if self._quiet or not seconds or self._is_mid_line:
            return
        words = f"{self._step} is running, {seconds} s"
        if self._is_terminal:
            shown = terminal.painter(sys.stderr)("dim", f"  {words}"[: shutil.get_terminal_size().columns - 1])
            with self._lock:
                self._write(2, f"{_ERASE_LINE}{shown}".encode())
                self._is_drawn = True
        elif seconds // _REMINDER > self._reminded:
            self._reminded = seconds // _REMINDER
            self._line(" ", words)

    def output(self, descriptor: int, data: bytes) -> None:
        with self._lock:
            self._erase()
            self._write(2 if self._is_aside else descriptor, data if self._quiet else self._quoted(data))
            self._is_mid_line = not data.endswith(b"\n")

    def _quoted(self, data: bytes) -> bytes:
        """Return output with a bar before each line, so that none can pass for one of ours, such as a `fix:`."""
        return (b"" if self._is_mid_line else _BAR) + data[:-1].replace(b"\n", b"\n" + _BAR) + data[-1:]

    def end(self, is_good: bool, outcome: str) -> None:
        self._line("ledgergate:" if self._quiet else symbols.mark("done" if is_good else "error", sys.stderr), outcome)

    def note(self, words: str) -> None:
        self._line(terminal.painter(sys.stderr)("dim", "note:"), fixes.shell_in(self._workspace).sentence(words))

    def _line(self, lead: str, words: str) -> None:
        sys.stdout.flush()
        with self._lock:
            self._erase()
            gap = "\n" if self._is_mid_line and not self._quiet else ""
            print(f"{gap}{lead} {terminal.printable(words)}", file=sys.stderr, flush=True)
            self._is_mid_line = False

    def _erase(self) -> None:
        if self._is_drawn:
            self._write(2, _ERASE_LINE.encode())
            self._is_drawn = False

    @staticmethod
    def _write(descriptor: int, data: bytes) -> None:
        with contextlib.suppress(OSError):  # A closed pipe of ours must not stall the command.
            view = memoryview(data)
            while view:
                view = view[os.write(descriptor, view) :]
