"""Which branches are protected, and which one finished work lands on."""

from collections.abc import Collection, Mapping
from fnmatch import fnmatchcase
from typing import NamedTuple

from ledgergate.repo.repository import Repository

_USUAL = ("main", "master", "trunk", "develop")
_OWN_REMOTES = ("origin", "upstream")


class Branch(NamedTuple):
    remote: str  # empty on a server, which holds the branches itself
    name: str
    commit: str


class Upstream(NamedTuple):
    defaults: frozenset[str]  # names of the remotes' default branches
    protected: tuple[Branch, ...]  # the default branches among them
    landing: tuple[str, ...]  # where a completed ledger counts as landed: `tips`, or a stand-in
    local_default: str | None  # the ref of the local default branch
    has_remote: bool = True

    @property
    def tips(self) -> tuple[str, ...]:
        """The base: what the protected branches have."""
        return _commits(self.protected)

    @property
    def default_first(self) -> tuple[str, ...]:
        """`landing`, in the order in which a policy is looked for."""
        ordered = sorted(self.protected, key=lambda branch: (branch.name not in self.defaults, branch.name))
        return _commits(ordered) or self.landing


def is_protected(ref: str, patterns: tuple[str, ...] | None, defaults: frozenset[str]) -> bool:
    short = ref.removeprefix("refs/heads/").removeprefix("refs/tags/")
    if patterns is None:
        return ref.startswith("refs/tags/") or short in {"main", "master", *defaults}
    return any(fnmatchcase(ref, pattern) or fnmatchcase(short, pattern) for pattern in patterns)


def remotes(repo: Repository) -> list[str]:
    return [key[7:-4] for key in repo.settings if key.startswith("remote.") and key.endswith(".url")]


def branches(repo: Repository, remote: str) -> list[Branch]:
    """A remote's branches as this clone last saw them, or with no remote named, the repository's own."""
    prefix = f"refs/remotes/{remote}/" if remote else "refs/heads/"
    names = ((ref.removeprefix(prefix), row) for ref, row in repo.refs.items() if ref.startswith(prefix))
    return [Branch(remote, name, row.commit) for name, row in names if name != "HEAD"]


def own_branches(repo: Repository) -> list[Branch]:
    """Those of `origin` and `upstream`, else of every remote. The main branch of a fork vouches for nothing."""
    known = remotes(repo)
    own = [branch for remote in known if remote in _OWN_REMOTES for branch in branches(repo, remote)]
    return own or [branch for remote in known for branch in branches(repo, remote)]


def of_clone(repo: Repository, patterns: tuple[str, ...] | None) -> Upstream:
    usual = [*_USUAL[:2], *filter(None, [repo.settings.get("init.defaultbranch")]), *_USUAL[2:]]
    defaults = {remote: name for remote in remotes(repo) if (name := _default_of(repo, remote, usual))}
    own = own_branches(repo)
    protected = _protected(own, patterns, defaults)
    local = next((ref for ref in (f"refs/heads/{name}" for name in usual) if ref in repo.refs), None)
    has_remote = bool(remotes(repo))
    if protected or (has_remote and local):
        landing = _commits(protected)
    elif has_remote:
        landing = _commits(own)  # A single-branch clone, or a default branch with an unusual name.
    else:
        landing = tuple(filter(None, [repo.refs[local].commit if local else repo.head]))
    return Upstream(frozenset(defaults.values()), protected, landing, local, has_remote)


def server_default(repo: Repository) -> str | None:
    """A bare repository's HEAD often names a branch that nobody ever pushed."""
    refs = (repo.branch, *(f"refs/heads/{name}" for name in _USUAL))
    return next((ref for ref in refs if ref in repo.refs), repo.branch)


def of_server(repo: Repository, patterns: tuple[str, ...] | None) -> Upstream:
    default = server_default(repo)
    defaults = {"": default.removeprefix("refs/heads/")} if default else {}
    protected = _protected(branches(repo, ""), patterns, defaults)
    return Upstream(frozenset(defaults.values()), protected, _commits(protected), default)


def of(repo: Repository, patterns: tuple[str, ...] | None) -> Upstream:
    return of_server(repo, patterns) if repo.bare else of_clone(repo, patterns)


def _default_of(repo: Repository, remote: str, usual: list[str]) -> str | None:
    prefix = f"refs/remotes/{remote}/"
    head = repo.refs.get(f"{prefix}HEAD")
    named = [head.target.removeprefix(prefix)] if head else []
    return next((name for name in (*named, *usual) if prefix + name in repo.refs), None)


def _protected(
    candidates: list[Branch], patterns: tuple[str, ...] | None, defaults: Mapping[str, str]
) -> tuple[Branch, ...]:
    return tuple(
        branch
        for branch in candidates
        if branch.name == defaults.get(branch.remote)
        or is_protected(f"refs/heads/{branch.name}", patterns, frozenset())
    )


def _commits(listed: Collection[Branch]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(branch.commit for branch in listed))
