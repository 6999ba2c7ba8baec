"""Rules about the review: its verdict, and the content that it saw."""

from collections.abc import Iterator

from ledgergate.ledger import pins
from ledgergate.ledger.session import VERDICT
from ledgergate.rules import fix
from ledgergate.rules.facts import Coverage, SessionFacts
from ledgergate.rules.fix import Fix
from ledgergate.rules.rule import ERROR, WARNING, Finding, Rule, count

REVIEW_PENDING = Rule(
    "review-pending",
    ERROR,
    "The work has no `ship` verdict.",
    "Work is committed after its review. Have it reviewed, then record the verdict with `ledgergate review ship`, or "
    "write `Review verdict: ship`. To save unfinished work, make a checkpoint: start the subject with `wip:`.",
)
REVIEW_BLOCKED = Rule(
    "review-blocked",
    ERROR,
    "The review's verdict is `block`.",
    "A `block` stays until a new verdict is recorded, whatever changes. Mend what the review found and review again.",
    waivable=False,
)
REVIEW_STALE = Rule(
    "review-stale",
    ERROR,
    "A work file is not as the review saw it.",
    "`ledgergate review ship` pins each changed work file. One that differs from its pin, or has none, was not "
    "reviewed; white space and the file's mode count. `ledgergate review --diff` shows what changed since. Staging, "
    "splitting into commits, rewording, squashing, and a clean rebase or merge of upstream keep the pins. A `ship` "
    "written by hand goes stale with a checkpoint made after it, and with any work after its session has landed.",
)
REVIEW_UNPINNED = Rule(
    "review-unpinned",
    ERROR,
    "The verdict was written by hand, and `require_pinned_review` is on.",
    "A hand-written `ship` is tied to no content, so an edit can't make it stale. Record it with "
    "`ledgergate review ship`.",
)
REVIEW_LEFT_OUT = Rule(
    "review-left-out",
    WARNING,
    "A reviewed file is not in the push.",
    "The review saw a change that the pushed commits lack, most often a new file that was never added. Commit it, or "
    "if it is a stray file, ignore or delete it and review again.",
)
PINNED_BY_WAIVER = (REVIEW_PENDING.name, REVIEW_STALE.name, REVIEW_UNPINNED.name)
SHIP = fix.ledgergate("review", "ship")


def staging_step(coverage: Coverage) -> tuple[Fix, ...]:
    unstaged = sorted(set(coverage.unstaged).intersection(coverage.stale))
    return (fix.git("add", paths=unstaged),) if unstaged else ()


def _stale(facts: SessionFacts, coverage: Coverage, since: str) -> Finding:
    staging = staging_step(coverage)
    if staging:
        hint = "what is staged is not the working copy, and a review is of the working copy"
    elif facts.landed:
        hint = "this session has landed; if the work is not its own, commit it apart from the change to its ledger"
    else:
        hint = "review it again first; `ledgergate review --diff` shows what changed"
    message = f"{count(len(coverage.stale), 'file')} changed after the {since}"
    return REVIEW_STALE.at(coverage.stale[0], None, message, *staging, SHIP, files=coverage.stale, hint=hint)


def _left_out(coverage: Coverage) -> Finding:
    paths = coverage.left_out
    message = f"the push leaves out {count(len(paths), 'reviewed file')}"
    if waiting := sorted(set(coverage.unstaged).intersection(paths)):
        step, hint = fix.git("add", paths=waiting), "if they are stray, ignore or delete them instead"
    else:
        step, hint = SHIP, "if the work is whole without them, have it reviewed as it is"
    return REVIEW_LEFT_OUT.at(paths[0], None, message, step, files=paths, hint=hint)


def check(facts: SessionFacts) -> Iterator[Finding]:
    fields = facts.ledger.session
    if "block" in fields.choices(VERDICT):
        hint = "mend what the review found, and have it reviewed again first"
        yield REVIEW_BLOCKED.at(*facts.field(VERDICT), "the review verdict is block", SHIP, hint=hint)
    elif fields.choice(VERDICT) == "ship":
        yield from _of_ship(facts)
    else:
        message = "the review verdict is " + ("pending" if fields.choice(VERDICT) else "not ship")
        yield REVIEW_PENDING.at(*facts.field(VERDICT), message, SHIP, hint="have the work reviewed first")
        is_waived = any(decision.waives == REVIEW_PENDING.name for decision in facts.ledger.decisions)
        if is_waived and facts.waiver and facts.waiver.stale:
            yield _stale(facts, facts.waiver, "waiver")


def _of_ship(facts: SessionFacts) -> Iterator[Finding]:
    ledger = facts.ledger
    is_pinned = ledger.pins.review is not None
    if not is_pinned and ledger.session.says_pinned and facts.work:
        message = "the review was pinned, and its pins are gone"
        yield REVIEW_STALE.at(ledger.shown(pins.NAME), 1, message, SHIP, files=facts.work)
        return
    if not is_pinned and facts.config.require_pinned_review:
        yield REVIEW_UNPINNED.at(*facts.field(VERDICT), "the verdict is not pinned to any content", SHIP)
    if facts.review.stale:
        yield _stale(facts, facts.review, "review")
    if facts.review.left_out:
        yield _left_out(facts.review)


def untracked(paths: tuple[str, ...]) -> Finding:
    message = f"no review saw {count(len(paths), 'untracked file')}, so a commit that adds one is refused"
    hint = "if they are stray, ignore or delete them instead"
    return REVIEW_STALE.at(paths[0], None, message, SHIP, files=paths, hint=hint, severity=WARNING)


def waiver_holds(facts: SessionFacts, finding: Finding) -> bool:
    """A waiver of a review rule is of content, as a review is."""
    if finding.rule not in PINNED_BY_WAIVER:
        return True
    if facts.waiver is None:
        return not facts.config.require_pinned_review
    if finding.rule == REVIEW_PENDING.name:
        return True  # `check` reports what changed since as stale.
    return not set(facts.waiver.stale).intersection(finding.files or facts.waiver.stale)
