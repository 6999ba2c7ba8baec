"""Which branches are protected, and which one finished work lands on."""

from fnmatch import fnmatchcase
from typing import NamedTuple

from ledgergate.repo.repository import Repository

_USUAL = ("main", "master", "trunk", "develop")
_HOME = ("origin", "upstream")


class Upstream(NamedTuple):
    defaults: frozenset[str]  # names of the remotes' default branches
    tips: tuple[str, ...]  # commits of the remotes' default and protected branches
    landing: tuple[str, ...]  # where a completed ledger counts as landed: `tips`, or a stand-in
    local_default: str | None  # the ref of the local default branch
    has_remote: bool = True


def is_protected(ref: str, patterns: tuple[str, ...] | None, defaults: frozenset[str]) -> bool:
    short = ref.removeprefix("refs/heads/").removeprefix("refs/tags/")
    if patterns is None:
        return ref.startswith("refs/tags/") or short in {"main", "master", *defaults}
    return any(fnmatchcase(ref, pattern) or fnmatchcase(short, pattern) for pattern in patterns)


def _refs(repo: Repository, *patterns: str) -> dict[str, tuple[str, str]]:
    rows = repo.git.text("for-each-ref", "--format=%(refname) %(objectname) %(symref)", *patterns)
    return {name: (oid, target) for name, oid, target in (row.split(" ") for row in rows.split("\n") if row)}


def of_clone(repo: Repository, patterns: tuple[str, ...] | None) -> Upstream:
    usual = [*_USUAL[:2], *filter(None, [repo.settings.get("init.defaultbranch")]), *_USUAL[2:]]
    refs = _refs(repo, "refs/remotes", *(f"refs/heads/{name}" for name in usual))
    remotes = [key[7:-4] for key in repo.settings if key.startswith("remote.") and key.endswith(".url")]
    # The main branch of somebody's fork vouches for nothing.
    own = [name for name in remotes if name in _HOME and any(ref.startswith(f"refs/remotes/{name}/") for ref in refs)]
    defaults = set()
    tips: list[str] = []
    others: list[str] = []
    for remote in remotes:
        prefix = f"refs/remotes/{remote}/"
        branches = {name.removeprefix(prefix): row for name, row in refs.items() if name.startswith(prefix)}
        named = branches.pop("HEAD", ("", ""))[1].removeprefix(prefix)
        default = next((name for name in (named, *usual) if name in branches), "")
        defaults.add(default)
        for name, (oid, _) in branches.items() if remote in (own or remotes) else ():
            guarded = name == default or is_protected(f"refs/heads/{name}", patterns, frozenset())
            (tips if guarded else others).append(oid)
    local = next((ref for ref in (f"refs/heads/{name}" for name in usual) if ref in refs), None)
    if tips or (remotes and local):
        landing = tips
    elif remotes:
        landing = others  # A single-branch clone, or a default branch with an unusual name.
    else:
        landing = [refs[local][0]] if local else [repo.head] if repo.head else []
    return Upstream(
        frozenset(defaults - {""}), tuple(dict.fromkeys(tips)), tuple(dict.fromkeys(landing)), local, bool(remotes)
    )


def server_default(repo: Repository) -> str | None:
    """A bare repository's HEAD often names a branch that nobody ever pushed."""
    refs = (repo.branch, *(f"refs/heads/{name}" for name in _USUAL))
    return next((ref for ref in refs if ref and repo.commit(ref)), repo.branch)


def of_server(repo: Repository, patterns: tuple[str, ...] | None) -> Upstream:
    default = server_default(repo)
    defaults = frozenset([default.removeprefix("refs/heads/")] if default else [])
    refs = _refs(repo, "refs/heads")
    tips = tuple(oid for ref, (oid, _) in refs.items() if ref == default or is_protected(ref, patterns, defaults))
    return Upstream(defaults, tips, tips, default)
