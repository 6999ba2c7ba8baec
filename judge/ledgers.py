"""The ledgers of the sessions that a change involves."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from ..ledger import layout, reader
from ..ledger.reader import Ledger, LedgerLocation
from ..repo.history import Commit, Edit
from ..sessions import liveness
from .proposal import Proposal


class Found(NamedTuple):
    ledger: Ledger
    is_present: bool  # at the tip, or in the clone and in no commit. Any other is as it last was, and can't be mended.


class Ledgers:
    def __init__(self, proposal: Proposal, assumed: Iterable[Ledger] = ()):
        """`assumed` stand in for what is stored, as when `close` asks before it writes."""
        self._proposal = proposal
        self._found: dict[str, Found | None] = {ledger.id: Found(ledger, True) for ledger in assumed}

    def find(self, name: str) -> Found | None:
        if name not in self._found:
            self._found[name] = self._look_for(name) if layout.is_id(name) else None
        return self._found[name]

    def present(self, name: str) -> Ledger | None:
        found = self.find(name)
        return found.ledger if found and found.is_present else None

    def at_tip(self, name: str) -> LedgerLocation | None:
        proposal = self._proposal
        if not (proposal.pending and proposal.here):
            return self.in_commit(proposal.head, name)
        is_there = reader.has_session(proposal.files, f"{proposal.paths.folder}/{name}")
        return proposal.here.locate(name) if is_there or name in proposal.pending.message.sessions else None

    def in_commit(self, commit: str | None, name: str) -> LedgerLocation | None:
        return liveness.location_in(self._proposal.repo.tree(commit), self._proposal.paths.folder, name)

    def edits_of(self, name: str, file: str) -> list[tuple[Commit, Edit]]:
        """What was done to one file of a ledger since the base, oldest first."""
        return self._edits.get(self._proposal.paths.in_ledger(name, file), [])

    @cached_property
    def _edits(self) -> dict[str, list[tuple[Commit, Edit]]]:
        found: dict[str, list[tuple[Commit, Edit]]] = {}
        for commit in self._proposal.commits:
            for edit in commit.edits:
                if not edit.is_automatic and self._proposal.paths.session_of(edit.path):
                    found.setdefault(edit.path, []).append((commit, edit))
        return found

    def _look_for(self, name: str) -> Found | None:
        """At the tip; else before it was removed; else in the base; else in the clone."""
        if location := self.at_tip(name):
            return Found(reader.read(location), True)
        changed_by = [commit for commit, _ in reversed(self.edits_of(name, layout.SESSION))]
        earlier = [oid for commit in changed_by for oid in (commit.oid or None, *commit.parents[:1])]
        for commit in (*earlier, *self._proposal.base):
            if location := self.in_commit(commit, name):
                return Found(reader.read(location), False)
        location = self._proposal.here.locate(name) if self._proposal.here else None
        return Found(reader.read(location), True) if location else None
