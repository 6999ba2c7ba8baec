"""What the judge is given: a base, and a tip that asks to follow it."""

import functools
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property

from ..repo import history
from ..repo.config import Config
from ..repo.history import UNCOMMITTED, Commit
from ..repo.message import Message
from ..repo.repository import Repository
from ..repo.snapshot import Change, Entry, Patched, Stored, Tree
from ..sessions.paths import Paths
from ..sessions.workspace import Workspace


class Proposal:
    """The tip is a commit (`Committed`), or the index or the working tree (`Uncommitted`).

    History is read only when it is asked for, since most commits are judged without any.
    """

    repo: Repository
    config: Config
    paths: Paths
    here: Workspace | None  # the clone, which also knows ledgers that are in no commit; None in CI and on a server
    head: str | None  # the last commit that is made
    files: Stored  # the tip's content
    pending: Commit | None = None  # the commit that the index or the working tree would make
    only_pending = False  # whether earlier commits are looked at only to explain that one
    _find_base: Callable[[], Sequence[str]]

    @cached_property
    def base(self) -> Sequence[str]:
        """Commits whose history is not judged again."""
        return self._find_base()

    @property
    def landing(self) -> Sequence[str]:
        """Where a completed ledger counts as landed."""
        return self.here.upstream.landing if self.here and self.pending else self.base

    @cached_property
    def history(self) -> list[Commit]:
        """The commits that are made and not in the base, parents first."""
        return history.load(self.repo, self._heads, self.base)

    @cached_property
    def commits(self) -> list[Commit]:
        return [*self.history, self.pending] if self.pending else self.history

    @cached_property
    def exempt(self) -> Collection[str]:
        from . import adoption

        return adoption.exempt_commits(self.repo, self.commits, self.base)

    @cached_property
    def judged(self) -> list[Commit]:
        if self.pending and self.only_pending:
            return [self.pending]
        return [commit for commit in self.commits if commit.oid not in self.exempt]

    @cached_property
    def not_pushed(self) -> Collection[str]:
        """The commits that no branch of the remote has yet."""
        from ..repo import upstream

        pushed = [branch.commit for branch in upstream.own_branches(self.repo)]
        return history.unreached(self.repo, self._heads, [*self.base, *pushed])

    def is_new(self, commit: Commit) -> bool:
        return commit.oid == UNCOMMITTED or commit.oid in self.not_pushed

    @cached_property
    def forks(self) -> list[Tree]:
        """The newest commits that the tip shares with the base. With none, an empty tree stands in."""
        own = {commit.oid for commit in self.commits}
        edge = (parent for commit in self.commits for parent in commit.parents if parent not in own)
        return [self.repo.tree(fork) for fork in self.repo.independent(edge)] or [self.repo.tree(None)]

    @cached_property
    def in_base(self) -> Callable[[str], tuple[Entry | None, ...]]:
        """A file as each of the forks has it."""
        return functools.cache(lambda path: tuple(fork.entry(path) for fork in self.forks))

    @property
    def _heads(self) -> Iterable[str]:
        return self.pending.parents if self.pending else filter(None, [self.head])


class Committed(Proposal):
    """Commits that are pushed. A push reads its history once, and hands each ref its part."""

    def __init__(
        self,
        repo: Repository,
        config: Config,
        paths: Paths,
        here: Workspace | None,
        base: Sequence[str],
        commits: list[Commit],
        exempt: Collection[str],
        not_pushed: Collection[str],
    ):
        self.repo, self.config, self.paths, self.here = repo, config, paths, here
        self.base, self.history, self.exempt, self.not_pushed = base, commits, exempt, not_pushed
        self.head = commits[-1].oid
        self.files = repo.tree(self.head)


class Uncommitted(Proposal):
    """Changes to HEAD, as the commit that they would make."""

    pending: Commit
    here: Workspace

    def __init__(
        self,
        workspace: Workspace,
        changes: Sequence[Change],
        stated: Message,
        find_base: Callable[[], Sequence[str]],
        only_pending: bool,
    ):
        self.repo, self.config, self.paths, self.here = workspace.repo, workspace.config, workspace.paths, workspace
        self.head, self.only_pending, self._find_base = self.repo.head, only_pending, find_base
        self.files = Patched(self.repo.tree(self.head), changes)
        self.pending = history.uncommitted(self.repo, changes, stated)
