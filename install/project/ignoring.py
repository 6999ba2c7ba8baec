"""`.gitignore`: git must see what the team shares, and overlook what the tests write."""

import contextlib
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

from ...ledger import layout, pins
from ...repo import content, files, text
from .survey import Choice, Survey, listed

NAME = ".gitignore"
_LEDGER_FILES = (layout.SESSION, layout.PLAN, layout.LESSONS, layout.DECISIONS, layout.REVIEWS, pins.NAME)


def settle(survey: Survey, shared: Sequence[str], ledgers: str | None, output: Iterable[str]) -> Choice:
    """Edit the file. `shared` are files, `ledgers` is their folder, and `output` are patterns."""
    samples = {path: [path] for path in shared if not survey.repo.index.entry(path)}
    samples |= {f"{ledgers}/**": [f"{ledgers}/id/{name}" for name in _LEDGER_FILES]} if ledgers else {}

    def hidden() -> list[str]:
        ignored = content.ignored(survey.repo, [path for paths in samples.values() for path in paths])
        return [pattern for pattern, paths in samples.items() if ignored.intersection(paths)]

    shown = hidden()
    unwanted = [pattern for pattern in dict.fromkeys(output) if _is_to_be_ignored(survey, pattern)]
    if lines := [*unwanted, *dict.fromkeys(line for pattern in shown for line in _showing(survey, pattern))]:
        if os.path.islink(path := os.path.join(survey.repo.root, NAME)):
            return Choice(None, f"is a link, which git does not read. Make it a file, with: {' '.join(lines)}")
        old = files.read_bytes(path) or b""
        added = "\n" * bool(old.strip()) + "".join(f"{line}\n" for line in ("# For ledgergate", *lines))
        files.write_atomic(path, text.edit(old, lambda old: text.insert_lines(old, None, added)))
    told = [f"now ignores {listed(unwanted)}"] * bool(unwanted) + [f"no longer ignores {listed(shown)}"] * bool(shown)
    advice = [f"Git still ignores {one}, so the team lacks it. `git check-ignore -v` says why." for one in hidden()]
    return Choice(lines or None, ", and ".join(told) or "needs no change", advice)


def _is_to_be_ignored(survey: Survey, pattern: str) -> bool:
    """Not where git ignores it already, or where the project keeps files of its own."""
    sample = re.sub("/$", "/file", pattern).lstrip("/")
    return not (survey.is_ignored(sample) or survey.repo.index.mode(pattern.strip("/")))


def _showing(survey: Survey, pattern: str) -> Iterator[str]:
    """Git does not look into a folder that it ignores. So that is let in, and all else in it is ignored again."""
    is_below_ignored = False
    for folder in list(accumulate(pattern.split("/"), lambda above, name: f"{above}/{name}"))[:-1]:
        if is_below_ignored := is_below_ignored or _is_ignored_folder(survey, folder):
            yield from (f"!/{folder}/", f"/{folder}/*")
    yield f"!/{pattern}"


def _is_ignored_folder(survey: Survey, folder: str) -> bool:
    """Git tells that only of a folder which is there."""
    was_there, path = survey.is_on_disk(folder), os.path.join(survey.repo.root, folder)
    with contextlib.suppress(OSError):
        os.makedirs(path)
    is_ignored = survey.is_ignored(folder)
    with contextlib.suppress(OSError):
        if not was_there:
            os.removedirs(path)
    return is_ignored
