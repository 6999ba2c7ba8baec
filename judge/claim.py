"""Judging a ledger that changes without work, the same way at both gates."""

from collections.abc import Callable, Iterable

from ledgergate.judge import gather
from ledgergate.ledger import reader
from ledgergate.repo.repository import Repository
from ledgergate.rules import verdicts
from ledgergate.rules.facts import Facts
from ledgergate.rules.rule import Finding, has_errors
from ledgergate.sessions import liveness


def new_faults(repo: Repository, facts: Facts, folder: str, landed: Callable[[], Iterable[str]]) -> list[Finding]:
    """Faults that the ledger had when it landed are not this change's."""
    findings = verdicts.of_claim(facts)
    copy = liveness.landed_copy(repo, landed(), folder, facts.ledger.id) if has_errors(findings) else None
    if not copy:
        return findings
    before = verdicts.of_claim(gather.without_work(repo, facts.config, reader.read(copy), copy.files))
    return [finding for finding in findings if finding.rule not in {old.rule for old in before}]
