"""The reviews that may cover work: those that are pinned to content, and those that were typed."""

from collections.abc import Iterator
from typing import NamedTuple

from ..ledger import layout, pins, session
from ..ledger.pins import PinSet
from ..ledger.session import Session
from ..repo.commits import Commit, ancestry
from ..repo.snapshot import Entry
from ..rules import occasions
from ..rules.facts import Coverage, SessionFacts
from .owners import Owners
from .proposal import LedgerEdits, Proposal


class Review(NamedTuple):
    session: str
    pins: PinSet


class Reviews:
    def __init__(self, proposal: Proposal, edits: LedgerEdits, leave_out: str | None = None):
        self._proposal, self._edits = proposal, edits
        # The rules judge a ledger that is present. One that is gone counts only if they had nothing against it.
        gone = [facts for facts in proposal.removed.values() if _was_rightly_completed(proposal, facts)]
        ledgers = (facts.ledger for facts in (*proposal.sessions.values(), *gone))
        self._shipped = {
            ledger.id: ledger
            for ledger in ledgers
            if _says_ship(ledger.session) and ledger.session.status != "superseded" and ledger.id != leave_out
        }
        self._covered_by_typed: dict[str, set[str]] = {}

    def pinned(self) -> Iterator[list[Review]]:
        """Yield ever more reviews to try: those of completed sessions, those of open ones, and earlier rounds.

        A session whose review is needed answers for that work, so an open one is asked only where it must be.
        """
        latest = [Review(name, one.pins.review) for name, one in self._shipped.items() if one.pins.review is not None]
        completed = [review for review in latest if self._shipped[review.session].session.claims_completion]
        yield completed
        if len(completed) < len(latest):
            yield latest
        if earlier := [round_ for review in latest for round_ in self._earlier_rounds(review)]:
            yield [*latest, *earlier]

    def typed_cover(self, commit: Commit, owners: Owners, path: str) -> str | None:
        """Return the session whose typed `ship` covers what a commit did to a file.

        In a squash, it covers no file that another session has pinned, and none at all while another is open.
        """
        typed = [name for name in owners if name in self._shipped and self._shipped[name].pins.review is None]
        if not typed:
            return None
        for other in filter(None, (self._proposal.ledger(name) for name in owners if name not in typed)):
            is_pinned_there = other.id in self._shipped and path in (other.pins.review or {})
            if is_pinned_there or not other.session.claims_completion:
                return None
        covering = [name for name in typed if self._typed_ship_covers(name, commit)]
        # The one that is least ready answers, so that it can't hide behind another.
        return min(covering, key=lambda name: self._shipped[name].session.claims_completion, default=None)

    def _earlier_rounds(self, latest: Review) -> Iterator[Review]:
        """Yield what a session pinned when it was completed before, of the files that its latest review lacks."""
        proposal, name = self._proposal, latest.session
        of_pins = self._edits.get(proposal.path_of(name, pins.NAME), [])
        fields = {commit.oid: edit.new for commit, edit in self._edits.get(proposal.path_of(name, layout.SESSION), [])}
        for commit, edit in of_pins[:-1]:
            then = self._fields(fields.get(commit.oid))
            if then.claims_completion and _says_ship(then) and edit.new in proposal.pins:
                earlier = proposal.pins[edit.new].review or {}
                if only_then := {path: pin for path, pin in earlier.items() if path not in latest.pins}:
                    yield Review(name, only_then)

    def _typed_ship_covers(self, name: str, commit: Commit) -> bool:
        """Whether the commit is no later than the last that changed the session's `session.md`."""
        covered = self._covered_by_typed.get(name)
        if covered is None:
            shipping = self._commits_with_ship(name)
            if commit.oid in shipping:
                return True
            covered = self._covered_by_typed[name] = ancestry(self._proposal.commits, shipping)
        return commit.oid in covered

    def _commits_with_ship(self, name: str) -> list[str]:
        every = self._edits.get(self._proposal.path_of(name, layout.SESSION), [])
        edits = [(commit, edit) for commit, edit in every if _says_ship(self._fields(edit.new))]
        if not edits:
            return list(self._proposal.shipped_outside_git.get(name, ()))
        # A ship that has landed was of the work that landed with it, until it is given anew.
        earlier = [[self._fields(entry) for _, entry in edit.before] for _, edit in edits]
        has_landed = any(fields.claims_completion for fields in earlier[0])
        if has_landed and all(any(map(_says_ship, versions)) for versions in earlier):
            return []
        return [commit.oid for commit, _ in edits]

    def _fields(self, entry: Entry | None) -> Session:
        return self._proposal.fields.get(entry) or Session({})


def _was_rightly_completed(proposal: Proposal, facts: SessionFacts) -> bool:
    stored, checks = facts.ledger.pins, proposal.config.checks
    reviewed = stored.review or {}
    runs = {}
    for name in stored.runs.keys() & checks.keys():
        seen = stored.runs[name].files
        unseen = (path for path, pin in reviewed.items() if not pins.saw_the_same(seen.get(path), pin))
        runs[name] = Coverage(checks[name].among(unseen))
    # A typed `ship` does not say what it is of, so that may be any of the work.
    work = tuple(proposal.work if stored.review is None else reviewed)
    alone = SessionFacts(facts.ledger, proposal.config, work, runs=runs, written_evidence=facts.written_evidence)
    return occasions.is_rightly_completed(alone)


def _says_ship(fields: Session) -> bool:
    return fields.choice(session.VERDICT) == "ship"
