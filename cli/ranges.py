"""A range of commits as `check` and `report` are given it, and the judge's verdict on it."""

from typing import NamedTuple

from ..judge.doors import push, targets
from ..judge.doors.push import JudgedRef
from ..repo import bases, branches, history, policy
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
    """Return the range up to HEAD, from the branch `to` or else from the nearest protected one."""
    _refuse_shallow(repo)
    if not (tip := repo.head):
        return Range(None, None, to)
    if to:
        name = branches.name_of(repo, to) or to
        pushed = (branch.commit for branch in bases.own_branches(repo) if branch.name == name)
        return Range(next(pushed, None) or _commit(repo, to), tip, name)
    patterns = policy.protected_by_base(repo, policy.config_at(repo, tip, RULES) or Config(), RULES)
    base = bases.of(repo, patterns)
    bases.require_base(repo, base, [tip])
    if candidates := [*base.branches, *bases.matching(repo, patterns)]:
        nearest = min(candidates, key=lambda branch: len(history.unreached(repo, [tip], [branch.commit])))
        return Range(nearest.commit, tip, nearest.name)
    if base.local_default:
        return Range(repo.commit(base.local_default), tip, base.local_default.removeprefix("refs/heads/"))
    raise LedgergateError("this clone has no protected branch to compare with", fix="fetch it, or give --range A..B")


def is_bound_for_protected(repo: Repository, span: Range) -> bool:
    """Whether the default branch's config or its own protects the range's branch. An unknown one is protected."""
    base = bases.of(repo, None)
    default = base.default or (base.local_default or "").removeprefix("refs/heads/")
    if not (span.branch and span.tip and default) or span.branch == default:
        return True
    configs = (policy.config_at(repo, commit, RULES) for commit in (*base.commits[:1], span.old))
    lists = [config.protected for config in configs if config] or [None]
    return any(bases.is_protected(f"refs/heads/{span.branch}", patterns, default) for patterns in lists)


def judged(repo: Repository, span: Range, is_protected: bool) -> JudgedRef | None:
    """Judge the range. Return None where it has no commit that the base lacks."""
    if not span.tip:
        return None
    target = targets.in_ci(repo, span.old, span.tip, is_protected, span.branch)
    return next(push.verdicts(repo, [target]), None)


def landed_on(repo: Repository, span: Range, ref: JudgedRef | None) -> list[str]:
    """Return the base's other branches that have commits of the range, which were therefore not judged."""
    if not (span.old and span.tip):
        return []
    commits = ref.verdict.proposal.commits if ref else []
    trusted = history.unreached(repo, [span.tip], [span.old]).difference(commit.oid for commit in commits)
    beside = targets.beside_range(repo, span.old, span.tip, span.branch) if trusted else []
    others = (branch for branch in beside if branch.name != span.branch)
    having = (branch for branch in others if not trusted <= history.unreached(repo, trusted, [branch.commit]))
    return sorted({branch.name for branch in having})


def _refuse_shallow(repo: Repository) -> None:
    if repo.shallow_commits:
        raise bases.unseen(repo, "this clone is shallow (in CI, set `fetch-depth: 0` or `GIT_DEPTH: 0`)")


def _commit(repo: Repository, name: str) -> str:
    if found := repo.commit(name):
        return found
    if name.startswith(f"{bases.home(repo)}/"):
        raise bases.unseen(repo, f"there is no commit {name} in this clone")
    raise LedgergateError(f"there is no commit {name} in this clone", fix="correct the range, or fetch that commit")
