"""History that is not judged, because it is from before ledgergate or can't be seen whole."""

import re
from collections.abc import Iterable

from ..repo import config, history
from ..repo.history import Commit
from ..repo.repository import Repository
from ..repo.snapshot import SUBMODULE, Entry

_HOOK_CONFIG = re.compile(r"\.pre-commit-config\.ya?ml|prek\.toml|\.?lefthook[\w.-]*|.*/commit-msg")


def exempt_commits(
    repo: Repository, commits: list[Commit], base: Iterable[str], installed: float = float("inf")
) -> set[str]:
    """`installed` is when this door got its gate, where that is known.

    At the edge of a shallow clone, a commit seems to add every file.
    """
    return _before_install(repo, commits, base, installed).union(repo.shallow_commits)


def _before_install(repo: Repository, commits: list[Commit], base: Iterable[str], installed: float) -> set[str]:
    """Commits with no trailer from before the hook config named ledgergate, and from before `installed`."""
    for commit in commits:
        for change in commit.changes:
            if _HOOK_CONFIG.fullmatch(change.path) and _names_us(repo, change.new):
                if _names_us(repo, change.old) or any(_is_adopted(repo, tip, change.path) for tip in base):
                    return set()
                earlier = history.ancestry(commits, commit.parents)
                return {c.oid for c in commits if c.oid in earlier and not c.message.session and c.time < installed}
    return set()


def _is_adopted(repo: Repository, tip: str, hook_config: str) -> bool:
    """Whether a commit already has ledgergate, be it only in CI."""
    tree = repo.tree(tip)
    paths = (hook_config, ".pre-commit-config.yaml", ".gitlab-ci.yml", *tree.files(".github/workflows"))
    return bool(tree.entry(config.NAME)) or any(_names_us(repo, tree.entry(path)) for path in paths)


def _names_us(repo: Repository, entry: Entry | None) -> bool:
    found = repo.objects.get(entry.oid) if entry and entry.mode != SUBMODULE else None
    return bool(found and b"ledgergate" in (found[1] or b""))
