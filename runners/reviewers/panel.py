"""Asking the configured reviewers in turn, until one gives a verdict."""

import tempfile
import time
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from ...ledger import inline, models
from ...ledger.rounds import BLOCK, SHIP
from ...repo.declared import Reviewer
from ...sessions.workspace import Workspace
from .. import masking
from ..watcher import Watcher
from . import claude, codex, command, gemini, pi, prompt, shipped_parts
from .answer import Answer, AnsweredInProse, CouldNotReview, one_for_each
from .call import Call

Request = Mapping[str, Any]  # one for each part of the diff
_PROGRAMS = {"claude": claude.ask, "codex": codex.ask, "gemini": gemini.ask, "pi": pi.ask}


class Hearing(NamedTuple):
    failed: list[str]  # those that were started and could not review
    reviewer: Reviewer | None = None
    answer: Answer | None = None


def name_of(reviewer: Reviewer, model: str = "") -> str:
    shown_command = inline.shorten(inline.one_line(masking.mask(reviewer.command)), 60)
    return model or reviewer.model or shown_command or reviewer.use


def ask(
    workspace: Workspace,
    reviewers: Sequence[Reviewer],
    builders: Collection[str],
    requests: Sequence[Request],
    watcher: Watcher,
) -> Hearing:
    """Ask each reviewer that is not among the `builders`, until one gives a verdict."""
    failed: list[str] = []
    for reviewer in reviewers:
        name, started = name_of(reviewer), time.monotonic()
        if models.is_among(reviewer.model, builders):
            watcher.note(f"{name} is not asked: it is the model whose work this is")
            continue
        try:
            answer = _of_all_parts(workspace, reviewer, builders, requests, watcher)
        except CouldNotReview as error:
            watcher.end(False, f"{name} could not review: {error}")
            failed.append(name)
            continue
        took = f"{time.monotonic() - started:.1f} s"
        watcher.end(answer.verdict == SHIP, f"{name_of(reviewer, answer.model)} answered {answer.verdict} ({took})")
        return Hearing(failed, reviewer, answer)
    return Hearing(failed)


def _of_all_parts(
    workspace: Workspace, reviewer: Reviewer, builders: Collection[str], requests: Sequence[Request], watcher: Watcher
) -> Answer:
    """Return one reviewer's answer on the whole diff. A block of any part is a block."""
    answers: list[Answer] = []
    for number, (request, kept) in enumerate(zip(requests, shipped_parts.find(reviewer, requests), strict=True), 1):
        part = f", part {number} of {len(requests)}" if len(requests) > 1 else ""
        if kept:
            watcher.note(
                f"part {number} of {len(requests)} is as {name_of(reviewer)} shipped it, and is not read again"
            )
        else:
            watcher.begin("review", name_of(reviewer) + part)
        try:
            answer = kept or _of_one_part(workspace, reviewer, request, watcher)
        except CouldNotReview as error:
            if not any(earlier.verdict == BLOCK for earlier in answers):
                raise
            answers.append(Answer(BLOCK, f"From part {number} on, it could not review: {error}", ()))
            break
        if models.is_among(answer.model, builders):
            raise CouldNotReview(f"it ran as {answer.model}, the model whose work this is; give it another `model`")
        if part and answer.verdict == SHIP and not kept:
            shipped_parts.keep(reviewer, request, answer)
        answers.append(answer)
    verdict = BLOCK if any(answer.verdict == BLOCK for answer in answers) else SHIP
    findings = dict.fromkeys(remark for answer in answers for remark in answer.findings)
    summary = "\n".join(dict.fromkeys(answer.summary for answer in answers if answer.summary))
    by_priority = tuple(sorted(findings, key=lambda remark: remark.priority))
    rulings = one_for_each(ruling for answer in answers for ruling in answer.rulings or ())
    return Answer(verdict, summary, by_priority, answers[0].model or reviewer.model, rulings)


def _of_one_part(workspace: Workspace, reviewer: Reviewer, request: Request, watcher: Watcher) -> Answer:
    """Return an answer. A ship has a ruling on every question, unless it is a command's that has none at all."""
    try:
        answer = _call(workspace, reviewer, request, prompt.write(request), watcher)
    except AnsweredInProse:
        watcher.note(f"{name_of(reviewer)} answered in prose, so it is asked once more")
        answer = _call(workspace, reviewer, request, prompt.write(request) + prompt.ONCE_MORE, watcher)
    ruled = {one.id for one in answer.rulings or ()}
    left_out = [question["id"] for question in request["questions"] if question["id"] not in ruled]
    if left_out and answer.verdict == SHIP and not (reviewer.command and answer.rulings is None):
        raise CouldNotReview(f"it gave no ruling of met, unmet or person on {inline.shorten(', '.join(left_out), 100)}")
    return answer


def _call(workspace: Workspace, reviewer: Reviewer, request: Request, text: str, watcher: Watcher) -> Answer:
    repo = workspace.repo
    with tempfile.TemporaryDirectory(prefix="ledgergate-review-") as scratch:
        call = Call(text, request, reviewer.model, repo.root, scratch, reviewer.timeout, watcher)
        if not reviewer.command:
            return _PROGRAMS[reviewer.use](call)
        script = reviewer.command
        if workspace.policy:
            script = command.as_in_base(script, workspace.policy.tree, repo.working, scratch)
        return command.ask(call, script)
