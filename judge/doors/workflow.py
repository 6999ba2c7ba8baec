"""A session's plan, and the verdicts of the workflow's own that bear on it."""

import posixpath
from collections.abc import Collection, Sequence

from ...adapters import places, registry
from ...adapters.model import NativePlan, Project, Record
from ...ledger.reader import Ledger
from ...repo.commits import Commit
from ...repo.errors import LedgergateError
from ...repo.repository import Repository
from ...repo.snapshot import Snapshot, Stored
from ...rules.facts import SessionFacts
from ...sessions import plans
from .source import Source


def with_plan(
    origin: Source, facts: SessionFacts, commits: list[Commit], files: Snapshot, is_current: bool = False
) -> SessionFacts:
    """Add the plan and its records. `commits` are the session's, and `files` the project as the last left it."""
    here, ledger = origin.here, facts.ledger
    changed = {change.path for commit in commits for change in commit.changes if change.new}
    written = set(filter(origin.paths.is_planning, changed))
    if here and (ignored := plans.ignored_files_of(here, ledger)) is not None:
        files, written = here.files_with_main, written.union(ignored)
    if here and is_current:
        plan = plans.in_workspace(here, ledger)
    else:
        plan = plans.in_commit(origin.repo, origin.config, ledger, files)
    facts = facts._replace(criteria=tuple(plans.binding_criteria(ledger, plan.plan)))
    try:
        return facts._replace(plan=plan, records=_records(plan.plan, files, written))
    except LedgergateError as error:
        return facts._replace(plan=plan._replace(error=error), records=tuple(plan.plan.records if plan.plan else ()))


def _records(plan: NativePlan | None, files: Snapshot, written: Collection[str]) -> tuple[Record, ...]:
    """Return the records of a session's plan, and the failures that it wrote into any other."""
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


def is_evidence(repo: Repository, ledger: Ledger, record: Record, files: Stored, base: Sequence[str]) -> bool:
    """Whether a record is a pass that the base lacks, and that every door which sees the ledger sees too."""
    if record.outcome != "passed":
        return False
    if not (entry := files.entry(record.path)):
        return not ledger.location.tracked
    return all(repo.tree(commit).entry(record.path) != entry for commit in base)
