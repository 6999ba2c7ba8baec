"""All that a report reads of the judge."""

from ..judge import owners
from ..judge.doors import contents, gather, workflow
from ..judge.doors.push import JudgedRef
from ..judge.proposal import ledger_edits, ledgers_changed
from ..judge.reviews import Reviews
from ..judge.work import Work
from ..repo.commits import Commit, parents_outside
from ..rules.facts import SessionFacts


class Judged:
    def __init__(self, ref: JudgedRef):
        origin, verdict = ref.origin, ref.verdict
        repo, proposal = origin.repo, verdict.proposal
        self.repo, self.paths, self.config, self.verdict = repo, origin.paths, origin.config, verdict
        # The new commits, oldest first: not those of a branch that this one is stacked on.
        self.commits = [commit for commit in proposal.commits if commit.oid not in proposal.pushed]
        commits_of: dict[str, list[Commit]] = {}
        for commit in self.commits:
            for name in {*self.owners(commit), *ledgers_changed(commit, proposal.folder)}:
                commits_of.setdefault(name, []).append(commit)
        # For each ledger that those commits name or change, whether the tip has it.
        self.is_present = {name: name in proposal.sessions for name in commits_of if proposal.knows(name)}
        self.sessions = _of_removed(ref) | {facts.ledger.id: facts for facts in verdict.facts.sessions}
        for name, own in commits_of.items():
            # The judge is given only the plans of completed sessions.
            if name in self.sessions and not self.sessions[name].ledger.session.claims_completion:
                self.sessions[name] = workflow.with_plan(origin, self.sessions[name], own, repo.tree(own[-1].oid))

    def owners(self, commit: Commit) -> tuple[str, ...]:
        return self.verdict.ownership[commit.oid].owners

    def exemption(self, commit: Commit, path: str) -> str | None:
        """Return why a file of a commit with no owner needs no session."""
        proposal = self.verdict.proposal
        if reason := owners.exemption(proposal, commit):
            return reason
        if proposal.config.require_session:
            return owners.BEFORE_ADOPTION if path in (proposal.adopting or {}).get(commit.oid, ()) else None
        return owners.REVERT if commit.oid in proposal.reverts else None

    def uncovered(self) -> dict[tuple[str, ...], set[str]]:
        """Return, by owners, the files that no ledger would answer for if nothing were exempt."""
        proposal, ownership = self.verdict.proposal, self.verdict.ownership
        reviews = Reviews(proposal, ledger_edits(proposal.commits, proposal.folder))
        strict = contents.with_likeness(
            self.repo, lambda likeness: Work(proposal, ownership, reviews, likeness, spares_nothing=True).shares()
        )
        return {names: set(paths) for names, paths in strict.loose.items()}


def _of_removed(ref: JudgedRef) -> dict[str, SessionFacts]:
    """Return the facts that removed ledgers would have if they were present, for those with work at the tip."""
    proposal = ref.verdict.proposal
    if not proposal.removed:
        return {}
    base, ledgers = parents_outside(proposal.commits), [facts.ledger for facts in proposal.removed.values()]
    as_if = gather.committed(ref.origin, proposal.commits, base, proposal.pushed, proposal.before_adoption, ledgers)
    sessions = gather.verdict(ref.origin.repo, as_if, ref.verdict.occasion).facts.sessions
    return {facts.ledger.id: facts for facts in sessions if facts.work}
