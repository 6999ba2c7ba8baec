"""Rules about the plan and its index."""

from collections.abc import Iterator

from ledgergate.ledger import layout
from ledgergate.ledger.reader import Ledger
from ledgergate.ledger.session import PLAN
from ledgergate.repo import quoting
from ledgergate.repo.snapshot import OutsideRepository
from ledgergate.rules.facts import Facts, PlanFacts
from ledgergate.rules.rule import ERROR, WARNING, Finding, Rule, count

PLAN_MISSING = Rule(
    "plan-missing",
    ERROR,
    "There is no `plan.md`, or the authoritative plan can't be found or read.",
    "A session can't be completed without `plan.md`. Trouble with the workflow's own plan is a warning: it is gone, "
    "several candidates are equally likely, or its adapter failed. Name it with `ledgergate set plan PATH`. A path "
    "that leaves the repository, also through a symbolic link, is an error and is never read.",
)
PLAN_INCOMPLETE = Rule(
    "plan-incomplete",
    WARNING,
    "A session is completed while its plan has open tasks.",
    "Reported only for a plan that tracks progress. Many never tick a box, so no ticks at all is not incomplete. A "
    "GSD roadmap's later phases don't count.",
)
PLAN_INCONSISTENT = Rule(
    "plan-inconsistent",
    WARNING,
    "The workflow's own files disagree, or `plan.md` lacks one of its six parts.",
    "GSD's counters and ticks often lag behind its summaries. The index follows the summaries, and this says where "
    "the others differ. With no spine, `plan.md` is the plan, and is checked for the parts that the ledger requires.",
)
INDEX_STALE = Rule(
    "index-stale",
    WARNING,
    "The generated block of `plan.md` is out of date.",
    "The pre-commit hook refreshes it, so this shows a skipped hook, or damaged markers. It refuses a commit in one "
    "case: a hook manager has set aside an unstaged edit right beside the block, and rewriting it would lose that "
    "edit.",
)


def trouble(ledger: Ledger, facts: PlanFacts) -> Iterator[Finding]:
    place = ledger.shown(layout.SESSION), ledger.session.line(PLAN)
    if isinstance(facts.error, OutsideRepository):
        yield PLAN_MISSING.at(*place, "the plan's path leaves the repository", "ledgergate set plan none")
    elif facts.error:
        place = (facts.error.path, facts.error.line or 1) if facts.error.path else place
        yield PLAN_MISSING.at(*place, facts.error.message, facts.error.fix or "correct it", severity=WARNING)
    elif facts.candidates:
        fix = f"ledgergate set plan {quoting.word(facts.candidates[0])}"
        message = f"{len(facts.candidates)} plans are equally likely, so none was picked"
        yield PLAN_MISSING.at(*place, message, fix, files=facts.candidates, hint="name the right one", severity=WARNING)
    elif facts.expected and not facts.plan:
        message = "the authoritative plan is gone" if ledger.session.plan else "no plan was found for this session"
        yield PLAN_MISSING.at(
            *place, message, "write the plan, or name it with `ledgergate set plan PATH`", severity=WARNING
        )


def inconsistencies(ledger: Ledger, facts: PlanFacts) -> Iterator[Finding]:
    if facts.plan:
        for warning in facts.plan.warnings:
            yield PLAN_INCONSISTENT.at(facts.plan.link, 1, warning, hint="bring the planning files up to date")
    if facts.missing_parts:
        message = f"plan.md does not record: {', '.join(facts.missing_parts).lower()}"
        yield PLAN_INCONSISTENT.at(ledger.shown(layout.PLAN), 1, message, hint="add them")


def completeness(facts: Facts) -> Iterator[Finding]:
    if not facts.ledger.has_plan:
        yield PLAN_MISSING.at(facts.ledger.shown(layout.PLAN), 1, "plan.md is missing or empty", "ledgergate sync")
    plan = facts.plan.plan
    if plan and plan.left_open:
        hint = f"the next is: {plan.next_task.title}" if plan.next_task else ""
        fix = 'ledgergate waive plan-incomplete --reason "..."'
        yield PLAN_INCOMPLETE.at(plan.link, 1, f"the plan has {count(plan.left_open, 'open task')}", fix, hint=hint)


def stale_index(path: str) -> Finding:
    return INDEX_STALE.at(path, 1, "the plan's index is out of date", "ledgergate sync")


def needs_staging(paths: list[str]) -> Finding:
    return INDEX_STALE.at(
        paths[0],
        1,
        "the index is out of date, and refreshing it now would lose an unstaged edit beside it",
        f"git add -- {quoting.pathspecs(*paths)}",
        hint="stage plan.md; after `ledgergate install` this is never needed",
        severity=ERROR,
    )
