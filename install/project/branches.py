"""`protected`: the branches that work is merged into. One that is named there is trusted, so few are."""

import re

from ledgergate.install.project.survey import Choice, Survey, listed
from ledgergate.repo import upstream

_LONG_LIVED = (
    r"trunk|dev|devel(?:op|opment)?|next|integration|staging|prod(?:uction)?|stable|release|v?\d+(?:\.\d+)*\.x"
)
_SERIES = r"(?:releases?|stable|support|maintenance|maint)/|(?:release|stable)-v?(?=\d)"


def find(survey: Survey) -> Choice:
    repo, known = survey.repo, upstream.of(survey.repo, None)
    names = {one.name for one in upstream.branches(repo, upstream.home(repo) or "") or upstream.branches(repo, "")}
    default = known.default or (known.local_default or repo.branch or "main").removeprefix("refs/heads/")
    others = {name for name in names if re.fullmatch(_LONG_LIVED, name)} - {default}
    others |= {
        f"{one[0]}*" if "/" in one[0] else f"{one[0]}[0-9]*" for name in names if (one := re.match(_SERIES, name))
    }
    if not others and (known.default or default in ("main", "master")):
        advice = ["If work is merged into another branch too, list them all under `protected`."]
        return Choice(None, f"{default} and every tag, as by default", advice)
    value, comment = [default, *sorted(others), "refs/tags/*"], "Only finished work may be pushed to these."
    return Choice(value, f"{listed(value[:-1], 20)} and every tag (from the branches)", comment=comment)
