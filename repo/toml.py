"""TOML, with the line of a fault."""

import re
import sys
from typing import Any

from .errors import LedgergateError


def load(text: str) -> dict[str, Any]:
    if sys.version_info >= (3, 11):
        import tomllib
    else:
        import tomli as tomllib

    try:
        return dict(tomllib.loads(text))
    except (ValueError, RecursionError) as error:
        problem, _, place = str(error).partition(" (at ")
        line = re.match(r"line (\d+)", place)
        raise LedgergateError(f"not valid TOML: {problem}", line=int(line[1]) if line else 1) from None
