"""The door of `status`, `close`, `check` and the stop hook: the working tree is the tip, as if it were committed."""

from collections.abc import Iterator
from typing import NamedTuple

from ...ledger import reader, session
from ...ledger.pins import Pins
from ...ledger.reader import Ledger, LedgerLocation
from ...repo import bases, edits
from ...repo.message import Message
from ...repo.snapshot import FILE, Change, Entry
from ...rules import lifecycle, notices, occasions
from ...rules.catalog import in_order
from ...rules.facts import NO_SESSION, ChangeFacts, LooseWork, PlanFacts, Secret, SessionFacts
from ...rules.rule import Finding, errors
from ...sessions import current, liveness, plans, refresh
from ...sessions.current import Resolution
from ...sessions.workspace import Workspace
from ..verdict import Verdict
from . import commit, gather, ledgers, records, source

# Stands for a new file that no pin has. What it holds can make no difference, so it is not read.
_UNREAD = Entry(FILE, "unread")
_ANY_WORK = LooseWork(NO_SESSION, None, ())


class Standing(NamedTuple):
    facts: SessionFacts | None  # of the current session
    findings: list[Finding]
    blockers: list[Finding]  # of a commit of work
    can_push: bool  # to the branch that is checked out
    can_push_protected: bool
    has_landed: bool
    has_changes: bool  # that are not committed

    @property
    def own_findings(self) -> list[Finding]:
        name = self.facts.ledger.id if self.facts else None
        return [finding for finding in self.findings if finding.session in (name, None)]


class _WorkingTree:
    """`ledger` is the session that its changes would be committed under."""

    def __init__(self, workspace: Workspace, ledger: Ledger | None, other_ledgers: bool = True):
        self._workspace, self._ledger = workspace, ledger
        folder = workspace.paths.folder if other_ledgers or not ledger else f"{workspace.paths.folder}/{ledger.id}"
        self.changes, self.strays = _changes(workspace, ledger, folder)
        self.has_work = bool(workspace.paths.work(self.changes))

    def judge(self, occasion: str) -> Verdict:
        workspace, ledger = self._workspace, self._ledger
        message = commit.as_committed(workspace, Message(), ledger, self.has_work)
        base, is_one_commit = commit.base_commits(workspace, ledger), occasion == occasions.COMMIT
        proposal = gather.uncommitted(workspace, self.changes, message, base, is_one_commit, [ledger] if ledger else [])
        verdict = gather.verdict(workspace.repo, proposal, occasion)
        sessions = tuple(map(self._with_secrets_of_ignored_ledger, verdict.facts.sessions))
        return verdict._replace(facts=verdict.facts._replace(sessions=sessions, untracked=self.strays))

    def _with_secrets_of_ignored_ledger(self, facts: SessionFacts) -> SessionFacts:
        # No gate sees such a ledger's files, so this is the only place where they can be told of.
        location = facts.ledger.location
        is_committed = location.tracked or any(change.path.startswith(f"{location.shown}/") for change in self.changes)
        if facts.ledger is not self._ledger or is_committed:
            return facts
        return facts._replace(secrets=tuple(records.secrets_on_disk(location.files, location.prefix, location.shown)))


def _changes(workspace: Workspace, ledger: Ledger | None, folder: str) -> tuple[list[Change], tuple[str, ...]]:
    """Return what `git add -A` would stage, and the stray files that are left out: those that came after a review.

    Of the ledgers' files on disk, only those in `folder` are looked at.
    """
    repo, paths, look = workspace.repo, workspace.paths, workspace.edits
    pins = ledger.pins if ledger else Pins()
    known = {change.path for change in look.staged}.union(*pins.sets.values())
    to_read = [path for path in look.untracked if path in known or not paths.is_work(path)]
    others = sorted(set(look.untracked).difference(to_read))
    of_ledgers = edits.inside(repo, folder)
    changes = [*edits.changes(repo, look, to_read), *edits.changes(repo, of_ledgers, of_ledgers.untracked)]
    changes += [one for one in repo.staged if paths.is_in_folder(one.path) and not one.path.startswith(f"{folder}/")]
    is_shipped = ledger and ledger.session.choice(session.VERDICT) == "ship" and pins.review is not None
    if is_shipped or pins.waiver is not None:
        return changes, tuple(others)
    return [*changes, *(Change(path, None, _UNREAD) for path in others)], ()


def _alone(workspace: Workspace, ledger: Ledger) -> SessionFacts:
    """Return the facts of a ledger taken by itself."""
    has_evidence = ledgers.has_written_evidence(source.of(workspace), ledger, workspace.files, workspace.base.commits)
    return SessionFacts(ledger, workspace.config, written_evidence=has_evidence)


def standing(workspace: Workspace, found: Resolution) -> Standing:
    """Return what each gate would answer."""
    workspace.require_base()
    ledger = reader.read(found.location) if found.location else None
    is_completed = ledger and ledger.session.shown(session.STATUS) == "completed"
    has_landed = bool(ledger and is_completed and liveness.has_landed(workspace, ledger.location))
    is_over = has_landed or bool(ledger and ledger.session.status == "superseded")
    tree = _WorkingTree(workspace, _left_over(workspace) if is_over else ledger)
    pushed = tree.judge(occasions.PROTECTED_PUSH)
    facts = _own_facts(workspace, ledger, pushed.facts) if ledger else None
    facts = _as_history(facts) if facts and has_landed else facts
    live = None if is_over else facts
    everywhere = occasions.findings(_about_selection(workspace, found), occasions.COMMIT)
    at_commit, at_branch, at_protected = (
        [*everywhere, *verdict.findings, *_as_if_it_had_work(live, verdict.occasion, tree.has_work)]
        for verdict in (tree.judge(occasions.COMMIT), pushed._replace(occasion=occasions.PUSH), pushed)
    )
    if workspace.config.require_session and not any(found) and not tree.changes:  # What it would say to work.
        at_commit += occasions.findings(ChangeFacts(workspace.config, loose_work=(_ANY_WORK,)), occasions.COMMIT)
    at_commit += notices.of_adapter(live) if live else []
    shown = [*at_commit, *at_branch, *(_to_attend_to(workspace, live) if live else ())]
    if not errors(shown):  # What only a protected ref would refuse is shown when nothing nearer is in the way.
        shown += [finding for finding in at_protected if not (live and _says_it_is_open(finding, live))]
    branch = workspace.repo.branch or ""
    is_protected = bases.is_protected(branch, workspace.config.protected, workspace.base.default)
    can_push = not errors(at_protected if is_protected else at_branch)
    blockers = _distinct(errors(at_commit))
    has_changes = bool(tree.changes)
    return Standing(facts, _distinct(shown), blockers, can_push, not errors(at_protected), has_landed, has_changes)


def _left_over(workspace: Workspace) -> Ledger | None:
    """Return the abandoned session whose work is still in the working tree."""
    location = current.abandoned_with(workspace, workspace.working_copy)
    return reader.read(location) if location else None


def _as_if_it_had_work(facts: SessionFacts | None, occasion: str, has_uncommitted_work: bool) -> list[Finding]:
    """Return what a gate would say to work of a live session that has none yet."""
    if not facts or (has_uncommitted_work if occasion == occasions.COMMIT else facts.work):
        return []
    if occasion == occasions.PROTECTED_PUSH:
        return occasions.to_push_work(facts, protected=True)
    if occasions.saves_as_checkpoint(facts.ledger, facts.config):
        return []
    return occasions.to_commit_work(facts) if occasion == occasions.COMMIT else occasions.to_push_work(facts, False)


def _to_attend_to(workspace: Workspace, facts: SessionFacts) -> list[Finding]:
    """Return what the session still lacks, though a checkpoint may get past the gates without it."""
    unfinished = occasions.to_push_work(facts, protected=False)
    about_plan = notices.of_status(refresh.examine(workspace, facts.ledger, facts.plan))
    return [*unfinished, *occasions.upkeep(facts), *about_plan]


def _says_it_is_open(finding: Finding, facts: SessionFacts) -> bool:
    is_own = (finding.rule, finding.session) == (lifecycle.SESSION_OPEN.name, facts.ledger.id)
    return is_own and facts.ledger.session.status in session.OPEN


def _about_selection(workspace: Workspace, found: Resolution) -> ChangeFacts:
    return commit.with_vanished(ChangeFacts(workspace.config, candidates=found.candidates), workspace, found)


def _own_facts(workspace: Workspace, ledger: Ledger, change: ChangeFacts) -> SessionFacts:
    """Return the current session's facts, with its plan, which the gates read only for a completion."""
    facts = change.session(ledger.id) or _alone(workspace, ledger)
    is_read = facts.plan.plan and facts.ledger is ledger
    facts = facts if is_read else facts._replace(plan=plans.in_workspace(workspace, ledger))
    if ledger.has_lessons or ledger.session.status not in session.OPEN:
        return facts
    from ...sessions import workflow_records

    return facts._replace(workflow_lesson=bool(workflow_records.lesson_links(workspace, ledger)))


def _distinct(findings: list[Finding]) -> list[Finding]:
    """Keep one finding for a fault that two gates tell of: the one that names the most files."""
    kept: dict[object, Finding] = {}
    for finding in sorted(findings, key=lambda finding: len(finding.files)):
        is_about_work = finding.files or finding.rule == lifecycle.SESSION_REQUIRED.name
        remedy = finding.fix[-1:] if is_about_work else finding
        kept[finding.rule, finding.severity, finding.session, remedy] = finding
    return in_order(kept.values())


def facts_of(workspace: Workspace, ledger: Ledger) -> SessionFacts:
    """Return what a protected ref would know of the session, if the working tree were committed."""
    facts = (
        _WorkingTree(workspace, ledger, other_ledgers=False).judge(occasions.PROTECTED_PUSH).facts.session(ledger.id)
    )
    assert facts  # The working tree's changes name it.
    return facts


def to_close(workspace: Workspace, as_closed: Ledger, searched: PlanFacts | None = None) -> list[Finding]:
    """Return what a protected ref would have against the session, if its ledger were as given.

    A completed session looks for no plan. So `searched` is what the open one found, where that settled on none.
    """
    workspace.require_base()
    verdict = _WorkingTree(workspace, as_closed, other_ledgers=False).judge(occasions.PROTECTED_PUSH)
    facts = verdict.facts.session(as_closed.id)
    assert facts  # The working tree's changes name it.
    if searched and (searched.error or searched.candidates):
        facts = facts._replace(plan=searched)
    alone = ChangeFacts(workspace.config, (facts,), secrets=verdict.facts.secrets, untracked=verdict.facts.untracked)
    return in_order(
        [*occasions.findings(alone, verdict.occasion), *occasions.to_complete(facts), *occasions.upkeep(facts)]
    )


def at_stop(workspace: Workspace) -> tuple[ChangeFacts, SessionFacts | None]:
    """Return what a protected ref would know if the working tree were committed, and that of the live session."""
    workspace.require_base()
    location = current.resolve(workspace, current.named_in_environment()).location
    ledger = reader.read(location) if location and liveness.is_live(workspace, location) else _left_over(workspace)
    change = _WorkingTree(workspace, ledger).judge(occasions.PROTECTED_PUSH).facts
    return change, change.session(ledger.id) if ledger and ledger.session.status != "superseded" else None


def false_completions(workspace: Workspace) -> Iterator[tuple[str, list[Finding]]]:
    """Yield each session that may be the current one, and says wrongly that it is completed."""
    found = current.for_command(workspace)
    for location in filter(None, [found.location, *map(workspace.locate, found.candidates)]):
        is_claimed = reader.read_session(location).claims_completion and liveness.is_live(workspace, location)
        if is_claimed and (faults := errors(to_close(workspace, reader.read(location)))):
            yield location.id, faults


def audit(workspace: Workspace, only: LedgerLocation | None) -> list[Finding]:
    """Return the findings of every ledger as it is, or of only one, with every secret in it.

    One that has landed is not judged again, and is only searched for secrets.
    """
    live = current.resolve(workspace, only.id if only else current.named_in_environment()).location
    own = reader.read(live) if live and liveness.is_live(workspace, live) else None
    change = _WorkingTree(workspace, own).judge(occasions.AUDIT).facts
    judged = {facts.ledger.id: facts for facts in change.sessions}
    sessions, about_plans, elsewhere = [], [], list[Secret]()
    for location in [only] if only else workspace.locations():
        facts = judged.get(location.id)
        secrets = records.secrets_on_disk(location.files, location.prefix, location.shown)
        is_given_up = reader.read_session(location).status == "superseded"
        if not (facts or is_given_up or liveness.is_live(workspace, location)):
            elsewhere += secrets
            continue
        if not facts:
            facts = _alone(workspace, reader.read(location))
            if facts.ledger.session.claims_completion:
                plan = plans.in_commit(workspace.repo, workspace.config, facts.ledger, workspace.files)
                facts = _as_history(facts._replace(plan=plan))
        elif facts.landed and not facts.work:
            facts = _as_history(facts)
        sessions.append(facts._replace(secrets=tuple(secrets)))
        about_plans += notices.of_plan(refresh.examine(workspace, facts.ledger))
    if shared := workspace.config.evidence_dir:
        elsewhere += records.secrets_on_disk(workspace.repo.working, shared, shared)
    whole = ChangeFacts(workspace.config, tuple(sessions), secrets=tuple(elsewhere))
    return in_order([*occasions.findings(whole, occasions.AUDIT), *about_plans])


def _as_history(facts: SessionFacts) -> SessionFacts:
    """Drop the workflow's records of a session that has landed, since later work may have rewritten them."""
    return facts._replace(records=(), workflow_evidence=bool(facts.plan.plan and facts.plan.plan.records))
