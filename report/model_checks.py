"""A session's `checks`, `skipped` and `evidence`. Only a run in pins.json counts as run, whatever session.md says."""

import re
from collections.abc import Mapping

from ..ledger import evidence, values
from ..ledger.reader import Ledger
from ..ledger.verification import Gate
from ..rules.checks import commands, is_of
from ..rules.facts import Coverage, SessionFacts
from .formats import Json
from .ledger_text import plain

_OTHER_TREE = "its own changes are as they were, and other work has come since"
_UNSET = r"(?i)\W*(?:pending|n/?a|none|not applicable|)\W*"
_SKIP_ENTRY = r"Skipped ([\w-]+)\. Consequence: (.*)"  # as `evidence --skip` writes it
_BLANK: Json = {"name": "", "command": None, "result": "not run", "how": None, "declared": False, "exit": None}
_BLANK |= {"note": None, "counts": None}


def checks(facts: SessionFacts, trees: Mapping[str, str]) -> list[Json]:
    """Return the declared checks, the other gates with a result, and the typed commands that still fail."""
    pins = facts.ledger.pins
    gates: dict[str, Gate] = {}
    for gate in facts.ledger.session.gates:  # Of a gate that is given twice, the worse state counts.
        if gate.name not in gates or gate.failed or gates[gate.name].passed:
            gates[gate.name] = gate
    names = dict.fromkeys([*facts.config.checks, *pins.runs, *gates])
    found = [check for name in names if (check := _check(facts, name, gates.get(name), trees.get(name)))]
    told = {(check["name"], check["command"]) for check in found}
    for failure in pins.failures:
        if not failure.set_aside and (failure.gate, failure.command) not in told:
            found.append(_BLANK | {"name": failure.gate, "command": failure.command, "result": "failed", "how": "run"})
    return found


def _check(facts: SessionFacts, name: str, gate: Gate | None, tree: str | None) -> Json | None:
    """Return one gate's result. `tree` is the fingerprint of the tip's work, for a declared check."""
    run, declared = facts.ledger.pins.runs.get(name), facts.config.checks.get(name)
    wanted = commands(declared, facts.work, facts.ledger, facts.config) if declared else []
    state = plain(gate.state) if gate and not re.fullmatch(_UNSET, gate.state) else None
    check: Json = _BLANK | {"name": name, "command": wanted[0] if wanted else None, "declared": bool(wanted)}
    as_run = (
        check | {"command": run.command, "how": "run", "exit": run.exit, "counts": run.counts or None} if run else {}
    )
    if run and not run.passed:
        return as_run | {"result": "failed", "note": run.doubt}
    if gate and gate.failed and not facts.ledger.pins.standing_failures(name):
        return check | {"result": "failed", "how": "typed", "note": state}
    if run and (not wanted or is_of(run, wanted)):
        if facts.runs.get(name, Coverage()).stale:
            return as_run | {"result": "stale"}
        if tree and run.tree != tree:
            return as_run | {"result": "stale", "note": _OTHER_TREE if facts.work else None}
        return as_run | {"result": "passed"}
    if declared and wanted:
        note = f"`{run.command}` passed, but not as this check" if run else state and f"typed as: {state}"
        return check | {"result": "not run" if declared.among(facts.work) else "not due", "note": note}
    if gate and state:
        result = "passed" if gate.passed else "skipped" if _is_skipped(gate) else "unclear"
        return check | {"result": result, "how": "typed", "note": state}
    if name == "tests" and facts.config.checks:
        return None  # Every new ledger has `tests=pending`. Where checks are declared, they say what is awaited.
    return check if gate and "pending" in gate.state.lower() else None


def _is_skipped(gate: Gate) -> bool:
    is_unset = re.fullmatch(_UNSET, gate.state) or re.match(r"(?i)\W*(?:n/a|pending)\b", gate.state)
    return not is_unset and values.result(gate.state) == values.NOT_RUN


def skips(ledger: Ledger) -> list[Json]:
    """Return the gates that were skipped and have not passed since, and the failures that were set aside."""
    skipped: dict[str, str | None] = {}
    for gate in filter(_is_skipped, ledger.session.gates):
        skipped[gate.name] = plain(gate.state) if " " in gate.state else None
    for entry in _typed_entries(ledger):
        if found := re.fullmatch(_SKIP_ENTRY, entry):
            skipped[found[1].lower()] = found[2]
    set_aside = [one for one in ledger.pins.failures if one.set_aside]
    settled = {gate.name for gate in ledger.session.gates if gate.passed} | {one.gate for one in set_aside}
    told: list[tuple[str, str | None]] = [
        *((one.gate, f"`{one.command}` failed, and was set aside: {one.set_aside}") for one in set_aside),
        *((name, consequence) for name, consequence in skipped.items() if name not in settled),
    ]
    return [{"gate": name, "consequence": consequence, "how": "typed"} for name, consequence in told]


def observations(ledger: Ledger) -> list[str]:
    return [entry for entry in _typed_entries(ledger) if not re.fullmatch(_SKIP_ENTRY, entry)]


def _typed_entries(ledger: Ledger) -> list[str]:
    """Return the evidence index without its times, and without the entries that `verify` writes."""
    entries = (entry.text for entry in ledger.session.evidence if not entry.is_run)
    return [plain(re.sub(f"^{evidence.STAMP}", "", entry)) for entry in entries]
