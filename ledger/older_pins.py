"""Stored pins of the formats 1 and 2, brought to format 3. Damage raises what `pins.parse` tells of."""

from typing import Any

_WORDS = ("mode", "blob", "base_mode", "base_blob", "digest")


def upgraded(data: Any) -> dict[str, Any]:
    stored = {name: data[name] for name in ("review", "waiver") if name in data}
    stored |= {f"runs.{gate}": run["files"] for gate, run in data.get("runs", {}).items()}
    sets = {name: _files(value, stored) for name, value in stored.items()}
    start = data.get("start")
    return {
        **data,
        **{name: sets[name] for name in ("review", "waiver") if name in sets},
        # Only format 3 may leave out an `exit` of 0. Here that is damage, and no pass.
        "runs": {
            gate: {**run, "exit": run["exit"], "files": sets[f"runs.{gate}"]}
            for gate, run in data.get("runs", {}).items()
        },
        "start": start and f"{start['commit'] or '-'} {start['time']}",
        "seen": {row["field"]: row["models"] for row in data.get("seen", [])},
        "waived": data.get("waived"),
    }


def _files(value: Any, stored: dict[str, Any]) -> dict[str, str]:
    """Return a set's rows by path. It is a list of rows, or the name of such a set and how it differs from that."""
    if isinstance(value, list):
        return {str(row["path"]): _row(row) for row in value}
    without = set(value["without"])
    kept = [row for row in stored[value["like"]] if row["path"] not in without]
    return _files([*kept, *value["with"]], stored)


def _row(row: Any) -> str:
    words = [*(row[key] for key in _WORDS), row.get("delta"), "stacked" if row.get("stacked") else None]
    if row.get("source"):
        words.append(row["source"])
    return " ".join(word or "-" for word in words)
