"""`pins.json`: the content that a review, a waiver or a test run saw."""

import functools
import json
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from ..repo import cache
from ..repo.errors import LedgergateError
from ..repo.snapshot import Entry
from . import proof as proofs
from .proof import Proof
from .rounds import Round, from_record, standing_blocks, to_record

NAME = "pins.json"
FORMAT = 3
REPORTS_FAILURES = "its output reports failures"  # the one `doubt` that is a failure
_NOTHING, _STACKED = "-", "stacked"


class NewerFormat(LedgergateError):
    pass


class Pin(NamedTuple):
    entry: Entry | None  # None: the file was deleted
    base: Entry | None  # the file before the work
    digest: str | None  # of the lines that differ between the two
    source: str | None = None  # the path that it was renamed from; the digest and delta are then against that file
    delta: int | None = None  # see `repo/digests.py`
    stacked: bool = False  # the base did not have the version that the change began with


PinSet = Mapping[str, Pin]


def saw_the_same(one: Pin | None, other: Pin | None) -> bool:
    """Return whether two pins are of the same file, or of the same change before and after a rebase."""
    if not (one and other):
        return one is other
    return one.entry == other.entry or bool(one.digest and one.digest == other.digest and one.base != other.base)


def short_id(entry: Entry | None) -> str:
    return entry.oid[:12] if entry else "-"


class Run(NamedTuple):
    command: str
    folder: str
    exit: int
    files: PinSet
    declared: str | None = None  # the fingerprint of its command, if that is a declared check's
    doubt: str | None = None  # why it is no pass, though it exited 0
    tree: str | None = None  # for a declared check, a fingerprint of all the work that it ran on
    # For a declared check, each file of others' work that had not landed, with the `short_id` of the base's version.
    below: Mapping[str, str] = MappingProxyType({})
    counts: str = ""  # as in `31 passed, 2 skipped`
    tries: int = 1  # this run, and those before it that failed on the same content
    proof: Proof | None = None  # for a suite that passed

    @property
    def passed(self) -> bool:
        return not (self.exit or self.doubt)


class Failure(NamedTuple):
    """A typed command that failed, and has not passed since."""

    gate: str
    command: str
    folder: str
    set_aside: str = ""  # the consequence that `evidence --skip` gave


class Start(NamedTuple):
    commit: str | None
    time: float


class FoundPlan(NamedTuple):
    """The search for the plan of a session that was started without one."""

    plan: str | None  # the one that was last found for it
    any_spine: bool  # it was given no spine either


class Pins(NamedTuple):
    start: Start | None = None
    review: PinSet | None = None
    waiver: PinSet | None = None
    runs: Mapping[str, Run] = MappingProxyType({})  # the last run of each gate
    includes: tuple[str, ...] = ()  # unfinished sessions whose work was among what the review saw
    rounds: tuple[Round, ...] = ()  # every verdict that a command recorded, oldest first
    commits: tuple[str, ...] = ()  # the marks of commits that were made without a session, and that this one took in
    found: FoundPlan | None = None
    seen: Mapping[str, tuple[str, ...]] = MappingProxyType({})  # a stage's field to the models seen at work there
    failures: tuple[Failure, ...] = ()
    waived: tuple[str, ...] | None = ()  # the rules for which `waive` was run; None in stored pins that do not say
    was_fix: bool = False  # its work type has been that of a bug
    tried: PinSet = MappingProxyType({})  # the work that was abandoned

    @property
    def sets(self) -> dict[str, PinSet]:
        """Each set of pins, by the name under which another may refer to it."""
        named = {"review": self.review, "waiver": self.waiver}
        runs = {f"runs.{gate}": run.files for gate, run in sorted(self.runs.items())}
        return {name: pins for name, pins in named.items() if pins is not None} | runs

    @property
    def paths(self) -> set[str]:
        """The files that a review, a waiver or a run saw."""
        return set[str]().union(*self.sets.values(), *(one.files for one in self.rounds))

    @property
    def proofs(self) -> dict[str, Proof]:
        return {gate: run.proof for gate, run in self.runs.items() if run.proof}

    @property
    def setbacks(self) -> list[str]:
        """A mark for each failed run and each block that stands. It is the same for the same content."""
        failed = {gate: run for gate, run in self.runs.items() if not run.passed or self.standing_failures(gate)}
        runs = [f"{gate} {run.tree} {_rows(run.files)}" for gate, run in failed.items()]
        return sorted({*runs, *(block.content for block in standing_blocks(self.rounds))})

    def standing_failures(self, gate: str) -> list[Failure]:
        return [one for one in self.failures if one.gate == gate and not one.set_aside]


def _typed(value: Any, kind: Any) -> Any:
    if not isinstance(value, kind):
        raise TypeError(value)
    return value


def _texts(values: Any) -> tuple[str, ...]:
    return tuple(_typed(value, str) for value in _typed(values, list))


def _oid(value: Any) -> str:
    if len(bytes.fromhex(value)) not in (20, 32) or not value.isalnum():
        raise ValueError(value)
    return str(value)


def _entry(mode: str, blob: str) -> Entry | None:
    return None if blob == _NOTHING else Entry(mode, _oid(blob))


def _read_pin(row: str) -> Pin:
    mode, blob, base_mode, base_blob, digest, delta, *rest = row.split(" ", 7)
    if rest[:1] not in ([], [_STACKED], [_NOTHING]):
        raise ValueError(row)
    return Pin(
        _entry(mode, blob),
        _entry(base_mode, base_blob),
        None if digest == _NOTHING else digest,
        rest[1] if rest[1:] else None,
        None if delta == _NOTHING else int(delta, 16),
        rest[:1] == [_STACKED],
    )


def _read_sets(data: Any) -> dict[str, PinSet]:
    """Return each stored set. A run's may say how it differs from another, with null for a file that it lacks."""
    stored = {name: {"files": data[name]} for name in ("review", "waiver") if name in data}
    stored |= {f"runs.{gate}": run for gate, run in data.get("runs", {}).items()}
    sets: dict[str, PinSet] = {}
    whole: dict[str, PinSet] = {}
    for name in sorted(stored, key=lambda name: "like" in stored[name]):
        rows = stored[name].get("files", {})
        sets[name] = {path: _read_pin(row) for path, row in rows.items() if row is not None}
        if like := stored[name].get("like"):
            sets[name] = {**{path: pin for path, pin in whole.get(like, {}).items() if path not in rows}, **sets[name]}
        else:
            whole[_reference(name, rows)] = sets[name]
    return sets


def _reference(name: str, rows: Mapping[str, str | None]) -> str:
    """Return how a run refers to a set. If a merge has changed that set since, the run has not seen its files."""
    return f"{name} {cache.fingerprint(repr(sorted(rows.items()))).hex()[:8]}"


def _read_run(run: Any, files: PinSet) -> Run:
    return Run(
        _typed(run["command"], str),
        _typed(run.get("folder", ""), str),
        _typed(run.get("exit", 0), int),
        files,
        _typed(run.get("declared"), str | None),
        _typed(run.get("doubt"), str | None),
        _typed(run.get("tree"), str | None),
        {path: base for base, _, path in (row.partition(" ") for row in _texts(run.get("below", [])))},
        _typed(run.get("counts", ""), str),
        _typed(run.get("tries", 1), int),
        proofs.from_record(run["proof"]) if "proof" in run else None,
    )


def _read_failures(rows: Any, runs: Mapping[str, Run]) -> tuple[Failure, ...]:
    """Return the listed failures, and those that stored pins have only as the last run of a gate."""
    listed = (Failure(*(_typed(row[key], str) for key in Failure._fields)) for row in _typed(rows, list))
    last = (Failure(gate, run.command, run.folder) for gate, run in runs.items() if run.exit and not run.declared)
    return tuple(dict.fromkeys([*listed, *last]))


def _read_start(row: str) -> Start:
    commit, time = row.split(" ")
    return Start(None if commit == _NOTHING else _oid(commit), float(time))


def _read_found(found: Any) -> FoundPlan:
    return FoundPlan(_typed(found["plan"], str | None), _typed(found.get("any_spine", False), bool))


def _in_this_format(data: Any) -> Any:
    if _typed(data["format"], int) > FORMAT:
        message = f"the pins have format {data['format']}, and this version reads up to {FORMAT}"
        raise NewerFormat(message, line=1, fix="upgrade ledgergate")
    if data["format"] == FORMAT:
        return data
    from . import older_pins

    return older_pins.upgraded(data)


@functools.lru_cache(maxsize=2)  # A command reads its ledger again after each edit, and pins can be large.
def parse(text: str) -> Pins:
    try:
        data = _in_this_format(json.loads(text))
        start, found, sets = data.get("start"), data.get("found"), _read_sets(data)
        runs = {gate: _read_run(run, sets[f"runs.{gate}"]) for gate, run in data.get("runs", {}).items()}
        waived = data.get("waived", [])
        return Pins(
            _read_start(start) if start else None,
            sets.get("review"),
            sets.get("waiver"),
            runs,
            _texts(data.get("includes", [])),
            tuple(map(from_record, _typed(data.get("rounds", []), list))),
            _texts(data.get("commits", [])),
            _read_found(found) if found else None,
            {label: _texts(models) for label, models in data.get("seen", {}).items()},
            _read_failures(data.get("failures", []), runs),
            None if waived is None else _texts(waived),
            _typed(data.get("was_fix", False), bool),
            {path: _read_pin(row) for path, row in data.get("tried", {}).items()},
        )
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError, OverflowError) as error:
        raise LedgergateError("the pins are damaged", line=getattr(error, "lineno", 1)) from None


def _row(pin: Pin) -> str:
    """Return a pin in one line: each side's mode and blob, the digest, the delta, and what only few pins have."""
    words = [*(pin.entry or ("", "")), *(pin.base or ("", "")), pin.digest]
    words.append("" if pin.delta is None else f"{pin.delta:016x}")
    if pin.stacked or pin.source:
        words.append(_STACKED if pin.stacked else "")
    if pin.source:
        words.append(pin.source)
    return " ".join(word or _NOTHING for word in words)


def _rows(pins: Mapping[str, Pin | None]) -> dict[str, str | None]:
    return {path: _row(pin) if (pin := pins[path]) else None for path in sorted(pins)}


def _stored_files(files: PinSet, whole: Mapping[str, PinSet]) -> dict[str, object]:
    """Return a run's files: as their difference from a set that is stored whole, if that is small."""
    for name, other in whole.items():
        differing = {path: files.get(path) for path in {*files, *other} if files.get(path) != other.get(path)}
        if len(differing) < len(files) / 2:
            return {"like": _reference(name, _rows(other)), "files": _rows(differing)}
    return {"files": _rows(files)}


def _stored_runs(pins: Pins) -> dict[str, object]:
    whole = {name: files for name, files in pins.sets.items() if not name.startswith("runs.")}
    stored: dict[str, object] = {}
    for gate, run in sorted(pins.runs.items()):
        if "like" not in (files := _stored_files(run.files, whole)):
            whole[f"runs.{gate}"] = run.files
        optional = {
            "folder": run.folder,
            "exit": run.exit,
            "declared": run.declared,
            "doubt": run.doubt,
            "tree": run.tree,
            "below": [f"{base} {path}" for path, base in sorted(run.below.items())],
            "counts": run.counts,
            "tries": run.tries > 1 and run.tries,
            "proof": run.proof and proofs.to_record(run.proof),
            **files,
        }
        stored[gate] = {"command": run.command, **{key: value for key, value in optional.items() if value}}
    return stored


def dump(pins: Pins) -> str:
    """Return `pins.json`. A key is left out where it has its default."""
    from ..repo import json_layout

    optional = {
        "start": pins.start and f"{pins.start.commit or _NOTHING} {pins.start.time}",
        "found": pins.found and pins.found._asdict(),
        "was_fix": pins.was_fix,
        "waived": pins.waived,
        "commits": pins.commits,
        "includes": pins.includes,
        "tried": _rows(pins.tried),
        "seen": dict(pins.seen),
        "failures": [one._asdict() for one in pins.failures],
        "rounds": [to_record(one) for one in pins.rounds],
        "runs": _stored_runs(pins),
    }
    data: dict[str, object] = {"format": FORMAT, **{key: value for key, value in optional.items() if value}}
    data |= {"waived": None} if pins.waived is None else {}
    data |= {name: _rows(files) for name, files in pins.sets.items() if not name.startswith("runs.")}
    return json_layout.dumps(data)
