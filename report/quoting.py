"""Names as a shell must be given them, in a command that is printed for the user to run."""

import os
import re
import shlex

from .terminal import ACTED_ON


def word(text: str) -> str:
    """On one line, and in ASCII where the name has a byte that a terminal can't show."""
    if not ACTED_ON.search(text):
        return shlex.quote(text)
    return "$'" + re.sub(rb"[^ -~]|['\\[]", lambda m: b"\\x%02x" % m[0][0], os.fsencode(text)).decode() + "'"
