"""The pre-commit hook: a fresh index in the commit being made, and no unstaged text staged or lost."""

from ledgergate.ledger import reader
from ledgergate.ledger.reader import Home
from ledgergate.repo import staging
from ledgergate.report import findings as report
from ledgergate.rules import planning
from ledgergate.rules.rule import WARNING, Finding, has_errors
from ledgergate.sessions import current as resolution
from ledgergate.sessions import refresh
from ledgergate.sessions.workspace import Workspace


def _carry_staged_ledger(workspace: Workspace, direct: bool) -> None:
    """`git commit -- PATHS` leaves out all else that is staged. The session's ledger has to go along."""
    repo = workspace.repo
    pending = staging.pending_index(repo)
    if not pending:
        return
    waiting = [c for c in repo.index_changes(repo.head, pending) if c.new != repo.index.entry(c.path)]
    names = workspace.paths.touched(waiting)
    if not names:
        return
    own = (
        resolution.named_in_environment()
        or next(iter(workspace.paths.touched(repo.staged)), None)
        or workspace.selected
    )
    own = own if own in names or len(names) > 1 or (own and resolution.resolve(workspace, None, ()).home) else names[0]
    carried = [change for change in waiting if own and workspace.paths.session_of(change.path) == own]
    if carried:
        staging.apply(repo, repo.git, carried)
    if not direct:
        # The manager has put these files back as HEAD has them, and would take the difference for our edit.
        staging.ignore_working_files(repo.git, [change.path for change in carried if change.new])


def _sync(workspace: Workspace, home: Home, direct: bool, is_touched: bool) -> list[Finding]:
    ledger = reader.read(home)
    if refresh.is_frozen(workspace, ledger) or (ledger.session.spine == "none" and not is_touched):
        return []
    prepared = refresh.prepare(workspace, ledger)
    # For a completion, the commit gate reports trouble with the plan.
    trouble = [] if ledger.session.claims_completion else planning.trouble(ledger, prepared.plan)
    findings = [finding._replace(severity=WARNING) for finding in trouble]
    changed, obstacles = refresh.apply(workspace, home, prepared.edits, direct)
    findings += [*obstacles, *(planning.inconsistencies(ledger, prepared.plan) if changed else ())]
    return refresh.settle(workspace, ledger, findings)


def run(workspace: Workspace, direct: bool) -> int:
    repo = workspace.repo
    if repo.rebasing:  # Later commits of the rebase would conflict with a new index.
        return 0
    _carry_staged_ledger(workspace, direct)
    touched = workspace.paths.touched(repo.own_changes())
    found = resolution.resolve(workspace, resolution.named_in_environment(), touched)
    names = [found.home.id] if found.home else [name for name in found.candidates if name in touched]
    findings = []
    for name in names:
        if home := workspace.home(name):
            findings += _sync(workspace, home, direct, name in touched)
    refused = has_errors(findings)
    report.show(workspace, f"commit refused for session {findings[0].session}" if refused else None, findings)
    return int(refused)
