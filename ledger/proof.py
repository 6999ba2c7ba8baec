"""What was measured of a suite's tests, as `pins.json` keeps it with the suite's run."""

from typing import Any, NamedTuple

BROKEN, GONE, SKIPPED = LOSSES = ("broken", "gone", "skipped")


class Proof(NamedTuple):
    """A test is named by its id: its class or file, `::`, and its name."""

    reason: str = ""  # why it is unknown; `fail_first` is then empty, and the other lists may lack tests
    fail_first: tuple[str, ...] = ()  # they pass with the change, and fail without it
    broken: tuple[str, ...] = ()  # old tests that fail on the new code, as they were
    gone: tuple[str, ...] = ()
    skipped: tuple[str, ...] = ()  # they ran at the base
    uncompared: tuple[str, ...] = ()  # edited files of tests whose old form could not be tried on the new code
    of_fix: bool = False  # it was measured for a bug fix, and so with the probe wherever that could matter

    @property
    def state(self) -> str:
        return "unknown" if self.reason else "known"

    @property
    def losses(self) -> dict[str, tuple[str, ...]]:
        """The tests that a reviewer is asked about, each under one kind."""
        stopped = {*self.gone, *self.skipped}
        edited = tuple(test for test in self.broken if test not in stopped)
        return {BROKEN: edited, GONE: self.gone, SKIPPED: self.skipped}


def to_record(proof: Proof) -> dict[str, Any]:
    return {"state": proof.state, **{key: value for key, value in proof._asdict().items() if value}}


def from_record(record: Any) -> Proof:
    """Return a stored proof. A damaged one raises TypeError or AttributeError."""
    values = {key: record.get(key, default) for key, default in Proof._field_defaults.items()}
    for key, default in Proof._field_defaults.items():
        if isinstance(values[key], list) and all(isinstance(test, str) for test in values[key]):
            values[key] = tuple(values[key])
        if type(values[key]) is not type(default):
            raise TypeError(key)
    return Proof(**values)
