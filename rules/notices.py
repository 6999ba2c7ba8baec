"""What is said about one session apart from a gate's verdict: when its plan's index is refreshed, or shown."""

from ..adapters.registry import AdapterFailed
from ..ledger import rounds
from ..ledger.rounds import Round
from ..ledger.session import OPEN
from ..repo.snapshot import OutsideRepository
from . import checks, lifecycle, occasions, planning, review, verification
from .catalog import apply_config, apply_config_and_waivers
from .facts import ChangeFacts, SessionFacts
from .rule import ERROR, Finding, as_warnings, errors


def of_sync_hook(facts: SessionFacts, changed: bool) -> list[Finding]:
    """Return the pre-commit hook's findings. It speaks of the plan's contents only when they changed."""
    found = list(planning.index_obstacles(facts))
    if not facts.ledger.session.claims_completion:  # For a completion, the commit gate reports it.
        found += list(planning.failed_adapter(facts)) or as_warnings(planning.trouble(facts))
    if changed:
        found += planning.inconsistencies(facts)
    return apply_config_and_waivers(found, facts)


def of_plan(facts: SessionFacts) -> list[Finding]:
    return apply_config_and_waivers([*_about_plan(facts), *planning.stale_index(facts)], facts)


def of_sync(facts: SessionFacts) -> list[Finding]:
    """Return the findings of `sync`, for which an index that is not fresh is an error."""
    found = apply_config([*planning.index_obstacles(facts), *planning.stale_index(facts)], facts.config)
    others = apply_config_and_waivers([*_trouble_so_far(facts), *planning.inconsistencies(facts)], facts)
    return [*(finding._replace(severity=ERROR, session=facts.ledger.id) for finding in found), *others]


def of_status(facts: SessionFacts) -> list[Finding]:
    """Return what `status` says of the plan. A stale index is left out, since the next commit refreshes it."""
    found = [*_about_plan(facts), *planning.workflow_gates(facts)]
    return apply_config_and_waivers(found if facts.ledger.session.claims_completion else as_warnings(found), facts)


def of_adapter(facts: SessionFacts) -> list[Finding]:
    return apply_config_and_waivers(planning.failed_adapter(facts), facts)


def of_review(facts: SessionFacts) -> list[Finding]:
    """Return a clash of models as a warning. The verdict is recorded anyway, and the gates refuse it later."""
    return as_warnings(apply_config_and_waivers(verification.separation(facts), facts))


def of_typed_ship(facts: SessionFacts, given: Round) -> list[Finding]:
    """Return the findings that keep a typed ship from being recorded in the place of an earned verdict."""
    if rounds.persons_block(facts.ledger.pins.rounds) and not given.is_by_a_person:
        return apply_config_and_waivers(review.check(facts), facts)
    return apply_config_and_waivers(review.not_run(facts, given), facts)


def of_failed_checks(facts: SessionFacts) -> list[Finding]:
    """Return the findings of the checks that failed, and none for those that were not reached."""
    failed = {name: check for name, check in facts.config.checks.items() if checks.has_failed(facts.ledger, name)}
    facts = facts._replace(config=facts.config._replace(checks=failed))
    return apply_config_and_waivers([*verification.failed_gates(facts), *checks.required(facts)], facts)


def of_setbacks(facts: SessionFacts) -> list[Finding]:
    """Return the errors of a session's work that come of a failed run or of a block."""
    blocked = (finding for finding in review.check(facts) if finding.rule == review.REVIEW_BLOCKED.name)
    return errors([*of_failed_checks(facts), *apply_config_and_waivers(blocked, facts)]) if facts.work else []


def of_uncleared_work(change: ChangeFacts) -> list[Finding]:
    """Return why a protected ref would refuse the work, but for a session's being open. A new file counts too."""
    with_work = change._replace(sessions=tuple(facts for facts in change.sessions if facts.work))
    still_open = {facts.ledger.id for facts in change.sessions if facts.ledger.session.status in OPEN}
    found = errors(occasions.findings(with_work, occasions.PROTECTED_PUSH))
    faults = [one for one in found if not (one.rule == lifecycle.SESSION_OPEN.name and one.session in still_open)]
    return [*faults, *([review.untracked(change.untracked, change.config)] if change.untracked else [])]


def _about_plan(facts: SessionFacts) -> list[Finding]:
    return [*_trouble_so_far(facts), *planning.inconsistencies(facts), *planning.index_obstacles(facts)]


def _trouble_so_far(facts: SessionFacts) -> list[Finding]:
    """Return why the plan can't be found or read: a warning, unless its adapter failed or its path leads out."""
    found = list(planning.trouble(facts))
    return found if isinstance(facts.plan.error, AdapterFailed | OutsideRepository) else as_warnings(found)
