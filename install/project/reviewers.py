"""`reviewers`: those that the user names, or else the programs that are installed."""

import difflib
import os
import shutil
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from ...repo import declared, yaml
from ...repo.declared import COMMAND, PERSON, PROGRAMS, Reviewer
from ...repo.errors import LedgergateError
from .survey import Choice, Survey, listed

COMMENT = "Who may give a ship. The first that is not the builder's model is asked."
_NO_MODEL = "Add `model: NAME` below `command`, or have it answer with `model`. Else it may review its own work."
_BY_PERSON = "`ledgergate review ship --by NAME`"


def from_flag(typed: str) -> Any:
    """As the config has it: a known name, a mapping, or else a command."""
    text, known = typed.strip(), (*PROGRAMS, PERSON)
    if text.lower() in known:
        return text.lower()
    if text.startswith("{") and text[1:].lstrip().startswith((f"{COMMAND}:", "use:", "model:", "timeout:")):
        return yaml.load(text)[0]
    close = difflib.get_close_matches(text.lower(), known, n=1, cutoff=0.75)
    if close and text.isalpha() and not shutil.which(text):
        raise LedgergateError(f"it is no known reviewer and no program on PATH; did you mean {close[0]!r}?")
    return {COMMAND: text}


def as_declared(entry: Any) -> Reviewer:
    """Raises what the config would raise for it."""
    return declared.reviewers([entry], defaultdict(int))[0]


def name_of(entry: Any) -> str:
    return str(entry if isinstance(entry, str) else entry.get(COMMAND) or entry.get("use"))


def find() -> Choice:
    """A person comes last, for the teammate who has none of the programs, and for when none can answer."""
    comment = f"{COMMENT} A person reviews with {_BY_PERSON}."
    if programs := list(filter(shutil.which, PROGRAMS)):
        advice = f"Where no program can review, a person may, with {_BY_PERSON}. To forbid that, take `{PERSON}` out."
        return Choice([*programs, PERSON], f"{listed(programs)} (from PATH), or else a person", [advice], comment)
    advice = f"A person reviews with {_BY_PERSON}. For a model: `ledgergate init --reviewer NAME_OR_COMMAND`"
    return Choice([PERSON], f"a person, since none of {listed(PROGRAMS)} is on PATH", [advice], comment)


def advice_on(survey: Survey, named: Sequence[Any]) -> list[str]:
    advice = []
    for entry in (entry for entry in named if name_of(entry) != PERSON):
        program = next((word for word in name_of(entry).split() if "=" not in word), "cd")
        if os.path.isabs(program):
            advice.append(f"Teammates may not have {program}. A path inside the repository works for all.")
        elif program != "cd" and not (survey.is_on_disk(program) or shutil.which(program)):
            advice.append(f"{program} is not on PATH or in the repository's root. Get it before `finish`.")
        advice += [_NO_MODEL] if isinstance(entry, dict) and COMMAND in entry and not entry.get("model") else []
    return list(dict.fromkeys(advice))
