"""YAML through ruamel.yaml, within limits. Every scalar is read as text, so `2.10` and `off` stay as typed."""

import io
from typing import Any

from . import cache, limits
from .errors import LedgergateError


class InvalidYaml(LedgergateError):
    """Wrong syntax, as opposed to a limit that was passed."""


def load(text: str) -> tuple[Any, dict[str, int]]:
    """Return the document, and the line of each key and list item by its dotted path."""
    if len(text) > limits.YAML_BYTES:
        raise LedgergateError(f"the YAML is over the limit of {limits.YAML_BYTES >> 10} KiB", line=1, fix="shorten it")
    return cache.remember(f"yaml\0{text}", lambda: _load(text))


def with_value(entry: str, value: str) -> str:
    """Return the YAML of one key with a new value in place of its scalar. Its quotes and comments stay."""
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    editor, written = YAML(), io.StringIO()
    editor.preserve_quotes, editor.width = True, limits.YAML_BYTES
    try:
        document = editor.load(entry)
        [(key, old)] = document.items()
    except (YAMLError, AttributeError, ValueError) as error:
        raise invalid(error) from None
    if isinstance(old, dict | list):
        raise InvalidYaml(f"the value of {key} is not a scalar")
    document[key] = value
    editor.dump(document, written)
    return written.getvalue()


def invalid(error: Exception) -> InvalidYaml:
    mark = getattr(error, "problem_mark", None)
    problem = getattr(error, "problem", None) or str(error).split("\n")[0]
    return InvalidYaml(f"not valid YAML: {problem}", line=mark.line + 1 if mark else 1)


def _load(text: str) -> tuple[Any, dict[str, int]]:
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    lines: dict[str, int] = {}
    values = 0

    def build(node: Any, where: str, depth: int) -> Any:
        nonlocal values
        values += 1
        if values > limits.YAML_NODES:
            message = f"the YAML is over the limit of {limits.YAML_NODES} values, aliases included"
            raise LedgergateError(message, line=max(lines.values()), fix="shorten it")
        if node.id == "scalar":
            return str(node.value)
        if depth >= limits.NESTING:
            raise limits.too_deep(node.start_mark.line + 1)
        children = {}
        for at, child in enumerate(node.value):
            key, value = child if node.id == "mapping" else (child, child)
            name, line = key.value if node.id == "mapping" else str(at), key.start_mark.line + 1
            if not isinstance(name, str):
                raise InvalidYaml("not valid here: a key must be plain text", line=line)
            if name in children:
                raise InvalidYaml(f"not valid YAML: the key {name!r} is given twice", line=line)
            lines[where + name] = line
            children[str(name)] = build(value, f"{where}{name}.", depth + 1)
        return children if node.id == "mapping" else list(children.values())

    try:
        root = YAML(typ="base", pure=True).compose(text)
    except RecursionError:
        raise limits.too_deep(1) from None
    except (YAMLError, AssertionError, ValueError, OverflowError) as error:
        raise invalid(error) from None
    return None if root is None else build(root, "", 0), lines
