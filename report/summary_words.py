"""A ledger's Markdown as the plain words of a report."""

import textwrap

from ..ledger import inline, layout, secrets
from ..ledger.reader import Ledger
from ..repo.errors import LedgergateError

RUN, TYPED = "run", "typed"  # how a claim came about: from a run that `pins.json` has, or from anyone's writing
_PIECE = 900  # `inline.plain` reads no more than 1,000 characters at a time


def plain(markdown: str) -> str:
    """All of it, however long."""
    pieces = textwrap.wrap(secrets.mask(markdown), _PIECE, break_long_words=False, break_on_hyphens=False)
    return " ".join(inline.plain(piece) if len(piece) <= _PIECE else piece for piece in pieces)


def file_of(ledger: Ledger, name: str = layout.SESSION) -> str:
    """Empty where it can't be read, which the judge tells of."""
    try:
        return ledger.location.files.text(ledger.location.path(name)) or ""
    except LedgergateError:
        return ""
