"""The two tables: what a commit and a push need of a session."""

from collections.abc import Iterator

from ledgergate.ledger.session import VERDICT
from ledgergate.rules import lifecycle, planning, records, review, verification
from ledgergate.rules.catalog import settle
from ledgergate.rules.facts import Facts
from ledgergate.rules.rule import ERROR, WARNING, Finding, has_errors


def _clearance(facts: Facts, with_lessons: bool = True) -> Iterator[Finding]:
    yield from records.unreadable(facts)
    if records.is_readable(facts):
        yield from verification.failed_gates(facts)
        yield from verification.security(facts)
        yield from verification.separation(facts)
        yield from review.check(facts)
        if with_lessons:
            yield from lifecycle.lessons(facts)


def _completion(facts: Facts) -> Iterator[Finding]:
    yield from _clearance(facts)
    if records.is_readable(facts):
        yield from planning.trouble(facts.ledger, facts.plan)
        yield from planning.completeness(facts)
        yield from verification.evidence(facts)


def to_complete(facts: Facts) -> list[Finding]:
    """What stands between the session and a right completion that covers its work."""
    return settle(_completion(facts), facts.config, facts)


def of_claim(facts: Facts) -> list[Finding]:
    """For a ledger that changes without work: it may say anything but a false `completed`."""
    if facts.ledger.session.claims_completion:
        return [finding for finding in to_complete(facts) if finding.rule != review.REVIEW_STALE.name]
    return [finding._replace(severity=WARNING) for finding in settle(records.unreadable(facts), facts.config, facts)]


def of_upkeep(facts: Facts) -> list[Finding]:
    return settle(records.untidy(facts), facts.config, facts)


def saves_as_checkpoint(facts: Facts) -> bool:
    """Under `checkpoints: build`, work before the review is a checkpoint without saying so."""
    read = facts.ledger.session
    is_building = read.choice(VERDICT) == "pending" and read.status not in (None, "completed")
    return facts.config.checkpoints == "build" and is_building and not facts.ledger.errors


def of_work_commit(facts: Facts) -> list[Finding]:
    if facts.ledger.session.claims_completion:
        return to_complete(facts)
    return settle(_clearance(facts, facts.config.lessons_gate == "commit"), facts.config, facts)


def of_push(facts: Facts, protected: bool, ends_in_checkpoint: bool, claims_anew: bool = True) -> list[Finding]:
    """For a session with work. `claims_anew` is false where its ledger has not changed since before the checkpoint."""
    read = facts.ledger.session
    if read.status == "superseded":
        return settle([lifecycle.superseded(facts)] if protected and facts.work else [], facts.config, facts)
    if read.claims_completion:
        findings = to_complete(facts)
    else:
        unfinished = [lifecycle.still_open(facts)] if protected and read.status else []
        findings = settle([*_clearance(facts), *unfinished], facts.config, facts)
    if protected or not ends_in_checkpoint or facts.config.checkpoints == "never" or not has_errors(findings):
        return findings
    if not read.claims_completion:
        return []
    # The claim was true when it was made, and the checkpoint says that what came later is unfinished.
    excused = {f for f in findings if f.rule == verification.EVIDENCE_MISSING.name and f.files and not claims_anew}
    return [finding for finding in of_claim(facts) if finding.severity == ERROR and finding not in excused]
