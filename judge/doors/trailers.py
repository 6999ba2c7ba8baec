"""The trailers that an accepted commit gets, so that every later door reads it as the commit gate did."""

from ...ledger import session
from ...repo import message
from ...repo.message import NO_SESSION, Message
from ...sessions.workspace import Workspace
from .. import owners
from .commit import Commitment


def to_add(workspace: Workspace, stated: Message, commitment: Commitment) -> list[str]:
    """Return the trailers to add to a message.

    `stated` is what the message says so far. A `none` in it gives way to a session that is named here.
    """
    names = () if stated.sessions else _names(workspace, stated, commitment)
    if stated.says_none and names == (NO_SESSION,):
        names = ()
    # Readers take the last trailer for the commit's own session.
    trailers = [f"{message.SESSION_TRAILER}: {name}" for name in reversed(names)]
    is_checkpoint = commitment.verdict.proposal.commits[-1].message.checkpoint
    if not stated.checkpoint and (is_checkpoint or _follows_unreviewed_work(workspace, commitment, names)):
        trailers.append(message.CHECKPOINT_TRAILER)
    return trailers


def _names(workspace: Workspace, stated: Message, commitment: Commitment) -> tuple[str, ...]:
    repo, decided = workspace.repo, commitment.verdict.proposal.commits[-1].message
    before = message.parse(repo.message(repo.head)) if repo.head else Message()
    if not repo.staged and not stated.checkpoint and repo.may_be_amend:  # A new wording of the same commit.
        return (NO_SESSION,) if before.says_none else before.sessions
    if commitment.is_undecided:
        return ()
    if not workspace.config.trailer:
        return _only_if_needed(commitment)
    if decided.sessions:
        return decided.sessions
    if before.says_none:
        return (NO_SESSION,) if repo.may_be_amend else ()
    return (NO_SESSION,) if before.sessions or _follows_owned_commit(workspace, commitment) else ()


def _follows_owned_commit(workspace: Workspace, commitment: Commitment) -> bool:
    """Whether HEAD has an owner, landed or not, since another remote may be sent both commits at once."""
    repo, folder = workspace.repo, workspace.paths.folder
    if not repo.head:
        return False
    if commitment.verdict.ownership.get(repo.head, owners.Ownership()).passed_on:
        return True
    parents = [repo.tree(parent) for parent in repo.parents(repo.head)] or [repo.tree(None)]
    return all(parent.folder_id(folder) != repo.tree(repo.head).folder_id(folder) for parent in parents)


def _only_if_needed(commitment: Commitment) -> tuple[str, ...]:
    """Return the names for `trailer: false`: none, unless the commit would get the wrong owner without them."""
    proposal = commitment.verdict.proposal
    *earlier, pending = proposal.commits
    if commitment.ledger and not proposal.work_of(pending):
        return ()
    silent = proposal._replace(commits=[*earlier, pending._replace(message=Message())])
    inferred = owners.of(silent)[pending.oid].owners
    if set(inferred) == set(pending.message.sessions):
        return ()
    return pending.message.sessions or (NO_SESSION,)


def _follows_unreviewed_work(workspace: Workspace, commitment: Commitment, names: tuple[str, ...]) -> bool:
    """Whether this commit changes nothing, and would make a session's checkpoint seem finished.

    A new wording would. So would an empty commit, where the ledger is in no commit and its last one speaks for it.
    """
    ledger, pending, repo = commitment.ledger, commitment.verdict.proposal.commits[-1], workspace.repo
    if not ledger or ledger.id not in names or pending.edits or len(pending.parents) != 1:
        return False
    rewords_checkpoint = repo.may_be_amend and message.parse(repo.message(pending.parents[0])).checkpoint
    if ledger.location.tracked and not rewords_checkpoint:
        return False
    return ledger.session.choice(session.VERDICT) != "ship" and workspace.config.checkpoints != "never"
