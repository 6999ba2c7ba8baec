"""Whether Codex will run our hooks. Its user trusts the project, and then each hook. It skips others in silence."""

import hashlib
import json
import os
import re
from typing import Any

from ..repo import files, text, toml
from ..repo.errors import LedgergateError
from ..repo.repository import Repository
from . import agent_settings
from .harnesses import HARNESSES

STEP = "start codex here, trust the folder, and trust each of our hooks under /hooks"
_USUAL_TIMEOUT = 600


def untrusted(repo: Repository, settings: dict[str, Any]) -> list[str] | None:
    """The events whose hook is not trusted as it stands, or is switched off. `repo` is the main worktree.

    None where the user's config does not trust the project, or can't be read: Codex may not be used here at all.
    """
    home = os.environ.get("CODEX_HOME") or os.path.expanduser("~/.codex")
    hook_file = os.path.realpath(os.path.join(repo.root, HARNESSES["codex"].file))
    try:
        config = toml.load(text.readings(files.read_bytes(os.path.join(home, "config.toml")) or b"")[0])
        projects = {os.path.realpath(path): one.get("trust_level") for path, one in config.get("projects", {}).items()}
        # A key is the file, the event, and the hook's place in it.
        states = config.get("hooks", {}).get("state", {}).items()
        own = (one for key, one in states if os.path.realpath(key.rsplit(":", 3)[0]) == hook_file)
        trusted = {one.get("trusted_hash") for one in own if one.get("enabled", True)}
    except (LedgergateError, OSError, ValueError, AttributeError, TypeError):
        return None
    if projects.get(repo.root) != "trusted":
        return None
    return [
        event
        for event in HARNESSES["codex"].hooks
        if not trusted.intersection(_hash(event, *found) for found in agent_settings.ours_at(settings, event))
    ]


def _hash(event: str, group: dict[str, Any], entry: dict[str, Any]) -> str:
    """What Codex keeps of a hook that was trusted, so that an edit takes the trust away."""
    hook = {"async": False, "timeout": _USUAL_TIMEOUT, **entry}
    identity = {**group, "event_name": re.sub(r"(?<=.)(?=[A-Z])", "_", event).lower(), "hooks": [hook]}
    canonical = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return f"sha256:{hashlib.sha256(canonical.encode(errors='replace')).hexdigest()}"
