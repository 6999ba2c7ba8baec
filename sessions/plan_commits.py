"""The commits that carry out a plan. Every plan numbers its units from 1, so a subject alone does not say which."""

import posixpath

from ..ledger import reader
from ..repo import message, search
from ..repo.repository import Repository
from ..repo.search import Logged
from ..repo.snapshot import Snapshot, join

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
    named, doubtful = [], []
    for commit in (commit for commit in logged if not _undoes(commit)):
        name = commit.message.session
        plan = None if name in (None, session) else _plan_of(files, folder, name or "")
        if (name and name == session) or plan == path:
            named.append(commit)
        elif added and not plan:
            doubtful.append(commit)
    own = _while_it_was_newest(repo, tip, added, path, named, doubtful) if added and (named or doubtful) else named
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
            older, said = newest_first[position + 1 :], commit.message
            quoted = said.subject.replace('Reapply "', 'Revert "Revert "', 1).removeprefix('Revert "').rstrip('"')
            named = [other.oid for other in older if other.oid.startswith(said.reverts)]
            same = [other.oid for other in older if other.message.subject.rstrip('"') == quoted]
            undone.update(named or same[:1])
    return undone


def _while_it_was_newest(
    repo: Repository, tip: str, added: str, path: str, named: list[Logged], doubtful: list[Logged]
) -> list[Logged]:
    """Those that change the plan, and those from before another plan came beside it.

    `named` are of a session that has this plan, so only a plan which such a session wrote later is a rival to them.
    The others must also be by the plan's author.
    """
    arrivals = search.additions_since(repo, tip, added, posixpath.dirname(path) or ".")
    rivals = {commit for commit, paths in arrivals.items() if any(_is_rival(other, path) for other in paths)}
    sessions = {commit.message.session for commit in named}
    own_rivals = {commit for commit in rivals - {added} if message.parse(repo.message(commit)).session in sessions}
    kept = _before(repo, tip, own_rivals, named)
    if doubtful:
        author = search.author(repo, added)
        kept += [commit for commit in _before(repo, tip, rivals, doubtful) if commit.author == author]
    changing = search.all_changing(repo, path, tip) if len(kept) < len(named) + len(doubtful) else set()
    return [commit for commit in (*named, *doubtful) if commit in kept or commit.oid in changing]


def _before(repo: Repository, tip: str, arrivals: set[str], commits: list[Logged]) -> list[Logged]:
    later = arrivals | search.descendants(repo, tip, arrivals)
    return [commit for commit in commits if commit.oid not in later]


def _is_rival(other: str, path: str) -> bool:
    return other != path and other.endswith((".md", ".html")) and posixpath.dirname(other) == posixpath.dirname(path)
