"""Whether Codex will run our hooks. Its user trusts the project, and then each hook. It skips others in silence."""

import hashlib
import json
import os
import re
from typing import Any

from ..repo import toml
from ..repo.errors import LedgergateError
from . import scripts
from .agent_settings import MARK
from .harnesses import HARNESSES

STEP = "start codex here, trust the folder, and trust each of our hooks under /hooks"
_USUAL_TIMEOUT = 600


def untrusted(root: str, settings: dict[str, Any]) -> list[str] | None:
    """Return the events whose hook is not trusted as it stands, or is switched off. `root` is the main worktree.

    Return None if the user's config does not trust the project, or can't be read: Codex may not be used here at all.
    """
    home = os.environ.get("CODEX_HOME") or os.path.expanduser("~/.codex")
    try:
        config = toml.load(scripts.read(os.path.join(home, "config.toml")))
        levels = {os.path.realpath(path): one.get("trust_level") for path, one in config.get("projects", {}).items()}
        if levels.get(root) != "trusted":
            return None
        trusted = _trusted_hashes(config, os.path.realpath(os.path.join(root, HARNESSES["codex"].file)))
        return [event for event in HARNESSES["codex"].hooks if not trusted & _our_hashes(settings, event)]
    except (LedgergateError, OSError, ValueError, AttributeError, TypeError):
        return None


def _trusted_hashes(config: dict[str, Any], hook_file: str) -> set[str]:
    states = config.get("hooks", {}).get("state", {})  # A key is the file, the event, and the hook's place in it.
    own = (state for key, state in states.items() if os.path.realpath(key.rsplit(":", 3)[0]) == hook_file)
    return {state.get("trusted_hash") for state in own if state.get("enabled", True)}


def _our_hashes(settings: dict[str, Any], event: str) -> set[str]:
    """Return what Codex keeps of each of our hooks once it is trusted, so that an edit takes the trust away."""
    name, hashes = re.sub(r"(?<=.)(?=[A-Z])", "_", event).lower(), set()
    for group in settings["hooks"][event]:
        for entry in (entry for entry in group.get("hooks", []) if MARK in entry.get("command", "")):
            identity = {**group, "event_name": name, "hooks": [{"async": False, "timeout": _USUAL_TIMEOUT, **entry}]}
            canonical = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
            hashes.add(f"sha256:{hashlib.sha256(canonical.encode(errors='replace')).hexdigest()}")
    return hashes
