"""The ledgers of the sessions that a change involves, with their earlier versions, evidence and plans."""

import contextlib
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from ...ledger import layout, pins, reader, session
from ...ledger.reader import Ledger, LedgerLocation
from ...repo import text
from ...repo.commits import Commit
from ...repo.errors import LedgergateError
from ...repo.snapshot import Entry, Folder, Layered, Snapshot, Stored
from ...rules.facts import Landed, SessionFacts
from ...sessions import current, liveness
from ...sessions.paths import location_in
from .. import owners
from ..proposal import LedgerEdits, Proposal, ledger_edits, ledgers_changed
from . import records
from .source import Source

_T = TypeVar("_T")


def added_to(
    origin: Source,
    proposal: Proposal,
    files: Stored,
    base: Sequence[str],
    landed: Sequence[str],
    assumed: Iterable[Ledger],
) -> Proposal:
    """Add each session that a commit names or changes. `files` are the tip's, and `base` the base's commits."""
    edits = ledger_edits(proposal.commits, proposal.folder)
    present, removed = {ledger.id: ledger for ledger in assumed}, dict[str, Ledger]()
    for name in _names(origin, proposal, files):
        if name in present:
            continue
        if location := _at_tip(origin, proposal, files, name):
            present[name] = reader.read(location)
        elif location := _as_it_last_was(origin, edits, base, name):
            removed[name] = reader.read(location)
        elif origin.here and (location := origin.here.locate(name)):
            present[name] = reader.read(location)
    proposal = proposal._replace(
        sessions={name: SessionFacts(ledger, proposal.config) for name, ledger in present.items()},
        removed={name: _of_removed(origin, ledger) for name, ledger in removed.items()},
        fields=_versions(origin, proposal, layout.SESSION, session.parse),
        pins=_versions(origin, proposal, pins.NAME, pins.parse),
        shipped_outside_git={
            name: _shipped_outside_git(origin, proposal, ledger)
            for name, ledger in present.items()
            if ledger.pins.review is None and _is_outside_git(origin, proposal, ledger.location)
        },
    )
    sessions = dict(proposal.sessions)
    for name, commits in _commits_by_session(proposal).items():
        facts = with_evidence_and_plan(origin, proposal, sessions[name], commits, files, base)
        rewritten = records.rewritten_lessons(origin, proposal, edits, files, name)
        sessions[name] = facts._replace(rewritten_lessons=rewritten, landed=_landed(origin, facts.ledger, base, landed))
    return proposal._replace(sessions=sessions)


def _names(origin: Source, proposal: Proposal, files: Stored) -> list[str]:
    names = [
        name for one in proposal.commits for name in (*one.message.sessions, *ledgers_changed(one, proposal.folder))
    ]
    if origin.here and not (proposal.is_uncommitted and proposal.commits[-1].message.sessions):
        # The current session may be in no commit yet, and still have reviewed these, or taken them in.
        location = current.resolve(origin.here, current.named_in_environment()).location
        if location and not reader.has_session(files, location.prefix) and _is_outside_git(origin, proposal, location):
            names.append(location.id)
    return list(filter(layout.is_id, dict.fromkeys(names)))


def _is_outside_git(origin: Source, proposal: Proposal, location: LedgerLocation) -> bool:
    head = origin.repo.tree(origin.repo.head) if isinstance(location.files, Folder) else None
    return bool(head and not location_in(head, proposal.folder, location.id))


def _at_tip(origin: Source, proposal: Proposal, files: Stored, name: str) -> LedgerLocation | None:
    location = location_in(files, proposal.folder, name)
    if not (origin.here and proposal.is_uncommitted):
        return location
    return origin.here.locate(name) if location or name in proposal.commits[-1].message.sessions else None


def _as_it_last_was(origin: Source, edits: LedgerEdits, base: Sequence[str], name: str) -> LedgerLocation | None:
    """Return a ledger from before it was removed, or else from the base."""
    changed_by = [commit for commit, _ in reversed(edits.get(origin.paths.in_ledger(name, layout.SESSION), []))]
    earlier = [oid for commit in changed_by for oid in (commit.oid, *commit.parents[:1]) if oid]
    locations = (location_in(origin.repo.tree(oid), origin.paths.folder, name) for oid in (*earlier, *base))
    return next(filter(None, locations), None)


def _of_removed(origin: Source, ledger: Ledger) -> SessionFacts:
    has_evidence = bool(origin.config.evidence_dir) or reader.has_written_evidence(ledger, ledger.location.files)
    return SessionFacts(ledger, origin.config, written_evidence=has_evidence)


def _versions(origin: Source, proposal: Proposal, file: str, parse: Callable[[str], _T]) -> dict[Entry | None, _T]:
    """Return each readable version of that file of a ledger which a commit starts from or makes."""
    edits = [edit for commit in proposal.commits for edit in commit.edits if edit.path.endswith(f"/{file}")]
    found: dict[Entry | None, _T] = {}
    for edit in (edit for edit in edits if origin.paths.session_of(edit.path)):
        earlier = [entry for _, entry in edit.before] if file == layout.SESSION else []
        for entry in (entry for entry in (edit.new, *earlier) if entry and entry not in found):
            with contextlib.suppress(LedgergateError):
                found[entry] = parse(text.decode(origin.repo.blob(entry, edit.path) or b""))
    return found


def _shipped_outside_git(origin: Source, proposal: Proposal, ledger: Ledger) -> list[str]:
    """Return the commits of work up to the first after `session.md` was saved, which stands for the one with it."""
    saved, found = liveness.last_written(ledger.location), list[str]()
    for commit in filter(proposal.work_of, proposal.commits):
        if not (commit.oid and origin.repo.written_before(commit.oid, commit.time, saved)):
            return found if commit.message.checkpoint else [*found, commit.oid]
        found.append(commit.oid)
    return found


def _commits_by_session(proposal: Proposal) -> dict[str, list[Commit]]:
    """Return the judged commits that are a session's or change its ledger, for each session that may be judged."""
    ownership = owners.of(proposal)
    found: dict[str, list[Commit]] = {} if proposal.is_one_commit else {name: [] for name in proposal.sessions}
    for commit in proposal.judged:
        for name in {*ownership[commit.oid].owners, *ownership[commit.oid].ledgers} & proposal.sessions.keys():
            found.setdefault(name, []).append(commit)
    return {name: commits or [proposal.commits[-1]] for name, commits in found.items()}


def with_evidence_and_plan(
    origin: Source, proposal: Proposal, facts: SessionFacts, commits: list[Commit], files: Stored, base: Sequence[str]
) -> SessionFacts:
    """Return a session's facts with its evidence and its plan.

    `commits` are the session's. The gates read a plan only where a completion is claimed.
    """
    ledger, last = facts.ledger, proposal.commits[-1]
    # Later sessions may have moved its plan, or a file that it links to.
    beside = _files_beside(origin, ledger, commits[-1])
    places = [_files_beside(origin, ledger, last), beside] if commits[-1] is not last else [beside]
    facts = facts._replace(written_evidence=any(has_written_evidence(origin, ledger, one, base) for one in places))
    is_current = proposal.is_uncommitted and ledger.id == last.message.session
    if not (ledger.session.claims_completion or (is_current and not proposal.is_one_commit)):
        return facts
    if (
        proposal.is_one_commit
        and ledger.session.spine == "none"
        and ledger.id not in ledgers_changed(last, proposal.folder)
    ):
        return facts
    from . import workflow

    facts = workflow.with_plan(origin, facts, commits, beside, is_current)
    is_verified = any(workflow.is_evidence(origin.repo, ledger, record, files, base) for record in facts.records)
    return facts._replace(workflow_evidence=is_verified)


def _files_beside(origin: Source, ledger: Ledger, commit: Commit) -> Snapshot:
    """Return the project as a commit has it, with the working tree behind it for a ledger that git does not track."""
    if origin.here and not commit.oid:
        return origin.here.files
    tree = origin.repo.tree(commit.oid)
    return tree if ledger.location.tracked or not origin.here else Layered(tree, origin.repo.working)


def has_written_evidence(origin: Source, ledger: Ledger, files: Snapshot, base: Sequence[str]) -> bool:
    """Whether the ledger shows acceptance, or a file in `evidence_dir` does that has the session's id or is new."""
    if reader.has_written_evidence(ledger, files):
        return True
    if not (folder := origin.config.evidence_dir):
        return False
    trees = [origin.repo.tree(commit) for commit in base]

    def is_new(path: str) -> bool:
        return not any(tree.entry(path) and tree.content(path) == files.content(path) for tree in trees)

    return reader.any_evidence_file(files, (path for path in files.files(folder) if ledger.id in path or is_new(path)))


def _landed(origin: Source, ledger: Ledger, base: Sequence[str], landed: Sequence[str]) -> Landed | None:
    if not ledger.session.claims_completion:
        return None
    location = liveness.landed_copy(origin.repo, landed, origin.paths.folder, ledger.id)
    if not location:
        return None
    copy = reader.read(location)
    return Landed(copy, has_written_evidence(origin, copy, location.files, base))
