"""`pins.json`: the content that a review, a waiver or a test run saw."""

import json
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from ledgergate.repo.errors import LedgergateError
from ledgergate.repo.snapshot import Entry

NAME = "pins.json"
FORMAT = 1


class NewerFormat(LedgergateError):
    pass


class Pin(NamedTuple):
    entry: Entry | None  # None: the file was deleted
    base: Entry | None  # the file before the work
    digest: str | None  # of the lines that differ between the two
    staged: str | None = None  # the blob in the index, where that was a third version; "" if it was removed there
    source: str | None = None  # the path that it was renamed from; the digest is then against that file


PinSet = Mapping[str, Pin]


class Run(NamedTuple):
    command: str
    folder: str
    exit: int
    files: PinSet


class Start(NamedTuple):
    commit: str | None
    time: float


class Pins(NamedTuple):
    start: Start | None = None
    review: PinSet | None = None
    waiver: PinSet | None = None
    runs: Mapping[str, Run] = MappingProxyType({})  # the last run of each gate


def _typed(value: Any, kind: Any) -> Any:
    if not isinstance(value, kind):
        raise TypeError(value)
    return value


def _oid(value: Any) -> str:
    if len(bytes.fromhex(value)) not in (20, 32) or not value.isalnum():
        raise ValueError(value)
    return str(value)


def _entry(mode: Any, blob: Any) -> Entry | None:
    return None if blob is None else Entry(_typed(mode, str), _oid(blob))


def _read_set(rows: Any) -> PinSet:
    return {
        _typed(row["path"], str): Pin(
            _entry(row["mode"], row["blob"]),
            _entry(row["base_mode"], row["base_blob"]),
            _typed(row["digest"], str | None),
            _typed(row.get("staged"), str | None),
            _typed(row.get("source"), str | None),
        )
        for row in _typed(rows, list)
    }


def parse(text: str) -> Pins:
    try:
        data = json.loads(text)
        if _typed(data["format"], int) > FORMAT:
            message = f"the pins have format {data['format']}, and this version reads up to {FORMAT}"
            raise NewerFormat(message, line=1, fix="upgrade ledgergate")
        start = data.get("start")
        return Pins(
            Start(start["commit"] and _oid(start["commit"]), float(start["time"])) if start else None,
            _read_set(data["review"]) if "review" in data else None,
            _read_set(data["waiver"]) if "waiver" in data else None,
            {
                gate: Run(
                    _typed(run["command"], str),
                    _typed(run["folder"], str),
                    _typed(run["exit"], int),
                    _read_set(run["files"]),
                )
                for gate, run in data.get("runs", {}).items()
            },
        )
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError, OverflowError) as error:
        raise LedgergateError("the pins are damaged", line=getattr(error, "lineno", 1)) from None


def _write_set(pins: PinSet) -> str:
    """One line for each file, so that a new review is a small diff."""
    rows = []
    for path, pin in sorted(pins.items()):
        values = (path, *(pin.entry or (None, None)), pin.digest, *(pin.base or (None, None)))
        row = dict(zip(("path", "mode", "blob", "digest", "base_mode", "base_blob"), values, strict=True))
        row.update({key: value for key, value in (("staged", pin.staged), ("source", pin.source)) if value is not None})
        rows.append("\n  " + json.dumps(row))
    return "[" + ",".join(rows) + "\n]"


def dump(pins: Pins) -> str:
    parts = [f'"format": {FORMAT}']
    if pins.start:
        parts.append(f'"start": {json.dumps(pins.start._asdict())}')
    parts += [
        f'"{name}": {_write_set(s)}' for name, s in (("review", pins.review), ("waiver", pins.waiver)) if s is not None
    ]
    runs = [
        f'\n{json.dumps(gate)}: {{"command": {json.dumps(run.command)}, "folder": {json.dumps(run.folder)}, '
        f'"exit": {run.exit}, "files": {_write_set(run.files)}}}'
        for gate, run in sorted(pins.runs.items())
    ]
    if runs:
        parts.append('"runs": {' + ",".join(runs) + "\n}")
    return "{\n" + ",\n".join(parts) + "\n}\n"
