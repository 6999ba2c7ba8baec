"""Work that needs no session: what the config exempts, and what it takes to turn `require_session` on."""

from functools import cached_property

from ..repo import config as configs
from ..repo import history, policy, search
from ..repo.history import UNCOMMITTED, Commit
from ..repo.snapshot import SUBMODULE
from ..rules.catalog import RULES
from .proposal import Proposal

AUTHOR, REVERT, BEFORE_ADOPTION = "author", "revert", "before adoption"
_NAME = "ledgergate"


def _changes_config(commit: Commit) -> bool:
    return any(change.path == configs.NAME for change in commit.changes)


class Exemptions:
    """Asked only about commits that no session has."""

    def __init__(self, proposal: Proposal):
        self._proposal, self._exempt = proposal, proposal.config.exempt

    def of_commit(self, commit: Commit, undoes_base: bool) -> str | None:
        """Why none of the commit needs a session."""
        if not self._exempt.is_proposed or self._is_adopting:
            if self.has_author_of(commit):
                return AUTHOR
            if undoes_base and self._exempt.reverts and not _changes_config(commit):
                return REVERT
        return BEFORE_ADOPTION if commit.oid in self._before_adoption else None

    def has_author_of(self, commit: Commit) -> bool:
        if not self._exempt.authors or _changes_config(commit):
            return False
        repo = self._proposal.repo
        if commit.oid != UNCOMMITTED:
            return self._exempt.has_author(commit.author_name, commit.author)
        # An amend keeps the bot as the author of what someone else adds.
        is_anothers = self._amends_authors_commit() and not self._exempt.has_author(*repo.identity("COMMITTER"))
        return self._exempt.has_author(*repo.own_author) and not is_anothers

    def _amends_authors_commit(self) -> bool:
        repo = self._proposal.repo
        return repo.may_be_amend and search.author(repo, "HEAD") == repo.own_email

    def spares_file(self, commit: Commit, path: str) -> bool:
        """A branch that turns the rule on may set ledgergate up, and make its own exceptions, until it has landed."""
        if not self._is_adopting:
            return False
        if _NAME in path or self._exempt.has_path(path):
            return True
        if path in self._proposal.config.scripts and not any(self._proposal.in_base(path)):
            return True
        here = self._proposal.here
        files = here.files if here and commit.oid == UNCOMMITTED else self._proposal.repo.tree(commit.oid)
        return files.mode(path) not in (None, SUBMODULE) and _NAME.encode() in (files.content(path) or b"")

    @cached_property
    def _is_adopting(self) -> bool:
        """Whether only the branch requires sessions. CI and the server then ask for none."""
        proposal = self._proposal
        return proposal.config.require_session and not any(map(self._requires_sessions, proposal.landing))

    @cached_property
    def _before_adoption(self) -> set[str]:
        commits = self._proposal.commits if self._is_adopting else []
        for commit in commits:
            if _changes_config(commit) and self._requires_sessions(commit.oid):
                return history.ancestry(commits, commit.parents)
        return set()

    def _requires_sessions(self, oid: str) -> bool:
        if oid == UNCOMMITTED:
            return self._proposal.config.require_session
        config = policy.config_at(self._proposal.repo, oid, RULES)
        return bool(config and config.require_session)
