"""A change as a reviewer is shown it: with secrets masked, bulk named, and a submodule's own diff."""

import os
from collections.abc import Iterator, Mapping, Sequence

from ...ledger import inline, secrets
from ...repo import content, file_kinds, limits
from ...repo.errors import LedgergateError
from ...repo.git import foreign_environment
from ...repo.repository import Repository
from ...repo.snapshot import SUBMODULE, Change, Entry, Tree
from .answer import CouldNotReview

NOT_SHOWN = "Not shown:"


def patches(repo: Repository, changes: Sequence[Change], base: Tree, folder: str = "") -> dict[str, str]:
    """Return each file's diff. `base` says which files are generated. `folder` is a submodule's path and a slash."""
    generated = content.marked_generated(repo, base, [change.path for change in changes])
    bulk = {change: "a generated file" for change in changes if change.path in generated}
    bulk |= {change: "a lock file" for change in changes if file_kinds.is_lock_file(change.path)}
    shown = [change for change in changes if change not in bulk]
    deleted = [change for change in shown if not change.new]
    if all(change.old for change in shown):  # With no new file, no deleted one was renamed.
        bulk |= dict.fromkeys(deleted, "a deleted file")
        shown = [change for change in shown if change.new]
    diffs = content.patches(repo, _masked(repo, shown), folder)
    bulk |= {change: "a deleted file" for change in deleted if folder + change.path in diffs}
    found = {path: patch.decode(errors="replace") for path, patch in diffs.items()}
    for change in shown:
        if change.new and change.new.mode == SUBMODULE:
            found |= _of_submodule(repo, change, folder)
    return dict(sorted({**found, **_named(repo, bulk, folder)}.items()))


def _named(repo: Repository, bulk: Mapping[Change, str], folder: str) -> dict[str, str]:
    """Return a stand-in for each file's diff, with its name, its size, and the reason that `bulk` gives."""
    sizes = content.sizes(repo, [entry for change in bulk if (entry := change.new or change.old)])
    found = {}
    for (change, reason), size in zip(bulk.items(), sizes, strict=True):
        name = inline.one_line(folder + change.path)
        found[folder + change.path] = f"diff --git a/{name} b/{name}\n{NOT_SHOWN} {reason} of {size} bytes.\n"
    return found


def _masked(repo: Repository, changes: Sequence[Change]) -> list[Change]:
    """Return the changes between masked copies of their versions. In a diff, a secret may be cut or marked."""
    copies = {(change, entry): data for change in changes for entry, data in _masked_versions(repo, change)}
    oids = dict(zip(copies, content.scratch_blobs(repo, list(copies.values())), strict=True))

    def copy(change: Change, entry: Entry | None) -> Entry | None:
        return entry and entry._replace(oid=oids.get((change, entry), entry.oid))

    return [Change(change.path, copy(change, change.old), copy(change, change.new)) for change in changes]


def _masked_versions(repo: Repository, change: Change) -> Iterator[tuple[Entry, bytes]]:
    """Yield each version that has a secret, and its masked content."""
    numbers: dict[str, int] = {}

    def stand_in(secret: str) -> str:
        # The number shows that one secret took the place of another, and each line stays where it is.
        number = numbers.setdefault(secret, len(numbers) + 1)
        return (secrets.MASK if number == 1 else f"[redacted {number}]") + "\n" * secret.count("\n")

    for entry in filter(None, (change.old, change.new)):
        found = repo.objects.get(entry.oid, limits.SCANNED_BYTES) if entry.mode != SUBMODULE else None
        if found and found[1] and b"\0" not in found[1][:8000]:
            text = found[1].decode(errors="surrogateescape")
            if (masked := secrets.mask(text, stand_in)) != text:
                yield entry, masked.encode(errors="surrogateescape")


def _of_submodule(repo: Repository, change: Change, folder: str) -> dict[str, str]:
    """Return the diffs inside a submodule, since the ids of two commits are nothing to review."""
    old, new = (entry.oid if entry and entry.mode == SUBMODULE else None for entry in (change.old, change.new))
    path = folder + change.path
    try:
        inner = Repository(os.path.join(repo.root, change.path), foreign_environment())
        return patches(inner, inner.diff(old, new), inner.tree(old), f"{path}/")
    except (LedgergateError, OSError):
        step = "check it out and fetch them: `git submodule update --init`, then `git fetch` in it"
        raise CouldNotReview(f"the submodule {path} lacks the commits of its change; {step}") from None
