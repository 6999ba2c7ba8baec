"""All that the judge is told. It is plain data, so a test can write it down."""

from collections.abc import Mapping, Sequence, Set
from types import MappingProxyType
from typing import NamedTuple

from ..ledger import layout
from ..ledger.pins import Pin, Pins
from ..ledger.reader import Ledger
from ..ledger.rounds import Round
from ..ledger.session import Session
from ..repo.commits import UNCOMMITTED, Commit, Edit, Version
from ..repo.config import Config
from ..repo.snapshot import Entry
from ..rules.facts import Secret, SessionFacts


class Proposal(NamedTuple):
    """A tip that asks to follow the base. The index or the working tree is the commit that it would make."""

    config: Config
    folder: str  # of the ledgers
    commits: Sequence[Commit]  # those of the tip that the base lacks, parents first
    work: Set[str]  # the paths that are work
    # Each file that a commit changes or a ledger names: at the tip, and at each merge base.
    tip: Mapping[str, Entry | None]
    base: Mapping[str, tuple[Entry | None, ...]]
    # What is known of each session before its work is weighed. A removed ledger is as it last was.
    sessions: Mapping[str, SessionFacts]
    removed: Mapping[str, SessionFacts] = MappingProxyType({})
    # Each version of a `session.md` or a `pins.json` that a commit starts from or makes, if it can be read.
    fields: Mapping[Entry | None, Session] = MappingProxyType({})
    pins: Mapping[Entry | None, Pins] = MappingProxyType({})
    secrets: Sequence[Secret] = ()
    is_one_commit: bool = False  # only the last commit is judged, and the others explain it
    pushed: Set[str] = frozenset()  # the commits that a branch of the remote has already
    reverts: Set[str] = frozenset()  # the commits that exactly undo commits of the base
    before_adoption: Set[str] = frozenset()  # the commits from before ledgergate, which are not judged
    # While only the branch has `require_session`: each commit's files that need no session yet.
    adopting: Mapping[str, Set[str]] | None = None
    # What it takes the content of files to know.
    in_base_since: Set[Version] = frozenset()  # the base has gained these since the tip left it
    once_in_base: Set[Version] = frozenset()  # pinned versions that the base had, and has changed again
    overwriting: Set[tuple[str, Pin]] = frozenset()  # pinned files that were put in whole over a change of the base
    # What only a clone knows.
    noted_rounds: Sequence[Round] = ()
    shipped_outside_git: Mapping[str, Sequence[str]] = MappingProxyType({})  # the commits of a ship typed there

    @property
    def judged(self) -> list[Commit]:
        if self.is_one_commit:
            return [self.commits[-1]]
        return [commit for commit in self.commits if commit.oid not in self.before_adoption]

    @property
    def is_uncommitted(self) -> bool:
        return self.commits[-1].oid == UNCOMMITTED

    def work_of(self, commit: Commit) -> list[str]:
        return [change.path for change in commit.changes if change.path in self.work]

    def ledger(self, name: str) -> Ledger | None:
        """Return a session's ledger, unless it was removed or is in no commit."""
        return self.sessions[name].ledger if name in self.sessions else None

    def knows(self, name: str) -> bool:
        return name in self.sessions or name in self.removed

    def path_of(self, name: str, file: str) -> str:
        return f"{self.folder}/{name}/{file}"


LedgerEdits = Mapping[str, list[tuple[Commit, Edit]]]


def ledger_edits(commits: Sequence[Commit], folder: str) -> LedgerEdits:
    """Return what the commits' authors did to each file of a ledger, by its path, oldest first."""
    found: dict[str, list[tuple[Commit, Edit]]] = {}
    for commit in commits:
        for edit in commit.edits:
            if not edit.is_automatic and layout.session_of(edit.path, folder):
                found.setdefault(edit.path, []).append((commit, edit))
    return found


def ledgers_changed(commit: Commit, folder: str) -> tuple[str, ...]:
    names = (layout.session_of(change.path, folder) for change in commit.changes)
    return tuple(dict.fromkeys(filter(None, names)))
