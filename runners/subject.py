"""What a review is of: the work, what changed in it since a ship, or the plan."""

import difflib
from functools import cached_property

from ..judge.doors import working_tree
from ..ledger import layout, plan_file, questions, rounds, secrets
from ..ledger.questions import Question
from ..ledger.reader import Ledger
from ..ledger.rounds import Round
from ..repo import declared
from ..repo.errors import LedgergateError
from ..repo.snapshot import Change, Tree
from ..rules.facts import PlanFacts
from ..rules.rule import count
from ..sessions import plans, round_log
from ..sessions.branch_files import BranchFiles
from ..sessions.reviews import Pinned
from ..sessions.workspace import Workspace
from . import scope
from .reviewers import parts, showing


class Subject:
    """The work as the working tree has it now, or the plan of a session that changes no work file."""

    def __init__(self, workspace: Workspace, ledger: Ledger, stage: str):
        self._workspace, self._ledger, self.stage = workspace, ledger, stage
        self.scope = scope.Scope(workspace, ledger)
        self.changes = self.scope.changes if stage == rounds.CODE else []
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
    def is_incremental(self) -> bool:
        return bool(self._since_ship and self._ledger.pins.review)

    @property
    def description(self) -> str:
        if not self.changes:
            return "the plan"
        if self._since_ship and self.is_incremental:
            return f"what changed in {count(len(self._since_ship), 'file')} since the last ship"
        return count(len(self.changes), "file")

    @property
    def shown_since_ship(self) -> tuple[str, ...]:
        return tuple(change.path for change in self._since_ship or () if self.is_incremental)

    @property
    def base(self) -> Tree:
        return self._workspace.repo.tree(next(iter(self._workspace.base.commits), None))

    @cached_property
    def plan(self) -> PlanFacts:
        return plans.in_workspace(self._workspace, self._ledger)

    @cached_property
    def questions(self) -> list[Question]:
        """The claims to rule on. A plan that is reviewed by itself can meet none."""
        if not self.changes:
            return []
        edited = {change.path for change in self.changes if change.old}
        named = {name: declared.named_paths(check.run) for name, check in self._workspace.config.checks.items()}
        scripts = {name: sorted(edited.intersection(paths)) for name, paths in named.items()}
        return questions.of(plans.criteria(self._ledger, self.plan.plan), self._ledger.pins.proofs, scripts)

    def has_new_claims(self, shipped: Round) -> bool:
        """Whether the gates would ask for a claim that a ship was not asked about."""
        criteria = plans.binding_criteria(self._ledger, self.plan.plan)
        return bool(self.changes and rounds.unasked(shipped, criteria, self._ledger.pins.proofs))

    def narrow(self) -> bool:
        """Leave out what the pinned ship has seen. Return whether anything is left."""
        pinned = self._ledger.pins.review or {}
        changed = self.scope.since(pinned)
        if not changed and self.changes and self.pinned.files != pinned:
            # The gates have the last word on whether a rebase kept the review.
            review = working_tree.facts_of(self._workspace, self._ledger).review
            changed = [change for change in self.changes if change.path in review.stale]
            taken_back = (path for path in review.left_out if path not in self.work)
            changed += (Change(path, pinned[path].entry, pinned[path].base) for path in taken_back)
        self._since_ship = self.scope.showable(changed)[0] if self.changes else []
        return bool(self._since_ship)

    def changed_since_run(self, gate: str) -> bool:
        paths = [change.path for change in self.scope.since(self._ledger.pins.runs[gate].files)]
        check = self._workspace.config.checks.get(gate)
        return bool(check.among(paths) if check else paths)

    @cached_property
    def pinned(self) -> Pinned:
        return Pinned(self.scope.pins(), self.scope.unfinished_sessions())

    def patches(self) -> dict[str, str]:
        if not self.changes:
            return {path: _as_new_file(path, secrets.mask(text)) for path, text in self._documents.items()}
        return showing.patches(self._workspace.repo, self._since_ship or self.changes, self.base)

    def exempt_files(self) -> list[str]:
        """Return the changed files that `exempt.paths` keeps out of the work."""
        repo = self._workspace.repo
        if not self._workspace.config.exempt.paths:
            return []
        changed = {*(change.path for change in repo.diff(self.scope.start, repo.head)), *self._workspace.edits.paths}
        return sorted(filter(self._workspace.paths.is_exempt, changed))

    def blocks_from_elsewhere(self, ledger: Ledger) -> list[Round]:
        """Return the blocks that bear on this work and that the ledger lacks.

        They are the branch's standing blocks of this session or of these files, and a block of this very content.
        """
        if self.stage != rounds.CODE:
            return []
        repo, work = self._workspace.repo, set(self.work)
        noted = round_log.read(repo)
        branch, commits = repo.working_branch, self.scope.commits
        on_branch = [one.given for one in noted if one.branch == branch and one.head in commits]
        standing = self.scope.blocks.unknown_to(ledger, on_branch)
        found = [block for block in standing if block.origin == ledger.id or work.intersection(block.files)]
        same = rounds.last([one.given for one in noted if one.given.content == self.fingerprint])
        known = {one.identity for one in (*ledger.pins.rounds, *found)}
        return [*found, same] if same and same.verdict == rounds.BLOCK and same.identity not in known else found

    @cached_property
    def _documents(self) -> dict[str, str]:
        ledger = self._ledger
        own = ledger.location.files.text(ledger.location.path(layout.PLAN)) or ""
        found = self.plan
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
        """Return a plan's texts. Of a large folder, they are only the main file and what this branch has changed."""
        files = self._workspace.files_with_main
        paths = [one for one in files.files(path) if one.endswith(".md")] if files.is_dir(path) else [path]
        texts = {one: files.text(one) or "" for one in paths}
        if sum(map(len, texts.values())) <= parts.PART_CHARACTERS:
            return texts
        changed = BranchFiles(self._workspace, self._ledger).changed
        return {one: text for one, text in texts.items() if one in (path, main_file) or one in changed}


def _as_new_file(path: str, text: str) -> str:
    return "".join(difflib.unified_diff([], f"{text.rstrip()}\n".splitlines(keepends=True), "/dev/null", f"b/{path}"))
