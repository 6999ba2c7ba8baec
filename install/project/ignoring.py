"""`.gitignore`: git must see what the team shares, and overlook what the tests write."""

import contextlib
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

from ...ledger import layout, pins
from ...repo import content
from . import git_files
from .survey import Choice, Survey, listed

NAME = ".gitignore"
_LEDGER_FILES = (layout.SESSION, layout.PLAN, layout.LESSONS, layout.DECISIONS, layout.REVIEWS, pins.NAME)


def settle(survey: Survey, shared: Sequence[str], ledgers: str | None, output: Iterable[str]) -> Choice:
    """Have git see the `shared` files and the folder `ledgers`, and ignore the patterns of `output`."""
    samples = {path: [path] for path in shared if not survey.repo.index.entry(path)}
    samples |= {f"{ledgers}/**": [f"{ledgers}/id/{name}" for name in _LEDGER_FILES]} if ledgers else {}

    def hidden() -> list[str]:
        ignored = content.ignored(survey.repo, [path for paths in samples.values() for path in paths])
        return [pattern for pattern, paths in samples.items() if ignored.intersection(paths)]

    shown = hidden()
    unwanted = [pattern for pattern in dict.fromkeys(output) if _is_to_be_ignored(survey, pattern)]
    lines = [*unwanted, *dict.fromkeys(line for pattern in shown for line in _showing(survey, pattern))]
    if lines and (obstacle := git_files.add_lines(survey, NAME, lines)):
        return obstacle
    changes = (("now ignores", unwanted), ("no longer ignores", shown))
    told = [f"{verb} {listed(some)}" for verb, some in changes if some]
    advice = [f"Git still ignores {one}, so the team lacks it. `git check-ignore -v` says why." for one in hidden()]
    return Choice(lines or None, ", and ".join(told) or "needs no change", advice)


def _is_to_be_ignored(survey: Survey, pattern: str) -> bool:
    """Whether git neither ignores a pattern yet, nor tracks a file there."""
    sample = re.sub("/$", "/file", pattern).lstrip("/")
    return not (survey.is_ignored(sample) or survey.repo.index.mode(pattern.strip("/")))


def _showing(survey: Survey, pattern: str) -> Iterator[str]:
    """Yield the lines that make git see a pattern, and nothing else in the ignored folders above it."""
    is_below_ignored = False
    for folder in list(accumulate(pattern.split("/"), lambda above, name: f"{above}/{name}"))[:-1]:
        if is_below_ignored := is_below_ignored or _is_ignored_folder(survey, folder):
            yield from (f"!/{folder}/", f"/{folder}/*")
    yield f"!/{pattern}"


def _is_ignored_folder(survey: Survey, folder: str) -> bool:
    # Git tells that only of a folder which is there.
    was_there, path = survey.is_on_disk(folder), os.path.join(survey.repo.root, folder)
    with contextlib.suppress(OSError):
        os.makedirs(path)
    is_ignored = survey.is_ignored(folder)
    with contextlib.suppress(OSError):
        if not was_there:
            os.removedirs(path)
    return is_ignored
