"""What a change does to a text file, in forms that outlast other changes to the same file.

A *digest* is a hash of the lines removed and added, in order and without their positions. It is the same wherever the
change is applied.

A *delta* is a number that adds up: that of several changes, one after the other or cleanly merged, is the sum of their
deltas. So a squash can be checked against its reviews when the versions between them are gone.
"""

import hashlib
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise

from . import limits
from .commits import DELTA_RANGE, Pair
from .errors import LedgergateError
from .git import Git
from .repository import Repository
from .snapshot import FILE, SUBMODULE, Change, Entry

# Git's versions agree on this diff, and it stays the same when other parts of the file change.
ALGORITHM = "patience"
# Stored pins may have the digest of this one, on which git's versions do not always agree.
STORED_ALGORITHMS = (ALGORITHM, "histogram")
_DIFF = ("diff-tree", "-p", "-U0", "--text", "--no-renames", "--no-indent-heuristic")
_SECTION = b"diff --git a/"


def renames(repo: Repository, changes: Sequence[Change]) -> dict[str, Change]:
    """Return, for each added path that git would take for a rename, the deletion that goes with it."""
    gone = {n: old for n, (_, old, new) in enumerate(changes) if old and not new and old.mode != SUBMODULE}
    added = {n: new for n, (_, old, new) in enumerate(changes) if new and not old and new.mode != SUBMODULE}
    if not (gone and added):
        return {}
    found = repo.git.lasting(
        "diff-tree", "-M", "--diff-filter=R", "--name-status", *_two_trees(repo, gone, added)
    ).split()
    return {changes[int(new)].path: changes[int(old)] for old, new in zip(found[1::3], found[2::3], strict=True)}


def digests(
    repo: Repository, pairs: Sequence[Pair], known_texts: Collection[Pair] = (), algorithm: str = ALGORITHM
) -> list[str | None]:
    """Return each change's digest, or None for a new, deleted or binary file, or a submodule."""
    texts = {
        n: (old, new)
        for n, (old, new) in enumerate(pairs)
        if old and new and ((old, new) in known_texts or _are_diffable(repo, old, new))
    }
    if not texts:
        return [None] * len(pairs)
    trees = _two_trees(repo, *({n: pair[side] for n, pair in texts.items()} for side in (0, 1)))
    found = {n: hashlib.sha256().hexdigest() for n in texts} | _hash_changed_lines(repo, trees, algorithm)
    return [found.get(n) for n in range(len(pairs))]


def delta(repo: Repository, old: Entry | None, new: Entry | None) -> int | None:
    """Return the sum of a hash for each pair of neighbouring lines gained, less one for each pair lost.

    Pairs, and not single lines, so that moving a line changes it. Git merges two changes cleanly only where a line
    stands between them, so they never share a pair. None for a file that is not text, or is too large.
    """
    before, after = _lines(repo, old), _lines(repo, new)
    if before is None or after is None:
        return None
    gained = Counter(pairwise([b"\0", *after, b"\0"]))
    lost = Counter(pairwise([b"\0", *before, b"\0"]))
    total = 0
    for pair in {pair for pair, _ in gained.items() ^ lost.items()}:
        number = int.from_bytes(hashlib.blake2b(b"\n".join(pair), digest_size=8).digest(), "big")
        total += number * (gained[pair] - lost[pair])
    return total % DELTA_RANGE


def is_part(repo: Repository, start: Entry | None, part: Entry | None, whole: Entry | None) -> bool:
    """Whether going from `start` to `part` adds and removes only lines that going to `whole` does."""
    versions = [_lines(repo, entry) for entry in (start, part, whole)]
    if not part or None in versions or part.mode not in (entry.mode for entry in (start, whole) if entry):
        return False
    first, middle, last = (Counter(lines) for lines in versions)
    return first & last <= middle <= first | last


def _lines(repo: Repository, entry: Entry | None) -> list[bytes] | None:
    if not entry:
        return [b""]
    found = None if entry.mode == SUBMODULE else repo.objects.get(entry.oid, limits.SUMMED_BYTES)
    if not found or found[1] is None or b"\0" in found[1]:
        return None
    return found[1].split(b"\n")


def _are_diffable(repo: Repository, *entries: Entry) -> bool:
    """Whether all are text. As git does, this takes a NUL near the start for the mark of a binary file."""
    starts = (None if entry.mode == SUBMODULE else repo.objects.beginning(entry.oid) for entry in entries)
    return all(start is not None and b"\0" not in start for start in starts)


def _two_trees(repo: Repository, *sides: Mapping[int, Entry]) -> list[str]:
    """Return trees that have the files under numbers, so that one process gives every diff and no name is quoted."""
    repo.require_scratch_space()
    listings = ("".join(f"{FILE} blob {entry.oid}\t{n}\n" for n, entry in side.items()) for side in sides)
    trees = repo.git.lasting("mktree", "--missing", "--batch", stdin="\n".join(listings).encode()).decode().split()
    if len(trees) != 2:
        raise LedgergateError("git mktree gave an unexpected answer")
    return trees


def _hash_changed_lines(repo: Repository, trees: list[str], algorithm: str) -> dict[int, str]:
    """Return the digest of each numbered file that differs between two trees. The diff is never held whole."""
    git = Git(repo.root, {name: value for name, value in repo.git.env.items() if name != "GIT_DIFF_OPTS"})
    hashes = {}
    digest, separator, in_hunks = hashlib.sha256(), b"", False
    for line in git.stream(*_DIFF, f"--diff-algorithm={algorithm}", *trees, separator=b"\n"):
        if line.startswith(_SECTION):
            digest, separator, in_hunks = hashlib.sha256(), b"", False
            hashes[int(line.removeprefix(_SECTION).partition(b" ")[0])] = digest
        elif line.startswith(b"@@"):
            in_hunks = True
        elif in_hunks and line.startswith((b"+", b"-", b"\\")):
            digest.update(separator + line)
            separator = b"\n"
    return {number: digest.hexdigest() for number, digest in hashes.items()}
