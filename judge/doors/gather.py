"""Making a proposal: every door reads git here, once, and the judge then has all that it needs."""

from collections.abc import Iterable, Sequence, Set

from ...ledger.reader import Ledger
from ...repo import bases, history, search
from ...repo.commits import Commit, Edit, parents_outside
from ...repo.message import Message
from ...repo.repository import Repository
from ...repo.snapshot import Change, Entry, Patched, Stored
from ...sessions import round_log
from ...sessions.workspace import Workspace
from ..proposal import Proposal
from ..verdict import Verdict, judge
from . import adoption, contents, ledgers, records, source, undoing
from .source import Source


def verdict(repo: Repository, proposal: Proposal, occasion: str) -> Verdict:
    """Judge a proposal. Where files are not as a review saw them, compare the changes that the judge asks about."""
    return contents.with_likeness(repo, lambda likeness: judge(proposal, occasion, likeness))


def committed(
    origin: Source,
    commits: Sequence[Commit],
    base: Sequence[str],
    pushed: Set[str],
    before_adoption: Set[str],
    assumed: Iterable[Ledger] = (),
) -> Proposal:
    """Return the proposal of commits that are made. `base` are the base's commits."""
    proposal = Proposal(origin.config, origin.paths.folder, commits, set(), {}, {}, {})
    proposal = proposal._replace(pushed=pushed, before_adoption=before_adoption)
    return _completed(origin, proposal, base, origin.repo.tree(commits[-1].oid), assumed)


def uncommitted(
    workspace: Workspace,
    changes: Sequence[Change],
    stated: Message,
    base: Sequence[str],
    is_one_commit: bool = False,
    assumed: Iterable[Ledger] = (),
) -> Proposal:
    """Return the proposal of the commit that these changes would make. `assumed` stand in for stored ledgers."""
    origin, repo = source.of(workspace), workspace.repo
    pending = _with_author(origin, history.uncommitted(repo, changes, stated))
    commits = [*history.load(repo, pending.parents, base), pending]
    pushed = {commit.oid for commit in commits[:-1]}
    if pushed and not is_one_commit:
        on_remote = [branch.commit for branch in bases.own_branches(repo) if branch.commit not in base]
        pushed -= history.unreached(repo, pending.parents, [*base, *on_remote]) if on_remote else set(pushed)
    proposal = Proposal(origin.config, origin.paths.folder, commits, set(), {}, {}, {}, is_one_commit=is_one_commit)
    proposal = proposal._replace(pushed=pushed, before_adoption=adoption.earlier_commits(repo, commits, base))
    return _completed(origin, proposal, base, Patched(repo.tree(repo.head), changes), assumed)


def _with_author(origin: Source, pending: Commit) -> Commit:
    """Give the commit its author, where that may exempt it. An amend keeps a bot's name on what someone else adds."""
    repo, exempt = origin.repo, origin.config.exempt
    if not exempt.authors:
        return pending
    name, email = repo.identity("AUTHOR")
    is_amend = repo.may_be_amend and search.author(repo, "HEAD") == email.lower()
    if is_amend and not exempt.has_author(*repo.identity("COMMITTER")):
        return pending
    return pending._replace(author_name=name, author_email=email)


def _completed(
    origin: Source, proposal: Proposal, base: Sequence[str], files: Stored, assumed: Iterable[Ledger]
) -> Proposal:
    """Add the files, the ledgers and all else to a proposal that has only its commits."""
    repo, here, last = origin.repo, origin.here, proposal.commits[-1]
    # Before a first push, the commits that are judged may start where the session did. Nothing has landed there.
    landed = here.base.commits if here and proposal.is_uncommitted else base
    merge_bases = repo.independent(parents_outside(proposal.commits))
    diffs = _since(repo, merge_bases, [commit for commit in proposal.commits if commit.oid], last.oid or repo.head)
    commits = _with_dropped_changes(origin, proposal.commits, diffs[0], merge_bases)
    changed = {path for commit in commits for edit in commit.edits for path, _ in (*edit.before, (edit.path, None))}
    proposal = proposal._replace(
        commits=commits,
        work=set(filter(origin.paths.is_work, changed)),
        reverts={commit.oid for commit in commits if undoing.undoes_base(origin, commit, landed)},
        noted_rounds=[one.given for one in round_log.read(repo)] if here else (),
    )
    proposal = ledgers.added_to(origin, proposal, files, base, landed, assumed)
    named = _paths_in_ledgers(proposal) - changed
    tip, at_base = _versions(origin, changed | named, files, diffs, last)
    proposal = proposal._replace(tip=tip, base=at_base, work={*proposal.work, *filter(origin.paths.is_work, named)})
    proposal = contents.added_to(repo, proposal, base, merge_bases)
    return proposal._replace(
        secrets=list(records.added_secrets(origin, proposal)), adopting=adoption.spared_files(origin, proposal, landed)
    )


def _since(repo: Repository, merge_bases: list[str], commits: list[Commit], head: str | None) -> list[list[Change]]:
    """Return the changes from each merge base to the last commit that is made."""
    if len(merge_bases) > 1 or any(len(commit.parents) > 1 for commit in commits):
        return [repo.diff(commit, head) for commit in merge_bases] or [repo.diff(None, head)]
    changes = [change for commit in commits for change in commit.changes]  # In one line, they simply add up.
    oldest = {path: old for path, old, _ in reversed(changes)}
    return [[Change(path, oldest[path], new) for path, new in {path: new for path, _, new in changes}.items()]]


def _paths_in_ledgers(proposal: Proposal) -> set[str]:
    stored = [facts.ledger.pins for facts in (*proposal.sessions.values(), *proposal.removed.values())]
    paths: set[str] = set()
    for pins in (*stored, *proposal.pins.values()):
        for pinned in pins.sets.values():
            paths.update(pinned, (pin.source for pin in pinned.values() if pin.source))
        paths.update(*(run.below for run in pins.runs.values()), *(one.files for one in pins.rounds))
    return paths


def _versions(
    origin: Source, paths: set[str], files: Stored, diffs: list[list[Change]], last: Commit
) -> tuple[dict[str, Entry | None], dict[str, tuple[Entry | None, ...]]]:
    """Return each file as the tip has it, and as each merge base does. The diffs spare a look into most folders."""
    pending = {} if last.oid else {edit.path: edit for edit in last.edits}
    before = [{path: old for path, old, _ in diff} for diff in diffs]
    at_head = {path: new for diff in diffs for path, _, new in diff}
    head = origin.repo.tree(last.oid or origin.repo.head)
    tip, at_base = {}, {}
    for path in paths:
        if path not in at_head:
            at_head[path] = pending[path].old if path in pending else head.entry(path)
        tip[path] = files.changed.get(path, at_head[path]) if isinstance(files, Patched) else at_head[path]
        at_base[path] = tuple(versions.get(path, at_head[path]) for versions in before)
    return tip, at_base


def _with_dropped_changes(
    origin: Source, commits: Sequence[Commit], since_base: list[Change], merge_bases: list[str]
) -> list[Commit]:
    """Give each merge an edit for a file that it took whole from one side, which dropped the other side's change.

    Git shows no such file in a merge's own diff.
    """
    repo, found = origin.repo, list(commits)
    merges = [at for at in reversed(range(len(found))) if len(found[at].parents) > 1 and found[at].oid]
    made = {(edit.path, edit.new) for commit in commits if commit.oid for edit in commit.edits} if merges else set()
    for path, old, new in origin.paths.work(since_base) if merges else ():
        if (path, new) in made or any(repo.tree(commit).entry(path) == new for commit in merge_bases[1:]):
            continue
        for at in merges:
            sides = {repo.tree(parent).entry(path) for parent in found[at].parents}
            if len(sides) > 1 and repo.tree(found[at].oid).entry(path) == new:
                found[at] = found[at]._replace(edits=[*found[at].edits, Edit(path, new, ((path, old),))])
                break
    return found
