"""Which session each commit of a range belongs to."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property

from ledgergate.judge import edits
from ledgergate.ledger import reader
from ledgergate.ledger.reader import Home
from ledgergate.ledger.session import OPEN, VERDICT, Session
from ledgergate.repo import config
from ledgergate.repo.history import Commit
from ledgergate.repo.repository import Repository
from ledgergate.sessions import current as resolution
from ledgergate.sessions import liveness
from ledgergate.sessions.workspace import Paths, Workspace

_HOOK_CONFIG = r"\.pre-commit-config\.ya?ml|prek\.toml|\.?lefthook[\w.-]*|.*/commit-msg"


def ancestry(commits: list[Commit], tips: Iterable[str]) -> set[str]:
    """The tips, and what they have of `commits`, which come parents first."""
    found = set(tips)
    for commit in reversed(commits):
        if commit.oid in found:
            found.update(commit.parents)
    return found


def _is_adopted(repo: Repository, tip: str, hook_config: str) -> bool:
    """Whether a commit already has ledgergate, be it only in CI."""
    tree = repo.tree(tip)
    paths = (hook_config, ".pre-commit-config.yaml", ".gitlab-ci.yml", *tree.files(".github/workflows"))
    return bool(tree.entry(config.NAME)) or any("ledgergate" in edits.blob_text(repo, tree.entry(p)) for p in paths)


def before_install(repo: Repository, commits: list[Commit], trusted: Iterable[str], until: float) -> set[str]:
    """Commits with no trailer from before the hook config named ledgergate, and from before `until`."""
    for commit in commits:
        for change in commit.changes:
            if re.fullmatch(_HOOK_CONFIG, change.path) and "ledgergate" in edits.blob_text(repo, change.new):
                was_there = "ledgergate" in edits.blob_text(repo, change.old)
                if was_there or any(_is_adopted(repo, tip, change.path) for tip in trusted):
                    return set()
                earlier = ancestry(commits, commit.parents)
                return {c.oid for c in commits if c.oid in earlier and not c.message.session and c.time < until}
    return set()


class Attribution:
    def __init__(
        self, repo: Repository, paths: Paths, commits: list[Commit], trusted: list[str], here: Workspace | None
    ):
        self._repo, self._folder, self._trusted, self._here = repo, paths.folder, trusted, here
        self._commits = commits
        self.touches = {commit.oid: paths.touched(commit.changes) for commit in commits}
        self._last_touch = {name: oid for oid, names in self.touches.items() for name in names}
        self._mentions: dict[str, list[str]] = {}
        for commit in commits:
            for name in dict.fromkeys([*self.touches[commit.oid], *filter(None, [commit.message.session])]):
                self._mentions.setdefault(name, []).append(commit.oid)
        self._homes: dict[str, Home | None] = {}
        self._live: dict[str, bool] = {}
        self._ready: dict[str, tuple[bool, bool, bool]] = {}
        self.unknown = [
            name for name in dict.fromkeys(c.message.session for c in commits) if name and not self.home(name)
        ]
        self.owners: dict[str, str | None] = {}
        for commit in commits:
            self.owners[commit.oid] = self._owner(commit)

    def home(self, name: str, last: str | None = None) -> Home | None:
        """The ledger at `last`, else as it last was. One that is in no commit is read from the working tree."""
        if last and (found := liveness.home_in(self._repo.tree(last), self._folder, name)):
            return found
        if name not in self._homes:
            mentions = self._mentions.get(name, [])
            # Between two commits that touch it, a ledger is the same.
            tried = [*mentions[-1:], *(oid for oid in reversed(mentions) if name in self.touches[oid])]
            homes = (liveness.home_in(self._repo.tree(oid), self._folder, name) for oid in (*tried, *self._trusted))
            self._homes[name] = next(filter(None, homes), None) or (self._here.home(name) if self._here else None)
        return self._homes[name]

    def _is_live(self, name: str) -> bool:
        """In this range, a session counts as live unless it had landed before."""
        if name not in self._live:
            home = self.home(name)
            landed = liveness.landed_copy(self._repo, self._trusted, self._folder, name)
            is_reopened = home and reader.read_session(home).status in OPEN
            self._live[name] = bool(home and (not landed or is_reopened))
        return self._live[name]

    def _had_ended(self, name: str, commit: Commit) -> bool:
        """Superseded or deleted by a commit that touches it."""
        if self._last_touch.get(name) != commit.oid:
            return False
        home = liveness.home_in(self._repo.tree(commit.oid), self._folder, name)
        return not home or reader.read_session(home).status == "superseded"

    def _readiness(self, name: str) -> tuple[bool, bool, bool]:
        if name not in self._ready:
            home = self.home(name)
            read = reader.read_session(home) if home else Session({})
            self._ready[name] = (read.status == "completed", read.choice(VERDICT) == "ship", read.status is not None)
        return self._ready[name]

    def _owner(self, commit: Commit) -> str | None:
        named = commit.message.session
        if named and named not in self.unknown:
            return named
        inherited = self._inherited(commit)
        touched = [n for n in self.touches[commit.oid] if self._is_live(n) and not self._had_ended(n, commit)]
        if touched:
            return touched[0] if len(touched) == 1 else max(touched, key=lambda n: (self._readiness(n), n == inherited))
        current = self._current_owner(commit)
        # A session begun after another one was completed is the likelier owner.
        if inherited and current and current != inherited and self._readiness(inherited)[0]:
            return current
        return inherited or current

    @cached_property
    def _by_oid(self) -> dict[str, Commit]:
        return {commit.oid: commit for commit in self._commits}

    def _inherited(self, commit: Commit) -> str | None:
        for parent in commit.parents:
            name = self.owners.get(parent)
            if name and self._is_live(name) and not self._had_ended(name, self._by_oid[parent]):
                aside = self._here.state.aside.get(name) if self._here else None
                if aside is None or self._repo.written_before(commit.oid, commit.time, aside):
                    return name
        return None

    @cached_property
    def _current_owner(self) -> Callable[[Commit], str | None]:
        """For a commit that is older than its ledger's first commit, or whose ledger is in none."""
        repo, here = self._repo, self._here
        starts = []
        for name in self._mentions:
            home = self.home(name)
            if home and self._is_live(name) and (start := reader.read(home).pins.start):
                first = self._by_oid[self._mentions[name][0]]
                starts.append((start.time, name, first.author, first))
        starts.sort(reverse=True)
        reach: dict[str, set[str]] = {}
        found = resolution.resolve(here, resolution.named_in_environment(), ()).home if here else None
        began, email = (liveness.began(here, found), liveness.own_email(repo)) if here and found else (0.0, "")

        def owner(commit: Commit) -> str | None:
            if found and commit.author == email and not repo.written_before(commit.oid, commit.time, began):
                return found.id
            for moment, name, author, first in starts:
                if commit.author == author and moment < commit.time <= first.time:
                    reach[name] = reach.get(name) or ancestry(self._commits, [first.oid])
                    if commit.oid in reach[name]:
                        return name
            return None

        return owner
