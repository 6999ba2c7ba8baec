"""A repository: where it is, its settings, and snapshots of it."""

import contextlib
import os
import re
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from . import cache, files, limits
from . import state as states
from .errors import LedgergateError
from .git import WITHOUT_DRIVER, Git, Objects, foreign_environment
from .listings import Listings
from .probe import STAND_IN
from .snapshot import LINK, Change, Entry, Folder, Patched, Tree

if TYPE_CHECKING:
    from .read_only import ReadOnly
    from .stand_in import StandIn

_EMPTY_TREES = {
    "sha1": "4b825dc642cb6eb9a060e54bf8d69288fbee4904",
    "sha256": "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321",
}
_RAW = ("--raw", "-z", "--no-abbrev", "--no-renames", "--ignore-submodules=none")
_SETTINGS = ("config", "-z", "--list")
_REFS = ("for-each-ref", "--format=%(refname) %(objectname) %(symref)", "refs/heads", "refs/remotes")
_INDEX_CHANGES = ("diff-index", "--cached", "--ita-invisible-in-index", *_RAW)


class NotARepository(LedgergateError):
    pass


class Ref(NamedTuple):
    commit: str
    target: str  # of a symbolic ref


def parse_sides(record: bytes) -> list[Entry | None]:
    """Return the file in each parent and then in the result, from a `--raw` record."""
    sides = record.count(b":") + 1
    fields = record.decode().lstrip(":\n").split()
    return [Entry(mode, oid) if int(mode) else None for mode, oid in zip(fields[:sides], fields[sides:], strict=False)]


def _parse_changes(output: bytes) -> list[Change]:
    parts = output.split(b"\0")
    records = zip(parts[::2], parts[1::2], strict=False)
    # An unmerged path has no content of its own yet.
    return [Change(os.fsdecode(path), *parse_sides(record)) for record, path in records if not record.endswith(b"U")]


class Repository:
    def __init__(self, cwd: str, env: Mapping[str, str] | None = None):
        git = Git(cwd, env)
        questions = ("--show-object-format", "--is-inside-work-tree", "--git-dir", "--git-common-dir", "--show-cdup")
        done = git.attempt("rev-parse", "--path-format=absolute", *questions)
        if done.returncode:
            complaint = done.stderr.decode(errors="replace").strip().removeprefix("fatal: ")
            fix = "run it inside a git repository" if "safe.directory" not in complaint else None
            raise NotARepository(complaint.replace("\t", ""), fix=fix)
        answers = os.fsdecode(done.stdout).split("\n")[:-1]
        if len(answers) > len(questions):  # A folder's name has a newline.
            answers = [git.text("rev-parse", "--path-format=absolute", question) for question in questions]
        self.empty_tree = _EMPTY_TREES[answers[0]]
        self.bare = answers[1] != "true"
        self.git_dir, self.common_dir = answers[2:4]
        self.is_linked = self.git_dir != self.common_dir  # a worktree other than the main one
        self.root = self.git_dir if self.bare else os.path.realpath(os.path.join(cwd, answers[4]))
        self.git = Git(self.root, env)
        for name in ("GIT_DIR", "GIT_WORK_TREE"):
            if name in self.git.env:
                self.git.env[name] = os.path.abspath(os.path.join(cwd, self.git.env[name]))
        self.objects = Objects(self.git)
        self.working = Folder(self.root)
        self._listings = Listings(self.git)
        self._trees: dict[str | None, Tree] = {}
        self._index_stamp: object = None  # of the index from which `staged` was read
        self.stored_edits: dict[object, dict[str, Change]] = {}  # see `edits.changes`
        cache.use_folder(os.path.join(self.common_dir, "ledgergate", "cache"))
        self.read_only: ReadOnly | None = None  # where the git directory can't be written
        self.stand_in: StandIn | None = None  # where it can be written again, and files still wait to be staged
        if not all(os.access(folder, os.W_OK) for folder in {self.git_dir, self.common_dir}):
            from . import read_only

            self.read_only = read_only.ReadOnly(self.git, self.git_dir, self.common_dir)
        elif not self.bare and os.path.isdir(os.path.join(self.root, STAND_IN)):
            from . import unstaged

            self.stand_in = unstaged.take_over(self.git, self.git_dir)

    def require_writable(self, purpose: str) -> None:
        if self.read_only:
            message = f"{purpose} needs to write to the git directory, and {self.common_dir} is read-only here"
            raise LedgergateError(message, fix="run it outside the sandbox, as a user who may write there")

    def require_scratch_space(self) -> None:
        """Refuse if git can't write an object or an index, even to a temporary folder."""
        if self.read_only:
            self.read_only.scratch()

    def load_state(self) -> states.State:
        return self.read_only.stand_in.state() if self.read_only else states.load(self.git_dir)

    def load_main_state(self) -> states.State:
        """Return the state of the main worktree, which may be this one."""
        if not self.is_linked:
            return self.load_state()
        # Opening the main worktree takes a git process, which only its stand-in is worth.
        has_stand_in = os.path.isdir(os.path.join(os.path.dirname(self.common_dir), STAND_IN))
        return self.main_worktree.load_state() if has_stand_in and self.main_worktree else states.load(self.common_dir)

    def save_state(self, state: states.State) -> None:
        if self.read_only:
            self.read_only.stand_in.save_state(state)
        else:
            states.save(self.git_dir, state)

    def read_ahead(self) -> None:
        """Start what every commit needs, so that git works while Python imports."""
        self.git.start(*_INDEX_CHANGES, "HEAD", "--")
        self.git.start(*_SETTINGS)
        self.git.start(*_REFS)
        self.objects.open()

    def commit(self, revision: str) -> str | None:
        found = self.objects.get(f"{revision}^{{commit}}")
        return found[0] if found else None

    def message(self, commit: str) -> str:
        found = self.objects.get(commit)
        return (found[1] or b"").partition(b"\n\n")[2].decode(errors="replace") if found else ""

    @cached_property
    def head(self) -> str | None:
        return self.commit("HEAD")

    @cached_property
    def branch(self) -> str | None:
        """The full name of the ref that is checked out."""
        head = os.fsdecode(Folder(self.git_dir).read("HEAD") or b"").strip()
        if head.startswith("ref: ") and not head.endswith("/.invalid"):  # That name stands in under reftable.
            return head.removeprefix("ref: ")
        return self.git.maybe("symbolic-ref", "-q", "HEAD")

    @cached_property
    def working_branch(self) -> str | None:
        """The ref that is checked out, or during a rebase the one that is being rebased."""
        own = Folder(self.git_dir)
        rebased = own.read("rebase-merge/head-name") or own.read("rebase-apply/head-name") or b""
        return os.fsdecode(rebased.strip()) if rebased.startswith(b"refs/") else self.branch

    @cached_property
    def refs(self) -> dict[str, Ref]:
        """The branches, local and remote, by their full names."""
        rows = self.git.text(*_REFS)
        return {name: Ref(oid, target) for name, oid, target in (row.split(" ") for row in rows.split("\n") if row)}

    def identity(self, role: str) -> tuple[str, str]:
        """Return the name and address of the AUTHOR or COMMITTER of a commit that is made now."""
        name, _, rest = (self.git.maybe("var", f"GIT_{role}_IDENT") or "").partition("<")
        return name.strip(), rest.partition(">")[0]

    @cached_property
    def merge_heads(self) -> list[str]:
        return (Folder(self.git_dir).text("MERGE_HEAD") or "").split()

    @cached_property
    def shallow_commits(self) -> list[str]:
        return (Folder(self.common_dir).text("shallow") or "").split()

    @property
    def rebasing(self) -> bool:
        return any(os.path.isdir(os.path.join(self.git_dir, name)) for name in ("rebase-merge", "rebase-apply"))

    @property
    def squashing(self) -> bool:
        """Whether `git merge --squash` waits for its commit."""
        return os.path.exists(os.path.join(self.git_dir, "SQUASH_MSG"))

    @cached_property
    def incoming(self) -> list[str]:
        """The tips that the commit being made brings in, by a merge or a squash. Git lists a squash's newest first."""
        if self.merge_heads or not (told := files.read_bytes(os.path.join(self.git_dir, "SQUASH_MSG"))):
            return self.merge_heads
        newest = re.search(rb"(?m)^commit ([0-9a-f]{40,64})\b", told)
        tip = self.commit(newest[1].decode()) if newest else None
        return [tip] if tip else []

    @cached_property
    def settings(self) -> dict[str, str]:
        rows = os.fsdecode(self.git.run(*_SETTINGS)).split("\0")
        return {key: value for key, _, value in (row.partition("\n") for row in rows)}

    @cached_property
    def has_filters(self) -> bool:
        """Whether a blob may differ from its file by more than line endings, as under git-crypt."""
        return any(key.endswith(".smudge") and key != "filter.lfs.smudge" for key in self.settings)

    @cached_property
    def main_worktree(self) -> "Repository | None":
        if not self.is_linked or os.path.basename(self.common_dir) != ".git":
            return None
        return Repository(os.path.dirname(self.common_dir), foreign_environment())

    def other_worktrees(self) -> list["Repository"]:
        """Return the rest of the clone's working trees, leaving out those that are gone."""
        if not os.path.isdir(os.path.join(self.common_dir, "worktrees")):
            return []
        rows = os.fsdecode(self.git.run("worktree", "list", "--porcelain", "-z")).split("\0")
        found = []
        for root in (row.removeprefix("worktree ") for row in rows if row.startswith("worktree ")):
            if os.path.exists(os.path.join(root, ".git")) and os.path.realpath(root) != self.root:
                with contextlib.suppress(NotARepository):
                    found.append(Repository(root, foreign_environment()))
        return found

    @property
    def made_at(self) -> float:
        """When a linked worktree was added."""
        return Folder(self.git_dir).modified("commondir") or 0

    def blob(self, entry: Entry, path: str) -> bytes | None:
        found = self.objects.get(entry.oid, limits.file_bytes(path))
        if found is None:
            raise LedgergateError(f"git does not have the blob {entry.oid}", path=path, fix="git fetch")
        if found[1] and entry.mode != LINK and self.has_filters and not self.bare:
            return self.git.run("cat-file", "--filters", f"--path={path}", entry.oid)
        return found[1]

    def tree(self, commit: str | None) -> Tree:
        if commit not in self._trees:
            root = self.objects.get(f"{commit}^{{tree}}") if commit else None
            if commit and not root:
                raise LedgergateError(f"git does not have the commit {commit}", fix="git fetch")
            self._trees[commit] = Tree(self._listings, self.blob, commit, root[0] if root else None)
        return self._trees[commit]

    def index_changes(self, against: str | None, git: Git | None = None) -> list[Change]:
        return _parse_changes((git or self.git).run(*_INDEX_CHANGES, against or self.empty_tree, "--"))

    @cached_property
    def staged(self) -> list[Change]:
        self._index_stamp = self._stamp_of_index()
        return [] if self.bare else self.index_changes(self.head and "HEAD")

    @cached_property
    def index(self) -> Patched:
        return Patched(self.tree(self.head), self.staged)

    def _stamp_of_index(self) -> object:
        """Return a value that changes whenever git writes the index, which ends in a checksum of itself."""
        with contextlib.suppress(OSError), open(self.git.index_file(self.git_dir), "rb") as file:
            status = os.fstat(file.fileno())
            file.seek(max(status.st_size - 32, 0))
            return self.head, status.st_mtime_ns, status.st_ino, file.read()
        return object()

    def forget_index(self) -> None:
        """Have the index read again, if it has been written since."""
        if self.read_only:
            self.read_only.refresh_index()
        if self._index_stamp != self._stamp_of_index():
            self.git.forget_started()
            for name in ("staged", "index"):
                self.__dict__.pop(name, None)

    def forget_head(self) -> None:
        """Have HEAD and the index read again, after a command of the user's that may have changed them."""
        for name in ("head", "branch", "working_branch", "merge_heads", "incoming", "automatic_merge"):
            self.__dict__.pop(name, None)
        self.forget_index()

    def diff(self, old: str | None, new: str | None, *pathspecs: str) -> list[Change]:
        """Return the changes between two commits, which are given by their ids."""
        if old == new:
            return []
        trees = (old or self.empty_tree, new or self.empty_tree)
        return _parse_changes(self.git.lasting("diff-tree", "-r", *_RAW, *trees, "--", *pathspecs))

    def merge_base(self, heads: Iterable[str], tips: Iterable[str]) -> str | None:
        """Return the newest commit that the tips share with a merge of the heads."""
        tips = list(tips)
        found = (head if head in tips else self._merge_base(head, *tips) for head in heads if tips)
        return next(iter(self.independent(base for base in found if base)), None)

    def _merge_base(self, *commits: str) -> str | None:
        with contextlib.suppress(LedgergateError):  # It fails where they share none.
            return self.git.lasting("merge-base", *commits).decode().strip()
        return None

    def independent(self, commits: Iterable[str]) -> list[str]:
        """Return the commits that are no ancestor of another among them."""
        distinct = list(dict.fromkeys(commits))
        if len(distinct) < 2:
            return distinct
        return self.git.lasting("merge-base", "--independent", *distinct).decode().split()

    def parents(self, commit: str) -> list[str]:
        found = self.objects.get(commit)
        headers = (found[1] or b"").partition(b"\n\n")[0].split(b"\n") if found else []
        named = (line.removeprefix(b"parent ").decode() for line in headers if line.startswith(b"parent "))
        return [] if commit in self.shallow_commits else list(named)

    @cached_property
    def may_be_amend(self) -> bool:
        """Whether the commit being made has HEAD's author date. That is all that git tells a hook of an amend."""
        date = os.environ.get("GIT_AUTHOR_DATE", "?").lstrip("@")
        found = self.objects.get(self.head) if self.head else None
        return bool(found and found[1] and f"> {date}\ncommitter ".encode() in found[1])

    def contains(self, tip: str, commit: str) -> bool:
        return tip == commit or self._merge_base(commit, tip) == commit

    def last_time(self, tips: Iterable[str]) -> int:
        """Return when the newest of these commits was made."""
        return int(self.git.lasting("rev-list", "-1", "--timestamp", *tips, "--").split()[0])

    def written_before(self, commit: str, time: int, moment: float) -> bool:
        """Whether a commit of that time is older than a moment."""
        if time != int(moment):  # Git keeps whole seconds. Within one, the object's own file decides.
            return time < moment
        try:
            return os.stat(os.path.join(self.common_dir, "objects", commit[:2], commit[2:])).st_mtime < moment
        except OSError:
            return False

    @cached_property
    def automatic_merge(self) -> Tree | None:
        """What git made of the merge in progress by itself, conflict markers and all."""
        if not self.head or len(self.merge_heads) != 1:
            return None
        # It exits 1 on a conflict, and still names the tree.
        merged = self.git.attempt(
            *WITHOUT_DRIVER, "merge-tree", "--write-tree", self.head, self.merge_heads[0]
        ).stdout.split()
        return self.tree(merged[0].decode()) if merged else None

    def relative(self, path: str) -> str | None:
        """Return a path on disk as git names it, or None if it is outside the working tree."""
        inside = os.path.relpath(path, self.root).replace(os.sep, "/")
        return None if inside.split("/")[0] == ".." else "" if inside == "." else inside
