"""Every rule, in the order in which to mend them, and how config and waivers bear on a finding."""

from collections.abc import Iterable

from ..ledger import inline
from ..repo.config import Config
from . import checks, fix, lifecycle, planning, proof, records, review, verification
from .facts import SessionFacts
from .rule import ERROR, OFF, WARNING, Finding

RULES = {
    rule.name: rule
    for rule in (
        lifecycle.SESSION_AMBIGUOUS,
        lifecycle.SESSION_REQUIRED,
        records.LESSONS_REWRITTEN,
        records.SECRET_IN_LEDGER,
        records.FIELD_INVALID,
        records.DECISION_INVALID,
        planning.PLAN_MISSING,
        planning.INDEX_STALE,
        planning.PLAN_INCONSISTENT,
        planning.PLAN_INCOMPLETE,
        planning.WORKFLOW_GATE_FAILED,
        verification.VERIFICATION_FAILED,
        checks.CHECK_REQUIRED,
        proof.FIX_UNPROVEN,
        verification.SECURITY_REQUIRED,
        verification.MODEL_SEPARATION,
        verification.EVIDENCE_MISSING,
        review.REVIEW_BLOCKED,
        review.REVIEW_PENDING,
        review.REVIEW_NOT_RUN,
        review.REVIEW_UNPINNED,
        review.REVIEW_STALE,
        review.REVIEW_LEFT_OUT,
        lifecycle.LESSONS_PENDING,
        lifecycle.SESSION_OPEN,
    )
}
_ORDER = {name: position for position, name in enumerate(RULES)}


def in_order(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(dict.fromkeys(findings), key=lambda f: (not f.is_error, f.session or "", _ORDER[f.rule]))


def apply_config(findings: Iterable[Finding], config: Config) -> list[Finding]:
    """Give each finding the severity that the config asks for, and drop those that it turns off."""
    kept = []
    for finding in findings:
        chosen = config.rules.get(finding.rule)
        # Naming a rule's own default leaves its lesser cases as warnings.
        if chosen is None or chosen == RULES[finding.rule].severity == ERROR:
            chosen = finding.severity
        if chosen == ERROR and not finding.fix and config.waivers and RULES[finding.rule].waivable:
            finding = finding._replace(fix=(fix.ledgergate("waive", finding.rule, "--reason", fix.WORDS),))
        if chosen != OFF:
            kept.append(finding._replace(severity=chosen))
    return in_order(kept)


def apply_config_and_waivers(findings: Iterable[Finding], facts: SessionFacts) -> list[Finding]:
    """Return one session's findings, each naming it, with the severities that the config and its waivers give."""
    configured = apply_config(findings, facts.config)
    return in_order(_waived(finding._replace(session=facts.ledger.id), facts) for finding in configured)


def _waived(finding: Finding, facts: SessionFacts) -> Finding:
    if not RULES[finding.rule].waivable:
        return finding
    waiver = facts.ledger.waiver(finding.rule, facts.config)
    if not waiver and facts.config.waivers and any(one.waives == finding.rule for one in facts.ledger.decisions):
        typed = f"with `reviewers` set, its waiver counts only if `ledgergate waive {finding.rule}` recorded it"
        return finding._replace(hint="; ".join(filter(None, [finding.hint, typed])))
    if not (waiver and review.waiver_holds(facts, finding)):
        return finding
    message = f'{finding.message} (waived in {waiver.id}: "{inline.plain(waiver.value("reason"))}")'
    return finding._replace(severity=WARNING, message=message, fix=(), hint="")
