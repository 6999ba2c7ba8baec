"""The merge driver's entry point. Git gives it the base's `plan.md`, ours and theirs, as scratch files."""

import contextlib
import functools

from ..adapters import plan_index
from ..ledger import plan_file
from ..repo import files, text
from ..repo.errors import LedgergateError


def run(paths: list[str]) -> int:
    """Give all three versions the same index, which leaves git only the user's own text to merge."""
    with contextlib.suppress(LedgergateError):  # Damaged markers are merged as any text is.
        versions = [files.read_bytes(path) or b"" for path in paths]
        base, ours, theirs = (plan_file.block(text.decode(version)) for version in versions)
        index = "" if base and not (ours and theirs) else plan_index.merged(base, ours, theirs)
        put = functools.partial(plan_file.splice, generated=index) if index else plan_file.without_block
        for path, data in zip(paths, [text.edit(version, put) for version in versions], strict=True):
            files.write_atomic(path, data, lasting=False)
    return 0
