"""YAML through ruamel.yaml, within limits. Every scalar is read as text, so `2.10` and `off` stay as typed."""

from typing import Any

from . import cache, limits
from .errors import LedgergateError


class InvalidYaml(LedgergateError):
    """Wrong syntax, as opposed to a limit that was passed."""


def load(text: str) -> tuple[Any, dict[str, int]]:
    """The document, and the line of each key and list item, by its dotted path."""
    if len(text) > limits.YAML_BYTES:
        raise LedgergateError(f"the YAML is over the limit of {limits.YAML_BYTES >> 10} KiB", line=1, fix="shorten it")
    return cache.remember(f"yaml\0{text}", lambda: _load(text))


def _load(text: str) -> tuple[Any, dict[str, int]]:
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    check_size(text)
    try:
        lines: dict[str, int] = {}
        return _build(YAML(typ="base", pure=True).compose(text), "", lines, 0), lines
    except (YAMLError, AssertionError, ValueError, OverflowError) as error:
        raise invalid(error) from None


def invalid(error: Exception) -> InvalidYaml:
    mark = getattr(error, "problem_mark", None)
    problem = getattr(error, "problem", None) or str(error).split("\n")[0]
    return InvalidYaml(f"not valid YAML: {problem}", line=mark.line + 1 if mark else 1)


def check_size(text: str) -> None:
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    try:
        _count_nodes(YAML(typ="base", pure=True).parse(text))
    except (YAMLError, AssertionError, ValueError, OverflowError) as error:
        raise invalid(error) from None


def _count_nodes(events: Any) -> None:
    """Count nodes as they would be with every alias expanded, without expanding any."""
    from ruamel.yaml.events import AliasEvent, CollectionEndEvent, CollectionStartEvent, ScalarEvent

    total = 0
    sizes: dict[str | None, int] = {}
    opened: list[tuple[str | None, int]] = []
    for event in events:
        if isinstance(event, AliasEvent):
            total += sizes.get(event.anchor, 1)
        elif isinstance(event, ScalarEvent):
            total += 1
        elif isinstance(event, CollectionStartEvent):
            opened.append((event.anchor, total))
            total += 1
        elif isinstance(event, CollectionEndEvent):
            anchor, before = opened.pop()
            sizes[anchor] = total - before
        line = event.start_mark.line + 1
        if len(opened) > limits.NESTING:
            raise limits.too_deep(line)
        if total > limits.YAML_NODES:
            message = f"the YAML is over the limit of {limits.YAML_NODES} values, aliases included"
            raise LedgergateError(message, line=line, fix="shorten it")


def _build(node: Any, where: str, lines: dict[str, int], depth: int) -> Any:
    if node is None:
        return None
    if depth > limits.NESTING:
        raise limits.too_deep(node.start_mark.line + 1)
    if node.id == "scalar":
        return str(node.value)
    if node.id == "sequence":
        lines.update({f"{where}{at}": item.start_mark.line + 1 for at, item in enumerate(node.value)})
        return [_build(item, f"{where}{at}.", lines, depth + 1) for at, item in enumerate(node.value)]
    mapping = {}
    for key, value in node.value:
        name, line = key.value, key.start_mark.line + 1
        if key.id != "scalar":
            raise InvalidYaml("not valid here: a key must be plain text", line=line)
        if name in mapping:
            raise InvalidYaml(f"not valid YAML: the key {name!r} is given twice", line=line)
        lines[where + name] = line
        mapping[str(name)] = _build(value, f"{where}{name}.", lines, depth + 1)
    return mapping
