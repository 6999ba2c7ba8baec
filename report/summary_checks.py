"""A session's checks and skipped gates. Only a run in `pins.json` counts as run, whatever `session.md` says."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from ..ledger import evidence, values
from ..ledger.verification import Gate
from ..rules import checks
from ..rules.facts import Coverage, SessionFacts
from .summary_words import RUN, TYPED, plain

PASSED, FAILED, STALE, NOT_RUN = "passed", "failed", "stale", "not run"
NOT_DUE, SKIPPED, UNCLEAR = "not due", "skipped", "unclear"
OTHER_TREE = "its own changes are as they were, and other work has come since"
_UNSET = r"(?i)\W*(?:pending|n/?a|none|not applicable|)\W*"
_SKIP_ENTRY = r"Skipped ([\w-]+)\. Consequence: (.*)"
_TELLS_OF_SKIP = r"(?i)(?<!\d )\b(?:skipped|unavailable|not run)\b"


class Check(NamedTuple):
    name: str
    command: str | None
    result: str
    how: str | None  # None where nothing is recorded
    declared: bool
    exit: int | None = None
    note: str | None = None  # what was typed, or why a run is no pass


class Skip(NamedTuple):
    gate: str | None  # None where an entry of the evidence names no gate of the ledger's
    consequence: str | None
    how: str = TYPED


def of(facts: SessionFacts, on_other_trees: Collection[str]) -> list[Check]:
    """`on_other_trees` are the declared checks that did not run on the very work that the tip has."""
    gates: dict[str, Gate] = {}
    for gate in facts.ledger.session.gates:  # Of a gate that is given twice, the worse state counts.
        if gate.name not in gates or gate.failed or gates[gate.name].passed:
            gates[gate.name] = gate
    names = dict.fromkeys([*facts.config.checks, *facts.ledger.pins.runs, *gates])
    found = []
    for check in filter(None, (_check(facts, name, gates.get(name)) for name in names)):
        is_of_other_tree = check.name in on_other_trees and (check.result, check.how) == (PASSED, RUN)
        found.append(check._replace(result=STALE, note=OTHER_TREE) if is_of_other_tree else check)
    told = {(check.name, check.command) for check in found}
    failures = (one for one in facts.ledger.pins.failures if not one.set_aside and (one.gate, one.command) not in told)
    return [*found, *(Check(one.gate, one.command, FAILED, RUN, False) for one in failures)]


def _check(facts: SessionFacts, name: str, gate: Gate | None) -> Check | None:
    run, declared = facts.ledger.pins.runs.get(name), facts.config.checks.get(name)
    wanted = checks.commands(declared, facts.work, facts.ledger, facts.config) if declared else []
    state = plain(gate.state) if gate and not re.fullmatch(_UNSET, gate.state) else None
    if run and not run.passed:
        return Check(name, run.command, FAILED, RUN, bool(wanted), run.exit, run.doubt)
    if gate and gate.failed and not facts.ledger.pins.standing_failures(name):
        return Check(name, wanted[0] if wanted else None, FAILED, TYPED, bool(wanted), note=state)
    if run and (not wanted or checks.is_of(run, wanted)):
        result = STALE if facts.runs.get(name, Coverage()).stale else PASSED
        return Check(name, run.command, result, RUN, bool(wanted), 0)
    if declared and wanted:
        result = NOT_RUN if declared.among(facts.work) else NOT_DUE
        why = "but not as this check" if run and run.command in wanted else "which is not its command"
        other = f"`{run.command}` passed, {why}" if run else None
        return Check(name, wanted[0], result, None, True, note=other or (state and f"typed as: {state}"))
    if not (gate and state):
        # Every new ledger has `tests=pending`. Where checks are declared, they say what is awaited.
        is_awaited = gate and "pending" in gate.state.lower() and not (name == "tests" and facts.config.checks)
        return Check(name, None, NOT_RUN, None, False) if is_awaited else None
    result = PASSED if gate.passed else SKIPPED if _is_skipped(gate) else UNCLEAR
    return Check(name, None, result, TYPED, False, note=state)


def _is_skipped(gate: Gate) -> bool:
    is_void = re.fullmatch(_UNSET, gate.state) or re.match(r"(?i)\W*(?:n/a|pending)\b", gate.state)
    return not is_void and values.result(gate.state) == values.NOT_RUN


def written_entries(facts: SessionFacts) -> list[str]:
    """The evidence index without its times, and without what `verify` wrote there or what only looks so."""
    entries = (entry.text for entry in facts.ledger.session.evidence if not entry.is_run)
    return [plain(re.sub(f"^{evidence.STAMP}", "", entry)) for entry in entries]


def is_skip(entry: str) -> bool:
    return bool(re.search(_TELLS_OF_SKIP, entry))


def skips(facts: SessionFacts) -> list[Skip]:
    """A gate that has passed since is no longer skipped. A failure that was set aside stays until it is mended."""
    gates = facts.ledger.session.gates
    passed = {gate.name for gate in gates if gate.passed}
    told = list(_told_in_evidence(facts))
    explained = {skip.gate for skip in told}
    untold = [Skip(gate.name, _note(gate)) for gate in gates if _is_skipped(gate) and gate.name not in explained]
    failures = [one for one in facts.ledger.pins.failures if one.set_aside]
    set_aside = [Skip(one.gate, f"`{one.command}` failed, and was set aside: {one.set_aside}") for one in failures]
    over = passed.union(one.gate for one in failures)
    return [*set_aside, *(skip for skip in dict.fromkeys([*told, *untold]) if skip.gate not in over)]


def _note(gate: Gate) -> str | None:
    """What a state such as `skipped (no browser)` says beyond the skip."""
    state = plain(gate.state)
    return state if len(state.split()) > 1 else None


def _told_in_evidence(facts: SessionFacts) -> Iterator[Skip]:
    skipped = [gate.name for gate in facts.ledger.session.gates if _is_skipped(gate)]
    for entry in filter(is_skip, written_entries(facts)):
        if recorded := re.fullmatch(_SKIP_ENTRY, entry):
            yield Skip(recorded[1].lower(), recorded[2])
        else:
            yield Skip(next((name for name in skipped if name in re.findall(r"[\w-]+", entry.lower())), None), entry)
