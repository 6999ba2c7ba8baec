"""Where a session's work branched off."""

from ..ledger.reader import Ledger
from ..repo import bases, search
from ..repo.repository import Repository
from .workspace import Workspace


def base_commit(workspace: Workspace, ledger: Ledger) -> str | None:
    """Return the merge base with the protected branches. Where the remote has none, return where the session began."""
    repo, base = workspace.repo, workspace.base
    if not repo.head:
        return None
    heads = [repo.head, *repo.merge_heads]
    if base.branch_commits:
        protected = (branch.commit for branch in bases.matching(repo, workspace.config.protected))
        return repo.merge_base(heads, dict.fromkeys([*base.branch_commits, *protected]))
    start = ledger.pins.start.commit if ledger.pins.start else _before_first_trace(repo, repo.head, ledger)
    began = repo.merge_base(heads, [start]) if start and repo.commit(start) else None
    local = repo.commit(base.local_default) if base.local_default not in (None, repo.branch) else None
    if not local or search.newest_naming(repo, ledger.id, [local]):
        return began
    # On a branch, the local default branch is the base.
    forked = repo.merge_base(heads, [local])
    is_on_one_line = forked and (not began or repo.contains(forked, began) or repo.contains(began, forked))
    return forked if is_on_one_line else began


def _before_first_trace(repo: Repository, head: str, ledger: Ledger) -> str | None:
    """Return the commit before the first that names or holds a ledger. A hand-written one records no start."""
    traces = [search.oldest_naming(repo, ledger.id, head)]
    if ledger.location.tracked:
        traces.append(search.oldest_changing(repo, ledger.location.prefix, head))
    oldest = list(filter(None, traces))
    first = repo.merge_base(oldest[:1], oldest[-1:])
    return repo.commit(f"{first}^") if first else head
