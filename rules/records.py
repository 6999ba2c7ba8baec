"""Rules about the ledger as a record: readable, orderly, written once, and free of secrets."""

from collections.abc import Iterator

from ledgergate.ledger import decisions, layout, pins, session
from ledgergate.repo import quoting
from ledgergate.rules.facts import Facts
from ledgergate.rules.rule import ERROR, WARNING, Finding, Rule

FIELD_INVALID = Rule(
    "field-invalid",
    ERROR,
    "A ledger file or one of its fields can't be read.",
    "The gates never guess toward a pass, so a ledger that can't be read refuses work. That covers a file that is not "
    "text, conflict markers, a limit that was passed, and a `Status` or `Review verdict` that is unclear or given "
    "twice with different values. An unknown value in a field that no gate depends on is only a warning.",
)
DECISION_INVALID = Rule(
    "decision-invalid",
    WARNING,
    "A decision lacks a field, or shares its ID with another.",
    "Each `## D-001 — title` in `decisions.md` needs an ID of its own, and `Status`, `Reason`, `Consequence` and "
    "`Source`. `ledgergate decide` writes them.",
)
SECRET_IN_LEDGER = Rule(
    "secret-in-ledger",
    ERROR,
    "A ledger file holds a credential.",
    "Ledgers are committed and shared. A token in its issuer's format, a private key, a password in a URL, or a "
    "random-looking value assigned to a name such as `api_key` is refused, and never printed. Hashes and model "
    "selectors are not secrets. `ledgergate redact` masks them. One that is already in a commit has to leave the "
    "history too; rotate it if it was ever pushed.",
    waivable=False,
)
LESSONS_REWRITTEN = Rule(
    "lessons-rewritten",
    ERROR,
    "A written `lessons.md` was changed or removed.",
    "Lessons are written once, at close. Put later insight in a decision or in the next session. Removing a secret, "
    "changing line endings, and deleting the whole ledger are allowed.",
)


def unreadable(facts: Facts) -> Iterator[Finding]:
    ledger = facts.ledger
    for error in ledger.errors:
        is_pins = error.path == ledger.shown(pins.NAME) and not error.fix
        fix = "ledgergate review ship" if is_pins else error.fix or "correct the file"
        yield FIELD_INVALID.at(error.path, error.line or 1, error.message, fix)
    if not is_readable(facts):
        return
    for label, default in ((session.STATUS, "active"), (session.VERDICT, "pending")):
        found = ledger.session.found.get(label, [])
        if ledger.session.choice(label) or not (found or label == session.STATUS):
            continue
        message = f"{label} must be one of: {', '.join(session.FIELDS[label][1])}"
        if len({field.value for field in found}) > 1:
            message = f"{label} has different values, on lines {', '.join(str(field.line) for field in found)}"
        yield FIELD_INVALID.at(*facts.field(label), message, f"ledgergate set {quoting.word(label.lower())} {default}")


def is_readable(facts: Facts) -> bool:
    return all(error.path != facts.ledger.shown(layout.SESSION) for error in facts.ledger.errors)


def untidy(facts: Facts) -> Iterator[Finding]:
    read = facts.ledger.session
    for label, (default, options) in session.FIELDS.items():
        if label not in read.found or label in (session.STATUS, session.VERDICT, session.LESSONS):
            continue
        if label == session.WORK_TYPE and not read.work_types:
            message = "Work type must be a number from 1 to 7"
        elif options and not read.value(label).lower().strip("`*_ ").startswith(options):
            message = f"{label} should be one of: {', '.join(options)}"
        else:
            continue
        fix = f"ledgergate set {quoting.word(label.lower())} {default.split()[0]}"
        yield FIELD_INVALID.at(*facts.field(label), message, fix, severity=WARNING)
    path = facts.ledger.shown(layout.DECISIONS)
    for line, message in decisions.faults(facts.ledger.decisions):
        yield DECISION_INVALID.at(path, line, message, hint="correct that decision")


def secret(path: str, line: int, kind: str, *fix: str, hint: str = "") -> Finding:
    return SECRET_IN_LEDGER.at(path, line, f"the ledger holds a secret ({kind})", *fix, hint=hint)


def lessons_rewritten(path: str, line: int, *fix: str) -> Finding:
    return LESSONS_REWRITTEN.at(path, line, "lessons are written once, and these were changed", *fix)
