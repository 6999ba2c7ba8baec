"""The commits that carry out a plan. Every plan numbers its units from 1, so only a commit's session says which."""

import functools

from ..ledger import reader
from ..repo import history, search
from ..repo.search import Logged
from .workspace import Workspace

_NAMES_A_UNIT = "([A-Z]*U-*[0-9]"
_REVERTS = "This reverts commit"


def subjects(workspace: Workspace, session: str | None, path: str) -> list[str]:
    """Return the subjects that name a unit, of the commits since the plan was added whose session follows it.

    The branch's commits that name no session count as `session`'s.
    A commit that was reverted is given as `Revert "its subject"`.
    """
    repo, head = workspace.repo, workspace.repo.head
    added = search.oldest_changing(repo, path, head) if head else None
    if not head or not (added or session):
        return []

    @functools.cache
    def follows_plan(name: str) -> bool:
        if name == session:
            return True
        location = workspace.locate(name) if added else None
        return bool(location and reader.read_session(location).plan == path)

    logged = search.logged_since(repo, head, added, _NAMES_A_UNIT, _REVERTS)
    undone = _undone(logged)

    def is_own(commit: Logged) -> bool:
        if commit.message.session:
            return follows_plan(commit.message.session)
        return bool(session and added) and commit.oid in history.unreached(repo, [head], workspace.base.commits)

    own = [one for one in logged if not _undoes(one) and is_own(one)]
    return [f'Revert "{one.message.subject}"' if one.oid in undone else one.message.subject for one in own]


def _undoes(commit: Logged) -> bool:
    return bool(commit.message.reverts) or commit.message.subject.startswith(('Revert "', 'Reapply "'))


def _undone(newest_first: list[Logged]) -> set[str]:
    """Return the commits that stand reverted. A revert that is itself reverted undoes nothing."""
    undone: set[str] = set()
    for position, commit in enumerate(newest_first):
        if commit.oid not in undone and _undoes(commit):
            older, said = newest_first[position + 1 :], commit.message
            quoted = said.subject.replace('Reapply "', 'Revert "Revert "', 1).removeprefix('Revert "').rstrip('"')
            named = [other.oid for other in older if other.oid.startswith(said.reverts)]
            same = [other.oid for other in older if other.message.subject.rstrip('"') == quoted]
            # After a rebase, only its subject still names the commit that a revert undid.
            undone.update(named or same[:1])
    return undone
