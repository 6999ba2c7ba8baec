"""The agent harnesses. Their files are committed, so only one that the project itself uses gets them unasked."""

import os
import shutil
from collections.abc import Sequence

from ledgergate.install import agent_doctor, agent_settings
from ledgergate.install.harnesses import HARNESSES
from ledgergate.install.project.survey import Choice, Survey, listed
from ledgergate.repo import files, text
from ledgergate.repo.errors import LedgergateError

_SIGNS = {
    "claude": ("CLAUDE.md", ".claude"),
    "codex": (".codex",),
    "gemini": ("GEMINI.md", ".gemini"),
    "cursor": (".cursor", ".cursorrules"),
    "pi": (".pi",),
    "omp": (".omp",),
    "opencode": (".opencode", "opencode.json", "opencode.jsonc"),
}
_SHARED_SIGN = "AGENTS.md"  # Codex has no other file of instructions, but many harnesses read this one.


def find(survey: Survey, named: Sequence[str]) -> Choice:
    """The value is the harnesses to install."""
    chosen, present, advice = dict.fromkeys(named, "--agent"), [], []
    for name, harness in HARNESSES.items():
        sign, settings = _sign(survey, name), harness.file
        if name in named:
            _check(survey, name)
        elif sign and survey.is_adopted and not survey.is_ignored(settings):
            is_in = "ledgergate" in _settings(survey, settings)
            present += [name] if is_in else []
            advice += [] if is_in else [f"{sign} is here. To hook into {name}: `ledgergate init --agent {name}`"]
        elif sign:
            _check(survey, name)  # A broken file stops us before anything is written.
            chosen[name] = sign
        elif shutil.which(name):
            advice.append(f"{name} is installed. If the team uses it here: `ledgergate init --agent {name}`")
    advice += agent_doctor.advice(chosen)
    if not (chosen or present or advice):
        advice.append(f"To hook into {listed(HARNESSES)}: `ledgergate init --agent NAME`")
    found = [*(f"{name} (from {sign})" for name, sign in chosen.items()), *(f"{name}, as before" for name in present)]
    return Choice(list(chosen), listed(found) or "none is hooked into", advice)


def _sign(survey: Survey, name: str) -> str | None:
    shared = [_SHARED_SIGN] if name == "codex" and shutil.which(name) else []
    return next(filter(survey.is_on_disk, [*_SIGNS.get(name, ()), *shared]), None)


def _check(survey: Survey, name: str) -> None:
    harness = HARNESSES[name]
    try:
        if harness.hooks:
            agent_settings.parse(_settings(survey, harness.file), name)
    except LedgergateError as error:
        raise error.at(harness.file) from None


def _settings(survey: Survey, path: str) -> str:
    try:
        return text.decode(files.read_bytes(os.path.join(survey.repo.root, path)) or b"")
    except LedgergateError as error:
        raise error.at(path) from None
