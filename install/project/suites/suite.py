"""A project's tests, and what every kind of project asks about a command."""

import re
from typing import NamedTuple

from ledgergate.adapters import places
from ledgergate.install.project.survey import Survey
from ledgergate.repo.snapshot import join

_IDLE = r"(?:echo|printf|true|false|exit|:)(?:\s.*)?"
_SWALLOWED = r"(?:\|\|\s*(?:true|:|exit 0|echo\b[^;&|]*)|;\s*(?:true|exit 0))\s*$"


class Suite(NamedTuple):
    command: str  # to be run in the project's folder
    source: str  # the file that shows it
    problem: str = ""  # why it is not declared: it could not pass, or could not fail
    program: str = ""  # what it needs on PATH
    output: tuple[str, ...] = ()  # folders that it writes, which git should ignore
    covers_below: bool = False  # it also runs the tests of the projects of its kind below its folder

    remark: str = ""


class Place(NamedTuple):
    """A project's folder."""

    survey: Survey
    folder: str
    paths: list[str]  # from the folder on, without those of the projects of the same kind below it

    def path(self, name: str) -> str:
        return join(self.folder, name)

    def has(self, name: str) -> bool:
        return self.survey.has(self.path(name))

    def text(self, name: str) -> str:
        return self.survey.peek(self.path(name))

    def upwards(self, name: str) -> list[str]:
        """The files of this name, here and in the folders above, the nearest first."""
        return [path for folder in places.ancestors(self.path(name)) if self.survey.has(path := join(folder, name))]


def why_it_proves_nothing(script: str) -> str:
    """Empty for a shell script that may pass and may fail."""
    bare = re.sub(r"'[^']*'|\"[^\"]*\"", "text", script).strip()
    steps = [step.strip() for step in re.split(r"&&|\|\||[;\n]", bare) if step.strip()]
    if all(re.fullmatch(_IDLE, step) for step in steps):
        return "runs no test"
    return "hides a failure" if re.search(_SWALLOWED, bare) else ""
