"""Codex as a reviewer."""

import json
import re
from pathlib import Path

from .answer import SCHEMA, Answer, CouldNotReview, excerpt
from .call import Call, failure
from .program import ModelMessage, events, rows, settle, word

_FEATURES = ("hooks", "plugins", "apps", "multi_agent", "goals", "unbounded_connection_retries")
_FEATURES_OFF = [f"--disable={name}" for name in _FEATURES]
_COMMAND = [
    *("codex", "exec", "--json", "--output-schema", "schema.json", "--ephemeral", "--skip-git-repo-check"),
    *("--sandbox", "read-only", "--ignore-rules", "-c", "approval_policy=never"),  # No command may leave it.
    *("-c", "web_search=disabled", "-c", "notify=[]", *_FEATURES_OFF),
]
# With `--json` there is no banner, and only this log names the model.
_VARIABLES = {"RUST_LOG": "codex_exec=info"}
_MODEL = re.compile(r'Codex initialized with event: .*?\bmodel: "([^"]+)"')
_REROUTED = re.compile(r"model rerouted: \S+ -> (\S+)")


def ask(call: Call) -> Answer:
    Path(call.scratch, "schema.json").write_text(json.dumps(SCHEMA), encoding="utf-8")
    command = [*_COMMAND, *_servers_off(call), *call.model_option, "-"]
    done = call.outside.run(command, call.located_prompt, _VARIABLES)
    model = named[1] if (named := _MODEL.search(done.err)) else ""
    messages, error, has_ended = [], "", False
    for event in events(done):
        kind = word(event, "item", "type")
        if event.get("type") == "turn.completed":
            has_ended = True
        elif event.get("type") == "turn.failed":
            error = word(event, "error", "message") or "its turn failed"
        elif kind == "error" and (rerouted := _REROUTED.match(word(event, "item", "message"))):
            model = rerouted[1]
        elif event.get("type") == "item.completed" and kind == "agent_message":
            messages.append(ModelMessage(word(event, "item", "text"), model))
        elif event.get("type") == "item.started" and kind != "agent_message":
            messages.append(ModelMessage("", model))
    return settle(done, messages, error, has_ended)


def _servers_off(call: Call) -> list[str]:
    """Return the option that turns off the user's MCP servers, by name. They would run outside the sandbox."""
    done = call.outside.run(["codex", "mcp", "list", "--json", *_FEATURES_OFF], "")
    if done.status:
        raise failure(done)
    try:
        names = [word(server, "name") for server in rows(json.loads(done.out))]
    except ValueError:
        raise CouldNotReview(f"its list of MCP servers is not JSON: {excerpt(done.out)}") from None
    table = ",".join(f"{json.dumps(name)}={{enabled=false}}" for name in names)
    return ["-c", f"mcp_servers={{{table}}}"] if names else []
