"""What a command printed, or was given, made fit to store: no secrets, and no terminal codes."""

import os
import re

from ..ledger import secrets

_SECRET_NAME = r"(?i:passw(?:or)?d|secret|token|(?:api|access|private)[_-]?key)"
_TERMINAL_CODES = r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*\x07?|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]"


def _known_secrets() -> list[str]:
    """Return the values of the environment variables that are named like secrets, the longest first."""
    values = (value for name, value in os.environ.items() if re.search(_SECRET_NAME, name))
    return sorted((value for value in values if len(value) >= 8 and not os.path.exists(value)), key=len, reverse=True)


def mask(text: str) -> str:
    for value in _known_secrets():
        text = text.replace(value, secrets.MASK)
    return secrets.mask(text)


def clean(text: str) -> str:
    return mask(re.sub(_TERMINAL_CODES, "", text))


def arguments(command: list[str]) -> list[str]:
    """Return a command with its secrets masked, and with them the value of an option such as `--token`."""
    is_value = [False, *(bool(re.fullmatch(rf"--[\w-]*{_SECRET_NAME}", word)) for word in command)]
    return [
        secrets.MASK if hidden and not word.startswith("-") else mask(word)
        for word, hidden in zip(command, is_value, strict=False)
    ]
