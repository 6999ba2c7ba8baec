"""Running a user's command with its output passed through, keeping only the end of it."""

import contextlib
import os
import re
import subprocess
import sys
import threading
from typing import IO

from ledgergate.ledger import secrets

_KEPT_BYTES = 64 * 1024  # more than is recorded, so that a secret is seen whole before the cut
_TAIL_LINES, _TAIL_CHARACTERS = 40, 4000
_SECRET_NAME = r"(?i)passw(?:or)?d|secret|token|(?:api|access|private)[_-]?key"


def _known_secrets() -> list[str]:
    """A token of no known format is still known if the environment holds it."""
    values = (value for name, value in os.environ.items() if re.search(_SECRET_NAME, name))
    return sorted((value for value in values if len(value) >= 8 and not os.path.exists(value)), key=len, reverse=True)


def _mask(text: str) -> str:
    for value in _known_secrets():
        text = text.replace(value, secrets.MASK)
    return secrets.mask(text)


def without_secrets(command: list[str]) -> list[str]:
    is_value = [False, *(bool(re.fullmatch(rf"(?i)--[\w-]*(?:{_SECRET_NAME[4:]})", word)) for word in command)]
    return [
        secrets.MASK if hidden and not word.startswith("-") else _mask(word)
        for word, hidden in zip(command, is_value, strict=False)
    ]


def _tail(data: bytes, was_cut: bool) -> str:
    text = re.sub(
        r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*\x07?|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]",
        "",
        data.decode(errors="replace"),
    )
    text = _mask(text.partition("\n")[2] if was_cut and "\n" in text.rstrip() else text)
    lines = [line.rstrip("\r").rpartition("\r")[2].rstrip() for line in text.rstrip().split("\n")]
    kept = "\n".join(lines[-_TAIL_LINES:])[-_TAIL_CHARACTERS:].strip("\n")
    return f"{kept}\n" if kept else ""


def stream(command: list[str], folder: str) -> tuple[int, str]:
    """The exit status as a shell would give it, and the tail of the output with secrets masked."""
    kept, lock = bytearray(), threading.Lock()

    def pump(source: IO[bytes], target: int) -> None:
        pending = b""
        while chunk := os.read(source.fileno(), 1 << 16):
            with contextlib.suppress(OSError):  # A closed pipe of ours must not stall the command.
                view = memoryview(chunk)
                while view:
                    view = view[os.write(target, view) :]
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
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    pumps = [
        threading.Thread(target=pump, args=pair, daemon=True) for pair in ((process.stdout, 1), (process.stderr, 2))
    ]
    for thread in pumps:
        thread.start()
    try:
        status = process.wait()
    except KeyboardInterrupt:
        process.terminate()
        raise
    for thread in pumps:
        thread.join(timeout=2)  # A server that the command left running may hold the pipes open.
    with lock:
        return status if status >= 0 else 128 - status, _tail(bytes(kept), len(kept) > _KEPT_BYTES)
