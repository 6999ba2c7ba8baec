"""The rows of `status`. Only what was recorded gets a tick, and each record says whether it was run or typed."""

from collections.abc import Iterator
from typing import Any

from ..ledger import inline, layout, rounds, session
from ..rules import review, verification
from ..rules.facts import SessionFacts
from ..rules.rule import Finding, count
from ..sessions import builders, reviews
from . import remarks, symbols
from .terminal import printable

Row = tuple[str, str]  # its mark, and its words
_RULES = {
    "Ledger": ("field-invalid", "secret-in-ledger", "lessons-rewritten", "decision-invalid"),
    "Plan": ("plan-missing", "plan-incomplete", "plan-inconsistent", "index-stale"),
    "Verification": ("verification-failed", "check-required", "security-required", "workflow-gate-failed"),
    "Evidence": ("evidence-missing",),
    "Models": ("model-separation",),
    "Review": (
        *("review-blocked", "review-pending", "review-not-run"),
        *("review-unpinned", "review-stale", "review-left-out"),
    ),
    "Lessons": ("lessons-pending",),
}
_NOT_REQUIRED = ("todo", "pending, and not required")
_MOST_FINDINGS = 10


def lines(facts: SessionFacts, findings: list[Finding]) -> Iterator[str]:
    recorded = _recorded(facts)
    for title, rules in _RULES.items():
        own = [finding for finding in findings if finding.rule in rules]
        kind, words = (own[0].severity, own[0].message) if own else recorded[title]
        given = rounds.last(facts.ledger.pins.rounds, rounds.PLAN if title == "Plan" else rounds.CODE)
        if own and given and own[0].rule == review.REVIEW_BLOCKED.name and given.findings:
            words = f"block, {_origin(given)}"
        yield f"  {symbols.mark(kind)} {title:<13}{printable(words)}"
        if given and title in ("Plan", "Review"):
            yield from (f"{'':<17}{line}" for line in remarks.headlines(given, _MOST_FINDINGS, 160))


def gate_records(facts: SessionFacts) -> list[dict[str, Any]]:
    """A run speaks for its gate, unless its state has been typed over since."""
    runs, fresh = facts.ledger.pins.runs, verification.fresh_runs(facts)
    records = []
    for gate in facts.ledger.session.gates:
        run = runs.get(gate.name)
        has_failed = run and (not run.passed or facts.ledger.pins.standing_failures(gate.name))
        was_run = bool(run and (gate.failed if has_failed else gate.passed))
        is_stale = bool(run and was_run and not has_failed and gate.name not in fresh)
        records.append(
            {
                "name": gate.name,
                "state": printable(gate.state),
                "passed": gate.passed and not is_stale and (was_run or not (run or gate.name in facts.config.checks)),
                "how": "run" if was_run else "typed",
                "command": run.command if run and was_run else None,
                "stale": is_stale,
            }
        )
    return records


def review_record(facts: SessionFacts) -> dict[str, Any] | None:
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
    """None where the verdict was written into the field by hand."""
    given = rounds.last(facts.ledger.pins.rounds)
    return given if given and given.verdict == facts.ledger.session.choice(session.VERDICT) else None


def _origin(given: rounds.Round | None) -> str:
    if given and given.was_run:
        return f"run by {given.author}"
    return f"typed, naming {given.author}" if given and given.author else "typed"


def _recorded(facts: SessionFacts) -> dict[str, Row]:
    """Each row, where no finding speaks for it."""
    has_lessons = facts.ledger.has_lessons and facts.ledger.session.choice(session.LESSONS) == "complete"
    return {
        "Ledger": ("done", "readable"),
        "Plan": _plan(facts),
        "Verification": _verification(facts),
        "Evidence": _evidence(facts),
        "Models": _models(facts),
        "Review": _review(facts),
        "Lessons": ("done", "written") if has_lessons else _NOT_REQUIRED,
    }


def _plan(facts: SessionFacts) -> Row:
    if not facts.ledger.has_plan:
        return "todo", "no plan.md"
    words = facts.plan.plan.path if facts.plan.plan and facts.plan.expected else layout.PLAN
    if not (given := rounds.last(facts.ledger.pins.rounds, rounds.PLAN)):
        return "done", words
    return (
        "done" if given.verdict == rounds.SHIP else "warning",
        f"{words}; its last review: {given.verdict}, {_origin(given)}",
    )


def _verification(facts: SessionFacts) -> Row:
    gates = [gate for gate in gate_records(facts) if gate["state"] != "n/a"]

    def described(gate: dict[str, Any]) -> str:
        how = "run, on older content" if gate["stale"] else gate["how"]
        return f"{gate['name']} {gate['state']}" + ("" if gate["state"] == "pending" else f" ({how})")

    is_done = any(gate["passed"] for gate in gates) and not any(gate["stale"] for gate in gates)
    return "done" if is_done else "todo", ", ".join(map(described, gates)) or "nothing recorded"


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
    if missing := [
        role for role, label in zip(("builder", "reviewer"), labels, strict=True) if not facts.ledger.models_at(label)
    ]:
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
