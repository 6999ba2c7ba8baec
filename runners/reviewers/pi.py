"""Pi as a reviewer."""

from .answer import Answer
from .call import Call
from .program import COMPACTED, ModelMessage, events, rows, settle, word

_COMMAND = [
    *("pi", "--print", "--mode", "json", "--no-session", "--tools", "read,grep,find,ls"),
    *("--no-approve", "--no-extensions", "--no-mcp", "--no-skills", "--no-prompt-templates", "--no-context-files"),
]


def ask(call: Call) -> Answer:
    # Not in the repository, where it would rename `.pi/commands` whatever the flags.
    done = call.outside.run([*_COMMAND, *call.model_option], call.located_prompt)
    messages, error, has_ended, is_compacted = [], "", False, False
    for event in events(done):
        if event.get("type") == "message_end" and word(event, "message", "role") == "assistant":
            reply = event["message"]
            stop = word(reply, "stopReason")
            text = "".join(word(part, "text") for part in rows(reply.get("content")))
            messages.append(ModelMessage(text, word(reply, "responseModel") or word(reply, "model")))
            error = "" if stop == "stop" else word(reply, "errorMessage") or f"its answer was cut off ({stop})"
            if is_compacted and not error:
                error = COMPACTED
            has_ended = False
        has_ended |= event.get("type") == "agent_end"
        is_compacted |= event.get("type") == "compaction_end" and bool(event.get("result"))
    return settle(done, messages, error, has_ended)
