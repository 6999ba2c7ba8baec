"""All that the rules may know about a session."""

from collections.abc import Mapping
from typing import NamedTuple

from ledgergate.adapters.model import NativePlan
from ledgergate.ledger import layout
from ledgergate.ledger.reader import Ledger
from ledgergate.repo.config import Config
from ledgergate.repo.errors import LedgergateError


class Coverage(NamedTuple):
    """How the work in question compares with one set of pins."""

    stale: tuple[str, ...] = ()
    unstaged: tuple[str, ...] = ()  # stale files whose working copy is not the staged one
    left_out: tuple[str, ...] = ()


class PlanFacts(NamedTuple):
    plan: NativePlan | None = None
    candidates: tuple[str, ...] = ()  # equally likely plans, none of them picked
    error: LedgergateError | None = None
    expected: bool = False  # the session has a spine
    missing_parts: tuple[str, ...] = ()  # of plan.md, where that is the plan


class Facts(NamedTuple):
    ledger: Ledger
    config: Config
    work: tuple[str, ...]
    review: Coverage | None  # None where there are no pins
    waiver: Coverage | None
    runs: Mapping[str, Coverage]
    written_evidence: bool
    plan: PlanFacts

    def field(self, label: str) -> tuple[str, int]:
        return self.ledger.shown(layout.SESSION), self.ledger.session.line(label)
