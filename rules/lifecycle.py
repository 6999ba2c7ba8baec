"""Rules about which session work belongs to, and whether that session was brought to its end."""

from collections.abc import Iterator, Sequence

from ..ledger import layout
from ..ledger.session import LESSONS, STATUS
from ..repo.config import Config
from . import checks, fix, review, verification
from .facts import LEDGER_REMOVED, NO_SESSION, ChangeFacts, LooseWork, SessionFacts
from .fix import Fix
from .rule import ERROR, WARNING, Finding, Rule

SESSION_AMBIGUOUS = Rule(
    "session-ambiguous",
    ERROR,
    "Several live sessions could own this work.",
    "Choose one with `ledgergate use ID`, `LEDGERGATE_SESSION` or a `Session-Ledger` trailer. `ledgergate use --none` "
    "sets them all aside.",
    waivable=False,
)
SESSION_REQUIRED = Rule(
    "session-required",
    ERROR,
    "Work has no session, or its session has no ledger.",
    "Work without a session passes, unless `require_session` is on and `exempt` does not list its author, its paths "
    "or reverts. Removing a ledger does not free its work: take the work back, or review it in a new session. A "
    "commit whose trailer or `LEDGERGATE_SESSION` names an unknown session is refused. At a push that is a warning, "
    "because an ignored ledger is in no commit; but a protected ref refuses such work while its last commit is a "
    "checkpoint. Work is also refused where a stash or a reset took the branch's session away, and as a `fixup!` of a "
    "commit that has no session.",
    waivable=False,
)
LESSONS_PENDING = Rule(
    "lessons-pending",
    ERROR,
    "The lessons are not written.",
    "A cleared session has `Lessons: complete`, and a `lessons.md` with `run_count: 1` and some text. `ledgergate "
    "close` writes both, and needs no `--lesson` where the branch has the workflow's own lessons document. "
    "`--no-lesson` will do while no check of the session has failed and no review has blocked. With "
    "`lessons_gate: push`, commits don't wait for the lessons, and the push does.",
)
SESSION_OPEN = Rule(
    "session-open",
    ERROR,
    "Work of an unfinished session is pushed to a protected ref.",
    "Protected refs take only rightly completed sessions. Close the session, or push to another branch. The work of a "
    "superseded session passes once another session's review covers it.",
)
CLOSE = fix.ledgergate("close", "--lesson", fix.WORDS)
FINISH = fix.ledgergate("finish", "--lesson", fix.WORDS)
OR_NO_LESSON = "if the work taught nothing, give --no-lesson"


def ambiguous(candidates: tuple[str, ...]) -> Finding:
    message = f"{len(candidates)} live sessions could own this work"
    hint = "choose the right one, or none with `ledgergate use --none`"
    use = fix.ledgergate("use", candidates[-1])
    return SESSION_AMBIGUOUS.at(None, None, message, use, files=candidates, hint=hint)


def missing_session(change: ChangeFacts) -> Iterator[Finding]:
    """Yield the findings for an uncommitted change whose session is not there, or would be lost."""
    if change.misnamed:
        remedy = (
            "correct or remove the Session-Ledger trailer or LEDGERGATE_SESSION; `ledgergate list` shows the sessions"
        )
        yield SESSION_REQUIRED.at(None, None, f"there is no session {change.misnamed}", fix.by_hand(remedy))
    if change.vanished:
        message = f"the selected session {change.vanished} has vanished from here, so this work is not held to it"
        remedy = "get it back from the stash or from its branch, or end the selection with `ledgergate use --none`"
        severity = ERROR if change.has_vanished_from_its_branch else WARNING
        yield SESSION_REQUIRED.at(None, None, message, fix.by_hand(remedy), severity=severity)
    if change.folds_into:
        target = change.folds_into[:12]
        message = f"commit {target} has no session, so once this is folded into it, no gate holds this work"
        hint = f"`git commit --squash {target}` keeps the session's trailer, where `--fixup` drops it"
        yield SESSION_REQUIRED.at(None, None, message, hint=hint)


def unseen(name: str) -> Finding:
    message = f"commits name the session {name}, whose ledger is not here, so it was not judged"
    return SESSION_REQUIRED.at(None, None, message, fix.by_hand("commit the ledger"), severity=WARNING)


def _new_session(config: Config) -> tuple[Fix, ...]:
    if review.runnable(config):
        return (FINISH,)
    shown = (
        checks.RUN_DUE if any(not check.paths for check in config.checks.values()) else verification.SAY_WHAT_WAS_SEEN
    )
    return (fix.ledgergate("start", fix.WORDS), shown, *review.steps(config), FINISH)


def loose(work: LooseWork, config: Config) -> Finding:
    if work.reason == NO_SESSION:
        message, hint = "this work belongs to no session, and `require_session` is on", ""
    elif work.reason == LEDGER_REMOVED:
        message = f"no review covers this work of the session {work.session}, and its ledger is not in this tree"
        hint = "or take the work back; if it is other work, remove the ledger in a commit of its own"
    else:
        message = f"no review covers this work of the session {work.session}, whose ledger is in none of these commits"
        if_ignored = "close the session where it is and commit once more"
        if config.require_session:
            if_ignored = "stop ignoring it, since `require_session` needs ledgers that CI and the server can see"
        hint = f"or bring its ledger along; if that is ignored, {if_ignored}"
    place = work.paths[0] if work.paths else None
    return SESSION_REQUIRED.at(place, None, message, *_new_session(config), files=work.paths, hint=hint)


def finishing_step(facts: SessionFacts) -> Fix:
    return FINISH if _needs_words(facts) else fix.ledgergate("finish")


def _needs_words(facts: SessionFacts) -> bool:
    return facts.ledger.needs_lesson and not facts.workflow_lesson


def finish_does_all(facts: SessionFacts, faults: Sequence[Finding]) -> bool:
    """Whether `finish` takes every step that these findings ask for."""
    own = {checks.RUN_DUE, review.RUN, CLOSE, fix.ledgergate("close")}
    steps = {step for finding in faults for step in finding.fix}
    is_one_session = all(finding.session == facts.ledger.id for finding in faults)
    return is_one_session and steps <= own and bool(steps & {checks.RUN_DUE, review.RUN})


def closing_steps(facts: SessionFacts) -> tuple[Fix, ...]:
    steps = [] if facts.ledger.has_plan else [fix.ledgergate("sync")]
    close = CLOSE if _needs_words(facts) else fix.ledgergate("close")
    return (*steps, *verification.evidence_steps(facts), close)


def lessons(facts: SessionFacts) -> Iterator[Finding]:
    ledger = facts.ledger
    if ledger.lessons and ledger.lessons.fault:
        message = f"lessons.md {ledger.lessons.fault}"
        yield LESSONS_PENDING.at(ledger.shown(layout.LESSONS), 1, message, *closing_steps(facts))
    elif not ledger.lessons:
        hint = OR_NO_LESSON if _needs_words(facts) and not ledger.had_trouble else ""
        yield LESSONS_PENDING.at(*facts.field(LESSONS), "lessons are not written", *closing_steps(facts), hint=hint)
    elif ledger.owes_lesson:
        message = "a check failed or a review blocked, so this session has a lesson to write"
        yield LESSONS_PENDING.at(
            *facts.field(LESSONS), message, *closing_steps(facts), hint="say what went wrong, and why"
        )
    elif ledger.session.choice(LESSONS) != "complete":
        mark = fix.ledgergate("set", "lessons", "complete")
        is_unknown = LESSONS in ledger.session.found and not ledger.session.choice(LESSONS)
        message = "Lessons must be one of: pending, complete" if is_unknown else "lessons are not marked complete"
        yield LESSONS_PENDING.at(*facts.field(LESSONS), message, mark)


def still_open(facts: SessionFacts) -> Finding:
    message = "the session is not completed, and this ref is protected"
    return SESSION_OPEN.at(*facts.field(STATUS), message, *closing_steps(facts))


def superseded(facts: SessionFacts) -> Finding:
    message = "the session is superseded, and no other session's review covers its work"
    steps = (
        fix.ledgergate("set", "status", "active"),
        # The review takes in what has come since, so the runs must see that too.
        *(verification.run_step(facts, gate) for gate in (*facts.config.checks, *facts.ledger.pins.runs)),
        *review.steps(facts.config, facts.ledger),
        *closing_steps(facts),
    )
    hint = "or take the work back, or review it in a new session"
    return SESSION_OPEN.at(*facts.field(STATUS), message, *dict.fromkeys(steps), files=facts.review.stale, hint=hint)
