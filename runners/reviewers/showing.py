"""A change as a reviewer is shown it: with secrets masked, bulk named, and a submodule's own diff."""

import os
from collections.abc import Mapping, Sequence

from ...ledger import inline, secrets
from ...repo import content, digests, file_kinds, limits
from ...repo.errors import LedgergateError
from ...repo.git import foreign_environment
from ...repo.repository import Repository
from ...repo.snapshot import SUBMODULE, Change, Entry, Tree
from .answer import CouldNotReview

NOT_SHOWN = "Not shown:"


def patches(repo: Repository, changes: Sequence[Change], base: Tree, folder: str = "") -> dict[str, str]:
    """Return each file's diff. `base` says which files are generated. `folder` is a submodule's path and a slash."""
    bulk = _bulk(repo, changes, base)
    shown = [_masked(repo, change) for change in changes if change not in bulk]
    found = {path: patch.decode(errors="replace") for path, patch in content.patches(repo, shown, folder).items()}
    for change in shown:
        if change.new and change.new.mode == SUBMODULE:
            found |= _of_submodule(repo, change, folder)
    return dict(sorted({**found, **_named(repo, bulk, folder)}.items()))


def _bulk(repo: Repository, changes: Sequence[Change], base: Tree) -> dict[Change, str]:
    """Return the changes that are only named, each with the reason. The old name of a renamed file is not deleted."""
    generated = content.marked_generated(repo, base, [change.path for change in changes])
    bulk = {change: "a generated file" for change in changes if change.path in generated}
    bulk |= {change: "a lock file" for change in changes if file_kinds.is_lock_file(change.path)}
    renamed = set(digests.renames(repo, [change for change in changes if change not in bulk]).values())
    return bulk | {change: "a deleted file" for change in changes if not change.new and change not in renamed}


def _named(repo: Repository, bulk: Mapping[Change, str], folder: str) -> dict[str, str]:
    sizes = content.sizes(repo, [entry for change in bulk if (entry := change.new or change.old)])
    found = {}
    for (change, reason), size in zip(bulk.items(), sizes, strict=True):
        name = inline.one_line(folder + change.path)
        found[folder + change.path] = f"diff --git a/{name} b/{name}\n{NOT_SHOWN} {reason} of {size} bytes.\n"
    return found


def _masked(repo: Repository, change: Change) -> Change:
    """Return the change between masked copies of its two versions. In a diff, a secret may be cut or marked."""
    numbers: dict[str, int] = {}

    def stand_in(secret: str) -> str:
        """The number shows that one secret took the place of another, and each line stays where it is."""
        number = numbers.setdefault(secret, len(numbers) + 1)
        return (secrets.MASK if number == 1 else f"[redacted {number}]") + "\n" * secret.count("\n")

    def copy(entry: Entry | None) -> Entry | None:
        found = repo.objects.get(entry.oid, limits.SCANNED_BYTES) if entry and entry.mode != SUBMODULE else None
        if not (entry and found and found[1]) or b"\0" in found[1][:8000]:
            return entry
        text = found[1].decode(errors="surrogateescape")
        if (masked := secrets.mask(text, stand_in)) == text:
            return entry
        return entry._replace(oid=content.scratch_blob(repo, masked.encode(errors="surrogateescape")))

    return Change(change.path, copy(change.old), copy(change.new))


def _of_submodule(repo: Repository, change: Change, folder: str) -> dict[str, str]:
    """Two commits' ids are nothing to review."""
    old, new = (entry.oid if entry and entry.mode == SUBMODULE else None for entry in (change.old, change.new))
    path = folder + change.path
    try:
        inner = Repository(os.path.join(repo.root, change.path), foreign_environment())
        return patches(inner, inner.diff(old, new), inner.tree(old), f"{path}/")
    except (LedgergateError, OSError):
        step = "check it out and fetch them: `git submodule update --init`, then `git fetch` in it"
        raise CouldNotReview(f"the submodule {path} lacks the commits of its change; {step}") from None
