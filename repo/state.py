"""What one worktree remembers between commands. It lives in the git directory and is never committed."""

import json
import os
from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

from . import files


class State(NamedTuple):
    selected: str | None = None
    aside: tuple[str, ...] = ()  # the sessions that `use --none` set aside
    seen: Mapping[str, float] = MappingProxyType({})  # session id to when its ledger was first noticed
    folder: str | None = None  # the last `start --dir` or `use --dir`
    branches: Mapping[str, str] = MappingProxyType({})  # a branch's ref to the session that was last selected on it
    selected_at: str | None = None  # the commit that was checked out when `selected` was chosen
    moved: Mapping[str, str] = MappingProxyType({})  # session id to the worktree that its ledger went to from here
    earlier: Mapping[str, float] = MappingProxyType({})  # the last few sessions, and when each was selected
    copied: Mapping[str, float] = MappingProxyType({})  # session id to when a sandbox copied it from the main worktree


def _path(git_dir: str) -> str:
    return os.path.join(git_dir, "ledgergate", "state.json")


def stored(git_dir: str) -> bytes:
    return files.read_bytes(_path(git_dir)) or b"{}"


def load(git_dir: str) -> State:
    return parse(stored(git_dir))


def parse(saved: bytes) -> State:
    """Return the saved state. A damaged file reads as no selection, which the gates then work out again."""
    try:
        data = json.loads(saved)
        aside = tuple(map(str, data.get("aside", ())))
        times = ("seen", "earlier", "copied")
        seen, earlier, copied = ({key: float(at) for key, at in data.get(name, {}).items()} for name in times)
        branches, moved = (_texts(data.get(name, {})) for name in ("branches", "moved"))
        texts = _texts(data)
    except (ValueError, TypeError, AttributeError):
        return State()
    selected, folder, selected_at = map(texts.get, ("selected", "folder", "selected_at"))
    return State(selected, aside, seen, folder, branches, selected_at, moved, earlier, copied)


def _texts(data: Mapping[str, object]) -> dict[str, str]:
    return {key: value for key, value in data.items() if isinstance(value, str)}


def dump(state: State) -> bytes:
    return json.dumps({"format": 1, **state._asdict()}, indent=1, default=dict).encode() + b"\n"


def save(git_dir: str, state: State) -> None:
    files.write_atomic(_path(git_dir), dump(state))
