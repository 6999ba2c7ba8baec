"""Git's plumbing, run directly: GitPython can't read a hook's index, and is slow to import."""

import contextlib
import os
import subprocess
import time
from collections.abc import Iterator, Mapping
from io import BufferedReader

from . import limits
from .errors import LedgergateError

# What git sets for a hook to say which repository and index it is working on.
LOCAL_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
MERGE_NAME = "ledgergate"
MERGE_DRIVER = f"merge.{MERGE_NAME}.driver"
PLAIN_MERGE = "git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B"
# The server has no merge driver, and every door must see the same merge.
WITHOUT_DRIVER = ("-c", f"{MERGE_DRIVER}={PLAIN_MERGE}")
# Writing to a copy of the index neither warns of line endings nor leaves a shared index behind.
ON_SCRATCH_INDEX = ("-c", "core.safecrlf=false", "-c", "core.splitIndex=false")
_LOCK_WAIT = 2.0
_CHUNK = 1 << 16
_RECENT_OBJECTS = 64
# Git would unpack a large blob whole before it gave the first byte.
_CAT_FILE = ("-c", f"core.bigFileThreshold={limits.FILE_BYTES}", "cat-file", "--batch")


def foreign_environment() -> dict[str, str]:
    """Return the environment for running git in a repository other than the hook's."""
    return {name: value for name, value in os.environ.items() if name not in LOCAL_VARIABLES}


def index_locked(lock: str) -> LedgergateError:
    fix = "wait for the other git command to end; if none is running, delete that file"
    return LedgergateError(f"git's index is locked: {lock} exists", fix=fix)


def split_z(output: bytes) -> list[str]:
    return [os.fsdecode(part) for part in output.split(b"\0") if part]


def join_z(parts: list[str]) -> bytes:
    return b"".join(os.fsencode(part) + b"\0" for part in parts)


def _failed(args: tuple[str, ...], complaint: str) -> LedgergateError:
    # The subcommand follows git's own options, of which `-c` and `-C` take the next word, whatever that is.
    while len(args) > 1 and args[0].startswith("-"):
        args = args[2:] if args[0] in ("-c", "-C") else args[1:]
    return LedgergateError(f"{' '.join(('git', *args[:1]))} failed: {complaint}")


class Git:
    def __init__(self, cwd: str, env: Mapping[str, str] | None = None):
        self.cwd = cwd
        inherited = os.environ if env is None else env
        self.env = {name: value for name, value in inherited.items() if not name.endswith("_PATHSPECS")}
        self.env.update(GIT_OPTIONAL_LOCKS="0", LC_ALL="C", GIT_FLUSH="0")
        self._started: dict[tuple[tuple[str, ...], bytes], subprocess.Popen[bytes]] = {}
        self._answers: dict[object, bytes] = {}

    def on_index(self, index: str) -> "Git":
        return Git(self.cwd, {**self.env, "GIT_INDEX_FILE": index})

    def index_file(self, git_dir: str) -> str:
        """Return the path of the index that these commands use."""
        return os.path.join(self.cwd, self.env.get("GIT_INDEX_FILE") or os.path.join(git_dir, "index"))

    def spawn(self, *args: str, stderr: int = subprocess.PIPE) -> subprocess.Popen[bytes]:
        pipe = subprocess.PIPE
        try:
            return subprocess.Popen(("git", *args), cwd=self.cwd, env=self.env, stdin=pipe, stdout=pipe, stderr=stderr)
        except FileNotFoundError:
            raise LedgergateError("git was not found", fix="install git and put it on PATH") from None

    def start(self, *args: str, stdin: bytes = b"") -> None:
        """Begin a command that reads all of its input before it prints. The next like call takes its result."""
        process = self._started[args, stdin] = self.spawn(*args)
        assert process.stdin
        with contextlib.suppress(BrokenPipeError), process.stdin:  # Git has failed, and will say why.
            process.stdin.write(stdin)
        process.stdin = None

    def forget_started(self) -> None:
        for args, stdin in list(self._started):
            self.attempt(*args, stdin=stdin)

    def attempt(self, *args: str, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        with self._started.pop((args, stdin), None) or self.spawn(*args) as process:
            out, complaint = process.communicate(stdin if process.stdin else None)
        return subprocess.CompletedProcess(args, process.returncode, out, complaint)

    def run(self, *args: str, stdin: bytes = b"") -> bytes:
        deadline = time.monotonic() + _LOCK_WAIT
        while (done := self.attempt(*args, stdin=stdin)).returncode:
            complaint = done.stderr.decode(errors="replace").strip()
            if ".lock': File exists" not in complaint:
                raise _failed(args, complaint)
            if time.monotonic() > deadline:
                lock = complaint.split(".lock': File exists")[0].partition("'")[2]
                raise index_locked(f"{lock}.lock")
            time.sleep(0.05)
        return done.stdout

    def lasting(self, *args: str, stdin: bytes = b"") -> bytes:
        """Return the output for a question about objects by their ids. It can't change, so git is asked once."""
        if (args, stdin) not in self._answers:
            self._answers[args, stdin] = self.run(*args, stdin=stdin)
        return self._answers[args, stdin]

    def text(self, *args: str, stdin: bytes = b"") -> str:
        return os.fsdecode(self.run(*args, stdin=stdin)).removesuffix("\n")

    def stream(self, *args: str, separator: bytes, stdin: bytes = b"") -> Iterator[bytes]:
        """Yield the output piece by piece as it comes, for a command that reads all of its input before it prints."""
        if (args, stdin) not in self._started:
            self.start(*args, stdin=stdin)
        with self._started.pop((args, stdin)) as process:
            assert isinstance(process.stdout, BufferedReader) and process.stderr
            unfinished: list[bytes] = []
            while chunk := process.stdout.read1(_CHUNK):
                *whole, rest = chunk.split(separator)
                if whole:
                    yield b"".join([*unfinished, whole[0]])
                    yield from whole[1:]
                    unfinished = []
                unfinished.append(rest)
            yield b"".join(unfinished)
            complaint = process.stderr.read().decode(errors="replace").strip()
        if process.returncode:
            raise _failed(args, complaint)

    def maybe(self, *args: str) -> str | None:
        """Return the output, or None where git answers "no" by failing."""
        done = self.attempt(*args)
        return None if done.returncode else os.fsdecode(done.stdout).removesuffix("\n")


class Objects:
    """Any number of objects through one `git cat-file` process."""

    def __init__(self, git: Git):
        self._git = git
        self._process: subprocess.Popen[bytes] | None = None
        self._recent: dict[str, bytes] = {}  # by id. A ledger's files are asked for several times in a row.

    def open(self) -> subprocess.Popen[bytes]:
        self._process = self._process or self._git.spawn(*_CAT_FILE, stderr=subprocess.DEVNULL)
        return self._process

    def get(self, name: str, limit: int = limits.FILE_BYTES) -> tuple[str, bytes | None] | None:
        """Return an object's id and content, or None if there is no such object. The content is None past `limit`."""
        if name in self._recent and len(self._recent[name]) <= limit:
            return name, self._recent[name]
        found = self._ask(name)
        if not found:
            return None
        oid, size, output = found
        if size > limit:
            self.close()
            return oid, None
        content = output.read(size + 1)[:-1]
        if len(self._recent) >= _RECENT_OBJECTS:
            self._recent.clear()
        if size <= _CHUNK:
            self._recent[oid] = content
        return oid, content

    def beginning(self, name: str, length: int = 8000) -> bytes | None:
        """Return the first bytes of an object of any size."""
        found = self._ask(name)
        if not found:
            return None
        _, size, output = found
        if size <= limits.FILE_BYTES:
            return output.read(size + 1)[: min(size, length)]
        start = output.read(length)
        self.close()  # Starting git again is cheaper than reading on.
        return start

    def _ask(self, name: str) -> tuple[str, int, BufferedReader] | None:
        """Return an object's id, its size, and the pipe on which its content waits."""
        if "\n" in name:
            return None
        process = self.open()
        assert process.stdin and isinstance(process.stdout, BufferedReader)
        process.stdin.write(os.fsencode(name) + b"\n")
        process.stdin.flush()
        header = process.stdout.readline().split()
        if not header:
            self.close()
            raise LedgergateError(f"git cat-file could not read the object {name}", fix="git fsck")
        return (header[0].decode(), int(header[-1]), process.stdout) if header[-1].isdigit() else None

    def close(self) -> None:
        if self._process is not None:
            self._process.kill()
            self._process.communicate()
            self._process = None
