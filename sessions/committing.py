"""Getting a session's ledger ready for the commit being made, with no unstaged text staged or lost."""

from ..ledger import reader
from ..ledger.reader import Ledger, LedgerLocation
from ..repo import history, staging
from ..rules.facts import SessionFacts
from . import current, plans, refresh
from .refresh import Refresh
from .workspace import Workspace


def prepare(workspace: Workspace, direct: bool) -> list[Refresh]:
    """Refresh the index of the commit's session. `direct` says that no hook manager has hidden unstaged edits."""
    repo = workspace.repo
    if repo.rebasing:  # Later commits of the rebase would conflict with a new index.
        return []
    _carry_staged_ledger(workspace, direct)
    touched = workspace.paths.touched(history.own_changes(repo))
    found = current.resolve(workspace, current.named_in_environment(), touched)
    names = [found.location.id] if found.location else [name for name in found.candidates if name in touched]
    ledgers = (reader.read(location) for name in names if (location := workspace.locate(name)))
    return [_refreshed(workspace, ledger, direct, ledger.id in touched) for ledger in ledgers]


def fetch_ledger(workspace: Workspace) -> str | None:
    """Bring the session's ledger into this worktree, if that is due. Return the id of one that was stranded."""
    repo = workspace.repo
    if repo.rebasing or not (repo.is_linked or workspace.state.selected in workspace.state.moved):
        return None
    from . import editor

    # Worktrees may commit side by side, and none must look for the ledger while another is moving it.
    with editor.lock(workspace):
        touched = workspace.paths.touched(history.own_changes(repo))
        for changed in filter(None, map(workspace.locate, touched)):
            editor.drop_spare_if_closed(workspace, changed)
        location = current.resolve(workspace, current.named_in_environment(), touched).location
        if location and location.tracked and location.id not in workspace.state.copied:
            return None
        from . import travel

        return travel.bring(workspace, location)


def _refreshed(workspace: Workspace, ledger: Ledger, direct: bool, is_touched: bool) -> Refresh:
    has_no_spine = ledger.session.spine == "none" and not ledger.is_plan_found
    if _is_tracked_elsewhere(workspace, ledger.location) or (has_no_spine and not is_touched):
        done = Refresh(SessionFacts(ledger, workspace.config))
    else:
        done = refresh.refresh(workspace, ledger, direct)
    plan = done.facts.plan
    if plan.expected or not plan.candidates or plans.may_bring_plan(workspace):
        return done
    # A session that was not given a spine hears of equal plans when they come, and not at every commit.
    return done._replace(facts=done.facts._replace(plan=plan._replace(candidates=())))


def _is_tracked_elsewhere(workspace: Workspace, location: LedgerLocation) -> bool:
    """Whether another worktree tracks the ledger. An edit from here would stop its next merge."""
    if location.tracked or not workspace.main or workspace.on_disk(location.id):
        return False
    return workspace.is_in_sibling(location) or bool(workspace.main.repo.index.mode(location.prefix))


def _carry_staged_ledger(workspace: Workspace, direct: bool) -> None:
    """Add the session's staged ledger to a `git commit -- PATHS`, which would leave it out."""
    repo, paths = workspace.repo, workspace.paths
    waiting = staging.left_out_of_commit(repo)
    own = _own_among(workspace, paths.touched(waiting))
    carried = [change for change in waiting if own and paths.session_of(change.path) == own]
    if carried:
        staging.apply(repo, carried)
    if carried and not direct:
        # The manager has put these files back as HEAD has them, and would take the difference for our edit.
        staging.skip_worktree(repo.git, [change.path for change in carried if change.new])


def _own_among(workspace: Workspace, waiting: list[str]) -> str | None:
    """Return the commit's session. A lone ledger that waits is taken for it, unless another session is current."""
    if not waiting:
        return None
    in_commit = workspace.paths.touched(workspace.repo.staged)
    choices = (current.named_in_environment(), *in_commit[:1], workspace.selected_on_branch, workspace.selected)
    own = next(filter(None, choices), None)
    if own in waiting or len(waiting) > 1:
        return own
    is_another_current = own and current.resolve(workspace, None).location
    return own if is_another_current else waiting[0]
