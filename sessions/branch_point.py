"""Where a session's work branched off."""

from ledgergate.ledger.reader import Ledger
from ledgergate.repo import search
from ledgergate.repo.repository import Repository
from ledgergate.sessions.workspace import Workspace


def base_commit(workspace: Workspace, ledger: Ledger) -> str | None:
    """The merge-base with the protected branches. Where no remote has one, it is where the session began."""
    repo, upstream = workspace.repo, workspace.upstream
    if not repo.head:
        return None
    heads = [repo.head, *repo.merge_heads]
    if upstream.tips:
        return repo.merge_base(heads, upstream.tips)
    start = ledger.pins.start.commit if ledger.pins.start else _before_first_trace(repo, repo.head, ledger)
    began = repo.merge_base(heads, [start]) if start and repo.commit(start) else None
    local = repo.commit(upstream.local_default) if upstream.local_default not in (None, repo.branch) else None
    if not local or search.newest_naming(repo, ledger.id, [local]):
        return began
    # On a branch, the local default branch is the upstream.
    forked = repo.merge_base(heads, [local])
    is_on_one_line = forked and (not began or repo.contains(forked, began) or repo.contains(began, forked))
    return forked if is_on_one_line else began


def _before_first_trace(repo: Repository, head: str, ledger: Ledger) -> str | None:
    """A hand-written ledger records no start. The commit before the first that names or holds it stands in."""
    traces = [search.oldest_naming(repo, ledger.id, head)]
    if ledger.location.tracked:
        traces.append(search.oldest_changing(repo, ledger.location.prefix, head))
    oldest = list(filter(None, traces))
    first = repo.merge_base(oldest[:1], oldest[-1:])
    return repo.commit(f"{first}^") if first else head
