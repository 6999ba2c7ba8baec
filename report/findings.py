"""Findings as text."""

import os
import re
import sys
from collections.abc import Callable, Sequence
from typing import TextIO

from ledgergate.ledger import secrets
from ledgergate.repo import quoting
from ledgergate.report import program
from ledgergate.rules import lifecycle, review, verification
from ledgergate.rules.facts import Facts
from ledgergate.rules.rule import ERROR, Finding
from ledgergate.sessions import current as resolution
from ledgergate.sessions.workspace import Workspace

_MOST_FILES = 20
_COLOURS = {"bold": "1", "dim": "2", "red": "1;31", "green": "32", "yellow": "1;33", "cyan": "36"}
_ABOUT_WORK = {
    rule.name for rule in (review.REVIEW_PENDING, review.REVIEW_BLOCKED, review.REVIEW_STALE, lifecycle.LESSONS_PENDING)
}
_RECORDED = {rule.name for rule in (review.REVIEW_PENDING, lifecycle.LESSONS_PENDING, verification.EVIDENCE_MISSING)}
Paint = Callable[[str, str], str]


def painter(stream: TextIO) -> Paint:
    if not stream.isatty() or os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        return lambda colour, text: text
    return lambda colour, text: f"\x1b[{_COLOURS[colour]}m{text}\x1b[0m"


def printable(text: str) -> str:
    """Names and messages come from files, and must not move the cursor, start a line of their own or show a secret."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\udc80-\udcff]", lambda m: f"\\x{ord(m[0]) & 0xFF:02x}", secrets.mask(text))


def runnable(workspace: Workspace | None, findings: Sequence[Finding]) -> list[Finding]:
    """Make each fix run as printed, whatever is on PATH and whichever session is current."""
    if not workspace or not findings:
        return list(findings)
    name = program.as_typed()
    current = resolution.for_command(workspace).home if any(finding.session for finding in findings) else None

    def fixed(finding: Finding) -> Finding:
        is_other = finding.session and not (current and current.id == finding.session)
        call = f"{name} --session {quoting.word(finding.session or '')} " if is_other else f"{name} "
        steps = (re.sub(r"(^|&& |`)ledgergate ", lambda m: m[1] + call, step, count=1) for step in finding.fix)
        return finding._replace(fix=tuple(steps), hint=finding.hint.replace("`ledgergate ", f"`{call}"))

    result: list[Finding] = []
    for finding in map(fixed, findings):
        # A step that an earlier cause has asked for need not be taken twice.
        taken = {step for earlier in result if earlier.severity == ERROR for step in earlier.fix}
        result.append(finding._replace(fix=tuple(s for s in finding.fix if s not in taken) or finding.fix[-1:]))
    return result


def lines(finding: Finding, paint: Paint) -> list[str]:
    label = paint("red" if finding.severity == ERROR else "yellow", f"{finding.severity}[{finding.rule}]")
    places = []
    if finding.line:
        places.append(f"{finding.path}:{finding.line}")
    elif finding.path and not finding.files:
        places.append(finding.path)
    places += finding.files[:_MOST_FILES]
    if len(finding.files) > _MOST_FILES:
        places.append(f"and {len(finding.files) - _MOST_FILES} more")
    return [
        f"{label}: {printable(finding.message)}",
        *(f"  {printable(place)}" for place in places),
        *([paint("dim", f"  note: {printable(finding.hint)}")] if finding.hint and finding.fix else []),
        *(f"  {paint('cyan', 'fix:')} {printable(step)}" for step in finding.remedy),
    ]


def render(title: str | None, findings: Sequence[Finding], advice: Sequence[str], paint: Paint) -> str:
    body = [line for finding in findings for line in lines(finding, paint)]
    parts = [[paint("bold", f"ledgergate: {printable(title)}")] if title else [], body, advice]
    return "\n".join("\n".join(part) + "\n" for part in parts if part)


def show(
    workspace: Workspace | None, title: str | None, findings: Sequence[Finding], advice: Sequence[str] = ()
) -> None:
    sys.stderr.write(render(title, runnable(workspace, findings), advice, painter(sys.stderr)))


def commit_advice(findings: Sequence[Finding], facts: Facts | None, is_checkpoint: bool) -> list[str]:
    if not facts:
        return []
    ledger, advice = facts.ledger, []
    broken = {finding.rule for finding in findings if finding.severity == ERROR}
    if broken & _RECORDED and not os.path.isabs(ledger.home.shown):
        advice.append(
            f"If it is already recorded, stage the ledger: git add {printable(quoting.word(ledger.home.shown))}"
        )
    if ledger.session.claims_completion and broken - {review.REVIEW_STALE.name} and broken & (_ABOUT_WORK | _RECORDED):
        advice.append(f"If the session is not finished after all, reopen it: {program.as_typed()} set status active")
    if facts.work and not is_checkpoint and facts.config.checkpoints != "never" and broken & _ABOUT_WORK:
        advice.append('To save unfinished work, start the subject with "wip:".')
    if (
        ledger.session.spine not in (None, "none")
        and review.REVIEW_PENDING.name in broken
        and facts.config.checkpoints == "marked"
    ):
        advice.append("If your workflow commits after each task, set `checkpoints: build` in .ledgergate.yaml.")
    return advice
