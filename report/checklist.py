"""The rows of `status`. Only what was recorded gets a tick, and each record says whether it was run or typed."""

from collections.abc import Callable, Iterator

from ..ledger import inline, layout, rounds, session
from ..ledger.verification import Gate
from ..rules import proof, review, verification
from ..rules.facts import SessionFacts
from ..rules.rule import Finding, count
from ..sessions import builders, reviews
from . import symbols
from .formats import Json
from .terminal import at_most, printable

Row = tuple[str, str]  # its mark, and its words
_NOT_REQUIRED = ("todo", "pending, and not required")
_MOST_FINDINGS = 10


def lines(facts: SessionFacts, findings: list[Finding]) -> Iterator[str]:
    """Yield each row: the first finding of its rules, or with none, what is recorded."""
    for title, (recorded, rules) in _ROWS.items():
        finding = next((finding for finding in findings if finding.rule in rules.split()), None)
        kind, words = (finding.severity, finding.message) if finding else recorded(facts)
        stage = {"Plan": rounds.PLAN, "Review": rounds.CODE}.get(title)
        given = rounds.last(facts.ledger.pins.rounds, stage) if stage else None
        if given and given.findings and finding and finding.rule == review.REVIEW_BLOCKED.name:
            words = f"block, {_origin(given)}"  # The message would repeat the findings below.
        yield f"  {symbols.mark(kind)} {title:<13}{printable(words)}"
        if title == "Verification":
            proofs = facts.ledger.pins.proofs.values()
            yield from (f"{'':<17}{printable(proof.in_a_line(one))}" for one in proofs)
        if given:
            headlines = [inline.shorten(printable(remark.headline), 160) for remark in given.findings]
            yield from (f"{'':<17}{line}" for line in at_most(_MOST_FINDINGS, headlines))


def gate_records(facts: SessionFacts) -> list[Json]:
    return [_gate_record(facts, gate) for gate in facts.ledger.session.gates]


def _gate_record(facts: SessionFacts, gate: Gate) -> Json:
    """Return a gate as JSON. It counts as run while session.md has the state that its last run gave it."""
    pins = facts.ledger.pins
    run = pins.runs.get(gate.name)
    is_pass = run and run.passed and not pins.standing_failures(gate.name)
    record: Json = {"name": gate.name, "state": printable(gate.state)}
    if run and (gate.passed if is_pass else gate.failed):
        is_stale = gate.passed and gate.name not in verification.fresh_runs(facts)
        return record | {
            "passed": gate.passed and not is_stale,
            "how": "run",
            "command": run.command,
            "stale": is_stale,
        }
    may_be_typed = not run and gate.name not in facts.config.checks
    return record | {"passed": gate.passed and may_be_typed, "how": "typed", "command": None, "stale": False}


def review_record(facts: SessionFacts) -> Json | None:
    given, verdict = _deciding_round(facts), facts.ledger.session.choice(session.VERDICT)
    if verdict not in (rounds.SHIP, rounds.BLOCK):
        return None
    return {
        "verdict": verdict,
        "how": "run" if given and given.was_run else "typed",
        "by": (given and given.author) or None,
        "summary": given.summary if given else "",
        "findings": [remark._asdict() for remark in given.findings] if given else [],
    }


def _deciding_round(facts: SessionFacts) -> rounds.Round | None:
    """Return the round that gave the verdict, or None where that was written by hand."""
    given = rounds.last(facts.ledger.pins.rounds)
    return given if given and given.verdict == facts.ledger.session.choice(session.VERDICT) else None


def _origin(given: rounds.Round | None) -> str:
    if given and given.was_run:
        return f"run by {given.author}"
    return f"typed, naming {given.author}" if given and given.author else "typed"


def _plan(facts: SessionFacts) -> Row:
    if not facts.ledger.has_plan:
        return "todo", "no plan.md"
    words = facts.plan.plan.path if facts.plan.plan and facts.plan.expected else layout.PLAN
    if not (given := rounds.last(facts.ledger.pins.rounds, rounds.PLAN)):
        return "done", words
    kind = "done" if given.verdict == rounds.SHIP else "warning"
    return kind, f"{words}; its last review: {given.verdict}, {_origin(given)}"


def _verification(facts: SessionFacts) -> Row:
    gates = [gate for gate in gate_records(facts) if gate["state"] != "n/a"]
    is_done = any(gate["passed"] for gate in gates) and not any(gate["stale"] for gate in gates)
    return "done" if is_done else "todo", ", ".join(map(_gate, gates)) or "nothing recorded"


def _gate(gate: Json) -> str:
    how = "run, on older content" if gate["stale"] else gate["how"]
    return f"{gate['name']} {gate['state']}" + ("" if gate["state"] == "pending" else f" ({how})")


def _evidence(facts: SessionFacts) -> Row:
    if gates := verification.fresh_runs(facts):
        return "done", f"run: {', '.join(gates)}"
    if facts.workflow_evidence:
        return "done", "the workflow's own verification"
    if facts.written_evidence:
        return "done", "typed"
    if review.was_run(facts.ledger) and not facts.review.stale:
        return "done", "run: the review"
    return "todo", "out of date" if any(not run.exit for run in facts.ledger.pins.runs.values()) else "none yet"


def _models(facts: SessionFacts) -> Row:
    fields = facts.ledger.session
    labels = reviews.fields_of(rounds.CODE, fields)
    roles = zip(("builder", "reviewer"), labels, strict=True)
    if missing := [role for role, label in roles if not facts.ledger.models_at(label)]:
        return "todo", f"not compared: no model is recorded for the {' or the '.join(missing)}"
    named = (builders.described(facts.ledger), fields.value(labels[1]).strip("`"))
    builder, reviewer = (inline.shorten(one, 60) for one in named)
    given = rounds.last(facts.ledger.pins.rounds)
    how = "run" if review.was_run(facts.ledger) else "seen" if given and given.agent and given.model else "typed"
    return "done", f"{builder} ({builders.how_known(facts.ledger)}) is not {reviewer} ({how})"


def _review(facts: SessionFacts) -> Row:
    pinned = facts.ledger.pins.review
    if facts.ledger.session.choice(session.VERDICT) != rounds.SHIP:
        return _NOT_REQUIRED
    if pinned is None:
        return "done", "ship, typed by hand, and pinned to no content"
    return "done", f"ship, {_origin(_deciding_round(facts))}, {count(len(pinned), 'file')} pinned"


def _lessons(facts: SessionFacts) -> Row:
    is_written = not facts.ledger.needs_lesson and facts.ledger.session.choice(session.LESSONS) == "complete"
    return ("done", "written") if is_written else _NOT_REQUIRED


_ROWS: dict[str, tuple[Callable[[SessionFacts], Row], str]] = {
    "Ledger": (lambda _: ("done", "readable"), "field-invalid secret-in-ledger lessons-rewritten decision-invalid"),
    "Plan": (_plan, "plan-missing plan-incomplete plan-inconsistent index-stale"),
    "Verification": (
        _verification,
        "verification-failed check-required fix-unproven security-required workflow-gate-failed",
    ),
    "Evidence": (_evidence, "evidence-missing"),
    "Models": (_models, "model-separation"),
    "Review": (_review, "review-blocked review-pending review-not-run review-unpinned review-stale review-left-out"),
    "Lessons": (_lessons, "lessons-pending"),
}
