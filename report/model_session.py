"""One of the report's `sessions`."""

import posixpath
import re
from collections.abc import Mapping
from urllib.parse import unquote

from ..adapters import plan_index
from ..adapters.model import NativePlan
from ..ledger import layout, markdown, plan_file
from ..ledger.reader import Ledger
from ..ledger.session import STATUS
from ..repo.errors import LedgergateError
from ..repo.snapshot import Change
from ..rules.catalog import RULES
from ..rules.facts import SessionFacts
from ..sessions import plans
from . import ledger_text, model_attention, model_checks, model_proof, model_review
from .formats import Json
from .ledger_text import plain

_NOT_KEPT = "its progress was not kept"


def of(facts: SessionFacts, is_removed: bool, changed: Mapping[str, Change], trees: Mapping[str, str]) -> Json:
    ledger = facts.ledger
    own = plans.own_plan(ledger).plan
    native = facts.plan.plan if facts.plan.expected else None
    index, criteria = ({}, list(native.acceptance)) if native else _read_index(ledger)
    goal = (native and native.goal) or index.get("Goal") or (own and own.goal) or None
    # A plan.md that is written by hand is often headed only "Plan".
    title = own and (own.goal if re.fullmatch(r"(?i)(?:\w+ )?plan", own.title) else own.title)
    lesson = ledger.lessons.lesson if ledger.lessons and not ledger.lessons.says_none else ""
    links = re.findall(r"(?<!\\)\]\((\.\./[^()\s]+)\)", lesson)
    pins = ledger.pins.review or {}
    reviewed = [path for path in pins if path in changed and pins[path].entry == changed[path].new]
    checks = model_checks.checks(facts, trees)
    (claims, dropped), proofs = model_proof.claims(facts, criteria), model_proof.measured(facts, checks)
    return {
        "id": ledger.id,
        "path": ledger.location.shown,
        "status": ledger.session.shown(STATUS) or "unreadable",
        "removed": is_removed,
        "title": title or goal or ledger.id,
        "goal": goal,
        "acceptance": list(dict.fromkeys([*criteria, *(own.acceptance if own else ())])),
        "plan": _plan(ledger, native or own, index),
        "needs_a_person": model_attention.of(facts, claims, dropped, proofs),
        "questions": list(map(model_proof.question, claims)),
        "checks": checks,
        "proof": [model_proof.proof(name, one) for name, one in proofs.items()],
        "skipped": model_checks.skips(ledger),
        "review": model_review.verdict(facts),
        "rounds": model_review.history(facts),
        "overturned": list(model_review.overturns(facts)),
        "waivers": [
            {
                "rule": rule,
                "decision": one.id,
                "reason": plain(one.value("reason")),
                "counts": facts.waives(rule) and rule in RULES and RULES[rule].waivable,
                "how": "typed",
            }
            for one in ledger.decisions
            if (rule := one.waives)
        ],
        "records": [
            {"path": one.path, "outcome": one.outcome, "summary": one.summary, "how": "typed"} for one in facts.records
        ],
        "evidence": model_checks.observations(ledger),
        "decisions": [
            {"id": one.id, "title": plain(one.title), "reason": plain(one.value("reason")), "status": one.status}
            for one in ledger.decisions
            if not one.waives
        ],
        "lesson": plain(lesson) if ledger.has_lessons and lesson else None,
        "later_lessons": list(map(plain, ledger.session.later_lessons)),
        "lesson_links": [posixpath.normpath(ledger.shown(unquote(link))) for link in links],
        "files": sorted({*facts.work, *reviewed}),
    }


def _read_index(ledger: Ledger) -> tuple[dict[str, str], list[str]]:
    """Return the labelled lines and the criteria of the index in plan.md: all that git has of an ignored plan."""
    try:
        blocks = markdown.blocks(plan_file.block(ledger_text.read(ledger, layout.PLAN)))
    except LedgergateError:
        return {}, []
    rows = (re.fullmatch(r"(Goal|Progress|Next task): (.*)", plain(block.text)) for block in blocks)
    labelled = {row[1]: row[2] for row in rows if row and row[2] != "the plan states none"}
    headings = (at for at, block in enumerate(blocks) if block.text == "Acceptance criteria")
    criteria = (block for at in headings for block in markdown.section(blocks, at) if block.kind == markdown.ITEM)
    return labelled, [plain(block.text) for block in criteria]


def _plan(ledger: Ledger, plan: NativePlan | None, index: dict[str, str]) -> Json | None:
    if index and ledger.session.plan:
        path, total, done, next_task = ledger.session.plan, None, None, index.get("Next task")
        progress = index.get("Progress", "").replace("the workflow recorded none", _NOT_KEPT) or None
    elif plan:
        path, total, done = plan.path, len(plan.tasks), plan.tasks_done
        progress, next_task = _progress(plan, ledger.session.claims_completion)
    else:
        return None
    return {
        "path": path,
        "progress": progress,
        "tasks_total": total,
        "tasks_done": done,
        "next_task": next_task,
        "deferred": plain(ledger.deferral.value("reason")) if ledger.deferral else None,
        "how": "typed",
    }


def _progress(plan: NativePlan, is_completed: bool) -> tuple[str | None, str | None]:
    """Return a plan's progress in words, and its next task where that is known."""
    if not (plan.tasks or plan.checkboxes_total):
        return None, None
    progress = plan_index.progress(plan)
    has_any_done = plan.tasks_done if plan.tasks else plan.checkboxes_done
    if not plan.has_begun or (is_completed and not has_any_done):
        return f"{_NOT_KEPT} ({progress})", None
    if is_completed and plan.may_be_finished:
        return f"at least {progress}", None
    return progress, plan.next_task.title if plan.next_task else None
