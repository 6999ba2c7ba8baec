"""Adding lines to the project's `.gitignore` or `.gitattributes`."""

import os
from collections.abc import Sequence

from ...repo import files, text
from ...repo.errors import LedgergateError
from .survey import Choice, Survey


def add_lines(survey: Survey, name: str, lines: Sequence[str]) -> Choice | None:
    """Add the lines at the end of the file. Where that is of no use, return what to tell the user instead."""
    if os.path.islink(path := os.path.join(survey.repo.root, name)):
        return Choice(None, f"is a link, which git does not read. Make it a file, with: {'; '.join(lines)}")
    old = files.read_bytes(path) or b""
    added = ("\n" if old.strip() else "") + "".join(f"{line}\n" for line in ("# For ledgergate", *lines))
    try:
        files.write_atomic(path, text.edit(old, lambda old: text.insert_lines(old, None, added)))
    except LedgergateError as error:
        raise (error.at(name) if error.line else error) from None
    return None
