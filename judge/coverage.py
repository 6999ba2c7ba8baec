"""Pins: making them from the working tree, and comparing work with them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from ledgergate.ledger.pins import Pin, PinSet
from ledgergate.ledger.reader import Ledger
from ledgergate.repo import content
from ledgergate.repo.git import split_z
from ledgergate.repo.repository import Repository
from ledgergate.repo.snapshot import Change, Entry, Tree
from ledgergate.rules.facts import Coverage
from ledgergate.sessions.branch_point import base_commit
from ledgergate.sessions.workspace import Workspace

Pair = tuple[Entry | None, Entry | None]


class Work(NamedTuple):
    """The work files in question."""

    files: Mapping[str, Entry | None]
    base: Callable[[], Tree]  # what they started from; asked for only when a blob differs from its pin
    own: Mapping[str, Pair] = {}  # a file before and after the session's own commits, where others changed it too
    untracked: frozenset[str] = frozenset()  # these count only for the pins that have them


def working_changes(
    workspace: Workspace, base: str | None, only: Iterable[str] | None = None
) -> tuple[list[Change], frozenset[str]]:
    """Work files that differ from `base`, committed or not, and which of them are untracked."""
    repo = workspace.repo
    if only is None:
        untracked = [path for path in content.untracked(repo) if workspace.paths.is_work(path)]
    else:
        untracked = [
            path for path in only if not repo.index.mode(path) and repo.working.mode(path) in ("100644", "120000")
        ]
    return workspace.paths.work(content.working_changes(repo, base, untracked)), frozenset(untracked)


def pin(repo: Repository, changes: Sequence[Change]) -> dict[str, Pin]:
    renames = content.renames(repo, changes)
    digests = content.digests(repo, [(renames.get(change.path, change).old, change.new) for change in changes])
    staged = {change.path: change.new for change in repo.staged}
    pins = {}
    for (path, old, new), digest in zip(changes, digests, strict=True):
        other = staged.get(path, new)
        source = renames[path].path if path in renames else None
        pins[path] = Pin(new, old, digest, None if other == new else other.oid if other else "", source)
    return pins


def in_working_tree(workspace: Workspace, ledger: Ledger) -> Work:
    repo, pins = workspace.repo, ledger.pins
    base = repo.tree(base_commit(workspace, ledger))
    pinned = {
        path
        for pin_set in (pins.review, pins.waiver, *(run.files for run in pins.runs.values()))
        for path in pin_set or ()
    }
    changes, untracked = working_changes(workspace, base.commit, pinned)
    # Taking a committed change back is an edit too.
    files = {path: base.entry(path) for path in pinned if repo.tree(repo.head).entry(path) != base.entry(path)}
    return Work({**files, **{change.path: change.new for change in changes}}, lambda: base, untracked=untracked)


def _is_same_change(pinned: Pin, before: Entry | None, after: Entry | None) -> bool:
    """Whether the digest decides: upstream changed the file, and the mode is the reviewed one or upstream's."""
    if not (pinned.digest and pinned.entry and pinned.base and before and after) or before == pinned.base:
        return False
    return after.mode == (before.mode if pinned.entry.mode == pinned.base.mode else pinned.entry.mode)


def stale_files(repo: Repository, pins: PinSet, work: Work) -> list[str]:
    suspects = [
        p for p, entry in work.files.items() if (pins[p].entry != entry if p in pins else p not in work.untracked)
    ]
    if not suspects:
        return []
    base = work.base()
    # Where upstream renamed a file, its pin is under a name that is gone.
    moved = [
        pinned for path, pinned in pins.items() if pinned.digest and not base.entry(path) and not work.files.get(path)
    ]
    stale, trials = set(), []
    for path in suspects:
        pinned, entry, before = pins.get(path), work.files[path], base.entry(path)
        if entry == before and (not pinned or pinned.base != before):
            continue  # It is just as upstream has it.
        if path in work.own and (
            work.own[path][1] == pinned.entry if pinned else work.own[path][0] == work.own[path][1]
        ):
            continue
        stale.add(path)
        if pinned and pinned.source and pinned.source in pins and not before:
            # The work renamed it, and upstream may have changed it under its old name.
            before, pinned = base.entry(pinned.source), pinned._replace(base=pins[pinned.source].base)
        for pair in dict.fromkeys([(before, entry), work.own.get(path, (before, entry))]):
            options = (
                [pinned]
                if pinned
                else [other._replace(base=other.base and other.base._replace(oid="")) for other in moved]
            )
            if wanted := {option.digest for option in options if _is_same_change(option, *pair)}:
                trials.append((path, pair, wanted))
    digests = content.digests(repo, [pair for _, pair, _ in trials])
    return sorted(stale - {path for (path, _, wanted), digest in zip(trials, digests, strict=True) if digest in wanted})


def compare(repo: Repository, pins: PinSet, work: Work, staged: bool) -> Coverage:
    stale = stale_files(repo, pins, work)
    if not (stale and staged):
        return Coverage(tuple(stale))
    edited = set(split_z(repo.git.run("diff", "--name-only", "-z", "--no-renames", "--no-relative", "--no-ext-diff")))
    for path in stale:
        entry = work.files[path]
        # A hook manager hides unstaged edits, but the pin remembers what was staged beside the reviewed text.
        if (path in pins and pins[path].staged == (entry.oid if entry else "")) or (
            not entry and repo.working.mode(path) == "100644" and not repo.git.maybe("check-ignore", "--", path)
        ):
            edited.add(path)
    return Coverage(tuple(stale), tuple(path for path in stale if path in edited))
