"""What a report tells of a judged range beyond the rules' facts: its sessions, and the work that none covers."""

import copy
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from ..ledger import layout, reader, session
from ..ledger.reader import LedgerLocation
from ..repo.history import Commit
from ..repo.snapshot import Tree
from ..rules import facts as known
from ..rules.facts import SessionFacts
from ..sessions import plans
from . import scope, workflow
from .exemptions import BEFORE_ADOPTION, REVERT
from .gather import Gatherer
from .gating import Gating, Owners
from .verdict import Verdict
from .work import Work

# Why work has no review, beside the reasons in `rules/facts.py` and `exemptions.py`.
PATH, NOT_REQUIRED = "path", "not required"


class Surveyed(NamedTuple):
    facts: SessionFacts
    files: tuple[str, ...]  # its work, and the exempt work that its review saw too
    is_removed: bool  # its ledger is not at the tip, and is read as it last was
    ends_in_typed_block: bool  # a commit changed its verdict to `block`, and no work of its own came after
    on_other_trees: tuple[str, ...]  # the declared checks that did not run on the very work that the tip has


class Uncovered(NamedTuple):
    """The files of one commit that reach the tip with no review, for one reason."""

    commit: Commit
    files: tuple[str, ...]
    reason: str
    session: str | None


class _WithoutExemptions(Gating):
    def exemption(self, commit: Commit) -> str | None:
        return None

    def spares_file(self, commit: Commit, path: str) -> bool:
        return False


class Survey:
    def __init__(self, verdict: Verdict):
        self._verdict, self.proposal = verdict, verdict.gatherer.proposal
        self._gating, self._ledgers = verdict.gatherer.gating, verdict.gatherer.ledgers
        # A branch that is stacked on another is judged with it, and the pull request has only the upper one.
        self.commits = [commit for commit in self.proposal.commits if self.proposal.is_new(commit)]

    @cached_property
    def before(self) -> list[Tree]:
        """What the range began with. It has several beginnings once it has merged other branches."""
        repo, own = self.proposal.repo, {commit.oid for commit in self.commits}
        edge = (parent for commit in self.commits for parent in commit.parents if parent not in own)
        return [repo.tree(oid) for oid in repo.independent(edge)] or [repo.tree(None)]

    def changes(self, path: str) -> bool:
        now = self.proposal.files.entry(path)
        return bool(self.commits) and all(tree.entry(path) != now for tree in self.before)

    @cached_property
    def own(self) -> list[SessionFacts]:
        """The sessions that the judge weighed and that these commits are of, but for those merely touched."""
        weighed = {facts.ledger.id: facts for facts in self._verdict.facts.sessions}
        return [weighed[name] for name in self._commits_of if name in weighed and not self._is_touched(weighed[name])]

    @property
    def touched(self) -> list[str]:
        """Earlier sessions whose ledgers are edited here, with no work and no new status."""
        weighed = (facts for facts in self._verdict.facts.sessions if facts.ledger.id in self._commits_of)
        return [facts.ledger.id for facts in weighed if facts.changes_ledger and self._is_touched(facts)]

    @property
    def below(self) -> list[str]:
        """The sessions of the branches that this one is stacked on."""
        return [facts.ledger.id for facts in self._verdict.facts.sessions if facts.ledger.id not in self._commits_of]

    @cached_property
    def removed(self) -> list[str]:
        reverted = (name for commit in self.commits for name in self.proposal.paths.touched(commit.changes))
        found = filter(None, map(self._ledgers.find, dict.fromkeys([*self._commits_of, *reverted])))
        return [one.ledger.id for one in found if not one.is_present]

    @property
    def planning_documents(self) -> list[str]:
        """The planning documents that the range changes."""
        changed = {change.path for commit in self.commits for change in commit.changes}
        return sorted(path for path in changed if self.proposal.paths.is_planning(path) and self.changes(path))

    @property
    def without_ledger(self) -> list[str]:
        """Sessions that commits name, and whose ledgers are in no commit, as where git ignores them."""
        named = {name for commit in self.commits for name in commit.message.sessions}
        return [name for name in self._commits_of if name in named and not self._ledgers.find(name)]

    @property
    def without_session(self) -> list[Commit]:
        """The commits of work that belong to no session, and that no session's review covers."""
        found = [c for c in self.commits if not self._gating.owners(c) and self.proposal.paths.work(c.changes)]
        if not (found and self.own):
            return found
        uncovered = {one.commit.oid for one in self.uncovered() if one.reason != PATH}
        return [commit for commit in found if commit.oid in uncovered]

    def sessions(self) -> list[Surveyed]:
        """Oldest first. One whose ledger was removed is among them while it has work at the tip."""
        by_name = {facts.ledger.id: facts for facts in self.own}
        if gone := [found.ledger for found in map(self._ledgers.find, self.removed) if found]:
            as_if_present = Gatherer(self.proposal, gone).facts().sessions
            by_name |= {one.ledger.id: one for one in as_if_present if one.ledger.id in self.removed and one.work}
        return [
            Surveyed(
                self._with_plan(facts),
                self._files(facts),
                name in self.removed,
                self._ends_in_typed_block(name),
                self._on_other_trees(facts),
            )
            for name in self._commits_of
            if (facts := by_name.get(name))
        ]

    def _on_other_trees(self, facts: SessionFacts) -> tuple[str, ...]:
        runs = facts.ledger.pins.runs
        return tuple(name for name, tree in self._trees.items() if name in runs and runs[name].tree != tree)

    @cached_property
    def _trees(self) -> dict[str, str]:
        """By declared check, the fingerprint of the work that the tip has for it."""
        proposal = self.proposal
        declared = proposal.config.checks.items()
        return {name: scope.tree_of(proposal.repo, proposal.paths, check, proposal.head) for name, check in declared}

    def _files(self, facts: SessionFacts) -> tuple[str, ...]:
        pins = facts.ledger.pins.review or {}
        seen = (path for path, pin in pins.items() if pin.entry == self.proposal.files.entry(path))
        return tuple(sorted({*facts.work, *filter(self.changes, seen)}))

    def uncovered(self) -> list[Uncovered]:
        """Oldest first. It is what the judge would find loose if every commit needed a session, and exempt paths."""
        strict = copy.copy(self.proposal)
        strict.config = strict.config._replace(require_session=True)
        loose = Work(strict, _WithoutExemptions(strict, self._ledgers), self._ledgers).shares.loose
        found: list[Uncovered] = []
        for commit in reversed(self.commits):
            found += self._uncovered_in(commit, loose)
            for edit in commit.edits:  # Earlier commits know a renamed file by its old name.
                for paths in loose.values():
                    paths.update(path for path, _ in edit.before if edit.path in paths)
        return [*found[::-1], *self._dropped_by_merge(loose, found)]

    def _dropped_by_merge(self, loose: dict[Owners, set[str]], told: list[Uncovered]) -> Iterator[Uncovered]:
        """A merge that takes one side's file whole drops the other's change, and shows no change of its own."""
        left = {path for paths in loose.values() for path in paths}.difference(*(one.files for one in told))
        for commit in (commit for commit in reversed(self.commits) if len(commit.parents) > 1):
            sides = [self.proposal.repo.tree(parent) for parent in commit.parents]
            if dropped := sorted(path for path in left if len({side.entry(path) for side in sides}) > 1):
                left.difference_update(dropped)
                owners = self._gating.owners(commit)
                yield Uncovered(commit, tuple(dropped), self._reason(commit, dropped[0]), next(iter(owners), None))

    def _uncovered_in(self, commit: Commit, loose: dict[Owners, set[str]]) -> Iterator[Uncovered]:
        owners, by_reason = self._gating.owners(commit), dict[str, list[str]]()
        for path, _, _ in commit.changes:
            if path in loose.get(owners, ()):
                by_reason.setdefault(self._reason(commit, path), []).append(path)
            elif self.proposal.paths.is_exempt(path) and self.changes(path):
                by_reason.setdefault(PATH, []).append(path)
        for reason, files in by_reason.items():
            yield Uncovered(commit, tuple(files), reason, owners[0] if owners else None)

    def _reason(self, commit: Commit, path: str) -> str:
        if owners := self._gating.owners(commit):
            return known.LEDGER_REMOVED if self._ledgers.find(owners[0]) else known.LEDGER_UNKNOWN
        if exemption := self._gating.exemption(commit):
            return exemption
        if not self.proposal.config.require_session:
            return REVERT if self._gating.undoes_base(commit) else NOT_REQUIRED
        return BEFORE_ADOPTION if self._gating.spares_file(commit, path) else known.NO_SESSION

    @cached_property
    def _commits_of(self) -> dict[str, list[Commit]]:
        """By session, those that are its own or change its ledger."""
        found: dict[str, list[Commit]] = {}
        for commit in self.commits:
            for name in dict.fromkeys([*reversed(self._gating.owners(commit)), *self._gating.touched(commit)]):
                found.setdefault(name, []).append(commit)
        return found

    def _is_touched(self, facts: SessionFacts) -> bool:
        name, paths = facts.ledger.id, self.proposal.paths
        if facts.work and any(paths.work(commit.changes) for commit in self._commits_of[name]):
            return False
        earlier = filter(None, (self._ledgers.in_commit(tree.commit, name) for tree in self.before))
        return any(reader.read_session(location).status == facts.ledger.session.status for location in earlier)

    def _with_plan(self, facts: SessionFacts) -> SessionFacts:
        """The judge reads a plan only where a completion is claimed."""
        if facts.ledger.session.claims_completion:
            return facts
        proposal, commits = self.proposal, self._commits_of[facts.ledger.id]
        files = proposal.repo.tree(commits[-1].oid)
        written = {change.path for commit in commits for change in commit.changes if change.new}
        plan = plans.in_commit(proposal.repo, proposal.config, facts.ledger, files)
        plan, records = workflow.with_records(plan, files, set(filter(proposal.paths.is_planning, written)))
        return facts._replace(plan=plan, records=records)

    def _ends_in_typed_block(self, name: str) -> bool:
        """A verdict that is written by hand leaves no round, and so only the history of `session.md` has it."""
        ledger_file, is_followed = self.proposal.paths.in_ledger(name, layout.SESSION), False
        for commit in reversed(self._commits_of[name]):
            if is_followed and any(change.path == ledger_file for change in commit.changes):
                now, *earlier = (self._ledgers.in_commit(oid, name) for oid in (commit.oid, *commit.parents))
                if _says_block(now) and not any(map(_says_block, earlier)):
                    return True
            if self.proposal.paths.work(commit.changes):
                return False
            is_followed = True
        return False


def _says_block(location: LedgerLocation | None) -> bool:
    return location is not None and "block" in reader.read_session(location).choices(session.VERDICT)
