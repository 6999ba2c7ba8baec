"""The door of `list --all`: each branch is a tip, as if it were pushed to a protected ref. Nothing is checked out."""

from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from ..ledger import layout, pins
from ..repo import activity, policy, search, upstream
from ..repo import config as configs
from ..repo.activity import Step
from ..repo.config import Config
from ..repo.errors import LedgergateError
from ..repo.repository import Repository
from ..rules.catalog import RULES
from ..sessions.paths import sessions_folder
from ..sessions.workspace import Workspace
from . import base, push
from .verdict import Verdict

DETACHED = "HEAD"


class Branch(NamedTuple):
    remote: str  # empty for a local one
    name: str

    @property
    def shown(self) -> str:
        return f"{self.remote}/{self.name}" if self.remote else self.name


class Tip(NamedTuple):
    commit: str
    branches: list[Branch]
    steps: list[Step]  # what it has and the base has not, parents first
    config: Config
    folder: str  # of its ledgers
    trouble: str = ""  # why it can't be judged


class Branches:
    def __init__(self, repo: Repository, detached: Iterable[str] = ()):
        """`detached` are commits that a worktree has checked out with no branch."""
        self.repo, self._detached = repo, list(detached)
        self._default = next(iter(upstream.of(repo, None).landing), None)
        self.config = policy.config_at(repo, self._default, RULES) or Config()
        self.upstream = upstream.of(repo, self.config.protected)
        self.base = self.upstream.landing

    @cached_property
    def folder(self) -> str:
        """Where the base keeps its ledgers."""
        return sessions_folder(self.config, self.repo.tree(self._default), lambda: self._ledgers_of_base)

    @cached_property
    def by_commit(self) -> dict[str, list[Branch]]:
        """Local branches come first. A symbolic ref, such as `origin/HEAD`, is no branch."""
        found: dict[str, list[Branch]] = {}
        remotes = sorted(upstream.remotes(self.repo), key=len, reverse=True)  # A remote's name may have a slash.
        for ref, row in self.repo.refs.items():
            kind, _, name = ref.removeprefix("refs/").partition("/")
            remote = next((one for one in remotes if name.startswith(f"{one}/")), name.partition("/")[0])
            branch = Branch("", name) if kind == "heads" else Branch(remote, name.removeprefix(f"{remote}/"))
            if not row.target and branch.name != "HEAD" and (commit := self.repo.commit(row.commit)):
                found.setdefault(commit, []).append(branch)
        return {commit: [Branch("", DETACHED)] for commit in self._detached} | found

    def name_of_base(self, commit: str) -> Branch | None:
        protected = (Branch(one.remote, one.name) for one in self.upstream.base if one.commit == commit)
        local = (one for one in self.by_commit[commit] if f"refs/heads/{one.shown}" == self.upstream.local_default)
        remote = (one for one in self.by_commit[commit] if one.remote)
        return next((one for found in (protected, local, remote, self.by_commit[commit]) for one in found), None)

    def tips(self) -> Iterator[Tip]:
        """Those with commits that the base lacks."""
        steps = activity.between(self.repo, self.by_commit, self.base, (layout.SESSION, pins.NAME))
        position = {step.oid: at for at, step in enumerate(steps)}
        if len(self.base) == 1:
            edge = (parent for step in steps for parent in step.parents if parent not in position)
            self.repo.known_to_contain.update((self.base[0], parent) for parent in edge)
        for commit, branches in self.by_commit.items():
            found, waiting = set(), [commit]
            while waiting:
                if (at := position.get(waiting.pop())) is not None and at not in found:
                    found.add(at)
                    waiting += steps[at].parents
            own = [steps[at] for at in sorted(found)]
            if any(step.changes or step.message.sessions for step in own):
                yield self._tip(commit, branches, own)

    def verdicts(self, tips: Collection[Tip], here: Workspace | None) -> dict[str, Verdict | LedgergateError]:
        """By commit. `here` is a worktree with ledgers that are in no commit. One tip's fault stops no other."""
        found: dict[str, Verdict | LedgergateError] = {}
        while waiting := [tip for tip in tips if tip.commit not in found]:
            targets = [base.Target("", tip.commit, tip.config, True, self.base, ()) for tip in waiting]
            fault = LedgergateError("it brings no commit")
            try:
                for target, verdict in push.verdicts(here.repo if here else self.repo, targets, here):
                    found[target.tip] = verdict
            except LedgergateError as error:
                fault = error
            # They are judged in order, so the first with no verdict is the one at fault.
            found |= {tip.commit: fault for tip in [tip for tip in waiting if tip.commit not in found][:1]}
        return found

    def _tip(self, commit: str, branches: list[Branch], steps: list[Step]) -> Tip:
        config, trouble = self.config, ""
        try:
            config = base.config_of_base(self.repo, self._default, commit)
        except LedgergateError:
            trouble = f"{configs.NAME} can't be read"
        if self.repo.shallow_commits and not all(step.parents for step in steps):
            trouble = "this clone is too shallow to tell"
        # As in its own clone, a branch says where its ledgers are.
        own = policy.config_at(self.repo, commit, RULES) or config
        config = config._replace(sessions_dir=own.sessions_dir or config.sessions_dir)
        changed = [change.path for step in steps for change in step.changes]
        folder = sessions_folder(config, self.repo.tree(commit), lambda: [*self._ledgers_of_base, *changed])
        return Tip(commit, branches, steps, config, folder, trouble)

    @cached_property
    def _ledgers_of_base(self) -> list[str]:
        return search.committed_files_named(self.repo, layout.SESSION, self._default) if self._default else []


def checked_out(workspace: Workspace) -> Branch:
    return Branch("", (workspace.repo.working_branch or DETACHED).removeprefix("refs/heads/"))


def distinct(branches: Iterable[Branch]) -> tuple[Branch, ...]:
    """Local ones first."""
    return tuple(sorted(set(branches)))
