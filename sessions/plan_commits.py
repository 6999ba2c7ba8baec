"""The commits that carry out a plan. Every plan numbers its units from 1, so a subject alone does not say which."""

import posixpath

from ledgergate.ledger import reader
from ledgergate.repo import search
from ledgergate.repo.repository import Repository
from ledgergate.repo.search import Logged
from ledgergate.repo.snapshot import Snapshot, join

_NAMES_A_UNIT = "([A-Z]*U-*[0-9]"
_REVERTS = "This reverts commit"


def subjects(
    repo: Repository, files: Snapshot, folder: str, tip: str | None, session: str | None, path: str
) -> list[str]:
    """Of those that name a unit. One that was undone is given as `Revert "its subject"`. `folder` has the ledgers."""
    added = search.oldest_changing(repo, path, tip) if tip else None
    if not tip or not (added or session):
        return []
    logged = search.logged_since(repo, tip, added, _NAMES_A_UNIT, _REVERTS)
    undone = _undone(logged)
    doubtful, own = [], []
    for commit in (commit for commit in logged if not _undoes(commit)):
        name = commit.message.session
        plan = None if name in (None, session) else _plan_of(files, folder, name or "")
        if (name and name == session) or plan == path:
            own.append(commit)
        elif added and not plan:
            doubtful.append(commit)
    if doubtful and added:
        own += _while_it_was_newest(repo, tip, added, path, doubtful)
    return [f'Revert "{c.message.subject}"' if c.oid in undone else c.message.subject for c in own]


def _plan_of(files: Snapshot, folder: str, name: str) -> str | None:
    prefix = join(folder, name)
    if not reader.has_session(files, prefix):
        return None
    return reader.read_session(reader.LedgerLocation(name, files, prefix, prefix, True)).plan


def _undoes(commit: Logged) -> bool:
    return bool(commit.message.reverts) or commit.message.subject.startswith(('Revert "', 'Reapply "'))


def _undone(newest_first: list[Logged]) -> set[str]:
    """A revert that is itself reverted undoes nothing. After a rebase, only its subject still names its target."""
    undone: set[str] = set()
    for position, commit in enumerate(newest_first):
        if commit.oid not in undone and _undoes(commit):
            older, message = newest_first[position + 1 :], commit.message
            quoted = message.subject.replace('Reapply "', 'Revert "Revert "', 1).removeprefix('Revert "').rstrip('"')
            named = [other.oid for other in older if other.oid.startswith(message.reverts)]
            same = [other.oid for other in older if other.message.subject.rstrip('"') == quoted]
            undone.update(named or same[:1])
    return undone


def _while_it_was_newest(repo: Repository, tip: str, added: str, path: str, commits: list[Logged]) -> list[Logged]:
    """Those that the plan's author made before another plan came beside it, and those that change the plan."""
    arrivals = search.additions_since(repo, tip, added, posixpath.dirname(path) or ".")
    rivals = [commit for commit, paths in arrivals.items() if any(_is_rival(other, path) for other in paths)]
    wanted = {commit.oid for commit in commits}
    clear = set() if added in rivals else wanted.difference(rivals, search.descendants(repo, tip, rivals))
    author, changing = search.author(repo, added), search.all_changing(repo, path, tip)
    return [c for c in commits if (c.oid in clear and c.author == author) or c.oid in changing]


def _is_rival(other: str, path: str) -> bool:
    return other != path and other.endswith((".md", ".html")) and posixpath.dirname(other) == posixpath.dirname(path)
