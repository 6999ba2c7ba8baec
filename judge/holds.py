"""What stands between one session and a protected branch."""

from collections.abc import Iterable
from typing import NamedTuple

from ..ledger import reader
from ..ledger.reader import LedgerLocation
from ..repo.config import Config
from ..rules import occasions
from ..rules.catalog import in_order
from ..rules.facts import SessionFacts
from ..rules.rule import Finding, errors
from .verdict import Verdict


class Hold(NamedTuple):
    rules: tuple[str, ...] = ()  # that refuse it, in the order in which to mend them
    waits_for: tuple[str, ...] = ()  # where none does: the other sessions for which its branch is refused
    trouble: str = ""  # why the judge could not be asked
    is_over: bool = False  # it has landed, or was given up

    @property
    def is_ready(self) -> bool:
        return not any(self)


CLOSED = Hold(is_over=True)


def of_verdict(verdict: Verdict, name: str, location: LedgerLocation | None) -> Hold:
    """A gate passes an open session that has no work yet. As in `status`, it is judged as if it had some."""
    facts, faults = verdict.facts.session(name), errors(verdict.findings)
    own = [finding for finding in faults if finding.session in (name, None)]
    if location and not (facts and facts.work):
        own += _as_if_it_had_work(facts or SessionFacts(reader.read(location), verdict.facts.config))
    if own:
        return Hold(_rules(own))
    if location and reader.read_session(location).status == "superseded":
        return CLOSED
    return Hold(waits_for=tuple(dict.fromkeys(finding.session for finding in faults if finding.session)))


def of_ledger(location: LedgerLocation, config: Config) -> Hold:
    """Of an open session whose work is not to be seen."""
    return Hold(_rules(_as_if_it_had_work(SessionFacts(reader.read(location), config))))


def _as_if_it_had_work(facts: SessionFacts) -> list[Finding]:
    is_closed = facts.ledger.session.status in ("completed", "superseded")
    return [] if is_closed else errors(occasions.to_push_work(facts, protected=True))


def _rules(findings: Iterable[Finding]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(finding.rule for finding in in_order(findings)))
