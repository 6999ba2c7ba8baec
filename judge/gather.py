"""Putting one session's facts together, from whichever snapshot is being judged."""

from collections.abc import Callable, Iterable

from ledgergate.judge import coverage
from ledgergate.judge.coverage import Work
from ledgergate.ledger import reader
from ledgergate.ledger.reader import Ledger
from ledgergate.repo.config import Config
from ledgergate.repo.repository import Repository
from ledgergate.repo.snapshot import Change, Snapshot
from ledgergate.rules.facts import Facts, PlanFacts
from ledgergate.sessions import branch_point
from ledgergate.sessions.workspace import Workspace


def _has_shared_evidence(repo: Repository, folder: str, name: str, files: Snapshot, landed: Iterable[str]) -> bool:
    """In the repository's own evidence folder, a file is this session's if it has its id or is new."""
    trees = [repo.tree(tip) for tip in landed]

    def is_new(path: str) -> bool:
        return not any(tree.entry(path) and tree.content(path) == files.content(path) for tree in trees)

    return reader.any_evidence_file(files, (path for path in files.files(folder) if name in path or is_new(path)))


def facts(
    repo: Repository,
    config: Config,
    ledger: Ledger,
    files: Snapshot,
    work: Work,
    landed: Callable[[], Iterable[str]],
    plan: PlanFacts,
    staged: bool = False,
) -> Facts:
    pins = ledger.pins
    review, waiver = (
        None if s is None else coverage.compare(repo, s, work, staged) for s in (pins.review, pins.waiver)
    )
    written = reader.has_written_evidence(ledger, files)
    if not written and config.evidence_dir:
        written = _has_shared_evidence(repo, config.evidence_dir, ledger.id, files, landed())
    runs = {gate: coverage.compare(repo, run.files, work, staged) for gate, run in pins.runs.items()}
    return Facts(ledger, config, tuple(sorted(work.files)), review, waiver, runs, written, plan)


def without_work(
    repo: Repository, config: Config, ledger: Ledger, files: Snapshot, plan: PlanFacts | None = None
) -> Facts:
    return facts(repo, config, ledger, files, Work({}, lambda: repo.tree(None)), tuple, plan or PlanFacts())


def for_commit(workspace: Workspace, ledger: Ledger, changes: Iterable[Change], claims: bool) -> Facts:
    """The plan is read only for a completion that this commit claims."""
    repo, plan = workspace.repo, PlanFacts()
    if claims and ledger.session.claims_completion:
        from ledgergate.sessions import plans

        plan = plans.in_workspace(workspace, ledger)
    work = Work(
        {change.path: change.new for change in changes}, lambda: repo.tree(branch_point.base_commit(workspace, ledger))
    )
    return facts(
        repo, workspace.config, ledger, workspace.files, work, lambda: workspace.upstream.tips, plan, staged=True
    )


def for_working_tree(workspace: Workspace, ledger: Ledger) -> Facts:
    from ledgergate.sessions import plans

    work, plan = coverage.in_working_tree(workspace, ledger), plans.in_workspace(workspace, ledger)
    return facts(workspace.repo, workspace.config, ledger, workspace.files, work, lambda: workspace.upstream.tips, plan)
