"""What is spared while a project takes up ledgergate."""

import re
from collections.abc import Iterable, Sequence

from ...repo import config, policy
from ...repo.commits import Commit, ancestry
from ...repo.repository import Repository
from ...repo.snapshot import SUBMODULE, Entry
from ...rules.catalog import RULES
from ..owners import changes_config
from ..proposal import Proposal
from .source import Source

_NAME = "ledgergate"
_HOOK_CONFIG = r"\.pre-commit-config\.ya?ml|prek\.toml|\.?lefthook[\w.-]*|.*/commit-msg"
_HOOK_CONFIG_ENDS = (".yaml", ".yml", ".toml", ".json", "/commit-msg")


def earlier_commits(repo: Repository, commits: Sequence[Commit], base: Iterable[str]) -> set[str]:
    """Return the commits with no trailer from before a hook config named ledgergate, and a shallow clone's edge."""
    edge = set(repo.shallow_commits)  # Such a commit seems to add every file.
    for commit in commits:
        for path, old, new in commit.changes:
            if path.endswith(_HOOK_CONFIG_ENDS) and re.fullmatch(_HOOK_CONFIG, path) and _names_us(repo, new):
                if _names_us(repo, old) or any(_is_adopted(repo, one, path) for one in base):
                    return edge
                earlier = ancestry(commits, commit.parents)
                return edge | {one.oid for one in commits if one.oid in earlier and not one.message.session}
    return edge


def spared_files(origin: Source, proposal: Proposal, base: Sequence[str]) -> dict[str, set[str]] | None:
    """Return each commit's files that need no session, if only the branch requires sessions. Otherwise return None.

    They are the files of its earlier commits, and those that set ledgergate up. CI and the server ask for no session.
    """
    repo, commits = origin.repo, proposal.commits
    if not origin.config.require_session or any(_requires_sessions(repo, commit) for commit in base):
        return None
    turning_on = (one for one in commits if changes_config(one) and (not one.oid or _requires_sessions(repo, one.oid)))
    first = next(turning_on, None)
    earlier = ancestry(commits, first.parents) if first else set()
    scripts = origin.config.scripts

    def sets_us_up(path: str, new: Entry | None) -> bool:
        is_new_script = path in scripts and not any(proposal.base[path])
        return _NAME in path or origin.config.exempt.has_path(path) or is_new_script or _names_us(repo, new)

    return {
        commit.oid: {edit.path for edit in commit.edits if commit.oid in earlier or sets_us_up(edit.path, edit.new)}
        for commit in commits
        if not commit.message.sessions
    }


def _requires_sessions(repo: Repository, commit: str) -> bool:
    found = policy.config_at(repo, commit, RULES)
    return bool(found and found.require_session)


def _is_adopted(repo: Repository, commit: str, hook_config: str) -> bool:
    """Whether a commit already has ledgergate, be it only in CI."""
    tree = repo.tree(commit)
    paths = (hook_config, ".pre-commit-config.yaml", ".gitlab-ci.yml", *tree.files(".github/workflows"))
    return bool(tree.entry(config.NAME)) or any(_names_us(repo, tree.entry(path)) for path in paths)


def _names_us(repo: Repository, entry: Entry | None) -> bool:
    found = repo.objects.get(entry.oid) if entry and entry.mode != SUBMODULE else None
    return bool(found and _NAME.encode() in (found[1] or b""))
