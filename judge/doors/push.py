"""The door of a push, at the push hook, in CI or on a server. Its history is read once, however many refs it has."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from ...ledger import layout
from ...ledger.reader import LedgerLocation
from ...repo import bases, history, search
from ...repo.commits import Commit, ancestry
from ...repo.config import Config
from ...repo.repository import Repository
from ...rules import occasions
from ...rules.facts import ChangeFacts
from ...sessions import current
from ...sessions.paths import Paths, UnderWay, location_in, sessions_folder
from ...sessions.workspace import Workspace
from ..verdict import Verdict
from . import adoption, gather
from .commit import with_vanished
from .source import Source
from .targets import Target


class JudgedRef(NamedTuple):
    target: Target
    origin: Source
    verdict: Verdict


def verdicts(repo: Repository, targets: Iterable[Target], here: Workspace | None = None) -> Iterator[JudgedRef]:
    """Judge each ref that brings commits. The base's branches go first, and then vouch for the other refs."""
    default = bases.of(repo, None).default
    ordered = sorted(targets, key=lambda target: _rank(target, default))
    if not ordered:
        return
    if here:
        here.config = ordered[0].config
    push = Push(repo, ordered, here)
    accepted: list[str] = []
    refused: set[str] = set()
    for target in ordered:
        base = (*target.base, *accepted)
        commits = push.between(base, target.tip)
        if not commits or target.tip in refused:
            continue
        judged = push.judge(target, base, commits)
        if _is_protected_branch(target):
            if judged.verdict.refuses:
                refused.update(commit.oid for commit in commits)
            elif target.vouches:
                accepted.append(target.tip)
        yield judged


def _is_protected_branch(target: Target) -> bool:
    return target.is_protected and target.ref.startswith("refs/heads/")


def _rank(target: Target, default: str | None) -> tuple[bool, bool, bool]:
    return not _is_protected_branch(target), not target.vouches, target.ref != f"refs/heads/{default or 'main'}"


class Push:
    def __init__(self, repo: Repository, targets: Sequence[Target], here: Workspace | None):
        self._repo, self._targets, self._here = repo, targets, here
        self._shared_base = set(targets[0].base).intersection(*(target.base for target in targets))
        own_bases = {commit for target in targets for commit in target.base} - self._shared_base
        self._commits = history.load(repo, [*(target.tip for target in targets), *own_bases], self._shared_base)
        self._position = {commit.oid: at for at, commit in enumerate(self._commits)}
        self._in_base: dict[tuple[str, ...], set[str]] = {}

    def between(self, base: Sequence[str], tip: str) -> list[Commit]:
        """Return the commits of `tip` that the base lacks, parents first."""
        key = tuple(base)
        if key not in self._in_base:
            self._in_base[key] = ancestry(self._commits, base)
        found, waiting = set(), [tip]
        while waiting:
            oid = waiting.pop()
            if oid in self._position and oid not in found and oid not in self._in_base[key]:
                found.add(oid)
                waiting += self._commits[self._position[oid]].parents
        return [self._commits[at] for at in sorted(self._position[oid] for oid in found)]

    def judge(self, target: Target, base: Sequence[str], commits: list[Commit]) -> JudgedRef:
        repo, here = self._repo, self._here
        occasion = occasions.PROTECTED_PUSH if target.is_protected else occasions.PUSH
        earlier = adoption.earlier_commits(repo, commits, base) if target.may_adopt else set()
        pushed = set() if target.is_protected else self._pushed

        def judge_part(config: Config, since: Sequence[str], part: list[Commit], occasion: str) -> JudgedRef:
            origin = Source(repo, config, self._paths(config, part, since), here)
            proposal = gather.committed(origin, part, since, pushed, earlier)
            return JudgedRef(target, origin, gather.verdict(repo, proposal, occasion))

        judged = judge_part(target.config, base, commits, occasion)
        judged = judged._replace(verdict=judged.verdict._replace(facts=self._with_clone(target, judged.verdict.facts)))
        if target.base or not judged.verdict.refuses:
            return judged
        from . import first_push

        def is_accepted(config: Config, since: Sequence[str], part: list[Commit]) -> bool:
            return not judge_part(config, since, part, occasions.PROTECTED_PUSH).verdict.refuses

        first_refusal = None
        for landed, rest in first_push.possible_bases(repo, judged.origin.paths.folder, base, commits, is_accepted):
            of_rest = judge_part(first_push.config_after(repo, landed, target.config), landed, rest, occasion)
            if not of_rest.verdict.refuses:
                return of_rest
            first_refusal = first_refusal or of_rest
        return first_refusal or judged

    def _with_clone(self, target: Target, facts: ChangeFacts) -> ChangeFacts:
        """Add what the working tree tells: files that were only forgotten there, and a ledger that has vanished."""
        here, seen = self._here, [one for each in facts.sessions for one in (each.review, *each.runs.values())]
        left_out = {path for one in seen for path in one.left_out}
        if not here:
            return facts.with_unstaged(left_out)
        is_checked_out = target.tip == self._repo.head
        if left_out or (is_checked_out and any(one.stale for one in seen)):
            on_disk = {(path, new) for path, _, new in here.working_copy()} if is_checked_out else set()
            sets = (pins for each in facts.sessions for pins in each.ledger.pins.sets.values())
            as_pinned = {path for pins in sets for path, pin in pins.items() if (path, pin.entry) in on_disk}
            facts = facts.with_unstaged(as_pinned | (left_out & here.edits.paths))
        if is_checked_out and target.config.has_gates and here.selected_on_branch:
            # Commits that it took in name no session, so a stash or a reset leaves no other sign of it.
            facts = with_vanished(facts, here, current.resolve(here, None))
        return facts

    @cached_property
    def _pushed(self) -> set[str]:
        on_remote = {commit for target in self._targets for commit in target.pushed_before} | self._shared_base
        return self._position.keys() - history.unreached(
            self._repo, (target.tip for target in self._targets), on_remote
        )

    @cached_property
    def _possible_ledgers(self) -> list[str]:
        changed = (edit.path for commit in self._commits for edit in commit.edits)
        at_tip = search.committed_files_named(self._repo, layout.SESSION, self._targets[0].tip)
        return [*dict.fromkeys([*at_tip, *(path for path in changed if path.endswith(f"/{layout.SESSION}"))])]

    def _paths(self, config: Config, commits: list[Commit], base: Sequence[str]) -> Paths:
        tip = self._repo.tree(commits[-1].oid)
        folder = sessions_folder(config, tip, lambda: self._possible_ledgers)
        if self._here and not tip.is_filled(folder):  # Where the commits show no ledger, the clone's folder counts.
            changed = (edit.path for commit in commits for edit in commit.edits)
            if not any(path.startswith(f"{folder}/") for path in changed):
                folder = self._here.paths.folder
        trees = [self._repo.tree(commit) for commit in base]
        return Paths(config, folder, tip, lambda: UnderWay(self._ledgers_of(commits, folder), trees))

    def _ledgers_of(self, commits: list[Commit], folder: str) -> Iterator[LedgerLocation]:
        """Yield the ledgers that the commits name or change, at their tip or else in the clone."""
        changed = (layout.session_of(edit.path, folder) for commit in commits for edit in commit.edits)
        for name in {*filter(None, changed), *(name for commit in commits for name in commit.message.sessions)}:
            at_tip = location_in(self._repo.tree(commits[-1].oid), folder, name)
            if location := at_tip or (self._here.locate(name) if self._here else None):
                yield location
