"""A range of commits as `check` and `report` are given it, and the judge's verdict on it."""

from typing import NamedTuple

from ..judge import base, push
from ..judge.verdict import Verdict
from ..repo import branches, history, policy, upstream
from ..repo.config import Config
from ..repo.errors import LedgergateError
from ..repo.repository import Repository
from ..rules.catalog import RULES


class Range(NamedTuple):
    old: str | None
    tip: str | None
    branch: str | None  # that it is bound for, where that is known


def typed(repo: Repository, span: str, to: str | None) -> Range:
    _refuse_shallow(repo)
    first, dots, second = span.replace("...", "..").partition("..")
    if not dots or not first:
        raise LedgergateError(f"--range must be A..B, not {span}")
    # CI gives zeros as the start of a new branch.
    old, tip = (None if set(name) == {"0"} else _commit(repo, name) for name in (first, second or "HEAD"))
    return Range(old, tip, to or branches.name_of(repo, first))


def of_head(repo: Repository, to: str | None) -> Range:
    """Up to HEAD, from the branch `to`, or else from the nearest branch that is base or that the config protects."""
    _refuse_shallow(repo)
    if not (tip := repo.head):
        return Range(None, None, to)
    if to:
        name = branches.name_of(repo, to) or to
        pushed = (branch.commit for branch in upstream.own_branches(repo) if branch.name == name)
        return Range(next(pushed, None) or _commit(repo, to), tip, name)
    patterns = policy.protected_by_base(repo, policy.config_at(repo, tip, RULES) or Config(), RULES)
    known = upstream.of(repo, patterns)
    upstream.require_base(repo, known, [tip])
    if targets := [*known.base, *upstream.matching(repo, patterns)]:
        nearest = min(targets, key=lambda branch: len(history.unreached(repo, [tip], [branch.commit])))
        return Range(nearest.commit, tip, nearest.name)
    if known.local_default:
        return Range(repo.commit(known.local_default), tip, known.local_default.removeprefix("refs/heads/"))
    raise LedgergateError("this clone has no protected branch to compare with", fix="fetch it, or give --range A..B")


def is_bound_for_protected(repo: Repository, span: Range) -> bool:
    """By the default branch's config, or by its own. If either branch is not known, it is taken to be protected."""
    known = upstream.of(repo, None)
    default = known.default or (known.local_default or "").removeprefix("refs/heads/")
    if not (span.branch and span.tip and default) or span.branch == default:
        return True
    configs = (policy.config_at(repo, commit, RULES) for commit in (*known.landing[:1], span.old))
    lists = [config.protected for config in configs if config] or [None]
    return any(upstream.is_protected(f"refs/heads/{span.branch}", patterns, default) for patterns in lists)


def verdict(repo: Repository, span: Range, is_protected: bool) -> Verdict | None:
    """None where the range has no commit that the base lacks."""
    if not span.tip:
        return None
    target = base.in_ci(repo, span.old, span.tip, is_protected, span.branch)
    return next((found for _, found in push.verdicts(repo, [target])), None)


def landed_on(repo: Repository, span: Range, judged: Verdict | None) -> list[str]:
    """The base's other branches that have commits of the range, which were therefore not judged."""
    if not (span.old and span.tip):
        return []
    commits = judged.gatherer.proposal.commits if judged else []
    trusted = history.unreached(repo, [span.tip], [span.old]).difference(commit.oid for commit in commits)
    beside = base.beside_range(repo, span.old, span.tip, span.branch) if trusted else []
    others = (branch for branch in beside if branch.name != span.branch)
    having = (branch for branch in others if not trusted <= history.unreached(repo, trusted, [branch.commit]))
    return sorted({branch.name for branch in having})


def _refuse_shallow(repo: Repository) -> None:
    if repo.shallow_commits:
        raise upstream.unseen(repo, "this clone is shallow (in CI, set `fetch-depth: 0` or `GIT_DEPTH: 0`)")


def _commit(repo: Repository, name: str) -> str:
    if found := repo.commit(name):
        return found
    if name.startswith(f"{upstream.home(repo)}/"):
        raise upstream.unseen(repo, f"there is no commit {name} in this clone")
    raise LedgergateError(f"there is no commit {name} in this clone", fix="correct the range, or fetch that commit")
