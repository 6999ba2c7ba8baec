"""How far a project has come in adopting ledgergate."""

import os
import re

from ...ledger import layout
from ...repo import bases, config, edits, policy
from ...repo.repository import Repository
from ...rules.catalog import RULES
from .. import scripts

_MAY_BE_SET_UP = r"\.|lefthook|package\.json|simple-git-hooks|.*(?:-ledgergate/|/(?:pre-commit|commit-msg|pre-push)$)"


def is_adopted(repo: Repository) -> bool:
    """Whether the last commit's config requires sessions and exempts something, as `init` leaves it."""
    committed = policy.config_at(repo, repo.head, RULES)
    return bool(committed and committed.require_session and committed.exempt)


def needs_a_session(repo: Repository) -> bool:
    """Whether a protected branch requires sessions already. Until then, a commit of the set-up needs none."""
    configs = (policy.config_at(repo, tip, RULES) for tip in bases.of(repo, None).commits)
    return any(one and one.require_session for one in configs)


def uncommitted(repo: Repository) -> list[str]:
    """Return the files of the set-up that wait for a commit, also from an earlier run."""
    own, edited = config.load(repo.working, RULES), edits.inside(repo, "").paths
    ledgers = f"{own.sessions_dir or layout.DEFAULT_FOLDER}/"
    likely = (path for path in edited if re.match(_MAY_BE_SET_UP, path) and not path.startswith(ledgers))
    naming_us = {path for path in likely if "ledgergate" in path + scripts.read(os.path.join(repo.root, path))}
    new_scripts = {path for path in own.scripts.intersection(edited) if not repo.tree(repo.head).mode(path)}
    return sorted(naming_us | new_scripts)
