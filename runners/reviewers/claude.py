"""Claude Code as a reviewer."""

import json
import os

from .answer import SCHEMA, Answer
from .call import Call
from .program import COMPACTED, ModelMessage, dig, events, rows, settle, word

_COMMAND = [
    *("claude", "--print", "--output-format", "stream-json", "--verbose", "--json-schema", json.dumps(SCHEMA)),
    *("--restricted", "--tools", "Read,Grep,Glob", "--permission-mode", "dontAsk", "--no-session-persistence"),
    *("--safe-mode", "--strict-mcp-config", "--disable-slash-commands"),
]
_VARIABLES = {
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",  # or it attaches each file that an `@word` in the diff names
    "CLAUDECODE": None,  # Some versions refuse to start inside another session.
}


def ask(call: Call) -> Answer:
    done = call.run([*_COMMAND, *_user_settings(), *call.model_option], call.located_prompt, _VARIABLES)
    messages, result, model, is_compacted = [], {}, "", False
    for event in events(done):
        if event.get("type") == "assistant":
            model = word(event, "message", "model")
            for part in rows(dig(event, "message", "content")):
                is_answer = part.get("name") == "StructuredOutput"
                messages.append(ModelMessage(json.dumps(part.get("input")) if is_answer else word(part, "text"), model))
        elif event.get("type") == "result":
            result = event
        is_compacted |= event.get("subtype") == "compact_boundary"
    error, stop = "", word(result, "stop_reason")
    if result and (result.get("is_error") or result.get("subtype") != "success"):
        error = word(result, "result") or f"{result.get('subtype')} {result.get('errors', '')}"
    elif stop in ("max_tokens", "refusal"):
        error = f"its answer was cut off ({stop})"
    elif is_compacted:
        error = COMPACTED
    final = result.get("structured_output")
    messages.append(ModelMessage(word(result, "result") if final is None else json.dumps(final), model))
    return settle(done, messages, error, bool(result))


def _user_settings() -> list[str]:
    """Return the option for the user's settings, which `--restricted` skips though they may hold the login."""
    folder = os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude")
    path = os.path.abspath(os.path.join(folder, "settings.json"))
    return ["--settings", path] if os.path.isfile(path) else []
