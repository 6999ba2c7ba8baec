"""The messages of the commit gate and the push gate: the findings, and after a refusal, the other ways on."""

import os
from collections.abc import Iterator

from ..judge.verdict import Verdict
from ..ledger.reader import Ledger
from ..repo import message
from ..rules import fix, lifecycle, occasions
from ..rules.facts import SessionFacts
from ..rules.rule import errors
from ..sessions.workspace import Workspace
from . import findings as finding_text
from . import fixes, program
from .terminal import Paint, printable

_UNFINISHED = {"check-required", "review-pending", "review-blocked", "review-stale", "lessons-pending"}
_UNRECORDED = {"review-pending", "lessons-pending", "evidence-missing"}
_COMMIT = fix.git("commit", "--allow-empty", "-m", "chore: update the session ledger")  # as commitlint wants it
_AS_TRAILER = f'--trailer "{message.CHECKPOINT_TRAILER}"'


def of_commit(workspace: Workspace, verdict: Verdict, ledger: Ledger | None, paint: Paint) -> str:
    findings = verdict.findings
    if not errors(findings):
        return finding_text.render(workspace, findings, paint)
    facts = verdict.facts.session(ledger.id) if ledger else None
    title = f"commit refused for session {ledger.id}" if ledger else "commit refused"
    advice = list(_commit_advice(facts, {finding.rule for finding in errors(findings)})) if facts else []
    if not ledger and verdict.facts.loose_work and verdict.facts.config.checkpoints != "never":
        advice.append(f'To save unfinished work, open a session first: {program.as_typed()} start "..."')
        advice.append(f'Then start the subject with "wip:", or commit with {_AS_TRAILER}.')
    if facts and lifecycle.finish_does_all(facts, errors(findings)):
        step = fixes.shell_in(workspace).line(lifecycle.finishing_step(facts), facts.ledger.id)
        advice.insert(0, f"One command takes these steps: {printable(step)}")
    return finding_text.render(workspace, findings, paint, title, advice)


def _commit_advice(facts: SessionFacts, broken: set[str]) -> Iterator[str]:
    fields, shown, name = facts.ledger.session, facts.ledger.location.shown, program.as_typed()
    if broken & _UNRECORDED and not os.path.isabs(shown):
        yield f"If it is already recorded, stage the ledger: git add {printable(fixes.quoted(shown))}"
    if fields.claims_completion and "review-stale" in broken and not facts.changes_ledger:
        yield f"If this is other work, open a session for it with `{name} start`, or leave this one: {name} use --none"
    if fields.claims_completion and (broken - {"review-stale"}) & (_UNFINISHED | _UNRECORDED):
        yield f"If the session is not finished after all, reopen it: {name} set status active"
    may_save = facts.work and not facts.ends_in_checkpoint and facts.config.checkpoints != "never"
    if may_save and broken & _UNFINISHED:
        yield f'To save unfinished work, start the subject with "wip:", or commit with {_AS_TRAILER}.'
    has_spine = fields.spine not in (None, "none")
    if has_spine and "review-pending" in broken and facts.config.checkpoints == "marked":
        yield "If your workflow commits after each task, set `checkpoints: build` in .ledgergate.yaml."


def of_push(here: Workspace | None, ref: str, verdict: Verdict, paint: Paint) -> str:
    findings = verdict.findings
    faults = errors(findings)
    if not faults:
        return finding_text.render(here, findings, paint)
    names = list(dict.fromkeys(finding.session for finding in faults if finding.session))
    title = f"push to {ref.removeprefix('refs/heads/')} refused" + (f" for session {', '.join(names)}" if names else "")
    if here and _needs_commit(here, names):
        # A warning's command may change the ledger too, so the commit comes after the last of all.
        last = [f for f in findings if f.is_error or any(step.program for step in f.fix)][-1]
        findings = [one._replace(fix=(*one.fix, _COMMIT)) if one is last else one for one in findings]
    advice = ["A push is judged by its commits: what is only in the working tree does not count."]
    is_unfinished = any(finding.rule in (*_UNFINISHED, "session-open") for finding in faults)
    if is_unfinished and verdict.facts.config.checkpoints != "never":
        is_protected = verdict.occasion == occasions.PROTECTED_PUSH
        where = "push to another branch, with a checkpoint on top" if is_protected else "put a checkpoint on top"
        advice.append(f'To share unfinished work, {where}: git commit --allow-empty -m "wip: not finished"')
        advice.append(f'Where "wip:" is not allowed, any subject will do with {_AS_TRAILER}.')
    return finding_text.render(here, findings, paint, title, advice)


def _needs_commit(here: Workspace, names: list[str]) -> bool:
    """Return whether mending these sessions takes a commit, as it does unless git ignores all of their ledgers."""
    return not names or any(location and location.tracked for location in map(here.locate, names))
