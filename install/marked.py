"""Our own lines in a user's file, between two marker comments."""

import re

BEGIN, END = "# >>> ledgergate", "# <<< ledgergate"


def block(body: str, indent: str = "") -> str:
    """Return lines between our markers. The last is not indented: yamllint wants a comment in line with the next."""
    return "".join(f"{indent}{line}\n" for line in (BEGIN, *body.rstrip("\n").split("\n"))) + f"{END}\n"


def strip(text: str) -> str:
    return re.sub(rf"(?ms)^[ \t]*{BEGIN}\r?\n.*?^[ \t]*{END}(?:\r?\n|\Z)", "", text)
