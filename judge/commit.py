"""The commit gate's door: the index is the tip."""

from collections.abc import Sequence
from typing import NamedTuple

from ..ledger import reader
from ..ledger.reader import Ledger
from ..repo.message import Message
from ..repo.snapshot import Change
from ..rules import occasions
from ..rules.facts import ChangeFacts, Coverage, SessionFacts
from ..sessions import current, liveness
from ..sessions.current import Resolution
from ..sessions.workspace import Workspace
from . import gating
from .proposal import Uncommitted
from .verdict import Verdict, judge


class Commitment(NamedTuple):
    verdict: Verdict
    proposal: Uncommitted  # whose message says what the commit is: its sessions, and whether it is a checkpoint
    ledger: Ledger | None  # of its own session
    is_undecided: bool  # between several sessions
    selects_its_session: bool  # as it does unless it only names one


def propose(
    workspace: Workspace, changes: Sequence[Change], stated: Message, ledger: Ledger | None, only_pending: bool = True
) -> Uncommitted:
    """Where no remote has a protected branch, the base is where the session began."""

    def base() -> Sequence[str]:
        if workspace.upstream.tips or not ledger:
            return workspace.upstream.landing
        from ..sessions import branch_point

        return list(filter(None, [branch_point.base_commit(workspace, ledger)]))

    return Uncommitted(workspace, changes, stated, base, only_pending)


def as_committed(workspace: Workspace, stated: Message, ledger: Ledger | None, has_work: bool) -> Message:
    """The message with what the hook would add to it."""
    is_checkpoint = stated.checkpoint or bool(
        ledger and has_work and occasions.saves_as_checkpoint(ledger, workspace.config)
    )
    sessions = stated.sessions or ((ledger.id,) if ledger else ())
    return stated._replace(sessions=sessions, says_none=not sessions, checkpoint=is_checkpoint)


def judge_index(workspace: Workspace, stated: Message, direct: bool) -> Commitment:
    """`direct` says that no hook manager has hidden unstaged edits."""
    repo, paths = workspace.repo, workspace.paths
    as_stated = propose(workspace, repo.staged, stated, None)
    touched, has_work = paths.touched(as_stated.pending.changes), bool(paths.work(as_stated.pending.changes))
    found = _resolve(workspace, as_stated, touched)
    if squashed := _squashed_sessions(workspace, found, touched, stated):
        stated, found = stated._replace(sessions=squashed), Resolution(workspace.locate(squashed[0]))
    ledger = reader.read(found.location) if found.location else None
    message = as_committed(workspace, stated, ledger, has_work)
    if found.candidates or found.unknown:  # Until its session is known, only the ledgers that it changes are judged.
        records = [change for change in repo.staged if not paths.is_work(change.path)]
        proposal = propose(workspace, records, Message(), None)
    else:
        proposal = propose(workspace, repo.staged, message, ledger)
    verdict = judge(proposal, occasions.COMMIT)
    if any(map(_has_stale_files, verdict.facts.sessions)):
        verdict = _judge_in_part(workspace, proposal, ledger, direct)
    if has_work:
        verdict = verdict.knowing(
            with_vanished(verdict.facts, workspace, found)._replace(
                candidates=found.candidates,
                as_last_candidate=None if stated.checkpoint else _as_last_candidate(workspace, found),
                misnamed=found.unknown,
                folds_into=_ungated_target_of_fixup(proposal) if ledger else None,
            )
        )
    selects = bool(ledger and (ledger.id in touched or not (stated.sessions or current.named_in_environment())))
    return Commitment(verdict, proposal, ledger, bool(found.candidates), selects)


def with_vanished(facts: ChangeFacts, workspace: Workspace, found: Resolution) -> ChangeFacts:
    name = current.vanished(workspace, found)
    return facts._replace(vanished=name, has_vanished_from_its_branch=bool(name and workspace.selected_on_branch))


def _resolve(workspace: Workspace, as_stated: Uncommitted, touched: list[str]) -> Resolution:
    """`Session-Ledger: none` is the hook's to say. In a message it stands only while a rebase replays its commit."""
    stated = as_stated.pending.message
    named = stated.session or current.named_in_environment()
    if not named and stated.says_none and workspace.repo.rebasing:
        return Resolution()
    if not named and touched and gating.undoes_base(as_stated, as_stated.pending):
        return Resolution()  # The ledger that it reopens is not its session.
    return current.resolve(workspace, named, touched)


def _squashed_sessions(workspace: Workspace, found: Resolution, touched: list[str], stated: Message) -> tuple[str, ...]:
    """A squash is of all the sessions that it brings, and if those are completed, nobody need choose."""
    if len(touched) < 2 or stated.sessions or current.named_in_environment():
        return ()
    locations = list(filter(None, map(workspace.locate, touched)))
    live = [location for location in locations if liveness.is_live(workspace, location)]
    if not live or not all(reader.read_session(location).claims_completion for location in live):
        return ()
    names = [found.location.id] if found.location else []
    names += [location.id for location in live]
    if workspace.repo.squashing:
        names += [location.id for location in locations if reader.read_session(location).status == "superseded"]
    return tuple(dict.fromkeys(names)) if len(set(names)) > 1 else ()


def _as_last_candidate(workspace: Workspace, found: Resolution) -> SessionFacts | None:
    location = workspace.locate(found.candidates[-1]) if found.candidates else None
    if not location:
        return None
    proposal = propose(workspace, workspace.repo.staged, Message(sessions=(location.id,)), reader.read(location))
    return judge(proposal, occasions.COMMIT).facts.session(location.id)


def _ungated_target_of_fixup(proposal: Uncommitted) -> str | None:
    """`git rebase --autosquash` throws a fixup's message away, and with it the name of its session."""
    subject = proposal.pending.message.subject
    target = subject.rpartition("fixup! ")[2] if subject.startswith("fixup! ") else ""
    if not target:
        return None
    meant = (c for c in proposal.history if c.message.subject.startswith(target) or c.oid.startswith(target))
    commit = next(meant, None)
    return commit.oid if commit and not gating.Gating(proposal).owners(commit) else None


def _has_stale_files(facts: SessionFacts) -> bool:
    """A session with no review has only stale files, and no part of any is reviewed."""
    is_pinned = facts.ledger.pins.review is not None
    coverages = (facts.review if is_pinned else None, facts.waiver, *facts.runs.values())
    return any(coverage and coverage.stale for coverage in coverages)


def _judge_in_part(workspace: Workspace, proposal: Uncommitted, ledger: Ledger | None, direct: bool) -> Verdict:
    """Where what is staged is a part of the working copy's change, the working copy is judged in its place."""
    from ..repo import content, digests, hidden_edits

    repo = workspace.repo
    staged = workspace.paths.work(proposal.pending.changes)
    removed = [change.path for change in staged if not change.new]
    untracked = set(removed).intersection(content.untracked(repo)) if removed else set()
    on_disk = content.working_changes(repo, sorted(untracked), [] if direct else hidden_edits.stashed_patches(repo))
    working = {change.path: change.old for change in staged} | {change.path: change.new for change in on_disk}
    edited = [change for change in staged if working[change.path] != change.new]
    parts = {
        path for path, old, new in edited if working[path] != old and digests.is_part(repo, old, new, working[path])
    }
    whole = [change._replace(new=working[change.path]) if change.path in parts else change for change in repo.staged]
    verdict = judge(propose(workspace, whole, proposal.pending.message, ledger), occasions.COMMIT)

    def marked(coverage: Coverage) -> Coverage:
        return coverage._replace(unstaged=tuple(change.path for change in edited))

    sessions = (
        facts._replace(
            review=marked(facts.review),
            waiver=facts.waiver and marked(facts.waiver),
            runs={gate: marked(coverage) for gate, coverage in facts.runs.items()},
        )
        for facts in verdict.facts.sessions
    )
    return verdict.knowing(verdict.facts._replace(sessions=tuple(sessions)))
