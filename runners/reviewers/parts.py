"""A diff in parts that a reviewer can read whole. Nothing is ever left out."""

import posixpath
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from .answer import CouldNotReview

PART_CHARACTERS, MOST_PARTS = 200_000, 8
_NAMED_FOLDERS = 5


class Part(NamedTuple):
    files: list[str]
    diff: str


def split(patches: Mapping[str, str]) -> list[Part]:
    """Return the parts, given each file's diff. A file is split only if it is larger than a part."""
    refuse_too_large({path: len(patch) for path, patch in patches.items()})
    parts = [Part([], "")]
    for path, patch in patches.items():
        for piece in _pieces(patch):
            if len(parts[-1].diff) + len(piece) > PART_CHARACTERS and parts[-1].diff:
                parts.append(Part([], ""))
            parts[-1] = Part([*parts[-1].files, path], parts[-1].diff + piece)
    return parts


def refuse_too_large(sizes: Mapping[str, int]) -> None:
    total, limit = sum(sizes.values()), PART_CHARACTERS * MOST_PARTS
    if total <= limit:
        return
    folders: Counter[str] = Counter()
    for path, size in sizes.items():
        folder = "/".join(posixpath.dirname(path).split("/")[:2])
        folders[f"{folder}/" if folder else path] += size
    largest = ", ".join(f"{name} ({size // 1000:,} kB)" for name, size in folders.most_common(_NAMED_FOLDERS))
    raise CouldNotReview(
        f"the diff has {total // 1000:,} kB, and the most that is reviewed is {limit // 1000:,} kB. The largest: "
        f"{largest}. Ignore generated files in .gitignore, land a `linguist-generated` mark for them in "
        ".gitattributes, or have the work reviewed a piece at a time"
    )


def _pieces(patch: str) -> Iterator[str]:
    """Yield a file's diff in pieces that end at a line's end where they can, each with the file's header."""
    header, start = "", 0
    while len(patch) - start > PART_CHARACTERS:
        end = patch.rfind("\n", start + PART_CHARACTERS // 2, start + PART_CHARACTERS) + 1
        if end:
            yield header + patch[start:end]
            goes_on = ""
        else:
            end = start + PART_CHARACTERS
            yield f"{header}{patch[start:end]}\n"
            goes_on = patch[patch.rfind("\n", 0, end) + 1]  # The mark of the long line: added, removed or kept.
        header, start = patch.partition("\n@@")[0] + f"\n@@ continued from the part before @@\n{goes_on}", end
    yield header + patch[start:]
