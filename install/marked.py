"""Our own lines in a user's file, between two marker comments."""

import re
from typing import Any

from ledgergate.repo import text as texts
from ledgergate.repo import yaml
from ledgergate.repo.errors import LedgergateError

BEGIN, END = "# >>> ledgergate", "# <<< ledgergate"
_BLOCK = rf"(?ms)^[ \t]*{BEGIN}\r?\n(.*?)^[ \t]*{END}(?:\r?\n|\Z)"


def block(body: str, indent: str = "") -> str:
    """The last marker is never indented: yamllint wants a comment in line with what follows it."""
    return "".join(f"{indent}{line}\n" for line in (BEGIN, *body.rstrip("\n").split("\n"))) + f"{END}\n"


def strip(text: str) -> str:
    return re.sub(_BLOCK, "", text)


def inside(text: str) -> str:
    """The lines between the first two markers, each ending in LF."""
    found = re.search(_BLOCK, text)
    return found[1].replace("\r\n", "\n") if found else ""


def refilled(text: str, body: str) -> str:
    found = re.search(_BLOCK, text)
    if not found:
        return text
    return text[: found.start(1)] + body.replace("\n", texts.line_ending(text)) + text[found.end(1) :]


def document(text: str) -> dict[str, Any]:
    """Manager configs use anchors and tags freely, so they are read in full and not as plain text."""
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    yaml.check_size(text)
    try:
        found = YAML(typ="rt", pure=True).load(text)
    except YAMLError as error:
        raise yaml.invalid(error) from None
    if not isinstance(found or {}, dict):
        raise LedgergateError("expected `key: value` lines", line=1)
    return found or {}


def add_to_list(text: str, key: str, item: str) -> str:
    """Append to a top-level YAML list. Every other line keeps its bytes, unless the list is in flow style."""
    before = document(text)
    if key not in before:
        changed = texts.insert_lines(text, None, block(f"{key}:\n" + re.sub(r"(?m)^(?=.)", "  ", item)))
    else:
        lines = texts.split_lines(text)
        start = before.lc.key(key)[0]  # type: ignore[attr-defined]
        lines[start] = re.sub(r":[ \t]*\[[ \t]*\]", ":", lines[start])
        is_content = [bool(re.match(r"\s*[^\s#]", line)) for line in lines]
        end = next((n for n in range(start + 1, len(lines)) if re.match(r"[^\s#-]|---", lines[n])), len(lines))
        first = next((lines[n] for n in range(start + 1, end) if is_content[n]), "  -")
        last = max(n for n in range(start, end) if is_content[n] or (lines[n].strip() and lines[n][0] in " \t"))
        changed = texts.insert_lines("".join(lines), last + 1, block(item, first[: len(first) - len(first.lstrip())]))
    wanted = {**before, key: [*(before.get(key) or []), *document(f"list:\n{item}")["list"]]}
    try:
        if dict(document(changed)) == wanted:
            return changed
    except LedgergateError:
        pass
    return _rewritten(before, key, wanted[key])


def _rewritten(before: dict[str, Any], key: str, items: list[Any]) -> str:
    import io

    from ruamel.yaml import YAML

    if isinstance(before.get(key), list):
        before[key].append(items[-1])
    elif before.get(key):
        raise LedgergateError(f"`{key}` must be a list", line=1)
    else:
        before[key] = items
    out, writer = io.StringIO(), YAML(typ="rt", pure=True)
    writer.width = 4096
    writer.dump(before, out)
    return out.getvalue()


def set_key(text: str, key: str, value: str) -> str:
    read, lines = yaml.load(texts.normalize(text))
    if key not in lines:
        return texts.insert_lines(text, None, f"{key}: {value}\n") if text.strip() != "{}" else f"{key}: {value}\n"
    rows = texts.split_lines(text)
    rows[lines[key] - 1] = re.sub(
        rf"({key}[\"']?\s*:)[ \t]*[\"']?{re.escape(str(read[key]))}[\"']?",
        rf"\1 {value}",
        rows[lines[key] - 1],
        count=1,
    )
    return "".join(rows)
