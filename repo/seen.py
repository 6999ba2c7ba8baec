"""The agent hooks' notes, one line of JSON each, in the git directory. The guard loads this, so it imports little."""

import json
import os
import time
from _blake2 import blake2s  # What `hashlib` offers, without the time that it takes to load OpenSSL.

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

# The kinds of note. For a ledgergate command the kind is its `action_of`, and `what` is the `digest` of its words.
EDIT = "edit"  # `what` is a path in the worktree
COMMAND = "command"  # one that may build
MODEL = "model"  # the model took up the conversation, in a harness that does not name it with each tool
STOP = "stop"  # the conversation's turn is over
_CLOSED = "closed"  # the worktree's session was closed
_ONCE = "once"  # `what` is the `digest` of something that is not to be done again
_FIELDS = ("kind", "worktree", "model", "agent", "conversation", "what", "branch")
_MOST_BYTES = 2 * 1024 * 1024


class Note:
    def __init__(self, row: "dict[str, str]"):
        self.kind, self.worktree, self.model, self.agent, self.conversation, self.what, self.branch = (
            str(row.get(key, "")) for key in _FIELDS
        )
        self.at = float(row["at"])


class Worktree:
    """A working tree, as its files tell. Starting git to ask would take longer than the rest of the guard."""

    def __init__(self, root: str):
        git_dir = os.path.join(root, ".git")
        if os.path.isfile(git_dir):
            git_dir = os.path.join(root, _line(git_dir).removeprefix("gitdir: "))
        self.root, self.git_dir = root, git_dir
        self.common_dir = os.path.join(git_dir, _line(os.path.join(git_dir, "commondir")))
        self.branch = _line(os.path.join(git_dir, "HEAD")).removeprefix("ref: ")

    def inside(self, path: str) -> str:
        """Return a path on disk as git names it."""
        return os.path.relpath(os.path.realpath(path), self.root).replace(os.sep, "/")


def worktree_of(path: str) -> Worktree | None:
    path = os.path.realpath(path)
    while not os.path.lexists(os.path.join(path, ".git")):
        if path == (path := os.path.dirname(path)):
            return None
    return Worktree(path)


def add(common_dir: str, **fields: str) -> None:
    """Append a note, unless git's directory is read-only or ledgergate has never run in it."""
    try:
        with open(_path(common_dir), "ab") as file:
            file.write(json.dumps({**fields, "at": time.time()}).encode() + b"\n")
    except OSError:
        return


def is_first(common_dir: str, topic: str, *words: str) -> bool:
    """Whether these words are asked about for the first time, since their topic was last forgotten."""
    since_forgotten = _content(_path(common_dir)).rpartition(digest([topic]).encode())[2]
    if (mark := digest([topic, "", *words])).encode() in since_forgotten:
        return False
    add(common_dir, kind=_ONCE, what=mark)
    return True


def forget(common_dir: str, topic: str) -> None:
    add(common_dir, kind=_ONCE, what=digest([topic]))


def end_session(common_dir: str, root: str) -> None:
    if exist(common_dir):
        add(common_dir, kind=_CLOSED, worktree=root, branch=Worktree(root).branch)


def exist(common_dir: str) -> bool:
    return os.path.exists(_path(common_dir))


def read(common_dir: str, word: str = "") -> "list[Note]":
    """Return the notes whose line has a word, oldest first. A damaged line is passed over."""
    notes = []
    for line in _content(_path(common_dir)).splitlines():
        try:
            if word.encode() in line:
                notes.append(Note(json.loads(line)))
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
            continue
    return notes


def of_session(common_dir: str, root: str) -> "list[Note]":
    """Return the notes since a worktree last closed a session: its own, and those of its agents in other worktrees."""
    notes: list[Note] = []
    for note in read(common_dir):
        if note.kind != _CLOSED:
            notes.append(note)
        else:
            notes = [] if note.worktree == root else [one for one in notes if one.worktree != note.worktree]
    conversations = {note.conversation for note in notes if note.worktree == root} - {""}
    return [note for note in notes if note.worktree == root or note.conversation in conversations]


def unclosed_on_branches(common_dir: str) -> "dict[str, list[Note]]":
    """Return each branch's notes since a session was last closed on it, in whichever worktree they were made."""
    found: dict[str, list[Note]] = {}
    for note in read(common_dir):
        if note.kind == _CLOSED:
            found.pop(note.branch, None)
        else:
            found.setdefault(note.branch, []).append(note)
    return found


def make_room(common_dir: str) -> None:
    """Make the folder for the notes, and drop their older half if they are many."""
    from . import files

    os.makedirs(os.path.dirname(_path(common_dir)), exist_ok=True)
    if len(content := _content(_path(common_dir))) > _MOST_BYTES:
        files.write_atomic(_path(common_dir), content[-_MOST_BYTES // 2 :].partition(b"\n")[2], lasting=False)


def action_of(words: "Sequence[str]") -> str:
    """Return the command that ledgergate's arguments name, such as `ledgergate review ship`."""
    while words and words[0].startswith("-"):  # `--dir` or `--session`, and its value
        words = words[1 if "=" in words[0] else 2 :]
    verdicts = [word for word in words[1:] if words[0] == "review" and word in ("run", "ship", "block")]
    return " ".join(["ledgergate", *words[:1], *verdicts[:1]])


def digest(words: "Sequence[str]") -> str:
    return blake2s("\0".join(words).encode("utf-8", "surrogatepass"), digest_size=8).hexdigest()


def _path(common_dir: str) -> str:
    return os.path.join(common_dir, "ledgergate", "seen.jsonl")


def _line(path: str) -> str:
    return os.fsdecode(_content(path)).rstrip("\r\n")


def _content(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError:
        return b""
