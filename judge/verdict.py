"""The judge. Every door comes here with a base, a tip and an occasion."""

from collections.abc import Iterable
from typing import NamedTuple

from ..ledger.reader import Ledger
from ..rules import occasions
from ..rules.facts import ChangeFacts
from ..rules.rule import Finding, errors
from .gather import Gatherer
from .proposal import Proposal


class Verdict(NamedTuple):
    facts: ChangeFacts
    occasion: str
    gatherer: Gatherer  # for a report, which tells more of the change than the rules ask

    @property
    def findings(self) -> list[Finding]:
        return occasions.findings(self.facts, self.occasion)

    @property
    def refuses(self) -> bool:
        return bool(errors(self.findings))

    def at(self, occasion: str) -> "Verdict":
        """Of the same change at another occasion."""
        return self._replace(occasion=occasion)

    def knowing(self, facts: ChangeFacts) -> "Verdict":
        """With the facts amended by what only its door knows."""
        return self._replace(facts=facts)


def judge(proposal: Proposal, occasion: str, assumed: Iterable[Ledger] = ()) -> Verdict:
    """`assumed` are ledgers that stand in for the stored ones."""
    gatherer = Gatherer(proposal, assumed)
    return Verdict(gatherer.facts(), occasion, gatherer)
