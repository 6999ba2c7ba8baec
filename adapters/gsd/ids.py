"""Phase numbers: `2`, `02.1`, `2A`, `2-01` and names of a project's own. The code in `CK-02` is dropped."""

import re

from .. import vocabulary

PHASE_WORD = f"{vocabulary.PHASE_WORD}|fáze|etapa|étape|페이즈|giai đoạn"
NUMBER = r"\d{1,9}[A-Za-z]?(?:\.\d{1,9}[A-Za-z]?){0,5}"
_CODE = r"[A-Za-z][A-Za-z0-9_.]{0,30}"  # of a project, perhaps with a milestone
BRACKET = rf"\[{_CODE}\]"
# An id in prose. What follows a hyphen is a part of it only as two digits.
ID = rf"(?:{_CODE}-)?(?P<number>[A-Za-z]{{0,3}}{NUMBER}(?:-\d\d(?:\.\d{{1,9}})?){{0,3}})(?![A-Za-z0-9])"
_DATED = r"\d{4}-\d\d-\d\d|\d{6}"
_FOLDER_WORD = rf"(?i)^(?:{PHASE_WORD})[-_ ]?(?=\d)"
_STEM = 4  # letters that make two words alike
_FILLER = {"and", "the", "for", "with", "phas"}


def normal(number: str) -> str:
    """Return a number without its padding: `02` and `2` are one phase, as are `02-01` and `2-01`."""
    first, *rest = re.sub(r"(?<!\d)0+(?=\d)", "", number.upper()).split("-")
    return "-".join((first, *(re.sub(r"^\d(?!\d)", r"0\g<0>", part) for part in rest)))


def shortenings(number: str) -> list[str]:
    """Return the phases that a number may mean: `2-01` is a phase of milestone 2, or else plan 1 of phase 2."""
    parts = normal(number).split("-")
    return ["-".join(parts[:end]) for end in range(len(parts), 0, -1)]


def in_name(name: str) -> list[str]:
    """Return the phases that a folder's or file's name may start with, the longest first."""
    name = re.sub(_FOLDER_WORD, "", name)
    found = re.match(rf"(?:{BRACKET})?{ID}", name)
    return shortenings(found["number"]) if found and not re.match(_DATED, found["number"]) else []


def _stems(name: str) -> set[str]:
    return {word[:_STEM] for word in re.findall(r"[a-z]{2,}", re.sub(BRACKET, "", name).lower())} - _FILLER


def likeness(name: str, other: str) -> int:
    """Return how many words two names of a phase share, or -1 if both have words and share none."""
    ours, theirs = _stems(name), _stems(other)
    return len(ours & theirs) or (-1 if ours and theirs and name.isascii() and other.isascii() else 0)
