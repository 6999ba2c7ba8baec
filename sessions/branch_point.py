"""Where a session's work branched off."""

from ledgergate.ledger.reader import Ledger
from ledgergate.sessions import liveness
from ledgergate.sessions.workspace import Workspace


def base_commit(workspace: Workspace, ledger: Ledger) -> str | None:
    """The merge-base with the remote's default branch; without one, where the session began."""
    repo, upstream = workspace.repo, workspace.upstream
    if not repo.head:
        return None
    heads = [repo.head, *repo.merge_heads]
    if upstream.tips:
        return repo.merge_base(heads, upstream.tips)
    first = None
    if not ledger.pins.start:
        searches = [(*liveness.trailer_search(ledger.id), repo.head, "--")]
        searches += [(repo.head, "--", f":(literal){ledger.home.prefix}")] * ledger.home.tracked
        oldest = [commit for search in searches for commit in repo.git.text("rev-list", *search).split()[-1:]]
        first = repo.merge_base(oldest[:1], oldest[-1:])
    start = ledger.pins.start.commit if ledger.pins.start else repo.commit(f"{first}^") if first else repo.head
    base = repo.merge_base(heads, [start]) if start and repo.commit(start) else None
    local = repo.commit(upstream.local_default) if upstream.local_default not in (None, repo.branch) else None
    if local and not repo.git.text("rev-list", "-1", *liveness.trailer_search(ledger.id), local, "--"):
        # On a branch, the local default branch is the upstream.
        forked = repo.merge_base(heads, [local])
        return forked if forked and (not base or repo.contains(forked, base) or repo.contains(base, forked)) else base
    return base
