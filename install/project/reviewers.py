"""`reviewers`: those that the user names, or else the programs that are installed."""

import difflib
import shutil
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from ...repo import declared, yaml
from ...repo.declared import COMMAND, PERSON, PROGRAMS, Reviewer
from ...repo.errors import LedgergateError
from .survey import Choice, listed

COMMENT = "Who may give a ship. The first that is not the builder's model is asked."
_NO_MODEL = "Add `model: NAME` below `command`, or have it answer with `model`. Else it may review its own work."
_BY_PERSON = "`ledgergate review ship --by NAME`"


def from_flag(typed: str) -> Any:
    """Return the config's entry for `--reviewer`: a known name, a mapping, or else a command."""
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
    """Return an entry as the config reads it, or raise its fault."""
    return declared.reviewers([entry], defaultdict(int))[0]


def name_of(entry: Any) -> str:
    return str(entry if isinstance(entry, str) else entry.get(COMMAND) or entry.get("use"))


def find() -> Choice:
    """Choose the installed programs, and last a person, for a teammate who has none of them."""
    comment = f"{COMMENT} A person reviews with {_BY_PERSON}."
    if programs := list(filter(shutil.which, PROGRAMS)):
        advice = f"Where no program can review, a person may, with {_BY_PERSON}. To forbid that, take `{PERSON}` out."
        return Choice([*programs, PERSON], f"{listed(programs)} (from PATH), or else a person", [advice], comment)
    advice = f"A person reviews with {_BY_PERSON}. For a model: `ledgergate init --reviewer NAME_OR_COMMAND`"
    return Choice([PERSON], f"a person, since none of {listed(PROGRAMS)} is on PATH", [advice], comment)


def advice_on(named: Sequence[Any]) -> list[str]:
    has_no_model = any(isinstance(entry, dict) and COMMAND in entry and not entry.get("model") for entry in named)
    return [_NO_MODEL] if has_no_model else []
