"""`pins.json`: the content that a review, a waiver or a test run saw."""

import functools
import json
import re
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from ..repo.errors import LedgergateError
from ..repo.snapshot import Entry
from . import proof as proofs
from .proof import Proof
from .rounds import Round, from_record, to_record

NAME = "pins.json"
FORMAT = 2  # which only adds sets that refer to another; pins without one are written as format 1
REPORTS_FAILURES = "its output reports failures"  # the one `doubt` that is a failure
_WORTH_SHARING = 20  # files in a set
_WIDTH = 80
_LIST_OF_STRINGS = r'(?m)^( +"\w+": )\[\n((?: +".*\n)+) +\](,?)$'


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


def _entry(mode: Any, blob: Any) -> Entry | None:
    return None if blob is None else Entry(_typed(mode, str), _oid(blob))


def _read_pin(row: Any) -> Pin:
    return Pin(
        _entry(row["mode"], row["blob"]),
        _entry(row["base_mode"], row["base_blob"]),
        _typed(row["digest"], str | None),
        _typed(row.get("source"), str | None),
        int(row["delta"], 16) if "delta" in row else None,
        _typed(row.get("stacked", False), bool),
    )


def _read_rows(rows: Any) -> dict[str, Pin]:
    return {_typed(row["path"], str): _read_pin(row) for row in _typed(rows, list)}


def _read_sets(data: Any) -> dict[str, PinSet]:
    """Return each stored set. It is a list of rows, or the name of such a set and how it differs from that."""
    stored = {name: data[name] for name in ("review", "waiver") if name in data}
    stored |= {f"runs.{gate}": run["files"] for gate, run in data.get("runs", {}).items()}
    whole = {name: _read_rows(value) for name, value in stored.items() if isinstance(value, list)}
    sets: dict[str, PinSet] = dict(whole)
    for name in stored.keys() - whole.keys():
        like, without = whole[stored[name]["like"]], set(_typed(stored[name]["without"], list))
        sets[name] = {path: pin for path, pin in like.items() if path not in without} | _read_rows(stored[name]["with"])
    return sets


def _read_run(run: Any, files: PinSet) -> Run:
    return Run(
        _typed(run["command"], str),
        _typed(run["folder"], str),
        _typed(run["exit"], int),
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


def _read_found(found: Any) -> FoundPlan:
    return FoundPlan(_typed(found["plan"], str | None), _typed(found.get("any_spine", False), bool))


@functools.lru_cache(maxsize=2)  # A command reads its ledger again after each edit, and pins can be large.
def parse(text: str) -> Pins:
    try:
        data = json.loads(text)
        if _typed(data["format"], int) > FORMAT:
            message = f"the pins have format {data['format']}, and this version reads up to {FORMAT}"
            raise NewerFormat(message, line=1, fix="upgrade ledgergate")
        start, found, sets = data.get("start"), data.get("found"), _read_sets(data)
        runs = {gate: _read_run(run, sets[f"runs.{gate}"]) for gate, run in data.get("runs", {}).items()}
        return Pins(
            Start(start["commit"] and _oid(start["commit"]), float(start["time"])) if start else None,
            sets.get("review"),
            sets.get("waiver"),
            runs,
            _texts(data.get("includes", [])),
            tuple(map(from_record, _typed(data.get("rounds", []), list))),
            _texts(data.get("commits", [])),
            _read_found(found) if found else None,
            {row["field"]: _texts(row["models"]) for row in _typed(data.get("seen", []), list)},
            _read_failures(data.get("failures", []), runs),
            _texts(data["waived"]) if "waived" in data else None,
            _typed(data.get("was_fix", False), bool),
        )
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError, OverflowError) as error:
        raise LedgergateError("the pins are damaged", line=getattr(error, "lineno", 1)) from None


def _row(path: str, pin: Pin) -> dict[str, object]:
    (mode, blob), (base_mode, base_blob) = pin.entry or (None, None), pin.base or (None, None)
    row: dict[str, object] = {"path": path, "mode": mode, "blob": blob, "digest": pin.digest}
    row |= {"base_mode": base_mode, "base_blob": base_blob}
    if pin.source is not None:
        row["source"] = pin.source
    if pin.delta is not None:
        row["delta"] = f"{pin.delta:016x}"
    if pin.stacked:
        row["stacked"] = True
    return row


def _rows(pins: PinSet) -> list[dict[str, object]]:
    return [_row(path, pins[path]) for path in sorted(pins)]


def _stored_sets(sets: Mapping[str, PinSet]) -> dict[str, object]:
    """Return each set as it is stored: a large one as its difference from an earlier one, if that is small."""
    whole: dict[str, PinSet] = {}
    stored: dict[str, object] = {}
    for name, pins in sets.items():
        for like, other in whole.items() if len(pins) >= _WORTH_SHARING else ():
            differing = {path: pin for path, pin in pins.items() if other.get(path) != pin}
            without = sorted(other.keys() - pins.keys())
            if len(differing) + len(without) < len(pins) / 2:
                stored[name] = {"like": like, "without": without, "with": _rows(differing)}
                break
        else:
            whole[name], stored[name] = pins, _rows(pins)
    return stored


def _stored_run(run: Run, files: object) -> dict[str, object]:
    below = [f"{base} {path}" for path, base in sorted(run.below.items())]
    optional = {
        "declared": run.declared,
        "doubt": run.doubt,
        "tree": run.tree,
        "below": below,
        "counts": run.counts,
        "tries": run.tries > 1 and run.tries,
        "proof": run.proof and proofs.to_record(run.proof),
    }
    given = {key: value for key, value in optional.items() if value}
    return {"command": run.command, "folder": run.folder, "exit": run.exit, **given, "files": files}


def _on_one_line(found: re.Match[str]) -> str:
    """Return a matched list of strings on one line, if it fits."""
    line = f"{found[1]}[{', '.join(item.strip().removesuffix(',') for item in found[2].splitlines())}]{found[3]}"
    return line if len(line) <= _WIDTH else found[0]


def dump(pins: Pins) -> str:
    """Return `pins.json` laid out as prettier would, so that a commit hook which runs that changes nothing."""
    sets = _stored_sets(pins.sets)
    optional = {
        "start": pins.start and pins.start._asdict(),
        "found": pins.found and pins.found._asdict(),
        "was_fix": pins.was_fix,
        "commits": pins.commits,
        "includes": pins.includes,
        "seen": [{"field": label, "models": models} for label, models in pins.seen.items()],
        "failures": [one._asdict() for one in pins.failures],
        "rounds": [to_record(one) for one in pins.rounds],
        "runs": {gate: _stored_run(run, sets[f"runs.{gate}"]) for gate, run in sorted(pins.runs.items())},
    }
    data: dict[str, object] = {"format": FORMAT if any(isinstance(one, dict) for one in sets.values()) else 1}
    data |= {} if pins.waived is None else {"waived": pins.waived}
    data |= {key: value for key, value in optional.items() if value}
    data |= {name: sets[name] for name in ("review", "waiver") if name in sets}
    return re.sub(_LIST_OF_STRINGS, _on_one_line, json.dumps(data, indent=2)) + "\n"
