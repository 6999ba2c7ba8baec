"""The trailers that an accepted commit gets, so that every later door reads it as the commit gate did."""

from ..ledger import session
from ..repo import message
from ..repo.message import NO_SESSION, Message
from ..sessions.workspace import Workspace
from .commit import Commitment, propose
from .gating import Gating


def to_add(workspace: Workspace, stated: Message, commitment: Commitment) -> list[str]:
    """`stated` is what the message says so far. A `none` in it gives way to a session that is named here."""
    names = () if stated.sessions else _names(workspace, stated, commitment)
    if stated.says_none and names == (NO_SESSION,):
        names = ()
    # Readers take the last trailer for the commit's own session.
    trailers = [f"{message.SESSION_TRAILER}: {name}" for name in reversed(names)]
    is_checkpoint = commitment.proposal.pending.message.checkpoint or _keeps_work_unreviewed(commitment, names)
    if is_checkpoint and not stated.checkpoint:
        trailers.append(message.CHECKPOINT_TRAILER)
    return trailers


def _names(workspace: Workspace, stated: Message, commitment: Commitment) -> tuple[str, ...]:
    repo, decided = workspace.repo, commitment.proposal.pending.message
    before = message.parse(repo.message(repo.head)) if repo.head else Message()
    if not repo.staged and not stated.checkpoint and repo.may_be_amend:  # A new wording of the same commit.
        return (NO_SESSION,) if before.says_none else before.sessions
    if commitment.is_undecided:
        return ()
    if not workspace.config.trailer:
        return _where_inference_fails(workspace, commitment)
    if decided.sessions:
        return decided.sessions
    if before.says_none:
        return (NO_SESSION,) if repo.may_be_amend else ()
    return (NO_SESSION,) if before.sessions or _follows_gated_commit(workspace, commitment) else ()


def _follows_gated_commit(workspace: Workspace, commitment: Commitment) -> bool:
    """Landed or not, since another remote may be sent both commits at once."""
    repo, folder = workspace.repo, workspace.paths.folder
    if not repo.head:
        return False
    ledgers = repo.tree(repo.head).folder_id(folder)
    parents = [repo.tree(parent) for parent in repo.parents(repo.head)] or [repo.tree(None)]
    if all(parent.folder_id(folder) != ledgers for parent in parents):
        return True
    return bool(Gating(commitment.proposal).passed_on_by(repo.head))


def _where_inference_fails(workspace: Workspace, commitment: Commitment) -> tuple[str, ...]:
    """Under `trailer: false`, a commit gets one only if it would be taken for another session's without."""
    ledger, decided = commitment.ledger, commitment.proposal.pending.message
    if ledger and not (ledger.location.tracked and workspace.paths.work(commitment.proposal.pending.changes)):
        return ()
    silent = propose(workspace, workspace.repo.staged, Message(), ledger)
    inferred = Gating(silent).owners(silent.pending)
    if ledger:
        return () if set(inferred) == set(decided.sessions) else decided.sessions
    return (NO_SESSION,) if inferred else ()


def _keeps_work_unreviewed(commitment: Commitment, names: tuple[str, ...]) -> bool:
    """A commit that changes nothing must not make a session's checkpoint seem finished.

    A new wording would. So would an empty commit, where the ledger is in no commit and its last one speaks for it.
    """
    ledger, pending, repo = commitment.ledger, commitment.proposal.pending, commitment.proposal.repo
    if not ledger or ledger.id not in names or pending.edits or len(pending.parents) != 1:
        return False
    rewords_checkpoint = repo.may_be_amend and message.parse(repo.message(pending.parents[0])).checkpoint
    if ledger.location.tracked and not rewords_checkpoint:
        return False
    return ledger.session.choice(session.VERDICT) != "ship" and commitment.proposal.config.checkpoints != "never"
