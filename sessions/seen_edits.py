"""Which of the edits that the agent hooks saw went into the work."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from ..ledger.reader import Ledger
from ..repo import search, seen
from ..repo.repository import Repository
from ..repo.seen import Note
from ..repo.snapshot import Change

# From the hook to the write, of a command whose files could not be told. The user may be asked in between.
_LONGEST_COMMAND = 10 * 60
_LONGEST_PAUSE = 7 * 24 * 60 * 60  # from an edit that no command has taken in, to a pull
_HERE = "HEAD"


def in_work(repo: Repository, ledger: Ledger, work: Sequence[Change], base: str | None) -> dict[str, list[str]]:
    """By path, the models that changed it. `base` is the commit that the work builds on."""
    changes = {seen.digest(change.path): change for change in work}
    notes = seen.read(repo.common_dir, seen.EDIT, about={*changes, seen.SOME_FILES}) if changes else []
    is_any_vague = any(note.what == seen.SOME_FILES for note in notes)
    written = {what: repo.working.modified(change.path) or 0 for what, change in changes.items() if is_any_vague}
    branches, landed = _Branches(repo), _Landed(repo, ledger, base)
    runs: dict[tuple[str, str, str], list[Note]] = {}  # the edits of one file that were made one upon the other
    for note in notes:
        for what in _written_by(note, written) if note.what == seen.SOME_FILES else [note.what]:
            if not landed.has(note, changes[what].path) and (branch := branches.bringing(note, changes[what])):
                runs.setdefault((what, note.worktree, branch), []).append(note)
    found: dict[str, list[str]] = {}
    for (what, _, _), run in runs.items():
        path = changes[what].path
        for note in _not_undone(run, seen.state_of(f"{repo.root}/{path}")):
            found.setdefault(path, []).append(note.model)
    return found


def _written_by(note: Note, written: dict[str, float]) -> list[str]:
    """`written` has the time at which each file was last written."""
    return [what for what, time in written.items() if 0 <= time - note.at < _LONGEST_COMMAND]


def _not_undone(run: Iterable[Note], now: str) -> list[Note]:
    """When a file is as it was before an edit, that edit was refused or taken back, and so were those after it."""
    kept: list[Note] = []
    for note in [*run, Note(seen.EDIT, before=now)]:
        states = [one.before for one in kept]
        if note.before and note.before in states:
            del kept[states.index(note.before) :]
        kept.append(note)
    return kept[:-1]


class _Landed:
    """The edits that went into earlier work. An edit may be older than the base and not be in it, as after a pull."""

    def __init__(self, repo: Repository, ledger: Ledger, base: str | None):
        self._repo, self._start, self._base = repo, ledger.pins.start, base

    def has(self, edit: Note, path: str) -> bool:
        repo, base = self._repo, self._base
        if not base or (self._start and self._start.time < edit.at) or repo.written_before(base, self._time, edit.at):
            return False
        # A branch that is gone has landed, or was given up.
        if edit.at < self._time - _LONGEST_PAUSE or edit.branch not in repo.refs:
            return True
        last = self._last_own_commits.get(path)
        return bool(last and not repo.written_before(last.commit, last.time, edit.at))

    @cached_property
    def _time(self) -> int:
        return self._repo.last_time([self._base or ""])

    @cached_property
    def _last_own_commits(self) -> dict[str, search.Dated]:
        return search.last_own_changes(self._repo, self._base or "", self._time - _LONGEST_PAUSE)


class _Branches:
    """Git is asked once about each."""

    def __init__(self, repo: Repository):
        self._repo = repo
        self._known: dict[str, tuple[int, bool]] = {}  # of a tip: its time, and whether HEAD has it

    def bringing(self, edit: Note, change: Change) -> str | None:
        """The branch by which an edit came here, or `_HERE`. None if it did not come.

        An edit on another branch either went into that branch's next commit, or still lies in its working tree.
        """
        repo = self._repo
        lying = _HERE if edit.worktree == seen.digest(repo.root) else None
        if edit.branch == repo.branch:
            return _HERE
        if not (ref := repo.refs.get(edit.branch)):
            return edit.branch if edit.branch.startswith("refs/") else lying  # A branch is deleted once it is merged.
        tip = ref.commit
        if tip not in self._known:
            self._known[tip] = repo.last_time([tip]), bool(repo.head and repo.contains(repo.head, tip))
        time, is_merged = self._known[tip]
        if repo.written_before(tip, time, edit.at):
            return lying
        # A squash, a cherry-pick or `git checkout BRANCH -- FILE` brings the file without the commit.
        return edit.branch if is_merged or repo.tree(tip).entry(change.path) == change.new else None
