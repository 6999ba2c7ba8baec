"""How far a project has come in adopting ledgergate."""

import contextlib
import os
import re

from ledgergate.install import scripts
from ledgergate.ledger import layout
from ledgergate.repo import config, content, upstream, yaml
from ledgergate.repo.errors import LedgergateError
from ledgergate.repo.repository import Repository
from ledgergate.rules.catalog import RULES

_MAY_BE_SET_UP = r"\.|lefthook|.*(?:hooks|husky)/"


def is_adopted(repo: Repository) -> bool:
    """Whether the last commit has a config with the two keys that `init` always writes."""
    try:
        document = yaml.load(repo.tree(repo.head).text(config.NAME) or "")[0]
    except LedgergateError:
        return False
    return isinstance(document, dict) and {"require_session", "exempt"} <= document.keys()


def needs_a_session(repo: Repository) -> bool:
    """Whether a protected branch requires sessions already. Until then, a commit of the set-up needs none."""
    for tip in upstream.of(repo, None).landing:
        with contextlib.suppress(LedgergateError):
            if config.load(repo.tree(tip), RULES).require_session:
                return True
    return False


def uncommitted(repo: Repository) -> list[str]:
    """The files of the set-up that wait for a commit, also from an earlier run."""
    own, edited = config.load(repo.working, RULES), content.edited_paths(repo)
    ledgers = f"{own.sessions_dir or layout.DEFAULT_FOLDER}/"
    likely = (path for path in edited if re.match(_MAY_BE_SET_UP, path) and not path.startswith(ledgers))
    naming_us = {path for path in likely if "ledgergate" in path + scripts.read(os.path.join(repo.root, path))}
    new_scripts = {path for path in own.scripts.intersection(edited) if not repo.tree(repo.head).mode(path)}
    return sorted(naming_us | new_scripts)
