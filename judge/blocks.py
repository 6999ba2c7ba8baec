"""The blocks in a change's history: in any ledger, and in copies of one that a merge or a removal dropped."""

from collections.abc import Collection, Iterator, Sequence

from ..ledger import layout, pins, rounds, session
from ..ledger.reader import Ledger
from ..ledger.rounds import Round
from ..repo.snapshot import Entry
from .proposal import LedgerEdits, Proposal


class Blocks:
    def __init__(self, proposal: Proposal, edits: LedgerEdits):
        self._proposal, self._edits = proposal, edits
        self._copies = list(self._copies_with_a_block())
        self._standing = rounds.never_lifted(self._copies)

    def unknown_to(self, ledger: Ledger, noted: Sequence[Round]) -> list[Round]:
        """Return the blocks that nobody has lifted and that a ledger lacks. `noted` are the clone's own notes."""
        standing = rounds.never_lifted([*self._copies, noted]) if noted else self._standing
        known = {one.identity for one in ledger.pins.rounds}
        return [block for block in (*standing, *self._typed_and_dropped(ledger.id)) if block.identity not in known]

    def lost(self, ledger: Ledger, work: Collection[str], uncovered: Collection[str]) -> Iterator[Round]:
        """Yield the blocks that the session's ship is at odds with. Uncovered files are refused for that instead.

        `review` takes every block of its files into the ledger before it records a ship. That leaves those of a copy
        that it did not see, those of the very content, and a person's, beside a ship that was written by hand.
        """
        noted = [one for one in self._proposal.noted_rounds if one.origin == ledger.id]
        for block in self.unknown_to(ledger, noted):
            is_of_work = any(path in work for path in block.files) and not any(p in uncovered for p in block.files)
            is_written_over = block.is_by_a_person and ledger.pins.review is None
            if block.origin == ledger.id or (is_of_work and (is_written_over or self._is_of_the_tip(block))):
                yield block

    def _is_of_the_tip(self, block: Round) -> bool:
        return block.content == rounds.content_of({path: self._proposal.tip[path] for path in block.files})

    def _copies_with_a_block(self) -> Iterator[list[Round]]:
        """Yield the rounds of each such version of a ledger, with the session that they are from."""
        edits = (edit for commit in self._proposal.commits for edit in commit.edits)
        for path, entry in dict.fromkeys((edit.path, edit.new) for edit in edits if edit.path.endswith(pins.NAME)):
            name = layout.session_of(path, self._proposal.folder)
            given = self._proposal.pins[entry].rounds if entry in self._proposal.pins else ()
            if name and any(one.verdict == rounds.BLOCK for one in given):
                yield [one._replace(origin=one.origin or name) for one in given]

    def _typed_and_dropped(self, name: str) -> Iterator[Round]:
        """Yield a round for each block that was written by hand in a `session.md` which a merge dropped."""
        path = self._proposal.path_of(name, layout.SESSION)
        edits = self._edits.get(path, [])
        if len(edits) < 2:
            return
        kept = {self._proposal.tip[path]}
        for commit, edit in edits:
            if len(commit.parents) < 2 or self._says_block(edit.new):
                kept.update(entry for _, entry in edit.before)
        for _, edit in edits:
            if edit.new and edit.new not in kept and self._says_block(edit.new):
                yield Round(rounds.BLOCK, "", summary="a merge dropped this verdict", id=edit.new.oid[:16], origin=name)

    def _says_block(self, entry: Entry | None) -> bool:
        fields = self._proposal.fields
        return entry in fields and rounds.BLOCK in fields[entry].choices(session.VERDICT)
