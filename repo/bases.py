"""The base: the default branch, and the branches that are named one by one. And which refs are protected."""

import shlex
from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import NamedTuple

from . import history
from .errors import LedgergateError
from .repository import Repository

_USUAL = ("main", "master", "trunk", "develop")
_OWN_REMOTES = ("upstream", "origin")
Patterns = tuple[str, ...] | None  # the config's `protected`


class Branch(NamedTuple):
    remote: str  # empty on a server, which holds the branches itself
    name: str
    commit: str


class Base(NamedTuple):
    default: str | None  # the name of the default branch
    branches: tuple[Branch, ...]  # the remote's, that vouch for work, with the default one first
    commits: tuple[str, ...]  # of those branches. With no remote, the local default branch stands in.
    local_default: str | None  # the ref of the local default branch
    has_remote: bool = True

    @property
    def branch_commits(self) -> tuple[str, ...]:
        """The commits of `branches`. Unlike `commits`, never the local default branch."""
        return _commits(self.branches)


def is_protected(ref: str, patterns: Patterns, default: str | None) -> bool:
    short = ref.removeprefix("refs/heads/").removeprefix("refs/tags/")
    if patterns is None:
        return ref.startswith("refs/tags/") or short in ("main", "master", default)
    return any(fnmatchcase(ref, pattern) or fnmatchcase(short, pattern) for pattern in patterns)


def vouches(name: str, patterns: Patterns, default: str | None) -> bool:
    """Whether a branch is base. Anyone can create a `master` or a `release/x`, so a usual name or a pattern is not."""
    return name == default or name in (pattern.removeprefix("refs/heads/") for pattern in patterns or ())


def remotes(repo: Repository) -> list[str]:
    return [key[7:-4] for key in repo.settings if key.startswith("remote.") and key.endswith(".url")]


def home(repo: Repository) -> str | None:
    """Return the remote of the project that work is bound for. Beside an `upstream`, `origin` is a fork."""
    known = remotes(repo)
    return next((remote for remote in (*_OWN_REMOTES, *known) if remote in known), None)


def branches(repo: Repository, remote: str) -> list[Branch]:
    """Return a remote's branches as this clone last saw them, or with no remote named, the repository's own."""
    prefix = f"refs/remotes/{remote}/" if remote else "refs/heads/"
    names = ((ref.removeprefix(prefix), row) for ref, row in repo.refs.items() if ref.startswith(prefix))
    return [Branch(remote, name, row.commit) for name, row in names if name != "HEAD"]


def own_branches(repo: Repository) -> list[Branch]:
    """Return the branches of `upstream` and `origin`, else of every remote. They need not be base."""
    own = [branch for remote in _OWN_REMOTES for branch in branches(repo, remote)]
    return own or [branch for remote in remotes(repo) for branch in branches(repo, remote)]


def matching(repo: Repository, patterns: Patterns) -> list[Branch]:
    """Return the project's branches that the config protects. Work may be bound for any of them."""
    return [one for one in _of_project(repo) if is_protected(f"refs/heads/{one.name}", patterns or (), None)]


def of(repo: Repository, patterns: Patterns, target: str | None = None, may_guess: bool = True) -> Base:
    """Return the base. `target` is a ref that work is bound for, and is base too if it is protected.

    A clone that git has not told the default branch takes one of a usual name, if it `may_guess`.
    """
    if repo.bare:
        remote, local = None, _default_of_server(repo)
        default = local and local.removeprefix("refs/heads/")
    else:
        remote, local = home(repo), _local_default(repo)
        default = remote and (_told_default(repo, remote) or (_usual_default(repo, remote) if may_guess else None))
    every = _of_project(repo)
    base = [branch for branch in every if vouches(branch.name, patterns, default)]
    base.sort(key=lambda branch: branch.name != default)
    if target and is_protected(target, patterns, default):
        base += [branch for branch in every if f"refs/heads/{branch.name}" == target and branch not in base]
    if base or repo.bare or (remote and (local or not may_guess)):
        commits = _commits(base)
    elif remote:
        commits = _commits(own_branches(repo))  # `require_base` refuses here, so this only tells which ledgers are old.
    else:
        commits = tuple(filter(None, [repo.refs[local].commit if local else repo.head]))
    return Base(default, tuple(base), commits, local, repo.bare or bool(remote))


def require_base(repo: Repository, base: Base, tips: Iterable[str | None]) -> None:
    """Refuse where the remote has a base for these commits that this clone can't see. An empty remote has none."""
    if not (remote := home(repo)):
        return
    if base.default and repo.shallow_commits:
        if history.unreached(repo, filter(None, tips), base.branch_commits).intersection(repo.shallow_commits):
            raise unseen(repo, f"this clone is too shallow to show where the work left {remote}/{base.default}")
    elif not base.default:
        fetched = branches(repo, remote)
        if repo.shallow_commits or not fetches_all(repo, remote) or (own_branches(repo) and not fetched):
            raise unseen(repo, f"this clone lacks the default branch of {remote}")
        if fetched and not (base.branches or base.local_default):
            raise unseen(repo, f"this clone does not know the default branch of {remote} (its name may replace --auto)")


def unseen(repo: Repository, problem: str) -> LedgergateError:
    """Return the error for a base that this clone can't see, with the commands that fetch it."""
    remote = home(repo) or "origin"
    deepen = ["--unshallow"] if repo.shallow_commits else []
    steps = [["fetch", *deepen, remote, f"+refs/heads/*:refs/remotes/{remote}/*"]]
    if not fetches_all(repo, remote):
        steps.append(["remote", "set-branches", remote, "*"])
    if not _told_default(repo, remote):
        steps.append(["remote", "set-head", remote, "--auto"])
    fix = " && ".join(shlex.join(["git", *step]) for step in steps)
    return LedgergateError(f"{problem}, so the work can't be judged", fix=fix)


def _of_project(repo: Repository) -> list[Branch]:
    remote = "" if repo.bare else home(repo)
    return [] if remote is None else branches(repo, remote)


def _usual_names(repo: Repository) -> list[str]:
    return [*_USUAL[:2], *filter(None, [repo.settings.get("init.defaultbranch")]), *_USUAL[2:]]


def _local_default(repo: Repository) -> str | None:
    return next((ref for ref in (f"refs/heads/{name}" for name in _usual_names(repo)) if ref in repo.refs), None)


def _default_of_server(repo: Repository) -> str | None:
    # A bare repository's HEAD often names a branch that nobody ever pushed.
    return repo.branch if repo.branch in repo.refs else _local_default(repo) or repo.branch


def _told_default(repo: Repository, remote: str) -> str | None:
    head = repo.refs.get(f"refs/remotes/{remote}/HEAD")
    return head.target.removeprefix(f"refs/remotes/{remote}/") if head and head.target in repo.refs else None


def _usual_default(repo: Repository, remote: str) -> str | None:
    """Return the remote's branch of a usual name. One that the user has a branch of comes first."""
    # Git tells a clone of a single branch if that is the default, so there it is never guessed.
    names = sorted(_usual_names(repo), key=lambda name: f"refs/heads/{name}" not in repo.refs)
    refs = ((name, f"refs/remotes/{remote}/{name}") for name in names)
    return next((name for name, ref in refs if ref in repo.refs and not _refspec(repo, remote).endswith(ref)), None)


def _refspec(repo: Repository, remote: str) -> str:
    return repo.settings.get(f"remote.{remote}.fetch", "*")


def fetches_all(repo: Repository, remote: str) -> bool:
    return _refspec(repo, remote).endswith("*")


def _commits(listed: Iterable[Branch]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(branch.commit for branch in listed))
