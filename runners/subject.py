"""What a review is of: the work, what changed in it since a ship, or the plan."""

import difflib
from functools import cached_property

from ..judge import scope, working_tree
from ..ledger import layout, plan_file, rounds, secrets
from ..ledger.reader import Ledger
from ..ledger.rounds import Round
from ..repo import content
from ..repo.errors import LedgergateError
from ..repo.snapshot import Change
from ..rules.rule import count
from ..sessions import plans, round_log
from ..sessions.clues import Clues
from ..sessions.reviews import Pinned
from ..sessions.workspace import Workspace
from .reviewers import parts, showing


class Subject:
    """As the working tree is now. A session that changes no work file has its plan reviewed in the work's place."""

    def __init__(self, workspace: Workspace, ledger: Ledger, stage: str):
        self._workspace, self._ledger, self.stage = workspace, ledger, stage
        self._scope, self._edits = scope.Scope(workspace, ledger), scope.working_copy(workspace)
        self.changes = self._scope.changes(self._edits) if stage == rounds.CODE else []
        self.work = [change.path for change in self.changes]
        self.shown_stage = rounds.CODE if self.changes else rounds.PLAN
        self._since_ship: list[Change] | None = None

    @property
    def fingerprint(self) -> str:
        return rounds.content_of(self.versions)

    @cached_property
    def versions(self) -> dict[str, object]:
        """Each file as it is, in some form that can be compared."""
        if self.changes:
            return {change.path: change.new for change in self.changes}
        return dict(self._documents)

    @property
    def base_commit(self) -> str | None:
        return self._scope.base_commit(self._edits)

    @cached_property
    def unseen(self) -> list[str]:
        """The files of the work that have changed since the latest check or review."""
        pins = self._ledger.pins
        if not self.changes or any(one.content == self.fingerprint for one in pins.rounds):
            return []
        sets = [*(run.files for run in pins.runs.values()), *filter(None, [pins.review])]
        since = min((self._scope.since(seen, self._edits) for seen in sets), key=len, default=self.changes)
        return [change.path for change in since]

    @property
    def is_incremental(self) -> bool:
        return bool(self._since_ship and self._ledger.pins.review)

    @property
    def description(self) -> str:
        if not self.changes:
            return "the plan"
        if self._since_ship and self.is_incremental:
            return f"what changed in {count(len(self._since_ship), 'file')} since the last ship"
        return count(len(self.changes), "file")

    def narrow(self) -> bool:
        """Leave out what the pinned ship has seen. Gives whether anything is left."""
        pinned = self._ledger.pins.review or {}
        changed = self._scope.since(pinned, self._edits)
        if not changed and self.changes and self.pinned.files != pinned:
            # The gates have the last word on whether a rebase kept the review.
            stale = working_tree.facts_of(self._workspace, self._ledger).review.stale
            changed = [change for change in self.changes if change.path in stale]
        self._since_ship = self._scope.showable(changed, self._edits)[0] if self.changes else []
        return bool(self._since_ship)

    def changed_since_run(self, gate: str) -> bool:
        paths = [change.path for change in self._scope.since(self._ledger.pins.runs[gate].files, self._edits)]
        check = self._workspace.config.checks.get(gate)
        return bool(check.among(paths) if check else paths)

    @cached_property
    def pinned(self) -> Pinned:
        return Pinned(self._scope.pins(self.changes), self._scope.unfinished_sessions_in(self.changes))

    def patches(self) -> dict[str, str]:
        if not self.changes:
            return {path: _as_new_file(path, secrets.mask(text)) for path, text in self._documents.items()}
        repo = self._workspace.repo
        base = repo.tree(next(iter(self._workspace.upstream.landing), None))
        return showing.patches(repo, self._since_ship or self.changes, base)

    def exempt_files(self) -> list[str]:
        """Return the changed files that `exempt.paths` keeps out of the work."""
        repo = self._workspace.repo
        if not self._workspace.config.exempt.paths:
            return []
        changed = {*(change.path for change in repo.diff(self.base_commit, repo.head)), *content.edited_paths(repo)}
        return sorted(filter(self._workspace.paths.is_exempt, changed))

    def blocks_from_elsewhere(self, ledger: Ledger) -> list[Round]:
        """Return the blocks that bear on this work and that the ledger lacks.

        They are the branch's standing blocks of this session or of these files, and a block of this very content.
        """
        if self.stage != rounds.CODE:
            return []
        repo, work = self._workspace.repo, set(self.work)
        noted = round_log.read(repo)
        branch, commits = repo.working_branch, self._scope.commits
        on_branch = [one.given for one in noted if one.branch == branch and one.head in commits]
        standing = self._scope.blocks.unknown_to(ledger, on_branch)
        found = [block for block in standing if block.origin == ledger.id or work.intersection(block.files)]
        same = rounds.last([one.given for one in noted if one.given.content == self.fingerprint])
        known = {one.identity for one in (*ledger.pins.rounds, *found)}
        return [*found, same] if same and same.verdict == rounds.BLOCK and same.identity not in known else found

    @cached_property
    def _documents(self) -> dict[str, str]:
        workspace, ledger = self._workspace, self._ledger
        own = ledger.location.files.text(ledger.location.path(layout.PLAN)) or ""
        found = plans.in_workspace(workspace, ledger)
        if found.error:
            raise found.error
        # The generated index changes with every tick, and says nothing that the plan does not.
        documents = {ledger.shown(layout.PLAN): own.replace(plan_file.block(own), "")} if own else {}
        if found.plan and found.expected:
            documents |= self._native_documents(found.plan.path, found.plan.link)
        if not documents:
            raise LedgergateError("there is neither work nor a plan to review", fix="ledgergate sync")
        return documents

    def _native_documents(self, path: str, main_file: str) -> dict[str, str]:
        """Of a folder with a whole project's plans, only the main file and those that this branch has changed."""
        files = self._workspace.files_with_main
        paths = [one for one in files.files(path) if one.endswith(".md")] if files.is_dir(path) else [path]
        texts = {one: files.text(one) or "" for one in paths}
        if sum(map(len, texts.values())) <= parts.PART_CHARACTERS:
            return texts
        changed = Clues(self._workspace, self._ledger).changed
        return {one: text for one, text in texts.items() if one in (path, main_file) or one in changed}


def _as_new_file(path: str, text: str) -> str:
    return "".join(difflib.unified_diff([], f"{text.rstrip()}\n".splitlines(keepends=True), "/dev/null", f"b/{path}"))
