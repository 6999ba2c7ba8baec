"""The commit gate, run at commit-msg."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from ledgergate.judge import claim, edits, gather
from ledgergate.ledger import layout, reader
from ledgergate.ledger.reader import Home
from ledgergate.repo import files, message, quoting
from ledgergate.repo.errors import LedgergateError
from ledgergate.repo.snapshot import Change
from ledgergate.report import findings as report
from ledgergate.rules import catalog, lifecycle, records, verdicts
from ledgergate.rules.facts import Facts
from ledgergate.rules.rule import ERROR, Finding, has_errors
from ledgergate.sessions import current as resolution
from ledgergate.sessions import liveness
from ledgergate.sessions.workspace import Workspace


class Judgement(NamedTuple):
    findings: list[Finding]
    facts: Facts | None  # of the commit's own session
    is_checkpoint: bool  # by `checkpoints: build`, so its message must say so


def _rewritten_lessons(workspace: Workspace, change: Change) -> Iterator[Finding]:
    repo = workspace.repo
    folder = change.path.rpartition("/")[0]
    if not change.old or not reader.has_session(repo.index, folder) or not repo.head:
        return
    line = edits.rewritten_line(edits.blob_text(repo, change.old), edits.blob_text(repo, change.new))
    if line is None:
        return
    # Putting back what a skipped hook let through is the way to mend that.
    history = repo.git.text("rev-list", "--reverse", repo.head, "--", f":(literal){change.path}").split()
    versions = (repo.tree(commit).entry(change.path) for commit in history)
    if change.new != next((entry for entry in versions if edits.is_written(edits.blob_text(repo, entry))), change.old):
        target = quoting.pathspecs(change.path)
        fix = f"git stash push -- {target}" if change.new else f"git restore --staged --worktree -- {target}"
        yield records.lessons_rewritten(change.path, line, fix)


def _edit_findings(workspace: Workspace, changes: list[Change]) -> Iterator[Finding]:
    for change in changes:
        name = workspace.paths.session_of(change.path)
        for line, kind in edits.added_secrets(workspace.repo, change):
            yield records.secret(change.path, line, kind, f"ledgergate redact {quoting.word(change.path)}")
        if name and change.path == f"{workspace.paths.folder}/{name}/{layout.LESSONS}":
            yield from _rewritten_lessons(workspace, change)


def _still_needed(workspace: Workspace, name: str, said: message.Message, work: list[Change]) -> list[str]:
    """The steps that would be left if the commit were this session's."""
    findings = judge(workspace, said._replace(session=name), work).findings
    return list(dict.fromkeys(step for finding in findings if finding.severity == ERROR for step in finding.fix))


def judge(workspace: Workspace, said: message.Message, changes: list[Change]) -> Judgement:
    config, paths = workspace.config, workspace.paths
    touched, work = paths.touched(changes), paths.work(changes)
    found = resolution.resolve(workspace, said.session or resolution.named_in_environment(), touched)
    findings: list[Finding] = []
    if work and found.candidates:
        findings.append(
            lifecycle.ambiguous(found.candidates, _still_needed(workspace, found.candidates[-1], said, work))
        )
    elif work and found.unknown:
        findings.append(lifecycle.unknown(found.unknown, pushed=False))
    elif work and not found.home and config.require_session:
        findings.append(lifecycle.required([change.path for change in work]))
    records_changed = [change for change in changes if paths.is_record(change.path)]
    findings += _edit_findings(workspace, [change for change in records_changed if not paths.session_of(change.path)])
    findings = catalog.settle(findings, config)
    own, is_checkpoint = None, False
    for name in dict.fromkeys([*touched, *([found.home.id] if found.home else [])]):
        home = workspace.home(name)
        edited = _edit_findings(
            workspace, [change for change in records_changed if paths.session_of(change.path) == name]
        )
        if not home:
            findings += catalog.settle(edited, config)
            continue
        is_own, claims = bool(found.home and found.home.id == name), name in touched and home.tracked
        facts = gather.for_commit(workspace, reader.read(home), work if is_own else [], claims)
        findings += catalog.settle(edited, config, facts)
        findings += [f for f in verdicts.of_upkeep(facts) if claims or (work and f.severity == ERROR)]
        own = facts if is_own else own
        needs_review = is_own and work and not (said.checkpoint and config.checkpoints != "never")
        if needs_review and not verdicts.saves_as_checkpoint(facts):
            findings += verdicts.of_work_commit(facts)
            continue
        is_checkpoint |= bool(needs_review)
        if claims:
            findings += claim.new_faults(workspace.repo, facts, paths.folder, lambda: workspace.upstream.landing)
    return Judgement(catalog.in_order(findings), own, is_checkpoint)


def _is_reword(workspace: Workspace) -> bool:
    """Git does not say that a commit is an amend, but an amend keeps the author's date."""
    repo = workspace.repo
    found = repo.objects.get(repo.head) if repo.head and not repo.staged else None
    date = os.environ.get("GIT_AUTHOR_DATE", "?").lstrip("@").encode()
    return bool(found and found[1] and b"> " + date + b"\ncommitter " in found[1])


def _trailers(workspace: Workspace, said: message.Message, judgement: Judgement) -> list[str]:
    name = judgement.facts.ledger.id if judgement.facts else None
    if not said.checkpoint and _is_reword(workspace):
        name = message.parse(workspace.repo.message(workspace.repo.head or "")).session
    wanted = name and workspace.config.trailer and not said.session
    trailers = [f"{message.SESSION_TRAILER}: {name}"] if wanted else []
    return [*trailers, message.CHECKPOINT_TRAILER] if judgement.is_checkpoint else trailers


def _remember(workspace: Workspace, home: Home | None, touched: list[str]) -> None:
    state, repo = workspace.state, workspace.repo
    if (
        home
        and (home.id in touched or not home.tracked)
        and home.id != state.selected
        and liveness.is_live(workspace, home)
    ):
        state = workspace.selecting(home.id) if home.id in touched or not workspace.selected else state
        state = state._replace(seen={**state.seen, home.id: liveness.began(workspace, home)})
    elif (
        not home
        and state.selected
        and state.selected not in state.aside
        and not workspace.upstream.has_remote
        and repo.head
    ):
        # It landed on the local branch. A remote that is added later can't tell which commits came after that.
        moment = repo.last_time([repo.head])
        state = (
            state._replace(aside={**state.aside, state.selected: moment}) if workspace.home(state.selected) else state
        )
    workspace.note(state)


def run(workspace: Workspace, message_file: str) -> int:
    repo = workspace.repo
    raw = files.read_bytes(message_file)
    if raw is None:
        raise LedgergateError(f"there is no commit message at {message_file}")
    comment = repo.settings.get("core.commentstring") or repo.settings.get("core.commentchar") or "#"
    draft = message.Draft(raw.decode(errors="surrogateescape"), comment, edited=os.environ.get("GIT_EDITOR") != ":")
    said, changes = message.parse(draft.body), repo.own_changes()
    judgement = judge(workspace, said, changes)
    home = judgement.facts.ledger.home if judgement.facts else None
    refused = has_errors(judgement.findings)
    title = "commit refused" + (f" for session {home.id}" if home else "")
    advice = report.commit_advice(judgement.findings, judgement.facts, said.checkpoint) if refused else []
    report.show(workspace, title if refused else None, judgement.findings, advice)
    if refused:
        return 1
    # A trailer would keep git from aborting on an empty message.
    if not draft.is_empty and (trailers := _trailers(workspace, said, judgement)):
        files.write_atomic(message_file, draft.with_trailers(trailers).encode(errors="surrogateescape"))
    _remember(workspace, home, workspace.paths.touched(changes))
    return 0
