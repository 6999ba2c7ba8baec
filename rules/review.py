"""Rules about the review: its verdict, and the content that it saw."""

from collections.abc import Iterator

from ledgergate.ledger import pins
from ledgergate.ledger.session import VERDICT
from ledgergate.repo import quoting
from ledgergate.rules.facts import Coverage, Facts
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
    "splitting into commits of whole files, rewording, squashing, and a clean rebase or merge of upstream keep the "
    "pins.",
)
REVIEW_UNPINNED = Rule(
    "review-unpinned",
    ERROR,
    "The verdict was written by hand, and `require_pinned_review` is on.",
    "A hand-written `ship` is tied to no content, so it can't go stale. Record it with `ledgergate review ship`.",
)
REVIEW_LEFT_OUT = Rule(
    "review-left-out",
    WARNING,
    "A reviewed file is not in the push.",
    "The review saw a change that the pushed commits lack, most often a new file that was never added. Commit it, or "
    "if it is a stray file, ignore or delete it and review again.",
)
PINNED_BY_WAIVER = (REVIEW_PENDING.name, REVIEW_STALE.name, REVIEW_UNPINNED.name)
_SHIP = "ledgergate review ship"


def _adding(paths: tuple[str, ...]) -> str:
    return f"git add -- {quoting.pathspecs(*paths)}"


def staging_step(coverage: Coverage) -> tuple[str, ...]:
    return (_adding(coverage.unstaged),) if coverage.unstaged else ()


def _stale(coverage: Coverage, since: str) -> Finding:
    hint = "review it again first; `ledgergate review --diff` shows what changed"
    if coverage.unstaged:
        hint = "what is staged is not the working copy, and a review is of the working copy"
    message = f"{count(len(coverage.stale), 'file')} changed after the {since}"
    return REVIEW_STALE.at(
        coverage.stale[0], None, message, *staging_step(coverage), _SHIP, files=coverage.stale, hint=hint
    )


def check(facts: Facts) -> Iterator[Finding]:
    read = facts.ledger.session
    if "block" in read.choices(VERDICT):
        hint = "mend what the review found, and have it reviewed again first"
        yield REVIEW_BLOCKED.at(*facts.field(VERDICT), "the review verdict is block", _SHIP, hint=hint)
    elif read.choice(VERDICT) != "ship":
        message = "the review verdict is " + ("pending" if read.choice(VERDICT) else "not ship")
        yield REVIEW_PENDING.at(*facts.field(VERDICT), message, _SHIP, hint="have the work reviewed first")
        if facts.waiver and facts.waiver.stale and any(d.waives == REVIEW_PENDING.name for d in facts.ledger.decisions):
            yield _stale(facts.waiver, "waiver")
    elif facts.review:
        if facts.review.stale:
            yield _stale(facts.review, "review")
        if left := facts.review.left_out:
            message = f"the push leaves out {count(len(left), 'reviewed file')}"
            hint = "if they are stray, ignore or delete them instead"
            yield REVIEW_LEFT_OUT.at(left[0], None, message, _adding(left), files=left, hint=hint)
    elif read.says_pinned and facts.work:
        path = facts.ledger.shown(pins.NAME)
        yield REVIEW_STALE.at(path, 1, "the review was pinned, and its pins are gone", _SHIP, files=facts.work)
    elif facts.config.require_pinned_review:
        yield REVIEW_UNPINNED.at(*facts.field(VERDICT), "the verdict is not pinned to any content", _SHIP)


def waiver_holds(facts: Facts, finding: Finding) -> bool:
    """A waiver of a review rule is of content, as a review is."""
    if finding.rule not in PINNED_BY_WAIVER:
        return True
    if facts.waiver is None:
        return not facts.config.require_pinned_review
    if finding.rule == REVIEW_PENDING.name:
        return True  # `check` reports what changed since as stale.
    return not set(facts.waiver.stale).intersection(finding.files or facts.waiver.stale)
