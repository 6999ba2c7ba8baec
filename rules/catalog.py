"""Every rule, in the order in which to mend them, and how config and waivers bear on a finding."""

from collections.abc import Iterable

from ledgergate.ledger import inline
from ledgergate.repo.config import Config
from ledgergate.rules import lifecycle, planning, records, review, verification
from ledgergate.rules.facts import Facts
from ledgergate.rules.rule import ERROR, OFF, WARNING, Finding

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
        verification.VERIFICATION_FAILED,
        verification.SECURITY_REQUIRED,
        verification.MODEL_SEPARATION,
        verification.EVIDENCE_MISSING,
        review.REVIEW_BLOCKED,
        review.REVIEW_PENDING,
        review.REVIEW_UNPINNED,
        review.REVIEW_STALE,
        review.REVIEW_LEFT_OUT,
        lifecycle.LESSONS_PENDING,
        lifecycle.SESSION_OPEN,
    )
}
_ORDER = {name: position for position, name in enumerate(RULES)}


def in_order(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(dict.fromkeys(findings), key=lambda f: (f.severity != ERROR, f.session or "", _ORDER[f.rule]))


def settle(findings: Iterable[Finding], config: Config, facts: Facts | None = None) -> list[Finding]:
    settled = []
    for finding in findings:
        chosen = config.rules.get(finding.rule)
        # Naming a rule's own default leaves its lesser cases as warnings.
        severity = finding.severity if chosen in (None, ERROR) and RULES[finding.rule].severity == ERROR else chosen
        if severity != OFF:
            finding = finding._replace(severity=severity or finding.severity)
            if finding.severity == ERROR and not finding.fix and config.waivers:
                finding = finding._replace(fix=(f'ledgergate waive {finding.rule} --reason "..."',))
            settled.append(_waived(finding._replace(session=facts.ledger.id), facts) if facts else finding)
    return in_order(settled)


def _waived(finding: Finding, facts: Facts) -> Finding:
    waiver = next((d for d in reversed(facts.ledger.decisions) if d.waives == finding.rule), None)
    if not (waiver and facts.config.waivers and RULES[finding.rule].waivable and review.waiver_holds(facts, finding)):
        return finding
    message = f'{finding.message} (waived in {waiver.id}: "{inline.plain(waiver.value("reason"))}")'
    return finding._replace(severity=WARNING, message=message, fix=(), hint="")
