"""What the agent hooks saw models do in this clone, kept until a command takes it into a ledger.

It is one line of JSON for each thing seen, in the git directory. A path, a file's content, a command's words and a
conversation's id are kept as digests only. The guard imports this, so it imports next to nothing.
"""

import json
import os
import time
from _blake2 import blake2s  # What `hashlib` offers, without the time that it takes to load OpenSSL.

EDIT = "edit"  # `what` is a file that the model is to change, and `before` is its state
CALL = "call"  # `what` is the words of a ledgergate command that it ran, and `action` says which command
MODEL = "model"  # it took up the conversation, in a harness that does not name it with each tool
STOP = "stop"  # the conversation's turn is over
SOME_FILES = "*"  # the `what` of an edit whose files can't be told
_LARGEST_FILE = 1024 * 1024
_FIELDS = ("model", "agent", "conversation", "what", "before", "action", "worktree", "branch")
_MOST_BYTES = 2 * 1024 * 1024


class Note:
    """`agent` is the kind of subagent, and is empty for the agent that the user talks to."""

    model = agent = conversation = what = before = action = worktree = branch = ""

    def __init__(self, kind: str, at: float | None = None, **fields: str):
        self.kind, self.at = kind, at or time.time()
        self.__dict__.update(fields)


class Place:
    """A working tree, as its files tell. Starting git to ask would take longer than the rest of the guard."""

    def __init__(self, root: str):
        self.root, self._git_dir = root, os.path.join(root, ".git")
        if os.path.isfile(self._git_dir):
            self._git_dir = os.path.join(root, _line(self._git_dir).removeprefix("gitdir: "))
        self.common_dir = os.path.join(self._git_dir, _line(os.path.join(self._git_dir, "commondir")))

    def _head(self) -> str:
        """The ref that is checked out, or else the commit. Under reftable the file has only a stand-in."""
        head = _line(os.path.join(self._git_dir, "HEAD")).removeprefix("ref: ")
        if head != "refs/heads/.invalid":
            return head
        from .git import Git, foreign_environment

        git = Git(self.root, foreign_environment())
        return git.maybe("symbolic-ref", "-q", "HEAD") or git.maybe("rev-parse", "HEAD") or ""

    def add(self, note: Note) -> None:
        """A repository where ledgergate has never run is left alone."""
        note.worktree = digest(self.root)
        note.branch = self._head()
        try:
            with open(_path(self.common_dir), "ab") as file:
                file.write(json.dumps(vars(note)).encode() + b"\n")
        except OSError:
            return


def place_of(path: str) -> Place | None:
    """The working tree that has a path, which must be a real one: absolute, and through no link."""
    while not os.path.lexists(os.path.join(path, ".git")):
        if path == (path := os.path.dirname(path)):
            return None
    return Place(path)


def digest(text: str) -> str:
    return blake2s(text.encode("utf-8", "surrogatepass"), digest_size=8).hexdigest()


def state_of(path: str) -> str:
    """A digest of a file's content. Empty for one that is too large to read at each edit."""
    if not os.path.isfile(path):
        return "none"
    return blake2s(_content(path), digest_size=8).hexdigest() if os.path.getsize(path) <= _LARGEST_FILE else ""


def exist(common_dir: str) -> bool:
    return os.path.exists(_path(common_dir))


def action_of(words: "list[str]") -> str:
    """Which ledgergate command these arguments are, where it matters who runs it: `finish`, or `review ship`."""
    while words and words[0].startswith("-"):  # `--dir` or `--session`, and its value
        words = words[1 if "=" in words[0] else 2 :]
    command, *rest = words or [""]
    verdicts = [word for word in rest if word in ("run", "ship", "block")] if command == "review" else []
    return " ".join([command, *verdicts[:1]])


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


def read(common_dir: str, kind: str = "", about: "set[str] | None" = None) -> "list[Note]":
    """Oldest first. A damaged line is passed over. `about` picks notes by their `what`, without parsing the rest."""
    notes = []
    for line in _content(_path(common_dir)).splitlines():
        if about is not None and line.partition(b'"what": "')[2].partition(b'"')[0].decode("latin-1") not in about:
            continue
        try:
            row = json.loads(line) if kind.encode() in line else None
            if row and kind in ("", row["kind"]):
                notes.append(Note(row["kind"], float(row["at"]), **{key: str(row.get(key, "")) for key in _FIELDS}))
        except (ValueError, TypeError, KeyError, RecursionError):
            continue
    return notes


def make_room(common_dir: str) -> None:
    """For a new conversation: there is a folder for the notes, and the older half goes once they are many."""
    from . import files

    os.makedirs(os.path.dirname(_path(common_dir)), exist_ok=True)
    if len(content := _content(_path(common_dir))) > _MOST_BYTES:
        files.write_atomic(_path(common_dir), content[-_MOST_BYTES // 2 :].partition(b"\n")[2], lasting=False)
