"""Rules about how the work was checked: test runs, security, the models, and evidence."""

import contextlib
from collections.abc import Iterator

from ..ledger import inline, models, rounds, secrets, values
from ..ledger.session import STATUS, VERDICT, VERIFICATION, WORK_TYPE
from . import checks, fix, review
from .facts import Coverage, SessionFacts
from .fix import Fix
from .rule import ERROR, WARNING, Finding, Rule, count

VERIFICATION_FAILED = Rule(
    "verification-failed",
    ERROR,
    "A verification gate is recorded as failed.",
    "A command that failed under `ledgergate verify` blocks until that same command passes, or until it is set aside "
    "with `ledgergate evidence --skip GATE`, which the report shows. A run of no tests, or one that can hide a "
    "failure, is no pass. A failure written by hand in the `Verification` field blocks until that state is changed, "
    "and so does a state that is not on the list of typed values.",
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
    "Stage C must differ from A, D from B, and the two backup models from each other. A model that the agent hooks saw "
    "build can't give the `ship`, and a `ship` written by hand for its work must name stage D. Models are compared "
    "without case, host prefix, `latest`, date, effort, speed or context suffix, and the version may stand anywhere in "
    "the name; `n/a` is not compared. After a failover, the model that took over counts for the failed one's stages. "
    "A bug fix has no stage C, so there that pair is a warning.",
)
EVIDENCE_MISSING = Rule(
    "evidence-missing",
    ERROR,
    "A completed session has no acceptance evidence.",
    "Evidence is a passing `ledgergate verify` of the final content, a `ship` from one of the `reviewers`, the "
    "workflow's own passed verification, an entry under an evidence heading of `session.md`, or a non-empty file "
    "in the evidence folder. A placeholder, an entry with a word that takes a result back, a link to a missing file "
    "and a clean tree are not. A gate whose run is from before the last edit must be run again, or recorded as "
    "skipped.",
)
_WRONGLY_SEEN = "use another model for it; if this one built nothing, the user may waive the rule"
_PAIRS = (  # of models that must differ
    ("Stage A model", "Stage C model"),
    ("Stage B model", "Stage D model"),
    ("High backup model", "Low backup model"),
)
_BUG_FIX = 4
SOME_COMMAND = "TEST_COMMAND"  # a placeholder, which `verify` refuses
SAY_WHAT_WAS_SEEN = fix.ledgergate("evidence", fix.WORDS)


def run_step(facts: SessionFacts, gate: str) -> Fix:
    run = facts.ledger.pins.runs.get(gate)
    if gate in facts.config.checks:
        return checks.RUN_DUE
    if not run or run.declared or run.doubt:
        return _verify(gate, "--", SOME_COMMAND)
    return _again(gate, run.command, run.folder)


def _verify(gate: str, *arguments: str) -> Fix:
    return fix.ledgergate("verify", *(() if gate == "tests" else ("--gate", gate)), *arguments)


def _again(gate: str, command: str, folder: str) -> Fix:
    """Return the step that repeats a run, with its command spelled out where that is enough."""
    import shlex

    with contextlib.suppress(ValueError):  # Its quotes were edited by hand.
        if not folder and command.isprintable() and secrets.MASK not in command:
            return _verify(gate, "--", *shlex.split(command))
    return _verify(gate, "--again")


def failed_gates(facts: SessionFacts) -> Iterator[Finding]:
    pins, gates = facts.ledger.pins, facts.ledger.session.gates
    failed = {gate.name: gate.line for gate in gates if gate.failed}
    path, line = facts.field(VERIFICATION)
    for gate, command, folder, _ in (one for one in pins.failures if not one.set_aside):
        message = f"the {gate} gate failed, with {inline.as_code(inline.shorten(command, 100))}"
        skip = f"`ledgergate evidence --skip {gate} --consequence TEXT`"
        hint = f"mend the failure first; only that command clears it, and if it was the wrong one, {skip} sets it aside"
        yield VERIFICATION_FAILED.at(path, failed.get(gate, line), message, _again(gate, command, folder), hint=hint)
    for name in dict.fromkeys([*failed, *(name for name, run in pins.runs.items() if not run.passed)]):
        if not (pins.standing_failures(name) or checks.speaks_for(facts, name)):
            yield _failed(facts, name, failed.get(name, line))
    for name, state, number in (gate for gate in gates if gate.is_unclear):
        if not checks.speaks_for(facts, name):
            message = f"the state of the {name} gate must be {values.STATE_FORMS}"
            hint = f"{values.doubt(state)}; for a gate that is checked by hand: `ledgergate set {name} STATE`"
            yield VERIFICATION_FAILED.at(path, number, message, run_step(facts, name), hint=hint)


def _failed(facts: SessionFacts, name: str, line: int) -> Finding:
    run = facts.ledger.pins.runs.get(name)
    message = f"the {name} run is no pass: {run.doubt}" if run and run.doubt else f"the {name} gate failed"
    hint = "mend the failure first"
    if not run and name not in facts.config.checks:
        hint += f"; if this gate is checked by hand, record it with `ledgergate set {name} STATE`"
    if run and run.declared and name not in facts.config.checks and facts.config.waivers:
        hint = f"if it was dropped, say why: `ledgergate waive {VERIFICATION_FAILED.name} --reason TEXT`"
    return VERIFICATION_FAILED.at(facts.field(VERIFICATION)[0], line, message, run_step(facts, name), hint=hint)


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
    yield from _builders_own_ship(facts)
    for first, second in _PAIRS:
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
                severity=WARNING if second == "Stage C model" and fields.work_types == {_BUG_FIX} else ERROR,
            )


def _builders_own_ship(facts: SessionFacts) -> Iterator[Finding]:
    """Yield a finding for a ship that the builder typed, or that names no reviewer beside a builder that was seen."""
    ledger = facts.ledger
    if ledger.session.choice(VERDICT) != rounds.SHIP:
        return
    given, (builder, reviewer) = rounds.last(ledger.pins.rounds), models.stages_of_code(ledger.session)
    if given and given.is_the_builders_own:
        message = "the model that built this work typed its own ship"
    elif not given and ledger.pins.review is None and ledger.pins.seen.get(builder) and not ledger.models_at(reviewer):
        message = f"the agent hooks saw {ledger.pins.seen[builder][0]} build this work, and the ship names no reviewer"
    else:
        return
    hint = "have a person or another model review the work, and name them"
    yield MODEL_SEPARATION.at(*facts.field(VERDICT), message, *review.steps(facts.config, ledger), hint=hint)


def _seen_building(facts: SessionFacts, label: str, checkers: set[str]) -> str:
    seen = (model for model in facts.ledger.pins.seen.get(label, ()) if models.is_among(model, checkers))
    return next((f": the agent hooks saw {model} build this work" for model in seen), "")


def fresh_runs(facts: SessionFacts) -> list[str]:
    """Return the gates that were run on the work as it is, and passed."""
    passed = (gate for gate, run in facts.ledger.pins.runs.items() if run.passed)
    return [gate for gate in passed if not facts.runs.get(gate, Coverage()).stale]


def _stale_runs(facts: SessionFacts) -> dict[str, Coverage]:
    """Return the runs of older content that the ledger still gives as a pass."""
    runs = facts.ledger.pins.runs
    withdrawn = {gate.name for gate in facts.ledger.session.gates if not gate.passed}
    return {
        gate: seen for gate, seen in facts.runs.items() if seen.stale and runs[gate].passed and gate not in withdrawn
    }


def has_evidence(facts: SessionFacts) -> bool:
    is_shown = facts.written_evidence or facts.workflow_evidence or bool(fresh_runs(facts))
    return is_shown or review.was_run(facts.ledger) or _has_earned_ship(facts)


def _has_earned_ship(facts: SessionFacts) -> bool:
    return review.is_earned(rounds.last(facts.ledger.pins.rounds), facts.config, facts.work)


def evidence_steps(facts: SessionFacts) -> tuple[Fix, ...]:
    runs, stale = facts.ledger.pins.runs, _stale_runs(facts)
    staging = (step for seen in stale.values() for step in review.staging_step(seen))
    if again := tuple(dict.fromkeys([*staging, *(run_step(facts, gate) for gate in stale)])):
        return again
    # A failed run, a check that is due and a reviewer are asked for anyway, and each brings evidence.
    is_coming = not all(run.passed for run in runs.values()) or any(checks.unmet(facts)) or _awaits_reviewer(facts)
    return () if has_evidence(facts) or is_coming else (SAY_WHAT_WAS_SEEN,)


def _awaits_reviewer(facts: SessionFacts) -> bool:
    """Whether a listed reviewer is still to give the ship, which is evidence too."""
    is_listed = review.RUN in review.steps(facts.config, facts.ledger) or review.takes_a_person(facts.config)
    return is_listed and not _has_earned_ship(facts)


def evidence(facts: SessionFacts) -> Iterator[Finding]:
    runs = facts.ledger.pins.runs
    stale = {gate: seen for gate, seen in _stale_runs(facts).items() if not checks.speaks_for(facts, gate)}
    if files := tuple(sorted({path for seen in stale.values() for path in seen.stale})):
        message = f"{count(len(files), 'file')} changed after the last passing run of {', '.join(stale)}"
        yield EVIDENCE_MISSING.at(*facts.field(STATUS), message, *evidence_steps(facts), files=files)
    elif not has_evidence(facts) and not any(checks.speaks_for(facts, name) for name in facts.config.checks):
        failed = tuple(run_step(facts, gate) for gate, run in runs.items() if not run.passed)
        coming = review.steps(facts.config, facts.ledger) if _awaits_reviewer(facts) else (checks.RUN_DUE,)
        steps = evidence_steps(facts) or failed or coming
        hint = "say what you saw, or record a test run with `ledgergate verify -- COMMAND`"
        typed = (entry.text for entry in facts.ledger.session.evidence if not entry.is_run)
        if word := next(filter(None, map(values.taking_back, typed)), None):
            hint = f"an entry with a word such as `{word}` does not count; {hint}"
        message = "there is no acceptance evidence"
        yield EVIDENCE_MISSING.at(
            *facts.field(STATUS), message, *steps, hint=hint if SAY_WHAT_WAS_SEEN in steps else ""
        )
