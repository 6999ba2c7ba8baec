"""The agent harnesses. Their files are committed, so only one that the project itself uses gets them unasked."""

import os
import shutil
from collections.abc import Sequence

from ...repo.errors import LedgergateError
from .. import agents, scripts
from ..harnesses import HARNESSES, conditions
from ..journal import Journal
from .survey import Choice, Survey, listed

# Beside each one's own folder, such as `.claude`.
_SIGNS = {"claude": ["CLAUDE.md"], "gemini": ["GEMINI.md"], "cursor": [".cursorrules"], "opencode": ["opencode.json"]}


def find(survey: Survey, named: Sequence[str]) -> Choice:
    """Choose the harnesses to install: those named, and those whose files the project has."""
    chosen, advice = dict.fromkeys(named, "--agent"), []
    for name in (name for name in HARNESSES if name not in named):
        sign = next(filter(survey.is_on_disk, [*_SIGNS.get(name, ()), f".{name}"]), None)
        is_in = "ledgergate" in scripts.read(os.path.join(survey.repo.root, HARNESSES[name].file))
        if is_in or (sign and not survey.is_adopted):
            try:
                agents.due(Journal(survey.repo), name)
                chosen[name] = sign or HARNESSES[name].file
            except LedgergateError as error:
                advice.append(f"{error}. Correct it, and run: ledgergate init --agent {name}")
        elif sign or shutil.which(name):
            advice.append(f"If the team uses {name} here: ledgergate init --agent {name}")
    advice += conditions(chosen)
    if not (chosen or advice):
        advice.append(f"To hook into {listed(HARNESSES, 9)}: ledgergate init --agent NAME")
    return Choice(list(chosen), listed(f"{name} (from {sign})" for name, sign in chosen.items()) or "none", advice)
