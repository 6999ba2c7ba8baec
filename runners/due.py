"""Which declared checks the working tree makes due."""

from ..judge.doors import working_tree
from ..ledger import session
from ..ledger.reader import Ledger
from ..repo.declared import Check
from ..rules import checks, proof
from ..sessions.workspace import Workspace
from . import scope


class Due:
    """The checks that are due on all that a review would take in, which may be more than the gates ask for yet."""

    def __init__(self, workspace: Workspace, ledger: Ledger):
        self._workspace, self._ledger = workspace, ledger
        self._scope = scope.Scope(workspace, ledger)
        self.edits, self.work = self._scope.edits, [change.path for change in self._scope.changes]

    def commands(self, name: str) -> list[str]:
        """Return the commands that count for a check, the one to run first."""
        config = self._workspace.config
        return checks.commands(config.checks[name], self.work, self._ledger, config)

    def names(self) -> list[str]:
        asked = {name: check for name, check in self._workspace.config.checks.items() if self.commands(name)}
        found = [name for name, check in asked.items() if self._is_due(name, check)]
        if found or not asked or self._ledger.session.choice(session.VERDICT) != "ship":
            return found
        # Whatever a gate would ask for must be run, or its refusal would be a dead end.
        return [name for name, _ in checks.unmet(working_tree.facts_of(self._workspace, self._ledger)) if name in asked]

    def _is_due(self, name: str, check: Check) -> bool:
        run = self._ledger.pins.runs.get(name)
        is_unclear = any(gate.is_unclear for gate in self._ledger.session.gates if gate.name == name)
        if is_unclear or checks.has_failed(self._ledger, name):
            return True
        is_asked = bool(check.among(self.work)) or not check.paths
        if not (run and checks.is_of(run, self.commands(name))):
            return is_asked
        if is_asked and proof.is_due(check, run, self.work, self._ledger, self._workspace.config):
            return True
        if check.among(change.path for change in self._scope.since(run.files)):
            return True
        # The gates accept a run across a clean rebase or merge, but what came with that may break the check.
        repo, paths = self._workspace.repo, self._workspace.paths
        return is_asked and run.tree != scope.tree_of(repo, paths, check, repo.head, self.edits)
