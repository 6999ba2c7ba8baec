"""Which of the edits that the agent hooks saw went into the work."""

from collections.abc import Iterable, Iterator, Sequence

from ledgergate.ledger.reader import Ledger
from ledgergate.repo import seen
from ledgergate.repo.repository import Repository
from ledgergate.repo.seen import Note
from ledgergate.repo.snapshot import Change

# From the hook to the write, of a command whose files could not be told. The user may be asked in between.
_LONGEST_COMMAND = 10 * 60


def in_work(repo: Repository, ledger: Ledger, work: Sequence[Change], base: str | None) -> dict[str, list[str]]:
    """By path, the models that changed it since the commit that the work builds on, or since the session's start."""
    changes, start = {seen.digest(change.path): change for change in work}, ledger.pins.start
    notes = seen.read(repo.common_dir, seen.EDIT, about={*changes, seen.SOME_FILES}) if changes else []
    base_time = repo.last_time([base]) if base and notes else 0
    runs: dict[tuple[str, str, str], list[Note]] = {}  # the edits of one file, in one working tree, on one branch
    for note in notes:
        if not base or repo.written_before(base, base_time, note.at) or (start and start.time < note.at):
            for what in _written_by(repo, note, changes) if note.what == seen.SOME_FILES else [note.what]:
                runs.setdefault((what, note.worktree, note.branch), []).append(note)
    branches, found = _Branches(repo), dict[str, list[str]]()
    for (what, _, _), run in runs.items():
        change = changes[what]
        last = {note.model: note for note in _not_undone(run, seen.state_of(f"{repo.root}/{change.path}"))}
        if models := [model for model, note in last.items() if branches.has_come_here(note, change)]:
            found.setdefault(change.path, []).extend(models)
    return found


def _written_by(repo: Repository, note: Note, changes: dict[str, Change]) -> Iterator[str]:
    for what, change in changes.items():
        if 0 <= (repo.working.modified(change.path) or 0) - note.at < _LONGEST_COMMAND:
            yield what


def _not_undone(run: Iterable[Note], now: str) -> list[Note]:
    """When a file is as it was before an edit, that edit was refused or taken back, and so were those after it."""
    kept: list[Note] = []
    for note in [*run, Note(seen.EDIT, before=now)]:
        states = [one.before for one in kept]
        if note.before and note.before in states:
            del kept[states.index(note.before) :]
        kept.append(note)
    return kept[:-1]


class _Branches:
    """Git is asked once about each."""

    def __init__(self, repo: Repository):
        self._repo = repo
        self._known: dict[str, tuple[int, bool]] = {}  # of a tip: its time, and whether HEAD has it

    def has_come_here(self, edit: Note, change: Change) -> bool:
        """An edit on another branch either went into that branch's next commit, or still lies in its working tree."""
        repo = self._repo
        if edit.branch == repo.branch:
            return True
        is_this_worktree = edit.worktree == seen.digest(repo.root)
        if not (ref := repo.refs.get(edit.branch)):
            return is_this_worktree or edit.branch.startswith("refs/")  # A branch is deleted once it is merged.
        tip = ref.commit
        if tip not in self._known:
            self._known[tip] = repo.last_time([tip]), bool(repo.head and repo.contains(repo.head, tip))
        time, is_merged = self._known[tip]
        if repo.written_before(tip, time, edit.at):
            return is_this_worktree
        # A squash, a cherry-pick or `git checkout BRANCH -- FILE` brings the file without the commit.
        return is_merged or repo.tree(tip).entry(change.path) == change.new
