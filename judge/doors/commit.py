"""The commit gate's door: the index is the tip."""

from collections.abc import Sequence
from typing import NamedTuple

from ...ledger import reader
from ...ledger.reader import Ledger
from ...repo import history
from ...repo.message import Message
from ...repo.snapshot import Change
from ...rules import occasions
from ...rules.facts import ChangeFacts, SessionFacts
from ...sessions import current, liveness
from ...sessions.current import Resolution
from ...sessions.workspace import Workspace
from ..verdict import Verdict
from . import gather, source, undoing


class Commitment(NamedTuple):
    verdict: Verdict  # whose last commit's message says what it is: its sessions, and whether it is a checkpoint
    ledger: Ledger | None  # of its own session
    is_undecided: bool  # between several sessions
    selects_its_session: bool  # as it does unless it only names one


def base_commits(workspace: Workspace, ledger: Ledger | None) -> Sequence[str]:
    """Return the base of uncommitted work. Where the remote has none, it is where the session began."""
    if workspace.base.branches:
        return workspace.base.commits
    if not ledger:
        return workspace.base.commits or list(filter(None, [workspace.repo.head]))
    from ...sessions import branch_point

    return list(filter(None, [branch_point.base_commit(workspace, ledger)]))


def as_committed(workspace: Workspace, stated: Message, ledger: Ledger | None, has_work: bool) -> Message:
    """Return the message with what the hook would add to it."""
    is_saved = bool(ledger and has_work and occasions.saves_as_checkpoint(ledger, workspace.config))
    sessions = stated.sessions or ((ledger.id,) if ledger else ())
    return stated._replace(sessions=sessions, says_none=not sessions, checkpoint=stated.checkpoint or is_saved)


def judge_index(workspace: Workspace, stated: Message, direct: bool) -> Commitment:
    """Judge the commit that is being made. `direct` says that no hook manager has hidden unstaged edits."""
    repo, paths = workspace.repo, workspace.paths
    own = history.own_changes(repo)
    touched, has_work = paths.touched(own), bool(paths.work(own))
    found = _resolve(workspace, stated, touched)
    if squashed := _squashed_sessions(workspace, found, touched, stated):
        stated, found = stated._replace(sessions=squashed), Resolution(workspace.locate(squashed[0]))
    ledger = reader.read(found.location) if found.location else None
    if found.candidates or found.unknown:  # Until its session is known, only the ledgers that it changes are judged.
        verdict = _judge(workspace, [change for change in repo.staged if not paths.is_work(change.path)], Message())
    else:
        verdict = _judge(workspace, repo.staged, as_committed(workspace, stated, ledger, has_work), ledger)
    if any(map(_has_stale_files, verdict.facts.sessions)) and verdict.findings:
        verdict = _judge_working_copy(workspace, verdict, ledger, direct)
    if has_work:
        facts = with_vanished(verdict.facts, workspace, found)._replace(
            candidates=found.candidates,
            misnamed=found.unknown,
            folds_into=_fixed_up_without_owner(verdict) if ledger else None,
        )
        verdict = verdict._replace(facts=facts)
    selects = bool(ledger and (ledger.id in touched or not (stated.sessions or current.named_in_environment())))
    return Commitment(verdict, ledger, bool(found.candidates), selects)


def with_vanished(facts: ChangeFacts, workspace: Workspace, found: Resolution) -> ChangeFacts:
    name = current.vanished(workspace, found)
    return facts._replace(vanished=name, has_vanished_from_its_branch=bool(name and workspace.selected_on_branch))


def _judge(workspace: Workspace, changes: Sequence[Change], stated: Message, ledger: Ledger | None = None) -> Verdict:
    base, assumed = base_commits(workspace, ledger), [ledger] if ledger else []
    proposal = gather.uncommitted(workspace, changes, stated, base, is_one_commit=True, assumed=assumed)
    return gather.verdict(workspace.repo, proposal, occasions.COMMIT)


def _resolve(workspace: Workspace, stated: Message, touched: list[str]) -> Resolution:
    """Return the commit's session."""
    repo, named = workspace.repo, stated.session or current.named_in_environment()
    # `Session-Ledger: none` is the hook's to say. In a message it stands only while a rebase replays its commit.
    if not named and stated.says_none and repo.rebasing:
        return Resolution()
    if not named and touched:
        pending = history.uncommitted(repo, repo.staged, stated)
        if undoing.undoes_base(source.of(workspace), pending, workspace.base.commits):
            return Resolution()  # The ledger that it reopens is not its session.
    found = current.resolve(workspace, named, touched)
    return found if any(found) else Resolution(current.abandoned_with(workspace, lambda: repo.staged))


def _squashed_sessions(workspace: Workspace, found: Resolution, touched: list[str], stated: Message) -> tuple[str, ...]:
    """Return the sessions of a commit that brings several, if all are completed, so that nobody need choose."""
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


def _fixed_up_without_owner(verdict: Verdict) -> str | None:
    """Return the commit that this is a `fixup!` of, if that has no owner. A rebase would drop this one's trailer."""
    *earlier, pending = verdict.proposal.commits
    target = pending.message.subject.rpartition("fixup! ")[2] if pending.message.subject.startswith("fixup! ") else ""
    meant = (one for one in earlier if one.message.subject.startswith(target) or one.oid.startswith(target))
    commit = next(meant, None) if target else None
    return commit.oid if commit and not verdict.ownership[commit.oid].owners else None


def _has_stale_files(facts: SessionFacts) -> bool:
    """Whether something pinned differs from what is staged. With no review, no part of any file is reviewed."""
    review = facts.review if facts.ledger.pins.review is not None else None
    return any(coverage and coverage.stale for coverage in (review, facts.waiver, *facts.runs.values()))


def _judge_working_copy(workspace: Workspace, verdict: Verdict, ledger: Ledger | None, direct: bool) -> Verdict:
    """Judge again, with the working copy in place of each file of which only a part is staged."""
    from ...repo import digests, edits, hidden_edits

    repo, pending = workspace.repo, verdict.proposal.commits[-1]
    staged, look = workspace.paths.work(pending.changes), workspace.edits
    still_there = sorted({change.path for change in staged}.intersection(look.untracked))
    on_disk = edits.changes(repo, look, still_there, [] if direct else hidden_edits.stashed_patches(repo))
    working = {change.path: change.old for change in staged} | {change.path: change.new for change in on_disk}
    edited = [change for change in staged if working[change.path] != change.new]
    parts = {
        path for path, old, new in edited if working[path] != old and digests.is_part(repo, old, new, working[path])
    }
    if parts:
        whole = [one._replace(new=working[one.path]) if one.path in parts else one for one in repo.staged]
        verdict = _judge(workspace, whole, pending.message, ledger)
    return verdict._replace(facts=verdict.facts.with_unstaged({change.path for change in edited}))
