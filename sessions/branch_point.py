"""Where a session's work branched off."""

from ..ledger.reader import Ledger
from ..repo import history, message, search, upstream
from ..repo.repository import Repository
from .slug import slug
from .workspace import Workspace

_LAST_COMMITS = 3


def base_commit(workspace: Workspace, ledger: Ledger) -> str | None:
    """The merge-base with the protected branches. Where no remote has one, it is where the session began."""
    repo, known = workspace.repo, workspace.upstream
    if not repo.head:
        return None
    heads = [repo.head, *repo.merge_heads]
    if known.tips:
        return repo.merge_base(heads, known.tips)
    start = ledger.pins.start.commit if ledger.pins.start else _before_first_trace(repo, repo.head, ledger)
    began = repo.merge_base(heads, [start]) if start and repo.commit(start) else None
    local = repo.commit(known.local_default) if known.local_default not in (None, repo.branch) else None
    if not local or search.newest_naming(repo, ledger.id, [local]):
        return began
    # On a branch, the local default branch is the upstream.
    forked = repo.merge_base(heads, [local])
    is_on_one_line = forked and (not began or repo.contains(forked, began) or repo.contains(began, forked))
    return forked if is_on_one_line else began


def for_plans(workspace: Workspace, ledger: Ledger) -> str | None:
    """Like `base_commit`, but a session that is named after one of the last commits is about that commit too."""
    repo, base = workspace.repo, base_commit(workspace, ledger)
    commit = ledger.pins.start.commit if ledger.pins.start else None
    for _ in range(_LAST_COMMITS):
        if not (commit and base and (parents := repo.parents(commit))):
            break
        if ledger.id[len("YYYY-MM-DD-") :] == slug(message.parse(repo.message(commit)).subject):
            return repo.merge_base([base], parents[:1])
        commit = parents[0]
    return base


def of_other_work(workspace: Workspace, ledger: Ledger, base: str | None) -> list[str]:
    """The commits above the base up to which the history is other work than the session's."""
    repo, start = workspace.repo, ledger.pins.start.commit if ledger.pins.start else None
    if not (base and repo.head) or base != base_commit(workspace, ledger):
        return []
    own = (repo.working_branch or "").removeprefix("refs/heads/")
    remote = {branch.commit for branch in upstream.own_branches(repo) if branch.name != own}
    forks = [repo.merge_base([repo.head, *repo.merge_heads], remote.difference(workspace.upstream.tips))]
    if start and start != base and repo.commit(start):
        is_protected = upstream.is_protected(own, workspace.config.protected, workspace.upstream.default)
        is_after_work = ledger.pins.found and ledger.pins.found.after_work
        local = {branch.commit for branch in upstream.branches(repo, "") if branch.name != own}
        # A protected branch holds one piece of work after another, and so does a branch below this one.
        below = (None if is_after_work else start) if is_protected else repo.merge_base([start], local)
        forks.append(_before_last_work(workspace, below, base) if below else None)
    return [fork for fork in forks if fork and not repo.contains(base, fork)]


def _before_last_work(workspace: Workspace, tip: str, base: str) -> str | None:
    """A plan that work has followed was that work's."""
    commits = reversed(history.load(workspace.repo, [tip], [base]))
    last = next((commit for commit in commits if workspace.paths.work(commit.changes)), None)
    return last.parents[0] if last and last.parents else None


def _before_first_trace(repo: Repository, head: str, ledger: Ledger) -> str | None:
    """A hand-written ledger records no start. The commit before the first that names or holds it stands in."""
    traces = [search.oldest_naming(repo, ledger.id, head)]
    if ledger.location.tracked:
        traces.append(search.oldest_changing(repo, ledger.location.prefix, head))
    oldest = list(filter(None, traces))
    first = repo.merge_base(oldest[:1], oldest[-1:])
    return repo.commit(f"{first}^") if first else head
