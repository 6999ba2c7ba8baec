"""Rules about how the work was checked: test runs, security, the models, and evidence."""

import contextlib
from collections.abc import Iterator

from ledgergate.ledger import models
from ledgergate.ledger.pins import Run
from ledgergate.ledger.session import STATUS, VERIFICATION, WORK_TYPE
from ledgergate.rules import fix
from ledgergate.rules.facts import SessionFacts
from ledgergate.rules.fix import Fix
from ledgergate.rules.review import staging_step
from ledgergate.rules.rule import ERROR, WARNING, Finding, Rule, count

VERIFICATION_FAILED = Rule(
    "verification-failed",
    ERROR,
    "A verification gate is recorded as failed.",
    "A failed `ledgergate verify` blocks until a later run of the same gate passes. A failure written by hand in the "
    "`Verification` field blocks until that state is changed.",
)
SECURITY_REQUIRED = Rule(
    "security-required",
    ERROR,
    "Security work has no passed security gate.",
    "Work type 5 needs `security=passed` in the `Verification` field. Run the scan with `ledgergate verify --gate "
    "security -- COMMAND`, or record a review's result with `ledgergate set security passed`.",
)
MODEL_SEPARATION = Rule(
    "model-separation",
    ERROR,
    "A model checked its own work.",
    "Stage C must differ from A, D from B, and the two backup models from each other. Models are compared without "
    "case, provider prefix, `latest`, date, effort or context suffix; `n/a` is not compared. For stages that the work "
    "type does not use, it is a warning.",
)
EVIDENCE_MISSING = Rule(
    "evidence-missing",
    ERROR,
    "A completed session has no acceptance evidence.",
    "Evidence is a passing `ledgergate verify` of the final content, an entry under an evidence heading of "
    "`session.md`, or a non-empty file in the evidence folder. A placeholder, a skipped or failed gate, a link to a "
    "missing file, a run from before the last edit and a clean tree are not.",
)
# Which models must differ, and the work types that use both.
_PAIRS = (
    ("Stage A model", "Stage C model", {1, 2, 3, 5, 6, 7}),
    ("Stage B model", "Stage D model", {2, 3, 4}),
    ("High backup model", "Low backup model", {1, 2, 3, 4, 5, 6, 7}),
)
SAY_WHAT_WAS_CHECKED = fix.ledgergate("evidence", fix.Placeholder("Checked that ..."))


def _again(gate: str, run: Run) -> Fix:
    """The command is spelled out where that is enough to repeat the run."""
    import shlex

    verify = ("verify",) if gate == "tests" else ("verify", "--gate", gate)
    with contextlib.suppress(ValueError):  # Its quotes were edited by hand.
        if not run.folder and run.command.isprintable():
            return fix.ledgergate(*verify, "--", *shlex.split(run.command))
    return fix.ledgergate(*verify, "--again")


def failed_gates(facts: SessionFacts) -> Iterator[Finding]:
    runs = facts.ledger.pins.runs
    failed = {gate.name: gate.line for gate in facts.ledger.session.gates if gate.failed}
    path, line = facts.field(VERIFICATION)
    for name in dict.fromkeys([*failed, *(name for name, run in runs.items() if run.exit)]):
        if name in runs:
            step, hint = _again(name, runs[name]), "mend the failure first"
        else:
            step, hint = fix.ledgergate("set", name, "passed"), "mend the failure and run the gate again first"
        yield VERIFICATION_FAILED.at(path, failed.get(name, line), f"the {name} gate failed", step, hint=hint)


def security(facts: SessionFacts) -> Iterator[Finding]:
    gates = [gate for gate in facts.ledger.session.gates if gate.name == "security"]
    if 5 in facts.ledger.session.work_types and not (gates and all(gate.passed for gate in gates)):
        run = facts.ledger.pins.runs.get("security")
        yield SECURITY_REQUIRED.at(
            *facts.field(VERIFICATION if gates else WORK_TYPE),
            "this is security work, and the security gate has not passed",
            _again("security", run) if run else fix.ledgergate("set", "security", "passed"),
            hint="" if run else "do the security review first, or run a scan with `ledgergate verify --gate security`",
        )


def separation(facts: SessionFacts) -> Iterator[Finding]:
    fields = facts.ledger.session
    for first, second, users in _PAIRS:
        one, other = (
            {models.underlying(field.value) for field in fields.found.get(label, ())} for label in (first, second)
        )
        if (one & other) - {None}:
            yield MODEL_SEPARATION.at(
                *facts.field(second),
                f"{first} and {second} are the same model",
                fix.ledgergate("set", second, fix.WORDS),
                hint="use another model for it, and record that one",
                severity=WARNING if fields.work_types and not fields.work_types & users else ERROR,
            )


def has_evidence(facts: SessionFacts) -> bool:
    passed = [gate for gate, run in facts.ledger.pins.runs.items() if not run.exit]
    return facts.written_evidence or any(gate not in facts.runs or not facts.runs[gate].stale for gate in passed)


def evidence_steps(facts: SessionFacts) -> tuple[Fix, ...]:
    runs = facts.ledger.pins.runs
    if has_evidence(facts) or any(run.exit for run in runs.values()):  # A failed run is asked for again anyway.
        return ()
    if not runs:
        return (SAY_WHAT_WAS_CHECKED,)
    staging = (step for seen in facts.runs.values() for step in staging_step(seen))
    return (*dict.fromkeys(staging), *(_again(gate, run) for gate, run in runs.items()))


def evidence(facts: SessionFacts) -> Iterator[Finding]:
    if has_evidence(facts):
        return
    runs = facts.ledger.pins.runs
    stale = tuple(sorted({path for gate, seen in facts.runs.items() if not runs[gate].exit for path in seen.stale}))
    message = (
        f"{count(len(stale), 'file')} changed after the last passing run"
        if stale
        else "there is no acceptance evidence"
    )
    steps = evidence_steps(facts) or tuple(_again(gate, run) for gate, run in runs.items() if run.exit)
    hint = "" if runs else "say what you saw, or record a test run with `ledgergate verify -- COMMAND`"
    yield EVIDENCE_MISSING.at(*facts.field(STATUS), message, *steps, files=stale, hint=hint)
