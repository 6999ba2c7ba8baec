"""`protected`: the branches that work is merged into. A plain name there vouches for work, so few get one."""

import re

from ...repo import bases
from .survey import Choice, Survey, listed

_LONG_LIVED = (
    r"main|master|trunk|dev(?:el|elopment)?|next|integration|staging|prod(?:uction)?|stable|release|[v\d.]+\.x"
)
_SERIES = r"(?:releases?|stable|support|maintenance|maint)/|(?:release|stable)-v?(?=\d)"
_COMMENT = "Only finished work may be pushed to these. One that is named plainly, not by a pattern, vouches for work."


def find(survey: Survey) -> Choice:
    repo = survey.repo
    remote, local_default = bases.home(repo) or "", bases.of(repo, None).local_default
    names = {one.name for one in bases.branches(repo, remote) or bases.branches(repo, "")}
    told = bases.of(repo, None, may_guess=False).default
    default = told or (local_default or repo.branch or "main").removeprefix("refs/heads/")
    may_have_others = len(names) > 1 or not bases.fetches_all(repo, remote)
    if names and may_have_others and not (told or local_default):
        step = f"Run `git remote set-head {remote or 'origin'} --auto`, and then this again."
        return Choice(None, "as by default, since git has not told this clone the default branch", [step])
    others = sorted(set(filter(None, map(_pattern, names - {default}))))
    if not others and (told or default in ("main", "master")):
        advice = ["If work is merged into another branch too, list them all under `protected`."]
        return Choice(None, f"{default} and every tag, as by default", advice)
    named = [default, "develop"] if "develop" in others else [default]
    advice = [f"What {' or '.join(named)} has is not judged again, so have the forge require the check there."]
    return Choice(
        [default, *others, "refs/tags/*"], f"{listed([default, *others], 20)} and every tag", advice, _COMMENT
    )


def _pattern(name: str) -> str:
    """Return what protects a branch, or "". Only git-flow's `develop` is named plainly, and so vouches for work."""
    if series := re.match(_SERIES, name):
        return f"{series[0]}*" if "/" in series[0] else f"{series[0]}[0-9]*"
    if re.fullmatch(_LONG_LIVED, name):
        return f"{name[:-1]}[{name[-1]}]"
    return name if name == "develop" else ""
