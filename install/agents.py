"""Hooking into an agent harness: its settings or our extension, and the skill."""

import os
from collections.abc import Iterable
from functools import partial
from importlib import resources

from ..repo import files
from ..repo.errors import LedgergateError
from . import agent_settings, calls, scripts
from .agent_settings import MARK
from .harnesses import HARNESSES
from .journal import Journal


def _shipped(name: str) -> str:
    return resources.files("ledgergate.install").joinpath(name).read_text(encoding="utf-8")


def _own_files(root: str, name: str) -> dict[str, bytes]:
    """Return the content of each file that is wholly ours: the skill, and any extension."""
    harness = HARNESSES[name]
    found = {f"{harness.skills}/ledgergate/SKILL.md": _shipped("SKILL.md")}
    if harness.extension:
        call = _shipped("extensions/call.js")
        blanks = {"@HARNESS@": name, "@IS_INSTALLED@": calls.IS_INSTALLED, "@NOT_HERE@": calls.NOT_HERE}
        for blank, value in blanks.items():
            call = call.replace(blank, value)
        found[harness.file] = f"{call}\n{_shipped(f'extensions/{harness.extension}')}"
    return {os.path.join(root, path): content.encode() for path, content in found.items()}


def install(journal: Journal, names: Iterable[str]) -> None:
    # Every file is read before any is written, so that a fault in one changes nothing.
    for path, content in [pair for name in names for pair in due(journal, name).items()]:
        journal.write(path, content)


def due(journal: Journal, name: str) -> dict[str, bytes]:
    """Return what to write, by its path. A skill or an extension that is there already is the team's, and stays."""
    harness, path = HARNESSES[name], os.path.join(journal.repo.root, HARNESSES[name].file)
    own = _own_files(journal.repo.root, name)
    found = {path: content for path, content in own.items() if not (files.read_bytes(path) or b"").strip()}
    if harness.hooks:
        return {path: journal.edited(path, partial(agent_settings.with_ours, name=name)), **found}
    if path not in found and MARK.encode() not in (files.read_bytes(path) or b""):
        raise LedgergateError(f"{harness.file} is there, and does not call ledgergate", fix="rename it")
    return found


def own_files(root: str, names: Iterable[str]) -> list[str]:
    """Return the paths, from the root, of the files that these harnesses need."""
    paths = (path for name in names for path in (os.path.join(root, HARNESSES[name].file), *_own_files(root, name)))
    return sorted({os.path.relpath(path, root).replace(os.sep, "/") for path in paths})


def remove_leftovers(journal: Journal) -> None:
    """Take our hooks out of files that were edited since the install, or that came with a clone."""
    for name, harness in HARNESSES.items():
        path = os.path.join(journal.repo.root, harness.file)
        if harness.hooks and MARK in scripts.read(path):
            journal.replace(path, journal.edited(path, partial(agent_settings.without_ours, name=name)))
        for path, content in _own_files(journal.repo.root, name).items():
            if (files.read_bytes(path) or b"").replace(b"\r\n", b"\n") == content:
                journal.replace(path, None)
