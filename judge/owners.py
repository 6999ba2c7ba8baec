"""Rule 2, owner: which sessions each commit belongs to, and which commits need none."""

from collections.abc import Mapping
from typing import NamedTuple

from ..ledger import layout
from ..repo import config as configs
from ..repo.commits import UNCOMMITTED, Commit
from ..repo.snapshot import Entry
from .proposal import Proposal, ledgers_changed

Owners = tuple[str, ...]  # the sessions of a commit: none, one, or several for a squash
AUTHOR, REVERT, BEFORE_ADOPTION = "author", "revert", "before adoption"


class Ownership(NamedTuple):
    owners: Owners = ()
    passed_on: Owners = ()  # to a child that names no session
    ledgers: tuple[str, ...] = ()  # that the commit changes


def of(proposal: Proposal) -> dict[str, Ownership]:
    """Return the ownership of each commit, by its id."""
    found: dict[str, Ownership] = {}
    renamed: dict[str, str] = {}
    for commit in proposal.commits:
        is_judged = commit.oid not in proposal.before_adoption
        found[commit.oid] = _stated_or_inherited(proposal, commit, found) if is_judged else Ownership()
        if len(found[commit.oid].ledgers) > 1:
            moves = _renamed_ledgers(proposal, commit)
            renamed = {old: moves.get(new, new) for old, new in renamed.items()} | moves
    taken_in = {
        mark: name
        for name, facts in {**proposal.removed, **proposal.sessions}.items()
        for mark in facts.ledger.pins.commits
    }
    for commit in proposal.commits if taken_in or renamed else ():
        owners = found[commit.oid].owners
        if not owners and may_be_taken_in(proposal, commit) and (mark := commit.mark_among(taken_in)):
            owners = (taken_in[mark],)
        owners = tuple(dict.fromkeys(renamed.get(name, name) for name in owners))
        found[commit.oid] = found[commit.oid]._replace(owners=owners)
    return found


def _stated_or_inherited(proposal: Proposal, commit: Commit, earlier: Mapping[str, Ownership]) -> Ownership:
    """Return a commit's owner: the session that it names, else that of a ledger it changes, else its parent's."""
    stated, ledgers = commit.message, ledgers_changed(commit, proposal.folder)
    if stated.sessions:
        return Ownership(stated.sessions, stated.sessions, ledgers)
    of_parents = [earlier.get(parent, Ownership()).passed_on for parent in commit.parents]
    inherited = of_parents[0] if of_parents and not stated.says_none else ()
    if commit.oid in proposal.reverts:
        return Ownership(passed_on=inherited)
    owners = ledgers or inherited
    passed_on = () if stated.says_none else owners
    if not owners and len(of_parents) > 1:  # What a merge adds of its own has an owner if any parent has.
        owners = tuple(dict.fromkeys(name for names in of_parents for name in names))
    return Ownership(owners, passed_on, ledgers)


def may_be_taken_in(proposal: Proposal, commit: Commit) -> bool:
    """Whether `finish` may make a commit that has no owner its session's."""
    if commit.oid == UNCOMMITTED or commit.oid in proposal.reverts or commit.oid in proposal.before_adoption:
        return False
    is_exempt = not proposal.config.exempt.is_proposed and _has_exempt_author(proposal, commit)
    return bool(proposal.work_of(commit)) and not is_exempt


def exemption(proposal: Proposal, commit: Commit) -> str | None:
    """Return why a commit that has no owner needs none, or None."""
    if commit.oid in proposal.before_adoption:
        return BEFORE_ADOPTION
    exempt = proposal.config.exempt
    if exempt.is_proposed and proposal.adopting is None:  # A branch can't exempt itself.
        return None
    if _has_exempt_author(proposal, commit):
        return AUTHOR
    if exempt.reverts and commit.oid in proposal.reverts and not changes_config(commit):
        return REVERT
    return None


def changes_config(commit: Commit) -> bool:
    return any(change.path == configs.NAME for change in commit.changes)


def _has_exempt_author(proposal: Proposal, commit: Commit) -> bool:
    is_listed = commit.author_name and proposal.config.exempt.has_author(commit.author_name, commit.author_email)
    return bool(is_listed) and not changes_config(commit)


def _renamed_ledgers(proposal: Proposal, commit: Commit) -> dict[str, str]:
    """Return the old and new id of each ledger whose files a commit moves without changing any."""
    removed: dict[str, dict[str, Entry | None]] = {}
    added: dict[str, dict[str, Entry | None]] = {}
    for path, old, new in commit.changes:
        if not (old and new) and (name := layout.session_of(path, proposal.folder)):
            files = (added if new else removed).setdefault(name, {})
            files[path.removeprefix(proposal.path_of(name, ""))] = old or new
    whole = {name: files for name, files in removed.items() if layout.SESSION in files}
    return {old: new for new, files in added.items() for old in whole if whole[old] == files}
