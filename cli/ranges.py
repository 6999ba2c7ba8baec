"""A range of commits as `check` and `report` are given it, and the judge's verdict on it."""

from typing import NamedTuple

from ledgergate.judge import base, push
from ledgergate.judge.verdict import Verdict
from ledgergate.repo import branches, config, history, upstream
from ledgergate.repo.errors import LedgergateError
from ledgergate.repo.repository import Repository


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
    """Up to HEAD, from the branch `to`, or else from the nearest protected branch."""
    _refuse_shallow(repo)
    if not (tip := repo.head):
        return Range(None, None, to)
    if to:
        name = branches.name_of(repo, to) or to
        pushed = (branch.commit for branch in upstream.own_branches(repo) if branch.name == name)
        return Range(next(pushed, None) or _commit(repo, to), tip, name)
    known = _upstream(repo, tip)
    if protected := [*known.protected, *_protected_by_their_own_word(repo, tip)]:
        default_first = sorted(protected, key=lambda branch: branch.name not in known.defaults)
        nearest = min(default_first, key=lambda branch: len(history.unreached(repo, [tip], [branch.commit])))
        return Range(nearest.commit, tip, nearest.name)
    if known.local_default:
        return Range(repo.commit(known.local_default), tip, known.local_default.removeprefix("refs/heads/"))
    raise LedgergateError("this clone has no protected branch to compare with", fix="fetch it, or give --range A..B")


def is_bound_for_protected(repo: Repository, span: Range) -> bool:
    """Where the branch is not known, it is taken to be protected."""
    if not (span.branch and span.tip):
        return True
    known = _upstream(repo, span.tip)
    names = {branch.name for branch in known.protected} | {(known.local_default or "").removeprefix("refs/heads/")}
    names |= {branch.name for branch in _protected_by_their_own_word(repo, span.tip)}
    return span.branch in names or upstream.is_protected(
        f"refs/heads/{span.branch}", _patterns(repo, span.tip), known.defaults
    )


def verdict(repo: Repository, span: Range, is_protected: bool) -> Verdict | None:
    """None where the range has no commit that the base lacks."""
    if not span.tip:
        return None
    target = base.in_ci(repo, span.old, span.tip, is_protected, span.branch)
    return next((found for _, found in push.verdicts(repo, [target])), None)


def landed_on(repo: Repository, span: Range, judged: Verdict | None) -> list[str]:
    """The other protected branches that have commits of the range, which were therefore not judged."""
    if not (span.old and span.tip):
        return []
    commits = judged.gatherer.proposal.commits if judged else []
    trusted = history.unreached(repo, [span.tip], [span.old]).difference(commit.oid for commit in commits)
    others = (branch for branch in _upstream(repo, span.tip).protected if trusted and branch.name != span.branch)
    having = (branch for branch in others if not trusted <= history.unreached(repo, trusted, [branch.commit]))
    return sorted({branch.name for branch in having})


def _protected_by_their_own_word(repo: Repository, tip: str) -> list[upstream.Branch]:
    """Under git-flow, `develop` has the config long before the default branch has any."""
    if any(repo.tree(default).entry(config.NAME) for default in upstream.of(repo, None).default_first[:1]):
        return []
    known = upstream.of(repo, base.config_of_base(repo, tip, tip).protected)
    return [
        branch
        for branch in known.protected
        if repo.tree(branch.commit).entry(config.NAME)
        and upstream.is_protected(
            f"refs/heads/{branch.name}", base.config_of_base(repo, branch.commit, tip).protected, known.defaults
        )
    ]


def _upstream(repo: Repository, tip: str) -> upstream.Upstream:
    return upstream.of(repo, _patterns(repo, tip))


def _patterns(repo: Repository, tip: str) -> tuple[str, ...] | None:
    """The protected branches, as the default branch's config names them."""
    default = next(iter(upstream.of(repo, None).default_first), None)
    return base.config_of_base(repo, default, tip).protected


def _refuse_shallow(repo: Repository) -> None:
    if repo.shallow_commits:
        fix = "git fetch --unshallow (GitHub Actions: fetch-depth: 0; GitLab: GIT_DEPTH: 0)"
        raise LedgergateError("this clone is shallow, so the range can't be judged; deepen it", fix=fix)


def _commit(repo: Repository, name: str) -> str:
    if not (found := repo.commit(name)):
        raise LedgergateError(f"there is no commit {name} in this clone", fix="correct the range, or fetch that commit")
    return found
