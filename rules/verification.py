"""Rules about how the work was checked: test runs, security, the models, and evidence."""

import contextlib
from collections.abc import Iterator

from ledgergate.ledger import models, rounds, secrets
from ledgergate.ledger.session import STATUS, VERIFICATION, WORK_TYPE
from ledgergate.rules import checks, fix, review
from ledgergate.rules.facts import Coverage, SessionFacts
from ledgergate.rules.fix import Fix
from ledgergate.rules.rule import ERROR, WARNING, Finding, Rule, count

VERIFICATION_FAILED = Rule(
    "verification-failed",
    ERROR,
    "A verification gate is recorded as failed.",
    "A failed `ledgergate verify` blocks until a later run of the same gate passes. A failure written by hand in the "
    "`Verification` field blocks until that state is changed. So does a state of `tests` that is neither a pass, "
    "nor a failure, nor says that they were not run; for another gate, that is a warning.",
)
SECURITY_REQUIRED = Rule(
    "security-required",
    ERROR,
    "Security work has no passed security gate.",
    "Work type 5 needs `security=passed` in the `Verification` field. Run the scan with `ledgergate verify --gate "
    "security -- COMMAND`, or record a review's result with `ledgergate set security passed`. A run from before the "
    "last edit is no pass.",
)
MODEL_SEPARATION = Rule(
    "model-separation",
    ERROR,
    "A model checked its own work.",
    "Stage C must differ from A, D from B, and the two backup models from each other. Models are compared without "
    "case, provider or `cursor-` prefix, `latest`, date, effort, speed or context suffix, and Claude's family and "
    "version may come in either order; `n/a` is not compared. After a failover, the model that took over counts for "
    "the failed one's stages. For stages that the work type does not use, it is a warning.",
)
EVIDENCE_MISSING = Rule(
    "evidence-missing",
    ERROR,
    "A completed session has no acceptance evidence.",
    "Evidence is a passing `ledgergate verify` of the final content, a `ship` from `ledgergate review run`, the "
    "workflow's own passed verification, an entry under an evidence heading of `session.md`, or a non-empty file "
    "in the evidence folder. A placeholder, a skipped "
    "or failed gate, a link to a missing file and a clean tree are not. A gate whose run is from before the last edit "
    "must be run again, or recorded as skipped. A run that reports no tests, or whose command may hide a failure, is "
    "a warning.",
)
_WRONGLY_SEEN = "use another model for it; if this one built nothing, the user may waive the rule"
# Which models must differ, and the work types that use both.
_PAIRS = (
    ("Stage A model", "Stage C model", {1, 2, 3, 5, 6, 7}),
    ("Stage B model", "Stage D model", {2, 3, 4}),
    ("High backup model", "Low backup model", {1, 2, 3, 4, 5, 6, 7}),
)
SOME_COMMAND = "TEST_COMMAND"  # a placeholder, which `verify` refuses
SAY_WHAT_WAS_SEEN = fix.ledgergate("evidence", fix.WORDS)


def run_step(facts: SessionFacts, gate: str) -> Fix:
    """The command is spelled out where that is enough to repeat the run."""
    import shlex

    if gate in facts.config.checks:
        return checks.RUN_DUE
    verify = ("verify",) if gate == "tests" else ("verify", "--gate", gate)
    if not (run := facts.ledger.pins.runs.get(gate)) or run.declared:
        return fix.ledgergate(*verify, "--", SOME_COMMAND)
    with contextlib.suppress(ValueError):  # Its quotes were edited by hand.
        if not run.folder and run.command.isprintable() and secrets.MASK not in run.command:
            return fix.ledgergate(*verify, "--", *shlex.split(run.command))
    return fix.ledgergate(*verify, "--again")


def failed_gates(facts: SessionFacts) -> Iterator[Finding]:
    runs, gates = facts.ledger.pins.runs, facts.ledger.session.gates
    failed = {gate.name: gate.line for gate in gates if gate.failed}
    path, line = facts.field(VERIFICATION)
    for name in dict.fromkeys([*failed, *(name for name, run in runs.items() if run.exit)]):
        if not checks.speaks_for(facts, name):
            hint = "mend the failure first" if name in runs or name in facts.config.checks else _by_hand(name)
            if name in runs and runs[name].declared and name not in facts.config.checks and facts.config.waivers:
                hint = f"if it was dropped, say why: `ledgergate waive {VERIFICATION_FAILED.name} --reason TEXT`"
            message, step = f"the {name} gate failed", run_step(facts, name)
            yield VERIFICATION_FAILED.at(path, failed.get(name, line), message, step, hint=hint)
    for gate in gates:
        if gate.is_unclear and gate.name not in runs and not checks.speaks_for(facts, gate.name):
            yield VERIFICATION_FAILED.at(
                path,
                gate.line,
                f"the state of the {gate.name} gate does not say whether it passed",
                run_step(facts, gate.name),
                hint=f"or write one of passed, failed, skipped and n/a, with `ledgergate set {gate.name} STATE`",
                severity=ERROR if gate.name == "tests" and facts.work else WARNING,
            )


def _by_hand(gate: str) -> str:
    return f"mend the failure first; if this gate is checked by hand, record it with `ledgergate set {gate} STATE`"


def security(facts: SessionFacts) -> Iterator[Finding]:
    if 5 not in facts.ledger.session.work_types or checks.speaks_for(facts, "security"):
        return
    gates = [gate for gate in facts.ledger.session.gates if gate.name == "security"]
    seen, step = _stale_runs(facts).get("security"), run_step(facts, "security")
    if not (gates and all(gate.passed for gate in gates)):
        is_known = "security" in facts.ledger.pins.runs or "security" in facts.config.checks
        hint = "" if is_known else "or do a security review, and record it with `ledgergate set security STATE`"
        message = "this is security work, and the security gate has not passed"
        yield SECURITY_REQUIRED.at(*facts.field(VERIFICATION if gates else WORK_TYPE), message, step, hint=hint)
    elif seen:
        message = f"{count(len(seen.stale), 'file')} changed after the security gate passed"
        yield SECURITY_REQUIRED.at(seen.stale[0], None, message, *review.staging_step(seen), step, files=seen.stale)


def separation(facts: SessionFacts) -> Iterator[Finding]:
    fields = facts.ledger.session
    for first, second, users in _PAIRS:
        checkers = facts.ledger.models_at(second)
        if any(models.is_among(model, checkers) for model in facts.ledger.models_at(first)):
            is_run = second == "Stage D model" and review.runnable(facts.config)
            # An edit of the field does not take back who was seen to give the verdict.
            typed = ("review", "ship", "--model") if second in facts.ledger.pins.seen else ("set", second)
            was_seen = _seen_building(facts, first, checkers)
            yield MODEL_SEPARATION.at(
                *facts.field(second),
                f"{first} and {second} are the same model{was_seen}",
                review.RUN if is_run else fix.ledgergate(*typed, fix.WORDS),
                hint=_WRONGLY_SEEN if was_seen else "" if is_run else "use another model for it, and record that one",
                severity=WARNING if fields.work_types and not fields.work_types & users else ERROR,
            )


def _seen_building(facts: SessionFacts, label: str, checkers: set[str]) -> str:
    seen = (model for model in facts.ledger.pins.seen.get(label, ()) if models.is_among(model, checkers))
    return next((f": the agent hooks saw {model} build this work" for model in seen), "")


def fresh_runs(facts: SessionFacts) -> list[str]:
    """The gates that were run on the work as it is, and passed."""
    passed = (gate for gate, run in facts.ledger.pins.runs.items() if not run.exit)
    return [gate for gate in passed if not facts.runs.get(gate, Coverage()).stale]


def _stale_runs(facts: SessionFacts) -> dict[str, Coverage]:
    """Runs of older content that the ledger still gives as a pass."""
    runs = facts.ledger.pins.runs
    withdrawn = {gate.name for gate in facts.ledger.session.gates if not gate.passed}
    return {
        gate: seen for gate, seen in facts.runs.items() if seen.stale and not runs[gate].exit and gate not in withdrawn
    }


def has_evidence(facts: SessionFacts) -> bool:
    return facts.written_evidence or facts.workflow_evidence or bool(fresh_runs(facts)) or review.was_run(facts.ledger)


def evidence_steps(facts: SessionFacts) -> tuple[Fix, ...]:
    runs, stale = facts.ledger.pins.runs, _stale_runs(facts)
    staging = (step for seen in stale.values() for step in review.staging_step(seen))
    if again := tuple(dict.fromkeys([*staging, *(run_step(facts, gate) for gate in stale)])):
        return again
    # A failed run, a check that is due and a reviewer are asked for anyway, and each brings evidence.
    is_coming = any(run.exit for run in runs.values()) or any(checks.unmet(facts)) or _awaits_reviewer(facts)
    return () if has_evidence(facts) or is_coming else (SAY_WHAT_WAS_SEEN,)


def _awaits_reviewer(facts: SessionFacts) -> bool:
    is_shipped = review.is_earned(rounds.last(facts.ledger.pins.rounds), facts.config, facts.work)
    return review.steps(facts.config, facts.ledger) == (review.RUN,) and not is_shipped


def evidence(facts: SessionFacts) -> Iterator[Finding]:
    runs = facts.ledger.pins.runs
    for gate in fresh_runs(facts) if facts.work else ():
        yield from doubts(facts, gate)
    stale = {gate: seen for gate, seen in _stale_runs(facts).items() if not checks.speaks_for(facts, gate)}
    if files := tuple(sorted({path for seen in stale.values() for path in seen.stale})):
        message = f"{count(len(files), 'file')} changed after the last passing run of {', '.join(stale)}"
        yield EVIDENCE_MISSING.at(*facts.field(STATUS), message, *evidence_steps(facts), files=files)
    elif not has_evidence(facts) and not any(checks.speaks_for(facts, name) for name in facts.config.checks):
        failed = tuple(run_step(facts, gate) for gate, run in runs.items() if run.exit)
        steps = evidence_steps(facts) or failed or ((review.RUN,) if _awaits_reviewer(facts) else (checks.RUN_DUE,))
        hint = "say what you saw, or record a test run with `ledgergate verify -- COMMAND`"
        message = "there is no acceptance evidence"
        yield EVIDENCE_MISSING.at(
            *facts.field(STATUS), message, *steps, hint=hint if SAY_WHAT_WAS_SEEN in steps else ""
        )


def doubts(facts: SessionFacts, gate: str) -> Iterator[Finding]:
    if doubt := facts.ledger.pins.runs[gate].doubt:
        message = f"the {gate} run exited 0, but {doubt}"
        yield EVIDENCE_MISSING.at(*facts.field(VERIFICATION), message, severity=WARNING)
