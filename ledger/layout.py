"""Where ledgers are kept in a repository."""

import re
from collections.abc import Iterable

from ..repo import text
from ..repo.errors import LedgergateError
from ..repo.snapshot import Snapshot

DEFAULT_FOLDER = ".agent-work/sessions"
SESSION, PLAN, DECISIONS, LESSONS, EVIDENCE = "session.md", "plan.md", "decisions.md", "lessons.md", "evidence"
REVIEWS = "reviews.md"
_NAMES = (SESSION, PLAN, DECISIONS, LESSONS, EVIDENCE, REVIEWS, "pins.json")
_DATED = r"\d{4}-\d\d-\d\d"
# Ledgers and plans in these folders are somebody's samples, or put away.
_SAMPLES = (
    r"(?i)(?:^|/)[._]*"
    r"(?:tests?|testdata|fixtures?|examples?|samples?|templates?|vendor|node_modules|corpus|archive[ds]?)_*/"
)


def session_of(path: str, folder: str) -> str | None:
    """Return the id of the session whose ledger a path belongs to."""
    if not path.startswith(folder + "/"):
        return None
    name, _, rest = path[len(folder) + 1 :].partition("/")
    return name if rest and (rest.partition("/")[0] in _NAMES or re.match(_DATED, name)) else None


def is_sample(folder: str) -> bool:
    return bool(re.search(_SAMPLES, folder + "/"))


def is_id(name: str) -> bool:
    return name not in ("", ".", "..") and name.lower() != ".git" and set(name).isdisjoint("/\\\0")


def follow_convention(files: Snapshot, paths: Iterable[str]) -> str:
    """Return the folder that holds most of the ledgers among `paths`, or the default."""
    folders: dict[str, list[str]] = {}
    for path in paths:
        found = re.fullmatch(rf"(.+)/{_DATED}[^/]*/session\.md", path)
        if found and not is_sample(found[1]):
            folders.setdefault(found[1], []).append(path)
    for folder in sorted(folders, key=lambda folder: (-len(folders[folder]), folder)):
        for path in folders[folder]:
            try:
                if re.search(r"(?i)review verdict|auto mode session", text.lossy(files.read(path) or b"")):
                    return folder
            except LedgergateError:
                continue
    return DEFAULT_FOLDER
