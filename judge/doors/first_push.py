"""A first push brings a whole past, to a remote that has no base to say what had landed when.

Some commits pass only once the one before them has landed: a revert, a bot's commit after a session, a change of the
config, the removal of a file that a check saw. So a first push that is refused as a whole is judged again, as the
pushes that it could have been.
"""

from collections.abc import Callable, Iterator, Sequence

from ...ledger import layout
from ...repo import config as configs
from ...repo import policy
from ...repo.commits import Commit, ancestry
from ...repo.config import Config
from ...repo.errors import LedgergateError
from ...repo.repository import Repository
from ...rules.catalog import RULES
from .targets import config_of_base

Accepts = Callable[[Config, Sequence[str], list[Commit]], bool]  # given a config, a base and the commits above it
# A fault that was never mended fails every later piece. The search ends when it has judged each commit this often.
_MOST_ROUNDS = 30


def possible_bases(
    repo: Repository, folder: str, base: Sequence[str], commits: list[Commit], accepts: Accepts
) -> Iterator[tuple[list[str], list[Commit]]]:
    """Yield each base that a protected branch could have reached by taking pieces in turn, and the commits left.

    The first comes of taking each piece as soon as it passes. That can spoil a later one, whose review saw both as one.
    So the search then goes back, and tries a longer piece in place of the last.
    """
    ends, budget = list(_ends_of_pieces(folder, commits)), _MOST_ROUNDS * len(commits)
    taken: set[str] = set()
    path = [(list(base), iter(range(len(ends))))]  # what has landed, and the places of the ends that are left to try
    while path:
        landed, untried = path[-1]
        at = next((at for at in untried if ends[at] not in taken), None)
        in_base = ancestry(commits, landed)
        waiting = [commit for commit in commits if commit.oid not in in_base]
        if at is None or budget < 0:
            if len(path) > 1:
                yield landed, waiting
            budget -= len(waiting)
            if budget < 0:
                return
            path.pop()
            continue
        tip = ends[at]
        reached = ancestry(waiting, [tip])
        piece = [commit for commit in waiting if commit.oid in reached]
        budget -= len(piece)
        if piece and _is_accepted(repo, landed, piece, accepts):
            taken.add(tip)
            now_landed = [*(earlier for earlier in landed if earlier not in reached), tip]
            path.append((now_landed, iter(range(at + 1, len(ends)))))


def config_after(repo: Repository, landed: list[str], config: Config) -> Config:
    """Return `config` with what the pieces that have landed exempt."""
    found = policy.find(repo, reversed(landed), RULES)
    return config._replace(exempt=found.config.exempt) if found else config


def _is_accepted(repo: Repository, landed: list[str], piece: list[Commit], accepts: Accepts) -> bool:
    """Whether a piece passes under the config of what had landed, or where that has none yet, under its own."""
    last, tip = landed[-1] if landed else None, piece[-1].oid
    try:
        for source in [last] if repo.tree(last).entry(configs.NAME) else [last, tip]:
            if accepts(config_of_base(repo, source, tip), landed, piece):
                return True
    except LedgergateError:  # The config was broken at that time.
        return False
    return False


def _ends_of_pieces(folder: str, commits: list[Commit]) -> Iterator[str]:
    """Yield the commits whose landing can make a difference to a later one, oldest first."""
    ends: set[str] = set()
    sessions = {commit.oid: commit.message.sessions for commit in commits}
    for commit in commits:
        changes, named = commit.changes, commit.message.sessions
        ledgers = [c for c in changes if c.path.startswith(f"{folder}/") and c.path.endswith(f"/{layout.SESSION}")]
        says_nothing = changes and not ledgers and not named and not commit.message.says_none
        changes_config = any(change.path == configs.NAME for change in changes)
        if says_nothing or changes_config or commit.message.reverts or any(change.old for change in ledgers):
            ends.update(commit.parents)
        ends.update(parent for parent in commit.parents if sessions.get(parent) != named)
        if changes_config:
            ends.add(commit.oid)
    return (commit.oid for commit in commits[:-1] if commit.oid in ends)
