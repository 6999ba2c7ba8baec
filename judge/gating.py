"""Which commits are gated, and by which sessions. It is read from the commits: their trailers, ledgers and parents."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from ..ledger import layout, reader
from ..ledger.reader import LedgerLocation
from ..repo.history import UNCOMMITTED, Commit
from ..repo.snapshot import Entry
from ..sessions import current, liveness
from .ledgers import Ledgers
from .proposal import Proposal

if TYPE_CHECKING:
    from .exemptions import Exemptions

Owners = tuple[str, ...]  # the sessions of a commit: none if it is not gated, and several for a squash


class _Reading(NamedTuple):
    owners: Owners = ()
    passes_on: Owners = ()  # to a child that says nothing
    touched: Owners = ()  # the ledgers that it changes
    undoes_base: bool = False


class Gating:
    def __init__(self, proposal: Proposal, ledgers: Ledgers | None = None):
        self._proposal, self._ledgers = proposal, ledgers or Ledgers(proposal)

    def owners(self, commit: Commit) -> Owners:
        if self._could_be_taken_in(commit) and self._taken_in:
            return self._taken_in.get(commit.mark, ())
        return self._reading(commit).owners

    def is_for_the_taking(self, commit: Commit) -> bool:
        """Whether it is work that was committed without a session, and that none has taken in."""
        return self._could_be_taken_in(commit) and not self.owners(commit)

    def _could_be_taken_in(self, commit: Commit) -> bool:
        proposal, reading = self._proposal, self._reading(commit)
        if reading.owners or reading.undoes_base or commit.oid == UNCOMMITTED or commit.oid in proposal.exempt:
            return False
        return bool(proposal.paths.work(commit.changes)) and not self._is_by_exempt_author(commit)

    def exemption(self, commit: Commit) -> str | None:
        """Why a commit that has no session needs none, in the words of `exemptions.py`."""
        if self.owners(commit):
            return None
        if commit.oid in self._proposal.exempt:
            from .exemptions import BEFORE_ADOPTION

            return BEFORE_ADOPTION
        return self._exemptions.of_commit(commit, self.undoes_base(commit))

    def spares_file(self, commit: Commit, path: str) -> bool:
        """Whether one file of a commit that has no session needs none, though the others may."""
        return not self.owners(commit) and self._exemptions.spares_file(commit, path)

    @cached_property
    def _exemptions(self) -> "Exemptions":
        from .exemptions import Exemptions

        return Exemptions(self._proposal)

    def _is_by_exempt_author(self, commit: Commit) -> bool:
        exempt = self._proposal.config.exempt
        return bool(exempt.authors) and not exempt.is_proposed and self._exemptions.has_author_of(commit)

    @cached_property
    def _taken_in(self) -> dict[str, Owners]:
        """By the commit's mark."""
        readings = map(self._reading, self._proposal.commits)
        names = [name for reading in readings for name in (*reading.owners, *reading.touched)]
        names += [self.local_session.id] if self.local_session else []
        ledgers = (found.ledger for found in map(self._ledgers.find, dict.fromkeys(names)) if found)
        return {mark: (ledger.id,) for ledger in ledgers for mark in ledger.pins.commits}

    def touched(self, commit: Commit) -> Owners:
        return self._reading(commit).touched

    def undoes_base(self, commit: Commit) -> bool:
        return self._reading(commit).undoes_base

    def passed_on_by(self, oid: str) -> Owners:
        """The sessions of a commit that says nothing and has this first parent."""
        return self._of_history.get(oid, _Reading()).passes_on

    @cached_property
    def local_session(self) -> LedgerLocation | None:
        """The current session of the clone, if its ledger is in no commit."""
        proposal = self._proposal
        if not proposal.here:
            return None
        location = current.resolve(proposal.here, current.named_in_environment()).location
        prefix = f"{proposal.paths.folder}/{location.id}" if location else ""
        snapshots = (proposal.files, proposal.repo.tree(proposal.repo.head))
        return None if any(reader.has_session(files, prefix) for files in snapshots) else location

    def _reading(self, commit: Commit) -> _Reading:
        return self._of_pending if commit.oid == UNCOMMITTED else self._of_history[commit.oid]

    @cached_property
    def _of_pending(self) -> _Reading:
        assert self._proposal.pending
        return self._read(self._proposal.pending, self.passed_on_by)

    @cached_property
    def _of_history(self) -> dict[str, _Reading]:
        readings: dict[str, _Reading] = {}

        def passed_on_by(oid: str) -> Owners:
            return readings[oid].passes_on if oid in readings else ()

        exempt = self._proposal.exempt
        for commit in self._proposal.history:
            readings[commit.oid] = _Reading() if commit.oid in exempt else self._read(commit, passed_on_by)
        for commit in (c for c in self._proposal.commits if len(c.changes) > 1):
            for old, new in self._renamed_ledgers(commit).items():
                readings = {oid: _renamed(reading, old, new) for oid, reading in readings.items()}
        return readings

    def _read(self, commit: Commit, passed_on_by: Callable[[str], Owners]) -> _Reading:
        """A commit is gated if it names a session, changes a ledger, or says nothing and follows a gated commit."""
        stated, touched = commit.message, tuple(self._proposal.paths.touched(commit.changes))

        def inherited() -> Owners:
            return passed_on_by(commit.parents[0]) if commit.parents else ()

        if stated.sessions:
            return _Reading(stated.sessions, stated.sessions, touched)
        if undoes_base(self._proposal, commit):
            return _Reading(passes_on=() if stated.says_none else inherited(), undoes_base=True)
        owners = touched if stated.says_none else touched or self._claimed(commit, inherited()) or inherited()
        passes_on = () if stated.says_none else owners
        if len(commit.parents) > 1 and not owners:  # What a merge adds of its own is gated if any parent is.
            owners = tuple(dict.fromkeys(name for parent in commit.parents for name in passed_on_by(parent)))
        return _Reading(owners, passes_on, touched)

    def _claimed(self, commit: Commit, inherited: Owners) -> Owners:
        """A ledger that is in no commit leaves no trace in one. Its clone knows its commits by author and time.

        On a branch that is not checked out, one that follows another session's commit stays that session's.
        """
        repo = self._proposal.repo
        if not self.local_session or commit.author != repo.own_email or self._local_session_began is None:
            return ()
        is_contested = inherited not in ((), (self.local_session.id,)) and commit.oid != UNCOMMITTED
        if is_contested and repo.head and repo.head != self._proposal.head and not repo.contains(repo.head, commit.oid):
            return ()
        is_earlier = repo.written_before(commit.oid, commit.time, self._local_session_began)
        return () if is_earlier else (self.local_session.id,)

    @cached_property
    def _local_session_began(self) -> float | None:
        """None where the tip shares no history with that session."""
        proposal, location = self._proposal, self.local_session
        assert proposal.here and location and proposal.head
        start = reader.read(location).pins.start
        anchor = proposal.repo.commit(start.commit) if start and start.commit else proposal.repo.head
        is_related = not anchor or proposal.repo.merge_base([proposal.head], [anchor])
        return liveness.began(proposal.here, location) if is_related else None

    def _renamed_ledgers(self, commit: Commit) -> dict[str, str]:
        """The old and new id of each ledger whose files a commit moves without changing any."""
        paths = self._proposal.paths
        removed: dict[str, dict[str, Entry | None]] = {}
        added: dict[str, dict[str, Entry | None]] = {}
        for path, old, new in commit.changes:
            if not (old and new) and (name := paths.session_of(path)):
                files = (added if new else removed).setdefault(name, {})
                files[path.removeprefix(paths.in_ledger(name, ""))] = old or new
        whole = {name: files for name, files in removed.items() if layout.SESSION in files}
        return {old: new for new, files in added.items() for old in whole if whole[old] == files}


def undoes_base(proposal: Proposal, commit: Commit) -> bool:
    """Only a commit that says it is a revert, or takes a session's ledger or lessons away, is looked into."""
    removed = (change.path for change in commit.changes if not change.new)
    ends = (f"/{layout.SESSION}", f"/{layout.LESSONS}")
    records = {name: path for path in removed if path.endswith(ends) and (name := proposal.paths.session_of(path))}
    if not (records or commit.message.reverts or (proposal.config.exempt.reverts and commit.message.is_called_revert)):
        return False
    from . import undoing

    return undoing.undoes_base(proposal, commit, list(records.values()))


def _renamed(reading: _Reading, old: str, new: str) -> _Reading:
    def replaced(names: Owners) -> Owners:
        return tuple(dict.fromkeys(new if name == old else name for name in names))

    return reading._replace(owners=replaced(reading.owners), passes_on=replaced(reading.passes_on))
