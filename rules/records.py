"""Rules about the ledger as a record: readable, orderly, written once, and free of secrets."""

from collections.abc import Iterator

from ..ledger import conflicts, decisions, layout, pins, session, values
from ..repo import limits
from . import fix, review
from .facts import UNSCANNED, RewrittenLessons, Secret, SessionFacts
from .rule import ERROR, WARNING, Finding, Rule

FIELD_INVALID = Rule(
    "field-invalid",
    ERROR,
    "A ledger file or one of its fields can't be read.",
    "The gates never guess toward a pass, so a ledger that can't be read refuses work. That covers a file that is not "
    "text, a limit that was passed, and a `Status` or `Review verdict` that is not on the list of typed values or is "
    "given twice with different values. `ledgergate mend` joins the two sides of a merge conflict. An unknown value "
    "in a field that no gate depends on is only a warning.",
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
    "changing line endings, deleting the whole ledger and reverting a landed commit are allowed.",
)
MEND = fix.ledgergate("mend")


def unreadable(facts: SessionFacts) -> Iterator[Finding]:
    ledger = facts.ledger
    for error in ledger.errors:
        has_damaged_pins = error.path == ledger.shown(pins.NAME) and not error.fix
        remedy = review.steps(facts.config) if has_damaged_pins else (fix.by_hand(error.fix or "correct the file"),)
        remedy = (MEND,) if isinstance(error, conflicts.Conflict) else remedy
        yield FIELD_INVALID.at(error.path, error.line or 1, error.message, *remedy)
    if not is_readable(facts):
        return
    if not ledger.session.status:
        yield _unclear(facts, session.STATUS, "active")
    if session.VERDICT in ledger.session.found and not ledger.session.choice(session.VERDICT):
        yield _unclear(facts, session.VERDICT, "pending")


def _unclear(facts: SessionFacts, label: str, default: str) -> Finding:
    found = facts.ledger.session.found.get(label, [])
    message = f"{label} must be one of: {', '.join(session.FIELDS[label][1])}"
    if len({field.value for field in found}) > 1:
        message = f"{label} has different values, on lines {', '.join(str(field.line) for field in found)}"
    reset, hint = fix.ledgergate("set", label.lower(), default), values.doubt(facts.ledger.session.value(label))
    return FIELD_INVALID.at(*facts.field(label), message, reset, hint=hint if len(found) == 1 else "")


def is_readable(facts: SessionFacts) -> bool:
    return all(error.path != facts.ledger.shown(layout.SESSION) for error in facts.ledger.errors)


def untidy(facts: SessionFacts) -> Iterator[Finding]:
    """Yield the faults in fields and decisions that no gate depends on."""
    fields = facts.ledger.session
    for label, (default, options) in session.FIELDS.items():
        if label not in fields.found or label in (session.STATUS, session.VERDICT, session.LESSONS):
            continue
        if label == session.WORK_TYPE and not fields.work_types:
            message = "Work type must be a number from 1 to 7"
        elif options and not fields.value(label).lower().strip("`*_ ").startswith(options):
            message = f"{label} should be one of: {', '.join(options)}"
        else:
            continue
        reset = fix.ledgergate("set", label.lower(), default.split()[0])
        yield FIELD_INVALID.at(*facts.field(label), message, reset, severity=WARNING)
    path = facts.ledger.shown(layout.DECISIONS)
    for line, message in decisions.faults(facts.ledger.decisions):
        yield DECISION_INVALID.at(path, line, message, hint="correct that decision")


def secret(found: Secret) -> Finding:
    """Return the finding for a secret. Its fix goes back to the commit that added it, which would keep it."""
    message, steps, hint = f"the ledger holds a secret ({found.kind})", [fix.ledgergate("redact", found.path)], ""
    if found.kind == UNSCANNED:
        message = f"the file is over {limits.SCANNED_BYTES >> 20} MiB, which is too large to search for secrets"
        steps = [fix.by_hand("move it out of the ledger, and stage that")]
    if found.commit:
        hint = f"it is in commit {found.commit[:12]}, so commit again from there on"
        if found.is_in_first_commit:
            steps.insert(0, fix.git("update-ref", "-d", "HEAD"))
        else:
            steps.insert(0, fix.git("reset", "--soft", f"{found.commit[:12]}^"))
    return SECRET_IN_LEDGER.at(found.path, found.line, message, *steps, hint=hint)


def parting(folder: str) -> str:
    """Return the steps that part two sessions with one id."""
    return f"abort the merge or rebase; from the root, git mv {folder} {folder}-2; commit that; then merge, not rebase"


def lessons_rewritten(facts: SessionFacts, found: RewrittenLessons) -> Finding:
    path = facts.ledger.shown(layout.LESSONS)
    if found.is_clash:
        message = "both sides of this merge have a session of this id"
        return LESSONS_REWRITTEN.at(path, None, message, fix.by_hand(parting(facts.ledger.location.shown)))
    if found.commit:
        restore = fix.git("checkout", f"{found.commit[:12]}^", paths=[path])
    elif found.is_deleted:
        restore = fix.git("restore", "--staged", "--worktree", paths=[path])
    else:
        restore = fix.git("stash", "push", paths=[path])
    return LESSONS_REWRITTEN.at(path, found.line, "lessons are written once, and these were changed", restore)
