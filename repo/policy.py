"""The policy: `checks`, `formatters`, `reviewers` and `exempt`. Each door takes it from the base, if that has one."""

import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from . import bases, declared
from . import config as configs
from .config import Config
from .declared import Check
from .errors import LedgergateError
from .repository import Repository
from .snapshot import Snapshot, Tree

KEYS = ("formatters", "checks", "reviewers", "exempt")


class Policy(NamedTuple):
    tree: Tree  # of the base's branch that it comes from
    config: Config


def find(repo: Repository, tips: Iterable[str], rule_names: Collection[str]) -> Policy | None:
    """Return the policy of the first commit that has one, or else of the first that requires sessions."""
    strict = None
    for tip in tips:
        config = config_at(repo, tip, rule_names) or Config()
        if any(getattr(config, key) for key in KEYS):
            return Policy(repo.tree(tip), config)
        strict = strict or (Policy(repo.tree(tip), config) if config.require_session else None)
    return strict


def config_at(repo: Repository, commit: str | None, rule_names: Collection[str]) -> Config | None:
    """Return a commit's config. A broken one counts as none, or the push that mends it could never get in."""
    try:
        return configs.load(repo.tree(commit), rule_names) if repo.tree(commit).entry(configs.NAME) else None
    except LedgergateError:
        return None


def protected_by_base(repo: Repository, own: Config, rule_names: Collection[str]) -> bases.Patterns:
    """Return `protected` from the default branch's config, or until it has one, from the clone's `own`."""
    default = next(iter(bases.of(repo, None).branch_commits), None)
    return (config_at(repo, default, rule_names) or own).protected


def in_clone(own: Config, files: Snapshot, policy: Policy | None) -> Config:
    """Return the config in force in a clone. Under a policy it is the base's, but for keys that only shape commits."""
    if not policy:
        return own._replace(exempt=own.exempt._replace(is_proposed=True))
    kept = policy.config._replace(
        sessions_dir=own.sessions_dir, checkpoints=own.checkpoints, lessons_gate=own.lessons_gate, trailer=own.trailer
    )
    return applied(kept, own, files, policy)


def applied(config: Config, own: Config, files: Snapshot, policy: Policy | None) -> Config:
    """Return `config` with the base's policy, and with the checks and reviewers that the branch adds."""
    if not policy:
        return config._replace(formatters=own.formatters, checks=own.checks, reviewers=own.reviewers)
    base = policy.config
    checks = {name: _compared(check, own.checks.get(name), policy.tree, files) for name, check in base.checks.items()}
    known = {reviewer.key for reviewer in base.reviewers}
    added = (one._replace(is_proposed=bool(known)) for one in own.reviewers if one.key not in known)
    return config._replace(
        formatters=base.formatters or own.formatters,
        checks=checks | {name: check for name, check in own.checks.items() if name not in checks},
        reviewers=(*base.reviewers, *added),
        exempt=base.exempt,
    )


def is_all_of(work: Collection[str]) -> bool:
    """Whether the work is a change of the config and nothing else. That is how a policy that can't be met is mended."""
    return set(work) == {configs.NAME}


def _compared(check: Check, own: Check | None, base: Tree, files: Snapshot) -> Check:
    """Return the base's check, with how the branch's differs from it."""
    # More time lets nothing through, so the branch says how long a check may take.
    proposed = own.run if own else ""
    check = check._replace(timeout=own.timeout, proposed_suite=own.suite) if own else check
    if proposed == check.run:
        return check
    lacking = [path for path in declared.named_paths(check.run) if base.mode(path) and not files.mode(path)]
    old, new = (re.findall(r"[\w./@+-]+|\S", command) for command in (check.run, proposed))
    changed = [declared.named_paths(f"{one} {other}") for one, other in zip(old, new, strict=False) if one != other]
    is_moved = [len(pair) == 2 and pair[0] in lacking and bool(files.mode(pair[1])) for pair in changed]
    has_moved = bool(lacking) and len(old) == len(new) and all(is_moved)
    return check._replace(proposed=proposed, lacking=next(iter(lacking), ""), has_moved=has_moved)
