"""JSON in few lines, laid out as prettier leaves it, so that a commit hook which runs that changes nothing."""

import json
from typing import Any

_WIDTH = 80


def dumps(value: Any) -> str:
    return _block("", "", value, "")


def _block(indent: str, key: str, value: Any, comma: str) -> str:
    line = f"{indent}{key}{_in_one_line(value)}{comma}"
    if len(line) <= _WIDTH or not (value and isinstance(value, dict | list | tuple)):
        return f"{line}\n"
    if isinstance(value, dict):
        (opening, closing), members = "{}", [(f"{json.dumps(name)}: ", member) for name, member in value.items()]
    else:
        (opening, closing), members = "[]", [("", member) for member in value]
    inner = (_block(f"{indent}  ", *member, "," if n < len(members) else "") for n, member in enumerate(members, 1))
    return f"{indent}{key}{opening}\n{''.join(inner)}{indent}{closing}{comma}\n"


def _in_one_line(value: Any) -> str:
    """Return a value in one line, or a line that is too long where it may not stand in one."""
    if not (value and isinstance(value, dict | list | tuple)):
        return json.dumps(value)
    is_table = len(value) > 1 and all(isinstance(member, dict) and len(member) > 1 for member in value)
    if is_table or len(value) > _WIDTH:
        return " " * _WIDTH
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{json.dumps(name)}: {_in_one_line(one)}" for name, one in value.items()) + " }"
    return "[" + ", ".join(map(_in_one_line, value)) + "]"
