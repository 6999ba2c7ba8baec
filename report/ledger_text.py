"""A ledger's Markdown as the plain words of a report."""

import textwrap

from ..ledger import inline, secrets
from ..ledger.reader import Ledger
from ..repo.errors import LedgergateError

_PIECE = 900  # `inline.plain` reads no more than 1,000 characters at a time


def plain(markdown: str) -> str:
    """Return all of the words, however many, without markup and without secrets."""
    pieces = textwrap.wrap(secrets.mask(markdown), _PIECE, break_long_words=False, break_on_hyphens=False)
    return " ".join(inline.plain(piece) if len(piece) <= _PIECE else piece for piece in pieces)


def read(ledger: Ledger, name: str) -> str:
    """Return the text of a ledger's file. One that can't be read is empty here, and the judge has a finding for it."""
    try:
        return ledger.location.files.text(ledger.location.path(name)) or ""
    except LedgergateError:
        return ""
