"""Rule 1, base: the base and the config of each ref of a push, at each door."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ...ledger import layout
from ...repo import bases, history, policy
from ...repo import config as configs
from ...repo.bases import Base, Branch, Patterns
from ...repo.config import Config
from ...repo.errors import LedgergateError
from ...repo.repository import Repository
from ...repo.snapshot import Layered
from ...rules.catalog import RULES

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
    old: str | None = None  # what the ref has now
    vouches: bool = False  # for the push's other refs, once it has passed: it is base, or all of it was judged
    may_adopt: bool = True  # commits from before a hook config named ledgergate are not judged

    def as_protected(self) -> "Target":
        base = tuple(dict.fromkeys([*self.base, *filter(None, [self.old])]))
        return self._replace(is_protected=True, base=base, pushed_before=())


def in_clone(repo: Repository, updates: Sequence[Update], remote: str | None) -> Iterator[Target]:
    """Yield the targets of a push hook. With no policy in the base, the pushed config counts, or an untracked one."""
    branches = bases.branches(repo, remote) if remote else bases.own_branches(repo)
    pushed_before = tuple(branch.commit for branch in branches)
    for update, tip in _unlanded(repo, updates):
        own, old = configs.load(Layered(repo.tree(tip), repo.working), RULES), _commit(repo, update.old)
        base = bases.of(repo, policy.protected_by_base(repo, own, RULES))
        bases.require_base(repo, base, [tip])
        target = [old] if old and bases.is_protected(update.ref, None, base.default) else []
        found = policy.find(repo, [*base.commits, *target], RULES)
        config = policy.in_clone(own, repo.tree(tip), found)
        of_base = None if found else policy.config_at(repo, next(iter(base.branch_commits), None), RULES)
        if of_base and of_base != own and update.old.strip("0") and not (old and repo.contains(tip, old)):
            config = of_base  # It is a forced push.
        yield _target(update.ref, tip, old, config, base, pushed_before)


def on_server(repo: Repository, updates: Sequence[Update]) -> Iterator[Target]:
    default = next(iter(bases.of(repo, None).branch_commits), None)
    pushed_before = tuple(branch.commit for branch in bases.branches(repo, ""))
    for update, tip in _unlanded(repo, updates):
        config = _settings_of_base(repo, default, tip)
        base = bases.of(repo, config.protected)
        config = _with_policy(repo, config, base.branch_commits, tip)
        target = _target(update.ref, tip, _commit(repo, update.old), config, base, pushed_before)
        target = target._replace(may_adopt=not target.base)  # A server that has a base has had its hook since before.
        # Once the branch that HEAD names is there, it is the default branch.
        yield target.as_protected() if update.ref == repo.branch != base.local_default else target


def in_ci(repo: Repository, old: str | None, tip: str, is_protected: bool, branch: str | None) -> Target:
    """Return the target of a range. `branch` is the one that it is bound for, where that is known."""
    base = [one.commit for one in beside_range(repo, old, tip, branch)]
    config = _settings_of_base(repo, old or next(iter(base), None), tip)
    config = _with_policy(repo, config, [*base, *filter(None, [old])], tip)
    vouching = bases.of(repo, config.protected, may_guess=False).branch_commits
    if old and (is_protected or not base or any(repo.contains(commit, old) for commit in vouching)):
        base.append(old)
    return Target("", tip, config, is_protected, tuple(dict.fromkeys(base)), tuple(filter(None, [old])))


def beside_range(repo: Repository, old: str | None, tip: str, branch: str | None) -> list[Branch]:
    """Return the branches that vouch for commits of a range. No default branch is guessed here.

    CI may run after the push, and the range's own branch then has the tip already, with the config that it brought.
    Unless it is known which branch that is, any that has the tip may be the one.
    """

    def vouching(patterns: Patterns) -> list[Branch]:
        every = bases.of(repo, patterns, may_guess=False).branches
        return [one for one in every if branch not in (None, one.name) or not repo.contains(one.commit, tip)]

    sources = (policy.config_at(repo, commit, RULES) for commit in (*(one.commit for one in vouching(None)), old))
    return vouching(next(filter(None, sources), Config()).protected)


def config_of_base(repo: Repository, base: str | None, tip: str) -> Config:
    return _with_policy(repo, _settings_of_base(repo, base, tip), filter(None, [base]), tip)


def _with_policy(repo: Repository, config: Config, base: Iterable[str], tip: str) -> Config:
    pushed = repo.tree(tip)
    return policy.applied(config, configs.load(pushed, RULES), pushed, policy.find(repo, base, RULES))


def _settings_of_base(repo: Repository, base: str | None, tip: str) -> Config:
    """Return the base's config, so that a push can't loosen its rules. A push may only place the ledgers."""
    try:
        config = configs.load(repo.tree(base), RULES)
    except LedgergateError:
        if repo.tree(base).entry(configs.NAME) == repo.tree(tip).entry(configs.NAME):
            raise
        config = Config()  # Or the push that mends it could never get in.
    pushed = configs.load(repo.tree(tip), RULES)
    is_first_to_say = not repo.tree(base).entry(configs.NAME) and not repo.tree(tip).is_filled(layout.DEFAULT_FOLDER)
    return config._replace(sessions_dir=pushed.sessions_dir) if is_first_to_say and pushed.sessions_dir else config


def _target(ref: str, tip: str, old: str | None, config: Config, base: Base, pushed_before: tuple[str, ...]) -> Target:
    vouches = not old or bases.vouches(ref.removeprefix("refs/heads/"), config.protected, base.default)
    target = Target(ref, tip, config, False, base.branch_commits, (*pushed_before, *filter(None, [old])), old, vouches)
    return target.as_protected() if bases.is_protected(ref, config.protected, base.default) else target


def _commit(repo: Repository, revision: str) -> str | None:
    return repo.commit(revision) if revision.strip("0") else None


def _unlanded(repo: Repository, updates: Sequence[Update]) -> list[tuple[Update, str]]:
    """Return each update that brings commits, with its tip. Tags on the default branch go in one step."""
    tips = ((update, _commit(repo, update.new)) for update in updates if not update.ref.startswith(_NOT_BRANCHES))
    found = [(update, tip) for update, tip in tips if tip]
    if len(found) <= _FEW:
        return found
    unlanded = history.unreached(repo, (tip for _, tip in found), bases.of(repo, ()).branch_commits)
    return [(update, tip) for update, tip in found if tip in unlanded]
