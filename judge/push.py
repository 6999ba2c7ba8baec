"""The refs of one push, at the push hook, in CI or on a server. Its history is read once, however many there are."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from ..ledger import layout
from ..ledger.reader import LedgerLocation
from ..repo import history, search, upstream
from ..repo.config import Config
from ..repo.history import Commit
from ..repo.repository import Repository
from ..rules import occasions
from ..sessions import current, liveness
from ..sessions.paths import Paths, UnderWay, sessions_folder
from ..sessions.workspace import Workspace
from . import adoption
from .base import Target
from .commit import with_vanished
from .proposal import Committed
from .verdict import Verdict, judge


def verdicts(
    repo: Repository, targets: Iterable[Target], here: Workspace | None = None, installed: float = float("inf")
) -> Iterator[tuple[Target, Verdict]]:
    """For each ref that brings commits. `installed` is when this door got its gate, where that is known.

    The base's branches go first, and vouch for the other refs, as they would in a later push.
    """
    default = upstream.of(repo, None).default
    ordered = sorted(targets, key=lambda target: _rank(target, default))
    if not ordered:
        return
    if here:
        here.config = ordered[0].config
    push = _Push(repo, ordered, here, installed)
    accepted: list[str] = []
    refused: set[str] = set()
    for target in ordered:
        base = (*target.base, *accepted)
        commits = push.between(base, target.tip)
        if not commits or target.tip in refused:
            continue
        verdict = push.judge(target, base, commits)
        if _is_protected_branch(target):
            if verdict.refuses:
                refused.update(commit.oid for commit in commits)
            elif target.vouches:
                accepted.append(target.tip)
        yield target, verdict


def _is_protected_branch(target: Target) -> bool:
    return target.is_protected and target.ref.startswith("refs/heads/")


def _rank(target: Target, default: str | None) -> tuple[bool, bool, bool]:
    return not _is_protected_branch(target), not target.vouches, target.ref != f"refs/heads/{default or 'main'}"


class _Push:
    def __init__(self, repo: Repository, targets: Sequence[Target], here: Workspace | None, installed: float):
        self._repo, self._targets, self._here, self._installed = repo, targets, here, installed
        self._shared_base = set(targets[0].base).intersection(*(target.base for target in targets))
        own_bases = {commit for target in targets for commit in target.base} - self._shared_base
        self._commits = history.load(repo, [*(target.tip for target in targets), *own_bases], self._shared_base)
        self._position = {commit.oid: at for at, commit in enumerate(self._commits)}
        self._landed: dict[tuple[str, ...], set[str]] = {}

    def between(self, base: Sequence[str], tip: str) -> list[Commit]:
        """What the tip has and the base has not, parents first."""
        key = tuple(base)
        if key not in self._landed:
            self._landed[key] = history.ancestry(self._commits, base)
        found, waiting = set(), [tip]
        while waiting:
            oid = waiting.pop()
            if oid in self._position and oid not in found and oid not in self._landed[key]:
                found.add(oid)
                waiting += self._commits[self._position[oid]].parents
        return [self._commits[at] for at in sorted(self._position[oid] for oid in found)]

    def judge(self, target: Target, base: Sequence[str], commits: list[Commit]) -> Verdict:
        occasion = occasions.PROTECTED_PUSH if target.is_protected else occasions.PUSH
        exempt = adoption.exempt_commits(self._repo, commits, base, self._installed)
        new = self._position if target.is_protected else self._new

        def judge_part(config: Config, since: Sequence[str], part: list[Commit], occasion: str) -> Verdict:
            paths = self._paths(config, part, since)
            return judge(Committed(self._repo, config, paths, self._here, since, part, exempt, new), occasion)

        verdict = judge_part(target.config, base, commits, occasion)
        here = self._here
        if here and target.config.has_gates and here.selected_on_branch and target.tip == self._repo.head:
            # Commits that it took in name no session, so a stash or a reset leaves no other sign of it.
            verdict = verdict.knowing(with_vanished(verdict.facts, here, current.resolve(here, None)))
        if target.base or not verdict.refuses:
            return verdict
        from . import first_push

        folder = self._paths(target.config, commits, base).folder
        first_refusal = None
        for landed, rest in first_push.possible_bases(self._repo, folder, base, commits, judge_part):
            of_rest = judge_part(first_push.config_after(self._repo, landed, target.config), landed, rest, occasion)
            if not of_rest.refuses:
                return of_rest
            first_refusal = first_refusal or of_rest
        return first_refusal or verdict

    @cached_property
    def _new(self) -> set[str]:
        known = {commit for target in self._targets for commit in target.pushed_before} | self._shared_base
        return history.unreached(self._repo, (target.tip for target in self._targets), known)

    @cached_property
    def _ledgers_anywhere(self) -> list[str]:
        changed = (edit.path for commit in self._commits for edit in commit.edits)
        at_tip = search.committed_files_named(self._repo, layout.SESSION, self._targets[0].tip)
        return [*dict.fromkeys([*at_tip, *(path for path in changed if path.endswith(f"/{layout.SESSION}"))])]

    def _paths(self, config: Config, commits: list[Commit], base: Sequence[str]) -> Paths:
        """Where the commits show no ledger, the clone's own folder of ledgers counts."""
        tip = self._repo.tree(commits[-1].oid)
        folder = sessions_folder(config, tip, lambda: self._ledgers_anywhere)
        if self._here and not tip.is_filled(folder):
            changed = (edit.path for commit in commits for edit in commit.edits)
            if not any(path.startswith(f"{folder}/") for path in changed):
                folder = self._here.paths.folder
        return Paths(
            config, folder, tip, lambda: UnderWay(self._ledgers_of(commits, folder), [*map(self._repo.tree, base)])
        )

    def _ledgers_of(self, commits: list[Commit], folder: str) -> Iterator[LedgerLocation]:
        """Those that the commits name or change, at their tip or else in the clone."""
        changed = (layout.session_of(edit.path, folder) for commit in commits for edit in commit.edits)
        for name in {*filter(None, changed), *(name for commit in commits for name in commit.message.sessions)}:
            at_tip = liveness.location_in(self._repo.tree(commits[-1].oid), folder, name)
            if location := at_tip or (self._here.locate(name) if self._here else None):
                yield location
