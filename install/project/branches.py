"""`protected`: the branches that work is merged into. A plain name there vouches for work, so few get one."""

import re

from ...repo import upstream
from .survey import Choice, Survey, listed

_LONG_LIVED = (
    r"main|master|trunk|dev(?:el|elopment)?|next|integration|staging|prod(?:uction)?|stable|release|[v\d.]+\.x"
)
_SERIES = r"(?:releases?|stable|support|maintenance|maint)/|(?:release|stable)-v?(?=\d)"
_ASK = "Run `git remote set-head origin --auto`, and then this again."
_COMMENT = "Only finished work may be pushed to these. One that is named plainly, not by a pattern, vouches for work."


def find(survey: Survey) -> Choice:
    repo, known = survey.repo, upstream.of(survey.repo, None)
    names = {one.name for one in upstream.branches(repo, upstream.home(repo) or "") or upstream.branches(repo, "")}
    told = upstream.of(repo, None, may_guess=False).default
    default = told or (known.local_default or repo.branch or "main").removeprefix("refs/heads/")
    if not (told or known.local_default) and names and (len(names) > 1 or not upstream.fetches_all(repo, "origin")):
        return Choice(None, "as by default, since git has not told this clone the default branch", [_ASK])
    others = sorted(set(filter(None, map(_pattern, names - {default}))))
    if not others and (told or default in ("main", "master")):
        advice = ["If work is merged into another branch too, list them all under `protected`."]
        return Choice(None, f"{default} and every tag, as by default", advice)
    named = [default, *({"develop"} & set(others))]
    advice = [f"What {' or '.join(named)} has is not judged again, so have the forge require the check there."]
    return Choice(
        [default, *others, "refs/tags/*"], f"{listed([default, *others], 20)} and every tag", advice, _COMMENT
    )


def _pattern(name: str) -> str:
    """Empty for a branch that is not to be protected. Only git-flow's `develop` is named plainly."""
    if series := re.match(_SERIES, name):
        return f"{series[0]}*" if "/" in series[0] else f"{series[0]}[0-9]*"
    return f"{name[:-1]}[{name[-1]}]" if re.fullmatch(_LONG_LIVED, name) else name * (name == "develop")
