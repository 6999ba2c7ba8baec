"""What each occasion asks of a change: the one place where rules are put together into a verdict."""

from collections.abc import Iterable, Iterator

from ..ledger.reader import Ledger
from ..ledger.session import VERDICT
from ..repo.config import Config
from . import checks, lifecycle, planning, proof, records, review, verification
from .catalog import apply_config, apply_config_and_waivers, in_order
from .facts import ChangeFacts, LooseWork, Secret, SessionFacts
from .rule import Finding, as_warnings, errors

COMMIT, PUSH, PROTECTED_PUSH = "commit", "push", "protected push"
AUDIT = "audit"  # of ledgers as they are, whatever changed them


def findings(change: ChangeFacts, occasion: str) -> list[Finding]:
    loose = [work for work in change.loose_work if _needs_review(work, change.config, occasion)]
    refused = {work.session for work in loose}
    general = [
        *lifecycle.missing_session(change),
        *(lifecycle.unseen(name) for name in change.unseen_sessions if name not in refused),
        *(lifecycle.loose(work, change.config) for work in loose),
        *_secrets(change.secrets, occasion),
    ]
    if change.candidates:
        general.append(lifecycle.ambiguous(change.candidates))
    if change.untracked:
        general.append(review.untracked(change.untracked, change.config))
    of_sessions = (finding for facts in change.sessions for finding in _of_session(facts, occasion))
    return in_order([*apply_config(general, change.config), *of_sessions])


def saves_as_checkpoint(ledger: Ledger, config: Config) -> bool:
    """Whether work is a checkpoint without saying so, as it is before a `ship` under `checkpoints: build`."""
    fields = ledger.session
    is_building = fields.choice(VERDICT) in ("pending", "block") and fields.status not in (None, "completed")
    return config.checkpoints == "build" and is_building and not ledger.errors


def passes_only_as_checkpoint(facts: SessionFacts) -> bool:
    """Whether a commit of the session's work would be refused if it were no checkpoint."""
    is_saved = facts.work and facts.ledger.session.status != "superseded" and _is_excused_by_checkpoint(facts)
    return bool(is_saved and errors(to_commit_work(facts)))


def to_complete(facts: SessionFacts) -> list[Finding]:
    """Return what stands between the session and a right completion that covers its work."""
    found = list(_clearance(facts))
    if records.is_readable(facts):
        found += [*planning.trouble(facts), *planning.completeness(facts), *planning.workflow_gates(facts)]
        found += [*verification.evidence(facts), *review.unasked(facts)]
    return apply_config_and_waivers(found, facts)


def to_be_reviewed(facts: SessionFacts) -> list[Finding]:
    """Return what would stand in the way of completion whatever a review said."""
    found = [*records.unreadable(facts), *map(records.secret, facts.secrets)]
    if records.is_readable(facts):
        found += [*verification.failed_gates(facts), *checks.required(facts), *verification.security(facts)]
        found += proof.of_fix(facts)
        found += [*planning.failed_adapter(facts), *planning.open_tasks(facts), *planning.workflow_gates(facts)]
    return apply_config_and_waivers((finding for finding in found if review.RUN not in finding.fix), facts)


def of_review_alone(facts: SessionFacts) -> list[Finding]:
    return apply_config_and_waivers(review.check(facts), facts)


def is_rightly_completed(facts: SessionFacts) -> bool:
    return facts.ledger.session.claims_completion and not errors(to_complete(facts))


def to_commit_work(facts: SessionFacts) -> list[Finding]:
    """Return what a commit of work needs, unless it is a checkpoint. It may leave reviewed files for the next."""
    facts = facts._replace(review=facts.review._replace(left_out=()))
    if facts.ledger.session.claims_completion:
        return to_complete(facts)
    return apply_config_and_waivers(_clearance(facts, with_lessons=facts.config.lessons_gate == "commit"), facts)


def to_push_work(facts: SessionFacts, protected: bool) -> list[Finding]:
    """Return what a push of work needs, unless it ends in a checkpoint and its ref is not protected."""
    fields = facts.ledger.session
    if fields.status == "superseded":
        is_refused = protected and facts.review.stale
        return apply_config_and_waivers([lifecycle.superseded(facts)], facts) if is_refused else []
    if fields.claims_completion:
        return to_complete(facts)
    found = list(_clearance(facts))
    if protected and fields.status:
        found.append(lifecycle.still_open(facts))
    return apply_config_and_waivers(found, facts)


def upkeep(facts: SessionFacts) -> list[Finding]:
    return apply_config_and_waivers(records.untidy(facts), facts)


def _needs_review(work: LooseWork, config: Config, occasion: str) -> bool:
    is_excused = work.ends_in_checkpoint and config.checkpoints != "never"
    return occasion == PROTECTED_PUSH or (work.is_new and not is_excused)


def _secrets(secrets: Iterable[Secret], occasion: str) -> list[Finding]:
    return [records.secret(secret) for secret in secrets if secret.is_new or occasion == PROTECTED_PUSH]


def _of_session(facts: SessionFacts, occasion: str) -> list[Finding]:
    about_records = _secrets(facts.secrets, occasion)
    rewritten = facts.rewritten_lessons
    if rewritten and (rewritten.is_new or occasion == PROTECTED_PUSH):
        about_records.append(records.lessons_rewritten(facts, rewritten))
    by_occasion = {COMMIT: _at_commit, PUSH: _at_push, PROTECTED_PUSH: _at_protected_push, AUDIT: _at_audit}
    return [*apply_config_and_waivers(about_records, facts), *by_occasion[occasion](facts)]


def _at_commit(facts: SessionFacts) -> Iterator[Finding]:
    is_excused = facts.ledger.session.status == "superseded" or _is_excused_by_checkpoint(facts)
    if facts.work and not is_excused:
        yield from to_commit_work(facts)
    elif facts.changes_ledger:
        yield from _false_claim(facts)
    if facts.changes_ledger:
        yield from upkeep(facts)
    elif facts.has_new_work:
        yield from errors(upkeep(facts))


def _at_push(facts: SessionFacts) -> Iterator[Finding]:
    newly_claims = facts.newly_changes_ledger and facts.ledger.session.claims_completion
    if facts.work and (facts.has_new_work or newly_claims):
        found = to_push_work(facts, protected=False)
        yield from _despite_checkpoint(facts) if errors(found) and _is_excused_by_checkpoint(facts) else found
    elif facts.newly_changes_ledger:
        yield from _false_claim(facts)
    if facts.has_new_work or facts.newly_changes_ledger:
        yield from errors(upkeep(facts))


def _at_protected_push(facts: SessionFacts) -> Iterator[Finding]:
    if facts.work:
        yield from to_push_work(facts, protected=True)
    elif facts.changes_ledger:
        yield from _false_claim(facts)
    if facts.work or facts.changes_ledger:
        yield from errors(upkeep(facts))


def _at_audit(facts: SessionFacts) -> Iterator[Finding]:
    """Yield the faults of a ledger as it is. To be open is none."""
    yield from apply_config_and_waivers(records.unreadable(facts), facts)
    yield from upkeep(facts)
    if facts.ledger.session.claims_completion:
        yield from to_complete(facts)


def _is_excused_by_checkpoint(facts: SessionFacts) -> bool:
    return facts.ends_in_checkpoint and facts.config.checkpoints != "never"


def _despite_checkpoint(facts: SessionFacts) -> list[Finding]:
    """Return the errors of a false `completed`, which no checkpoint excuses."""
    if not facts.ledger.session.claims_completion:
        return []
    if facts.changes_ledger_since_checkpoint:
        return errors(_claim(facts))
    # The claim was true when it was made, and the checkpoint says that what came later is untested.
    return errors(_claim(facts._replace(work=(), runs={})))


def _false_claim(facts: SessionFacts) -> list[Finding]:
    """Return the faults of a ledger that changes without work, but for those that it had when it landed."""
    found = _claim(facts)
    if not (facts.landed and errors(found)):
        return found
    as_landed = SessionFacts(
        facts.landed.ledger, facts.config, written_evidence=facts.landed.written_evidence, records=facts.records
    )
    old_faults = {finding.rule for finding in _claim(as_landed)}
    return [finding for finding in found if finding.rule not in old_faults]


def _claim(facts: SessionFacts) -> list[Finding]:
    """Return the faults in what a ledger says. Only those of a false `completed` are errors."""
    if not facts.ledger.session.claims_completion:
        return as_warnings(apply_config_and_waivers(records.unreadable(facts), facts))
    about_work = (review.REVIEW_STALE.name, review.REVIEW_LEFT_OUT.name)
    return [finding for finding in to_complete(facts) if finding.rule not in about_work]


def _clearance(facts: SessionFacts, with_lessons: bool = True) -> Iterator[Finding]:
    yield from records.unreadable(facts)
    if records.is_readable(facts):
        yield from verification.failed_gates(facts)
        yield from checks.required(facts)
        yield from proof.of_fix(facts)
        yield from verification.security(facts)
        yield from verification.separation(facts)
        yield from review.check(facts)
        if with_lessons:
            yield from lifecycle.lessons(facts)
