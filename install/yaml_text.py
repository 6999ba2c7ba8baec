"""The one editor of a user's YAML. ruamel.yaml finds the place and writes the new text, and all other bytes stay."""

import contextlib
import io
import re
import textwrap
from collections.abc import Sequence
from typing import Any

from ..repo import text, yaml
from ..repo.errors import LedgergateError
from . import marked

_NULL = (None, "", "~", "null")
_NEEDS_QUOTES = r"(?i)^(?:y|n|yes|no|on|off|true|false|null)$|^[^a-z_/.]|: | #|\[|[^ -~]"


def load(source: str) -> dict[str, Any]:
    """Return the mapping that a file holds, with every scalar as text."""
    found = yaml.load(text.normalize(source))[0] or {}
    if not isinstance(found, dict):
        raise LedgergateError("expected `key: value` lines", line=1)
    return found


def put(source: str, path: Sequence[str], value: Any, remark: str = "", is_marked: bool = False) -> str:
    """Return the text with a value at a path of keys. A scalar replaces what is there, and a list extends it.

    A new top-level key gets the `remark` above it. With `is_marked`, new lines go between our markers.
    """
    from ruamel.yaml import YAML

    addition = _nested(path, value)
    wanted = _merged(load(source), load(_dump(addition)))
    key, node, rest = None, YAML(typ="base", pure=True).compose(source), list(path)
    while rest and node and node.id == "mapping" and (pairs := [one for one in node.value if one[0].value == rest[0]]):
        (key, node), rest = pairs[0], rest[1:]
    changed = _edited(source, key, node, _nested(rest, value), remark, is_marked)
    with contextlib.suppress(LedgergateError):
        if load(changed) == wanted:
            return changed
    line = key.start_mark.line + 1 if key else 1
    raise LedgergateError(f"`{path[0]}` can't be edited as it is written", line=line, fix=f"add {_inline(addition)}")


def _edited(source: str, key: Any, node: Any, value: Any, remark: str, is_marked: bool) -> str:
    """Return the text with a value put into `node`, which belongs to `key`, or with no key is the whole document."""
    if key and node.id == "scalar" and not (node.value or node.style):  # An empty value has no marks of its own.
        start = end = source.index(":", key.end_mark.index) + 1
    else:
        start, end = (node.start_mark.index, node.end_mark.index) if node else (0, 0)
    is_replaced = key and (node.id == "scalar" or not node.value)
    if is_replaced and source[start:end].count("#") > str(node.value).count("#"):
        return source  # The edit would lose a comment.
    if getattr(node, "flow_style", False) and (node.value or not key):
        head = source[: end - 1].rstrip()
        comma = {",": " ", "{": ""}.get(head[-1], ", ")
        return head + comma + _inline(value)[1:-1] + source[len(head) :]
    if key and node.id == "scalar" and (isinstance(value, str) or node.value not in _NULL):
        new = _inline([value])[1:-1] if isinstance(value, str) else _inline(_merged(node.value, value))
        return source[:start] + (new if start < end else f" {new}") + source[len(source[:end].rstrip()) :]
    if not key:
        after, indent = None, ""
    elif node.value and node.id != "scalar":
        after, indent = _last_line(source, node), " " * node.start_mark.column
    else:
        source = source[:start].rstrip() + source[end:]  # Its `~` or `[]` makes way for lines.
        after, indent = key.start_mark.line + 1, " " * (key.start_mark.column + 2)
    lines = _dump(value, indents_lists=not key or len(indent) > key.start_mark.column)
    if remark and not key:
        comment = "".join(f"# {line}\n" for line in textwrap.wrap(remark, 78))
        lines = f"\n{comment}{lines}" if source.strip() else comment + lines
    return text.insert_lines(
        source, after, marked.block(lines, indent) if is_marked else textwrap.indent(lines, indent)
    )


def _last_line(source: str, node: Any) -> int:
    """Return the number of a block's last line. The comments after that are about what follows."""
    lines = text.split_lines(source[: node.end_mark.index].rstrip(" "))
    is_gap = re.compile(rf"\s*$| {{0,{node.start_mark.column}}}(?!{marked.END})#").match
    return max(number for number, line in enumerate(lines, 1) if not is_gap(line))


def _nested(path: Sequence[str], value: Any) -> Any:
    return {path[0]: _nested(path[1:], value)} if path else value


def _merged(old: Any, new: Any) -> Any:
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {key: _merged(old.get(key), value) for key, value in new.items()}
    if isinstance(new, list) and old not in _NULL:
        return [*old, *new] if isinstance(old, list) else [old, *new]
    return new


def _styled(value: Any) -> Any:
    """Return a value with double quotes on each text that could be misread, as prettier and yamllint want them."""
    from ruamel.yaml.scalarstring import DoubleQuotedScalarString, LiteralScalarString

    if isinstance(value, dict):
        return {key: _styled(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return list(map(_styled, value))
    if isinstance(value, str) and re.fullmatch(r"\w[ -~\n]*[!-~]\n", value, re.ASCII):
        return LiteralScalarString(value)
    return DoubleQuotedScalarString(value) if isinstance(value, str) and re.search(_NEEDS_QUOTES, value) else value


def _inline(value: Any) -> str:
    return _dump(value, is_flow=True).strip()


def _dump(value: Any, indents_lists: bool = True, is_flow: bool = False) -> str:
    from ruamel.yaml import YAML

    out, writer = io.StringIO(), YAML(typ="rt", pure=True)
    if indents_lists:
        writer.indent(mapping=2, sequence=4, offset=2)
    writer.width, writer.default_flow_style = 1 << 20, is_flow
    writer.dump(_styled(value), out)
    return textwrap.dedent(out.getvalue())
