"""Rule 2, owner: which sessions each commit belongs to, and which commits need none."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ..ledger import layout
from ..ledger.pins import Pins
from ..repo import config as configs
from ..repo.commits import UNCOMMITTED, Commit, ancestry, keys_of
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
    for oid, name in _taken_in(proposal, found).items():
        found[oid] = found[oid]._replace(owners=(name,))
    for oid, ownership in found.items() if renamed else ():
        owners = dict.fromkeys(renamed.get(name, name) for name in ownership.owners)
        found[oid] = ownership._replace(owners=tuple(owners))
    return found


def _taken_in(proposal: Proposal, stated: Mapping[str, Ownership]) -> dict[str, str]:
    """Return the session of each commit that has no owner but by a ledger's list."""
    every, commits = {**proposal.removed, **proposal.sessions}, proposal.commits
    listing = [name for name, facts in every.items() if facts.ledger.pins.commits]
    if not listing:
        return {}
    loose = [one for one in commits if not stated[one.oid].owners and may_be_taken_in(proposal, one)]
    keys = {one.oid: one.keys for one in loose}
    listed = {key: name for name in listing for mark in every[name].ledger.pins.commits for key in keys_of(mark)}
    found = {oid: listed[key] for oid in keys for key in sorted(keys[oid]) if key in listed}
    present = set[str]().union(*keys.values())
    last = {name: at for at, one in enumerate(commits) for name in stated[one.oid].owners}
    for name in sorted(listing, key=lambda name: last.get(name, len(commits))):
        pins, unclaimed = every[name].ledger.pins, [one for one in loose if one.oid not in found]
        if unclaimed and not every[name].landed and not all(keys_of(mark) & present for mark in pins.commits):
            found |= dict.fromkeys(_may_be_rewritten(proposal, unclaimed, pins, commits[last.get(name, -1)]), name)
    return found


def _may_be_rewritten(proposal: Proposal, unclaimed: list[Commit], pins: Pins, last: Commit) -> list[str]:
    """Return the commits that may be a listed one which a rebase has changed beyond its mark.

    They lie below the session's `last` commit, and change a file that it saw. If such a file is gone, any may be it.
    """
    commits, seen = proposal.commits, pins.paths
    below = ancestry(commits, [last.oid]) - _below_review(commits, pins)
    is_any_gone = not seen.issubset(change.path for one in commits for change in one.changes)
    suspects = (one for one in unclaimed if is_any_gone or seen.intersection(proposal.work_of(one)))
    return [one.oid for one in suspects if one.oid in below]


def _below_review(commits: Sequence[Commit], pins: Pins) -> set[str]:
    """Return the commits that made a version which a pinned change began with, and their ancestors."""
    began_with = {(path, pin.base) for seen in pins.sets.values() for path, pin in seen.items() if pin.stacked}
    makers = (one.oid for one in commits if any(new and (path, new) in began_with for path, _, new in one.changes))
    return ancestry(commits, makers)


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
