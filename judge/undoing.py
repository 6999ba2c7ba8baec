"""Whether a commit exactly undoes one that the base has."""

from collections.abc import Iterable, Iterator

from ledgergate.judge.proposal import Proposal
from ledgergate.ledger import layout
from ledgergate.repo import digests, history, search
from ledgergate.repo.history import Commit
from ledgergate.repo.repository import Repository
from ledgergate.repo.snapshot import Change


def undoes_base(proposal: Proposal, commit: Commit, removed_record: str | None) -> bool:
    """`removed_record` is a ledger's file that it deletes, by which the undone commit can be found."""
    if len(commit.parents) != 1 or not proposal.landing:
        return False
    repo = proposal.repo

    def compared(changes: Iterable[Change]) -> dict[str, Change]:
        """The sync hook may refresh a plan's index in the very commit that reverts."""
        ledgers = ((change, proposal.paths.session_of(change.path)) for change in changes)
        return {c.path: c for c, name in ledgers if not name or c.path != proposal.paths.in_ledger(name, layout.PLAN)}

    own = compared(commit.changes)
    for suspect in _suspects(proposal, commit, removed_record) if own else ():
        for parent in repo.parents(suspect):
            undone = compared(repo.diff(parent, suspect))
            if undone.keys() == own.keys() and all(_is_inverse(repo, own[path], undone[path]) for path in own):
                return True
    return False


def _suspects(proposal: Proposal, commit: Commit, removed_record: str | None) -> Iterator[str]:
    """The commit that the message names. A squash loses that, so then the commit or merge that wrote the record."""
    repo, base = proposal.repo, proposal.landing
    named = repo.commit(commit.message.reverts) if commit.message.reverts else None
    if named and not history.unreached(repo, [named], base):
        yield named
    if removed_record and any(repo.tree(tip).entry(removed_record) for tip in base):
        for first_parent in (True, False):
            if found := search.newest_changing(repo, removed_record, base, first_parent):
                yield found


def _is_inverse(repo: Repository, one: Change, other: Change) -> bool:
    """Where later commits changed the file too, the lines that the two add and remove must cancel out."""
    if (one.old, one.new) == (other.new, other.old):
        return True
    if not (one.old and one.new and other.old and other.new):
        return False
    keeps_mode = one.old.mode == one.new.mode and other.old.mode == other.new.mode
    if not keeps_mode and (one.old.mode, one.new.mode) != (other.new.mode, other.old.mode):
        return False
    undone = digests.delta(repo, other.new, other.old)
    return undone is not None and undone == digests.delta(repo, one.old, one.new)
