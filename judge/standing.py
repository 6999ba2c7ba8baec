"""Where a session stands in the working tree: what the gates would say if all of it were committed now."""

from collections.abc import Iterator
from typing import NamedTuple

from ledgergate.judge import edits, gather
from ledgergate.ledger import layout, reader
from ledgergate.ledger.reader import Home, Ledger
from ledgergate.repo import limits, quoting, upstream
from ledgergate.repo.snapshot import FILE, Folder
from ledgergate.rules import catalog, planning, records, verdicts
from ledgergate.rules.facts import Facts, PlanFacts
from ledgergate.rules.rule import ERROR, WARNING, Finding, has_errors
from ledgergate.sessions import liveness, plans, refresh
from ledgergate.sessions.workspace import Workspace


class Standing(NamedTuple):
    facts: Facts
    findings: list[Finding]
    blockers: list[Finding]  # of a commit of work
    can_push: bool  # to the branch that is checked out
    can_push_protected: bool
    has_landed: bool


def raw_files(home: Home) -> Iterator[tuple[str, bytes]]:
    """Each file of a ledger by its name there, as far as it is scanned for secrets."""
    for path in home.files.files(home.prefix):
        real = f"{home.files.resolve(home.prefix)}{path.removeprefix(home.prefix)}"
        if isinstance(home.files, Folder) and home.files.mode(real) == FILE:
            with open(f"{home.files.root}/{real}", "rb") as file:
                yield path.removeprefix(f"{home.prefix}/"), file.read(limits.SCANNED_BYTES)


def file_findings(workspace: Workspace, ledger: Ledger) -> Iterator[Finding]:
    """Secrets, and lessons that differ from the committed ones."""
    for name, data in raw_files(ledger.home):
        path = ledger.shown(name)
        for line, kind in edits.secrets_in(edits.as_text(data)):
            yield records.secret(path, line, kind, f"ledgergate redact {quoting.word(path)}")
        if name == layout.LESSONS and ledger.home.tracked:
            committed = edits.blob_text(workspace.repo, workspace.repo.tree(workspace.repo.head).entry(path))
            if changed := edits.rewritten_line(committed, edits.as_text(data)):
                yield records.lessons_rewritten(path, changed, f"git stash push -- {quoting.pathspecs(path)}")


def plan_findings(workspace: Workspace, ledger: Ledger, known: PlanFacts | None = None) -> list[Finding]:
    if refresh.is_frozen(workspace, ledger):
        return []
    prepared = refresh.prepare(workspace, ledger, known)
    plan = prepared.plan
    return [
        *planning.trouble(ledger, plan),
        *planning.inconsistencies(ledger, plan),
        *refresh.staleness(ledger, prepared),
    ]


def assess(workspace: Workspace, home: Home) -> Standing:
    repo, config, ledger = workspace.repo, workspace.config, reader.read(home)
    has_landed = ledger.session.status == "completed" and liveness.has_landed(workspace, home)
    if has_landed:
        facts = gather.without_work(repo, config, ledger, workspace.files, plans.in_workspace(workspace, ledger))
    else:
        facts = gather.for_working_tree(workspace, ledger)
    always = [*catalog.settle(file_findings(workspace, ledger), config, facts), *verdicts.of_upkeep(facts)]
    to_commit = [] if verdicts.saves_as_checkpoint(facts) else verdicts.of_work_commit(facts)
    to_branch, to_protected = (verdicts.of_push(facts, protected, False) for protected in (False, True))
    is_protected = upstream.is_protected(repo.branch or "", config.protected, workspace.upstream.defaults)
    about_plan = [
        f
        for f in plan_findings(workspace, ledger, facts.plan)
        if f.rule != planning.INDEX_STALE.name or f.fix != ("ledgergate sync",)
    ]
    about_plan = (
        [f._replace(severity=WARNING) for f in about_plan] if not ledger.session.claims_completion else about_plan
    )
    return Standing(
        facts,
        catalog.in_order([*always, *to_commit, *to_branch, *catalog.settle(about_plan, config, facts)]),
        [finding for finding in catalog.in_order([*always, *to_commit]) if finding.severity == ERROR],
        not has_errors([*always, *(to_protected if is_protected else to_branch)]),
        not has_errors([*always, *to_protected]),
        has_landed,
    )
