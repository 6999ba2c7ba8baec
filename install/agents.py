"""Hooking into an agent harness: its settings or our extension, and the skill."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from functools import partial
from importlib import resources

from ledgergate.install import agent_settings, calls
from ledgergate.install.agent_settings import MARK
from ledgergate.install.harnesses import HARNESSES
from ledgergate.install.journal import Journal
from ledgergate.repo import files, text
from ledgergate.repo.errors import LedgergateError

# The `_wording` of each skill and extension that a release has installed. A clone may have any of them.
_RELEASED = {
    "c0051183e3e4e45005302ea2264f8aded27a2555c961acad334fa6ab8598c85e",
    "8c4eb6927c69805e317b90b82fda24137f91bc3ce7a39402a4532a5df3b02470",
    "93035e386586ca4dbfb516ab8545feb72f325061e363fd1b8d63ffbc1d071442",
}


def _shipped(name: str) -> str:
    return resources.files("ledgergate.install").joinpath(name).read_text(encoding="utf-8")


def _own_files(root: str, name: str) -> dict[str, bytes]:
    """The files that are wholly ours, by their paths."""
    harness = HARNESSES[name]
    found = {f"{harness.skills}/ledgergate/SKILL.md": _shipped("SKILL.md")}
    if harness.extension:
        call = _shipped("extensions/call.js")
        blanks = {"@HARNESS@": name, "@IS_INSTALLED@": calls.IS_INSTALLED, "@NOT_HERE@": calls.NOT_HERE}
        for blank, value in blanks.items():
            call = call.replace(blank, value)
        found[harness.file] = f"{call}\n{_shipped(f'extensions/{harness.extension}')}"
    return {os.path.join(root, path): content.encode() for path, content in found.items()}


def _wording(path: str, content: bytes) -> str:
    """A digest that leaves out what a formatter or a checkout changes."""
    layout = rb"""[\s'"();,]""" if path.endswith(".js") else rb"[\s\\*_-]|\d+\."
    return hashlib.sha256(re.sub(layout, b"", content)).hexdigest()


def _is_outdated(path: str, today: bytes) -> bool:
    found = _wording(path, files.read_bytes(path) or b"")
    return found in _RELEASED and found != _wording(path, today)


def install(journal: Journal, names: Iterable[str]) -> None:
    """Nothing is written until every file has been read."""
    due = {path: content for name in names for path, content in _due(journal, name)}
    for path, content in due.items():
        journal.write(path, content)


def _due(journal: Journal, name: str) -> Iterator[tuple[str, bytes]]:
    """A skill or an extension that the team has reworded is theirs."""
    harness, path = HARNESSES[name], os.path.join(journal.repo.root, HARNESSES[name].file)
    if harness.hooks:
        yield path, journal.edited(path, partial(agent_settings.with_ours, name=name))
    elif (present := files.read_bytes(path)) and present.strip() and MARK.encode() not in present:
        raise LedgergateError(f"{harness.file} is there, and does not call ledgergate", fix="rename it")
    for path, content in _own_files(journal.repo.root, name).items():
        if not (files.read_bytes(path) or b"").strip():
            yield path, content


def _settings_with_ours(root: str, name: str) -> str | None:
    path = os.path.join(root, HARNESSES[name].file)
    return path if HARNESSES[name].hooks and MARK in text.readings(files.read_bytes(path) or b"")[0] else None


def bring_up_to_date(journal: Journal) -> None:
    """Of every harness that was set up. Settings that can't be read are left for `doctor` to name."""
    for name in HARNESSES:
        if settings := _settings_with_ours(journal.repo.root, name):
            old = files.read_bytes(settings) or b""
            try:
                new = text.edit(old, partial(agent_settings.renewed, name=name))
            except LedgergateError:
                continue
            journal.write(settings, new)
        for path, content in _own_files(journal.repo.root, name).items():
            if _is_outdated(path, content):
                journal.write(path, content)


def outdated_skills(root: str) -> Iterator[str]:
    """A line on each skill that was reworded before there was `finish`, and so could not be renewed."""
    for folder, name in {harness.skills: name for name, harness in reversed(HARNESSES.items())}.items():
        path = f"{folder}/ledgergate/SKILL.md"
        if (skill := files.read_bytes(os.path.join(root, path))) and b"finish --" not in skill:
            yield f"{path} has your edits, and was left as it is. It does not tell agents to run `ledgergate finish`."
            yield f"For today's text, move it away and run `ledgergate install --agent {name}`."


def edited_extensions(root: str) -> list[str]:
    """After `uninstall`, which leaves them."""
    paths = (harness.file for harness in HARNESSES.values() if harness.extension)
    return [path for path in paths if MARK.encode() in (files.read_bytes(os.path.join(root, path)) or b"")]


def remove_leftovers(journal: Journal) -> None:
    """From files that were edited since, or that came with a clone."""
    for name, harness in HARNESSES.items():
        if settings := _settings_with_ours(journal.repo.root, name):
            old = files.read_bytes(settings) or b""
            try:
                journal.replace(settings, text.edit(old, partial(agent_settings.without_ours, name=name)))
            except LedgergateError as error:
                raise error.at(harness.file) from None
        for path, content in _own_files(journal.repo.root, name).items():
            if _wording(path, files.read_bytes(path) or b"") in {_wording(path, content), *_RELEASED}:
                journal.replace(path, None)
