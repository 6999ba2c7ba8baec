"""The sessions of a working tree as a table, and as JSON."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence

from ..ledger import reader
from ..repo import cache, tables
from ..sessions.inventory import Inventory
from ..sessions.summaries import Summary
from ..sessions.workspace import MANY, Workspace
from . import symbols, terminal


def printable(names: Sequence[str]) -> Sequence[str]:
    """Each name as `terminal.printable` has it. To search thousands for secrets is slow, so the result is kept."""
    together = " ".join(names)

    def changed() -> dict[str, str]:
        doubtful = () if terminal.printable(together) == together else names
        return {name: shown for name in doubtful if (shown := terminal.printable(name)) != name}

    found = tables.latest("names to mask", cache.fingerprint("/".join(names)), changed) if names[MANY:] else changed()
    return [found.get(name, name) for name in names] if found else names


def as_text(workspace: Workspace, found: Inventory, current: str | None, paint: terminal.Paint) -> str:
    names = printable(list(found.summaries))
    width = max(map(len, names))
    cells = {one: f"{one.status or 'unreadable':<11} {one.verdict or '-'}" for one in set(found.summaries.values())}
    lines = [paint("bold", f"  {'SESSION':<{width}}  {'STATUS':<11} {'REVIEW':<8} PROGRESS")]
    for shown, (name, summary) in zip(names, found.summaries.items(), strict=True):
        line = f"{'*' if name == current else ' '} {shown.ljust(width)}  {cells[summary]}"
        if name in found.live:
            from ..sessions import plans

            plan = plans.in_workspace(workspace, reader.read(found.live[name])).plan
            lines.append(f"{line:<{width + 24}} {symbols.bar(plan, 10)}".rstrip())
        else:
            lines.append(paint("dim", line))
    return "\n".join(lines)


def fields(summary: Summary, is_live: bool, is_current: bool) -> dict[str, object]:
    """The keys of a session's JSON object that follow `id` and `path`."""
    return {
        "status": summary.status,
        "phase": summary.phase,
        "spine": summary.spine,
        "verdict": summary.verdict,
        "lessons": summary.lessons,
        "live": is_live,
        "current": is_current,
    }


def as_json(found: Inventory, current: str | None) -> str:
    """As `json.dumps` would with an indent, which takes it several times as long."""
    rests: dict[tuple[Summary, bool, bool], str] = {}
    quoted = json.encoder.encode_basestring_ascii

    def objects() -> Iterator[str]:
        for name, summary in found.summaries.items():
            kind = (summary, name in found.live, name == current)
            rest = rests.get(kind) or rests.setdefault(kind, members(fields(*kind)))
            yield f'    "id": {quoted(name)},\n    "path": {quoted(found.shown(name))},\n{rest}'

    return array(objects())


def members(values: Mapping[str, object]) -> str:
    return ",\n".join(f'    "{key}": {json.dumps(value)}' for key, value in values.items())


def array(objects: Iterable[str]) -> str:
    inside = "\n  },\n  {\n".join(objects)
    return terminal.inert_json(f"[\n  {{\n{inside}\n  }}\n]") if inside else "[]"
