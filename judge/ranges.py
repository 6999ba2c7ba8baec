"""The push gate's judgement of one ref. The pre-push hook, the server hook and `check --range` all come here."""

import functools
from collections.abc import Iterator
from typing import NamedTuple

from ledgergate.judge import attribution, claim, edits, gather
from ledgergate.judge.coverage import Pair, Work
from ledgergate.ledger import layout, reader
from ledgergate.ledger.reader import Ledger
from ledgergate.repo import config as configs
from ledgergate.repo import history, quoting
from ledgergate.repo.config import Config
from ledgergate.repo.errors import LedgergateError
from ledgergate.repo.git import split_z
from ledgergate.repo.history import Commit
from ledgergate.repo.repository import Repository
from ledgergate.repo.snapshot import Layered, Snapshot, Tree
from ledgergate.rules import catalog, lifecycle, records, verdicts
from ledgergate.rules.facts import Facts, PlanFacts
from ledgergate.rules.rule import ERROR, Finding
from ledgergate.sessions import liveness
from ledgergate.sessions.workspace import Paths, Workspace, sessions_folder


class Update(NamedTuple):
    tip: str
    old: str | None  # what the ref had before, if this repository knows it
    protected: bool
    trusted: tuple[str, ...]  # protected branches, whose history is never judged again
    installed: float = float("inf")  # when this door got its gate, where that is known


def judge(repo: Repository, config: Config, update: Update, here: Workspace | None = None) -> list[Finding]:
    """`here` is the clone that pushes, which also knows ledgers that are in no commit."""
    trusted = [*update.trusted, *filter(None, [update.old] * update.protected)]
    commits = history.commits(repo, update.tip, trusted)
    # At the edge of a shallow clone, a commit seems to add every file.
    edges = set(repo.shallow_commits)
    exempt = attribution.before_install(repo, commits, trusted, update.installed) | edges
    judged = [commit for commit in commits if commit.oid not in exempt]
    if not judged:
        return []
    exempt_paths = {change.path for commit in commits if commit.oid in exempt for change in commit.changes}
    return catalog.in_order(_Range(repo, config, update, judged, exempt_paths, trusted, here).findings())


def base_config(repo: Repository, base: str | None, tip: str) -> Config:
    """So that a push can't loosen its own rules. Only where the ledgers are kept may come from the push."""
    try:
        config = configs.load(repo.tree(base), catalog.RULES)
    except LedgergateError:
        if repo.tree(base).entry(configs.NAME) == repo.tree(tip).entry(configs.NAME):
            raise
        config = Config()  # Or the push that mends it could never get in.
    pushed = configs.load(repo.tree(tip), catalog.RULES)
    if (
        not repo.tree(base).entry(configs.NAME)
        and not repo.tree(tip).names(layout.DEFAULT_FOLDER)
        and pushed.sessions_dir
    ):
        return config._replace(sessions_dir=pushed.sessions_dir)
    return config


class _Range:
    def __init__(
        self,
        repo: Repository,
        config: Config,
        update: Update,
        commits: list[Commit],
        exempt_paths: set[str],
        trusted: list[str],
        here: Workspace | None,
    ):
        self.repo, self.config, self.update = repo, config, update
        self.commits, self.trusted, self.here = commits, trusted, here
        self.exempt_paths = exempt_paths  # changed by history that is not judged
        tip = repo.tree(update.tip)
        folder = sessions_folder(config, tip, self._possible_ledgers)
        if here and not tip.names(folder) and not self._changes_below(folder):
            folder = here.paths.folder
        self.paths = Paths(config, folder, tip)
        self.sessions = attribution.Attribution(repo, self.paths, commits, trusted, here)
        self.new = {commit.oid for commit in commits}
        if update.old and not update.protected:
            self.new &= set(repo.git.text("rev-list", update.tip, "--not", update.old, *trusted, "--").split())
        self.work = {commit.oid: self.paths.work(commit.changes) for commit in commits}
        self.has_merges = any(len(commit.parents) > 1 for commit in commits)
        self.position = {commit.oid: number for number, commit in enumerate(commits)}
        self.changed_by: dict[str, set[str | None]] = {}
        for oid, changes in self.work.items():
            for change in changes:
                self.changed_by.setdefault(change.path, set()).add(self.sessions.owners[oid])

    def _possible_ledgers(self) -> list[str]:
        listed = split_z(self.repo.git.run("ls-tree", "-r", "-z", "--name-only", self.update.tip))
        return [path for path in listed if path.endswith(layout.SESSION)]

    def _changes_below(self, folder: str) -> bool:
        return any(change.path.startswith(f"{folder}/") for commit in self.commits for change in commit.changes)

    def findings(self) -> Iterator[Finding]:
        involved: dict[str, list[Commit]] = {}
        for commit in self.commits:
            for name in dict.fromkeys([*self.sessions.touches[commit.oid], self.sessions.owners[commit.oid] or ""]):
                involved.setdefault(name, []).append(commit)
        loose = [commit for commit in involved.pop("", []) if self.work[commit.oid]]
        ledgers = {
            name: reader.read(home) for name, own in involved.items() if (home := self.sessions.home(name, own[-1].oid))
        }
        owned = {name: [c for c in involved[name] if self.sessions.owners[c.oid] == name] for name in ledgers}
        ends = {name: involved[name][-1] for name in ledgers}
        going_on = sorted(
            (n for n in ledgers if ledgers[n].session.status != "superseded"), key=lambda n: self.position[ends[n].oid]
        )

        def hand_on(orphans: list[Commit]) -> list[Commit]:
            """Work that its own session can't answer for falls to the next session that ends after it."""
            heirs = (n for n in going_on if orphans and self.position[ends[n].oid] >= self.position[orphans[-1].oid])
            heirs_ready = sorted(heirs, key=lambda name: not ledgers[name].session.claims_completion)
            if not heirs_ready:
                return orphans
            owned[heirs_ready[0]] = sorted(
                [*owned[heirs_ready[0]], *orphans], key=lambda commit: self.position[commit.oid]
            )
            return []

        if self.update.protected:
            for name in ledgers.keys() - going_on:
                owned[name] = hand_on([commit for commit in owned[name] if self.work[commit.oid]])
        general = [lifecycle.unknown(name, pushed=True) for name in self._unknown()]
        if self.config.require_session and (loose := hand_on([commit for commit in loose if commit.oid in self.new])):
            general.append(lifecycle.required(sorted({c.path for commit in loose for c in self.work[commit.oid]})))
        yield from catalog.settle([*general, *self._secrets()], self.config)
        for name, ledger in ledgers.items():
            if any(commit.oid in self.new for commit in (*involved[name], *owned[name])):
                yield from self._session(ledger, involved[name], owned[name])

    def _unknown(self) -> list[str]:
        named = {commit.message.session for commit in self.commits if commit.oid in self.new and self.work[commit.oid]}
        return [name for name in self.sessions.unknown if name in named]

    def _secrets(self) -> Iterator[Finding]:
        """One that a later commit removes is in the history still."""
        for commit in self.commits:
            for change in commit.changes if commit.oid in self.new else ():
                if self.paths.is_record(change.path):
                    for line, kind in edits.added_secrets(self.repo, change):
                        redact = f"ledgergate redact {quoting.word(change.path)}"
                        steps = (
                            (f"git reset --soft {commit.oid[:12]}^", redact)
                            if commit.parents
                            else (redact, "git commit --amend")
                        )
                        hint = f"it is in commit {commit.oid[:12]}, so commit again from there on"
                        yield records.secret(change.path, line, kind, *steps, hint=hint)

    def _rewritten_lessons(self, ledger: Ledger, commits: list[Commit]) -> Iterator[Finding]:
        path = f"{self.paths.folder}/{ledger.id}/{layout.LESSONS}"
        changes = [(commit, change) for commit in commits for change in commit.changes if change.path == path]
        final = self.repo.tree(commits[-1].oid)
        if not any(commit.oid in self.new and change.old for commit, change in changes) or not final.entry(
            ledger.home.path(layout.SESSION)
        ):
            return
        for commit, change in changes:
            if edits.is_written(first := edits.blob_text(self.repo, change.old)):
                if line := edits.rewritten_line(first, edits.blob_text(self.repo, final.entry(path))):
                    yield records.lessons_rewritten(
                        path, line, f"git checkout {commit.oid[:12]}^ -- {quoting.pathspecs(path)}"
                    )
                return

    def _work(self, name: str, owned: list[Commit], last: Tree) -> Work:
        repo = self.repo
        own: dict[str, Pair] = {}
        for commit in owned:
            for change in self.work[commit.oid]:
                own[change.path] = (own.get(change.path, (change.old,))[0], change.new)

        @functools.cache
        def base() -> Tree:
            shared = repo.merge_base([last.commit or ""], self.trusted)
            return repo.tree(shared or (owned[0].parents[0] if owned and owned[0].parents else None))

        paths = set(own)
        if self.has_merges and self.trusted and own:
            # A merge can drop upstream's change to a file without a trace in its own diff.
            paths.update(
                c.path
                for c in self.paths.work(repo.diff(base().commit, last.commit))
                if c.path not in self.changed_by and base().commit and c.path not in self.exempt_paths
            )
        shared = {
            path: pair for path, pair in own.items() if pair[1] == last.entry(path) or self.changed_by[path] - {name}
        }
        return Work({path: last.entry(path) for path in paths}, base, shared)

    def _facts(self, ledger: Ledger, owned: list[Commit], last: Tree) -> Facts:
        repo = self.repo
        files: Snapshot = last if ledger.home.tracked or not self.here else Layered(last, repo.working)
        plan = PlanFacts()
        if ledger.session.claims_completion:
            from ledgergate.sessions import plans

            plan = plans.locate(repo, self.config, ledger, files, None)
        work = self._work(ledger.id, owned, last)
        facts = gather.facts(repo, self.config, ledger, files, work, lambda: self.trusted, plan)
        if ledger.session.status == "superseded":
            return facts._replace(
                work=tuple(p for p in facts.work if self.repo.tree(self.update.tip).entry(p) != work.base().entry(p))
            )
        if facts.review and work.files:
            pins = ledger.pins.review or {}
            left = (
                path
                for path, pin in pins.items()
                if path not in work.files and pin.base == last.entry(path) != pin.entry
            )
            facts = facts._replace(review=facts.review._replace(left_out=tuple(left)))
        return facts

    def _session(self, ledger: Ledger, involved: list[Commit], owned: list[Commit]) -> list[Finding]:
        name, repo = ledger.id, self.repo
        facts = self._facts(ledger, owned, repo.tree(involved[-1].oid))
        findings = catalog.settle(self._rewritten_lessons(ledger, involved), self.config, facts)
        working = [self.position[commit.oid] for commit in owned if self.work[commit.oid]]
        touching = [self.position[commit.oid] for commit in involved if name in self.sessions.touches[commit.oid]]
        checkpoint = max((self.position[commit.oid] for commit in owned if commit.message.checkpoint), default=-1)
        claims = ledger.session.claims_completion and any(self.commits[at].oid in self.new for at in touching)
        if any(self.commits[at].oid in self.new for at in working) or (claims and working):
            claims_anew = bool(touching) and touching[-1] >= checkpoint
            findings += verdicts.of_push(facts, self.update.protected, checkpoint >= working[-1], claims_anew)
        elif touching and liveness.home_in(repo.tree(involved[-1].oid), self.paths.folder, name):
            findings += claim.new_faults(repo, facts, self.paths.folder, lambda: self.trusted)
        return findings + [
            finding for finding in verdicts.of_upkeep(facts) if finding.severity == ERROR and (touching or working)
        ]
