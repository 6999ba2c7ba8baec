"""A YAML file of the user's, changed at one top-level key. The lines of every other key keep their bytes."""

import contextlib
import io
import re
import textwrap
from collections.abc import Callable
from typing import Any

from ..repo import text as texts
from ..repo import yaml
from ..repo.errors import LedgergateError
from . import marked


def document(text: str) -> Any:
    """A mapping that knows its lines and comments. Managers' configs use anchors and tags, so it is read in full."""
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    yaml.check_size(readable := texts.normalize(text))
    reader = YAML(typ="rt", pure=True)
    reader.preserve_quotes = True
    try:
        found = reader.load(readable)
    except YAMLError as error:
        raise yaml.invalid(error) from None
    if not isinstance(found or {}, dict):
        raise LedgergateError("expected `key: value` lines", line=1)
    return found or {}


def quoted(value: Any) -> Any:
    """With double quotes on each text that could be read as something else, as prettier and yamllint want it."""
    from ruamel.yaml.scalarstring import DoubleQuotedScalarString

    if isinstance(value, dict):
        return {key: quoted(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return list(map(quoted, value))
    is_doubtful = r"(?i)^(?:y|n|yes|no|on|off|true|false|null)$|^[^a-z_/.]|: | #|\[|[^ -~]"
    needs_quotes = isinstance(value, str) and re.search(is_doubtful, value)
    return DoubleQuotedScalarString(value) if needs_quotes else value


def change(text: str, key: str, new: Callable[[Any], Any], remark: str = "") -> str:
    """`new` makes the key's value from the old one, which it may edit. A new key goes last, below the `remark`."""
    whole, lines = document(text), texts.split_lines(text)
    is_new = key not in whole
    start, end = (len(lines), len(lines)) if is_new else _lines_of(whole, key, lines)
    whole[key] = new(whole.get(key))
    with contextlib.suppress(LedgergateError):
        part = document("".join(lines[start:end]))
        part[key] = new(part.get(key))
        comment = "".join(f"# {line}\n" for line in textwrap.wrap(remark, 78))
        gap = "\n" if lines and lines[-1].strip() else ""
        added = texts.insert_lines(text, end, (gap + comment) * is_new + _dump(part))
        changed = "".join(lines[:start]) + added[len("".join(lines[:end])) :].lstrip("" if is_new else "\r\n")
        if dict(document(changed)) == dict(whole):
            return changed
    return _dump(whole).replace("\n", texts.line_ending(text))  # It is in flow style, or an anchor ties two keys.


def add_to_list(text: str, key: str, item: str) -> str:
    """Append lines to a list, between our markers. A list in flow style gets the item without them."""
    before, lines = document(text), texts.split_lines(text)
    if not isinstance(before.get(key) or [], list):
        raise LedgergateError(f"`{key}` must be a list", line=before.lc.key(key)[0] + 1)
    if key in before:
        start, end = _lines_of(before, key, lines)
        lines[start] = re.sub(r":[ \t]*\[[ \t]*\]", ":", lines[start])
        first = re.search(r"(?m)^( *)- ", "".join(lines[start:end]))
        changed = texts.insert_lines("".join(lines), end, marked.block(item, first[1] if first else "  "))
    else:
        changed = texts.insert_lines(text, None, marked.block(f"{key}:\n{textwrap.indent(item, '  ')}"))
    added = document(f"list:\n{item}")["list"]
    with contextlib.suppress(LedgergateError):
        if dict(document(changed)) == {**before, key: [*(before.get(key) or []), *added]}:
            return changed
    return change(text, key, lambda old: [*(old or []), *added])


def _lines_of(whole: Any, key: str, lines: list[str]) -> tuple[int, int]:
    """From the key's line to the last of its value. The comments after that are about the next key."""
    start = whole.lc.key(key)[0]
    end = next((at for at in range(start + 1, len(lines)) if re.match(r"[^\s#-]|---", lines[at])), len(lines))
    return start, max(at for at in range(start, end) if at == start or not re.match(r"\s*$|#", lines[at])) + 1


def _dump(mapping: Any) -> str:
    from ruamel.yaml import YAML

    out, writer = io.StringIO(), YAML(typ="rt", pure=True)
    writer.indent(mapping=2, sequence=4, offset=2)
    writer.width = 1 << 20
    writer.dump(mapping, out)
    return out.getvalue()
