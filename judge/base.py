"""The base and the config of a push. At every door, the base is what the protected branches already have."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ledgergate.ledger import layout
from ledgergate.repo import config as configs
from ledgergate.repo import history, policy, upstream
from ledgergate.repo.config import Config
from ledgergate.repo.errors import LedgergateError
from ledgergate.repo.repository import Repository
from ledgergate.repo.snapshot import Layered
from ledgergate.rules.catalog import RULES

_NOT_BRANCHES = ("refs/notes/", "refs/replace/")
_FEW = 3


class Update(NamedTuple):
    """One ref of a push, as git tells a hook of it."""

    ref: str
    old: str  # any revision; empty or all zeros for a new ref
    new: str


class Target(NamedTuple):
    ref: str
    tip: str
    config: Config
    is_protected: bool
    base: tuple[str, ...]
    pushed_before: tuple[str, ...]  # the remote's other commits, which an unprotected ref need not answer for


def in_clone(repo: Repository, updates: Sequence[Update], remote: str | None) -> Iterator[Target]:
    """With no policy in the base, the pushed config counts, or an untracked one. `remote` is None if not told."""
    branches = upstream.branches(repo, remote) if remote else upstream.own_branches(repo)
    pushed_before = tuple(branch.commit for branch in branches)
    for update, tip in _unlanded(repo, updates):
        own = configs.load(Layered(repo.tree(tip), repo.working), RULES)
        config = policy.in_clone(own, repo.tree(tip), policy.of_repository(repo, own.protected, RULES))
        known = upstream.of_clone(repo, config.protected)
        is_protected = upstream.is_protected(update.ref, config.protected, known.defaults)
        # A single-branch clone has no protected branch to stop at.
        base = known.landing if known.has_remote and not is_protected else known.tips
        yield _target(update.ref, tip, _commit(repo, update.old), config, is_protected, base, pushed_before)


def on_server(repo: Repository, updates: Sequence[Update]) -> Iterator[Target]:
    default = upstream.server_default(repo)
    default_tip = repo.commit(default) if default else None
    pushed_before = tuple(branch.commit for branch in upstream.branches(repo, ""))
    for update, tip in _unlanded(repo, updates):
        config = _settings_of_base(repo, default_tip, tip)
        known = upstream.of_server(repo, config.protected)
        config = _with_policy(repo, config, known.default_first, tip)
        is_protected = upstream.is_protected(update.ref, config.protected, known.defaults)
        yield _target(update.ref, tip, _commit(repo, update.old), config, is_protected, known.tips, pushed_before)


def in_ci(repo: Repository, old: str | None, tip: str, is_protected: bool, branch: str | None) -> Target:
    """`branch` is the one that the range is bound for, where that is known.

    CI may run after the push, and that branch then has the tip already. Unless it is known which, any protected
    branch that has the tip may be the one.
    """
    usual = [known for known in upstream.of(repo, None).landing if not repo.contains(known, tip)]
    config = _settings_of_base(repo, old or next(iter(usual), None), tip)
    known = upstream.of(repo, config.protected)
    others = {other.commit for other in known.protected if branch and other.name != branch}
    base = [commit for commit in known.landing if commit in others or not repo.contains(commit, tip)]
    if old and (not base or any(repo.contains(commit, old) for commit in known.landing)):
        base.append(old)
    in_order = [*(commit for commit in known.default_first if commit in base), *filter(None, [old])]
    config = _with_policy(repo, config, in_order, tip)
    return _target("", tip, old, config, is_protected, base, ())


def config_of_base(repo: Repository, base: str | None, tip: str) -> Config:
    return _with_policy(repo, _settings_of_base(repo, base, tip), filter(None, [base]), tip)


def _with_policy(repo: Repository, config: Config, base: Iterable[str], tip: str) -> Config:
    pushed = repo.tree(tip)
    return policy.applied(config, configs.load(pushed, RULES), pushed, policy.find(repo, base, RULES))


def _settings_of_base(repo: Repository, base: str | None, tip: str) -> Config:
    """So that a push can't loosen its own rules. Only where the ledgers are kept may come from the push."""
    try:
        config = configs.load(repo.tree(base), RULES)
    except LedgergateError:
        if repo.tree(base).entry(configs.NAME) == repo.tree(tip).entry(configs.NAME):
            raise
        config = Config()  # Or the push that mends it could never get in.
    pushed = configs.load(repo.tree(tip), RULES)
    is_first_to_say = not repo.tree(base).entry(configs.NAME) and not repo.tree(tip).is_filled(layout.DEFAULT_FOLDER)
    return config._replace(sessions_dir=pushed.sessions_dir) if is_first_to_say and pushed.sessions_dir else config


def _target(
    ref: str,
    tip: str,
    old: str | None,
    config: Config,
    is_protected: bool,
    base: Iterable[str],
    pushed_before: tuple[str, ...],
) -> Target:
    had = (old,) if old else ()
    if is_protected:
        return Target(ref, tip, config, True, tuple(dict.fromkeys([*base, *had])), ())
    return Target(ref, tip, config, False, tuple(base), (*pushed_before, *had))


def _commit(repo: Repository, revision: str) -> str | None:
    return repo.commit(revision) if revision.strip("0") else None


def _unlanded(repo: Repository, updates: Sequence[Update]) -> list[tuple[Update, str]]:
    """Each update that brings commits, with its tip. Thousands of tags on a default branch are dropped in one step."""
    tips = ((update, _commit(repo, update.new)) for update in updates if not update.ref.startswith(_NOT_BRANCHES))
    found = [(update, tip) for update, tip in tips if tip]
    if len(found) <= _FEW:
        return found
    unlanded = history.unreached(repo, (tip for _, tip in found), upstream.of(repo, ()).tips)
    return [(update, tip) for update, tip in found if tip in unlanded]
