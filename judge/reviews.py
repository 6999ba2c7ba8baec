"""The reviews that may cover a change's work: those that are pinned to content, and those that were typed."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ..ledger import layout, pins, reader, session
from ..ledger.pins import PinSet
from ..ledger.reader import Ledger
from ..repo import history, text
from ..repo.errors import LedgergateError
from ..repo.history import Commit
from ..repo.snapshot import Entry, Folder
from ..rules import occasions
from ..rules.facts import Coverage, SessionFacts
from ..sessions import liveness
from .gating import Owners
from .ledgers import Ledgers
from .proposal import Proposal


class Review(NamedTuple):
    session: str
    pins: PinSet


class Reviews:
    def __init__(self, proposal: Proposal, ledgers: Ledgers, sessions: Sequence[str]):
        self._proposal, self._ledgers = proposal, ledgers
        self._shipped = {name: ledger for name in sessions if (ledger := self._if_shipped(name))}
        self._seen_by_typed: dict[str, set[str]] = {}

    def pinned(self) -> Iterator[list[Review]]:
        """Ever more reviews to try: those of completed sessions, those of open ones, and earlier rounds of both.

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
        """The session whose typed `ship` covers what a commit did to a file.

        In a commit of several sessions, it vouches for no file that another has pinned, and for none at all while
        another is not completed.
        """
        typed = [name for name in owners if name in self._shipped and self._shipped[name].pins.review is None]
        if not typed:
            return None
        for other in filter(None, (self._ledgers.present(name) for name in owners if name not in typed)):
            is_pinned_there = other.id in self._shipped and path in (other.pins.review or {})
            if is_pinned_there or not other.session.claims_completion:
                return None
        covering = [name for name in typed if self._typed_ship_covers(name, commit)]
        # The one that is least ready answers, so that it can't hide behind another.
        return min(covering, key=lambda name: self._shipped[name].session.claims_completion, default=None)

    def _if_shipped(self, name: str) -> Ledger | None:
        """The rules judge a ledger that is present. One that is gone counts only if they had nothing against it."""
        found = self._ledgers.find(name)
        if not found or not _says_ship(found.ledger.session) or found.ledger.session.status == "superseded":
            return None
        if found.is_present:
            return found.ledger
        ledger, config = found.ledger, self._proposal.config
        has_evidence = bool(config.evidence_dir) or reader.has_written_evidence(ledger, ledger.location.files)
        work = tuple(self._work_of(ledger))
        runs = {gate: Coverage(self._unseen(ledger, gate)) for gate in ledger.pins.runs if gate in config.checks}
        facts = SessionFacts(ledger, config, work, runs=runs, written_evidence=has_evidence)
        return ledger if occasions.is_rightly_completed(facts) else None

    def _work_of(self, ledger: Ledger) -> Iterable[str]:
        """What a ledger that is gone would vouch for. A typed `ship` does not say, so it may be any of the work."""
        if ledger.pins.review is not None:
            return ledger.pins.review
        return {
            change.path for commit in self._proposal.commits for change in self._proposal.paths.work(commit.changes)
        }

    def _unseen(self, ledger: Ledger, gate: str) -> tuple[str, ...]:
        seen, reviewed = ledger.pins.runs[gate].files, ledger.pins.review or {}
        differing = (path for path, pin in reviewed.items() if not pins.saw_the_same(seen.get(path), pin))
        return self._proposal.config.checks[gate].among(differing)

    def _earlier_rounds(self, latest: Review) -> Iterator[Review]:
        """A session that landed and was reviewed again has pinned only its later work."""
        for commit, _ in self._ledgers.edits_of(latest.session, pins.NAME)[:-1]:
            location = self._ledgers.in_commit(commit.oid, latest.session)
            fields = reader.read_session(location) if location else None
            if location and fields and fields.claims_completion and _says_ship(fields):
                earlier = reader.read(location).pins.review or {}
                if only_then := {path: pin for path, pin in earlier.items() if path not in latest.pins}:
                    yield Review(latest.session, only_then)

    def _typed_ship_covers(self, name: str, commit: Commit) -> bool:
        """It covers its session's work up to the last commit that changed its `session.md`."""
        if name not in self._seen_by_typed:
            self._seen_by_typed[name] = history.ancestry(self._proposal.commits, self._commits_with_ship(name))
        return commit.oid in self._seen_by_typed[name]

    def _commits_with_ship(self, name: str) -> list[str]:
        """A ship that has landed was of the work that landed with it, until it is given anew."""
        every = self._ledgers.edits_of(name, layout.SESSION)
        edits = [(commit, edit) for commit, edit in every if self._ships(edit.path, edit.new)]
        if self._has_landed(name) and all(any(self._ships(*before) for before in edit.before) for _, edit in edits):
            return []
        location = self._shipped[name].location
        if edits or not isinstance(location.files, Folder) or self._ledgers.in_commit(self._proposal.head, name):
            return [commit.oid for commit, _ in edits]
        return self._up_to_first_commit_after(liveness.last_written(location))

    def _up_to_first_commit_after(self, moment: float) -> list[str]:
        """For a ledger that is in no commit, the next commit of work stands for the one that would have had it."""
        proposal, found = self._proposal, list[str]()
        for commit in (commit for commit in proposal.commits if proposal.paths.work(commit.changes)):
            if not (commit.oid and proposal.repo.written_before(commit.oid, commit.time, moment)):
                return found if commit.message.checkpoint else [*found, commit.oid]
            found.append(commit.oid)
        return found

    def _has_landed(self, name: str) -> bool:
        forks = [fork.commit for fork in self._proposal.forks if fork.commit]
        return liveness.landed_copy(self._proposal.repo, forks, self._proposal.paths.folder, name) is not None

    def _ships(self, path: str, entry: Entry | None) -> bool:
        try:
            return bool(entry and _says_ship(session.parse(text.decode(self._proposal.repo.blob(entry, path) or b""))))
        except LedgergateError:
            return False


def _says_ship(fields: session.Session) -> bool:
    return fields.choice(session.VERDICT) == "ship"
