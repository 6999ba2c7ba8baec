"""Adding to the text of a config. Every other byte stays, and what is added is as prettier and yamllint want it."""

import json
import re
import textwrap
from typing import Any

from ledgergate.repo import text as texts
from ledgergate.repo import yaml
from ledgergate.repo.errors import LedgergateError

_WIDTH = 80
_PLAIN = r"(?:[A-Za-z_/]|\.+/)(?:[ -~]*[!-9;-~])?"
_NOT_TEXT = r"(?i)y|n|yes|no|on|off|true|false|null"


def comment(words: str) -> str:
    shown = "".join(letter if letter.isprintable() else " " for letter in words)
    lines = textwrap.wrap(shown, _WIDTH - 2, break_long_words=False, break_on_hyphens=False)
    return "".join(f"# {line}\n" for line in lines)


def put(text: str, path: tuple[str, ...], value: Any, remark: str = "") -> str:
    """Set the value at a path of keys. The mappings on the way are made where they are missing."""
    wanted = _with(_read(text), path, _as_read(value))
    root = _compose(text)
    if root is None or _is_null(root):
        return _checked(_at_the_end(text, remark, _block(_nested(path, value), 0)), wanted, path)
    parent, key, node, depth = _deepest(root, path)
    value = _nested(path[depth:], value)
    if depth < len(path) and node.id == "mapping" and node.value:
        changed = _extended(text, node, value, remark if node is root else None)
    else:
        changed = _replaced(text, parent, key, node, value)
    return _checked(changed, wanted, path)


def append(text: str, key: str, item: Any, remark: str = "") -> str:
    """Add to a top-level list. A single value becomes a list."""
    old = _read(text).get(key)
    if not old or old in ("~", "null"):
        return put(text, (key,), [item], remark)
    node = _deepest(_compose(text), (key,))[2]
    wanted = _with(_read(text), (key,), [*(old if isinstance(old, list) else [old]), _as_read(item)])
    start, end = node.start_mark.index, _end(node)
    if node.id == "sequence":
        changed = _extended(text, node, [item], None)
    elif node.id == "mapping" and not node.flow_style:
        changed = _as_first_item(text, node, item)
    else:
        first = text[start:end] if node.id == "mapping" or node.style else _scalar(old, in_flow=True)
        changed = f"{text[:start]}[{first}, {_flow(item)}]{text[end:]}"
    return _checked(changed, wanted, (key,))


def _read(text: str) -> dict[str, Any]:
    return dict(yaml.load(texts.normalize(text))[0] or {})


def _compose(text: str) -> Any:
    """The nodes, each of which knows where in the text it stands."""
    from ruamel.yaml import YAML

    return YAML(typ="base", pure=True).compose(texts.readable(text))


def _checked(changed: str, wanted: dict[str, Any], path: tuple[str, ...]) -> str:
    """An anchor, say, could carry an edit to another key."""
    try:
        if _read(changed) == wanted:
            return changed
    except LedgergateError:
        pass
    raise LedgergateError(f"`{'.'.join(path)}` can't be set in a file of this form", fix="set it by hand")


def _as_read(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _as_read(inner) for key, inner in value.items()}
    return list(map(_as_read, value)) if isinstance(value, list) else _scalar(value) if value is True else value


def _with(document: Any, path: tuple[str, ...], value: Any) -> Any:
    mapping = document if isinstance(document, dict) else {}
    return {**mapping, path[0]: _with(mapping.get(path[0]), path[1:], value)} if path else value


def _nested(path: tuple[str, ...], value: Any) -> Any:
    return _with({}, path, value)


def _is_null(node: Any) -> bool:
    return bool(node.id == "scalar" and not node.value and not node.style)


def _deepest(root: Any, path: tuple[str, ...]) -> tuple[Any, Any, Any, int]:
    """The last node of the path that is there: its mapping, its key, itself, and how many keys lead to it."""
    parent, key, node = None, None, root
    for depth, name in enumerate(path):
        pairs = [pair for pair in node.value if pair[0].value == name] if node.id == "mapping" else []
        if not pairs:
            return parent, key, node, depth
        parent, (key, node) = node, pairs[0]
    return parent, key, node, len(path)


def _end(node: Any) -> int:
    """Where its own text ends. By the parser's marks, a block goes on over the comments that follow it."""
    if node.id == "scalar" or node.flow_style:
        return int(node.end_mark.index)
    key, last = node.value[-1] if node.id == "mapping" else (None, node.value[-1])
    return _end(key if key and _is_null(last) else last)


def _line_at(text: str, end: int) -> int:
    """The number of the last line with content up to there."""
    return len(texts.split_lines(text[:end].rstrip()))


def _at_the_end(text: str, remark: str, lines: str, indent: int = 0) -> str:
    closing = re.search(r"(?m)^\.\.\.(?:\s|$)", text)
    head = text[: closing.start()] if closing else text
    gap = "\n" if head.strip() and texts.split_lines(head)[-1].strip() else ""
    added = gap + textwrap.indent(comment(remark), " " * indent) + lines
    return texts.insert_lines(text, len(texts.split_lines(head)), added)


def _extended(text: str, node: Any, more: Any, remark: str | None) -> str:
    """With more items or keys. Only the document's own mapping takes a `remark`."""
    if node.flow_style:
        end = _end(node.value[-1][1] if node.id == "mapping" else node.value[-1])
        return f"{text[:end]}, {_flow(more)[1:-1].strip()}{text[end:]}"
    if node.id == "mapping":
        indent = node.value[0][0].start_mark.column
    else:  # The node's own mark may be that of an anchor, or lie behind the hyphen.
        indent = len(re.findall(r"(?m)(?:^|\r)( *)-(?=\s)", text[: node.value[0].start_mark.index])[-1])
    if remark is not None:
        return _at_the_end(text, remark, _block(more, indent), indent)
    return texts.insert_lines(text, _line_at(text, _end(node)), _block(more, indent))


def _replaced(text: str, parent: Any, key: Any, node: Any, value: Any) -> str:
    start, end = node.start_mark.index, len(text[: _end(node)].rstrip())
    if _is_null(node) and not parent.flow_style:
        return texts.insert_lines(text, key.end_mark.line + 1, _block(value, key.start_mark.column + 2))
    if parent is None:  # The document is `{}`.
        return _at_the_end(text[:start] + text[end:].lstrip("\r\n"), "", _block(value, 0))
    is_in_line = parent.flow_style or not isinstance(value, str)
    return text[:start] + (_flow(value) if is_in_line else _scalar(value)) + text[end:]


def _as_first_item(text: str, node: Any, item: Any) -> str:
    """A lone mapping gets a hyphen on a line of its own above it, so that its own lines stay as they are."""
    indent = max(node.value[0][0].start_mark.column - 2, 0)
    text = texts.insert_lines(text, _line_at(text, _end(node)), _block([item], indent))
    return texts.insert_lines(text, node.value[0][0].start_mark.line, " " * indent + "-\n")


def _block(value: Any, indent: int) -> str:
    pad, lines = " " * indent, []
    for line in _lines(value):
        if len(pad + line) > _WIDTH:  # A command stays on one line, where it can be read and copied.
            lines.append(f"{pad}{' ' * (len(line) - len(line.lstrip()))}# yamllint disable-line rule:line-length")
        lines.append(pad + line)
    return "".join(f"{line}\n" for line in lines)


def _lines(value: Any) -> list[str]:
    if isinstance(value, list):
        return [("  " if at else "- ") + line for item in value for at, line in enumerate(_lines(item))]
    if not isinstance(value, dict):
        return [_scalar(value)]
    lines = []
    for key, inner in value.items():
        is_nested = isinstance(inner, dict | list)
        lines.append(f"{_scalar(key)}:" if is_nested else f"{_scalar(key)}: {_scalar(inner)}")
        lines += [f"  {line}" for line in _lines(inner)] if is_nested else []
    return lines


def _flow(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_flow(key)}: {_flow(inner)}" for key, inner in value.items()) + "}"
    return f"[{', '.join(map(_flow, value))}]" if isinstance(value, list) else _scalar(value, in_flow=True)


def _scalar(value: Any, in_flow: bool = False) -> str:
    if value is True:
        return "true"
    text = str(value)
    is_special = re.search(r"[][{},?:]" if in_flow else r": |\[bot\]", text) or " #" in text
    if re.fullmatch(_PLAIN, text) and not (is_special or re.fullmatch(_NOT_TEXT, text)):
        return text
    if '"' in text and text.isprintable():
        return "'" + text.replace("'", "''") + "'"
    escaped = json.dumps(text, ensure_ascii=False)
    return "".join(letter if letter.isprintable() else f"\\U{ord(letter):08x}" for letter in escaped)
