"""The verdicts of the workflow's own that bear on a session."""

import posixpath
from collections.abc import Collection

from ..adapters import places, registry
from ..adapters.model import NativePlan, Project, Record
from ..ledger.reader import Ledger
from ..repo.errors import LedgergateError
from ..repo.snapshot import Snapshot
from ..rules.facts import PlanFacts
from ..sessions import plans
from .proposal import Proposal


def with_records(plan: PlanFacts, files: Snapshot, written: Collection[str]) -> tuple[PlanFacts, tuple[Record, ...]]:
    """Return the plan, with the error if a record can't be read, and the records."""
    try:
        return plan, _records(plan.plan, files, written)
    except LedgergateError as error:
        return plan._replace(error=error), tuple(plan.plan.records if plan.plan else ())


def _records(plan: NativePlan | None, files: Snapshot, written: Collection[str]) -> tuple[Record, ...]:
    """All of its plan's, and of other plans the failures that it wrote itself: it may work on several in turn."""
    project, found = Project(files), list(plan.records if plan else ())
    if plan and not plan.moves_on:
        written = {path for path in written if not places.is_part(path, plan.path)}
    names = set(map(posixpath.basename, written))
    for adapter in registry.usable() if written else ():
        for path in sorted(adapter.plans_of(project, written)) if adapter.keeps_records else ():
            if place := plans.where_now(adapter, project, path):
                own = (record for record in adapter.read(project, place).records if record.outcome == "failed")
                moved = names if place != path else ()
                found += [one for one in own if one.path in written or posixpath.basename(one.path) in moved]
    return tuple(dict.fromkeys(found))


def is_evidence(proposal: Proposal, ledger: Ledger, record: Record) -> bool:
    """A pass counts where every door that sees the ledger sees it too. One that the base has is of other work."""
    entry = proposal.files.entry(record.path)
    if record.outcome != "passed" or not entry:
        return record.outcome == "passed" and not ledger.location.tracked
    return all(proposal.repo.tree(tip).entry(record.path) != entry for tip in proposal.base)
