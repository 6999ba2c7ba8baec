"""`protected`: the branches that work is merged into."""

import re

from ledgergate.install.project.survey import Choice, Survey, listed
from ledgergate.repo import upstream

_ALWAYS = ("main", "master")
_TAGS = "refs/tags/*"
_LONG_LIVED = ("trunk", "develop", "development", "devel", "integration", "staging", "production", "stable")
# Somebody's own branch may be called so, too. These count only where the team has them.
_IF_SHARED = ("dev", "next", "beta", "canary", "preprod", "prod", "qa", "uat", "release")
_SERIES = r"((?:releases?|stable|support|maintenance|maint)/).+|((?:release|stable)-v?)\d.*"
_VERSION = r"v?\d+(?:\.\d+)*\.x"


def find(survey: Survey) -> Choice:
    repo = survey.repo
    defaults = set(filter(None, [upstream.of(repo, None).default]))
    shared = {branch.name for branch in upstream.own_branches(repo)}
    local = {branch.name for branch in upstream.branches(repo, "")}
    if repo.branch and not repo.head:
        local.add(repo.branch.removeprefix("refs/heads/"))
    names = shared | local
    usual = [name for name in dict.fromkeys([*sorted(defaults), *_ALWAYS]) if name in names]
    only = names if len(names) == 1 and not defaults else set()  # Whatever it is called, it is the default branch.
    others = sorted({_pattern(name, name in (shared or local)) for name in names - {*usual}} - {""} | only - {*usual})
    if not others:
        reason = f"{listed(usual or _ALWAYS)} and every tag, as by default; no other integration branch was found"
        return Choice(None, reason, ["If work is merged into another branch too, list them all under `protected`."])
    value = [*(usual or _ALWAYS), *others, _TAGS]
    reason = f"{listed(value[:-1], 20)} and every tag, from the local and remote branches"
    return Choice(value, reason, comment="Only finished work may be pushed to these.")


def _pattern(name: str, is_shared: bool) -> str:
    """What stands for an integration branch and its like. Empty for any other branch."""
    if name in _LONG_LIVED or (is_shared and (name in _IF_SHARED or re.fullmatch(_VERSION, name))):
        return name
    if series := re.fullmatch(_SERIES, name):
        return f"{series[1]}*" if series[1] else f"{series[2]}[0-9]*"
    return ""
