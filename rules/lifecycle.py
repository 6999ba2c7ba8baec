"""Rules about which session work belongs to, and whether that session was brought to its end."""

from collections.abc import Iterator, Sequence

from ledgergate.ledger import layout
from ledgergate.ledger.session import LESSONS, STATUS
from ledgergate.repo import quoting
from ledgergate.rules import verification
from ledgergate.rules.facts import Facts
from ledgergate.rules.rule import ERROR, WARNING, Finding, Rule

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
    "Work has no session, or names one that does not exist.",
    "Work without a session passes, unless `require_session` is on. A commit whose trailer or `LEDGERGATE_SESSION` "
    "names an unknown session is refused. At push and in CI that is a warning, because an ignored ledger is in no "
    "commit.",
    waivable=False,
)
LESSONS_PENDING = Rule(
    "lessons-pending",
    ERROR,
    "The lessons are not written.",
    "A cleared session has `Lessons: complete`, and a `lessons.md` with `run_count: 1` and some text. `ledgergate "
    "close` writes both. With `lessons_gate: push`, commits don't wait for them, and the push does.",
)
SESSION_OPEN = Rule(
    "session-open",
    ERROR,
    "Work of an unfinished session is pushed to a protected ref.",
    "Protected refs take only rightly completed sessions. Close the session, or push to another branch. The work of a "
    "superseded session passes once a later session's review covers it.",
)
_START = 'ledgergate start "..."'


def ambiguous(candidates: Sequence[str], then: Sequence[str] = ()) -> Finding:
    """`then` is what the last candidate still needs."""
    fix = f"ledgergate use {quoting.word(candidates[-1])}"
    message = f"{len(candidates)} live sessions could own this work"
    hint = "choose the right one" + "; the later steps are for the one named here" * bool(then)
    return SESSION_AMBIGUOUS.at(None, None, message, fix, *then, files=tuple(candidates), hint=hint)


def required(work: Sequence[str]) -> Finding:
    message = "this work belongs to no session, and `require_session` is on"
    steps = (
        _START,
        'ledgergate evidence "Checked that ..."',
        "ledgergate review ship",
        'ledgergate close --lesson "..."',
    )
    return SESSION_REQUIRED.at(work[0] if work else None, None, message, *steps, files=tuple(work))


def unknown(name: str, pushed: bool) -> Finding:
    if pushed:
        message = f"commits name the session {name}, whose ledger is not here, so it was not judged"
        return SESSION_REQUIRED.at(None, None, message, "commit the ledger", severity=WARNING)
    fix = "correct or remove the Session-Ledger trailer or LEDGERGATE_SESSION; `ledgergate list` shows the sessions"
    return SESSION_REQUIRED.at(None, None, f"there is no session {name}", fix)


def closing_steps(facts: Facts) -> tuple[str, ...]:
    close = "ledgergate close" if facts.ledger.has_lessons else 'ledgergate close --lesson "..."'
    return (*([] if facts.ledger.has_plan else ["ledgergate sync"]), *verification.evidence_steps(facts), close)


def lessons(facts: Facts) -> Iterator[Finding]:
    ledger = facts.ledger
    if ledger.lessons and ledger.lessons.fault:
        yield LESSONS_PENDING.at(
            ledger.shown(layout.LESSONS), 1, f"lessons.md {ledger.lessons.fault}", *closing_steps(facts)
        )
    elif not ledger.lessons:
        yield LESSONS_PENDING.at(*facts.field(LESSONS), "lessons are not written", *closing_steps(facts))
    elif ledger.session.choice(LESSONS) != "complete":
        yield LESSONS_PENDING.at(
            *facts.field(LESSONS), "lessons are not marked complete", "ledgergate set lessons complete"
        )


def still_open(facts: Facts) -> Finding:
    return SESSION_OPEN.at(
        *facts.field(STATUS), "the session is not completed, and this ref is protected", *closing_steps(facts)
    )


def superseded(facts: Facts) -> Finding:
    message = "the session is superseded, and no later session's review covers its work"
    steps = ("ledgergate set status active", "ledgergate review ship", *closing_steps(facts))
    return SESSION_OPEN.at(
        *facts.field(STATUS), message, *steps, files=facts.work, hint="or review it in a new session"
    )
