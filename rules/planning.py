"""Rules about the plan and its index."""

from collections.abc import Iterator

from ..adapters.model import NativePlan
from ..adapters.registry import AdapterFailed
from ..ledger import layout
from ..ledger.session import PLAN
from ..repo.snapshot import OutsideRepository
from . import fix
from .facts import SessionFacts
from .rule import ERROR, WARNING, Finding, Rule, count

PLAN_MISSING = Rule(
    "plan-missing",
    ERROR,
    "There is no `plan.md`, or the authoritative plan can't be found or read.",
    "A session can't be completed without `plan.md`, or while its plan can't be read or several are equally likely. "
    "Name it with `ledgergate set plan PATH`. An adapter that fails refuses every commit of the session. A path that "
    "leaves the repository, also through a symbolic link, is never read. A plan that is gone is a warning, and its "
    "index speaks for it.",
)
PLAN_INCOMPLETE = Rule(
    "plan-incomplete",
    ERROR,
    "A session is completed while its plan has some tasks done and some open.",
    "Do them, or say why they wait with `--defer REASON` on `finish` or `close`, which the report shows. Many agents "
    "never tick a box, so a plan with no task done is not refused. A roadmap's later phases don't count.",
)
PLAN_INCONSISTENT = Rule(
    "plan-inconsistent",
    WARNING,
    "The workflow's own files disagree, or `plan.md` lacks one of its six parts.",
    "A file calls work done that has no record of it, or a plan can be read in two ways. Counters and ticks that "
    "only lag are not reported. With no spine, `plan.md` is the plan, and is checked for the parts that the "
    "ledger requires.",
)
WORKFLOW_GATE_FAILED = Rule(
    "workflow-gate-failed",
    ERROR,
    "The workflow's own verification failed, or its review has an open critical finding.",
    "A session can't be completed while a record beside its plan says so. Mend the work, and run that step of the "
    "workflow again, so that it rewrites the record. A record that leaves something open, as one that waits for a "
    "person does, is a warning.",
)
INDEX_STALE = Rule(
    "index-stale",
    WARNING,
    "The generated block of `plan.md` is out of date.",
    "The pre-commit hook refreshes it, so this shows a skipped hook, or damaged markers. It refuses a commit in one "
    "case: a hook manager has set aside an unstaged edit right beside the block, and rewriting it would lose that "
    "edit.",
)

# The workflow's next commits are checkpoints again only once the session is open, with no verdict.
REOPEN = (fix.ledgergate("set", "status", "active"), fix.ledgergate("set", "verdict", "pending"))
DEFER = fix.ledgergate("close", "--defer", fix.WORDS)


def trouble(facts: SessionFacts) -> Iterator[Finding]:
    """Yield why the workflow's own plan could not be read."""
    place, found = facts.field(PLAN), facts.plan
    if isinstance(found.error, OutsideRepository):
        yield PLAN_MISSING.at(*place, "the plan's path leaves the repository", fix.ledgergate("set", "plan", "none"))
    elif found.error:
        place = (found.error.path, found.error.line or 1) if found.error.path else place
        remedy = fix.by_hand(found.error.fix or "correct it")
        yield PLAN_MISSING.at(*place, found.error.message, remedy)
    elif found.candidates:
        pick, hint = (
            fix.ledgergate("set", "plan", found.candidates[0]),
            "name the right one; if it follows none of them, run `ledgergate set spine none`",
        )
        message = f"{len(found.candidates)} plans are equally likely, so none was picked"
        yield PLAN_MISSING.at(*place, message, pick, files=found.candidates, hint=hint)
    elif found.expected and not found.plan:
        is_named = facts.ledger.session.plan
        message = "the authoritative plan is gone" if is_named else "no plan was found for this session"
        remedy = fix.by_hand("write the plan, or name it with `ledgergate set plan PATH`")
        yield PLAN_MISSING.at(*place, message, remedy, severity=WARNING)


def disagreements(plan: NativePlan) -> Iterator[Finding]:
    for warning in plan.warnings:
        yield PLAN_INCONSISTENT.at(plan.link, 1, warning, hint="bring the planning files up to date")


def inconsistencies(facts: SessionFacts) -> Iterator[Finding]:
    if facts.plan.plan:
        yield from disagreements(facts.plan.plan)
    if facts.plan.missing_parts:
        message = f"plan.md does not record: {', '.join(facts.plan.missing_parts).lower()}"
        yield PLAN_INCONSISTENT.at(facts.ledger.shown(layout.PLAN), 1, message, hint="add them")


def completeness(facts: SessionFacts) -> Iterator[Finding]:
    if not facts.ledger.has_plan:
        path = facts.ledger.shown(layout.PLAN)
        yield PLAN_MISSING.at(path, 1, "plan.md is missing or empty", fix.ledgergate("sync"))
    yield from open_tasks(facts)


def open_tasks(facts: SessionFacts) -> Iterator[Finding]:
    plan = facts.plan.plan
    left = plan.left_open if plan else facts.plan.open_in_index
    if left and not facts.ledger.deferral:
        following = f"; the next is: {plan.next_task.title}" if plan and plan.next_task else ""
        hint = f"do them and mark them in the plan, or say why they wait{following}"
        path = plan.link if plan else facts.ledger.shown(layout.PLAN)
        yield PLAN_INCOMPLETE.at(path, 1, f"the plan has {count(left, 'open task')}", DEFER, hint=hint)


def failed_adapter(facts: SessionFacts) -> Iterator[Finding]:
    """Yield an adapter's failure. Nobody can tell what it would have said, so that refuses a checkpoint too."""
    if isinstance(facts.plan.error, AdapterFailed):
        yield from trouble(facts)


def workflow_gates(facts: SessionFacts) -> Iterator[Finding]:
    waive = f"`ledgergate waive {WORKFLOW_GATE_FAILED.name} --reason TEXT`"
    hint = f"if the user accepts it as it is, they can say why with {waive}" if facts.config.waivers else ""
    steps = REOPEN if facts.ledger.session.claims_completion else ()
    for record in facts.records:
        remedy = record.remedy or "mend the work, and run that step of the workflow again"
        if record.outcome == "failed":
            yield WORKFLOW_GATE_FAILED.at(
                record.path, record.line, record.summary, *steps, fix.by_hand(remedy), hint=hint
            )
        elif record.outcome == "open":
            yield WORKFLOW_GATE_FAILED.at(record.path, record.line, record.summary, hint=remedy, severity=WARNING)


def stale_index(facts: SessionFacts) -> Iterator[Finding]:
    if facts.plan.stale_index:
        yield INDEX_STALE.at(facts.plan.stale_index, 1, "the plan's index is out of date", fix.ledgergate("sync"))


def index_obstacles(facts: SessionFacts) -> Iterator[Finding]:
    """Yield why the plan's index can't be refreshed."""
    if error := facts.plan.index_error:
        yield INDEX_STALE.at(error.path, error.line or 1, error.message, fix.by_hand(error.fix or "correct it"))
    if paths := facts.plan.index_blocked_by:
        yield INDEX_STALE.at(
            paths[0],
            1,
            "the index is out of date, and refreshing it now would lose an unstaged edit beside it",
            fix.git("add", paths=paths),
            hint="stage plan.md; after `ledgergate install` this is never needed",
            severity=ERROR,
        )
