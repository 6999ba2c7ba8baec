"""The blocks that a change's history holds: in any ledger, and in copies of one that a merge or a removal dropped."""

import contextlib
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

from ..ledger import layout, pins, rounds, session
from ..ledger.reader import Ledger
from ..ledger.rounds import Round
from ..repo import text
from ..repo.errors import LedgergateError
from ..repo.snapshot import Entry
from ..sessions import round_log
from .ledgers import Ledgers
from .proposal import Proposal


class Blocks:
    def __init__(self, proposal: Proposal, ledgers: Ledgers):
        self._proposal, self._ledgers = proposal, ledgers

    def unknown_to(self, ledger: Ledger, *more_copies: Sequence[Round]) -> list[Round]:
        """Return the blocks that nobody has lifted and that a ledger lacks, each with the session that it is from."""
        standing = rounds.never_lifted([*self._copies, *more_copies]) if more_copies else self._standing
        known = {one.identity for one in ledger.pins.rounds}
        return [block for block in (*standing, *self._written_by_hand(ledger.id)) if block.identity not in known]

    def lost(self, ledger: Ledger, work: Collection[str], uncovered: Collection[str]) -> Iterator[Round]:
        """Return those that the session's ship is at odds with. Uncovered files are refused where they belong.

        `review` takes every block of its files into the ledger before it records a ship. That leaves those of a copy
        that it did not see, those of the very content, and a person's, beside a ship that was written by hand.
        """
        for block in self.unknown_to(ledger, *self._noted_in_clone(ledger)):
            is_of_work = any(path in work for path in block.files) and not any(p in uncovered for p in block.files)
            is_written_over = block.is_by_a_person and ledger.pins.review is None
            if block.origin == ledger.id or (is_of_work and (is_written_over or self._is_at_tip(block))):
                yield block

    def _noted_in_clone(self, ledger: Ledger) -> list[list[Round]]:
        """The session's rounds as the clone has noted them, whether or not they were committed."""
        noted = round_log.read(self._proposal.repo) if self._proposal.here else []
        own = [one.given for one in noted if one.given.origin == ledger.id]
        return [own] if own else []

    def _is_at_tip(self, block: Round) -> bool:
        return block.content == rounds.content_of({path: self._proposal.files.entry(path) for path in block.files})

    @cached_property
    def _standing(self) -> list[Round]:
        return rounds.never_lifted(self._copies)

    @cached_property
    def _copies(self) -> list[list[Round]]:
        """The rounds of each version of a ledger that has a block."""
        edits = (edit for commit in self._proposal.commits for edit in commit.edits)
        versions = dict.fromkeys((edit.path, edit.new) for edit in edits if edit.path.endswith(f"/{pins.NAME}"))
        found = []
        for path, entry in versions:
            with contextlib.suppress(LedgergateError):
                if (name := self._proposal.paths.session_of(path)) and '"block"' in (stored := self._text(path, entry)):
                    found.append([one._replace(origin=one.origin or name) for one in pins.parse(stored).rounds])
        return found

    def _written_by_hand(self, name: str) -> Iterator[Round]:
        """Such a block leaves no round. It is lost where a merge dropped the `session.md` that had it."""
        edits, path = self._ledgers.edits_of(name, layout.SESSION), self._proposal.paths.in_ledger(name, layout.SESSION)
        if len(edits) < 2:
            return
        kept = {self._proposal.files.entry(path)}
        for commit, edit in edits:
            if len(commit.parents) < 2 or self._says_block(path, edit.new):
                kept.update(entry for _, entry in edit.before)
        for _, edit in edits:
            if edit.new and edit.new not in kept and self._says_block(path, edit.new):
                yield Round(rounds.BLOCK, "", summary="a merge dropped this verdict", id=edit.new.oid[:16], origin=name)

    def _says_block(self, path: str, entry: Entry | None) -> bool:
        try:
            return rounds.BLOCK in session.parse(self._text(path, entry)).choices(session.VERDICT)
        except LedgergateError:
            return False

    def _text(self, path: str, entry: Entry | None) -> str:
        return text.decode(self._proposal.repo.blob(entry, path) or b"") if entry else ""
