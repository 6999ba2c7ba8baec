"""All that a report tells of one session. The fields of these tuples are the keys of its JSON."""

import posixpath
import re
from typing import NamedTuple
from urllib.parse import unquote

from ..adapters import plan_index
from ..adapters.model import NativePlan
from ..judge.survey import Surveyed
from ..ledger import layout, lessons, markdown, plan_file
from ..ledger.reader import Ledger
from ..ledger.session import STATUS
from ..repo.errors import LedgergateError
from ..rules.catalog import RULES
from ..rules.facts import SessionFacts
from ..sessions import plans
from . import summary_checks, summary_review
from .summary_checks import Check, Skip
from .summary_review import Overturn, Review, Round
from .summary_words import TYPED, file_of, plain

UNREADABLE = "unreadable"
_NOT_KEPT = "its progress was not kept"


class Plan(NamedTuple):
    path: str
    progress: str | None
    tasks_total: int | None  # None where the plan is in no commit, and only its index tells of it
    tasks_done: int | None
    next_task: str | None
    deferred: str | None = None  # why its open tasks are left for later
    how: str = TYPED


class Waiver(NamedTuple):
    rule: str
    decision: str
    reason: str
    counts: bool  # false where waivers are off, the rule has none, or `waive` had to record it
    how: str = TYPED


class Record(NamedTuple):
    path: str
    outcome: str
    summary: str
    how: str = TYPED


class Decision(NamedTuple):
    id: str
    title: str
    reason: str
    status: str | None


class Session(NamedTuple):
    id: str
    path: str
    status: str
    removed: bool
    title: str
    goal: str | None
    acceptance: list[str]
    plan: Plan | None
    checks: list[Check]
    skipped: list[Skip]
    review: Review
    rounds: list[Round]
    overturned: list[Overturn]
    waivers: list[Waiver]
    records: list[Record]
    evidence: list[str]  # all of it typed
    decisions: list[Decision]
    lesson: str | None
    later_lessons: list[str]
    lesson_links: list[str]
    files: tuple[str, ...]


def of(surveyed: Surveyed) -> Session:
    facts, ledger = surveyed.facts, surveyed.facts.ledger
    own, native = plans.own_plan(ledger).plan, facts.plan.plan if facts.plan.expected else None
    index, criteria = ({}, list(native.acceptance)) if native else _index(ledger)
    goal = (native and native.goal) or index.get("Goal") or (own and own.goal) or None
    return Session(
        id=ledger.id,
        path=ledger.location.shown,
        status=ledger.session.shown(STATUS) or UNREADABLE,
        removed=surveyed.is_removed,
        title=_title(own) or goal or ledger.id,
        goal=goal,
        acceptance=list(dict.fromkeys([*criteria, *(own.acceptance if own else ())])),
        plan=_plan(ledger, native, own, index),
        checks=summary_checks.of(facts, surveyed.on_other_trees),
        skipped=summary_checks.skips(facts),
        review=summary_review.verdict(facts),
        rounds=summary_review.history(facts),
        overturned=list(summary_review.overturns(facts, surveyed.ends_in_typed_block)),
        waivers=_waivers(facts),
        records=[Record(record.path, record.outcome, record.summary) for record in facts.records],
        evidence=[entry for entry in summary_checks.written_entries(facts) if not summary_checks.is_skip(entry)],
        decisions=[
            Decision(one.id, plain(one.title), plain(one.value("reason")), one.status)
            for one in ledger.decisions
            if not one.waives
        ],
        lesson=plain(ledger.lessons.lesson) if ledger.lessons and ledger.has_lessons else None,
        later_lessons=list(map(plain, lessons.later(file_of(ledger)))),
        lesson_links=_lesson_links(ledger),
        files=surveyed.files,
    )


def _title(own: NativePlan | None) -> str:
    """A `plan.md` that is written by hand is often headed only "Plan"."""
    if not own:
        return ""
    return own.goal if re.fullmatch(r"(?i)(?:\w+ )?plan", own.title) else own.title


def _index(ledger: Ledger) -> tuple[dict[str, str], list[str]]:
    """The labelled lines and the criteria of the plan's index, for a plan that git does not have."""
    try:
        blocks = markdown.blocks(plan_file.block(file_of(ledger, layout.PLAN)))
    except LedgergateError:
        return {}, []
    rows = (re.fullmatch(r"(Goal|Progress|Next task): (.*)", plain(block.text)) for block in blocks)
    headings = (at for at, block in enumerate(blocks) if block.text == "Acceptance criteria")
    criteria = (block for at in headings for block in markdown.section(blocks, at) if block.kind == markdown.ITEM)
    labelled = {row[1]: row[2] for row in rows if row and row[2] != "the plan states none"}
    return labelled, [plain(block.text) for block in criteria]


def _plan(ledger: Ledger, native: NativePlan | None, own: NativePlan | None, index: dict[str, str]) -> Plan | None:
    deferred = plain(ledger.deferral.value("reason")) if ledger.deferral else None
    if index and ledger.session.plan:
        progress = re.sub("^the workflow recorded none", _NOT_KEPT, index.get("Progress", "")) or None
        return Plan(ledger.session.plan, progress, None, None, index.get("Next task"), deferred)
    if not (plan := native or own):
        return None
    progress = plan_index.progress(plan) if plan.tasks or plan.checkboxes_total else None
    following = plan.next_task.title if plan.next_task and plan.has_begun else None
    is_kept = plan.tasks_done if plan.tasks else plan.checkboxes_done
    if progress and not (is_kept or (plan.has_begun and not ledger.session.claims_completion)):
        progress = f"{_NOT_KEPT} ({progress})"
    elif plan.may_be_finished and ledger.session.claims_completion:
        progress, following = f"at least {progress}", None
    return Plan(plan.path, progress, len(plan.tasks), plan.tasks_done, following, deferred)


def _waivers(facts: SessionFacts) -> list[Waiver]:
    return [
        Waiver(rule, one.id, plain(one.value("reason")), facts.waives(rule) and rule in RULES and RULES[rule].waivable)
        for one in facts.ledger.decisions
        if (rule := one.waives)
    ]


def _lesson_links(ledger: Ledger) -> list[str]:
    """The workflow's own lessons, as paths from the root."""
    targets = re.findall(r"(?<!\\)\]\((\.\./[^()\s]+)\)", ledger.lessons.lesson if ledger.lessons else "")
    return [posixpath.normpath(ledger.shown(unquote(target))) for target in targets]
