"""Merge conflicts in a ledger's files: finding one, and joining its two sides so that neither's record is lost."""

import re

from ..repo.errors import LedgergateError
from . import rounds
from .pins import Pins

_HUNK = r"(?ms)^<{7} [^\n]*\n(.*?)(?:^\|{7}[^\n]*\n.*?)?^={7}\r?\n(.*?)^>{7} [^\n]*\n?"
_SECTION = r"(?m)^(?=## )"
_NUMBER = r"\A## D-(\d{1,9})"


class Conflict(LedgergateError):
    pass


def line_of(text: str) -> int | None:
    """Return the line on which the first conflict begins."""
    found = re.search(r"(?m)^<{7} ", text) if "<<<<<<< " in text and "\n>>>>>>> " in text else None
    return text.count("\n", 0, found.start()) + 1 if found else None


def refuse(text: str) -> None:
    if line := line_of(text):
        raise Conflict("the file has merge conflict markers", line=line, fix="ledgergate mend")


def sides(text: str) -> tuple[str, str]:
    """Return our text and theirs."""
    return re.sub(_HUNK, r"\1", text), re.sub(_HUNK, r"\2", text)


def with_all_lines(text: str) -> str:
    """Return the text with our lines of each conflict, and then those that only they have."""

    def both(hunk: re.Match[str]) -> str:
        ours = hunk[1].splitlines(keepends=True)
        return "".join([*ours, *(line for line in hunk[2].splitlines(keepends=True) if line not in ours)])

    return re.sub(_HUNK, both, text)


def with_all_sections(ours: str, theirs: str) -> str:
    """Return our text, and then the sections that only they have. A decision gets a new number if its own is taken."""
    known = {section.strip() for section in re.split(_SECTION, ours)}
    for section in re.split(_SECTION, theirs):
        if section.strip() and section.strip() not in known:
            taken = [int(number) for number in re.findall(r"(?m)^## D-(\d{1,9})", ours)]
            if (own := re.match(_NUMBER, section)) and int(own[1]) in taken:
                section = f"## D-{max(taken) + 1:03}{section[own.end() :]}"
            ours = f"{ours.rstrip()}\n\n{section.strip()}\n".lstrip()
    return ours


def joined_pins(ours: Pins, theirs: Pins) -> Pins:
    """Return our pins, with their rounds, failures and builders. A block that neither side lifted comes last."""
    standing = rounds.never_lifted([ours.rounds, theirs.rounds])
    shared = [one for one in ours.rounds if one in theirs.rounds]
    apart = [one for one in (*theirs.rounds, *ours.rounds) if one not in shared]
    seen = {label: (*ours.seen.get(label, ()), *theirs.seen.get(label, ())) for label in {**ours.seen, **theirs.seen}}
    # What a ship pinned goes with that ship, and ours is the later one here.
    has_our_ship = any(one.verdict == rounds.SHIP and one in apart for one in rounds.of_stage(ours.rounds, rounds.CODE))
    reviewed = ours if has_our_ship else theirs
    return ours._replace(
        review=reviewed.review,
        includes=reviewed.includes,
        rounds=(*(one for one in (*shared, *apart) if one not in standing), *standing),
        runs={**theirs.runs, **ours.runs},
        commits=tuple(dict.fromkeys([*ours.commits, *theirs.commits])),
        seen={label: tuple(dict.fromkeys(models)) for label, models in seen.items()},
        failures=tuple(dict.fromkeys([*ours.failures, *theirs.failures])),
        tried={**theirs.tried, **ours.tried},
        waived=tuple(dict.fromkeys([*(ours.waived or ()), *(theirs.waived or ())])),
    )
